#pragma once

#include <quoth/ir/detail/tree.hpp>

#include <string>

namespace quoth::detail::ir {

/// Bytes that are equal for two functions of one tree only if they do the same. Memories from `first_own_memory` on
/// count by their description, and earlier ones by their identity. The bytes mean nothing outside this process.
std::string fingerprint(const tree& within, const function& of, int first_own_memory);

/// The same for a whole kernel, with its functions; these compare across trees.
std::string fingerprint(const tree& of);

}  // namespace quoth::detail::ir
