// From arrays to scalars: one element of each root, as terms over loop variables. Equal terms are one, which is all the
// sharing that there is; a reduction takes the variable of an earlier loop of its length where it can, so that it
// shares that loop's terms.
#pragma once

#include "runtime/arrays/plan/indices.hpp"
#include "runtime/arrays/plan/snapshot.hpp"

#include <map>

namespace quoth::detail::arrays {

/// A dimension of the results whose elements one item computes side by side, in place of a variable.
inline constexpr int unrolled_dimension = -1;

/// Reductions up to this long are loops of one item, within others.
inline constexpr std::int64_t short_reduction = 32;

class formula {
public:
    struct loop_variable {
        std::int64_t extent = 1;
        variable_set within = 0;  ///< The variables whose loops may be around its own.
    };
    /// A place where the value of a reduction or a function is needed.
    struct use {
        int entry, value;
        int state = -1;     ///< The `reduce` term, unless it is unrolled.
        affine position{};  ///< Among the elements of a reduction.
    };
    struct access {
        int array, address, value;
        int entry = -1;  ///< That is read, or whose own memory is written.
        int member = 0;
    };

    /// Each dimension of the results is counted by one of `variable_of`, of which `shared_out` are parallel. Short
    /// reductions are unrolled if it `fixes_sizes`.
    formula(const snapshot& graph, const dims& variable_of, variable_set shared_out, bool fixes_sizes);
    formula(const formula&) = delete;
    formula& operator=(const formula&) = delete;
    ~formula() = default;

    /// Also stores a reduction, if the items compute each of its elements just once.
    bool try_to_save(int entry);

    [[nodiscard]] const loop_variable& variable(int id) const { return variables[static_cast<std::size_t>(id)]; }
    /// The product of their extents.
    [[nodiscard]] double rounds_of(variable_set set) const;
    [[nodiscard]] bool is_of_row(int index) const { return (terms[index].variables & ~parallel) == 0; }
    /// How often the kernel computes a term.
    [[nodiscard]] double evaluations_of(int index) const;
    /// The number that an address adds to `outer`, if it is no more than that.
    [[nodiscard]] std::optional<std::int64_t> start_of_slice(int address) const;
    /// The terms that the stores need.
    [[nodiscard]] std::vector<int> roots() const;

    const snapshot& graph;
    const variable_set parallel;
    const bool fixes_sizes;
    term_table terms;
    std::vector<loop_variable> variables;
    std::vector<mapping> functions;
    std::map<int, location> lines;  ///< By term.
    std::vector<use> uses;
    std::vector<access> loads, stores;
    std::vector<int> results;  ///< The entries that get memory, which are the arrays after the snapshot's.
    bool has_fixed_sizes = false;
    bool is_too_large = false;  ///< It has run out of variables, and means nothing.

private:
    void store_roots(const index_list& at);
    int array_for_result(int entry);
    int value(int entry, const index_list& at);
    int broadcast_value(int entry, const index_list& at);
    [[nodiscard]] variable_set with_outer_loops(variable_set set) const;
    int variable_for(std::int64_t extent, variable_set used);
    int function_for(const mapping& f);

    struct site {
        int entry;
        const node& of;
        const few<int>& inputs;
        const index_list& at;
    };
    int lower(const site& here, const stored& held);
    int lower(const site& here, const host_number&);
    int lower(const site& here, const counting&);
    int lower(const site& here, const mapping& f);
    int lower(const site& here, const selection& view);
    int lower(const site& here, const reshaping&);
    int lower(const site& here, const shifting& shift);
    int lower(const site& here, const taking& take);
    int lower(const site& here, const joining& join);
    int lower(const site& here, const reducing& r);
    int lower(const site& here, const nothing_reduced& r);
    int lower(const site& here, const delegated&);
    int state_at(const site& here, const reducing& r, const affine& position);
    int is_below(const affine& x, std::int64_t size);

    index_algebra indices_{terms};
    std::map<std::vector<int>, int> values_;  ///< By the terms of the index, and then the entry.
    std::vector<std::string> function_keys_;
    std::int64_t copies_ = 1;  ///< Of what is being lowered, for the unrolling around it.
};

}  // namespace quoth::detail::arrays
