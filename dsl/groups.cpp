// Group operations are written once, over subgroups: each scans its own lanes, and their totals are scanned in local
// memory. The size of a subgroup is a constant only to codegen, which drops the steps that its target has no use for.
#include "dsl/recorder.hpp"

#include <quoth/dsl/groups.hpp>

#include <algorithm>

namespace quoth::detail {
namespace {

using ir::id;
using ir::op;
using ir::query;

/// Where a subgroup is one item, this many totals are scanned by each of a few items.
constexpr int rake = 16;
constexpr int widest_subgroup = 64;

class collective_recorder {
public:
    collective_recorder(combiner combine, location where)
        : into_(recorder::active(where)), combine_(combine), where_(where) {}

    id subgroup_scan(id x) { return lane_scan(x); }

    id subgroup_total(id x) {
        const id scanned = lane_scan(x);
        return exchange(ir::subgroup_op::shuffle, scanned, plus(into_.ask(query::subgroup_lanes), -1));
    }

    id group(collective what, id x, id init) {
        totals_ = shared_totals(into_.type_of(x));
        const id scanned = lane_scan(x), lane = into_.ask(query::lane_id), subgroup = into_.ask(query::subgroup_id);
        into_.when(into_.binary(op::equal, lane, plus(into_.ask(query::subgroup_lanes), -1)),
                   [&] { into_.store(total(subgroup), scanned); });
        barrier();
        const id size = into_.ask(query::subgroup_size);
        const id count =
            into_.binary(op::divide, plus(into_.binary(op::add, into_.ask(query::group_items), size), -1), size);
        into_.when(
            above(size, 1), [&] { scan_totals_by_lanes(count); }, [&] { scan_totals_by_raking(count); });
        barrier();

        id result = ir::none;
        if (what == collective::reduce) {
            result = into_.load(total(plus(count, -1)));
        } else if (what == collective::inclusive_scan) {
            result =
                if_positive(subgroup, scanned, [&] { return combine(into_.load(total(plus(subgroup, -1))), scanned); });
        } else {
            const id below = exchange(ir::subgroup_op::shuffle_up, scanned, into_.integer(1));
            const id start =
                if_positive(subgroup, init, [&] { return combine(init, into_.load(total(plus(subgroup, -1)))); });
            result = if_positive(lane, start, [&] { return combine(start, below); });
        }
        barrier();
        const bool is_sum = what == collective::reduce && adds_ && into_.type_of(x)->lane()->is_floating();
        return is_sum ? into_.mark(ir::marking::group_sum, {result, x}, where_) : result;
    }

    id broadcast(id x, id item) {
        totals_ = shared_totals(into_.type_of(x));
        into_.when(into_.binary(op::equal, into_.ask(query::item_in_group), item),
                   [&] { into_.store(total(into_.integer(0)), x); });
        barrier();
        const id result = into_.load(total(into_.integer(0)));
        barrier();
        return result;
    }

private:
    id combine(id a, id b) {
        const id result = into_.read(combine_(into_.value(a), into_.value(b)));
        adds_ = ir::is_sum_of(into_.built, result, a, b);
        return result;
    }
    id plus(id x, int n) { return into_.binary(n < 0 ? op::subtract : op::add, x, into_.integer(n < 0 ? -n : n)); }
    id above(id x, int n) { return into_.binary(op::greater, x, into_.integer(n)); }
    id total(id index) { return into_.element(totals_, ir::indexing::flat, {index}, where_); }
    void barrier() { into_.statement(op::barrier, where_); }

    template <class Fill>
    id if_positive(id x, id otherwise, const Fill& fill) {
        const id test = above(x, 0);
        return into_.choose(test, into_.enclose(fill), {{}, otherwise});
    }

    id exchange(ir::subgroup_op what, id x, id lane) {
        return into_.add({.kind = op::subgroup,
                          .detail = ir::detail_of(what),
                          .type = into_.type_of(x),
                          .where = where_,
                          .operands = {x, lane}});
    }

