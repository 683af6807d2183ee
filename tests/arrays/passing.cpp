// Kernels and algorithms take strided views and expressions.
#include "arrays.hpp"

TEST_CASE("a kernel takes strided views to write, and expressions to read") {
    const provider p = default_provider();
    const auto a = numbered(p, 2, 3);
    const auto add = p.compile(quote([](_1D r, array<int> to, array<const int> by) { to[r] += by[r]; })).kernel;
    add(auto_range, a(every, 0), a(every, 2));
    add(auto_range, a(0, every(-1)), a(1) * 10);
    CHECK(a.to_host() == ints{52, 41, 82, 8, 4, 5});

    const auto rows = quote([](_2D r, array<int, 2> out) { out[r] = r.global_id(0); });
    p.compile(rows).kernel(auto_range, transposed(a));
    CHECK(a.to_host() == ints{0, 1, 2, 0, 1, 2});
}

TEST_CASE("a prepared launch sees a view as it is at each run, and an expression as it was") {
    const provider p = default_provider();
    const auto a = numbered(p, 4);
    const auto add = p.compile(quote([](_1D r, array<int> to, array<const int> by) { to[r] += by[r]; })).kernel;
    const auto step = add.bind(_1D(2), a(every(2)), a(cut(2)) * 1);
    step();
    a += 10;
    step();
    CHECK(a.to_host() == ints{14, 11, 18, 13});
}

TEST_CASE("a view with gaps that partly overlaps a written argument is refused") {
    const provider p = default_provider();
    const auto a = numbered(p, 8);
    const auto add = p.compile(quote([](_1D r, array<int> to, array<const int> by) { to[r] += by[r]; })).kernel;
    refuses([&] { add(_1D(4), a(every(2)), a); }, {"shares elements with argument 2"});
    add(auto_range, a(every(2)), a(every(2)));
    CHECK(a.to_host() == ints{0, 1, 4, 3, 8, 5, 12, 7});
}

TEST_CASE("algorithms read a transposed, reversed matrix as they read its copy") {
    constexpr std::size_t rows = 37, cols = 64;
    const ints host = noise(2 * rows * cols, -9, 9);
    ints gathered;
    for (std::size_t i = 0; i < rows * cols; ++i) gathered.push_back(host[i % cols * 2 * rows + rows - 1 - i / cols]);
    for_each_shape([&](const provider& p) {
        const auto view = transposed(p.upload(host, cols, 2 * rows))(cut(rows - 1, std::nullopt, -1));
        const auto dense = p.upload(gathered, rows, cols);
        const auto agree = [&](const auto& out, const auto& call) {
            call(dense, out);
            const auto wanted = out.to_host();
            out.fill({});
            call(view, out);
            return out.to_host() == wanted;
        };
        const auto right = p.upload(noise(cols * 5, -9, 9), cols, 5);
        CHECK(agree(p.alloc<int>(rows * cols), [](auto in, auto out) { inclusive_scan(in, out); }));
        CHECK(agree(p.alloc<int>(cols), [](auto in, auto out) { reduce_axis(in, out, 0, 0); }));
        CHECK(agree(p.alloc<int>(cols, rows), [](auto in, auto out) { transpose(in, out); }));
        CHECK(agree(p.alloc<float>(rows, 5), [&](auto in, auto out) { matmul(in, right, out); }));
        CHECK(agree(p.alloc<std::complex<float>>(rows, cols), [](auto in, auto out) { fft(in, out); }));
    });
}

TEST_CASE("algorithms read expressions, with no temporary") {
    const provider p = fresh_provider();
    const auto x = p.upload(ints{3, -1, 4, -5});
    const std::size_t plain = commands_of(p, [&] { quoth::reduce(x, 0); });
    CHECK(commands_of(p, [&] { CHECK(quoth::reduce(x * x + 1, 0) == 55); }) == plain);
    CHECK(max_element(-x) == 3);
    CHECK(count_if(x - amin(x), [](auto each) { return each > 5; }) == 2);
    CHECK(quoth::reduce(mapped(std::multiplies{}, x + 0, x(every(-1))), 0) == -38);
}

TEST_CASE("algorithms write strided views") {
    const provider p = default_provider();
    const auto a = p.upload(ints{5, 1, 3, 2, 4, 3}, 3, 2);
    sort_by_key(a(every, 0), a(every, 1));
    CHECK(a.to_host() == ints{3, 2, 4, 3, 5, 1});
    inclusive_scan(a(every, 0), a(every(-1), 1));
    CHECK(a.to_host() == ints{3, 12, 4, 7, 5, 3});
    CHECK(copy_if(a(0) * 2, a(every, 0), [](auto each) { return each > 10; }) == 1);
    CHECK(a.to_host() == ints{24, 12, 4, 7, 5, 3});
    transform(a(every, 1), a(every, 1), [](auto each) { return -each; });
    CHECK(a.to_host() == ints{24, -12, 4, -7, 5, -3});

    const auto c = p.zeros<int>(2, 2);
    matmul(p.upload(ints{1, 2}, 2, 1), p.upload(ints{3, 4}, 1, 2), transposed(c));
    CHECK(c.to_host() == ints{3, 6, 4, 8});
}

TEST_CASE("other extents and strides give an algorithm no other kernel") {
    const provider p = fresh_provider();
    const auto sum_columns = [&](std::size_t rows, std::size_t cols) {
        const auto sums = p.alloc<int>(cols);
        reduce_axis(transposed(numbered(p, rows, cols)), sums, 1, 0);
        return sums.to_host();
    };
    CHECK(sum_columns(3, 2) == ints{6, 9});
    const std::size_t programs = p.state()->programs.size();
    CHECK(sum_columns(2, 3) == ints{3, 5, 7});
    CHECK(p.state()->programs.size() == programs);
}
