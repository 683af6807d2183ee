#include "runtime/algorithm/input/computed.hpp"
#include "runtime/algorithm/segments/segments.hpp"

#include <quoth/algorithm/argsort.hpp>

namespace quoth::detail::algorithms {

typed_buffer order_rows(job& work, const any_view& in, std::size_t length, const typed_buffer& order,
                        const operation& less) {
    typed_buffer keys = work.scratch(in.type(), in.size());
    sort_segments(work, {in, counting_along_rows(order.type, in.size(), length)},
                  rows_as_segments(in.size() / length, length), {keys, order.flat()}, less);
    return keys;
}

event argsort(const any_view& in, const typed_buffer& out, const any_function& less, const call_site& site) {
    job work("argsort", in, site);
    const operation order = work.accept(less);
    work.separate(in, out);
    work.match(in.shape(), out.shape());
    const std::size_t length = last_extent(out.shape().rank > in.shape().rank ? out.shape() : in.shape());
    if (in.size() == 0) return work.finish();
    work.require_range(out, length - 1);
    work.fit([&] { order_rows(work, in, length, out, order); });
    return work.finish();
}

}  // namespace quoth::detail::algorithms
