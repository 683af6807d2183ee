// Gradients through launches.
#include "derivative.hpp"

namespace {

struct bead {
    double at;
    int kind;
    double speed;
};

}  // namespace

QUOTH_STRUCT(bead, at, kind, speed);

namespace {

using matrix = buffer<double, 2>;
using grid = array<double, 2>;
using const_grid = array<const double, 2>;

template <class Body>
auto kernel_of(Body body) {
    return default_provider().compile(quote(body)).kernel;
}

void check_refused(const array_function& f, const words& parts) {
    refuses<trace_error>([&] { gradient(f, default_provider().upload(samples(12), 3, 4)); }, parts);
}

/// The most memory that is held while `steps` of a field are taken, in stretches, and then gone back over.
std::pair<std::size_t, floats> states_held(int steps, int stretch, bool is_linear, bool by_launch = true) {
    const provider p(default_device());
    constexpr std::size_t n = 4096;
    const auto step = p.compile(quote([&](_1D r, array<const float> u, array<float> next) {
                           const val<float> left = u[(r.global_id() + 1) % u.size()];
                           next[r] = 0.5F * u[r] + 0.5F * (is_linear ? left : sin(left));
                       })).kernel;
    std::size_t most = 0;
    const auto note = [&] { most = std::max(most, p.memory_report().bytes / (n * sizeof(float))); };
    const auto watched = custom_gradient([](auto u) { return u; }, [&](auto dy, auto, auto) { return note(), dy; });
    const auto [y, g] = gradient(
        [&](buffer<float> u) {
            auto next = p.alloc<float>(n);
            for (int first = 0; first < steps; first += stretch) {
                const auto some_steps = [&] {
                    for (int k = 0; k < stretch; ++k, std::swap(u, next))
                        by_launch ? step(auto_range, u, next)
                                  : static_cast<void>(next() = 0.5F * u + 0.5F * sin(shifted(u, 0, -1)));
                    if (first == 0) u() = watched(u + 0);
                };
                stretch == steps ? some_steps() : checkpoint(some_steps);
            }
            note();
            return sum(u * u);
        },
        p.filled(0.5F, n));
    return {most, g.to_host()};
}

}  // namespace

TEST_CASE("kernels that read anywhere, overwrite, add atomically and sum over groups" * doctest::test_suite("races")) {
    if (lacks(&device::has_double) || lacks(&device::has_atomics64)) return;
    const provider p = default_provider();
    const auto blur = kernel_of([](_2D r, val<double> k, const_grid in, array<const double> weights, grid out) {
        const val<int> j = r.global_id(1);
        if_(j == 0, [] { return_(); });
        var<double> total = 0;
        for (auto row : loop(in.extent(0))) total += weights[row] * sin(in(row, j - 1) * in[r]);
        out[r] = k * total;
    });
    check_gradient([&](matrix x) {
        const buffer out = x * 2;
        blur(auto_range, 0.5, x, doubles{1, 2, 3}, out);
        const buffer again = out + 0;
        blur.bind(auto_range, 0.25, out, x(every, 1), again)();
        return weighed(again);
    });
    const auto totals = kernel_of([](_1D r, array<const double> in, array<double> bins, array<double> shares) {
        const val<double> x = in[r], total = group_reduce(x * x, std::plus<>{});
        atomic_add(bins[r.global_id() % 2], sin(x));
        atomic_sub(bins[2], total);
        shares[r] = x / total;
    });
    check_gradient([&](matrix x) {
        const buffer bins = x(0) * 1;
        const auto shares = p.zeros<double>(12);
        totals(_1D(12, 4), x.reshape(12), bins, shares);
        return weighed(bins) + weighed(shares);
    });
}

TEST_CASE("an element that is read twice gets both shares") {
    if (lacks(&device::has_double) || lacks(&device::has_atomics64)) return;
    const auto twice = kernel_of([](_1D r, array<const double> in, array<double> out) {
        const val<int> next = (r.global_id() + 1) % in.size();
        const val<double> unused = in[next], tested = in[r];
        out[r] = cond(tested > unused, in[r] * in[next], 3 * in[r]) + 5 * in[next];
    });
    const auto [y, g] = gradient(
        [&](const buffer<double>& x) {
            const auto out = default_provider().alloc<double>(2);
            twice(auto_range, x, out);
            return sum(out);
        },
        default_provider().upload(doubles{2, 7}));
    CHECK(y.value() == 3 * 2 + 5 * 7 + 7 * 2 + 5 * 2);
    CHECK(g.to_host() == doubles{3 + 7 + 5, 5 + 2});
}

