// A line that is long, where there are too few to fill the device, is cut into parts: their totals are summed in the
// same way, and each part then starts from the total before it.
#include "runtime/algorithm/scan_axis.hpp"

#include "runtime/algorithm/scan.hpp"
#include "runtime/algorithm/steps/elements.hpp"

namespace quoth::detail::algorithms {
namespace {

/// One part of some lines, and where its results go.
struct line_parts {
    using parts = bundle<reader, val<long4>, std::optional<any_const_array>, bool, any_array>;
    reader in;
    val<long4> sizes;  ///< The length, the columns, the parts, and the length of each.
    std::optional<any_const_array> before;
    bool only_totals;
    any_array out;

    [[nodiscard]] any_val start_of(const position& part, const position& column) const {
        const auto zero = [&] { return zero_of(out.type()); };
        const auto earlier = [&] { return (*before)[(part - 1) * sizes.y + column]; };
        return before ? cond(part % sizes.z > 0, earlier, zero) : zero();
    }
};

/// An item goes down `strip` neighbouring columns.
void sum_down_columns(const _1D& r, int strip, const line_parts& work) {
    const position item = r.global_id<std::int64_t>(), length = work.sizes.x, columns = work.sizes.y;
    const position strips = (columns + (strip - 1)) / strip, part = item / strips, outer = part / work.sizes.z;
    const position first = (item - part * strips) * strip, begin = (part - outer * work.sizes.z) * work.sizes.w;
    const position width = strip == 1 ? position(1) : min(columns - first, strip);
    const any_private_array sums(work.out.type(), strip);
    for (auto k : loop(width)) sums[k] = work.start_of(part, first + k);
    for (auto i : loop(begin, min(begin + work.sizes.w, length)).unroll(strip == 1 ? 8 : 1))
        for (auto k : loop(width)) {
            const position at = (outer * length + i) * columns + first + k;
            sums[k] += work.in.at({at, {outer, i, first + k}});
            if (!work.only_totals) work.out[at] = sums[k];
        }
    if (work.only_totals)
        for (auto k : loop(width)) work.out[part * columns + first + k] = sums[k];
}

/// A GPU's group goes along a row.
void sum_along_rows(const _1D& r, int group, const line_parts& work) {
    r.require_local_size(group);
    const position part = group_of(r), row = part / work.sizes.z, length = work.sizes.x;
    const position begin = (part - row * work.sizes.z) * work.sizes.w, end = min(begin + work.sizes.w, length);
    const operation plus = operation::plus();
    const any_local_array last(work.out.type(), 1);
    any_var running = work.start_of(part, 0);
    for (auto tile : loop(begin, end, group)) {
        const position i = tile + r.local_id(), at = row * length + i;
        const auto element = [&] { return work.in.at({at, {row, i, 0}}); };
        const auto zero = [&] { return zero_of(work.out.type()); };
        const any_val upto = running + group_inclusive_scan(cond(i < end, element, zero), plus);
        if (!work.only_totals) if_(i < end, [&] { work.out[at] = upto; });
        if_(r.local_id() == group - 1, [&] { last[0] = upto; });
        barrier();
        running = last[0];
    }
    if (work.only_totals) if_(r.local_id() == 0, [&] { work.out[part] = running; });
}

}  // namespace

void sum_along_middle(job& work, const any_view& in, const typed_buffer& out, std::size_t length, std::size_t inner) {
    if (out.size() == length) return scan_elements(work, in, out, std::nullopt, operation::plus());
    const bool cooperates = work.strategy().cooperates, by_groups = cooperates && inner == 1 && length >= 32;
    const int group = by_groups ? group_within(work.device(), length <= 512 ? 32 : 256, 2 * out.type->size) : 1;
    const int strip = !cooperates && inner > 1 ? fitting(out.type, 4096, 1024) : 1;
    const std::size_t lines = out.size() / length, outer = lines / inner, items = outer * divide_up(inner, strip);
    const std::size_t shortest_part = by_groups ? 4096 : 128;
    const bool fills = items * static_cast<std::size_t>(group) >= work.device().cores * (cooperates ? 512 : 1);
    const std::size_t part_length = fills || length < 4 * shortest_part ? length : shortest_part;
    const std::size_t parts = divide_up(length, part_length);
    const auto pass = [&](const std::optional<typed_buffer>& before, bool only_totals, const typed_buffer& into) {
        const long4 sizes{wide(length), wide(inner), wide(parts), wide(part_length)};
        const given_t<line_parts> given{walked_view(in, {outer, length, inner}), sizes, before, only_totals, into};
        if (by_groups)
            work.launch({"cumsum", groups_of(group, outer * parts)}, sum_along_rows, group, given);
        else
            work.launch({"cumsum", _1D(items * parts)}, sum_down_columns, strip, given);
    };
    if (parts == 1) return pass(std::nullopt, false, out.flat());
    const typed_buffer totals = work.scratch(out.type, lines * parts), upto = work.scratch(out.type, lines * parts);
    pass(std::nullopt, true, totals);
    sum_along_middle(work, view_of(totals), upto, parts, inner);
    pass(upto, false, out.flat());
}

}  // namespace quoth::detail::algorithms
