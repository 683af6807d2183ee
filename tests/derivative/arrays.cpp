// Gradients of expressions, assignments and algorithms.
#include "derivative.hpp"

#include <quoth/algorithm.hpp>

namespace {

struct star {
    double mass;
    int kind;
    double2 at;
};

}  // namespace

QUOTH_STRUCT(star, mass, kind, at);

namespace {

using matrix = buffer<double, 2>;
using complex = std::complex<double>;

template <class T = double, class... Extents>
auto blank(Extents... extents) {
    return default_provider().zeros<T>(extents...);
}

buffer<int> indices(const ints& all) { return default_provider().upload(all); }

void check_refused(const array_function& f, const words& parts) {
    refuses<trace_error>([&] { gradient(f, default_provider().upload(samples(12), 3, 4)); }, parts);
}

}  // namespace

TEST_CASE("functions of elements, broadcasts and views") {
    if (lacks(&device::has_double)) return;
    check_gradient([](matrix x) {
        return weighed(exp(x) / x(0) - pow(x, 2.0) * x(every, cut(1, 2)) + max(x, 0.6) + pow(x, x(2, 3)));
    });
    check_gradient([](matrix x) {
        return weighed(elementwise(
            [](val<double> a, val<double> b) {
                var<double> v = a;
                for (auto k : loop(5)) v = sin(v * b + k);
                return v + 0.0;
            },
            x, x(1)));
    });
    check_gradient([](matrix x) {
        const auto e = x * x;
        return weighed(transposed(e)(cut(3, 0, -2), new_axis)) + weighed(reshaped(e, 2, 6)(1, every(2))) +
               weighed(x(every(-1), every(3))) + weighed(x.reshape(12)(cut(1, 11, 3)));
    });
    for (const edge beyond : {edge::wrap, edge::zero, edge::clamp, edge::mirror})
        check_gradient([=](matrix x) { return weighed(shifted(x, 1, 2, beyond)); });
    check_gradient([](matrix x) {
        return weighed(concatenate(1, x, take(x * x, indices({3, 3, 9, 0}), 1), blank(3, 2)));
    });
}

TEST_CASE("reductions, running sums and products") {
    if (lacks(&device::has_double)) return;
    check_gradient([](matrix x) {
        return weighed(sum(x, 0) * mean(x, 1, keep)) + weighed(amax(x, 1)) + amin(x) + weighed(cumsum(x, 0));
    });
    check_gradient([](matrix x) { return weighed(prod(x, 1)) + weighed(variance(x, 0)) + stddev(x) + prod(x(0)); });
    check_gradient([](matrix x) { return weighed(matmul(x, transposed(x))) + weighed(matmul(x, x(0))); });
    check_gradient([](matrix x) { return weighed(matmul(reshaped(x, 2, 32, 32), x(cut(0, 32))) / 50); }, 64, 32);
    check_gradient([](matrix x) { return weighed(real(matmul(polar(x, x * 3), transposed(polar(1.0, x)))) / 9); }, 32,
                   32);
    check_gradient([](matrix x) {
        const auto a = sparse_matrix<double>::from_triplets(2, 3, indices({1, 0, 1, 1}), indices({2, 1, 0, 2}), x(0));
        const auto b = sparse_matrix<double>::from_csr(2, 4, indices({1, 2, 4}), indices({0, 3, 1, 3}), x(1));
        const auto out = blank(2);
        matmul(b, x(2), out);
        return weighed(matmul(a, x)) + weighed(out);
    });
}

TEST_CASE("a product with zeros, ties, and elements that are not selected") {
    const provider p = default_provider();
    const auto gradient_at = [&](const floats& at, auto f) { return get<1>(gradient(f, p.upload(at))).to_host(); };
    CHECK(gradient_at({2, 0, 3}, [](auto x) { return prod(x); }) == floats{0, 6, 0});
    CHECK(gradient_at({0, 0, 3}, [](auto x) { return prod(x); }) == floats{0, 0, 0});
    CHECK(gradient_at({1, 5, 5, 1}, [](auto x) { return amax(x) + 2 * amin(x); }) == floats{2, 1, 0, 0});
    CHECK(gradient_at({-1, 0, 4}, [](auto x) { return sum(sqrt(x)(cut(2))) + amax(log(abs(x))); }) ==
          floats{0, 0, 0.5F});
    floats rows(std::size_t{64} * 32, 1);
    rows[0] = NAN;
    const auto data = p.upload(rows, 64, 32);
    CHECK(get<1>(gradient([&](auto w) { return sum(cond(isnan(data(every, cut(0, 1))), 0.0F, matmul(data, w))); },
                          p.zeros<float>(32, 32)))
              .to_host() == floats(1024, 63));
}

TEST_CASE("Fourier transforms") {
    if (lacks(&device::has_double)) return;
    check_gradient([](matrix x) { return weighed(abs(fft(x, {0, 1}))) + weighed(imag(ifft(polar(x, x)))); });
    for (const int cols : {4, 5})
        check_gradient(
            [=](matrix x) {
                return weighed(irfft(rfft(x, {0, 1}) * rfft(x(0)), {1}, cols)) + weighed(arg(rfft(x)(every, 1)));
            },
            3, cols);
    check_gradient([](matrix x) {
        const auto half = blank<complex>(3, 3), whole = blank<complex>(3, 4);
        fft(x, whole), ifft(whole, whole, {0}), rfft(x, half);
        half *= whole(every, cut(1));
        irfft(half, x);
        return weighed(x);
    });
}