TEST_CASE("a kernel may read what it has written itself" * doctest::test_suite("races")) {
    if (lacks(&device::has_double) || lacks(&device::has_atomics64)) return;
    const auto twice = kernel_of([](_2D r, const_grid in, grid out) {
        out[r] = sin(in[r]);
        out[r] *= in[r];
    });
    check_gradient([&](matrix x) { return twice(auto_range, x, x), weighed(x); });
    const auto sweep = kernel_of([](_1D r, grid a) {
        for ([[maybe_unused]] auto pass : loop(2 + r.global_id()))
            for (auto j : loop(1, a.extent(1)))
                a(r.global_id(), j) = sin(a(r.global_id(), j - 1) * a(r.global_id(), j) + 1);
    });
    check_gradient([&](matrix x) { return sweep(_1D(3), x), weighed(x); }, 3, 40);
}

TEST_CASE("structs, views with gaps, and items that all store one value") {
    if (lacks(&device::has_double) || lacks(&device::has_atomics64)) return;
    const provider p = default_provider();
    const auto move = kernel_of(
        [](_1D r, array<bead> all, array<const double> force) { all[r].at += all[r].speed * force[r] * force[0]; });
    const auto spread = kernel_of([](_2D, const_grid in, grid out) { out(0, 0) = in(1, 1) * in(0, 1); });
    check_gradient([&](matrix x) {
        const auto beads = p.zeros<bead>(3);
        field(beads, &bead::at) = x(every, 0), field(beads, &bead::speed) = x(every, 1);
        move(auto_range, beads, x(every, 2));
        spread(auto_range, x(every, cut(2)), x(every, cut(0, 2)));
        return weighed(field(beads, &bead::at)) + weighed(x);
    });
}

TEST_CASE("only what the way back needs is kept, and a checkpoint keeps less") {
    CHECK(states_held(100, 100, true).first <= 8);
    const auto [all_states, wanted] = states_held(100, 100, false);
    CHECK(all_states >= 100);
    for (const bool by_launch : {true, false}) {
        const auto [few_states, got] = states_held(100, 10, false, by_launch);
        CHECK(few_states <= 25);
        check_close({got.begin(), got.begin() + 9}, {wanted.begin(), wanted.begin() + 9}, 1e-5);
    }
}

TEST_CASE("running out of memory names checkpoint") {
    const provider p = default_provider();
    const auto too_much = [&](buffer<float> x) { return sum(eval(x * iota<float>(p, p.device().max_buffer))); };
    refuses<memory_error>([&] { gradient(too_much, p.zeros<float>(1)); }, {"checkpoint", "launches.cpp"});
}

TEST_CASE("launches that have no derivative are refused by name") {
    if (lacks(&device::has_double) || lacks(&device::has_atomics64)) return;
    const provider p = default_provider();
    const auto through = [&](auto body) {
        return [kernel = p.compile(quote("step", body)).kernel, p](matrix x) {
            const auto out = p.zeros<double>(12);
            kernel(_1D(12, 4), x.reshape(12), out, p.zeros<int>(1));
            return sum(out);
        };
    };
    check_refused(through([](_1D r, array<const double> in, array<double> out, array<int>) {
                      const local_array<double> tile(4);
                      tile[r.local_id()] = in[r];
                      barrier();
                      out[r] = tile[3 - r.local_id()];
                  }),
                  {"local memory", "kernel \"step\"", "launches.cpp", "custom_gradient"});
    check_refused(through([](_1D r, array<const double> in, array<double> out, array<int>) {
                      out[r] = group_inclusive_scan(in[r], std::plus<>{});
                  }),
                  {"group operation"});
    check_refused(
        through([](_1D r, array<const double> in, array<double> out, array<int>) { atomic_max(out[0], in[r]); }),
        {"atomic operation that is no addition"});
    check_refused(through([](_1D r, array<const double> in, array<double> out, array<int> count) {
                      out[atomic_add(count[0], 1)] = in[r];
                  }),
                  {"value that an atomic operation returns"});
    const auto loaded =
        p.load_source("kernel void square(global double* a) { a[get_global_id(0)] *= a[get_global_id(0)]; }")
            .kernel<_1D, array<double>>("square")
            .kernel;
    check_refused([&](matrix x) { return loaded(_1D(12), x.reshape(12)), sum(x); }, {"loaded kernel \"square\""});
    const auto square = custom_gradient(
        [&](auto v) {
            buffer twin = v;
            loaded(_1D(12), twin);
            return twin;
        },
        [](auto dy, auto, auto v) { return 2 * v * dy; });
    check_gradient([&](matrix x) { return weighed(square(x.reshape(12))); });
}
