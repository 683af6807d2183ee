// `std::optional` and `std::variant`.
#include "probe.hpp"

struct ring {
    float radius;
    bool operator==(const ring&) const = default;
};
struct slab {
    std::int8_t depth;
    std::int64_t area;
    bool operator==(const slab&) const = default;
};
struct nothing_at_all {
    bool operator==(const nothing_at_all&) const = default;
};
enum class tone : int { dark, light };
QUOTH_STRUCT(ring, radius);
QUOTH_STRUCT(slab, depth, area);
QUOTH_STRUCT(nothing_at_all);

using maybe = std::optional<int>;
using solid = std::variant<nothing_at_all, ring, slab, float4, int, tone>;

struct labelled {
    std::uint8_t before;
    std::optional<std::variant<std::monostate, std::optional<half>, std::pair<bool, solid>>> deep;
    std::uint8_t behind;
    bool operator==(const labelled&) const = default;
};
QUOTH_STRUCT(labelled, before, deep, behind);

namespace {

const std::vector<solid>& each_solid() {
    static const std::vector<solid> all{nothing_at_all{},   ring{2}, slab{-3, 1LL << 40},
                                        float4{1, 2, 3, 4}, 5,       tone::light};
    return all;
}

template <class Body>
std::string checked_failure(Body body) {
    std::vector<solid> solids{ring{1}};
    std::vector<maybe> maybes{std::nullopt};
    ints out{0};
    return message_of<kernel_error>(
        [&] { default_provider().compile(quote(body), {.checked = true}).kernel(_1D(1), solids, maybes, out); });
}

}  // namespace

TEST_CASE("an optional is read, assigned and converted as in C++") {
    probe::run([](probe& on) {
        const val<maybe> some = on.given(maybe(4)), none = on.given(maybe());
        on.equal(some.has_value(), true);
        on.equal(!none, true);
        on.equal(*some + some.value(), 8);
        on.equal(some.value_or(9), 4);
        on.equal(none.value_or(*some * 2.5F), 10);
        on.equal(none == std::nullopt && std::nullopt != some, true);
        on.equal(cond(none, some, std::nullopt), maybe());
        on.equal(cond(some, *some + 1, std::nullopt), maybe(5));
        on.equal(cond(some, 7, none), maybe(7));
        on.equal(val<std::optional<float>>(some), std::optional(4.0F));
        on.equal(val<std::optional<float>>(none), std::optional<float>());
        on.equal(val<std::optional<maybe>>(none), std::optional<maybe>(maybe()));

        var<maybe> held;
        on.equal<maybe>(held, std::nullopt);
        held = *some;
        const auto before = *held;
        *held += 3;
        on.equal<maybe>(held, 7);
        on.equal<int>(before, 4);
        if_(held, [&] { held.reset(); });
        on.equal<maybe>(held, std::nullopt);

        var<std::optional<slab>> part = on.given(slab{1, 2});
        part->area *= 5;
        on.equal(part->area + on.given(std::optional(slab{3, 0}))->depth, std::int64_t{13});
    });
}

TEST_CASE("optionals and variants compare as in C++") {
    using either = std::variant<std::monostate, float, maybe>;
    const std::vector<either> values{{}, 1.0F, 2.0F, NAN, maybe(), maybe(1), maybe(2)};
    const auto compare = [](const auto& a, const auto& b) {
        return (a == b) + 2 * (a != b) + 4 * (a < b) + 8 * (a <= b) + 16 * (a > b) + 32 * (a >= b);
    };
    ints got(values.size() * values.size()), wanted;
    const auto body = [&](_2D r, array<const either> in, array<int, 2> out) {
        out[r] = compare(in[r.global_id(0)], in[r.global_id(1)]);
    };
    default_provider().compile(quote(body)).kernel(_2D(values.size(), values.size()), values, got);
    for (const either& a : values)
        for (const either& b : values) wanted.push_back(compare(a, b));
    CHECK(got == wanted);
    probe::run([&](probe& on) {
        for (const maybe& x : {maybe(), maybe(1), maybe(2)}) {
            on.equal(compare(on.given(x), 1), compare(x, 1));
            on.equal(compare(on.given(2), on.given(x)), compare(2, x));
        }
    });
}

TEST_CASE("a variant takes the alternative that C++ would") {
    probe::run([](probe& on) {
        var<solid> held;
        on.equal<solid>(held, solid());
        held = on.given(tone::light);
        on.equal(held.index(), std::size_t{5});
        on.equal(holds<int>(held), false);
        held = on.given(std::int16_t{3});
        get<int>(held) *= 2;
        on.equal<solid>(held, 6);
        on.equal<int>(get<4>(held), 6);
        held = slab{1, 2};
        get<slab>(held).area += 1;
        on.equal<solid>(held, slab{1, 3});
        on.equal(cond(on.given(false), held, make<ring>(1.5F)), solid(ring{1.5F}));
        on.equal(cast<std::optional<solid>>(on.given(tone::dark)), std::optional<solid>(tone::dark));
    });
}