TEST_CASE("assignments, in place and in part, and transfers" * doctest::test_suite("races")) {
    if (lacks(&device::has_double)) return;
    check_gradient([](matrix x) {
        for (int step = 0; step < 3; ++step) x(every, cut(1, -1)) = x(every, cut(0, -2)) * sin(x(every, cut(2)));
        x(0) = x(1, 1);
        x *= x;
        const buffer kept = x + 1;
        x.region({0, 1}, {2, 2}).fill(0.5);
        x.slice(2, 1).write(doubles(4, 2));
        copy(kept.region({1, 0}, {2, 1}), x.region({0, 3}, {2, 1}));
        return weighed(x * kept);
    });
}

TEST_CASE("algorithms") {
    if (lacks(&device::has_double)) return;
    check_gradient([](matrix x) {
        const auto turned = blank(4, 3), product = blank(3, 3);
        const auto sums = blank(3), total = blank(1);
        transform(x, x, [](auto v) { return v * v; });
        transpose(x, turned), matmul(x, turned, product);
        inclusive_scan(x, x), exclusive_scan(turned, turned, 1.0, [](auto a, auto b) { return b + a; });
        reduce_axis(product, sums, 0, 0.0), reduce_into(mapped(std::multiplies<>{}, sums, sums), total, 0.0);
        return weighed(x) + weighed(turned) + weighed(total / 9);
    });
    check_gradient([](matrix x) {
        const auto at = indices({5, 0, 5, -1, 11, 99});
        const buffer picked = reshaped(x, 12)(cut(0, 6)) * 2;
        gather(x, at, picked), scatter(picked * picked, at, x, std::plus<>{}),
            scatter(picked, indices({1, 2, 3, 4, 20, 7}), x);
        return weighed(x) + weighed(picked);
    });
    check_gradient([](matrix x) {
        const buffer keys = x(0) + 0;
        const buffer best = x(every, cut(0, 2)) + 0;
        top_k(x, best, blank<int>(3, 2));
        sort_by_key(keys, zipped(x(1), x(2)), std::greater<>{}), sort(x(every, 0));
        return weighed(x) + weighed(keys) + weighed(best);
    });
}

TEST_CASE("arguments of any kind and type") {
    if (lacks(&device::has_double)) return;
    const provider p = default_provider();
    const auto all = p.upload(doubles{1, 2, 3, 4});
    const auto [y, part, doubled, whole] =
        gradient([](auto a, auto b, auto c) { return sum(a * a) + sum(b * b) + sum(c); }, all(every(2)), all * 2,
                 p.upload(ints{5}));
    CHECK(y.value() == 135);
    CHECK(
        (part.to_host() == doubles{2, 6} && doubled.to_host() == doubles{4, 8, 12, 16} && whole.to_host() == ints{0}));
    const star got = get<1>(gradient(
                                [](buffer<star> s) {
                                    field(s, &star::mass) *= field(s, &star::kind);
                                    return sum(field(s, &star::mass) * length(field(s, &star::at)));
                                },
                                p.upload(std::vector{star{2, 3, {3, 4}}})))
                         .to_host()[0];
    check_close({got.mass, static_cast<double>(got.kind), got.at.x, got.at.y}, {15, 0, 3.6, 4.8});
    CHECK(get<1>(gradient([](auto h) { return sum(h * h); }, p.upload(std::vector{half(1.5F)}))).to_host()[0] == 3);
    CHECK(get<1>(gradient([&](auto) { return sum(all); }, p.zeros<float>(0))).size() == 0);
    CHECK(get<1>(gradient([&](auto) { return sum(all); }, p.zeros<float>(2))).to_host() == floats{0, 0});
}

TEST_CASE("a gradient is a graph that fuses") {
    const auto x = default_provider().zeros<float>(64, 64);
    const std::string source = get<1>(gradient([](auto v) { return sum(tanh(2 * v + 1) * v); }, x)).source();
    CHECK_MESSAGE(occurrences(source, "kernel void") == 1, source);
}

TEST_CASE("what has no derivative is refused on a path, and only there") {
    if (lacks(&device::has_double)) return;
    const provider p = default_provider();
    check_refused([](matrix x) { return inclusive_scan(x, x, std::multiplies<>{}), sum(x); },
                  {"inclusive_scan with an operator that is no sum", "arrays.cpp", "custom_gradient"});
    check_refused([](matrix x) { return copy_if(x + 0, x, [](auto v) { return v > 0.5; }), sum(x); }, {"copy_if"});
    check_refused([](matrix x) { return sum(bit_cast<double>(bit_cast<std::int64_t>(x) + 1)); }, {"bit_cast"});
    check_refused([](matrix x) { return sum(real(x.as<complex>())); }, {"viewed as another type"});
    check_refused([&](matrix x) { return sum(p.upload((x * x).to_host())); }, {"goes to the host", "arrays.cpp"});
    check_refused([](matrix x) { return sum(x / sum(x).value()); }, {"goes to the host and comes back"});
    check_refused([](matrix x) { return sum(x / reduce(x, 0.0)); }, {"goes to the host and comes back"});
    check_refused([&](matrix x) { return copy(x + 1, x, on(p.queue())), sum(x); }, {"on(...)"});
    check_refused([](matrix x) { return sum(get<1>(gradient([](auto v) { return sum(v); }, x))); },
                  {"taken on the host"});
    check_gradient([&](matrix x) {
        const auto unused = blank(3, 4);
        inclusive_scan(x, unused, std::multiplies<>{});
        CHECK(sum(x).value() > 0);
        return weighed(take(x, argmax(unused, 0)) * 2) + sum(take(x, p.upload(ints{1})));
    });
    const auto through_host = custom_gradient([&](auto v) { return p.upload((v * v).to_host(), 3, 4); },
                                              [](auto dy, auto, auto v) { return 2 * v * dy; });
    check_gradient([&](matrix x) { return weighed(through_host(x + 1)); });
}
