// What all the algorithms have in common: views, refusals, queues and costs.
#include "shapes.hpp"

#include "runtime/device/state.hpp"

#include <quoth/algorithm.hpp>

#include <unistd.h>

#include <cstdio>

namespace {

int global_step = 1;

/// What `work` writes to stderr.
std::string stderr_of(const std::function<void()>& work) {
    std::FILE* file = std::tmpfile();
    const int original = dup(STDERR_FILENO);
    dup2(fileno(file), STDERR_FILENO);
    work();
    dup2(original, STDERR_FILENO);
    close(original);
    std::string text(4096, '\0');
    std::rewind(file);
    text.resize(std::fread(text.data(), 1, text.size(), file));
    std::fclose(file);
    return text;
}

std::vector<cl_mem> scratch_of(const provider& p) {
    std::vector<cl_mem> blocks;
    for (const detail::scratch_block& each : p.state()->scratch) blocks.push_back(each.memory());
    std::ranges::sort(blocks);
    return blocks;
}

}  // namespace

TEST_CASE("a chain of views is one kernel") {
    const provider p = default_provider();
    const auto table = p.upload(ints{1, 2, 3, 4}, 2, 2), out = p.alloc<int>(2, 2);
    const auto total = p.alloc<int>(1);
    reduce_into(iota<int>(p, 100), total, 0);
    const auto looked_up = mapped([](auto i, auto t, auto sum, auto k) { return t(1 - i / 2, i % 2) + sum * k; },
                                  iota<int>(p, 4), whole(table), broadcast(total), broadcast(2));
    const profiler timing(p);
    transform(mapped(std::plus<>{}, looked_up, table), out, std::negate<>{});
    const profile rows = timing.report();
    REQUIRE(rows.size() == 1);
    CHECK(rows[0].count == 1);
    CHECK(out.to_host() == ints{-9904, -9906, -9904, -9906});
}

TEST_CASE("copy converts, works in place, and takes regions that overlap") {
    const provider p = default_provider();
    const auto grid = p.alloc<int>(3, 4), corner = p.alloc<int>(2, 2);
    copy(iota<float>(p, 12), grid);
    transform(grid, grid, [](auto x) { return x + 1; });
    copy(grid.region({1, 2}, {2, 2}), corner);
    CHECK(corner.to_host() == ints{7, 8, 11, 12});
    copy(grid.region({0, 0}, {2, 3}), grid.region({1, 1}, {2, 3}));
    CHECK(grid.to_host() == ints{1, 2, 3, 4, 5, 1, 2, 3, 9, 5, 6, 7});
}

TEST_CASE("a lambda that reads other values is another kernel, and a line that keeps doing so is warned once") {
    const provider p = default_provider();
    const auto data = p.zeros<int>(1);
    for (global_step = 1; global_step <= 2; ++global_step)
        transform(data, data, [](auto x) { return x + global_step; });
    CHECK(data.to_host()[0] == 3);
    const std::string said = stderr_of([&] {
        for (int k = 1; k <= 10; ++k) transform(data, data, [k](auto x) { return x + k; });
        for (int k = 1; k <= 10; ++k) copy(mapped(std::plus<>{}, data, broadcast(k)), data);
    });
    CHECK(data.to_host()[0] == 113);
    CHECK(has(said, "calls.cpp"));
    CHECK(has(said, "broadcast"));
    CHECK(std::ranges::count(said, '\n') == 1);
}

