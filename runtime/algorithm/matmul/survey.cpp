#include "runtime/algorithm/matmul/survey.hpp"

#include "runtime/algorithm/steps/elements.hpp"

namespace quoth::detail::algorithms {
namespace {

/// Between these, a lower part is no subnormal, and no sum of products within the units overflows.
constexpr float least_to_split = 0x1p-100F, too_large_to_split = 0x1p60F;
constexpr int surveyed_quads = 4;

/// Each item reads `surveyed_quads` of both factors, or else a factor's last.
void survey_quads(const _1D& r, const array<const float>& a, const array<const float>& b,
                  const signal_word& cannot_split) {
    const position first = group_of(r) * r.local_size() * surveyed_quads + r.local_id();
    var<int4> unfit;
    for (const array<const float4>& quads : {a.as<float4>(), b.as<float4>()})
        for (auto k : unrolled(surveyed_quads)) {
            const val<float4> size = fabs(quads[min(first + k * r.local_size(), quads.size<std::int64_t>() - 1)]);
            unfit |= ((size > 0.0F) & (size < least_to_split)) | (size >= too_large_to_split);
        }
    if_(any(unfit), [&] { cannot_split.raise(); });
}

}  // namespace

given_t<signal_word> survey_factors(job& work, const buffer<const float>& a, const buffer<const float>& b) {
    given_t<signal_word> cannot_split = new_signal(work);
    const int group = group_within(work.device(), 256, 0);
    const std::size_t quads = std::max(a.size(), b.size()) / 4;
    work.launch({"survey_factors", groups_of(group, divide_up(quads, group * surveyed_quads))}, survey_quads, a, b,
                cannot_split);
    return cannot_split;
}

}  // namespace quoth::detail::algorithms
