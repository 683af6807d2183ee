// Contract: the elements for which the predicate holds go to the start of `out`, in order; the rest of `out` is left
// alone. `out` may be shorter than the input, at the cost of counting first. It may not overlap the input.
//
// Method: tiles are linked by their counts, as a scan's are. Ballots rank what a subgroup keeps, and the group packs
// it in local memory, to write it along its lanes. On a CPU, an item takes a block.
//
// Scratch: a status line or a count for each tile, under 1% of the input.
#pragma once

#include <quoth/algorithm/views.hpp>

// Programs may rely on getting these too.
#include <quoth/algorithm/scan.hpp>
#include <quoth/algorithm/search.hpp>

namespace quoth {
namespace detail {
namespace algorithms {
std::size_t copy_if(const any_view& in, const typed_buffer& out, const any_function& holds, const call_site& site);
}  // namespace algorithms

struct copy_if_function {
    template <input In, output Out, class Predicate, ordering Order = unordered>
    std::size_t operator()(const In& in, const Out& out, const Predicate& holds, const Order& order = {},
                           location where = location::current()) const {
        using T = written_t<Out>;
        static_assert(elements_convert<element_t<In>, T>());
        return algorithms::copy_if(erase_view(in, where), erase_output(out, where),
                                   erase_predicate<element_t<In>>(symbolic_functor(holds)), site_of(where, order));
    }
};

}  // namespace detail

/// `copy_if(in, out, predicate)` packs the elements for which it holds into `out`, and returns their number.
inline constexpr detail::copy_if_function copy_if{};

}  // namespace quoth
