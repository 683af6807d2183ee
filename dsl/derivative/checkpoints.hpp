#pragma once

#include "dsl/derivative/plain_form.hpp"
#include "dsl/derivative/storage.hpp"

namespace quoth::detail::derivative {

/// Adds a private array with the elements that another has now.
int copy_of_array(recorder& into, int memory);

/// Adds code that runs `back(k)` for each k below `rounds`, from the last, with `state` as it was before round k.
/// `advance(k)` runs a round. The memory is fixed: a longer loop only runs its rounds more often.
void reverse_rounds(recorder& into, id rounds, const std::set<storage>& state, callback<void(id)> advance,
                    callback<void(id)> back);

}  // namespace quoth::detail::derivative