TEST_CASE("mismatches, mixed providers and overlaps are refused before anything is written") {
    const provider p = default_provider(), other(p.device());
    const auto a = p.filled(1, 6), b = p.filled(2, 6), foreign = other.zeros<int>(6);
    const auto refused = [](const std::function<void()>& call, const char* words) {
        const std::string message = message_of<argument_error>(call);
        return has(message, words) && has(message, "calls.cpp");
    };
    CHECK(refused([&] { copy(iota<int>(p, 5), b); }, "the input is 5 but the output is 6"));
    CHECK(refused([&] { copy(a.reshape(2, 3), b.reshape(3, 2)); }, "2 x 3"));
    CHECK(refused([&] { mapped(std::plus<>{}, a, b.slice(0, 2)); }, "one input is 6 and another is 2"));
    CHECK(refused([&] { mapped(std::plus<>{}, a, foreign); }, "providers"));
    CHECK(refused([&] { broadcast(a); }, "6 elements"));
    CHECK(refused([&] { inclusive_scan(foreign, b); }, "providers"));
    CHECK(refused([&] { inclusive_scan(b.slice(0, 5), b.slice(1, 5)); }, "overlaps"));
    CHECK(refused([&] { copy(mapped([](auto i, auto all) { return all[5 - i]; }, iota<int>(p, 6), whole(b)), b); },
                  "overlaps"));
    CHECK(refused([&] { copy_if(b, b, [](auto x) { return x > 0; }); }, "overlaps"));
    CHECK(refused([&] { reduce_into(a, b, 0); }, "6 elements"));
    CHECK(refused([&] { reduce_axis(a.reshape(2, 3), b.slice(0, 3), 1, 0); }, "the result is 2"));
    CHECK(refused([&] { reduce_axis(a.reshape(2, 3), b.slice(0, 3), 2, 0); }, "no axis 2"));
    CHECK(refused([&] { histogram(b, b); }, "overlaps"));
    CHECK(refused([&] { sort_by_key(a, b.slice(0, 5)); }, "6 keys but 5 values"));
    CHECK(refused([&] { sort_by_key(b, b); }, "overlaps"));
    CHECK(refused([&] { transpose(a.reshape(2, 3), b.reshape(2, 3)); }, "the result is 3 x 2"));
    CHECK(refused([&] { permute(a.reshape(2, 3), b.reshape(2, 3), {0, 0}); }, "axes"));
    CHECK(refused([&] { matmul(a.reshape(2, 3), a.reshape(2, 3), b.reshape(2, 3)); }, "2 x 3 times 2 x 3"));
    CHECK(b.to_host() == ints(6, 2));
}

TEST_CASE("algorithms go to any queue, after events") {
    const provider p = default_provider();
    const queue q = p.make_queue({.out_of_order = true});
    const auto data = p.zeros<int>(100'000);
    const event gate = p.make_event();
    const event filled = data.fill(1, on(q, {gate}));
    const event scanned = inclusive_scan(data, data, on(q, {filled}));
    const event sorted = sort(data, std::greater<>{}, on(q, {scanned}));
    CHECK(!sorted.done());
    gate.signal();
    CHECK(reduce(data.slice(0, 2), 0, on(q, {sorted})) == 199'999);
}

TEST_CASE("a second call builds nothing and allocates nothing, and scratch is within its bounds") {
    const std::size_t n = 1 << 22, bytes = n * sizeof(int), spare = 1 << 20;
    for_each_shape([&](const provider& p) {
        const auto data = p.upload(noise(n, -9, 9)), out = p.alloc<int>(n);
        const auto scratch_for = [&](const std::function<void(buffer<int>)>& call) {
            p.state()->scratch.clear();
            call(data);
            const std::vector<cl_mem> blocks = scratch_of(p);
            const std::size_t programs = p.state()->programs.size();
            call(data);
            call(data.slice(1, n - 2));
            CHECK(scratch_of(p) == blocks);
            CHECK(p.state()->programs.size() == programs);
            return p.memory_report().scratch_bytes;
        };
        CHECK(scratch_for([](buffer<int> in) { reduce(in, 0, [](auto a, auto b) { return max(a, b); }); }) <=
              bytes / 100 + spare);
        CHECK(scratch_for([&](buffer<int> in) { inclusive_scan(in, out.slice(0, in.size())); }) <= bytes / 100 + spare);
        CHECK(scratch_for([](buffer<int> in) { sort(in); }) <= bytes * 6 / 5 + spare);
    });
}
