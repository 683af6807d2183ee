// OpenBLAS and FFTW, where they are installed, and loops.
#include "threads.hpp"

#if QUOTH_BENCH_OPENBLAS
#include <cblas.h>
#endif
#if QUOTH_BENCH_FFTW
#include <fftw3.h>
#endif

#include <algorithm>
#include <numeric>

namespace bench {
namespace {

using size = std::size_t;

template <class T>
routes of_one_matrix(const work& asked, const peer_arrays& at) {
    const auto rows = static_cast<size>(asked.extents[0]), cols = static_cast<size>(asked.extents[1]);
    const T* in = at.in<T>();
    T* out = at.out<T>();
    if (asked.what == task::transpose)
        return {by_openmp([=] {
            constexpr size side = 32;
#pragma omp parallel for collapse(2)
            for (size top = 0; top < rows; top += side)
                for (size left = 0; left < cols; left += side)
                    for (size col = left; col < std::min(left + side, cols); ++col)
                        for (size row = top; row < std::min(top + side, rows); ++row)
                            out[col * rows + row] = in[row * cols + col];
        })};
    if constexpr (std::is_floating_point_v<T>)
        if (asked.what == task::sum_of_rows)
            return independent(rows, [=](size first, size end) {
                for (size row = first; row < end; ++row) {
                    // GCC 12 does not vectorise this as a `simd` reduction.
                    constexpr size lanes = 64 / sizeof(T);
                    const T* own = in + row * cols;
                    std::array<T, lanes> sums{};
                    size col = 0;
                    for (; col + lanes <= cols; col += lanes)
                        for (size k = 0; k < lanes; ++k) sums[k] += own[col + k];
                    out[row] =
                        std::reduce(own + col, own + cols, col != 0 ? std::reduce(sums.begin(), sums.end()) : T{});
                }
            });
    const auto add_rows = [=](size top, size bottom, size left, size right, T* totals) {
        std::fill(totals + left, totals + right, T{});
        for (size row = top; row < bottom; ++row)
            for (size col = left; col < right; ++col) totals[col] += in[row * cols + col];
    };
    return {independent(cols, [=](size first, size end) { add_rows(0, rows, first, end, out); })[1], by_openmp([=] {
                const auto each = of_shares(rows, [&](size first, size end) {
                    std::vector<T> own(cols);
                    add_rows(first, end, 0, cols, own.data());
                    return own;
                });
                std::fill_n(out, cols, T{});
                for (const std::vector<T>& own : each) std::transform(own.begin(), own.end(), out, out, std::plus<>{});
            })};
}

template <class T>
routes sparse_product(const work& asked, const peer_arrays& at) {
    const int *offsets = at.in<int>(1), *columns = at.in<int>(2);
    const T *values = at.in<T>(), *x = at.in<T>(3);
    return independent(asked.n, [=](size first, size end) {
        for (const int* row = std::lower_bound(offsets, offsets + at.segments, first); static_cast<size>(*row) < end;
             ++row) {
            T total = 0;
            for (int entry = row[0]; entry < row[1]; ++entry) total += values[entry] * x[columns[entry]];
            at.out<T>()[row - offsets] = total;
        }
    });
}

#if QUOTH_BENCH_OPENBLAS
template <class T, class Gemm, class Gemv, class Number>
routes product_by(const work& asked, const peer_arrays& at, Gemm gemm, Gemv gemv, Number one, Number zero) {
    const int m = asked.extents[0], k = asked.extents[1], n = asked.extents[2];
    const bool a = asked.a_is_turned, b = asked.b_is_turned;
    const auto turned_if = [](bool is_turned) { return is_turned ? CblasTrans : CblasNoTrans; };
    const auto multiply = [=](size first, size end) {
        for (auto i = static_cast<long>(first); i < static_cast<long>(end); ++i) {
            const T *left = at.in<T>() + i * m * k, *right = at.in<T>(1) + i * k * n;
            T* out = at.out<T>() + i * m * n;
            if (n == 1)
                gemv(CblasRowMajor, turned_if(a), a ? k : m, a ? m : k, one, left, a ? m : k, right, 1, zero, out, 1);
            else if (m == 1)
                gemv(CblasRowMajor, turned_if(!b), b ? n : k, b ? k : n, one, right, b ? k : n, left, 1, zero, out, 1);
            else
                gemm(CblasRowMajor, turned_if(a), turned_if(b), m, n, k, one, left, a ? m : k, right, b ? k : n, zero,
                     out, n);
        }
    };
    const auto batches = static_cast<size>(asked.batches);
    routes all{{"OpenBLAS", [=] { multiply(0, batches); }}};
    if (batches > 1) all.push_back({"OpenBLAS, a product on each thread", independent(batches, multiply)[1].run});
    return all;
}

routes product(const work& asked, const peer_arrays& at) {
    static const std::complex<float> numbers[] = {1, 0};
    static const std::complex<double> wide_numbers[] = {1, 0};
    switch (asked.type) {
        case element::real: return product_by<float>(asked, at, cblas_sgemm, cblas_sgemv, 1.0F, 0.0F);
        case element::wide_real: return product_by<double>(asked, at, cblas_dgemm, cblas_dgemv, 1.0, 0.0);
        case element::complex:
            return product_by<std::complex<float>>(asked, at, cblas_cgemm, cblas_cgemv, numbers, numbers + 1);
        default:
            return product_by<std::complex<double>>(asked, at, cblas_zgemm, cblas_zgemv, wide_numbers,
                                                    wide_numbers + 1);
    }
}
#endif

#if QUOTH_BENCH_FFTW
/// Planning overwrites the arrays, and is given a second to measure in.
routes spectrum(const work& asked, const peer_arrays& at) {
    static const bool has_threads = fftw_init_threads() != 0 && fftwf_init_threads() != 0;
    fftw_plan_with_nthreads(has_threads ? omp_get_max_threads() : 1);
    fftwf_plan_with_nthreads(has_threads ? omp_get_max_threads() : 1);
    fftw_set_timelimit(1);
    fftwf_set_timelimit(1);
    const int* extents = asked.extents.data();
    const int lines = extents[0] * extents[1], points = lines * extents[2], kept = lines * (extents[2] / 2 + 1);
    const bool is_real = asked.what == task::rfft, is_wide = asked.type == element::wide_real;
    const std::vector<char> signal(at.in<char>(), at.in<char>() + static_cast<long>(asked.batches) * points *
                                                                      (is_real ? 4 : 8) * (is_wide ? 2 : 1));
    const auto planned = [&](auto plan, auto execute, auto destroy) {
        std::ranges::copy(signal, at.in<char>());
        return routes{{"FFTW", [execute, own = std::shared_ptr<std::remove_pointer_t<decltype(plan)>>(plan, destroy)] {
                           execute(own.get());
                       }}};
    };
    if (is_wide)
        return planned(is_real
                           ? fftw_plan_many_dft_r2c(3, extents, asked.batches, at.in<double>(), nullptr, 1, points,
                                                    at.out<fftw_complex>(), nullptr, 1, kept, FFTW_MEASURE)
                           : fftw_plan_many_dft(3, extents, asked.batches, at.in<fftw_complex>(), nullptr, 1, points,
                                                at.out<fftw_complex>(), nullptr, 1, points, FFTW_FORWARD, FFTW_MEASURE),
                       fftw_execute, fftw_destroy_plan);
    return planned(is_real
                       ? fftwf_plan_many_dft_r2c(3, extents, asked.batches, at.in<float>(), nullptr, 1, points,
                                                 at.out<fftwf_complex>(), nullptr, 1, kept, FFTW_MEASURE)
                       : fftwf_plan_many_dft(3, extents, asked.batches, at.in<fftwf_complex>(), nullptr, 1, points,
                                             at.out<fftwf_complex>(), nullptr, 1, points, FFTW_FORWARD, FFTW_MEASURE),
                   fftwf_execute, fftwf_destroy_plan);
}
#endif

}  // namespace

routes host_matrices(const work& asked, const peer_arrays& at) {
    switch (asked.what) {
        case task::sum_of_rows:
        case task::sum_of_columns:
        case task::transpose: return fields::pick(asked.type, [&]<class T>(T) { return of_one_matrix<T>(asked, at); });
        case task::sparse_product:
            return reals::pick(asked.type, [&]<class T>(T) { return sparse_product<T>(asked, at); });
#if QUOTH_BENCH_OPENBLAS
        case task::matmul: return product(asked, at);
#endif
#if QUOTH_BENCH_FFTW
        case task::fft:
        case task::rfft: return spectrum(asked, at);
#endif
        default: return {};
    }
}

}  // namespace bench
