#include "runtime/algorithm/steps/sweep.hpp"

#include "runtime/algorithm/steps/elements.hpp"

namespace quoth::detail::algorithms {

void batch::for_each(int skipped, element_visitor visit) const {
    for (auto k : loop(skipped, loads).unroll())
        if_(whole ? val<bool>(true) : first + k * step < n, [&] { visit((*this)[k]); });
}

// A batch is fetched in one round of the loop and taken in the next, since NVIDIA's compiler would otherwise keep only
// five of its loads in flight.
void for_each_batch(const reader& in, const position& n, const position& start, const position& stride, int step,
                    int loads, bool in_runs, batch_visitor take) {
    const any_private_array x(in.type(), loads);
    var<std::int64_t> next = start;
    var<bool> whole;
    const auto fetch_next = [&] {
        whole = next + (loads - 1) * step < n;
        if_(whole, [&] {
            if (!in_runs) return fetch(x, loads, in, next, step);
            for (int k = 0; k < loads; ++k) x[k] = in.in_run(next, loads, k);
        });
    };
    const auto take_and_fetch = [&] {
        take({x, loads, step, next, n, true});
        next += stride;
        fetch_next();
    };
    fetch_next();
    while_([&] { return val<bool>(whole); }, take_and_fetch);
    if_(next < n, [&] {
        fetch_near_end(x, loads, in, next, step, n);
        take({x, loads, step, next, n, false});
    });
}

namespace {

void for_each_alone(const reader& in, const sweep::stretch& own, batch_visitor take) {
    const any_private_array x(in.type(), 1);
    for (auto i : loop(own.first, own.end).unroll(4)) {
        x[0] = in[i];
        take({x, 1, 1, i, own.end, true});
    }
}

}  // namespace

void sweep::batches(const _1D& r, const reader& in, const position& n, batch_visitor take) const {
    r.require_local_size(group);
    if (group == 1) return for_each_alone(in, own_stretch(r, n), take);
    const int tile = group * loads;
    const bool runs = in_runs != 0;
    for_each_batch(in, n, group_of(r) * tile + r.local_id() * (runs ? loads : 1), r.num_groups<std::int64_t>() * tile,
                   runs ? 1 : group, loads, runs, take);
}

sweep::stretch sweep::own_stretch(const _1D& r, const position& n) const {
    const int tile = group * loads;
    const position in_round = r.num_groups<std::int64_t>() * tile, share = (n + in_round - 1) / in_round * tile;
    return {group_of(r) * share, min((group_of(r) + 1) * share, n)};
}

void sweep::elements(const _1D& r, const reader& in, const stretch& own, element_visitor visit) const {
    r.require_local_size(group);
    const auto take = [&](const batch& some) { some.for_each(0, visit); };
    if (group == 1) return for_each_alone(in, own, take);
    const bool runs = in_runs != 0;
    for_each_batch(in, own.end, own.first + r.local_id() * (runs ? loads : 1), group * loads, runs ? 1 : group, loads,
                   runs, take);
}

void sweep::elements(const _1D& r, const reader& in, const position& n, element_visitor visit) const {
    batches(r, in, n, [&](const batch& some) { some.for_each(0, visit); });
}

val<std::uint32_t> sweep::turn_of(const _1D& r, const position& index) const {
    const int tile = group * loads;
    return cast<std::uint32_t>(index / tile / r.num_groups<std::int64_t>() * tile + index % tile);
}

sweep_plan plan_sweep(const job& work, const any_view& in, int results) {
    const std::size_t n = in.size();
    const ir::type_ref element = in.type();
    const strategy& chosen = work.strategy();
    const std::size_t cores = work.device().cores;
    const std::size_t fewest = (n >> 31) + 1;
    if (!chosen.cooperates) {
        const std::size_t worth_having =
            n / static_cast<std::size_t>(chosen.gpu.elements_per_result * std::max(results, 1));
        const std::size_t most =
            std::max(cores * std::clamp<std::size_t>(worth_having / cores, 1,
                                                     static_cast<std::size_t>(chosen.cpu.blocks_per_core)),
                     fewest);
        return {{1, 1}, std::min(divide_up(n, chosen.block_size(n)), most)};
    }
    const gpu_tuning& tuned = chosen.gpu;
    const int run = element->size <= sizeof(std::uint64_t) ? run_length(in) : 1;
    const sweep pass{group_within(work.device(), tuned.group, element->size + 8),
                     run > 1 ? run : fitting(element, tuned.sweep_bytes, 16), run > 1 ? 1 : 0};
    const std::size_t wave = cores * static_cast<std::size_t>(tuned.groups_per_core);
    const std::size_t worth_a_wave = wave * static_cast<std::size_t>(tuned.elements_per_result * std::max(results, 1));
    const std::size_t waves = std::clamp<std::size_t>(n / worth_a_wave, 1, tuned.sweep_waves);
    return {pass, std::min(divide_up(n, pass.group * pass.loads), std::max(wave * waves, fewest))};
}

}  // namespace quoth::detail::algorithms
