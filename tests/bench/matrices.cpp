// Transposes, products, transforms and random numbers.
#include "twins.hpp"

#include <quoth/algorithm/fft.hpp>
#include <quoth/algorithm/matmul.hpp>
#include <quoth/algorithm/permute.hpp>
#include <quoth/algorithm/random.hpp>
#include <quoth/algorithm/transform.hpp>

#include <fmt/format.h>

#include <cmath>

namespace {

using namespace quoth;
using namespace bench;

/// In [-1, 1), with all the bits of a float in use.
val<float> signed_noise(const val<int>& i, int seed) { return cast<int>(noise(i, seed)) * 0x1p-31F; }

const benchmark transposes("algorithm: transpose, permute", [] {
    const std::size_t n = elements(), side = std::size_t{1} << size_bits() / 2;
    const twin<word>&in = words(), out(n);
    const auto from = in.ours.slice(0, n);
    // Both calls turn `batches` squares of `width`.
    const auto row = [&](const std::string& work, const std::function<void()>& ours, std::size_t width, double goal) {
        compare_twins(
            work, ours, "cudaMemcpy", [&] { peer().copy(in.theirs, out.theirs, 4 * n); }, goal,
            [&] {
                const std::span<const word> got = out.our_result(n), given = in.their_result(n);
                bool same = true;
                for (std::size_t i = 0, area = width * width; i < n; i += 61)
                    same = same && got[i] == given[i / area * area + i % width * width + i % area / width];
                return same;
            });
    };
    row(
        fmt::format("transpose, side {}", side),
        [&] { transpose(from.reshape(side, side), out.ours.reshape(side, side)); }, side, 1.05);
    row(
        fmt::format("permute, {} squares of 256", n >> 16),
        [&] {
            permute(from.reshape(n >> 16, 256, 256), out.ours.reshape(n >> 16, 256, 256), {0, 2, 1});
        },
        256, no_goal);

    const std::size_t pixels = side * side;
    const auto image = from.as<std::uint8_t>().slice(0, 3 * pixels),
               planes = out.ours.as<std::uint8_t>().slice(0, 3 * pixels);
    compare_twins(
        fmt::format("permute, RGB bytes of side {} into planes", side),
        [&] {
            permute(image.reshape(side, side, 3), planes.reshape(3, side, side), {2, 0, 1});
        },
        "cudaMemcpy", [&] { peer().copy(in.theirs, out.theirs, 3 * pixels); }, no_goal,
        [&] {
            const std::span<const std::byte> got = std::as_bytes(out.our_result(n)),
                                             given = std::as_bytes(in.their_result(n));
            bool same = true;
            for (std::size_t i = 0; i < 3 * pixels; i += 61)
                same = same && got[i] == given[i % pixels * 3 + i / pixels];
            return same;
        });
});

void compare_products(std::size_t m, std::size_t k, std::size_t n, double goal) {
    const twin<float> a(m * k, [](val<int> i) { return signed_noise(i, 10); }),
        b(k * n, [](val<int> i) { return signed_noise(i, 11); }), c(m * n);
    const std::vector<float> left = a.ours.to_host(), right = b.ours.to_host();
    const auto worst_error = [&](std::span<const float> got) {
        double worst = 0;
        for (std::size_t i = m - 1; i < m; i -= 61)
            for (std::size_t j = n - 1; j < n; j -= 67) {
                double exact = 0;
                for (std::size_t l = 0; l < k; ++l) exact += static_cast<double>(left[i * k + l]) * right[l * n + j];
                const double error = std::abs(exact - got[i * n + j]);
                worst = error <= worst ? worst : std::isnan(error) ? HUGE_VAL : error;
            }
        return worst;
    };
    const std::string work = fmt::format("matmul, {} x {} x {}", m, k, n);
    double ours = 0, theirs = 0;
    compare_twins(
        work, [&] { matmul(a.ours.reshape(m, k), b.ours.reshape(k, n), c.ours.reshape(m, n)); }, "cuBLAS in FP32",
        [&] {
            peer().matmul(a.theirs, b.theirs, c.theirs, static_cast<int>(m), static_cast<int>(k), static_cast<int>(n));
        },
        goal,
        [&] {
            const std::span<const float> got = c.our_result(m * n), wanted = c.their_result(m * n);
            ours = worst_error(got), theirs = worst_error(wanted);
            return std::ranges::equal(got, wanted, [](float x, float y) { return std::abs(x - y) < 1e-3F; });
        });
    remark(work + ", worst error", fmt::format("{:.1e} against the peer's {:.1e}", ours, theirs));
}

/// A column of the left factor reaches every result.
void compare_with_ordinary(std::size_t side, const std::string& what, float odd, std::size_t columns, double goal) {
    const twin<float> a(side * side, [](val<int> i) { return signed_noise(i, 10); }), c(side * side);
    const auto ordinary = a.ours.reshape(side, side), changed = shared_provider().alloc<float>(side, side);
    const auto product = c.ours.reshape(side, side);
    copy(ordinary, changed);
    changed.region({0, 0}, {side, columns}).fill(odd);
    const auto times = [&](const buffer<float, 2>& left) {
        matmul(left, ordinary, product), shared_provider().finish();
    };
    compare(fmt::format("matmul, side {}, {}", side, what), {"Quoth", [&] { times(changed); }},
            {"ordinary factors", [&] { times(ordinary); }}, goal, [&] {
                const std::vector<float> left = changed.to_host(), right = ordinary.to_host();
                double exact = 0;
                for (std::size_t l = 0; l < side; ++l) exact += static_cast<double>(left[l]) * right[l * side];
                const double got = product.to_host()[0];
                return std::isnan(exact) ? std::isnan(got) : got == exact || std::abs(got / exact - 1) < 1e-3;
            });
}

const benchmark products("algorithm: matmul", [] {
    const std::size_t side = beside_nvidia() ? 4096 : 512;
    compare_products(side, side, side, 0.95);
    compare_products(side + 1, side + 1, side + 1, 1.25);
    if (!beside_nvidia()) return;
    compare_products(1000, 3000, 500, 1.25);
    compare_with_ordinary(side, "a column of NaNs", NAN, 1, 2);
    compare_with_ordinary(side, "a column of infinities", INFINITY, 1, 2);
    compare_with_ordinary(side, "all of one factor tiny", 1e-35F, side, no_goal);
});

void compare_transforms(int rows, int length, bool inverse, double goal) {
    using complex = std::complex<float>;
    const std::size_t n = static_cast<std::size_t>(rows) * static_cast<std::size_t>(length);
    const twin<complex> in(n, [](val<int> i) { return make<complex>(signed_noise(i, 12), signed_noise(i, 13)); }),
        out(n);
    const auto from = in.ours.reshape(rows, length), to = out.ours.reshape(rows, length);
    compare_twins(
        fmt::format("{}, {} x {}", inverse ? "ifft" : "fft", rows, length),
        [&] { inverse ? ifft(from, to) : fft(from, to); }, "cuFFT",
        [&] { peer().fft(in.theirs, out.theirs, rows, length, inverse); }, goal,
        [&] {
            // The peer's inverse does not divide by the length.
            const float scale = inverse ? static_cast<float>(length) : 1;
            const std::span<const complex> got = out.our_result(n), wanted = out.their_result(n);
            double error = 0, size = 0;
            for (std::size_t i = 0; i < n; ++i)
                error += std::norm(got[i] * scale - wanted[i]), size += std::norm(wanted[i]);
            return std::sqrt(error / size) < 2e-6;
        });
}

const benchmark transforms("algorithm: fft", [] {
    const int rows = beside_nvidia() ? 16384 : 256;
    compare_transforms(rows, 4096, false, 1.05);
    compare_transforms(rows, 4096, true, no_goal);
    compare_transforms(1, rows * 1024, false, 1.1);
});

const benchmark random_numbers("algorithm: random", [] {
    const std::size_t n = elements();
    const twin<float> out(n);
    for (const bool normal : {false, true})
        compare_twins(
            sized(normal ? "random_normal" : "random_uniform", n),
            [&] { normal ? random_normal(out.ours, 1) : random_uniform(out.ours, 1); }, "cuRAND's Philox",
            [&] { peer().random(out.theirs, n, normal); }, normal ? 1.05 : 0.95,
            [&] {
                double sum = 0, squares = 0;
                for (const double x : out.our_result(n)) sum += x, squares += x * x;
                const double mean = sum / static_cast<double>(n), power = squares / static_cast<double>(n);
                return std::abs(mean - (normal ? 0 : 0.5)) < 2e-3 && std::abs(power - (normal ? 1 : 1.0 / 3)) < 2e-3;
            });
});

}  // namespace
