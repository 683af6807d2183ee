#include "runtime/algorithm/scan.hpp"

#include "runtime/algorithm/steps/block.hpp"
#include "runtime/algorithm/steps/elements.hpp"
#include "runtime/algorithm/steps/tile.hpp"
#include "runtime/algorithm/steps/wide_sums.hpp"

#include <quoth/algorithm/scan.hpp>

namespace quoth::detail::algorithms {
namespace {

/// `init` and what came `before`, if anything `exists` before.
any_val init_then(const any_val& init, const val<bool>& exists, const any_val& before, const operation& op) {
    const auto both = [&] { return op(init, before); };
    const auto alone = [&] { return init; };
    return cond(exists, both, alone);
}

void scan_tiles(const _1D& r, tiling cut, const chain& tiles, const operation& op, const reader& in,
                const std::optional<any_val>& init, const any_array& out, const val<int2>& misalignments) {
    r.require_local_size(cut.group());
    const int run = cut.per_item;
    const val<int> item = r.local_id();
    const val<int> loader = aligned_item(r, cut.group(), misalignments.x);
    const val<int> writer = aligned_item(r, cut.group(), misalignments.y);
    const position n = out.size(), start = group_of(r) * cut.tile();
    const any_local_array staged(out.type(), cut.tile());
    const any_private_array x(out.type(), run);
    fetch_tile(r, cut, x, in, n, loader, cut.group());
    for (auto k : unrolled(run)) staged[loader + k * cut.group()] = x[k];
    barrier();
    for (auto k : unrolled(run)) x[k] = staged[item * run + k];
    for (auto k : unrolled(run - 1)) x[k + 1] = op(x[k], x[k + 1]);
    const preceding within = across_items(r, cut, x[run - 1], op);
    tiles.publish(r, within.total);
    if (tiles.only_publishes()) return;
    for (auto k : unrolled(run)) staged[item * run + k] = after_any(item > 0, within.before, x[k], op);

    any_var before = tiles.before(r, within.total, op);
    if (init) before = init_then(*init, start > 0, before, op);
    const auto store = [&](const val<int>& i) {
        const auto at_start = [&] { return any_val(before); };
        const auto later = [&] { return op(before, staged[i - 1]); };
        out[start + i] = init ? cond(i == 0, at_start, later) : after_any(start > 0, before, staged[i], op);
    };
    if_(start + cut.tile() <= n, [&] {
        for (auto k : unrolled(run)) store(writer + k * cut.group());
    }).else_([&] {
        for (auto i : loop(item, cast<int>(n - start), cut.group())) store(i);
    });
}

constexpr int scan_width = 8;

/// Lane k of the result is lane `k - by` of `x`; lanes below `by` keep their own.
any_val lanes_up(const any_val& x, int by) {
    const auto from = [&](int k) { return k < by ? k : k - by; };
    return swizzle(x, {from(0), from(1), from(2), from(3), from(4), from(5), from(6), from(7)});
}

/// Adds up `in[next]` on after `running`, a vector at a time, as far as that goes before `end`.
void scan_in_vectors(const reader& in, const any_array& out, var<std::int64_t>& next, const position& end,
                     any_var& running, bool exclusive) {
    const ir::type_ref line = ir::vector_type(out.type(), scan_width);
    const val<vec<int, scan_width>> lane = vec<int, scan_width>{0, 1, 2, 3, 4, 5, 6, 7};
    const auto from_lane = [&](int first) { return cast(lane >= first, ir::truth_type(line)); };
    const auto scan_line = [&] {
        any_var x(line);
        for (int k = 0; k < scan_width; ++k) x[k] = in[next + k];
        for (int by = 1; by < scan_width; by *= 2) x = select(x, lanes_up(x, by) + x, from_lane(by));
        const any_val before = cast(running, line), upto = before + x;
        const any_val result = exclusive ? select(before, lanes_up(upto, 1), from_lane(1)) : upto;
        for (int k = 0; k < scan_width; ++k) out[next + k] = result.part(static_cast<std::size_t>(k));
        running += x[scan_width - 1];
        next += scan_width;
    };
    while_([&] { return next + scan_width <= end; }, scan_line);
}

void scan_blocks(const _1D& r, blocking block, const chain& blocks, const operation& op, const reader& in,
                 const std::optional<any_val>& init, const any_array& out) {
    r.require_local_size(1);
    const position first = group_of(r) * block.size, end = min(first + block.size, out.size());
    if (blocks.only_publishes()) return blocks.publish(r, reduce_block(block, in, first, end, op));
    any_var running = blocks.recall(r);
    var<std::int64_t> next = first;
    if (init) {
        running = init_then(*init, first > 0, running, op);
    } else {
        if_(first == 0, [&] {
            running = in[next++];
            out[0] = running;
        });
    }
    // Narrower lanes would not be promoted as C++ promotes them.
    if (op.known() == known_function::plus && out.type()->size >= sizeof(int))
        scan_in_vectors(in, out, next, end, running, init.has_value());
    for (auto i : loop(next, end)) {
        const any_val upto = op(running, in[i]);
        out[i] = init ? any_val(running) : upto;
        running = upto;
    }
}

event scan(const char* name, const any_view& in, const typed_buffer& out, const std::optional<typed_value>& init,
           const any_function& op, const call_site& site) {
    job work(name, in, site);
    work.separate(in, out, aliasing::same_elements);
    work.match(in.shape(), out.shape());
    work.explain({init ? meaning::work::exclusive_scan : meaning::work::inclusive_scan, &op});
    with_wide_sums(work, {out, init, work.accept(op)}, [&](const accumulation& sums) {
        scan_elements(work, in, sums.out, sums.init, sums.op);
        return out.size();
    });
    return work.finish();
}

/// Polls and posts queue behind each other in a shared cache line, so each tile has its own if that is under 1% of it.
int status_stride(const chain_plan& plan) {
    constexpr int words_in_line = 16, words_in_sector = 4;
    constexpr std::size_t tile_worth_a_line = 14 << 10;
    const std::size_t tile_bytes = plan.element_bytes * static_cast<std::size_t>(plan.cut.tile());
    return std::max(plan.posted.words(), tile_bytes >= tile_worth_a_line ? words_in_line : words_in_sector);
}

}  // namespace

void run_chained(job& work, const chain_plan& plan, const operation& op,
                 callback<void(const _1D&, const given_t<chain>&)> launch) {
    if (plan.elements == 0) return;
    const tiling& cut = plan.cut;
    const bool looks_back = work.strategy().looks_back && cut.group() > 1;
    const int window = std::min(work.strategy().gpu.window, cut.lanes), stride = status_stride(plan);
    const std::size_t tiles = divide_up(plan.elements, cut.tile()), slots = tiles + divide_up(tiles, cut.lanes);
    std::uint32_t generation = 0;
    const buffer<std::uint64_t> status =
        work.status_words(looks_back ? slots * static_cast<std::size_t>(stride) : 1, generation);
    const typed_buffer totals = work.scratch(plan.total, looks_back ? 1 : tiles);
    const auto pass = [&](link_mode mode) {
        const given_t<status_board> posts{status, generation, plan.posted, stride};
        launch(groups_of(cut.group(), tiles), {mode, cut.lanes, window, posts, totals});
    };
    if (looks_back) return pass(link_mode::look_back);
    if (tiles > 1) {
        pass(link_mode::publish);
        scan_elements(work, view_of(totals), totals, std::nullopt, op);
    }
    pass(link_mode::recall);
}

void scan_elements(job& work, const any_view& in, const typed_buffer& out, const std::optional<typed_value>& init,
                   const operation& op) {
    const any_view elements = converted(in, out.type);
    const typed_buffer results = out.flat();
    const std::size_t bytes = out.type->size;
    const tile_tuning& tuned = work.strategy().gpu.scan;
    const bool tiled = work.strategy().uses_tiles(out.type);
    const tiling cut = tiled ? tiling_for(work.device(), tuned, bytes, 31, true)
                             : tiling{1, 1, work.strategy().block_size(out.size())};
    const int2 misalignments{in.source().misalignment(), misalignment_of(results)};
    const auto launch = [&](const _1D& range, const given_t<chain>& link) {
        if (tiled)
            work.launch({"scan", range, registers_for(tuned, bytes)}, scan_tiles, cut, link, op, elements, init,
                        results, misalignments);
        else
            work.launch({"scan", range}, scan_blocks, blocking_for(work, out.type, out.size()), link, op, elements,
                        init, results);
    };
    run_chained(work, {cut, out.size(), bytes, out.type, {static_cast<int>(bytes)}}, op, launch);
}

event inclusive_scan(const any_view& in, const typed_buffer& out, const any_function& op, const call_site& site) {
    return scan("inclusive_scan", in, out, std::nullopt, op, site);
}

event exclusive_scan(const any_view& in, const typed_buffer& out, const typed_value& init, const any_function& op,
                     const call_site& site) {
    return scan("exclusive_scan", in, out, init, op, site);
}

}  // namespace quoth::detail::algorithms
