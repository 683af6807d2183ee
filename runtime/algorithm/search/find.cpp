#include "runtime/algorithm/search/find.hpp"

#include "runtime/algorithm/input/computed.hpp"
#include "runtime/algorithm/steps/elements.hpp"
#include "runtime/algorithm/transform.hpp"

#include <quoth/algorithm/find.hpp>

#include <fmt/format.h>

namespace quoth::detail::algorithms {
namespace {

/// Not every device has atomics of 64 bits, so a launch takes no more elements than this.
constexpr std::size_t longest_portion = std::size_t{1} << 31;

/// Lowers `earliest[0]` to each index that it finds. An item asks about `loads` elements before it looks at any answer.
void find_earliest(const _1D& r, int group, int loads, const reader& tests, const position& n,
                   const array<std::uint32_t>& earliest) {
    r.require_local_size(group);
    const int tile = group * loads;
    var<std::int64_t> first = group_of(r) * tile + r.local_id(), end = n;
    const auto search_tile = [&] {
        const val<std::uint32_t> known = atomic_load(earliest[0], std::memory_order_relaxed);
        // A GPU's item has a bit for each answer. A CPU's has one for all, and then searches.
        var<std::uint32_t> answers = 1;
        const val<bool> is_whole = first + (loads - 1) * group < n;
        if_(is_whole, [&] {
            answers = 0;
            for (auto k : group == 1 ? loop(loads) : unrolled(loads))
                answers |= cast<std::uint32_t>(tests[first + k * group]) << (group == 1 ? val<int>(0) : k);
        });
        end = min(end, cast<std::int64_t>(known));
        if_(answers != 0, [&] {
            var<std::int64_t> i = first + popcount(~answers & (answers - 1)) * group;
            const position stop = min(first + tile, end);
            const val<bool> searches = group == 1 ? val<bool>(true) : !is_whole;
            while_([&] { return (searches & (i < stop)) && [&] { return !cast<bool>(tests[i]); }; },
                   [&] { i += group; });
            if_(i < stop, [&] { atomic_min(earliest[0], cast<std::uint32_t>(i)); });
        });
        first += r.num_groups<std::int64_t>() * tile;
    };
    while_([&] { return first < end; }, search_tile);
}

std::size_t first_true_of_portion(job& work, const any_view& tests) {
    constexpr int loads_on_gpu = 16;
    const strategy& chosen = work.strategy();
    const int group = chosen.cooperates ? group_within(work.device(), chosen.gpu.group, 0) : 1;
    const int loads = chosen.cooperates ? loads_on_gpu : chosen.cpu.block;
    // Groups that stride must all be running, or the later ones would find what the first could have stopped at.
    const int per_core = chosen.cooperates ? chosen.gpu.groups_per_core / 2 : 1;
    const std::size_t groups =
        std::min(divide_up(tests.size(), group * loads), work.device().cores * static_cast<std::size_t>(per_core));
    const auto none = static_cast<std::uint32_t>(tests.size());
    const buffer<std::uint32_t> earliest = work.scratch<std::uint32_t>(1);
    const typed_buffer found = work.result(type_of<std::int64_t>());
    work.fill(earliest.erased(), &none);
    work.launch({"find", groups_of(group, groups)}, find_earliest, group, loads, tests, wide(tests.size()), earliest);
    copy_elements(work, view_of(erase_input(earliest)), found);
    return work.read_count(found);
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
    for (std::size_t first = 0; first < tests.size(); first += longest_portion) {
        const any_view portion = part_of(tests, first, std::min(longest_portion, tests.size() - first));
        std::size_t found = 0;
        work.fit([&] { found = first_true_of_portion(work, portion); });
        if (found < portion.size()) return first + found;
    }
    return tests.size();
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
