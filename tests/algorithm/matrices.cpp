#include "shapes.hpp"

#include <quoth/algorithm/matmul.hpp>
#include <quoth/algorithm/permute.hpp>

namespace {

template <class T, class Sum = T>
std::vector<Sum> product(const std::vector<T>& a, const std::vector<T>& b, std::size_t m, std::size_t k,
                         std::size_t n) {
    std::vector<Sum> c(m * n);
    for (std::size_t i = 0; i < m; ++i)
        for (std::size_t l = 0; l < k; ++l)
            for (std::size_t j = 0; j < n; ++j)
                c[i * n + j] += static_cast<Sum>(a[i * k + l]) * static_cast<Sum>(b[l * n + j]);
    return c;
}

template <class T>
std::vector<T> small_numbers(std::size_t n, int seed) {
    std::vector<T> values;
    for (const int x : noise(n, -8 - seed, 8)) values.push_back(static_cast<T>(static_cast<float>(x)));
    return values;
}

}  // namespace

TEST_CASE("matmul is exact on small integers at any shape, and never reads its output" * doctest::test_suite("races")) {
    std::vector<std::array<std::size_t, 3>> shapes{{3, 0, 2}, {0, 4, 4}, {5, 7, 19}, {65, 3, 66}};
    if (!under_oclgrind())
        shapes.insert(shapes.end(),
                      {{1, 1, 1}, {129, 67, 255}, {128, 32, 128}, {193, 20, 16}, {7, 1029, 17}, {30, 1029, 17}});
    for_each_shape([&](const provider& p) {
        for (const auto& [m, k, n] : shapes) {
            const floats a = small_numbers<float>(m * k, 0), b = small_numbers<float>(k * n, 1);
            const auto c = p.filled(std::numeric_limits<float>::quiet_NaN(), m, n);
            matmul(p.upload(a, m, k), unaligned(p, b).reshape(k, n), c);
            CHECK(c.to_host() == product(a, b, m, k, n));
        }
    });
}

