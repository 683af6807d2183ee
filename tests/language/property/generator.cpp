// Makes random programs. It takes only the engine's raw output, one call to a statement, so a seed means the same
// program on every compiler.
#include "program.hpp"

namespace property {
namespace {

using form = operation::form;

bool is_update(const operation& op) { return op.is >= form::update; }

class generator {
public:
    generator(engine& random, bool with_loops) : random_(random), with_loops_(with_loops) {}

    node program() { return block(3 + below(3), 2); }

private:
    struct local {
        std::size_t slot;
        type_id type;
        bool writable;
    };

    std::size_t below(std::size_t limit) { return random_() % limit; }
    bool one_in(std::size_t n) { return below(n) == 0; }

    static node constant(scalar value) { return {.is = kind::constant, .type = value.index(), .constant = value}; }
    static node named(const local& each) { return {.is = kind::local, .type = each.type, .slot = each.slot}; }
    static node read(const node& at) { return {kind::read, at.type, {at}}; }

    node element(type_id type, int depth) {
        node index = depth > 0 && one_in(3) ? expression(id_of<int>, depth - 1) : constant(static_cast<int>(below(2)));
        return {kind::element, type, {std::move(index)}, below(2)};
    }

    node place(type_id type, bool writable, int depth) {
        std::vector<local> candidates;
        for (const local& each : scope_)
            if (each.type == type && (each.writable || !writable)) candidates.push_back(each);
        if (!candidates.empty() && !one_in(4)) return named(candidates[below(candidates.size())]);
        if (type == id_of<int> && one_in(5)) {
            node whole = place(record_type, writable, depth);
            return {kind::part, type, {std::move(whole), expression(type, 0)}, below(2)};
        }
        if (type == record_type || (type == id_of<int> && !one_in(3))) return element(type, depth);
        return {kind::member, type, {place(record_type, writable, depth)}};
    }

    template <class Wanted>
    const operation& choose(const Wanted& wanted) {
        while (true) {
            const std::vector<operation>& among = one_in(8) ? record_operations() : operations();
            if (const operation& op = among[below(among.size())]; wanted(op)) return op;
        }
    }

    node apply(const operation& op, int depth) {
        node made{.is = kind::apply, .type = op.result, .applied = &op};
        for (const type_id type : op.operands) {
            const bool first = made.children.empty(), shifts = op.is == form::shift || op.is == form::shift_update;
            if (type == record_type || (first && is_update(op)))
                made.children.push_back(place(type, first && is_update(op), depth - (type == record_type ? 1 : 0)));
            else if (!first && shifts && !one_in(3))
                made.children.push_back(
                    constant(with_type(type, [&]<class T>(T) { return scalar(static_cast<T>(below(32))); })));
            else
                made.children.push_back(expression(type, depth - 1));
        }
        return made;
    }

    node expression(type_id type, int depth) {
        if (depth <= 0 || one_in(5))
            return one_in(4) ? constant(random_scalar(random_, type)) : read(place(type, false, depth));
        const bool writes = one_in(8);
        return apply(choose([&](const operation& op) { return op.result == type && is_update(op) == writes; }), depth);
    }

    // Half of all updates go to a type that is in scope, so that variables change between their reads.
    node update() {
        const type_id type = !scope_.empty() && one_in(2) ? scope_[below(scope_.size())].type : record_type;
        return apply(
            choose([&](const operation& op) { return is_update(op) && (type == record_type || op.result == type); }),
            3);
    }

    node declaration() {
        const bool writable = one_in(2);
        node value = one_in(5) ? place(record_type, false, 1)
                               : apply(choose([](const operation& op) { return !is_update(op); }), 2);
        if (value.type != record_type && one_in(3)) value = read(place(value.type, false, 1));
        scope_.push_back({slots_++, value.type, writable});
        return {writable ? kind::variable : kind::snapshot, scope_.back().type, {std::move(value)}, scope_.back().slot};
    }

    node branch(int nesting) {
        node made{kind::branch};
        do {
            made.children.push_back(expression(id_of<bool>, 2));
            made.children.push_back(block(1 + below(2), nesting - 1));
        } while (one_in(4));
        if (one_in(3)) made.children.push_back(block(1, nesting - 1));
        return made;
    }

