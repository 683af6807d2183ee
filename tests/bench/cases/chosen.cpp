// Rows for chosen cases, each with a goal: beside NVIDIA's libraries on their GPUs, and else beside one thread.
#include "trial.hpp"

namespace {

using namespace bench;
using enum task;

outcome row(const work& asked, double goal) {
    if (!is_wanted(title_of(asked))) return {};
    outcome found = compare_work(asked, true);
    const bool has_counterpart = asked.what < sum_of_rows;
    report(title_of(asked), found.ours, found.peer, found.theirs,
           beside_nvidia()   ? goal
           : has_counterpart ? 1
                             : no_goal,
           found.is_right);
    return found;
}

/// Where a sort or random reads are involved.
std::size_t fewer() { return elements(2); }

const benchmark moves("cases: search and moves", [] {
    for (const std::size_t table : {std::size_t{1000}, elements(4)})
        row({lower_bound, element::u32, fewer(), table}, 1.05);
    row({find_if, element::u32, elements(), elements() / 4 * 3}, 1.05);
    row({unique, element::u32, elements(), 0, pattern::skewed}, 1.05);
    row({partition, element::u32, elements()}, 1.05);
    row({merge, element::u32, elements(1), elements(1)}, 1.05);
    for (const task what : {gather, scatter})
        for (const pattern data : {pattern::uniform, pattern::sorted})
            row({what, element::u32, fewer(), 0, data}, 1.05);
    row({scan_by_key, element::u32, elements(), 100}, 1.05);
    row({argsort, element::u32, fewer()}, 1.05);
    row({top_k, element::real, fewer(), 100}, 0.25);
});

const benchmark segments("cases: segments", [] {
    for (const task what : {segmented_reduce, segmented_sort}) {
        const std::size_t n = what == segmented_sort ? fewer() : elements();
        row({what, element::u32, n, 8, pattern::constant}, 1.2);
        row({what, element::u32, n, 1000, pattern::constant}, 1.2);
        row({what, element::u32, n, 100, pattern::skewed}, 1.2);
    }
    row({sparse_product, element::real, 7 * elements(4), 7, pattern::constant}, 1.1);
    row({sparse_product, element::real, fewer(), 24, pattern::skewed}, 1.1);
});

/// What a GPU without NVIDIA's features gets, as `QUOTH_WITHOUT` shows it.
const benchmark plain_gpu("without: algorithms", [] {
    const quoth::device& on = shared_provider().device();
    if (!beside_nvidia() || on.groups_progress || on.has_tensor_cores) return;
    const bool has_subgroups = on.subgroup_size > 1;
    for (const task what : {sort, sort_by_key}) row({what, element::u32, elements()}, has_subgroups ? 1.5 : 2);
    row({scan, element::u32, elements()}, 1.25);
    row({copy_if, element::u32, elements()}, 1.4);
    row({reduce_by_key, element::u32, elements(), 100}, has_subgroups ? 1.4 : 1.6);
    row({.what = matmul, .type = element::real, .extents = {4096, 4096, 4096}}, 1.25);
    row({.what = fft, .type = element::real, .extents = {1, 1, 4096}, .batches = 16384}, 1.15);
});

const benchmark products("cases: matmul", [] {
    const int side = beside_nvidia() ? 4096 : 1024;
    const work plain{.what = matmul, .type = element::real, .extents = {side, side, side}};
    const double plain_seconds = row(plain, 0.95).ours;
    for (const int turned : {1, 2, 3}) {
        work asked = plain;
        asked.a_is_turned = (turned & 1) != 0;
        asked.b_is_turned = (turned & 2) != 0;
        if (plain_seconds == 0) break;
        const outcome found = compare_work(asked);
        report(title_of(asked), found.ours, "Quoth, plain", plain_seconds, nvidia_goal(1.05), found.is_right);
    }
    row({.what = matmul, .type = element::real, .extents = {64, 64, 64}, .batches = 1000}, 1.15);
    row({.what = matmul, .type = element::real, .extents = {512, 512, 512}, .batches = side / 64}, 1.15);
    if (beside_nvidia()) row({.what = matmul, .type = element::half, .extents = plain.extents}, 1.8);
    row({.what = matmul, .type = element::wide_real, .extents = plain.extents}, 1.3);
    row({.what = matmul, .type = element::complex, .extents = plain.extents}, 1.5);
    row({.what = matmul, .type = element::real, .extents = {4 * side, 4 * side, 1}}, 1.5);
    row({.what = matmul, .type = element::real, .extents = {64, 256 * side, 64}}, 1.5);
});

const benchmark transforms("cases: fft", [] {
    const int side = beside_nvidia() ? 4096 : 1024, points = 4 * side * side;
    const auto rows = [&](task what, element type, int length, double goal) {
        row({.what = what,
             .type = type,
             .extents = {1, 1, length},
             .batches = points / length / (type == element::real ? 1 : 2)},
            goal);
    };
    rows(rfft, element::real, 4096, 1.2);
    rows(rfft, element::real, points / 4, 1.2);
    for (const task what : {fft, rfft}) {
        row({.what = what, .type = element::real, .extents = {1, side, side}}, 1.2);
        row({.what = what, .type = element::real, .extents = {side / 16, 256, 256}}, 1.2);
    }
    rows(fft, element::real, 1000, 1.15);
    for (const int length : {1500, 1920, 16384}) rows(fft, element::real, length, 1.5);
    rows(fft, element::wide_real, 4096, 1.5);
});

}  // namespace
