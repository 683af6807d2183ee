#include "shapes.hpp"

#include <quoth/algorithm/fft.hpp>
#include <quoth/algorithm/sort.hpp>

#include <fftw3.h>

namespace {

using spectrum = std::vector<std::complex<double>>;

/// Along the middle one of (outer, `length`, `inner`).
spectrum by_fftw(spectrum all, int length, int inner = 1) {
    auto* data = reinterpret_cast<fftw_complex*>(all.data());
    const int block = length * inner;
    const fftw_iodim along{length, inner, inner},
        others[] = {{static_cast<int>(all.size()) / block, block, block}, {inner, 1, 1}};
    fftw_plan plan = fftw_plan_guru_dft(1, &along, 2, others, data, data, FFTW_FORWARD, FFTW_ESTIMATE);
    fftw_execute(plan);
    fftw_destroy_plan(plan);
    return all;
}

/// Relative, in the Euclidean norm.
template <class T>
double error_of(const std::vector<T>& got, const spectrum& exact) {
    double error = 0, size = 0;
    for (std::size_t i = 0; i < exact.size(); ++i)
        error += std::norm(exact[i] - std::complex<double>(got[i])), size += std::norm(exact[i]);
    return std::sqrt(error / size);
}

template <class T>
void check_transform(const provider& p, int outer, int length, int inner = 1) {
    INFO(outer, " x ", length, " x ", inner);
    const ints parts =
        noise(2 * static_cast<std::size_t>(outer) * static_cast<std::size_t>(length * inner), -1000, 1000);
    std::vector<std::complex<T>> signal;
    for (std::size_t i = 0; i < parts.size(); i += 2) signal.emplace_back(parts[i], parts[i + 1]);
    const spectrum exact(signal.begin(), signal.end());
    const auto out = p.alloc<std::complex<T>>(outer, length, inner);
    fft(unaligned(p, signal).reshape(outer, length, inner), out, {1});
    CHECK(error_of(out.to_host(), by_fftw(exact, length, inner)) < 8 * std::numeric_limits<T>::epsilon());
    ifft(out, out, {-2});
    CHECK(error_of(out.to_host(), exact) < 12 * std::numeric_limits<T>::epsilon());
}

/// Over both axes, of which the `halved` one comes last.
template <class T>
void check_real_transform(const provider& p, int rows, int cols, int halved, std::size_t offset = 0) {
    INFO(rows, " x ", cols, ", halving axis ", halved);
    const ints signal = noise(static_cast<std::size_t>(rows) * static_cast<std::size_t>(cols), -1000, 1000);
    const spectrum exact(signal.begin(), signal.end()), whole = by_fftw(by_fftw(exact, cols), rows, cols);
    const int down = halved == 0 ? rows / 2 + 1 : rows, across = halved == 1 ? cols / 2 + 1 : cols;
    spectrum wanted;
    for (std::ptrdiff_t row = 0; row < down; ++row)
        wanted.insert(wanted.end(), whole.begin() + row * cols, whole.begin() + row * cols + across);
    const auto reals = p.alloc<T>(signal.size() + offset).slice(offset, signal.size()).reshape(rows, cols);
    const auto out = p.alloc<std::complex<T>>(down, across);
    copy(p.upload(signal), reals);
    rfft(reals, out, {1 - halved, halved});
    CHECK(error_of(out.to_host(), wanted) < 8 * std::numeric_limits<T>::epsilon());
    reals.fill(0);
    irfft(out, reals, {1 - halved, halved});
    CHECK(error_of(reals.to_host(), exact) < 12 * std::numeric_limits<T>::epsilon());
}

}  // namespace

TEST_CASE("fft agrees with FFTW, and ifft undoes it" * doctest::test_suite("races")) {
    for_each_shape([](const provider& p) {
        for (const int length : {1, 2, 97, 256}) check_transform<float>(p, 3, length);
        check_transform<float>(p, 2, 60, 3);
        check_real_transform<float>(p, 5, 36, 1);
    });
}

