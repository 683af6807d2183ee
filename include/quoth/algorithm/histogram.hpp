// Contract: `counts[b]` becomes the number of elements equal to b; other elements are skipped. The elements are
// integers, and the counts have 32 or 64 bits.
//
// Method: each group counts in local memory and adds its bins to the result. With more bins than fit there, it reads
// its input once for each part of them that its values span; with many more, local memory only has those that it meets
// first.
//
// Scratch: none.
#pragma once

#include <quoth/algorithm/views.hpp>

namespace quoth {
namespace detail {
namespace algorithms {
event histogram(const any_view& in, const typed_buffer& counts, const call_site& site);
}  // namespace algorithms

struct histogram_function {
    template <input In, output Out, ordering Order = unordered>
    outcome_t<Order> operator()(const In& in, const Out& counts, const Order& order = {},
                                location where = location::current()) const {
        using Count = written_t<Out>;
        static_assert(std::is_integral_v<element_t<In>> || std::is_enum_v<element_t<In>>,
                      "histogram takes the integer index of each element's bin: compute it with mapped");
        static_assert(std::is_integral_v<Count> && sizeof(Count) >= 4,
                      "the counts of a histogram are integers of 32 or 64 bits");
        return outcome_t<Order>(
            algorithms::histogram(erase_view(in, where), erase_output(counts, where), site_of(where, order)));
    }
};

}  // namespace detail

/// `histogram(bin_indices, counts)` overwrites `counts` with how often each index occurs.
inline constexpr detail::histogram_function histogram{};

}  // namespace quoth
