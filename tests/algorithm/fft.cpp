#include "shapes.hpp"

#include <quoth/algorithm/fft.hpp>

#include <fftw3.h>

namespace {

using spectrum = std::vector<std::complex<double>>;

spectrum by_fftw(spectrum rows, int length) {
    auto* data = reinterpret_cast<fftw_complex*>(rows.data());
    const int count = static_cast<int>(rows.size()) / length;
    fftw_plan plan = fftw_plan_many_dft(1, &length, count, data, nullptr, 1, length, data, nullptr, 1, length,
                                        FFTW_FORWARD, FFTW_ESTIMATE);
    fftw_execute(plan);
    fftw_destroy_plan(plan);
    return rows;
}

/// Relative, in the Euclidean norm.
template <class T>
double error_of(const std::vector<std::complex<T>>& got, const spectrum& exact) {
    double error = 0, size = 0;
    for (std::size_t i = 0; i < exact.size(); ++i)
        error += std::norm(exact[i] - std::complex<double>(got[i])), size += std::norm(exact[i]);
    return std::sqrt(error / size);
}

template <class T>
void check_transform(const provider& p, int rows, int length) {
    INFO(rows, " rows of ", length);
    const ints parts = noise(2 * static_cast<std::size_t>(rows) * static_cast<std::size_t>(length), -1000, 1000);
    std::vector<std::complex<T>> signal;
    for (std::size_t i = 0; i < parts.size(); i += 2) signal.emplace_back(parts[i], parts[i + 1]);
    const spectrum exact(signal.begin(), signal.end());
    const auto out = p.alloc<std::complex<T>>(rows, length);
    fft(unaligned(p, signal).reshape(rows, length), out);
    CHECK(error_of(out.to_host(), by_fftw(exact, length)) < 8 * std::numeric_limits<T>::epsilon());
    ifft(out, out);
    CHECK(error_of(out.to_host(), exact) < 12 * std::numeric_limits<T>::epsilon());
}

}  // namespace

TEST_CASE("fft agrees with FFTW, and ifft undoes it" * doctest::test_suite("races")) {
    for_each_shape([](const provider& p) {
        for (const int length : {1, 2, 97, 256}) check_transform<float>(p, 3, length);
    });
}

TEST_CASE("fft takes long rows, in one pass or several") {
    for_each_shape([](const provider& p) {
        check_transform<float>(p, 19, 2048);
        check_transform<float>(p, 1, 1 << 21);
        if (!lacks(&device::has_double)) check_transform<double>(p, 2, 5000);
    });
}

TEST_CASE("fft takes real input, and no rows at all") {
    const provider p = default_provider();
    const auto out = p.alloc<std::complex<float>>(2);
    fft(p.upload(floats{3, 1}), out);
    CHECK(out.to_host() == std::vector<std::complex<float>>{4, 2});
    CHECK_NOTHROW(fft(p.alloc<float>(0, 12), p.alloc<std::complex<float>>(0, 12)));
}
