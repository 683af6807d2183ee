// The forms of `matmul`: vectors, batches, transposed views, and each kind of factor.
#include "shapes.hpp"

#include <quoth/arrays.hpp>

namespace {

struct sizes {
    std::size_t batches, m, k, n;
};

/// A factor with one matrix is shared.
ints batched_product(const ints& a, const ints& b, const sizes& of) {
    const auto [batches, m, k, n] = of;
    ints c(batches * m * n);
    for (std::size_t row = 0; row < batches * m; ++row)
        for (std::size_t l = 0; l < k; ++l)
            for (std::size_t j = 0; j < n; ++j)
                c[row * n + j] += a[(row * k + l) % a.size()] * b[((row / m * k + l) * n + j) % b.size()];
    return c;
}

template <class T, class Result = T>
void check_forms(const provider& p, const sizes& of) {
    INFO(of.batches, " of ", of.m, " x ", of.k, " x ", of.n);
    const auto [batches, m, k, n] = of;
    const ints left = noise(batches * m * k, -1, 2), right = noise(batches * k * n, -2, 1),
               wanted = batched_product(left, right, of);
    const buffer<T, 3> a = cast<T>(p.upload(left, batches, m, k)), b = cast<T>(p.upload(right, batches, k, n));
    const buffer<T, 3> a_turned = eval(transposed(a, {0, 2, 1})), b_turned = eval(transposed(b, {0, 2, 1}));
    const auto c = p.alloc<Result>(batches, m, n);
    const auto result = [&] {
        ints got = cast<int>(c).to_host();
        c.fill(Result(99.0F));
        return got;
    };
    matmul(a, b, c);
    CHECK(result() == wanted);
    matmul(transposed(a_turned, {0, 2, 1}), transposed(b_turned, {0, 2, 1}), c);
    CHECK(result() == wanted);
    if (under_oclgrind()) return;
    matmul(a(0), b, c);
    CHECK(result() ==
          batched_product(ints(left.begin(), left.begin() + static_cast<std::ptrdiff_t>(m * k)), right, of));
    matmul(a, b(0), c);
    CHECK(result() ==
          batched_product(left, ints(right.begin(), right.begin() + static_cast<std::ptrdiff_t>(k * n)), of));
}

}  // namespace

TEST_CASE("matmul takes batches and transposed factors, by each of its methods" * doctest::test_suite("races")) {
    for_each_shape([](const provider& p) {
        check_forms<float>(p, {2, 17, 9, 20});
        check_forms<float>(p, {3, 1, 40, 9});
        if (under_oclgrind()) return check_forms<half, float>(p, {1, 32, 3, 33});
        for (const sizes& each : {sizes{2, 130, 300, 68}, {3, 40, 300, 1}, {300, 3, 4, 5}}) check_forms<float>(p, each);
    });
}

TEST_CASE("matmul takes 16-bit reals and doubles, and sums the former in floats") {
    for_each_shape([](const provider& p) {
        check_forms<half>(p, {2, 70, 50, 72});
        check_forms<half>(p, {2, 70, 51, 31});
        for (const std::size_t k : {300U, 301U}) check_forms<bfloat16, float>(p, {1, 33, k, 35});
        const auto pairs = p.alloc<half>(20, 34);
        matmul(p.filled(half(1.0F), 20, 4), cast<half>(iota<int>(p, 34)) + p.zeros<half>(4, 34), pairs);
        CHECK(all(cast<int>(pairs) == 4 * iota<int>(p, 34)).value());
        if (!lacks(&device::has_double))
            for (const sizes& each : {sizes{1, 50, 21, 14}, {1, 20, 21, 140}, {2, 131, 37, 66}, {1, 50, 700, 257}})
                check_forms<double>(p, each);
        const auto c = p.alloc<half>(32, 32);
        matmul(p.filled(half(1.0F), 32, 4100), p.filled(half(1.0F), 4100, 32), c);
        CHECK(cast<int>(c).to_host() == ints(1024, 4100));
    });
}

