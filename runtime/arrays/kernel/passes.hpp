// What the methods share in going along a row.
#pragma once

#include "runtime/arrays/kernel/scope.hpp"

#include <deque>
#include <map>

namespace quoth::detail::arrays {

/// A state for each reduction of a pass.
using states = std::vector<any_val>;

/// The reductions of one pass, side by side.
class pass_steps {
public:
    pass_steps(const program& code, const pass& of) : loop(of), terms_(code.terms) {}

    const pass& loop;

    [[nodiscard]] const term& reduction_at(std::size_t i) const { return terms_[loop.reductions[i]]; }
    /// Computes what the loop does not change, and returns its count.
    any_val begin(scope& row) const;
    [[nodiscard]] states identities() const;
    /// Those of the one element that `element` is at.
    states of(scope& element) const;
    [[nodiscard]] states combine(const states& a, const states& b, order of_elements = order::ascending) const;
    /// `a` where `which` holds, and otherwise the identities.
    [[nodiscard]] states only_if(const val<bool>& which, const states& a) const;
    /// `element(0)` to `element(count - 1)`, combined as a balanced tree once all are read.
    states fold(int count, callback<states(int)> element) const;
    /// Makes them the values of the reductions.
    void end(scope& row, const states& totals) const;

private:
    const term_table& terms_;
};

/// States in variables.
class running_states {
public:
    explicit running_states(const pass_steps& steps);

    [[nodiscard]] states get() const { return {all_.begin(), all_.end()}; }
    void set(const states& next);
    void absorb(const states& later) { set(steps_.combine(get(), later)); }

private:
    const pass_steps& steps_;
    std::deque<any_var> all_;
};

/// Combines the elements from `first` on, `step` apart, `batch` at a time. What is left goes in one more batch, whose
/// surplus repeats the last element and is ignored.
states sweep(scope& row, const pass_steps& steps, const any_val& first, int step, int batch);

/// The values that one pass leaves for later ones, by an item's own count of its elements.
class kept_values {
public:
    /// A CPU's item is a group, and uses its local memory, which need not be cleared.
    kept_values(const program& code, bool in_local_memory);

    [[nodiscard]] bool covers(int variable) const { return code_.schedule.kept_variable == variable; }
    /// `row` at one element, with what the passes before `until` have kept of it. A null one is after the last.
    scope restored(const scope& row, int variable, const any_val& position, const any_val& slot,
                   const pass* until) const;
    void keep(scope& element, const pass& of, const any_val& slot) const;

private:
    const program& code_;
    std::map<int, any_array> arrays_;
};

}  // namespace quoth::detail::arrays