    // Each operation ends with a barrier, so all that have one type can share an array.
    int shared_totals(ir::type_ref type) {
        const auto& all = into_.built.memories;
        const auto found = std::ranges::find_if(
            all, [&](const ir::memory& m) { return m.sizing == ir::sizing::per_subgroup && m.element == type; });
        if (found != all.end()) return static_cast<int>(found - all.begin());
        return into_.add_memory(
            {.name = "totals", .element = type, .space = ir::space::local, .sizing = ir::sizing::per_subgroup});
    }

    /// The logarithm of the subgroup's size, in a form that codegen folds.
    id scan_steps() {
        const id size = into_.ask(query::subgroup_size);
        id steps = into_.integer(0);
        for (int narrower = 1; narrower < widest_subgroup; narrower *= 2)
            steps = into_.binary(op::add, steps, into_.convert(above(size, narrower), ir::int_type()));
        return steps;
    }

    id lane_scan(id x, id lanes = ir::none) {
        const id lane = into_.ask(query::lane_id);
        const id several = above(into_.ask(query::subgroup_size), 1);
        const auto scan = [&] {
            const id running = into_.variable(x);
            const auto step = [&](id power) {
                const id distance = into_.binary(op::shift_left, into_.integer(1), power);
                const id below = exchange(ir::subgroup_op::shuffle_up, into_.load(running), distance);
                id takes = into_.binary(op::greater_equal, lane, distance);
                if (lanes != ir::none) takes = into_.both(takes, into_.binary(op::less, lane, lanes));
                into_.when(takes, [&] { into_.store(running, combine(below, into_.load(running))); });
            };
            into_.count(into_.integer(0), scan_steps(), step, ir::unroll_fully, "power");
            return into_.load(running);
        };
        return into_.choose(several, into_.enclose(scan), {{}, x});
    }

    // The first subgroup takes as many totals at a time as it has lanes.
    void scan_totals_by_lanes(id count) {
        into_.when(into_.binary(op::equal, into_.ask(query::subgroup_id), into_.integer(0)), [&] {
            const id lane = into_.ask(query::lane_id), size = into_.ask(query::subgroup_size);
            const id rounds = into_.binary(op::divide, plus(into_.binary(op::add, count, size), -1), size);
            into_.count(into_.integer(0), rounds, [&](id round) {
                const id first = into_.binary(op::multiply, round, size), own = into_.binary(op::add, first, lane);
                into_.when(above(round, 0), [&] {
                    into_.add(
                        {.kind = op::subgroup, .detail = ir::detail_of(ir::subgroup_op::barrier), .where = where_});
                    into_.when(into_.binary(op::equal, lane, into_.integer(0)),
                               [&] { absorb(plus(first, -1), first); });
                });
                const id exists = into_.binary(op::less, own, count);
                // A lane with no total has the first, which is never written again.
                const id x = into_.load(total(into_.choose(exists, {{}, own}, {{}, into_.integer(0)})));
                const id scanned = lane_scan(x, into_.binary(op::subtract, count, first));
                into_.when(into_.both(exists, above(own, 0)), [&] { into_.store(total(own), scanned); });
            });
        });
    }

    void absorb(id earlier, id later) {
        const id before = into_.load(total(earlier));
        into_.store(total(later), combine(before, into_.load(total(later))));
    }

