// A CPU's vectors, which its compiler does not find in code that shuffles.
#pragma once

#include "runtime/algorithm/input/reader.hpp"

namespace quoth::detail::algorithms {

/// A vector of 32 bytes of `lane`s.
ir::type_ref line_of(ir::type_ref lane);

// These take `all` as an array of the line's lanes, and `at` need not be a multiple of their number.
any_val load_line(const any_const_array& all, const position& at, ir::type_ref line);
void store_line(const any_array& all, const position& at, const any_val& line);

/// Asks for the cache line of element `at`, which need not exist. It does nothing where the compiler has no way to.
void fetch_ahead(const any_const_array& all, const position& at);

/// Lane k is lane `from(k)` of `a` followed by `b`.
any_val shuffled(const any_val& a, const any_val& b, callback<int(int)> from);

/// The sum of the `element`s that fill a line, which may be complex.
any_val total_of_line(const any_val& line, ir::type_ref element);

/// Of as many lines as each has lanes.
std::vector<any_val> transposed_lines(std::vector<any_val> rows);

}  // namespace quoth::detail::algorithms
