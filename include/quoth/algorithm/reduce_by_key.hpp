// Contract: for each run of equal keys, its first key and its values, combined in order in the output's type, go to the
// outputs. Those may be shorter than the input, at the cost of counting first. They may not overlap the inputs.
//
// Method: a scan of (runs begun, total of the latest run). The element that begins a run gives its own key, and the
// total of the run before. A GPU's group packs those in local memory.
//
// Scratch: a status line or a total for each tile, under 1% of the input.
#pragma once

#include <quoth/algorithm/views.hpp>

// Programs may rely on getting these too.
#include <quoth/algorithm/scan.hpp>
#include <quoth/algorithm/search.hpp>

namespace quoth {
namespace detail {
namespace algorithms {
std::size_t reduce_by_key(const any_view& keys, const any_view& values, const typed_buffer& keys_out,
                          const typed_buffer& values_out, const any_function& same, const any_function& op,
                          const call_site& site);
}  // namespace algorithms

struct reduce_by_key_function {
    template <input Keys, input Values, output KeysOut, output Out, class Op = unordered, ordering Order = unordered>
    std::size_t operator()(const Keys& keys, const Values& values, const KeysOut& keys_out, const Out& values_out,
                           const Op& op = {}, const Order& order = {}, location where = location::current()) const {
        using T = written_t<Out>;
        static_assert(elements_convert<element_t<Keys>, written_t<KeysOut>>() &&
                      elements_convert<element_t<Values>, T>());
        return algorithms::reduce_by_key(erase_view(keys, where), erase_view(values, where),
                                         erase_output(keys_out, where), erase_output(values_out, where),
                                         erase_comparator<element_t<Keys>>(same_elements{}),
                                         erase_operator<T>(given_or<std::plus<>>(op)), site_of(where, op, order));
    }
};

}  // namespace detail

/// `reduce_by_key(keys, values, keys_out, values_out, op = std::plus<>{})` reduces each run of equal keys, and returns
/// the number of runs.
inline constexpr detail::reduce_by_key_function reduce_by_key{};

}  // namespace quoth
