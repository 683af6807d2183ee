#include "runtime/algorithm/reduce.hpp"
#include "runtime/algorithm/steps/block.hpp"
#include "runtime/algorithm/steps/elements.hpp"
#include "runtime/algorithm/steps/gathering.hpp"

#include <quoth/algorithm/search.hpp>

#include <cstring>
#include <limits>

namespace quoth::detail::algorithms {
namespace {

/// PoCL's `isnan` takes several operations on integers.
val<bool> is_number(const any_val& a) {
    return a.type()->is_floating() ? cast<bool>(a <= std::numeric_limits<float>::infinity()) : cast<bool>(!isnan(a));
}

// Whether `a` is nearer to the extreme than `b`. Any number beats a NaN.
any_val is_lesser_number(const any_val& a, const any_val& b) { return !(b <= a) && is_number(a); }
any_val is_greater_number(const any_val& a, const any_val& b) { return !(a <= b) && is_number(a); }
any_val is_greater_by(const operation& less, const any_val& a, const any_val& b) { return less(b, a); }

any_val nearer_of(const operation& is_nearer, const any_val& a, const any_val& b) {
    return cond(cast<bool>(is_nearer(b, a)), b, a);
}

/// A candidate is a pair of a value and its index. Of equal values, the earlier is the better.
any_val better_candidate(const operation& beats, const any_val& a, const any_val& b) {
    const val<bool> ahead = cast<bool>(beats(b.first(), a.first())), behind = cast<bool>(beats(a.first(), b.first()));
    const val<bool> takes = ahead || (!behind && b.second() < a.second());
    return pair_of(cond(takes, b.first(), a.first()), cond(takes, b.second(), a.second()));
}

/// Leaves each group's best candidate or, if there are `posts`, the best of all.
void find_candidates(const _1D& r, sweep pass, const operation& is_nearer, const reader& in, const position& n,
                     const std::optional<status_board>& posts, const any_array& candidates) {
    const auto beats = [&](const any_val& a, const any_val& b) { return cast<bool>(is_nearer(a, b)); };
    any_var value = in[0];
    var<std::int64_t> index;
    pass.batches(r, in, n, [&](const batch& x) {
        var<int> found = -1;
        for (auto k : unrolled(x.loads))
            if_(beats(x[k], value), [&] {
                value = x[k];
                found = k;
            });
        if_(found >= 0, [&] { index = x.first + found * x.step; });
    });

    const any_val own = pair_of(value, min(index, n - 1));
    const local_array<std::uint32_t> earliest(1);
    if_(r.local_id() == 0, [&] { earliest[0] = UINT32_MAX; });
    barrier();
    const auto best_of = [&](const any_val& a, const any_val& b) { return nearer_of(is_nearer, a, b); };
    const val<bool> holds_best = !beats(group_reduce(value, best_of), value) && index != 0;
    if_(holds_best, [&] { atomic_min(earliest[0], pass.turn_of(r, index)); });
    barrier();
    // If no item has beaten the first element, any will do.
    if_(cond(earliest[0] == UINT32_MAX, r.local_id() == 0, holds_best && earliest[0] == pass.turn_of(r, index)), [&] {
        if (posts)
            posts->post(group_of(r), status_board::own_total, own);
        else
            candidates[group_of(r)] = own;
    });
    if (posts)
        gather_totals(r, *posts, own, operation(better_candidate, is_nearer, operation::order::commutes),
                      [&](const any_val& best) { candidates[0] = best; });
}

/// The same for a group of one item. The best of each block is found in vectors, and only the best block is searched.
void find_candidates_in_blocks(const _1D& r, blocking block, const operation& is_nearer, const reader& in,
                               const position& n, const any_array& candidates) {
    r.require_local_size(1);
    const position groups = r.num_groups<std::int64_t>(), share = (n + groups - 1) / groups;
    const position first = min(group_of(r) * share, n - 1), end = min(first + share, n);
    const operation nearer(nearer_of, is_nearer, operation::order::commutes);
    any_var value = in[first];
    var<std::int64_t> index = first;
    for (auto start : loop(first, end, block.size)) {
        const any_val own = reduce_block(block, in, start, min(start + block.size, end), nearer);
        if_(cast<bool>(is_nearer(own, value)), [&] {
            value = own;
            index = start;
        });
    }
    constexpr int run = 128;
    var<int> is_in_run;
    while_([&] { return (is_in_run == 0) & (index + run < end); },
           [&] {
               for (auto i : in_vectors(index, index + run))
                   is_in_run |= cast<int>(!cast<bool>(is_nearer(value, in[i])));
               index += cond(is_in_run == 0, run, 0);
           });
    while_([&] { return (index < end - 1) & cast<bool>(is_nearer(value, in[index])); }, [&] { index += 1; });
    candidates[group_of(r)] = pair_of(value, index);
}

/// The first index of the element that none `beats`. It waits.
std::size_t index_of_best(job& work, const any_view& in, const operation& beats) {
    const ir::type_ref candidate = pair_type(in.type(), type_of<std::int64_t>());
    const sweep_plan plan = plan_sweep(work, in, work.strategy().gpu.group);
    const typed_buffer best = work.result(candidate);
    const auto posts = work.strategy().uses_tiles(candidate)
                           ? board_to_gather(work, plan.pass.group, plan.groups, candidate)
                           : std::nullopt;
    const bool is_one_launch = posts || plan.groups == 1;
    const typed_buffer finalists = is_one_launch ? best : work.scratch(candidate, plan.groups);
    const launch_site<1> site{"find_extreme", plan.range()};
    if (work.strategy().cooperates)
        work.launch(site, find_candidates, plan.pass, beats, in, wide(in.size()), posts, finalists);
    else
        work.launch(site, find_candidates_in_blocks, blocking_for(work, in.type()), beats, in, wide(in.size()),
                    finalists);
    if (!is_one_launch)
        reduce_rows(work, view_of(finalists), best, std::nullopt,
                    operation(better_candidate, beats, operation::order::commutes));

    std::vector<std::byte> found(candidate->size);
    work.read(best, found.data());
    std::int64_t index = 0;
    std::memcpy(&index, &found[candidate->offset_of(1)], sizeof index);
    return static_cast<std::size_t>(index);
}

}  // namespace

std::size_t find_extreme(extreme wanted, const any_view& in, const any_function* less, const call_site& site) {
    const bool least = wanted == extreme::least;
    job work(least ? "min_element" : "max_element", in, site);
    const operation order = less != nullptr ? work.accept(*less) : operation(is_lesser_number);
    const operation reversed = less != nullptr ? operation(is_greater_by, order) : operation(is_greater_number);
    std::size_t index = 0;
    if (in.size() != 0) work.fit([&] { index = index_of_best(work, in, least ? order : reversed); });
    work.wait();
    return index;
}

std::size_t count_if(const any_view& in, const any_function& holds, const call_site& site) {
    job work("count_if", in, site);
    work.accept(holds);
    const std::size_t count = count_true(work, mapped_view(holds, nullptr, {in}, site.where));
    work.wait();
    return count;
}

}  // namespace quoth::detail::algorithms
