// Rounds are reversed in runs, each of whose states is kept. A stack holds the states at the starts of some runs.
#include "dsl/derivative/checkpoints.hpp"

#include <algorithm>

namespace quoth::detail::derivative {
namespace {

/// With this many states in a run and on the stack, 1,024 rounds run twice more, and a million about five times.
constexpr std::size_t most_slots = 32, fewest_slots = 4, bytes_for_slots = 32 << 10;

int declare_array(recorder& into, const char* name, ir::type_ref element, std::vector<std::int64_t> extents) {
    const int memory = add_private_array(into, name, element, std::move(extents));
    into.add({.kind = op::declare, .memory = memory, .attribute = ir::attribute::uninitialised(true)});
    return memory;
}

std::int64_t elements_in(const ir::tree& within, storage each) {
    return each.memory != ir::none ? within.memory_at(each.memory).fixed_size() : 1;
}

ir::type_ref element_of(const ir::tree& within, storage each) {
    return each.memory != ir::none ? within.memory_at(each.memory).element : within[each.node].type;
}

/// Room for several states.
class state_bank {
public:
    state_bank(recorder& into, const char* name, const std::set<storage>& state, int slots) : into_(into) {
        for (const storage each : state)
            arrays_[each] =
                declare_array(into, name, element_of(into.built, each), {slots * elements_in(into.built, each)});
    }

    void save(id slot) const {
        for_each_pair(slot, [&](id own, id kept) { into_.store(kept, into_.load(own)); });
    }
    void restore(id slot) const {
        for_each_pair(slot, [&](id own, id kept) { into_.store(own, into_.load(kept)); });
    }

private:
    void for_each_pair(id slot, callback<void(id, id)> visit) const {
        for (const auto& entry : arrays_) {
            const storage own = entry.first;
            const id size = into_.integer(elements_in(into_.built, own)),
                     first = into_.binary(op::multiply, slot, size);
            if (own.memory == ir::none)
                visit(own.node, into_.element(entry.second, slot));
            else
                into_.count(into_.integer(0), size, [&](id i) {
                    const id element = into_.element(own.memory, i);
                    visit(element, into_.element(entry.second, into_.binary(op::add, first, i)));
                });
        }
    }

    recorder& into_;
    std::map<storage, int> arrays_;
};

int slots_for(const ir::tree& within, const std::set<storage>& state) {
    std::size_t bytes = 1;
    for (const storage each : state)
        bytes += element_of(within, each)->size * static_cast<std::size_t>(elements_in(within, each));
    return static_cast<int>(std::clamp(bytes_for_slots / bytes, fewest_slots, most_slots));
}

class round_reverser {
public:
    round_reverser(recorder& into, id rounds, const std::set<storage>& state, callback<void(id)> advance)
        : into_(into),
          type_(into.type_of(rounds)),
          slots_(slots_for(into.built, state)),
          rounds_(rounds),
          advance_(advance),
          stack_(into, "checkpoint", state, slots_),
          run_(into, "recent", state, slots_),
          starts_(declare_array(into, "checkpoint_run", type_, {slots_})),
          top_(named("top", into.integer(0))) {}

    void reverse(callback<void(id)> back) {
        const id has_part =
            into_.convert(is(op::not_equal, of(op::remainder, rounds_, number(slots_)), number(0)), type_);
        const id run = named("run", of(op::add, of(op::divide, rounds_, number(slots_)), has_part));
        push(number(0));
        repeat_while([&] { return is(op::greater, into_.load(run), number(0)); },
                     [&] {
                         change_by(run, op::subtract, number(1));
                         reach(into_.load(run));
                         reverse_run(of(op::multiply, into_.load(run), number(slots_)), back);
                     });
    }

private:
    id number(int n) { return into_.integer(type_, n); }
    id of(op kind, id a, id b) { return into_.binary(kind, a, b); }
    id is(op comparison, id a, id b) { return into_.binary(comparison, a, b); }
    id named(const char* name, id first) {
        return into_.add({.kind = op::variable, .type = into_.type_of(first), .name = name, .operands = {first}});
    }
    void change_by(id variable, op kind, id by) { into_.store(variable, of(kind, into_.load(variable), by)); }
    id top_start() { return into_.element(starts_, into_.load(top_)); }

    void repeat_while(callback<id()> test, callback<void()> body) {
        ir::block first = into_.nest(test);
        into_.add({.kind = op::while_loop, .blocks = {std::move(first), into_.nest(body)}});
    }

    void push(id run) {
        into_.store(top_start(), run);
        stack_.save(into_.load(top_));
    }

    /// The runs to go before the next checkpoint. Long strides come first, so that the stack lasts.
    id stride_within(id gap) {
        const id free = into_.convert(of(op::subtract, into_.integer(slots_ - 1), into_.load(top_)), type_);
        const id parts = into_.call(ir::builtin::max, type_, {of(op::divide, free, number(4)), number(2)});
        const id has_room = is(op::less_equal, gap, free), is_full = is(op::equal, free, number(0));
        return into_.select(is_full, gap, into_.select(has_room, number(1), of(op::divide, gap, parts)));
    }

    /// Makes the state that at the start of a run, whose own checkpoint is not needed again.
    void reach(id run) {
        stack_.restore(into_.load(top_));
        const id at = named("reached", into_.load(top_start()));
        repeat_while([&] { return is(op::less, into_.load(at), run); },
                     [&] {
                         const id first = of(op::multiply, into_.load(at), number(slots_));
                         change_by(at, op::add, stride_within(of(op::subtract, run, into_.load(at))));
                         into_.count(first, of(op::multiply, into_.load(at), number(slots_)), advance_);
                         into_.when(is(op::less, into_.load(at), run), [&] {
                             change_by(top_, op::add, into_.integer(1));
                             push(into_.load(at));
                         });
                     });
        into_.when(is(op::equal, into_.load(top_start()), run),
                   [&] { change_by(top_, op::subtract, into_.integer(1)); });
    }

    void reverse_run(id first, callback<void(id)> back) {
        const id count = into_.convert(
            into_.call(ir::builtin::min, type_, {of(op::subtract, rounds_, first), number(slots_)}), ir::int_type());
        const auto round_at = [&](id slot) { return of(op::add, first, into_.convert(slot, type_)); };
        into_.count(into_.integer(0), count, [&](id slot) {
            run_.save(slot);
            advance_(round_at(slot));
        });
        into_.count(into_.integer(0), count, [&](id done) {
            const id slot = of(op::subtract, of(op::subtract, count, into_.integer(1)), done);
            run_.restore(slot);
            back(round_at(slot));
        });
    }

    recorder& into_;
    ir::type_ref type_;
    int slots_;
    id rounds_;
    callback<void(id)> advance_;
    state_bank stack_, run_;
    int starts_;
    id top_;
};

}  // namespace

int copy_of_array(recorder& into, int memory) {
    const ir::memory original = into.built.memory_at(memory);
    const int copy = declare_array(into, "earlier", original.element, original.extents);
    into.count(into.integer(0), into.integer(original.fixed_size()), [&](id i) {
        const id value = into.load(into.element(memory, i));
        into.store(into.element(copy, i), value);
    });
    return copy;
}

void reverse_rounds(recorder& into, id rounds, const std::set<storage>& state, callback<void(id)> advance,
                    callback<void(id)> back) {
    round_reverser(into, rounds, state, advance).reverse(back);
}

}  // namespace quoth::detail::derivative
