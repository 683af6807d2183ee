// Repeating code leaves variables, arrays and whole loops that nothing reads. This is for code without jumps.
#pragma once

#include "dsl/derivative/storage.hpp"

namespace quoth::detail::derivative {

/// Drops what neither `results` nor anything outside `body` depends on.
void drop_dead_code(ir::tree& within, ir::block& body, const ids& results);

/// Whether `body` needs the value that any of `state` has before it, if nothing reads those after it.
bool needs_any(const ir::tree& within, const ir::block& body, const std::set<storage>& state);

}  // namespace quoth::detail::derivative
