// What lies behind the calls: the choice of a method, the keys of kernels, and steps that no input can be made to
// reach.
#include "shapes.hpp"

#include "runtime/algorithm/launch/job.hpp"
#include "runtime/algorithm/sort/order_check.hpp"
#include "runtime/device/state.hpp"

#include <quoth/algorithm.hpp>

namespace {

using namespace detail::algorithms;

void fill_with_constant(const _1D& r, int constant, const array<int>& out) { out[r] = constant; }
void fill_with_negated_constant(const _1D& r, int constant, const array<int>& out) { out[r] = -constant; }
void fill_with_argument(const _1D& r, const val<int>& argument, const array<int>& out) { out[r] = argument; }

constexpr int checked_bins = 4;

/// Item b has bin b. `ranked` is what a guess made of `keys`, by their lowest digit.
void check_ranking(const _1D& r, const detail::any_const_array& keys, const detail::any_const_array& ranked,
                   const array<const int>& starts, const detail::any_array& out) {
    r.require_local_size(checked_bins);
    const digit by{0, checked_bins, sort_direction::ascending};
    order_check check(r);
    barrier();
    for (auto i : loop(r.local_id() + 1, cast<int>(keys.size()), checked_bins))
        check.compare(by, ranked[i - 1], ranked[i]);
    check.repair(by, reader(keys), 0, keys.size(), out, [&] { return detail::any_val(starts[r.local_id()]); });
}

}  // namespace

TEST_CASE("each capability that is taken away takes its methods with it") {
    const detail::capabilities full{
        .subgroup_size = 32, .groups_progress = true, .matrix_units = true, .fast_matrix_units = true};
    const auto methods = [&](std::string_view list) {
        const strategy chosen = strategy_for(detail::without(full, list), built_in_tuning(full));
        return std::tuple(chosen.cooperates, chosen.looks_back, chosen.multiplies_by_subgroups);
    };
    CHECK(methods("") == std::tuple(true, true, true));
    CHECK(methods("progress") == std::tuple(true, false, true));
    CHECK(methods("matrix_units") == std::tuple(true, true, false));
    CHECK(methods("subgroups") == std::tuple(true, false, false));
    CHECK(!strategy_for({.runs_items_in_turn = true}, built_in_tuning(full)).cooperates);
}

TEST_CASE("subgroups without progress scan and sort in their own shape") {
    const provider p(default_provider().device());
    if (!p.state()->device.can.runs_items_in_turn && p.device().subgroup_size == 1) return;
    p.state()->planned_for = {.subgroup_size = 32, .many_registers = true};
    ints host = noise(50'021, -1000, 1000);
    const auto data = p.upload(host);
    quoth::sort(data);
    quoth::inclusive_scan(data, data);
    std::ranges::sort(host);
    std::partial_sum(host.begin(), host.end(), host.begin());
    CHECK(data.to_host() == host);
}

TEST_CASE("a kernel's key is its function and its constants, and not its arguments") {
    const provider p(default_provider().device());
    const auto out = p.alloc<int>(1);
    const auto result_and_kernels = [&](auto kernel, int given) {
        job work("test", p.state(), {});
        work.launch({"fill", _1D(1)}, kernel, given, out);
        work.wait();
        return std::pair(out.to_host()[0], static_cast<int>(p.state()->algorithms.size()));
    };
    CHECK(result_and_kernels(fill_with_constant, 1) == std::pair(1, 1));
    CHECK(result_and_kernels(fill_with_constant, 1) == std::pair(1, 1));
    CHECK(result_and_kernels(fill_with_constant, 2) == std::pair(2, 2));
    CHECK(result_and_kernels(fill_with_negated_constant, 2) == std::pair(-2, 3));
    CHECK(result_and_kernels(fill_with_argument, 3) == std::pair(3, 4));
    CHECK(result_and_kernels(fill_with_argument, 4) == std::pair(4, 4));
}

TEST_CASE("a tile that was ranked wrongly is written again, stably, and one that was not is left") {
    const provider p = default_provider();
    const auto keys = p.upload(ints{7, 4, 3, 9, 0, 5}), starts = p.upload(ints{0, 2, 4, 4});
    const auto repaired = [&](const ints& ranked) {
        const auto out = p.filled(-1, keys.size());
        job work("test", p.state(), {});
        work.launch({"check", groups_of(checked_bins, 1)}, check_ranking, detail::erase_input(keys),
                    detail::erase_input(p.upload(ranked)), starts, detail::erase_input(out));
        work.wait();
        return out.to_host();
    };
    CHECK(repaired({4, 0, 9, 7, 5, 3}) == ints{4, 0, 9, 5, 7, 3});
    CHECK(repaired({4, 0, 9, 5, 7, 3}) == ints(6, -1));
}
