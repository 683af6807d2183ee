#include "program.hpp"

#include <optional>

namespace cooperation {
namespace {

/// Whether a value must be the same for all items, or whether all items of the group get to a statement.
enum class among { all, some };

/// What has been done to a shared array since the last barrier, as far as straight-line reasoning tells.
enum class use { none, own_cells, reads, writes, sums, maxima };

class generator {
public:
    generator(engine& random, bool may_return) : random_(random), scope_{.may_return = may_return} {}

    node program() {
        node whole;
        for (std::size_t tile = 0, tiles = below(3); tile < tiles; ++tile) {
            arrays_.push_back(tile);
            uses_.at(tile) = use::own_cells;
            whole.children.push_back({kind::store, {{kind::item}, leaf(among::some)}, tile});
        }
        whole.children.push_back(declaration(among::all, kind::variable));
        budget_ = 2 + static_cast<int>(below(9));
        while (budget_ > 0) add_statement(whole, among::all, 0);
        // Items may leave one by one once they have no more to wait for.
        if (scope_.may_return && chance(3)) whole.children.push_back(guarded_jump(among::some, {kind::return_}));
        add_results(whole);
        return whole;
    }

private:
    struct local {
        std::size_t slot;
        among same;
        bool is_variable;
    };
    struct scope {
        std::vector<local> locals{};
        bool may_return = false, in_function = false;
        std::optional<among> loop{};
    };

    std::size_t below(std::size_t n) { return random_() % n; }
    bool chance(std::size_t one_in) { return below(one_in) == 0; }
    word any_word() { return static_cast<word>(random_()); }
    template <class T>
    T pick(const std::vector<T>& from) {
        return from[below(from.size())];
    }
    static node constant(word value) { return {.is = kind::constant, .constant = value}; }

    node leaf(among same) {
        std::vector<node> choices{constant(any_word()), {kind::argument}, {kind::input, {}, below(inputs)}};
        if (same == among::some) choices.insert(choices.end(), 2, {kind::item});
        for (const local& each : scope_.locals)
            if (same == among::some || each.same == among::all) choices.push_back({kind::local, {}, each.slot});
        return pick(choices);
    }

    node test(among same, among control) {
        if (same == among::some && chance(2))
            return {kind::less, {{kind::item}, constant(static_cast<word>(1 + below(5)))}};
        return {.is = kind::bit, .children = {value(same, control, 1)}, .constant = static_cast<word>(below(3))};
    }

    node value(among same, among control, int depth = 2) {
        if (depth == 0 || chance(3)) return leaf(same);
        const auto operand = [&] { return value(same, control, depth - 1); };
        switch (below(10)) {
            case 0: {
                const among tested = same == among::all || chance(2) ? among::all : among::some;
                const auto side = [&] { return value(same, std::max(control, tested), depth - 1); };
                return {kind::cond, {test(tested, control), side(), side()}};
            }
            case 1: return control == among::all && chance(2) ? collective(same) : leaf(same);
            case 2: return same == among::some && !scope_.in_function ? node{kind::own_cell, {operand()}} : leaf(same);
            case 3:
            case 4:
            case 5: return load_without_waiting(same);
            default: return {pick<kind>({kind::add, kind::multiply, kind::xor_}), {operand(), operand()}};
        }
    }

    node collective(among same) {
        using enum kind;
        const kind what =
            same == among::all
                ? pick<kind>({group_reduce, group_broadcast, group_broadcast, group_any, group_all})
                : pick<kind>({group_inclusive_scan, group_exclusive_scan, group_broadcast, subgroup_reduce,
                              subgroup_inclusive_scan, subgroup_shuffle, subgroup_shuffle_up, subgroup_ballot});
        const bool votes = what == group_any || what == group_all || what == subgroup_ballot;
        node operand = votes ? test(among::some, among::all) : value(among::some, among::all, 1);
        return {.is = what, .children = {std::move(operand)}, .constant = static_cast<word>(below(7))};
    }

