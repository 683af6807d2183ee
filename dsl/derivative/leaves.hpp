// A derivative is kept as one real for each leaf of its value: each real in it, counted through lanes, elements,
// members and all the alternatives of a variant.
#pragma once

#include <quoth/ir/detail/builder.hpp>

#include <span>

namespace quoth::detail::derivative {

using ir::id;
using ir::op;
using ids = std::vector<id>;

struct leaf {
    ir::type_ref type;   ///< Of its derivative: `float` or `double`.
    std::size_t offset;  ///< In bytes.
};

std::vector<leaf> leaves_in(ir::type_ref type);
/// 0 for no type.
std::size_t leaf_count(ir::type_ref type);
/// How many leaves come before a part.
std::size_t first_leaf(ir::type_ref whole, std::size_t part);

/// Those of what an optional or a variant does not hold are 0.
ids split(ir::builder& into, id value);

enum class other_parts { zero, kept };
/// A value with these leaves, of which any may be `none` for 0. Its optionals and variants hold what those of `like`
/// do.
id assemble(ir::builder& into, id like, std::span<const id> leaves, other_parts others);

/// The vector whose lanes these are, in order, or `none`.
id vector_behind(const ir::builder& within, std::span<const id> lanes);
/// A real or a vector of reals from its lanes; `none` if all of those are.
id pack(ir::builder& into, ir::type_ref type, std::span<const id> lanes);

}  // namespace quoth::detail::derivative
