#pragma once

#include "runtime/arrays/kernel/program.hpp"
#include "runtime/arrays/kernel/reducers.hpp"

namespace quoth::detail::arrays {

/// The terms that have been computed at one point of a kernel. What is traced inside a block goes into a copy.
class scope {
public:
    /// `arguments` are the kernel's, and `range` is its own if the program has slices.
    scope(const program& of, const ref* arguments, const _1D* range = nullptr);

    const program& code;

    any_val value(int index);
    void set(int index, const any_val& x) { known_[static_cast<std::size_t>(index)] = x.handle(); }
    /// A copy in which a variable has another value.
    [[nodiscard]] scope at(int variable, const any_val& x) const;
    /// Before a loop over `variable`: computes all of `roots` that does not change in it.
    void hoist(std::span<const int> roots, int variable);

    /// Starts the loads that the stores need, which the driver would not move above a division or any other branch.
    void load_for(std::span<const store> stores);
    /// Computes the addresses and the values, so that an item has read all before it writes any.
    void prepare(std::span<const store> stores);
    void write(std::span<const store> stores);

    /// `x` in the type that the kernel counts in.
    [[nodiscard]] any_val index(const any_val& x) const { return cast(x, code.index); }
    any_val extent(variable_role role) { return value(code.extents.at(static_cast<std::size_t>(role))); }

private:
    any_val compute(int index);
    any_val compute_index(int index);
    any_val apply(int index);
    any_val choose(const term& t);
    any_val reduce(const term& t);
    any_element element(int array, int address);
    /// Notes that the terms will be computed whatever the data, so that none is moved out of a branch to do so early.
    void expect(std::span<const int> roots);
    [[nodiscard]] bool is_known(int index) const { return known_[static_cast<std::size_t>(index)].has_value(); }
    [[nodiscard]] bool can_compute_early(int index, variable_set with) const;

    const ref* arguments_;
    const _1D* range_;
    std::vector<std::optional<ref>> known_;
    std::vector<bool> expected_;
    std::shared_ptr<const std::vector<int>> users_;  ///< How many each term has.
    variable_set bound_ = 0;
};

}  // namespace quoth::detail::arrays
