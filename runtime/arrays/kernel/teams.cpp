// A team's items take turns along a row, and then combine their states. A team past the last row repeats that, and
// stores nothing, so that all items reach each barrier.
#include "runtime/arrays/kernel/methods.hpp"

#include <bit>

namespace quoth::detail::arrays {
namespace {

class team_kernel {
public:
    team_kernel(const program& code, const range_spec& range, const ref* arguments)
        : code_(code),
          plan_(code.schedule),
          teams_(plan_.group / plan_.team),
          item_(ir::int_type(), record_query(range, ir::query::local_id, 0, ir::int_type())),
          member_(named("member", plan_.across ? item_ >> bits_of(teams_) : item_ & (plan_.team - 1))),
          own_row_(named("row", ask(code, range, ir::query::group_id) * teams_ +
                                    (plan_.across ? item_ & (teams_ - 1) : item_ >> bits_of(plan_.team)))),
          start_(code, arguments),
          exists_(teams_ == 1 ? val<bool>(true) : own_row_ < start_.extent(outer)),
          row_(start_.at(outer, teams_ == 1 ? own_row_ : least(own_row_, start_.extent(outer) - 1))),
          kept_(code, false) {}

    void trace() {
        for (const pass& each : code_.passes) {
            const pass_steps steps(code_, each);
            const states own = kept_.covers(each.variable) ? sweep_keeping(steps)
                                                           : sweep(row_, steps, member_, plan_.team, plan_.batch);
            states totals;
            for (std::size_t i = 0; i < own.size(); ++i)
                totals.push_back(across_team(steps.reduction_at(i).what, own[i]));
            steps.end(row_, totals);
        }
        if (!code_.spread_stores.empty()) if_(exists_, [&] { store_along_row(row_); });
        if (!code_.row_stores.empty()) if_(exists_ && member_ == 0, [&] { scope(row_).write(code_.row_stores); });
    }

private:
    static int bits_of(int power_of_two) { return std::countr_zero(static_cast<unsigned>(power_of_two)); }

    states sweep_keeping(const pass_steps& steps) {
        const any_val count = steps.begin(row_);
        running_states totals(steps);
        // Only the last slot can be past the end of the row.
        const auto take = [&](const any_val& slot, bool is_last) {
            const any_val position = row_.index(member_ + slot * plan_.team);
            scope element = kept_.restored(row_, steps.loop.variable, is_last ? least(position, count - 1) : position,
                                           slot, &steps.loop);
            totals.absorb(is_last ? steps.only_if(position < count, steps.of(element)) : steps.of(element));
            kept_.keep(element, steps.loop, slot);
        };
        repeat(
            0, plan_.kept - 1, 1, [&](const any_val& slot) { take(slot, false); }, ir::unroll_fully);
        take(plan_.kept - 1, true);
        return totals.get();
    }

    void store_along_row(scope row) {
        row.hoist(terms_of(code_.spread_stores), spread);
        const any_val length = row.extent(spread);
        const auto store_kept = [&](const any_val& slot) {
            kept_.restored(row, spread, member_ + slot * plan_.team, slot, nullptr).write(code_.spread_stores);
        };
        if (kept_.covers(spread)) {
            const int last = plan_.kept - 1;
            repeat(0, last, 1, store_kept, ir::unroll_fully);
            if_(member_ + last * plan_.team < length, [&] { store_kept(last); });
            return;
        }
        const auto store_at = [&](const any_val& position) { row.at(spread, position).write(code_.spread_stores); };
        repeat(member_, length, plan_.team, store_at, plan_.batch > 1 ? 4 : ir::unroll_by_driver);
    }

    /// Every member gets the same result.
    any_val across_team(reduction what, const any_val& own) {
        if (plan_.team == 1) return own;
        if (plan_.across || plan_.team > plan_.subgroup * plan_.subgroup) return through_local_memory(what, own);
        const any_val of_subgroup = across_lanes(what, own, std::min(plan_.team, plan_.subgroup));
        const int subgroups = plan_.team / plan_.subgroup;
        if (subgroups <= 1) return of_subgroup;
        const any_array& totals = shared(own.type(), plan_.group / plan_.subgroup);
        const any_val subgroup = item_ >> bits_of(plan_.subgroup);
        if_((item_ & (plan_.subgroup - 1)) == 0, [&] { totals[subgroup] = of_subgroup; });
        barrier();
        const any_val other = totals[(subgroup & -subgroups) + (item_ & (subgroups - 1))];
        barrier();
        return across_lanes(what, other, subgroups);
    }

    any_val across_lanes(reduction what, const any_val& own, int lanes) {
        any_var total = own;
        const auto exchange = [&](const any_val& power) {
            const any_val other = subgroup_shuffle(total, cast<int>(item_ ^ (any_val(1) << power)));
            total = combined(what, total, other, order::unknown);
        };
        repeat(0, bits_of(lanes), 1, exchange, ir::unroll_fully);
        // Only a variance is rounded differently in each order.
        return what == reduction::variance ? subgroup_shuffle(total, cast<int>(item_ & -lanes)) : any_val(total);
    }

    any_val through_local_memory(reduction what, const any_val& own) {
        const int spacing = plan_.across ? teams_ : 1;
        const any_array& all = shared(own.type(), plan_.group);
        all[item_] = own;
        barrier();
        repeat(1, bits_of(plan_.team) + 1, 1, [&](const any_val& round) {
            const any_val half = any_val(plan_.team) >> round;
            if_(member_ < half,
                [&] { all[item_] = combined(what, all[item_], all[item_ + half * spacing], order::unknown); });
            barrier();
        });
        const any_val total = all[item_ - member_ * spacing];
        barrier();
        return total;
    }

    const any_array& shared(ir::type_ref type, int size) {
        if (!shared_.contains(type)) shared_.emplace(type, any_local_array(type, size));
        return shared_.at(type);
    }

    const program& code_;
    const schedule& plan_;
    const int teams_;  ///< In a group.
    const any_val item_, member_, own_row_;
    scope start_;
    const val<bool> exists_;
    scope row_;
    const kept_values kept_;
    std::map<ir::type_ref, any_array> shared_;
};

}  // namespace

void trace_teams(const program& code, const range_spec& range, const ref* arguments) {
    record_required_group(range, {code.schedule.group});
    team_kernel(code, range, arguments).trace();
}

}  // namespace quoth::detail::arrays
