// How leaves move through the operations that only arrange them.
#pragma once

#include "dsl/derivative/slopes.hpp"

namespace quoth::detail::derivative {

/// Some leaves of a node are those of `source`, if each index has the value beside it.
struct route {
    id source;
    std::size_t from, to, count;
    std::vector<std::pair<id, std::int64_t>> indices{};
};

/// Those into a value that `n` builds, takes apart, converts or chooses.
std::vector<route> routes_into(const ir::tree& within, const ir::node& n);
/// Those into a place, from its variable, reference or element.
std::vector<route> routes_to(const ir::tree& within, id place);

}  // namespace quoth::detail::derivative
