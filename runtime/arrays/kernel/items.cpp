// The methods in which no item waits for another. A CPU's keep many states side by side, in loops that its driver turns
// into vector instructions.
#include "runtime/arrays/kernel/methods.hpp"

namespace quoth::detail::arrays {
namespace {

/// Several states for each reduction of a pass, with an array for each part of them.
class state_lanes {
public:
    state_lanes(const pass_steps& steps, int lanes) : steps_(steps) {
        for (std::size_t i = 0; i < steps.loop.reductions.size(); ++i) {
            const ir::type_ref type = steps.reduction_at(i).type;
            std::vector<any_array>& own = parts_.emplace_back();
            for (std::size_t part = 0; part < (type->is_aggregate() ? type->count : 1); ++part)
                own.push_back(any_private_array(type->is_aggregate() ? type->part(part) : type, lanes));
        }
    }

    [[nodiscard]] states get(const any_val& lane) const {
        states all;
        for (std::size_t i = 0; i < parts_.size(); ++i) {
            const ir::type_ref type = steps_.reduction_at(i).type;
            std::vector<operand> parts;
            for (const any_array& each : parts_[i]) parts.push_back(any_val(each[lane]).as_operand());
            all.emplace_back(type, type->is_aggregate() ? record_composition(type, parts) : parts[0].symbolic);
        }
        return all;
    }

    void set(const any_val& lane, const states& next) const {
        for (std::size_t i = 0; i < parts_.size(); ++i)
            for (std::size_t part = 0; part < parts_[i].size(); ++part)
                parts_[i][part][lane] = next[i].type()->is_aggregate() ? next[i].part(part) : next[i];
    }

    void absorb(const any_val& lane, const states& later) const { set(lane, steps_.combine(get(lane), later)); }

private:
    const pass_steps& steps_;
    std::vector<std::vector<any_array>> parts_;
};

states sweep_in_lanes(scope& row, const pass_steps& steps, const kept_values& kept) {
    const int lanes = row.code.schedule.lanes;
    const any_val count = steps.begin(row), whole = named("whole", count & -lanes);
    const auto states_at = [&](const any_val& position) {
        scope element = kept.restored(row, steps.loop.variable, position, position, &steps.loop);
        states found = steps.of(element);
        kept.keep(element, steps.loop, position);
        return found;
    };
    running_states totals(steps);
    if_(whole > 0, [&] {
        const state_lanes own(steps, lanes);
        repeat(0, lanes, 1, [&](const any_val& k) { own.set(k, steps.identities()); });
        repeat(0, whole, lanes, [&](const any_val& first) {
            repeat(
                0, lanes, 1, [&](const any_val& k) { own.absorb(k, states_at(first + k)); }, ir::unroll_vectors);
        });
        for (int half = lanes / 2; half > 0; half /= 2)
            repeat(0, half, 1,
                   [&](const any_val& k) { own.set(k, steps.combine(own.get(k), own.get(k + half), order::unknown)); });
        totals.set(own.get(0));
    });
    repeat(whole, count, 1, [&](const any_val& position) { totals.absorb(states_at(position)); });
    return totals.get();
}

}  // namespace

void trace_items(const program& code, const range_spec& range, const ref* arguments) {
    const schedule& plan = code.schedule;
    if (plan.alone) plan.in_two_dimensions ? record_required_group(range, {1, 1}) : record_required_group(range, {1});
    const std::optional<_1D> flat = plan.in_two_dimensions ? std::nullopt : std::optional(_1D(range));
    const scope start =
        scope(code, arguments, flat ? &*flat : nullptr).at(outer, ask(code, range, ir::query::global_id));
    scope row = flat ? start : start.at(inner, ask(code, range, ir::query::global_id, 1));
    const kept_values kept(code, true);
    for (const pass& each : code.passes) {
        const pass_steps steps(code, each);
        steps.end(row, plan.alone ? sweep_in_lanes(row, steps, kept) : sweep(row, steps, 0, 1, plan.batch));
    }
    if (!code.spread_stores.empty()) {
        row.hoist(terms_of(code.spread_stores), spread);
        repeat(0, row.extent(spread), 1,
               [&](const any_val& k) { kept.restored(row, spread, k, k, nullptr).write(code.spread_stores); });
    }
    row.write(code.row_stores);
}

void trace_strips(const program& code, const range_spec& range, const ref* arguments) {
    const schedule& plan = code.schedule;
    record_required_group(range, {1, 1});
    scope strip = scope(code, arguments).at(outer, ask(code, range, ir::query::global_id));
    const any_val first = named("first", ask(code, range, ir::query::global_id, 1) * plan.lanes);
    const any_val width = named("width", least(strip.extent(inner) - first, plan.lanes));
    const pass_steps steps(code, code.passes[0]);
    const any_val count = steps.begin(strip), whole = named("whole", count & -plan.batch);
    const state_lanes own(steps, plan.lanes);
    const auto absorb = [&](const any_val& position, int batch) {
        repeat(0, width, 1, [&](const any_val& k) {
            scope row = strip.at(inner, first + k);
            steps.begin(row);
            own.absorb(k, steps.fold(batch, [&](int later) {
                scope element = row.at(steps.loop.variable, position + later);
                return steps.of(element);
            }));
        });
    };
    repeat(0, width, 1, [&](const any_val& k) { own.set(k, steps.identities()); });
    repeat(0, whole, plan.batch, [&](const any_val& position) { absorb(position, plan.batch); });
    if (plan.batch > 1) repeat(whole, count, 1, [&](const any_val& position) { absorb(position, 1); });
    repeat(0, width, 1, [&](const any_val& k) {
        scope row = strip.at(inner, first + k);
        steps.end(row, own.get(k));
        row.write(code.row_stores);
    });
}

}  // namespace quoth::detail::arrays