    void scan_totals_by_raking(id count) {
        const id item = into_.ask(query::item_in_group), width = into_.integer(rake);
        // The running total stays in a register, so that no load waits for a store.
        const auto scan_run = [&](id terms, const auto& place_of) {
            into_.when(above(terms, 1), [&] {
                const id running = into_.variable(into_.load(total(place_of(into_.integer(0)))));
                into_.count(into_.integer(1), terms, [&](id k) {
                    const id before = into_.load(running);
                    into_.store(running, combine(before, into_.load(total(place_of(k)))));
                    into_.store(total(place_of(k)), into_.load(running));
                });
            });
        };
        const id first = into_.binary(op::multiply, item, width);
        scan_run(into_.call(ir::builtin::min, ir::int_type(), {into_.binary(op::subtract, count, first), width}),
                 [&](id k) { return into_.binary(op::add, first, k); });
        barrier();
        into_.when(into_.binary(op::equal, item, into_.integer(0)), [&] {
            scan_run(into_.binary(op::divide, count, width),
                     [&](id run) { return plus(into_.binary(op::multiply, run, width), rake - 1); });
        });
        barrier();
        const id in_run = into_.binary(op::remainder, item, width);
        const id unfinished = into_.binary(op::not_equal, in_run, into_.integer(rake - 1));
        into_.when(into_.both(into_.binary(op::greater_equal, item, width), unfinished),
                   [&] { absorb(plus(into_.binary(op::subtract, item, in_run), -1), item); });
    }

    recorder& into_;
    combiner combine_;
    location where_;
    int totals_ = ir::none;
    bool adds_ = false;
};

/// Records `fill` as one node, so that `cond` can tell whose its barriers are.
template <class Fill>
ref as_one_node(recorder& into, const Fill& fill) {
    ir::block body = into.enclose(fill);
    const ir::type_ref type = into.type_of(body.result);
    const id always = into.boolean(true);
    return into.value(into.choose(always, std::move(body), into.nest([&] { return into.zero(type); })));
}

}  // namespace

void record_barrier(location where) { recorder::active(where).statement(op::barrier, where); }

ref record_vouch(const operand& value) {
    recorder& into = recorder::active();
    return into.value(into.add({.kind = op::vouch, .type = value.type, .operands = {into.read(value)}}));
}

ref record_group(collective what, const operand& value, const operand& init, combiner op, location where) {
    recorder& into = recorder::active(where);
    const id x = into.read(value), first = init.type != nullptr ? into.read(init) : ir::none;
    return as_one_node(into, [&] { return collective_recorder(op, where).group(what, x, first); });
}

ref record_group_vote(const condition& test, bool all) {
    recorder& into = recorder::active(test.where);
    const auto vote = [&](ref a, ref b) {
        return into.value(all ? into.both(a.value, b.value) : into.either(a.value, b.value));
    };
    return record_group(collective::reduce, {ir::boolean_type(), test.value}, {}, vote, test.where);
}

ref record_broadcast(const operand& value, const operand& item, location where) {
    recorder& into = recorder::active(where);
    const id x = into.read(value), source = into.read(item);
    const auto keep_first = [](ref a, ref) { return a; };
    return as_one_node(into, [&] { return collective_recorder(keep_first, where).broadcast(x, source); });
}

ref record_subgroup(collective what, const operand& value, combiner op, location where) {
    recorder& into = recorder::active(where);
    const id x = into.read(value);
    collective_recorder steps(op, where);
    return into.value(what == collective::reduce ? steps.subgroup_total(x) : steps.subgroup_scan(x));
}

ref record_subgroup(ir::subgroup_op what, std::initializer_list<operand> operands, ir::type_ref result,
                    location where) {
    recorder& into = recorder::active(where);
    ir::node made{.kind = op::subgroup, .detail = ir::detail_of(what), .type = result, .where = where};
    for (const operand& each : operands) made.operands.push_back(into.read(each));
    return into.value(into.add(std::move(made)));
}

ref record_subgroup_vote(const condition& test, bool all) {
    recorder& into = recorder::active(test.where);
    const id holds = into.read(test.value);
    const operand asked{ir::boolean_type(), into.value(all ? into.unary(op::logical_not, holds) : holds)};
    const id any = record_subgroup(ir::subgroup_op::ballot, {asked}, ir::boolean_type(), test.where).value;
    return into.value(all ? into.unary(op::logical_not, any) : any);
}

}  // namespace quoth::detail
