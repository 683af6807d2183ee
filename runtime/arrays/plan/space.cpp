#include "runtime/arrays/plan/space.hpp"

#include <bit>

namespace quoth::detail::arrays {
namespace {

/// An item computes up to this many results side by side, as the three parts of a force.
constexpr std::int64_t widest_unrolled_dimension = 4;
/// A row up to this long stays in a GPU's registers, or a CPU's cache.
constexpr double longest_kept_row = 16384;
/// Each side of an array that is worth turning in tiles has at least this many elements.
constexpr std::int64_t shortest_tiled_side = 16;

class space_chooser {
public:
    space_chooser(const snapshot& graph, const machine& on, bool is_large)
        : shape_(graph.shape()),
          on_(on),
          is_large_(is_large),
          survey_(graph, each_its_own(), only(rank()) - 1, is_large) {
        for (int d = 0; d < rank(); ++d) {
            chosen_.variable_of.push_back(outer);
            if (extent(d) > 1) rows_ |= only(d);
        }
        for (const formula::use& each : survey_.uses)
            if (each.state >= 0 && survey_.is_of_row(each.state)) reductions_.push_back(&survey_.terms[each.state]);
    }

    space run() {
        if (is_large_) unroll_tiny_dimension();
        spread_along_row();
        if (const term* longest = longest_row_reduction(survey_))
            chosen_.across = is_large_ && runs_across(longest->id, rows_);
        else if (is_large_ && cut_into_tiles())
            return chosen_;
        const bool has_spread = std::ranges::count(chosen_.variable_of, spread) != 0;
        const bool wants_strips = !on_.cooperates && chosen_.across && !has_spread;
        // A large GPU kernel keeps one dimension, which fills its groups whatever the length of a row.
        if (wants_strips || (reductions_.empty() && !(on_.cooperates && is_large_))) split_off_inner(wants_strips);
        return chosen_;
    }

private:
    [[nodiscard]] int rank() const { return static_cast<int>(shape_.size()); }
    [[nodiscard]] std::int64_t extent(int d) const { return shape_[static_cast<std::size_t>(d)]; }
    [[nodiscard]] static int last_of(variable_set set) { return static_cast<int>(std::bit_width(set)) - 1; }
    [[nodiscard]] std::int64_t length_of(const term* reduced) const { return survey_.variable(reduced->id).extent; }

    [[nodiscard]] dims each_its_own() const {
        dims all;
        for (int d = 0; d < rank(); ++d) all.push_back(d);
        return all;
    }

    void assign(variable_set dimensions, int variable) {
        for (int d = 0; d < rank(); ++d)
            if ((dimensions & only(d)) != 0) chosen_.variable_of[static_cast<std::size_t>(d)] = variable;
        rows_ &= ~dimensions;
    }

    void unroll_tiny_dimension() {
        for (int d = rank() - 1; d >= 0; --d) {
            const auto gains = [&](const term* each) {
                return (each->variables & only(d)) != 0 && length_of(each) > short_reduction;
            };
            if (extent(d) <= widest_unrolled_dimension && std::ranges::any_of(reductions_, gains))
                return assign(only(d), unrolled_dimension);
        }
    }

    /// Whether the loads that a reduction needs lie closer from row to row than along it.
    [[nodiscard]] bool runs_across(int variable, variable_set rows) const {
        if (rows == 0) return false;
        int along = 0, across = 0;
        for (const formula::access& each : survey_.loads) {
            if (each.address < 0) continue;
            const std::int64_t in_row = stride_along(survey_.terms, each.address, variable);
            const std::int64_t between_rows = stride_along(survey_.terms, each.address, last_of(rows));
            if (in_row != 0 && between_rows != 0) ++(in_row < between_rows ? along : across);
        }
        // If no load tells, a GPU's items had better all read the same element.
        if (along + across == 0) return on_.cooperates && survey_.rounds_of(rows) >= 1024;
        return across > along;
    }

    /// Whether there are rows enough to fill the device without cutting them.
    [[nodiscard]] bool can_keep_rows_whole(const term* reduced, variable_set rows) const {
        const double count = survey_.rounds_of(rows), length = static_cast<double>(length_of(reduced));
        const auto cores = static_cast<double>(on_.cores);
        if (!is_large_) return length <= longest_kept_row;
        if (runs_across(reduced->id, rows))
            return on_.cooperates && count >= on_.resident_items() / 16 && length <= 256;
        return length <= longest_kept_row || (count >= 2 * cores && length <= 64 * longest_kept_row);
    }

    void spread_along_row() {
        for (const term* each : reductions_) {
            const variable_set along = rows_ & ~each->variables;
            const auto would_nest = [&](const term* other) {
                return (other->variables & along) != 0 && length_of(other) > short_reduction;
            };
            if (along != 0 && survey_.rounds_of(along) == static_cast<double>(length_of(each)) &&
                std::ranges::none_of(reductions_, would_nest) && can_keep_rows_whole(each, rows_ & ~along))
                return assign(along, spread);
        }
    }

    bool cut_into_tiles() {
        if (rows_ == 0 || extent(last_of(rows_)) < shortest_tiled_side) return false;
        const int last = last_of(rows_);
        for (const auto* accesses : {&survey_.loads, &survey_.stores})
            for (const formula::access& each : *accesses)
                for (int d = 0; d < last && each.address >= 0; ++d)
                    if (extent(d) >= shortest_tiled_side && stride_along(survey_.terms, each.address, d) == 1 &&
                        stride_along(survey_.terms, each.address, last) >= shortest_tiled_side) {
                        assign(only(d), middle);
                        assign(only(last), inner);
                        return chosen_.in_tiles = true;
                    }
        return false;
    }

    /// Whether every index goes on through dimension `d` as it does through the `next`.
    [[nodiscard]] bool continues(int d, int next) const {
        bool does = true;
        survey_.terms.walk(survey_.roots(), [&](int index) {
            const term& t = survey_.terms[index];
            const auto factor_of = [&](int variable) {
                for (std::size_t i = 0; i < t.inputs.size(); ++i)
                    if (const term& input = survey_.terms[t.inputs[i]];
                        input.kind == term_kind::variable && input.id == variable)
                        return t.kind == term_kind::affine ? t.numbers[i] : 1;
                return std::int64_t{0};
            };
            return does = does && factor_of(d) == factor_of(next) * extent(next);
        });
        return does;
    }

    /// The last dimensions that need no division to tell apart get a variable of their own.
    void split_off_inner(bool always) {
        variable_set rest = rows_, last = 0;
        while (rest != 0 && (last == 0 || continues(last_of(rest), std::countr_zero(last)))) {
            last |= only(last_of(rest));
            rest &= ~last;
        }
        if (rest != 0 || always) assign(last, inner);
    }

    const dims& shape_;
    const machine& on_;
    bool is_large_;
    formula survey_;
    std::vector<const term*> reductions_;  ///< The loops that depend on no other.
    variable_set rows_ = 0;                ///< The dimensions that are still `outer`'s, and have several elements.
    space chosen_;
};

}  // namespace

const term* longest_row_reduction(const formula& found) {
    const term* longest = nullptr;
    for (const formula::use& each : found.uses) {
        if (each.state < 0 || !found.is_of_row(each.state)) continue;
        const term& loop = found.terms[each.state];
        if (longest == nullptr || found.variable(loop.id).extent > found.variable(longest->id).extent) longest = &loop;
    }
    return longest;
}

space choose_space(const snapshot& graph, const machine& on, bool is_large) {
    return space_chooser(graph, on, is_large).run();
}

}  // namespace quoth::detail::arrays
