#pragma once

#include "codegen/lower/primitives.hpp"

namespace quoth::detail::codegen {

/// The lanes that have the same vector or struct as `x`, from those that `match` gives for each of its parts.
template <class Match>
ir::id match_by_parts(ir::builder& out, ir::id x, const Match& match) {
    ir::id same = match(out.member(x, 0));
    for (std::size_t i = 1; i < out.type_of(x)->count; ++i)
        same = out.binary(ir::op::bit_and, same, match(out.member(x, i)));
    return same;
}

}  // namespace quoth::detail::codegen
