// The form that derivatives are taken of. It has no jumps, and no calls that matter to them. A branch has a test that
// is computed before it, and two sides. A choice that has reals has empty sides. A loop counts up in steps of 1, or has
// a test without effects.
#pragma once

#include "dsl/derivative/leaves.hpp"
#include "dsl/recorder.hpp"

#include <unordered_map>

namespace quoth::detail::derivative {

/// What stands for nodes and memories in a copy of their code. All else stands for itself.
struct renaming {
    std::unordered_map<id, id> nodes;
    std::unordered_map<int, int> memories;

    [[nodiscard]] id node(id old) const;
    /// A view follows its array.
    int memory(ir::builder& into, int old);
};

/// A private array of the function that is being traced.
int add_private_array(recorder& into, std::string name, ir::type_ref element, std::vector<std::int64_t> extents);

/// A copy of `body` in that form, in which `names` then has each of its nodes. A `return_` ends it, and gives no value.
ir::block in_plain_form(recorder& into, const ir::block& body, renaming& names);

/// Whether a jump within `n` may leave it.
bool jumps_out(const ir::tree& within, const ir::node& n);

/// The rounds of a loop in that form, as an unsigned number.
id rounds_between(ir::builder& into, id first, id last);

}  // namespace quoth::detail::derivative
