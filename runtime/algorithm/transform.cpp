#include "runtime/algorithm/transform.hpp"

#include "runtime/algorithm/input/computed.hpp"

#include <quoth/algorithm/transform.hpp>

namespace quoth::detail::algorithms {
namespace {

void copy_each(const _1D& r, const reader& in, const any_array& out) { out[r] = in[r.global_id<std::int64_t>()]; }

}  // namespace

void copy_elements(job& work, const any_view& in, const typed_buffer& out) {
    work.launch({"transform", _1D(out.size())}, copy_each, in, out.flat());
}

std::int64_t integer_at(job& work, const any_view& integers, std::size_t i) {
    const typed_buffer one = work.result(type_of<std::int64_t>());
    copy_elements(work, part_of(integers, i, 1), one);
    return wide(work.read_count(one));
}

event copy(const char* name, const any_view& in, const typed_buffer& out, const call_site& site) {
    job work(name, in, site);
    work.separate(in, out, aliasing::same_elements);
    work.match(in.shape(), out.shape());
    copy_elements(work, in, out);
    return work.finish();
}

event copy(const any_region& from, const any_region& to, const call_site& site) {
    job work("copy", from.whole.owner(site.where), site);
    work.claim(to.whole);
    work.match(from.shape, to.shape);
    work.copy(from, to);
    return work.finish();
}

}  // namespace quoth::detail::algorithms
