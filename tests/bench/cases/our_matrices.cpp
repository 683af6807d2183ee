#include "data.hpp"

#include <quoth/algorithm.hpp>
#include <quoth/arrays.hpp>

#include <numeric>

namespace bench {
namespace {

using namespace quoth;

std::size_t product_of(std::initializer_list<int> extents) {
    return std::accumulate(extents.begin(), extents.end(), std::size_t{1}, std::multiplies{});
}

template <class T>
call of_one_matrix(trial& with) {
    const int rows = with.asked.extents[0], cols = with.asked.extents[1];
    const auto in = with.input(values<T>(product_of({rows, cols}))).reshape(rows, cols);
    if (with.asked.what == task::transpose)
        return [in, out = with.output<T>(in.size()).reshape(cols, rows)] { transpose(in, out); };
    const int axis = with.asked.what == task::sum_of_rows ? 1 : 0;
    return [=, out = with.output<T>(in.extent(1 - axis), loose)] { reduce_axis(in, out, axis, T{}); };
}

template <class T>
call product(trial& with) {
    const work& asked = with.asked;
    const auto factor = [&](int rows, int cols, bool is_turned, int seed) {
        const auto all = with.input(values<T>(product_of({asked.batches, rows, cols}), pattern::uniform, seed));
        return all.reshape(asked.batches, is_turned ? cols : rows, is_turned ? rows : cols);
    };
    const auto [m, k, n] = asked.extents;
    const auto a = factor(m, k, asked.a_is_turned, 0), b = factor(k, n, asked.b_is_turned, 1);
    const auto c =
        with.output<T>(product_of({asked.batches, m, n}), sizeof(T) == 2 ? 2e-3 : 1e-4).reshape(asked.batches, m, n);
    return [=, &asked] {
        const auto times = [&](const auto& left) {
            asked.b_is_turned ? matmul(left, transposed(b, {0, 2, 1}), c) : matmul(left, b, c);
        };
        asked.a_is_turned ? times(transposed(a, {0, 2, 1})) : times(a);
    };
}

/// Constant rows are those of a stencil of seven points on a cube whose faces meet. Any others have random columns.
template <class T>
call sparse_product(trial& with) {
    const work& asked = with.asked;
    const auto entries = with.input(values<T>(asked.n));
    const auto offsets = with.input(offsets_of(asked.n, asked.other, asked.data));
    const std::size_t rows = with.segments = offsets.size() - 1;
    const auto columns = with.input(indices(asked.n, rows, pattern::uniform));
    if (asked.data == pattern::constant) {
        const int count = static_cast<int>(rows), side = static_cast<int>(std::lround(std::cbrt(count)));
        const auto steps = shared_provider().upload(std::vector{-side * side, -side, -1, 0, 1, side, side * side});
        const auto entry = iota<int>(shared_provider(), asked.n);
        columns = (entry / 7 + take(steps, entry % 7) + count) % count;
    }
    const auto x = with.input(values<T>(rows, pattern::uniform, 1));
    const auto a = sparse_matrix<T>::from_csr(rows, rows, offsets, columns, entries);
    return [a, x, y = with.output<T>(rows, loose)] { matmul(a, x, y); };
}

template <class T>
call spectrum(trial& with) {
    const int batches = with.asked.batches, deep = with.asked.extents[0], rows = with.asked.extents[1],
              cols = with.asked.extents[2];
    const bool is_real = with.asked.what == task::rfft;
    const int kept = is_real ? cols / 2 + 1 : cols;
    const auto out =
        with.output<std::complex<T>>(product_of({batches, deep, rows, kept}), 3e-6).reshape(batches, deep, rows, kept);
    const auto over_axes = [=](auto transform, auto in) -> call {
        return [=, signal = in.reshape(batches, deep, rows, cols)] {
            deep > 1   ? transform(signal, out, {1, 2, 3})
            : rows > 1 ? transform(signal, out, {2, 3})
                       : transform(signal, out);
        };
    };
    const std::size_t n = product_of({batches, deep, rows, cols});
    return is_real ? over_axes(rfft, with.input(values<T>(n))) : over_axes(fft, with.input(values<std::complex<T>>(n)));
}

template <class T>
call of_reals(trial& with) {
    switch (with.asked.what) {
        case task::sum_of_rows:
        case task::sum_of_columns: return of_one_matrix<T>(with);
        case task::sparse_product: return sparse_product<T>(with);
        case task::random_uniform: return [out = with.output<T>(with.asked.n)] { random_uniform(out, 1); };
        case task::random_normal: return [out = with.output<T>(with.asked.n)] { random_normal(out, 1); };
        default: return spectrum<T>(with);
    }
}

}  // namespace

call our_matrices(trial& with) {
    const element type = with.asked.type;
    switch (with.asked.what) {
        case task::transpose: return fields::pick(type, [&]<class T>(T) { return of_one_matrix<T>(with); });
        case task::matmul:
            return type == element::half ? product<half>(with)
                                         : fields::pick(type, [&]<class T>(T) { return product<T>(with); });
        default: return reals::pick(type, [&]<class T>(T) { return of_reals<T>(with); });
    }
}

}  // namespace bench