    /// Notes `wanted` if the array allows it before the next barrier.
    bool claim(std::size_t array, use wanted) {
        use& current = uses_.at(array);
        if (current != use::none && (current != wanted || wanted == use::writes)) return false;
        current = wanted;
        return true;
    }

    node neighbour() { return {kind::add, {{kind::item}, constant(static_cast<word>(1 + below(5)))}}; }

    node load_without_waiting(among same) {
        const std::size_t array = pick(arrays_);
        if (same == among::some && uses_.at(array) == use::own_cells) return {kind::load, {{kind::item}}, array};
        if (!claim(array, use::reads)) return leaf(same);
        return {kind::load, {same == among::some && chance(2) ? neighbour() : leaf(same)}, array};
    }

    void add_barrier(node& block) {
        block.children.push_back({kind::barrier});
        uses_.fill(use::none);
    }

    /// Claims a random array, after a barrier if that is needed and allowed.
    std::optional<std::size_t> claim_any(node& block, among control, use wanted) {
        const std::size_t array = pick(arrays_);
        if (claim(array, wanted)) return array;
        if (control == among::some) return std::nullopt;
        add_barrier(block);
        claim(array, wanted);
        return array;
    }

    void add_access(node& block, among control) {
        const use wanted = pick<use>(
            {use::own_cells, use::own_cells, use::writes, use::reads, use::reads, use::reads, use::sums, use::maxima});
        const std::optional<std::size_t> array = claim_any(block, control, wanted);
        if (!array) return;
        if (wanted == use::reads) {
            node loaded{kind::load, {chance(3) ? leaf(among::some) : neighbour()}, *array};
            block.children.push_back(declare(chance(2) ? kind::snapshot : kind::variable, among::some, loaded));
            return;
        }
        const kind what = wanted == use::sums     ? kind::atomic_add
                          : wanted == use::maxima ? kind::atomic_max
                                                  : kind::store;
        node index = wanted == use::own_cells ? node{kind::item}
                     : what == kind::store    ? neighbour()
                                              : leaf(among::some);
        block.children.push_back({what, {std::move(index), value(among::some, among::some)}, *array});
    }

    node declare(kind what, among same, node first_value) {
        scope_.locals.push_back({slots_, same, what == kind::variable});
        return {what, {std::move(first_value)}, slots_++};
    }

    node declaration(among control, kind what) {
        const among same = control == among::all && chance(3) ? among::all : among::some;
        return declare(what, same, value(same, control));
    }

    /// One that may change under `control`.
    std::optional<local> some_variable(among control) {
        std::vector<local> found;
        for (const local& each : scope_.locals)
            if (each.is_variable && each.same >= control) found.push_back(each);
        return found.empty() ? std::nullopt : std::optional(pick(found));
    }

    node assignment(among control) {
        const std::optional<local> target = some_variable(control);
        if (!target) return {kind::emit, {value(among::some, control)}};
        node changed{kind::add, {{kind::local, {}, target->slot}, value(target->same, control)}};
        return {kind::assign, {std::move(changed)}, target->slot};
    }

    node body(among control, int depth) {
        const std::size_t outer_locals = scope_.locals.size();
        node made;
        for (std::size_t n = 1 + below(3); n > 0; --n) add_statement(made, control, depth + 1);
        if (scope_.locals.size() > outer_locals)
            made.children.push_back({kind::emit, {{kind::local, {}, scope_.locals.back().slot}}});
        scope_.locals.resize(outer_locals);
        return made;
    }

    /// An arm may be skipped, so what came before it may still need a barrier after it.
    node optional_body(among control, int depth) {
        const auto before = uses_;
        node made = body(control, depth);
        for (std::size_t array = 0; array < shared_arrays; ++array)
            if (before.at(array) != use::none && before.at(array) != uses_.at(array))
                uses_.at(array) = uses_.at(array) == use::none ? before.at(array) : use::writes;
        return made;
    }

    node branch(among control, int depth) {
        const among inner = chance(3) ? among::some : control;
        node made{kind::branch};
        do {
            made.children.push_back(test(inner, made.children.empty() ? control : inner));
            made.children.push_back(optional_body(inner, depth));
        } while (chance(5));
        if (chance(2)) made.children.push_back(optional_body(inner, depth));
        return made;
    }

