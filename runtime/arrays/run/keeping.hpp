// An expression keeps its value when the memory that it reads is written or released.
#pragma once

#include "runtime/arrays/run/runner.hpp"

namespace quoth::detail::arrays {

/// Leaves no node that reads `changed`. Small results that depend on it are computed; what is left gets a copy.
void detach_readers(runner& work, const any_strided& changed);

/// The same for all of `old`, which nothing else uses, and whose memory is exchanged for that of `heir`.
void bequeath(runner& work, const std::shared_ptr<allocation>& old, const std::shared_ptr<allocation>& heir);

/// Whether another handle of the driver's may take the place of an allocation's own.
bool can_exchange(const allocation& memory);

}  // namespace quoth::detail::arrays