TEST_CASE("matmul has a float's accuracy, and handles infinities, NaNs and the largest floats") {
    for_each_shape([](const provider& p) {
        const std::size_t m = 70, k = 300, n = 66;
        floats a, b;
        for (const int x : noise(m * k, -1'000'000, 1'000'000)) a.push_back(static_cast<float>(x) / 999'983);
        for (const int x : noise(k * n, -1'000'000, 1'000'000)) b.push_back(static_cast<float>(x) / 2'999'999);
        a[0] = std::numeric_limits<float>::infinity();
        a[k + 5] = std::numeric_limits<float>::quiet_NaN();
        a[2 * k + 9] = std::numeric_limits<float>::max();
        const auto c = p.alloc<float>(m, n);
        matmul(p.upload(a, m, k), p.upload(b, k, n), c);
        const floats got = c.to_host();
        const auto wanted = product<float, double>(a, b, m, k, n);
        CHECK(std::ranges::equal(got, wanted, [](double x, double y) {
            return std::isnan(y) ? std::isnan(x) : x == y || std::abs(x - y) < 2e-6 * std::max(std::abs(y), 4.0);
        }));
    });
}

TEST_CASE("matmul keeps the digits of tiny and huge factors, and of tiny products") {
    const std::vector<std::array<float, 2>> sizes{{1.2345e-37F, 1e30F},   {1.2e-40F, 1e30F},    {1e-42F, 1e30F},
                                                  {1e15F, 1e-42F},        {1.2345e-31F, 1e15F}, {3e38F, 1e-9F},
                                                  {1.2345e-19F, 1.7e-18F}};
    if (lacks(&device::has_subnormals)) return;
    for_each_shape([&](const provider& p) {
        constexpr std::size_t m = 65, k = 40, n = 65;
        for (const std::array<float, 2>& size : sizes) {
            floats a(m * k), b(k * n, size[1]);
            for (std::size_t i = 0; i < a.size(); ++i) a[i] = i % k / 16 == 1 ? size[0] : 0;
            const auto c = p.alloc<float>(m, n);
            matmul(p.upload(a, m, k), p.upload(b, k, n), c);
            const double wanted = 16.0 * size[0] * size[1];
            const auto is_right = [&](float got) { return std::abs(got / wanted - 1) < 2e-6; };
            CHECK_MESSAGE(std::ranges::all_of(c.to_host(), is_right), size[0], " x ", size[1]);
        }
    });
}

TEST_CASE("matmul takes integers, complex numbers and views") {
    for_each_shape([](const provider& p) {
        const std::size_t m = 70, k = 9, n = 131;
        const ints a = small_numbers<int>(m * k, 0), b = small_numbers<int>(k * n, 1);
        const auto c = p.alloc<int>(m, n);
        matmul(p.upload(a, m, k), p.upload(b, k, n), c);
        ints wanted = product(a, b, m, k, n);
        CHECK(c.to_host() == wanted);

        using complex = std::complex<float>;
        const auto imaginary = [](val<int> x) { return make<complex>(0, x); };
        const auto z = p.alloc<complex>(m, n);
        matmul(mapped(imaginary, p.upload(a, m, k)), mapped(imaginary, p.upload(b, k, n)), z);
        CHECK(std::ranges::equal(z.to_host(), wanted, [](complex x, int y) { return x == static_cast<float>(-y); }));
    });
}

TEST_CASE("a subgroup multiplies small matrices, with its factors cut to TF32") {
    const provider p = default_provider();
    const auto kernel = quote([&](_1D r, array<const float, 2> a, array<const float, 2> b, array<float, 2> c) {
        const subgroup_matrices<matrix_role::left> left(r, p.device().has_tensor_cores);
        const subgroup_matrices<matrix_role::right> right(r, p.device().has_tensor_cores);
        const subgroup_matrices<matrix_role::sum> sum(r, p.device().has_tensor_cores);
        for (auto k : loop(left.held())) left(0, k) = a(left.row(k), left.col(k)) * (1 + 0x1p-12F);
        for (auto k : loop(right.held())) right(0, k) = b(right.row(k), right.col(k));
        subgroup_multiply_add(sum[0], left[0], right[0]);
        subgroup_multiply_add(sum[0], left[0], right[0]);
        for (auto k : loop(sum.held())) c(sum.row(k), sum.col(k)) = sum(0, k) / 2;
    });
    const floats a = small_numbers<float>(128, 0), b = small_numbers<float>(64, 1);
    const auto c = p.alloc<float>(16, 8);
    p.compile(kernel).kernel(_1D(p.device().subgroup_size, p.device().subgroup_size), p.upload(a, 16, 8),
                             p.upload(b, 8, 8), c);
    CHECK(c.to_host() == product(a, b, 16, 8, 8));
}

TEST_CASE("permute agrees with a plain loop for every order of the axes" * doctest::test_suite("races")) {
    std::vector<std::array<std::size_t, 3>> boxes{{2, 0, 3}, {2, 9, 33}};
    if (!under_oclgrind())
        boxes.insert(boxes.end(), {{1, 1, 1}, {1, 65, 127}, {64, 1, 128}, {17, 33, 70}, {300, 200, 3}, {2, 5, 1100}});
    for_each_shape([&](const provider& p) {
        for (const auto& box : boxes) {
            const ints host = counting(box[0] * box[1] * box[2]);
            std::array<std::size_t, 3> axes{0, 1, 2};
            do {
                INFO(box[0], " x ", box[1], " x ", box[2], " as ", axes[0], axes[1], axes[2]);
                ints wanted(host.size());
                for (std::size_t i = 0; i < host.size(); ++i) {
                    const std::array at{i / box[2] / box[1], i / box[2] % box[1], i % box[2]};
                    wanted[(at.at(axes[0]) * box.at(axes[1]) + at.at(axes[1])) * box.at(axes[2]) + at.at(axes[2])] =
                        host[i];
                }
                const auto out = p.alloc<int>(box.at(axes[0]), box.at(axes[1]), box.at(axes[2]));
                permute(unaligned(p, host).reshape(box[0], box[1], box[2]), out, {axes.begin(), axes.end()});
                CHECK(out.to_host() == wanted);
            } while (std::ranges::next_permutation(axes).found);
        }
    });
}

TEST_CASE("transpose takes elements of any size") {
    const auto check_turned = []<class T>(const provider& p, const std::vector<T>& host) {
        const auto out = p.alloc<T>(45, 37);
        transpose(p.upload(host, 37, 45), out);
        std::vector<T> wanted;
        for (std::size_t i = 0; i < host.size(); ++i) wanted.push_back(host[i % 37 * 45 + i / 37]);
        CHECK(out.to_host() == wanted);
    };
    for_each_shape([&](const provider& p) {
        check_turned(p, random_maps(1665));
        check_turned(p, random_bulk(1665));
        std::vector<std::int64_t> long_words;
        for (const int x : counting(1665)) long_words.push_back(x * 0x100000001);
        check_turned(p, long_words);
    });
}