TEST_CASE("matmul takes complex doubles") {
    if (lacks(&device::has_double)) return;
    for_each_shape([](const provider& p) {
        using complex = std::complex<double>;
        for (const sizes& of :
             {sizes{1, 37, 19, 45}, {1, 7, 9, 400}, {1, 400, 9, 11}, {1, 90, 9, 40}, {1, 65, 21, 99}}) {
            const ints a = noise(of.m * of.k, -3, 3), b = noise(of.k * of.n, -3, 3);
            const auto c = p.alloc<complex>(of.m, of.n);
            matmul(p.upload(a, of.m, of.k) * complex(1, 2), p.upload(b, of.k, of.n) * complex(3, 5), c);
            CHECK(std::ranges::equal(c.to_host(), batched_product(a, b, of), {}, {},
                                     [](double x) { return x * complex(-7, 11); }));
        }
    });
}

TEST_CASE_TEMPLATE("matmul takes a matrix and a vector, either way round", T, float, std::complex<float>,
                   std::complex<double>) {
    if (sizeof(T) == 16 && lacks(&device::has_double)) return;
    const provider p = default_provider();
    const auto numbers = [](std::size_t n) {
        std::vector<T> all(n);
        const ints parts = noise(2 * n, -3, 3);
        for (std::size_t i = 0; i < n; ++i)
            if constexpr (std::is_same_v<T, float>)
                all[i] = static_cast<float>(parts[i]);
            else
                all[i] = T(static_cast<float>(parts[i]), static_cast<float>(parts[n + i]));
        return all;
    };
    for (const auto& [rows, cols] : {std::pair{2UL, 16UL}, {3, 17}, {37, 25}, {1030, 33}, {6, 2049}, {5, 16'391}}) {
        INFO(rows, " x ", cols);
        const std::vector<T> a = numbers(rows * cols), left = numbers(rows), right = numbers(cols);
        std::vector<T> down(rows), across(cols);
        for (std::size_t i = 0; i < a.size(); ++i) {
            down[i / cols] += a[i] * right[i % cols];
            across[i % cols] += left[i / cols] * a[i];
        }
        const auto matrix = unaligned(p, a).reshape(rows, cols);
        const auto of_rows = unaligned(p, left), of_cols = unaligned(p, right);
        matmul(matrix, unaligned(p, right), of_rows);
        matmul(unaligned(p, left), matrix, of_cols);
        CHECK(of_rows.to_host() == down);
        CHECK(of_cols.to_host() == across);
    }
}

TEST_CASE("matmul has NumPy's shapes for vectors, and broadcasts the dimensions before the last two") {
    const provider p = default_provider();
    const auto matrix = p.upload(counting(6), 2, 3);
    const auto two = p.upload(ints{1, 10}), three = p.upload(ints{1, 10, 100}), out = p.alloc<int>(3);
    matmul(matrix, three, out.slice(0, 2));
    matmul(three, three, out.slice(2, 1));
    CHECK(out.to_host() == ints{210, 543, 10101});
    matmul(two, matrix, out);
    CHECK(out.to_host() == ints{30, 41, 52});
    matmul(transposed(matrix), two, out);
    CHECK(out.to_host() == ints{30, 41, 52});

    const auto a = p.upload(noise(2UL * 3 * 40 * 40, -3, 3), 2, 1, 3, 40, 40), c = p.alloc<int>(2, 4, 3, 40, 40);
    const auto b = p.upload(noise(4UL * 40 * 40, -3, 3), 4, 1, 40, 40);
    const ints wanted =
        cast<int>(sum(a(every, every, every, every, every, new_axis) * b(every, every, new_axis), -2)).to_host();
    matmul(a, b, c);
    CHECK(c.to_host() == wanted);
    CHECK(matmul(a, b).to_host() == wanted);

    CHECK(is_refused([&] { matmul(matrix, two, out); }, "2 x 3 times 2 does not give 3"));
    CHECK(is_refused([&] { matmul(p.zeros<int>(2, 1, 1), p.zeros<int>(3, 1, 1), out); }, "2 x 1 x 1 times 3 x 1 x 1"));
    CHECK(out.to_host() == ints{30, 41, 52});
}

TEST_CASE("a product does not copy a factor to transpose it") {
    const provider p = default_provider();
    const buffer<float, 2> a = cast<float>(p.upload(noise(200UL * 40, -3, 3), 200, 40));
    const profiler timing(p);
    const auto gap = a - 1;
    const floats got = matmul(transposed(gap), gap).to_host();
    const profile rows = timing.report();
    CHECK(std::ranges::find(rows, "elementwise", &profile::value_type::name)->count == 1);
    CHECK(got == sum(gap(every, every, new_axis) * gap(every, new_axis), 0).to_host());
}
