#include "runtime/cli/workloads.hpp"

#include <quoth/algorithm.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace quoth::detail::cli {
namespace {

using word = std::uint32_t;
using words = std::vector<word>;

/// The element at `i` of every input, on the host or the device.
template <class Word>
Word noise_at(const Word& i) {
    const Word x = (i + 1U) * 1540483477U;
    return (x ^ x >> 15) * 668265263U;
}

template <class F>
buffer<word> computed(const provider& p, std::size_t n, F element) {
    buffer<word> made = p.alloc<word>(n);
    p.compile(quote("input", [&](_1D r, array<word> out) {
         out[r] = element(cast<word>(r.global_id()));
     })).kernel(auto_range, made);
    return made;
}

buffer<word> noise(const provider& p, std::size_t n) { return computed(p, n, noise_at<val<word>>); }

/// Whether `holds(i)` for each `i` below `n`, asked in order.
template <class F>
bool for_all(std::size_t n, F holds) {
    for (word i = 0; i < n; ++i)
        if (!holds(i)) return false;
    return true;
}

workload of_reduce(const provider& p, std::size_t n) {
    const auto in = p.alloc<float>(n);
    transform(noise(p, n), in, [](val<word> x) { return cast<float>(x >> 24); });
    const auto total = std::make_shared<float>();
    return {[=] { *total = -1; }, [=] { *total = reduce(in, 0.0F); },
            [=] {
                double exact = 0;
                for (word i = 0; i < n; ++i) exact += noise_at(i) >> 24;
                return std::abs(*total - exact) <= 1e-4 * exact;
            }};
}

workload of_scan(const provider& p, std::size_t n) {
    const buffer<word> in = noise(p, n), out = p.alloc<word>(n);
    return {[=] { out.fill(0); }, [=] { inclusive_scan(in, out); },
            [=] {
                return for_all(
                    n, [got = out.to_host(), sum = 0U](word i) mutable { return got[i] == (sum += noise_at(i)); });
            }};
}

workload of_copy_if(const provider& p, std::size_t n) {
    const buffer<word> in = noise(p, n), out = p.alloc<word>(n);
    const auto kept = std::make_shared<std::size_t>();
    return {[=] { out.fill(0); }, [=] { *kept = copy_if(in, out, [](val<word> x) { return x >> 31; }); },
            [=] {
                const words got = out.to_host();
                std::size_t next = 0;
                return for_all(n, [&](word i) { return noise_at(i) >> 31 == 0 || got[next++] == noise_at(i); }) &&
                       next == *kept;
            }};
}

workload of_reduce_by_key(const provider& p, std::size_t n) {
    static constexpr word run = 100;
    const std::size_t runs = (n + run - 1) / run;
    const buffer<word> keys = computed(p, n, [](val<word> i) { return i / run; }), values = noise(p, n);
    const buffer<word> firsts = p.alloc<word>(n), totals = p.alloc<word>(n);
    return {[=] { totals.fill(0); }, [=] { reduce_by_key(keys, values, firsts, totals); },
            [=] {
                words sums(runs);
                for (word i = 0; i < n; ++i) sums[i / run] += noise_at(i);
                return totals.slice(0, runs).to_host() == sums && firsts.slice(runs - 1, 1).to_host()[0] == runs - 1;
            }};
}

workload of_histogram(const provider& p, std::size_t n) {
    const buffer<word> in = computed(p, n, [](val<word> i) { return noise_at(i) >> 24; }), counts = p.alloc<word>(256);
    return {[=] { counts.fill(0); }, [=] { histogram(in, counts); },
            [=] {
                words wanted(counts.size());
                for (word i = 0; i < n; ++i) ++wanted[noise_at(i) >> 24];
                return counts.to_host() == wanted;
            }};
}

/// Sorting on the host would take far longer than comparing a checksum.
bool is_sorted_noise(const words& keys) {
    word checksum = 0;
    for (word i = 0; i < keys.size(); ++i) checksum += noise_at(keys[i]) - noise_at(noise_at(i));
    return checksum == 0 && std::ranges::is_sorted(keys);
}

workload of_sort(const provider& p, std::size_t n) {
    const buffer<word> in = noise(p, n), keys = p.alloc<word>(n);
    return {[=] { copy(in, keys); }, [=] { sort(keys); }, [=] { return is_sorted_noise(keys.to_host()); }};
}

workload of_sort_by_key(const provider& p, std::size_t n) {
    const buffer<word> in = noise(p, n), places = computed(p, n, std::identity{}), keys = p.alloc<word>(n),
                       values = p.alloc<word>(n);
    return {[=] {
                copy(in, keys);
                copy(places, values);
            },
            [=] { sort_by_key(keys, values); },
            [=] {
                const words got = keys.to_host(), from = values.to_host();
                return is_sorted_noise(got) && for_all(n, [&](word i) { return noise_at(from[i]) == got[i]; });
            }};
}

workload of_merge_sort(const provider& p, std::size_t n) {
    const buffer<word> in = noise(p, (n + 3) / 4), keys = p.alloc<word>(in.size());
    return {[=] { copy(in, keys); }, [=] { sort(keys, [](val<word> a, val<word> b) { return a < b; }); },
            [=] { return is_sorted_noise(keys.to_host()); }};
}

workload of_transpose(const provider& p, std::size_t n) {
    const auto rows = static_cast<word>(std::sqrt(n)), cols = rows + 16;
    const std::size_t area = std::size_t{rows} * cols;
    const buffer<word, 2> in = noise(p, area).reshape(rows, cols), out = p.alloc<word>(cols, rows);
    return {[=] { out.fill(0); }, [=] { transpose(in, out); },
            [=] {
                return for_all(
                    area, [=, got = out.to_host()](word i) { return got[i] == noise_at(i % rows * cols + i / rows); });
            }};
}

/// Of whole numbers, which any order of summation gets exactly.
workload of_matmul(const provider& p, std::size_t n) {
    const auto side = static_cast<word>(std::sqrt(n) / 4) + 1;
    const std::size_t area = std::size_t{side} * side;
    const buffer<float, 2> a = p.alloc<float>(side, side), c = p.alloc<float>(side, side);
    transform(noise(p, area), a, [](val<word> x) { return cast<float>(x >> 29); });
    return {[=] { c.fill(-1); }, [=] { matmul(a, a, c); },
            [=] {
                const std::vector<float> got = c.to_host();
                return for_all(side, [&](word row) {
                    const word col = noise_at(row) % side;
                    word sum = 0;
                    for (word k = 0; k < side; ++k)
                        sum += (noise_at(row * side + k) >> 29) * (noise_at(k * side + col) >> 29);
                    return got[row * side + col] == static_cast<float>(sum);
                });
            }};
}

/// Each row is an impulse, whose transform is a wave.
workload of_fft(const provider& p, std::size_t n) {
    using complex = std::complex<float>;
    static constexpr word length = 4096;
    constexpr double turn = 6.283185307179586;
    const std::size_t rows = n / 2 / length + 1;
    const buffer<complex, 2> in = p.zeros<complex>(rows, length), out = p.alloc<complex>(rows, length);
    p.compile(quote("input", [](_1D r, array<complex, 2> x) {
         x(r.global_id(), noise_at(cast<word>(r.global_id())) % length) = complex(1);
     })).kernel(_1D(rows), in);
    return {[=] { out.fill(0); }, [=] { fft(in, out); },
            [=] {
                std::vector<complex> roots(length);
                for (word k = 0; k < length; ++k) roots[k] = complex(std::polar(1.0, -turn * k / length));
                return for_all(rows * length, [&, got = out.to_host()](word i) {
                    return std::norm(got[i] - roots[noise_at(i / length) * i % length]) < 1e-9F;
                });
            }};
}

}  // namespace

const std::vector<workload_kind>& all_workloads() {
    static const std::vector<workload_kind> all{{"reduce", of_reduce},
                                                {"histogram", of_histogram},
                                                {"scan", of_scan},
                                                {"copy_if", of_copy_if},
                                                {"reduce_by_key", of_reduce_by_key},
                                                {"sort", of_sort},
                                                {"sort_by_key", of_sort_by_key},
                                                {"merge sort", of_merge_sort},
                                                {"transpose", of_transpose},
                                                {"matmul", of_matmul},
                                                {"fft", of_fft}};
    return all;
}

}  // namespace quoth::detail::cli
