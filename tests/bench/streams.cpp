// The algorithms that read their input once.
#include "twins.hpp"

#include <quoth/algorithm/copy_if.hpp>
#include <quoth/algorithm/histogram.hpp>
#include <quoth/algorithm/reduce_axis.hpp>
#include <quoth/algorithm/reduce_by_key.hpp>

#include <fmt/format.h>

#include <cmath>

namespace {

using namespace quoth;
using namespace bench;

constexpr auto is_odd = [](auto x) { return (x & 1U) != 0U; };

val<summary> merged(const val<summary>& a, const val<summary>& b) {
    return make<summary>(a.count + b.count, a.sum + b.sum, min(a.low, b.low), max(a.high, b.high));
}

bool close(double a, double b) { return std::abs(a / b - 1) < 1e-5; }

/// A row whose sides each return a value.
template <class Ours, class Theirs, class Same = std::equal_to<>>
void compare_values(const std::string& work, Ours ours, Theirs theirs, double goal, Same same = {}) {
    compare_twins(work, ours, "CUB", theirs, goal, [&] { return same(ours(), theirs()); });
}

/// `run(first, n)` works on a slice, and `correct(first, n)` checks it.
template <class Run, class Correct>
void compare_awkward(const char* work, Run run, Correct correct) {
    const std::size_t n = elements();
    const contender round{"Quoth, round", for_quoth([&] { run(0, n); }).run};
    compare(sized(work, n) + " + 1", for_quoth([&] { run(0, n + 1); }), round, nvidia_goal(1.05),
            [&] { return correct(0, n + 1); });
    compare(sized(work, n) + ", unaligned", for_quoth([&] { run(1, n); }), round, nvidia_goal(1.05),
            [&] { return correct(1, n); });
}

/// Whether Quoth's `n` results from `first` on are the peer's.
template <class T>
bool agree_from(const twin<T>& out, std::size_t first, std::size_t n) {
    return std::ranges::equal(out.our_result(first + n).subspan(first), out.their_result(n));
}

const benchmark elementwise("algorithm: add, copy, transform", [] {
    const twin<float>&a = fractions(0), &b = fractions(1), c(elements() + 1);
    const std::size_t n = elements(), side = std::size_t{1} << size_bits() / 2;
    const auto add = [&](const char* work, const std::function<void()>& ours) {
        c.ours.fill(0);
        compare_twins(
            sized(work, n), ours, "CUB", [&] { peer().add(a.theirs, b.theirs, c.theirs, n); }, 1.02,
            [&] { return c.agree(n); });
    };
    const auto flat = shared_provider().compile(
        quote([](_1D r, array<const float> x, array<const float> y, array<float> sum) { sum[r] = x[r] + y[r]; }));
    const auto square = shared_provider().compile(quote(
        [](_2D r, array<const float, 2> x, array<const float, 2> y, array<float, 2> sum) { sum[r] = x[r] + y[r]; }));
    const auto first = [&](const twin<float>& of) { return of.ours.slice(0, n); };
    const auto matrix = [&](const twin<float>& of) { return first(of).reshape(side, side); };
    add("add, a 1D lambda", [&] { flat.kernel(_1D(n), first(a), first(b), first(c)); });
    add("add, a 2D lambda", [&] { square.kernel(_2D(side, side), matrix(a), matrix(b), matrix(c)); });
    add("add, by transform", [&] { transform(mapped(std::plus<>{}, first(a), first(b)), first(c), std::identity{}); });
    compare_awkward(
        "add",
        [&](std::size_t from, std::size_t count) {
            flat.kernel(_1D(count), a.ours.slice(from, count), b.ours.slice(from, count), c.ours.slice(from, count));
        },
        [&](std::size_t from, std::size_t count) {
            peer().add(a.theirs + from, b.theirs + from, c.theirs, count);
            return agree_from(c, from, count);
        });
    compare_twins(
        sized("copy", n), [&] { copy(first(a), first(c)); }, "cudaMemcpy",
        [&] { peer().copy(a.theirs, c.theirs, 4 * n); }, no_goal, [&] { return c.agree(n); });
});

const benchmark reductions("algorithm: reduce, max_element, count_if", [] {
    const std::size_t n = elements();
    const twin<float>&a = fractions(0), &b = fractions(1);
    const auto x = a.ours.slice(0, n), y = b.ours.slice(0, n);
    compare_values(
        sized("reduce", n), [&] { return reduce(x, 0.0F); }, [&] { return peer().sum(a.theirs, n); }, 1.02, close);
    float total = 0;
    compare_awkward(
        "reduce", [&](std::size_t from, std::size_t count) { total = reduce(a.ours.slice(from, count), 0.0F); },
        [&](std::size_t from, std::size_t count) { return close(total, peer().sum(a.theirs + from, count)); });
    compare_values(
        sized("dot product", n), [&] { return reduce(mapped(std::multiplies<>{}, x, y), 0.0F); },
        [&] { return peer().dot(a.theirs, b.theirs, n); }, 1.02, close);
    compare_values(
        sized("max_element", n), [&] { return max_element(x); }, [&] { return peer().extreme(a.theirs, n, true); },
        1.02);
    compare_values(
        sized("min_element", n), [&] { return min_element(x); }, [&] { return peer().extreme(a.theirs, n, false); },
        no_goal);
    compare_values(
        sized("count_if", n), [&] { return count_if(words().ours.slice(0, n), is_odd); },
        [&] { return peer().count_odd(words().theirs, n); }, no_goal);
});

const benchmark other_types("algorithm: reduce and scan of other types", [] {
    if (shared_provider().device().has_double) {
        // Whole numbers sum exactly in any order.
        const std::size_t n = elements(1);
        const twin<double> in(n, [](val<int> i) { return noise(i, 3) >> 44; }), out(n);
        compare_values(
            sized("reduce of doubles", n), [&] { return reduce(in.ours, 0.0); },
            [&] { return peer().sum(in.theirs, n); }, 1.05);
        compare_twins(
            sized("scan of doubles", n), [&] { inclusive_scan(in.ours, out.ours); }, "CUB",
            [&] { peer().scan(in.theirs, out.theirs, n); }, 1.05, [&] { return out.agree(); });
    }
    const std::size_t n = elements(2);
    const auto sample = [](val<int> i) {
        const val<word> x = noise(i, 4);
        return make<summary>(1, x, x, x);
    };
    const auto merge = [](const val<summary>& a, const val<summary>& b) { return merged(a, b); };
    const twin<summary> in(n, sample), out(n);
    compare_values(
        sized("reduce of a 16-byte struct", n), [&] { return reduce(in.ours, empty_summary, merge); },
        [&] { return peer().sum(in.theirs, n); }, 1.05);
    compare_twins(
        sized("scan of a 16-byte struct", n), [&] { inclusive_scan(in.ours, out.ours, merge); }, "CUB",
        [&] { peer().scan(in.theirs, out.theirs, n); }, 1.05, [&] { return out.agree(); });
});

const benchmark axes("algorithm: reduce_axis", [] {
    const std::size_t n = elements();
    const twin<float>& in = fractions();
    const std::span<const float> host = in.their_result(n);
    for (const std::size_t cols : {std::size_t{1} << size_bits() / 2, std::size_t{32}}) {
        const std::size_t rows = n / cols;
        std::array sums{std::vector<double>(cols), std::vector<double>(rows)};
        for (std::size_t row = 0; row < rows; ++row)
            for (std::size_t col = 0; col < cols; ++col)
                sums[0][col] += host[row * cols + col], sums[1][row] += host[row * cols + col];
        for (int axis = 0; const std::vector<double>& wanted : sums) {
            const auto out = shared_provider().zeros<float>(wanted.size());
            compare_twins(
                fmt::format("reduce_axis {} of {} x {}", axis, rows, cols),
                [&] { reduce_axis(in.ours.slice(0, n).reshape(rows, cols), out, axis, 0.0F); }, "CUB's flat sum",
                [&] { peer().sum(in.theirs, n); }, 1.15,
                [&] { return std::ranges::equal(out.to_host(), wanted, close); });
            ++axis;
        }
    }
});

const benchmark scans("algorithm: scan, copy_if", [] {
    const std::size_t n = elements();
    const twin<word>&in = words(), out(n + 1);
    const auto scan = [&](std::size_t from, std::size_t count) {
        inclusive_scan(in.ours.slice(from, count), out.ours.slice(from, count));
    };
    compare_twins(
        sized("inclusive_scan", n), [&] { scan(0, n); }, "CUB", [&] { peer().scan(in.theirs, out.theirs, n, false); },
        0.9, [&] { return out.agree(n); });
    compare_awkward("inclusive_scan", scan, [&](std::size_t from, std::size_t count) {
        peer().scan(in.theirs + from, out.theirs, count, false);
        return agree_from(out, from, count);
    });
    compare_twins(
        sized("exclusive_scan", n), [&] { exclusive_scan(in.ours.slice(0, n), out.ours.slice(0, n), 0); }, "CUB",
        [&] { peer().scan(in.theirs, out.theirs, n, true); }, no_goal, [&] { return out.agree(n); });

    std::size_t kept = 0;
    const auto select = [&](std::size_t from, std::size_t count) {
        kept = copy_if(in.ours.slice(from, count), out.ours.slice(from, count), is_odd);
    };
    const auto selected = [&](std::size_t from, std::size_t count) {
        return kept == peer().copy_odd(in.theirs + from, out.theirs, count) && agree_from(out, from, kept);
    };
    compare_twins(
        sized("copy_if, half kept", n), [&] { select(0, n); }, "CUB",
        [&] { peer().copy_odd(in.theirs, out.theirs, n); }, 0.9, [&] { return selected(0, n); });
    compare_awkward("copy_if", select, selected);
});

const benchmark groupings("algorithm: histogram, reduce_by_key", [] {
    const std::size_t n = elements();
    const twin<word> bins(n, [](val<int> i) { return noise(i, 5) & 255U; }), counts(256);
    compare_twins(
        sized("histogram of 256 bins", n), [&] { histogram(bins.ours, counts.ours); }, "CUB",
        [&] { peer().histogram(bins.theirs, counts.theirs, n); }, 1.02, [&] { return counts.agree(); });

    const twin<word> keys(n, [](val<int> i) { return i / 100; }), keys_out(n), sums(n);
    std::size_t ours = 0, theirs = 0;
    compare_twins(
        sized("reduce_by_key, runs of 100", n),
        [&] { ours = reduce_by_key(keys.ours, words().ours.slice(0, n), keys_out.ours, sums.ours); }, "CUB",
        [&] { theirs = peer().sum_runs(keys.theirs, words().theirs, keys_out.theirs, sums.theirs, n); }, 1.0,
        [&] { return ours == theirs && keys_out.agree(ours) && sums.agree(ours); });
});

}  // namespace
