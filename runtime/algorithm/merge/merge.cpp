#include "runtime/algorithm/input/computed.hpp"
#include "runtime/algorithm/merge/merge_blocks.hpp"
#include "runtime/algorithm/merge/merge_pass.hpp"

#include <quoth/algorithm/merge.hpp>

#include <fmt/format.h>

namespace quoth::detail::algorithms {
namespace {

any_val of_either(const element_index& i, const reader& a, const position& size_of_a, const reader& b) {
    return cond(
        i.flat < size_of_a, [&] { return a[i.flat]; }, [&] { return b[i.flat - size_of_a]; });
}

struct two_runs {
    using parts = bundle<position, position>;
    position second, n;

    [[nodiscard]] merge_piece at(const position& slot, int tile) const {
        return {{0, second, n}, slot * tile, min((slot + 1) * tile, n), slot + 1};
    }
};

}  // namespace

event merge(const any_view& a, const any_view& b, const typed_buffer& out, const any_function& less,
            const call_site& site) {
    job work("merge", a, site);
    work.accept(b);
    const operation order = work.accept(less);
    work.separate(a, out);
    work.separate(b, out);
    const std::size_t n = a.size() + b.size();
    if (n != out.size())
        work.refuse(
            fmt::format("the inputs have {} and {} elements but the output has {}", a.size(), b.size(), out.size()),
            "Give it room for exactly both.");
    const any_view first = converted(a, out.type), second = converted(b, out.type);
    const any_view both = computed(out.type, flat_shape(n), of_either, first, wide(a.size()), second);
    work.fit([&] {
        const merge_shape cut = merge_shape_for(work, work.strategy().gpu.merge_of_two, out.type);
        if (cut.is_tiled == 0) return merge_by_blocks(work, first, second, out.flat(), order);
        const buffer<std::int64_t> cuts = work.scratch<std::int64_t>(divide_up(n, cut.tile()));
        merge_pass<two_runs>(work, cut, {wide(a.size()), wide(n)}, cuts, {both}, {out.flat()}, order);
    });
    return work.finish();
}

}  // namespace quoth::detail::algorithms
