// Which kernels an expression takes, and that each method of sharing out the work is right.
#include "arrays.hpp"

namespace {

/// With the methods of a CPU and of a GPU, which are otherwise kept for large arrays.
void for_each_plan(const std::function<void(const provider&)>& test) {
    for_each_shape([&](const provider& p) {
        p.state()->large_work = 1;
        test(p);
    });
}

}  // namespace

TEST_CASE("the source of a + b is what one would write") {
    const auto a = default_provider().zeros<float>(4, 5), b = default_provider().zeros<float>(4, 5);
    CHECK((a + b).source() == R"(kernel void elementwise(global const float* a, global const float* b, global float* c)
{
    const size_t i = get_global_id(0);
    c[i] = a[i] + b[i];
}
)");
}

TEST_CASE("other sizes and host numbers build nothing") {
    const provider p = fresh_provider();
    const auto scaled_sums = [&](int rows, int cols, int factor) { return sum(numbered(p, rows, cols) * factor, 1); };
    CHECK(scaled_sums(2, 3, 1).to_host() == longs{3, 12});
    const std::size_t programs = p.state()->programs.size();
    CHECK(scaled_sums(3, 4, 2).to_host() == longs{12, 44, 76});
    CHECK(scaled_sums(2, 5, -1).to_host() == longs{-10, -35});
    CHECK(p.state()->programs.size() == programs);
}

TEST_CASE("reductions fuse, share passes, and are computed once") {
    const provider p = fresh_provider();
    const auto x = numbered<float>(p, 50, 40), y = p.zeros<float>(50, 40);
    const auto kernels = [&](const std::function<void()>& work) { return commands_of(p, work); };
    CHECK(kernels([&] { static_cast<void>(sum(x * x)); }) == 0);
    CHECK(kernels([&] { y() = (x - mean(x, 1, keep)) / stddev(x, 1, keep); }) == 1);
    CHECK(kernels([&] { eval(amin(x), amax(x), mean(x)); }) == 1);
    CHECK(kernels([&] { eval(amin(sum(abs(x(every, new_axis) - x), 2), 1)); }) == 1);

    const auto largest = amax(x, 1, keep);
    const auto square = matmul(x, transposed(x));
    y() = x / largest;
    eval(sum(square));
    CHECK_FALSE(has((largest * 2).source(), "for"));
    CHECK(kernels([&] { eval(square + 1); }) == 1);
    CHECK(largest(-1).to_host() == floats{1999});
}

TEST_CASE("an assignment that does not overlap takes no temporary") {
    const provider p = fresh_provider();
    const auto u = numbered(p, 100, 100);
    CHECK(commands_of(p, [&] { u += u * 2; }) == 1);
    CHECK(commands_of(p, [&] { u(cut(0, 50)) = u(cut(50)); }) == 1);
    CHECK(commands_of(p, [&] { u -= amin(u, 1, keep); }) == 1);
    const auto used = p.memory_report();
    CHECK(used.bytes + used.scratch_bytes == u.size() * sizeof(int));
    CHECK(u(0, cut(0, 2)).to_host() == ints{0, 3});
}

TEST_CASE("an expression of more arrays than a kernel can take is cut") {
    const provider p = fresh_provider();
    const std::function<expression<int>(int, int)> add_all = [&](int first, int count) -> expression<int> {
        if (count == 1) return p.filled(first, 3);
        return add_all(first, count / 2) + add_all(first + count / 2, count - count / 2);
    };
    CHECK(add_all(0, 256).to_host() == ints(3, 256 * 255 / 2));
}

TEST_CASE("many large results of one size are all kept for the next round") {
    const provider p(default_device());
    constexpr std::size_t results = 50, n = 1 << 14;
    for (int round = 0; round < 2; ++round) {
        std::vector<buffer<int>> all(results);
        for (buffer<int>& each : all) each = iota<int>(p, n) + round;
        all.clear();
        CHECK(p.memory_report().scratch_bytes == results * n * sizeof(int));
    }
    for (int small = 0; small < 10; ++small) eval(iota<int>(p, 1) + small);
    CHECK(p.memory_report().scratch_bytes == (results * n + 1) * sizeof(int));
}

TEST_SUITE_BEGIN("races");

TEST_CASE("rows are kept between reductions that are broadcast back") {
    for_each_plan([](const provider& p) {
        for (const std::size_t cols : {std::size_t{7}, std::size_t{1100}}) {
            constexpr std::size_t rows = 5;
            const ints host = noise(rows * cols, -50, 50);
            ints wanted;
            for (auto row = host.begin(); row != host.end(); row += static_cast<std::ptrdiff_t>(cols)) {
                const std::span own(row, cols);
                const int top = std::ranges::max(own);
                const int total = std::accumulate(own.begin(), own.end(), 0) - top * static_cast<int>(cols);
                for (const int each : own) wanted.push_back(each - top + total);
            }
            const auto x = p.upload(host, rows, cols);
            const auto below = x - amax(x, 1, keep);
            x() = below + sum(below, 1, keep);
            CHECK(x.to_host() == wanted);
        }
    });
}

TEST_CASE("columns are reduced in chunks, and ties go to the first") {
    for_each_plan([](const provider& p) {
        constexpr std::size_t rows = 1100, cols = 37;
        const ints host = noise(rows * cols, 0, 200);
        longs wanted(cols);
        for (std::size_t i = 0; i < host.size(); ++i)
            if (std::int64_t& best = wanted[i % cols]; host[i] > host[static_cast<std::size_t>(best) * cols + i % cols])
                best = static_cast<std::int64_t>(i / cols);
        CHECK(argmax(p.upload(host, rows, cols), 0).to_host() == wanted);
    });
}

TEST_CASE("a matrix meets its transpose in tiles") {
    for_each_plan([](const provider& p) {
        constexpr int n = 45;
        ints wanted;
        for (int i = 0; i < n * n; ++i) wanted.push_back((i / n - i % n) * (n - 1));
        const auto a = numbered(p, n, n);
        CHECK((a - transposed(a)).to_host() == wanted);
    });
}

TEST_SUITE_END();
