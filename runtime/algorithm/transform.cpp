#include "runtime/algorithm/transform.hpp"

#include "runtime/algorithm/input/computed.hpp"
#include "runtime/device/observer.hpp"

#include <quoth/algorithm/transform.hpp>

namespace quoth::detail::algorithms {
namespace {

void copy_each(const _1D& r, const reader& in, const any_array& out) { out[r] = in[r.global_id<std::int64_t>()]; }

/// An item takes 16 bytes of the output.
void copy_runs(const _1D& r, const reader& in, const any_array& out) {
    const int bytes = static_cast<int>(out.type()->size), run = static_cast<int>(sizeof(uint4)) / bytes,
              in_word = run / 4;
    const position first = r.global_id<std::int64_t>() * run;
    const auto word = [&](int k) {
        any_var all(ir::uint_type());
        for (int i = 0; i < in_word; ++i) {
            const any_val x = cast(in.in_run(first, run, k * in_word + i), out.type());
            const ir::type_ref bits = ir::integer_type(out.type()->size, false);
            all = all | cast(x.type()->is_real() ? bit_cast(x, bits) : cast(x, bits), ir::uint_type()) << 8 * bytes * i;
        }
        return any_val(all);
    };
    if_(first + run <= out.size(), [&] {
        out.as(type_of<uint4>())[r.global_id<std::int64_t>()] = composed(type_of<uint4>(), word);
    }).else_([&] {
        for (auto i : loop(first, out.size()).unroll(1)) out[i] = in[i];
    });
}

bool copies_in_runs(const job& work, const any_view& in, const typed_buffer& out) {
    // A short copy is over before a second kernel could pay for its build.
    constexpr std::size_t shortest = 1 << 16;
    const std::size_t bytes = out.type->size;
    return work.strategy().cooperates && out.size() >= shortest && out.type->is_scalar() &&
           bytes <= sizeof(std::uint32_t) && static_cast<std::size_t>(run_length(in)) * bytes >= sizeof(uint4) &&
           out.elements.offset * bytes % sizeof(uint4) == 0;
}

}  // namespace

void copy_elements(job& work, const any_view& in, const typed_buffer& out) {
    if (copies_in_runs(work, in, out))
        work.launch({"transform", _1D(divide_up(out.size() * out.type->size, sizeof(uint4)))}, copy_runs, in,
                    out.flat());
    else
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
    work.explain({meaning::work::copy});
    copy_elements(work, in, out);
    return work.finish();
}

event copy(const any_region& from, const any_region& to, const call_site& site) {
    job work("copy", from.whole.owner(site.where), site);
    work.claim(to.whole);
    work.match(from.shape, to.shape);
    if (work.watcher() != nullptr) work.watcher()->copying(from, to, site.where);
    work.copy(from, to);
    return work.finish();
}

}  // namespace quoth::detail::algorithms
