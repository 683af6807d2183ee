// What drivers do that their specification does not lead one to expect.
#include "runtime/device/driver.hpp"
#include "runtime/program/negations.hpp"
#include "shim.hpp"
#include "workspace.hpp"

#include <quoth/codegen/detail/codegen.hpp>

#include <sched.h>

#include <iostream>
#include <utility>

TEST_CASE("a GPU wins wherever it is listed, and each order sorts by its own measure") {
    if (lacks_pocl()) return;
    CHECK(workspace()
              .child({"POCL_DEVICES=pthread pthread pthread", "QUOTH_DEVICE="},
                     [] {
                         shim::disguise(0, CL_DEVICE_MAX_COMPUTE_UNITS, shim::bytes_of<cl_uint>(100'000));
                         shim::disguise(1, CL_DEVICE_MAX_CLOCK_FREQUENCY, shim::bytes_of<cl_uint>(100'000));
                         shim::disguise(1, CL_DEVICE_GLOBAL_MEM_SIZE, shim::bytes_of(cl_ulong{1} << 50));
                         shim::disguise(2, CL_DEVICE_TYPE, shim::bytes_of<cl_device_type>(CL_DEVICE_TYPE_GPU));
                         CHECK(default_device().type == device_type::gpu);
                         CHECK(!provider().is_fallback());
                         CHECK(devices({.platform = "Portable*"}).at(0).type == device_type::gpu);
                         CHECK(provider({.sort_by = device_order::cores}).device().cores == 100'000);
                         CHECK(devices({.sort_by = device_order::clock}).at(0).clock == 100'000);
                         CHECK(devices({.sort_by = device_order::memory}).at(0).memory == std::size_t{1} << 50);
                     })
              .succeeded()
              .empty());
}

TEST_CASE("a kernel that needs what the device lacks is refused by name") {
    CHECK(workspace()
              .child({},
                     [] {
                         shim::disguise(0, CL_DEVICE_EXTENSIONS, std::string("cl_khr_icd\0", 11));
                         const provider p(default_device());
                         refuses<device_error>(
                             [&] { p.compile(quote([](_1D, array<float> a) { a[0] = cast<float>(a[0] * 0.1); })); },
                             {"cl_khr_fp64", "0.5f"});
                         refuses<device_error>(
                             [&] { p.compile(quote([](_1D, array<std::int64_t> a) { atomic_add(a[0], 1); })); },
                             {"64-bit atomics"});
                         CHECK(with_precision(p, []<class Real>() { return sizeof(Real); }) == 4);
                     })
              .succeeded()
              .empty());
}

TEST_CASE("division and square root are rounded as the host's, and contraction can be turned off") {
    const provider p = default_provider();
    std::mt19937 random(1);
    floats a(2048), b(a.size()), quotients(a.size()), roots(a.size()), sums(a.size());
    for (floats* each : {&a, &b})
        std::ranges::generate(*each, [&] { return std::uniform_real_distribution(1.0F, 9.0F)(random); });
    const auto kernel = p.compile(quote([](_1D r, array<const float> x, array<const float> y, out_array<float> quotient,
                                           out_array<float> root, out_array<float> sum) {
                                      quotient[r] = x[r] / y[r];
                                      root[r] = sqrt(x[r]);
                                      sum[r] = x[r] * y[r] - 20.0F;
                                  }),
                                  {.contract = false})
                            .kernel;
    kernel(auto_range, a, b, quotients, roots, sums);
    std::size_t misrounded = 0, fused = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
        const volatile float product = a[i] * b[i];
        misrounded += quotients[i] != a[i] / b[i] || roots[i] != std::sqrt(a[i]) ? 1U : 0U;
        fused += sums[i] != product - 20.0F ? 1U : 0U;
    }
    CHECK(fused == 0);
    if ((opencl::native(p.device()).getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0)
        CHECK(misrounded == 0);
    else
        report_skipped("rounding, for the device lacks CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT");
}

TEST_CASE("programs are OpenCL C 1.2, whatever the driver prefers") {
    ints version(1);
    default_provider()
        .load_source("kernel void k(global int* a) { a[0] = __OPENCL_C_VERSION__; }")
        .kernel<_1D, array<int>>("k")
        .kernel(_1D(1), version);
    CHECK(version[0] == 120);
}

TEST_CASE("the range's size is an argument, since NVIDIA's get_global_size is wrong past 2^32") {
    const auto kernel = default_provider()
                            .compile(quote([](_1D r, array<std::int64_t> a) { a[r] = r.global_size<std::int64_t>(); }))
                            .kernel;
    std::vector<std::int64_t> sizes(3);
    kernel(_1D(3), sizes);
    CHECK(sizes[2] == 3);
    CHECK(!has(kernel.source(), "get_global_size"));
}

TEST_CASE("a loaded kernel keeps a name that PoCL changes") {
    const program loaded = default_provider().load_source("kernel void dot(global int* a) { a[0] = 1; }");
    ints a(1);
    loaded.kernel<_1D, array<int>>("dot").kernel(_1D(1), a);
    CHECK(a[0] == 1);
    CHECK(loaded.kernels().at(0).name == "dot");
}

TEST_CASE("a kernel may have no parameters, which NVIDIA cannot describe") {
    const program loaded =
        default_provider().load_source("kernel void idle() {} kernel void k(global int* a) { a[0] = 1; }");
    loaded.kernel<_1D>("idle").kernel(_1D(1));
    ints a(1);
    loaded.kernel<_1D, array<int>>("k").kernel(_1D(1), a);
    CHECK(a[0] == 1);
    default_provider().compile(quote([](_1D) { barrier(); })).kernel(_1D(1));
}

TEST_CASE("an empty local array is passed") {
    ints a{5};
    default_provider()
        .compile(quote([](_1D, local_array<int> l, array<int> out) { out[0] = l.size(); }))
        .kernel(_1D(1), local_memory<int>(0), a);
    CHECK(a[0] == 0);
}

TEST_CASE("ranges of many sizes use one size of group, since PoCL compiles for each") {
    const provider p = default_provider();
    const auto add = p.compile(increment()).kernel;
    const auto data = p.zeros<int>(4000);
    shim::group_sizes();
    for (int n = 1; n <= 60; ++n) add(_1D(n * 61), data);
    const std::set<std::size_t> sizes = shim::group_sizes();
    CHECK(sizes.size() == 1);
    CHECK(!sizes.contains(0));
    CHECK(data.to_host()[0] == 60);
}

TEST_CASE("finishing waits for commands that are flushed already, as Rusticl's clFinish does not") {
    const provider p = default_provider();
    const queue q = p.make_queue();
    const auto data = p.alloc<int>(1 << 20);
    for (int round = 1; round <= 4; ++round) {
        data.fill(round, on(q));
        const event last = data.fill(-round, on(q));
        round % 2 == 0 ? q.finish() : p.finish();
        CHECK(last.done());
    }
}

TEST_CASE("the library makes no user events, which hang Oclgrind") {
    const provider p = default_provider();
    const queue q = p.make_queue({.out_of_order = true});
    ints host{1};
    const shim::call_counts calls = shim::calls_of([&] {
        p.compile(increment(), {.checked = true}).kernel(_1D(1), host, on(q, {p.alloc<int>(0).fill(0, on(q))})).wait();
    });
    CHECK(host[0] == 2);
    CHECK(!calls.contains("clCreateUserEvent"));
}

/// As a struct of their own, `list` to `small` would have the same size, and their padding elsewhere.
struct shifting {
    std::int64_t first;
    int touched;
    std::array<int, 2> list;
    int2 lanes;
    std::int16_t small;
    int also_touched;
    bool operator==(const shifting&) const = default;
};
QUOTH_STRUCT(shifting, first, touched, list, lanes, small, also_touched);

TEST_CASE("a copy of a padded struct keeps every member, also with its padding declared") {
    const shifting start{1, 2, {3, 4}, {-5, -6}, -7, 8};
    const auto quoted = quote("copies", [&](_1D, array<shifting> a) {
        var<shifting> x = a[0];
        x.touched *= x.touched, x.also_touched *= x.also_touched;
        a[1] = x;
        a[2] = make<shifting>(x.first, x.touched, x.list, x.lanes, x.small, 64);
        a[3] = constant_array<shifting>{shifting{}, start}[x.first];
    });
    const shifting squared{1, 4, {3, 4}, {-5, -6}, -7, 64};
    const std::vector wanted{start, squared, squared, start};
    const provider p = default_provider();
    std::vector<shifting> got{start, {}, {}, {}};
    p.compile(quoted).kernel(_1D(1), got);
    CHECK(got == wanted);

    const detail::codegen::target affected{.quirks = {.moves_padding_in_copies = true}};
    const std::string source = detail::codegen::generate(*quoted.kernel(), affected).source;
    says(source, {"list;\n    uchar padding[4];\n    int2 lanes;\n    short small;\n    uchar padding_2[2];"});
    got = {start, {}, {}, {}};
    p.load_source(source).kernel<_1D, array<shifting>>("copies").kernel(_1D(1), got);
    CHECK(got == wanted);

    const auto plain = quote([](_1D, array<std::pair<char, std::int64_t>> a) { a[1] = a[0]; });
    CHECK(!has(detail::codegen::generate(*plain.kernel(), affected).source, "padding"));
}

TEST_CASE("the least and the greatest of several integers keep their negations") {
    ints a{5, -7, 3, 9}, got(4);
    default_provider()
        .compile(quote([](_1D, array<const int> x, out_array<int> out) {
            out[0] = min(min(-x[0], x[2]), x[3]);
            out[1] = max(max(-x[3], -x[2]), x[1]);
            var<int> highest = x[1], debt;
            for (auto k : loop(4).unroll()) {
                debt -= x[k];
                highest = cond(debt > highest, debt, highest);
            }
            out[2] = highest;
            out[3] = max(max(x[1], x[1] * -1), x[0]);
        }))
        .kernel(_1D(1), a, got);
    CHECK(got == ints{-5, -3, 2, 7});
}

TEST_CASE("only the negations that an extreme may take are spelled anew in assembly") {
    const std::string used = "\tneg.s32 \t%r1, %r9;\n", apart = "\tneg.s32 \t%r2, %r9;\n",
                      rest = "\tmax.s32 \t%r3, %r1, %r21;\n\tadd.s32 \t%r4, %r2, 1;\n";
    CHECK(detail::with_safe_negations(used + apart + rest).value() ==
          "\tnot.b32 %r1, %r9; add.s32 %r1, %r1, 1;\n" + apart + rest);
    CHECK(!detail::with_safe_negations(apart + rest));
}

TEST_CASE("the last rounds of a vectorised loop over bytes have the right counter") {
    using bytes = std::vector<std::uint8_t>;
    const auto copy = default_provider().compile(
        quote([](_1D, array<const std::uint8_t> from, val<int> last, val<int> n, array<std::uint8_t> to) {
            for (auto i : loop(n)) to[i] = from[min(max(i, 0), last)];
        }));
    for (const int n : {60, 300, 380, 1000}) {
        bytes from(static_cast<std::size_t>(n)), to(from.size());
        for (std::size_t i = 0; i < from.size(); ++i) from[i] = static_cast<std::uint8_t>(i % 251);
        copy.kernel(_1D(1), from, n - 1, n, to);
        CHECK_MESSAGE(to == from, n);
    }
}

TEST_CASE("a loop whose index wraps round loses no update") {
    constexpr int rounds = 40, ways = 6;
    const auto add_round = device_function("add_round", [](array<int> ring, val<int> k) { ring[k & 3] += k; });
    const auto quoted = quote([&](_1D, array<int> a, val<int> n) {
        for (auto k : loop(n)) a[k % 4] += k;
        for (auto k : loop(n).unroll(2)) a[k & 3] += k;
        for (auto k : loop(n)) add_round(a, k);
        var<int> j;
        while_([&] { return j < n; }, [&] { a[j % 4] += j, ++j; });
        private_array<int> own(4);
        var<int4> lanes;
        for (auto k : loop(n)) own[k % 4] += k;
        for (auto k : loop(n)) lanes[k % 4] += k;
        for (auto k : loop(4)) a[k] += own[k] + lanes[k];
    });
    ints got(4), wanted(4);
    for (int k = 0; k < rounds; ++k) wanted[static_cast<std::size_t>(k % 4)] += ways * k;
    default_provider().compile(quoted).kernel(_1D(1), got, rounds);
    CHECK(got == wanted);

    const detail::codegen::target affected{.quirks = {.misvectorises_loops = true}};
    CHECK(has(detail::codegen::generate(*quoted.kernel(), affected).source, "vectorize(disable)"));
    CHECK(!has(quoted.source(), "vectorize(disable)"));
}

TEST_CASE("a loop that keeps only its last round's value builds") {
    std::vector<float> got{0, 0};
    default_provider()
        .compile(quote([](_1D, array<float> a, val<int> n) {
            var<float> last;
            for (auto k : loop(n)) last = tanh(0.1F * cast<float>(k)) + sin(a[1]);
            a[0] = last;
        }))
        .kernel(_1D(1), got, 40);
    CHECK(got[0] == doctest::Approx(std::tanh(3.9)));
}

TEST_CASE("a driver whose threads crowd gets a core for each, unless the user has chosen") {
    const auto confined_threads = [](const std::string& setting) {
        const auto list = [] {
            const provider p(default_device());
            for (const fs::directory_entry& each : fs::directory_iterator("/proc/self/task")) {
                cpu_set_t cores{};
                REQUIRE(sched_getaffinity(std::stoi(each.path().filename()), sizeof cores, &cores) == 0);
                for (std::size_t core = 0; core < CPU_SETSIZE && CPU_COUNT(&cores) == 1; ++core)
                    if (CPU_ISSET(core, &cores)) std::cout << "core " << core << ";";
            }
        };
        return workspace().child({setting}, list).succeeded();
    };
    cpu_set_t own{};
    REQUIRE(sched_getaffinity(0, sizeof own, &own) == 0);
    const device on = default_device();
    if (!on.state().quirks.crowds_its_threads || on.cores < 2 || std::cmp_not_equal(CPU_COUNT(&own), on.cores))
        return report_skipped("the driver's threads are left as they are");
    const std::string spread = confined_threads("POCL_AFFINITY=");
    for (std::size_t core = 0; core < CPU_SETSIZE; ++core)
        if (CPU_ISSET(core, &own)) CHECK(occurrences(spread, "core " + std::to_string(core) + ";") == 1);
    CHECK(!has(confined_threads("POCL_AFFINITY=0"), "core "));
}
