// Past each limit the refusal names it, and the provider still works.
#include "shim.hpp"
#include "workspace.hpp"

#include <sys/resource.h>

namespace {

/// Stores to a private array of `count` ints, and reads it where the driver cannot foresee.
auto with_private_ints(int count) {
    return quote([count](_1D r, array<int> a) {
        private_array<int> own(count);
        own[a[r]] = 1;
        a[r] = own[a[r] / 2];
    });
}

void go_past_each_limit() {
    const provider p(default_device());
    const device& d = p.device();
    const auto data = p.zeros<int>(1 << 16);
    refuses<memory_error>([&] { p.alloc<char>(d.max_buffer + 1); }, {"the largest on " + d.name});
    refuses<memory_error>([&] { p.pinned<float>(std::size_t{1} << 62); }, {"the largest on"});
    refuses([&] { p.alloc<int>(std::size_t{1} << 32, std::size_t{1} << 32); }, {"2^63"});

    const auto stage = p.compile(quote([](_1D r, local_array<int> l, array<int> a) {
                            l[r.local_id()] = 3;
                            barrier();
                            a[r.global_id()] = l[0];
                        })).kernel;
    refuses([&] { stage(_1D(16, 16), local_memory<int>(d.local_memory / 4 + 1), data); }, {"of local memory"});
    refuses([&] { stage(_1D(16, 16), local_memory<int>(std::size_t{1} << 62), data); }, {"of local memory"});
    refuses([&] { stage(_1D(1 << 16, 1 << 16), local_memory<int>(16), data); }, {"a group of 65536"});
    refuses([&] { stage(_1D(std::size_t{1} << 32, 16), local_memory<int>(16), data); }, {"do not fit"});
    refuses([&] { stage(_1D(std::size_t{1} << 40, 16), local_memory<int>(16), data); }, {"2^31 - 1 groups"});
    refuses([&] { stage(_1D(17, 16), local_memory<int>(16), data); }, {"does not divide", "padded"});

    refuses<device_error>([&] { p.compile(with_private_ints(1 << 26)); }, {"of private memory", "512 KiB"});
    refuses<device_error>(
        [&] {
            p.compile(quote([](_1D r, array<int> a) {
                local_array<int> tile(1 << 26);
                tile[a[r]] = 1;
                a[r] = tile[0];
            }));
        },
        {"of local memory"});
    refuses<device_error>(
        [&] { p.compile(quote([](_1D r, val<std::array<int, 10'000>> table, array<int> a) { a[r] = table[a[r]]; })); },
        {"of arguments"});
    refuses<build_error>([&] { p.load_file("/dev/zero"); }, {"larger than 64 MiB"});
    refuses<build_error>([&] { p.load_binary(std::vector<unsigned char>(100, 7)); }, {"the binary"});

    stage(_1D(16, 16), local_memory<int>(16), data);
    CHECK(std::ranges::count(data.to_host(), 3) == 16);
}

}  // namespace

TEST_CASE("each refusal is made under a cap on time and memory") {
    CHECK(workspace()
              .child({},
                     [] {
                         const rlimit seconds{30, 30};
                         REQUIRE(setrlimit(RLIMIT_CPU, &seconds) == 0);
                         go_past_each_limit();
                         // Drivers reserve far more address space than they use, so the peak is checked instead.
                         rusage used{};
                         getrusage(RUSAGE_SELF, &used);
                         CHECK(used.ru_maxrss < 1 << 20);
                     })
              .succeeded()
              .empty());
}

TEST_CASE("a group shrinks until its private memory fits, where a full one would crash PoCL") {
    const provider p = default_provider();
    const auto kernel = p.compile(with_private_ints(1 << 15)).kernel;
    CHECK(kernel.info().private_bytes >= 1 << 17);
    ints a(64);
    kernel(_1D(64), a);
    CHECK(a == ints(64, 1));
    if (p.device().max_group_size >= 512) refuses([&] { kernel(_1D(64, 512), a); }, {"of private memory"});
}

TEST_CASE("temporaries, each call's arrays and values that outlive a barrier count as private memory") {
    using row = std::array<float, 2048>;
    const provider p = default_provider();
    const auto fill_and_pick = device_function("pick", [](val<int> i) {
        const private_array<int> own(512);
        own[i] = 1;
        barrier();
        return val<int>(own[i / 2]);
    });
    const auto exchange = p.compile(quote([](_1D r, array<row> x, array<row> y) { swap(x[r], y[r]); })).kernel;
    const auto calls = p.compile(quote([&](_1D r, array<int> a) {
                            for (int i = 0; i < 8; ++i) a[r] += fill_and_pick(a[r] & 1);
                        })).kernel;
    const auto carries = p.compile(quote([](_1D r, array<int> a) {
                              std::vector<val<int>> held;
                              held.reserve(300);
                              for (int i = 0; i < 300; ++i) held.push_back(a[(r.global_id() + i) % a.size()]);
                              barrier();
                              for (const val<int>& each : held) a[r] ^= each;
                          })).kernel;
    CHECK(exchange.info().private_bytes >= sizeof(row));
    CHECK(calls.info().private_bytes >= sizeof(int) * 8 * 512);

    const auto x = p.zeros<row>(1024), y = p.filled(row{5}, 1024);
    exchange(_1D(1024), x, y);
    CHECK(x.to_host().back()[0] == 5);
    if (p.device().type != device_type::cpu || p.device().max_group_size < 4096) return;
    refuses([&] { exchange(_1D(1024, 1024), x, y); }, {"of private memory"});
    refuses([&] { calls(_1D(1024, 1024), p.zeros<int>(1024)); }, {"of private memory"});
    refuses([&] { carries(_1D(4096, 4096), p.zeros<int>(4096)); }, {"of private memory"});
}

TEST_CASE("a full device refuses more, after giving its scratch back") {
    CHECK(workspace()
              .child({},
                     [] {
                         shim::disguise(0, CL_DEVICE_GLOBAL_MEM_SIZE, shim::bytes_of(cl_ulong{1} << 20));
                         const provider p(default_device());
                         const auto half = p.zeros<char>(512, 1024);
                         half.region({0, 0}, {2, 2}).fill(1);
                         CHECK(p.memory_report().scratch_bytes > 0);
                         const auto rest = p.alloc<char>(512, 1024);
                         CHECK(p.memory_report().scratch_bytes == 0);
                         refuses<memory_error>([&] { p.alloc<char>(1); }, {"1024 KiB are in use", "memory_report"});
                         rest.release();
                         CHECK(p.filled('x', 1).to_host()[0] == 'x');
                     })
              .succeeded()
              .empty());
}