    node loop(among control, int depth) {
        const among inner = chance(4) ? among::some : control;
        const scope outer = scope_;
        scope_.loop = inner;
        node made{chance(3) ? kind::while_ : kind::loop, {}, slots_++};
        if (made.is == kind::while_) {
            made.children.push_back(test(inner, inner));
        } else {
            made.children.push_back(chance(3) ? constant(any_word()) : value(inner, control, 1));
            scope_.locals.push_back({made.slot, inner, false});
        }
        made.children.push_back(optional_body(inner, depth));
        if (inner == among::all && chance(2)) made.children.back().children.push_back({kind::barrier});
        scope_ = outer;
        return made;
    }

    node guarded_jump(among same, node jump) {
        node arm;
        if (same == among::all && chance(4)) arm.children.push_back({kind::barrier});
        if (chance(2)) arm.children.push_back({kind::emit, {leaf(among::some)}});
        arm.children.push_back(std::move(jump));
        return {kind::branch, {test(same, same), std::move(arm)}};
    }

    /// Either all items take it, or it leaves a loop in which none waits.
    node jump(among control) {
        if (scope_.loop == control && !chance(4))
            return guarded_jump(control, {chance(2) ? kind::break_ : kind::continue_});
        if (!scope_.may_return || control != among::all) return assignment(control);
        return guarded_jump(control,
                            scope_.in_function ? node{kind::return_, {leaf(among::some)}} : node{kind::return_});
    }

    node call(among control, int depth) {
        const std::optional<local> passed = some_variable(among::some);
        if (!passed) return assignment(control);
        node made{kind::call, {leaf(among::some)}, passed->slot, static_cast<word>(slots_++)};
        const scope caller = std::exchange(scope_, {{*passed, {parameter_slot(made), among::some, false}}, true, true});
        made.children.push_back(optional_body(control, depth));
        made.children.push_back(value(among::some, control));
        scope_ = caller;
        return declare(kind::snapshot, among::some, std::move(made));
    }

    void add_statement(node& block, among control, int depth) {
        const auto add = [&](node made) { block.children.push_back(std::move(made)); };
        const bool may_nest = --budget_ > 0 && depth < 3;
        switch (below(may_nest ? 20 : 12)) {
            case 0: return add(declaration(control, chance(2) ? kind::variable : kind::snapshot));
            case 1:
            case 2: return add(assignment(control));
            case 3: return add({kind::emit, {value(among::some, control)}});
            case 4:
                if (scope_.in_function) return add(assignment(control));
                return add({kind::store_own, {leaf(among::some), value(among::some, control)}});
            case 5: return control == among::all ? add_barrier(block) : add(assignment(control));
            case 6:
            case 7: return add(jump(control));
            case 8:
            case 9:
            case 10:
            case 11: return add_access(block, control);
            case 12: return add(call(control, depth));
            case 13:
            case 14:
            case 15: return add(loop(control, depth));
            default: return add(branch(control, depth));
        }
    }

    void add_results(node& whole) {
        node all = constant(0);
        const auto mix = [&](node part) {
            all = {kind::add, {{kind::multiply, {std::move(all), constant(31)}}, std::move(part)}};
        };
        for (const local& each : scope_.locals) mix({kind::local, {}, each.slot});
        for (std::size_t i = 0; i < arrays_.size(); ++i) mix(load_without_waiting(among::some));
        if (chance(2)) mix({kind::own_cell, {leaf(among::some)}});
        whole.children.push_back({kind::emit, {std::move(all)}});
    }

    engine& random_;
    scope scope_;
    std::vector<std::size_t> arrays_{global_row};
    std::array<use, shared_arrays> uses_{};
    std::size_t slots_ = 0;
    int budget_ = 0;
};

}  // namespace

node random_program(engine& random, bool may_return) { return generator(random, may_return).program(); }

}  // namespace cooperation