TEST_CASE("fft takes long rows, in one pass or several") {
    for_each_shape([](const provider& p) {
        check_transform<float>(p, 19, 2048);
        check_transform<float>(p, 1, 1 << 21);
        if (!lacks(&device::has_double)) check_transform<double>(p, 2, 5000);
        check_transform<float>(p, 2, 12'000);
    });
    // A CPU takes longer rows in one pass if there are many.
    const provider p = default_provider();
    const int many = 16 * static_cast<int>(std::min<std::size_t>(p.device().cores, 8)) + 1;
    check_transform<float>(p, many, 6000);
    check_real_transform<float>(p, many, 8400, 1);
}

TEST_CASE("fft takes each small prime as a radix, and any axis") {
    for_each_shape([](const provider& p) {
        for (const int length : {7 * 11 * 13, 31 * 6, 1920}) check_transform<float>(p, 5, length);
        check_transform<float>(p, 2, 2500, 9);
        check_transform<float>(p, 2, 37, 5);
        check_transform<float>(p, 1, 16384);
        check_transform<float>(p, 1, 10'007);
    });
}

TEST_CASE("fft takes a large prime in a pass of its own, and keeps its tables apart") {
    for_each_shape([](const provider& p) {
        for (const int length : {128 * 41, 128 * 43, 128 * 41}) check_transform<float>(p, 3, length);
        check_transform<float>(p, 2, 128 * 41, 3);
        // Only some of the results are wanted of these.
        for (const int length : {97, 10'007}) check_real_transform<float>(p, 1, length, 1);
        check_transform<float>(p, 3, 97);
        // A GPU's group convolves these in two turns.
        check_transform<float>(p, 2, 3001);
        check_real_transform<float>(p, 1, 4001, 1);
        // It has room for just two columns of this, or for one.
        for (const int length : {2 * 1427, 2861}) check_transform<float>(p, 1, length, 3);
    });
}

TEST_CASE("a convolution's tables are made once, whatever the pool held before") {
    const provider p(default_device());
    const auto large = p.zeros<int>(5 << 20);
    sort(large);
    const auto points = p.zeros<std::complex<float>>(3, 97);
    fft(points, points);
    const profiler watcher(p);
    fft(points, points);
    const auto rows = watcher.report();
    REQUIRE(rows.size() == 1);
    CHECK(rows[0].name == "fft_by_chirp");
}

TEST_CASE("rfft agrees with FFTW, and irfft undoes it") {
    for_each_shape([](const provider& p) {
        check_real_transform<float>(p, 1, 2, 1);
        check_real_transform<float>(p, 5, 35, 1);
        check_real_transform<float>(p, 6, 5, 0);
        for (const int length : {16, 25}) check_real_transform<float>(p, 300, length, 1);
        check_real_transform<float>(p, 5, 36, 1, 1);
        check_real_transform<float>(p, 1, 2 * 97, 1);
        if (!lacks(&device::has_double)) check_real_transform<double>(p, 1, 40'000, 1);
    });
}

TEST_CASE("a transform refuses an axis that is not there, and a spectrum of the wrong shape") {
    const provider p = default_provider();
    const auto signal = p.zeros<float>(4, 6);
    const auto out = p.zeros<std::complex<float>>(4, 6);
    CHECK(is_refused([&] { fft(signal, out, {2}); }, "4 x 6 has no axis 2"));
    CHECK(is_refused([&] { rfft(signal, out); }, "a signal of 4 x 6 has a spectrum of 4 x 4, and not 4 x 6"));
    CHECK(is_refused([&] { irfft(out, signal, {1, 0}); }, "has a spectrum of 3 x 6"));
}

TEST_CASE("fft takes real input, and no rows at all") {
    const provider p = default_provider();
    const auto out = p.alloc<std::complex<float>>(2);
    fft(p.upload(floats{3, 1}), out);
    CHECK(out.to_host() == std::vector<std::complex<float>>{4, 2});
    CHECK_NOTHROW(fft(p.alloc<float>(0, 12), p.alloc<std::complex<float>>(0, 12)));
}
