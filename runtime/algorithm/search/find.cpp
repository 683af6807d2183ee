#include "runtime/algorithm/search/find.hpp"

#include "runtime/algorithm/input/computed.hpp"
#include "runtime/algorithm/reduce.hpp"
#include "runtime/algorithm/steps/elements.hpp"
#include "runtime/algorithm/steps/gathering.hpp"
#include "runtime/algorithm/steps/signal.hpp"

#include <quoth/algorithm/find.hpp>

#include <fmt/format.h>

#include <utility>

namespace quoth::detail::algorithms {
namespace {

constexpr std::uint32_t none_found = UINT32_MAX;

any_val lesser_index(const any_val& a, const any_val& b) { return min(cast<std::uint32_t>(a), cast<std::uint32_t>(b)); }

operation earlier() { return operation(lesser_index, operation::order::commutes); }

/// The first index that this item finds, or one after that of another item. An item asks about `loads` elements before
/// it looks at any answer. `tiles_to_spare` tells how many of the last possible tiles need no search.
val<std::uint32_t> search_own(const _1D& r, int group, int loads, const reader& tests, const position& n,
                              const signal_word& tiles_to_spare) {
    const int tile = group * loads;
    constexpr std::uint32_t most_tiles = signal_word::highest_level;
    var<std::uint32_t> found = none_found, index_of_tile = r.group_id();
    var<std::int64_t> end = n;
    const auto first_of_own = [&] { return position(index_of_tile) * tile + r.local_id(); };
    const auto search_tile = [&] {
        const position first = first_of_own();
        const val<std::uint32_t> spared = tiles_to_spare.level();
        // A GPU's item has a bit for each answer. A CPU's has one for all, and then searches.
        var<std::uint32_t> answers = 1;
        const val<bool> is_whole = first + (loads - 1) * group < n;
        if_(is_whole, [&] {
            answers = 0;
            for (auto k : group == 1 ? loop(loads) : unrolled(loads))
                answers |= cast<std::uint32_t>(tests[first + k * group]) << (group == 1 ? val<int>(0) : k);
        });
        end = min(end, position(most_tiles + 1 - spared) * tile);
        if_(answers != 0, [&] {
            var<std::int64_t> i = first + popcount(~answers & (answers - 1)) * group;
            const position stop = min(first + tile, end);
            const val<bool> searches = group == 1 ? val<bool>(true) : !is_whole;
            while_([&] { return (searches & (i < stop)) && [&] { return !cast<bool>(tests[i]); }; },
                   [&] { i += group; });
            if_(i < stop, [&] {
                found = i;
                end = i;
                tiles_to_spare.raise(most_tiles - index_of_tile);
            });
        });
        index_of_tile += r.num_groups();
    };
    while_([&] { return first_of_own() < end; }, search_tile);
    return found;
}

/// `earliest` has an element for each group or, if there are `posts`, one for all.
void find_earliest(const _1D& r, int group, int loads, const reader& tests, const position& n,
                   const signal_word& tiles_to_spare, const std::optional<status_board>& posts,
                   const any_array& earliest) {
    r.require_local_size(group);
    combine_all(r, group, search_own(r, group, loads, tests, n, tiles_to_spare), earlier(), posts,
                [&](const position& slot, const any_val& found) { earliest[slot] = found; });
}

/// Of as many elements from `first` on as one launch can take, which it adds to `first`.
std::optional<std::size_t> first_true_of_portion(job& work, const any_view& all, std::size_t& first) {
    constexpr int loads_on_gpu = 16;
    const strategy& chosen = work.strategy();
    const int group = chosen.cooperates ? group_within(work.device(), chosen.gpu.group, sizeof none_found) : 1;
    const int loads = chosen.cooperates ? loads_on_gpu : chosen.cpu.block;
    const std::size_t n = std::min({all.size() - first, std::size_t{none_found},
                                    signal_word::highest_level * static_cast<std::size_t>(group * loads)});
    // Groups that stride must all be running, or the later ones would find what the first could have stopped at.
    const int per_core = chosen.cooperates ? chosen.gpu.groups_per_core / 2 : 1;
    const std::size_t groups =
        std::min(divide_up(n, group * loads), work.device().cores * static_cast<std::size_t>(per_core));
    const typed_buffer result = work.result(type_of<std::uint32_t>());
    const auto posts = board_to_gather(work, group, groups, result.type);
    const bool is_one_launch = posts || groups == 1;
    const typed_buffer earliest = is_one_launch ? result : work.scratch(result.type, groups);
    work.launch({"find", groups_of(group, groups)}, find_earliest, group, loads, part_of(all, first, n), wide(n),
                new_signal(work), posts, earliest);
    if (!is_one_launch) reduce_rows(work, view_of(earliest), result, std::nullopt, earlier());
    std::uint32_t found = 0;
    work.read(result, &found);
    const std::size_t start = std::exchange(first, first + n);
    return found == none_found ? std::nullopt : std::optional(start + found);
}

any_val gives(const element_index& i, const reader& in, const operation& holds, bool wanted) {
    return cast<bool>(holds(in[i.flat])) == wanted;
}

any_val differ(const element_index& i, const reader& a, const reader& b, const operation& same) {
    return !cast<bool>(same(a[i.flat], b[i.flat]));
}

any_val is_after_next(const element_index& i, const reader& in, const operation& less) {
    return less.sorts_before(in[i.flat + 1], in[i.flat]);
}

}  // namespace

std::size_t first_true(job& work, const any_view& tests) {
    std::optional<std::size_t> found;
    for (std::size_t first = 0; first < tests.size() && !found;)
        work.fit([&] { found = first_true_of_portion(work, tests, first); });
    return found.value_or(tests.size());
}

std::size_t find(const char* name, const any_view& in, const any_function& holds, bool wanted, const call_site& site) {
    job work(name, in, site);
    const std::size_t found =
        first_true(work, computed(type_of<bool>(), flat_shape(in.size()), gives, in, work.accept(holds), wanted));
    work.wait();
    return found;
}

bool equal(const any_view& a, const any_view& b, const any_function& same, const call_site& site) {
    job work("equal", a, site);
    work.accept(b);
    if (!agree(a.shape(), b.shape()))
        work.refuse(fmt::format("one input is {} and the other is {}", describe(a.shape()), describe(b.shape())),
                    "Compare their shapes first.");
    const std::size_t found =
        first_true(work, computed(type_of<bool>(), flat_shape(a.size()), differ, a, b, work.accept(same)));
    work.wait();
    return found == a.size();
}

bool is_sorted(const any_view& in, const any_function& less, const call_site& site) {
    job work("is_sorted", in, site);
    const std::size_t pairs = std::max<std::size_t>(in.size(), 1) - 1;
    const std::size_t found =
        first_true(work, computed(type_of<bool>(), flat_shape(pairs), is_after_next, in, work.accept(less)));
    work.wait();
    return found == pairs;
}

}  // namespace quoth::detail::algorithms