    node repetition(int nesting) {
        node made{.is = one_in(3) ? kind::while_ : kind::loop, .slot = slots_++};
        const std::size_t outside = scope_.size();
        if (made.is == kind::while_) {
            made.children = {expression(id_of<bool>, 2)};
        } else if (one_in(2)) {
            made.children = {constant(0), one_in(2) ? constant(3) : expression(id_of<int>, 1), constant(1)};
        } else {
            made.children = {expression(id_of<int>, 1), expression(id_of<int>, 1), expression(id_of<int>, 0)};
        }
        if (made.is == kind::loop) scope_.push_back({made.slot, id_of<int>, false});
        ++loops_;
        made.children.push_back(block(1 + below(3), nesting - 1));
        --loops_;
        scope_.resize(outside);
        return made;
    }

    node early_exit() {
        const kind how = loops_ == 0 || one_in(4) ? kind::return_ : one_in(2) ? kind::break_ : kind::continue_;
        return {kind::branch, 0, {expression(id_of<bool>, 2), {how}}};
    }

    node statement(int nesting) {
        const std::size_t choice = below(20);
        if (choice < 5) return declaration();
        if (choice < 8 && nesting > 0) return branch(nesting);
        if (choice < 12 && nesting > 0 && with_loops_) return repetition(nesting);
        if (choice == 12 || (choice < 16 && loops_ > 0)) return early_exit();
        if (choice == 16) return {kind::copy, 0, {place(record_type, true, 1), place(record_type, false, 1)}};
        return update();
    }

    /// Stores a local, so that a wrong value of it shows.
    node reveal(const local& each) {
        const node target{kind::element, record_type, {constant(2 + static_cast<int>(below(2)))}, below(2)};
        if (each.type == record_type) return {kind::copy, 0, {target, named(each)}};
        const operation& assignment = *std::ranges::find_if(operations(), [&](const operation& op) {
            return op.is == form::assignment && op.operands == std::vector{each.type, each.type};
        });
        return {.is = kind::apply,
                .type = each.type,
                .children = {{kind::member, each.type, {target}}, read(named(each))},
                .applied = &assignment};
    }

    node block(std::size_t length, int nesting) {
        const std::size_t outside = scope_.size();
        node made{kind::block};
        while (made.children.size() < length) made.children.push_back(statement(nesting));
        for (; scope_.size() > outside; scope_.pop_back())
            if (scope_.back().type != record_type || one_in(3)) made.children.push_back(reveal(scope_.back()));
        return made;
    }

    engine& random_;
    bool with_loops_;
    std::vector<local> scope_;
    std::size_t slots_ = 0;
    int loops_ = 0;
};

}  // namespace

bool node::writes() const {
    return (is == kind::apply && is_update(*applied)) || std::ranges::any_of(children, &node::writes);
}

// Mostly small numbers, or signed arithmetic would seldom be defined; the rest have any bits or lie at a limit.
scalar random_scalar(engine& random, type_id type) {
    const std::uint64_t sort = random() % 8, bits = random();
    return with_type(type, [&]<class T>(T) -> scalar {
        using limits = std::numeric_limits<T>;
        if constexpr (std::is_same_v<T, bool>) {
            return bits % 2 == 0;
        } else if constexpr (!std::is_integral_v<T>) {
            const std::array<T, 6> special{T{0}, -T{0}, limits::max(), limits::infinity(), limits::quiet_NaN(), 0x1p24};
            if (sort == 0) return special.at(bits % special.size());
            return static_cast<T>(static_cast<T>(static_cast<int>(bits % 2001) - 700) / (sort < 4 ? T{8} : T{77}));
        } else {
            if (sort == 0) return bits % 2 == 0 ? limits::max() : limits::min();
            return static_cast<T>(sort < 3 ? bits : sort < 5 ? bits % 2001 - 1000 : bits % 16 - 3);
        }
    });
}

node random_program(engine& random, bool with_loops) { return generator(random, with_loops).program(); }

}  // namespace property