TEST_CASE("match runs only the arm for what is held") {
    floats sizes(each_solid().size());
    ints runs(3);
    const auto body = [](_1D r, array<const solid> in, array<float> size, array<int> count) {
        size[r] = match(
            in[r], [](val<int> k) { return k; }, [&](const val<ring>& x) { return atomic_add(count[0], 1), x.radius; },
            [](val<slab> x) { return cast<float>(x.area >> 38) + x.depth; }, [](val<float4> v) { return v.w; },
            [&](auto) { return atomic_add(count[1], 1), -1; });
        match(
            in[r], [&](val<tone>) { atomic_add(count[2], 1); }, [](const auto&) {});
    };
    default_provider().compile(quote(body)).kernel(auto_range, each_solid(), sizes, runs);
    CHECK(sizes == floats{-1, 2, 1, 4, 5, -1});
    CHECK(runs == ints{1, 2, 1});
}

TEST_CASE("an arm of var& changes what is held, and any other sees the value that was read") {
    const auto got = after(
        std::vector<solid>{ring{2}, 3, 0, 0},
        [](_1D r, array<solid> a) {
            const auto before = a[r];
            match(
                a[r], [](var<ring>& x) { x.radius *= 2; }, [](var<int>& k) { ++k; }, [](auto) {});
            match(
                before, [&](val<int> k) { a[r.global_id() + 2] = k; }, [&](val<ring> x) { a[r.global_id() + 2] = x; },
                [](auto) {});
        },
        2);
    CHECK(got == std::vector<solid>{ring{4}, 4, ring{2}, 3});
    const auto overwritten = after(std::vector<solid>{7, 0}, [](_1D, array<solid> a) {
        const auto before = a[0];
        for (auto k : loop(2)) {
            if_(holds<int>(before), [&] { a[1] = get<int>(before) + k; });
            a[0] = 100;
        }
    });
    CHECK(overwritten == std::vector<solid>{100, 8});
}

TEST_CASE("they nest, as elements, arguments, constants, variables and results") {
    using inner = std::pair<bool, solid>;
    std::vector<labelled> given{{1, std::nullopt, 2}, {3, std::monostate(), 4}, {5, std::optional<half>(1.5F), 6}};
    for (const solid& each : each_solid()) given.push_back({7, inner{true, each}, 8});
    const std::size_t n = given.size();
    const auto pass = device_function("pass", [](val<labelled> x, val<bool> keeps) -> val<std::optional<labelled>> {
        if_(!keeps, [] { return_(std::nullopt); });
        if_(x.before == 3, [&] { return_(x); });
        return x;
    });
    const auto body = [&](_1D r, array<const labelled> in, val<labelled> argument, array<labelled, 2> out) {
        const val<int> i = r.global_id();
        const local_array<labelled> shared(n);
        shared[i] = in[i];
        barrier();
        out(0, i) = *pass(shared[i], true);
        out(1, i) = pass(in[i], i % 2 == 0).value_or(argument);
        out(2, i) = constant_array<labelled>(given)[i];
        var<labelled> literal;
        for (std::size_t k = 0; k < n; ++k) if_(i == static_cast<int>(k), [&] { literal = given[k]; });
        out(3, i) = subgroup_shuffle(literal, r.lane_id());
    };
    std::vector<labelled> got(4 * n), wanted;
    default_provider().compile(quote(body)).kernel(_1D(n, n), given, given[5], shaped(got, 4, n));
    for (std::size_t i = 0; i < got.size(); ++i) wanted.push_back(given[i / n == 1 && i % n % 2 == 1 ? 5 : i % n]);
    CHECK(got == wanted);
}

TEST_CASE("a checked kernel catches what is not held, at its line") {
    const int line = __LINE__ + 1;
    const auto unguarded = [](_1D, array<solid>, array<maybe> m, array<int> out) { out[0] = *m[0]; };
    const std::string empty = checked_failure(unguarded);
    CHECK(has(empty, "the optional has no value (sums.cpp:" + std::to_string(line)));
    CHECK(has(checked_failure([](_1D, array<solid> s, array<maybe>, array<int>) { get<slab>(s[0]).depth = 1; }),
              "the variant does not hold its alternative 2, slab"));
    CHECK(checked_failure([](_1D, array<solid> s, array<maybe> m, array<int> out) {
              const auto x = m[0];
              out[0] = cond(x.has_value(), *x, 1) + cond(holds<int>(s[0]), get<int>(s[0]), 2) + (x && *x > 0);
          }).empty());
    CHECK(
        has(checked_failure([](_1D, array<solid>, array<maybe> m, array<int> out) { out[0] = cond(!m[0], *m[0], 1); }),
            "no value"));
}

TEST_CASE("a match reads as a chain of tests, and loads only what its arm uses") {
    const std::string source = quote([](_1D r, array<const solid> in, array<float> out) {
                                   out[r] = match(
                                       in[r], [](val<ring> x) { return x.radius; }, [](auto) { return 0.0F; });
                               }).source();
    INFO(source);
    CHECK(has(source, "== 1 ? a[i].as.ring.radius :"));
}
