#pragma once

#include "codegen/lower/helpers.hpp"
#include "codegen/lower/primitives.hpp"

#include <quoth/codegen/detail/codegen.hpp>

#include <set>

namespace quoth::detail::codegen {

/// A kernel in which all that depends on the device or the launch has been spelled out, so that the printer has no
/// decisions left: no queries, atomics or subgroup operations, and only flat indices.
struct lowered_kernel {
    ir::tree tree;
    helper_set helpers;
    std::vector<binding> bindings;  ///< For each parameter of the tree's kernel.
    std::vector<check_site> sites;
    std::vector<int> local_arrays;    ///< Those that the kernel declares.
    std::vector<int> restricted;      ///< The arrays that nothing else aliases.
    std::set<std::size_t> inlined{};  ///< The functions that the driver must inline.
    std::string attributes{};         ///< Of the kernel, besides its group's size.
};

lowered_kernel lower(const analysed_kernel& kernel, const target& device, const spellings& dialect,
                     const variant& form);

}  // namespace quoth::detail::codegen
