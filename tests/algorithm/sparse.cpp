#include "shapes.hpp"

#include <quoth/arrays.hpp>

TEST_CASE("a sparse matrix multiplies as its entries do, in any order and with duplicates" *
          doctest::test_suite("races")) {
    for_each_shape([](const provider& p) {
        for (const std::size_t entries : boundary_sizes(9000)) {
            CAPTURE(entries);
            constexpr std::size_t rows = 300, cols = 4000, n = 3;
            ints i = noise(entries, -400, rows - 2);
            for (int& each : i) each = std::max(each, 1);
            const ints j = noise(entries + 1, 0, cols - 1), values = noise(entries + 2, -3, 3),
                       b = noise(cols * n, -3, 3);
            floats wanted(rows * n), first_column(rows);
            for (std::size_t e = 0; e < entries; ++e)
                for (std::size_t k = 0; k < n; ++k) {
                    const auto row = static_cast<std::size_t>(i[e]);
                    wanted[row * n + k] += static_cast<float>(values[e] * b[static_cast<std::size_t>(j[e]) * n + k]);
                    first_column[row] = wanted[row * n];
                }
            const auto a = sparse_matrix<float>::from_triplets(rows, cols, p.upload(i), p.upload(j).slice(0, entries),
                                                               p.upload(values).slice(0, entries));
            const auto right = p.upload(b, cols, n);
            const auto c = p.filled(NAN, rows, n);
            matmul(a, right, c);
            CHECK(c.to_host() == wanted);
            const auto again = sparse_matrix<float>::from_csr(rows, cols, a.offsets(), a.columns(), a.values());
            CHECK(matmul(again, right(every, 0)).to_host() == first_column);
        }
    });
}

TEST_CASE("a sparse matrix has its own copy, sums duplicates, and may be complex") {
    using complex = std::complex<float>;
    const provider p = default_provider();
    const auto columns = p.upload(ints{-5, 1, 0, 1}), offsets = p.upload(ints{1, 1, 4});
    const auto a =
        sparse_matrix<complex>::from_csr(2, 2, offsets, columns, p.upload(std::vector<complex>{9, {0, 1}, 2, 3}));
    columns.fill(1000);
    CHECK(matmul(a, p.upload(std::vector<complex>{1, {0, 1}})).to_host() == std::vector<complex>{0, {1, 3}});
    const auto b = sparse_matrix<int>::from_triplets(100'000, 100'000, p.upload(ints{99'999, 3, 99'999}),
                                                     p.upload(ints{7, 99'999, 7}), iota<int>(p, 3));
    CHECK(b.columns().to_host() == ints{99'999, 7});
    CHECK(b.values().to_host() == ints{1, 2});
    CHECK(b.rows() + b.cols() == 200'000);
}

TEST_CASE("indices outside the matrix, bad offsets and shapes that disagree are refused") {
    using sparse = sparse_matrix<int>;
    const provider p = default_provider();
    const auto good = p.upload(ints{0, 1}), bad = p.upload(ints{1, -1}), out = p.filled(7, 2);
    CHECK(is_refused([&] { sparse::from_triplets(2, 3, bad, good, good); },
                     "entry 1 is in row -1, but the matrix is 2 x 3"));
    CHECK(is_refused([&] { sparse::from_triplets(2, 1, good, good, good); }, "entry 1 is in column 1"));
    CHECK(is_refused([&] { sparse::from_triplets(2, 2, good, good, good.slice(0, 1)); },
                     "2 rows, 2 columns and 1 values"));
    CHECK(is_refused([&] { sparse::from_triplets(std::int64_t{1} << 31, 2, good, good, good); }, "fewer than 2^31"));
    CHECK(is_refused([&] { sparse::from_csr(1, 2, p.upload(ints{0, 3}), good, good); }, "offset 1 is 3"));
    CHECK(is_refused([&] { sparse::from_csr(1, 2, p.upload(ints{0, 2}), bad, good); }, "entry 1 is in column -1"));
    CHECK(is_refused([&] { sparse::from_csr(2, 2, good, good, good); }, "2 offsets for 2 rows"));
    const auto a = sparse::from_triplets(2, 3, good, good, good);
    CHECK(is_refused([&] { matmul(a, good, out); }, "2 x 3 times 2 does not give 2"));
    CHECK(is_refused([&] { matmul(a, good); }, "2 x 3 cannot multiply an array of 2"));
    CHECK(out.to_host() == ints{7, 7});
}
