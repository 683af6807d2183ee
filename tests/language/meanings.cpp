// Corners of C++ in which a quotation must mean the same, or be refused.
#include "probe.hpp"

#include <quoth/algorithm/sort.hpp>

struct tally {
    float least = 1e30F;
    int product = 1;
    bool operator==(const tally&) const = default;
};
QUOTH_STRUCT(tally, least, product);

struct overlapping {
    [[no_unique_address]] std::pair<int, char> head;
    char tail;
};
QUOTH_STRUCT(overlapping, head, tail);

namespace {

/// The lower the number, the higher the rank.
enum class rank { first, second };
[[maybe_unused]] bool operator<(rank a, rank b) { return static_cast<int>(a) > static_cast<int>(b); }

enum hour { noon = 12, eleven = 23 };
[[maybe_unused]] int operator+(hour a, int b) { return (static_cast<int>(a) + b) % 24; }
[[maybe_unused]] int operator/(int a, hour b) { return a % 24 / static_cast<int>(b); }
[[maybe_unused]] int operator-(hour a) { return 24 - static_cast<int>(a); }
[[maybe_unused]] int& operator*=(int& a, hour b) { return a = a * static_cast<int>(b) % 24; }

/// An enum converts to it, but C++ would never call its operator for two enums.
struct big_number {
    big_number(int /*value*/) {}
};
[[maybe_unused]] big_number operator|(big_number a, big_number /*b*/) { return a; }

using two_arrays = std::function<void(val<int>, array<int>, array<int>)>;

/// What the two arrays of one element hold afterwards, or else the refusal.
std::string outcome_of(const two_arrays& body) {
    ints x{0}, y{0};
    const std::string refusal = message_of<trace_error>([&] {
        const auto quoted = quote([&](_1D, val<int> n, array<int> a, array<int> b) { body(n, a, b); });
        default_provider().compile(quoted).kernel(_1D(1), 3, x, y);
    });
    return refusal.empty() ? std::to_string(x[0]) + " " + std::to_string(y[0]) : refusal;
}

void relay(array<int>& now, array<int>& next) {
    next[0] = now[0] + 1;
    std::swap(now, next);
}

template <class Body>
std::string refusal_of(const Body& body) {
    return message_of<trace_error>([&] { quote([&](_1D) { body(); }); });
}

}  // namespace

TEST_CASE("an array handle that only the device could settle is refused") {
    const std::vector<two_arrays> bodies{
        [](val<int> n, array<int> a, array<int> b) {
            for ([[maybe_unused]] auto k : loop(n)) relay(a, b);
        },
        [](val<int> n, array<int> a, array<int> b) {
            if_(n > 5, [&] { a = b; });
            a[0] = 1;
        },
        [](val<int> n, array<int> a, array<int> b) { if_(n > 5, [&] { a = b; }).else_([&] { a[0] = 1; }); },
        [](val<int> n, array<int> a, array<int> b) { while_([&] { return a[0] < n; }, [&] { a = b, b[0] += 1; }); },
        [](val<int> n, array<int> a, array<int> b) {
            for (auto k : loop(n)) {
                relay(a, b);
                if_(k == 1, [] { continue_(); });
                relay(a, b);
            }
        },
        [](val<int> n, array<int> a, array<int> b) {
            a[0] = cond(
                n > 5, [&] { return a = b, n; }, 0);
            a[0] += 1;
        },
        [](val<int>, array<int> a, array<int> b) { device_function("relay", relay)(a, b); }};
    for (const two_arrays& body : bodies) CHECK(has(outcome_of(body), "array handle"));
}

TEST_CASE("an array handle may change where tracing can follow it") {
    CHECK(outcome_of([](val<int> n, array<int> a, array<int> b) {
              for ([[maybe_unused]] auto k : loop(n)) relay(a, b), relay(a, b);
          }) == "6 5");
    CHECK(outcome_of([](val<int>, array<int> a, array<int> b) {
              for (int k = 0; k < 3; ++k) relay(a, b);
          }) == "2 3");
    CHECK(outcome_of([](val<int> n, array<int> a, array<int> b) {
              array<int> target = a;
              for ([[maybe_unused]] auto k : loop(n)) target = b, target[0] += 1;
              target = a;
              target[0] = 7;
          }) == "7 3");
}

TEST_CASE("member initialisers, and the limits of a symbolic type") {
    probe::run([](probe& p) {
        var<tally> t;
        p.equal(val<tally>(t), tally{});
        t.product = 7;
        t = {};
        p.equal(val<int>(t.product), 1);
        p.equal(val<tally>(var<std::array<tally, 2>>()[p.given(1)]), tally{});
        p.equal(val<tally>(var<std::pair<int, tally>>().second), tally{});
        p.equal(val<tally>(private_array<tally, 2>(2, 3)(1, p.given(2))), tally{});
    });
    static_assert(std::numeric_limits<var<int>>::max() == INT32_MAX);
    static_assert(std::numeric_limits<const val<float>>::epsilon() == 0x1p-23F);
    static_assert(std::numeric_limits<array<std::uint8_t>::reference>::digits == 8);
}

TEST_CASE("an enum's own operator is refused, and its others are the built-in ones") {
    const auto refused = [](const auto& body) { return has(refusal_of(body), "an operator of its own"); };
    CHECK(refused([] { return var<rank>() < rank::second; }));
    CHECK(refused([] { return var<std::pair<int, rank>>() < var<std::pair<int, rank>>(); }));
    CHECK(refused([] { var<hour>() + 1; }));
    CHECK(refused([] { noon + var<int>(); }));
    CHECK(refused([] { 5 / var<hour>(); }));
    CHECK(refused([] { -var<hour>(); }));
    CHECK(refused([] { var<int>() *= noon; }));
    const auto ranks = default_provider().upload(std::vector{rank::first, rank::second});
    CHECK(has(message_of<trace_error>([&] { sort(ranks); }), "an operator of its own"));
    probe::run([](probe& p) {
        p.equal(p.given(rank::first) == rank::second, false);
        p.equal(p.given(eleven) - noon, 11);
        p.equal(p.given(eleven) | noon, 31);
    });
}

TEST_CASE("a const reference in a device function sees the call's own stores") {
    const auto by_variable = device_function("f", [](var<int>& x, const var<int>& y) { return x += 1, y + 0; });
    const auto by_value = device_function("g", [](var<int>& x, const val<int>& y) { return x += 1, y + 0; });
    const auto by_element = device_function("h", [](array<int> a, const var<int>& y) { return a[0] += 1, y + 0; });
    probe::run([&](probe& p) {
        var<int> n = p.given(1), other = p.given(10);
        p.equal(by_variable(n, n), 2);
        p.equal(by_value(n, n), 3);
        p.equal(by_variable(n, other), 10);
        p.equal(by_variable(n, n + 0), 4);
        const private_array<int> own(1);
        p.equal(by_element(own, place(own[0])), 1);
    });
}

TEST_CASE("++x and x += y are references, and auto copies them") {
    probe::run([](probe& p) {
        var<int> x = p.given(1);
        const private_array<int> a(1);
        const auto& same = ++x;
        auto&& element = (a[0] += 2);
        const auto copy = ++x;
        x += 10;
        element *= 3;
        p.equal(val<int>(same), 13);
        p.equal(val<int>(copy), 3);
        p.equal(val<int>(a[0]), 6);
        p.equal(cond(p.given(false), ++x + ++a[0], --(--x)), 11);
        p.equal(x + a[0], 17);
    });
}

TEST_CASE("an unsigned step is never negative" * doctest::test_suite("64 bits")) {
    probe::run([](probe& p) {
        const auto sum_of = [](const auto& counted) {
            var<std::uint64_t> sum;
            for (auto k : counted) sum += cast<std::uint64_t>(k) + 1;
            return val<std::uint64_t>(sum);
        };
        constexpr std::uint32_t large = 3'000'000'000;
        constexpr std::uint64_t huge = std::uint64_t{1} << 63;
        p.equal<std::uint64_t>(sum_of(loop(0U, 5U, p.given(large))), 1);
        p.equal<std::uint64_t>(sum_of(loop(0U, large + 1, p.given(large))), large + 2);
        p.equal<std::uint64_t>(sum_of(loop(0U, large + 1, large)), large + 2);
        p.equal<std::uint64_t>(sum_of(loop(5U, 0U, p.given(large))), 0);
        p.equal<std::uint64_t>(sum_of(loop(0U, 5U, p.given(0U))), 0);
        p.equal<std::uint64_t>(sum_of(loop(0, 5, p.given(large))), 1);
        p.equal<std::uint64_t>(sum_of(loop(0, 5, p.given(2U))), 9);
        p.equal<std::uint64_t>(sum_of(loop(2, 5, p.given(huge))), 3);
        p.equal<std::uint64_t>(sum_of(loop(std::int64_t{0}, 5, huge)), 1);
        p.equal<std::uint64_t>(sum_of(loop(std::uint64_t{0}, huge + 1, p.given(huge))), huge + 2);
    });
}

TEST_CASE_TEMPLATE("complex quotients of all sizes are those of wider numbers" * doctest::test_suite("64 bits"), T,
                   float, double) {
    using complex = std::complex<T>;
    using limits = std::numeric_limits<T>;
    if (lacks(&device::has_double) || lacks(&device::has_subnormals)) return;
    const std::array<T, 10> parts{0,
                                  1,
                                  -3,
                                  limits::max(),
                                  -limits::max() / 3,
                                  limits::min(),
                                  1e-20F,
                                  1e20F,
                                  limits::infinity(),
                                  limits::denorm_min() * 1000};
    std::vector<complex> numbers, pairs;
    for (const T real : parts)
        for (const T imag : parts) numbers.emplace_back(real, imag);
    for (const complex x : numbers)
        for (const complex y : numbers) pairs.insert(pairs.end(), {x, y});
    const auto divide = [](_1D r, array<complex> a) { a[2 * r.global_id()] /= a[2 * r.global_id() + 1]; };
    const std::vector<complex> got = after(pairs, divide, pairs.size() / 2);
    for (std::size_t i = 0; i < pairs.size(); i += 2) {
        const std::complex<long double> x = pairs[i], y = pairs[i + 1], exact = x / y;
        const complex rounded(exact);
        INFO(x, " / ", y, " gives ", got[i], ", not ", rounded);
        if (std::isinf(std::abs(rounded)))
            CHECK(std::isinf(std::abs(got[i])));
        else if (std::isnan(std::abs(rounded)))
            CHECK(std::isnan(std::abs(got[i])));
        else
            CHECK(std::abs(std::complex<long double>(got[i]) - exact) <=
                  4 * limits::epsilon() * std::abs(exact) + 4 * limits::denorm_min());
    }
}

TEST_CASE("a struct whose members overlap is refused") {
    CHECK(has(refusal_of([] { var<overlapping>().tail = 'x'; }), "Remove [[no_unique_address]] from head"));
}

TEST_CASE("what the manual says that tracing cannot see") {
    const bool flag = false;
    probe::run([&](probe& p) {
        const val<std::uint8_t> byte = p.given(std::uint8_t{7});
        p.equal(cond(flag, byte, -1), -1);
        static_assert(sizeof(value_t<decltype(byte)>) == 1);
    });
    CHECK(after(ints(2), [](_1D, array<int> a) {
              const auto leaves = [] { return_(); };
              device_function("helper", leaves)();
              a[0] = 1;
              leaves();
              a[1] = 1;
          }) == ints{1, 0});
}

TEST_CASE("functions that each call the next twice are not traced for every call") {
    int traced = 0, scale = 1;
    std::function<val<int>(int, const val<int>&)> nest = [&](int depth, const val<int>& x) -> val<int> {
        return device_function("level", [&](val<int> y) -> val<int> {
            ++traced;
            if (depth == 0) return y * scale;
            const val<int> first = nest(depth - 1, y);
            return nest(depth - 1, first);
        })(x);
    };
    const auto twice = [&](_1D, array<int> a) {
        a[0] = nest(40, a[0]);
        scale = 3;
        a[1] = nest(40, a[1]);
    };
    const std::string source = quote(twice).source();
    CHECK(traced < 200'000);
    CHECK(occurrences(source, "int level") == 82);
    CHECK(has(source, "* 3"));
}

TEST_CASE("a shift register of many variables carries a divergence to a barrier") {
    const auto shifting = [](bool diverges) {
        return message_of<trace_error>([&] {
            quote([&](_1D r, val<int> n) {
                std::vector<var<int>> cells(100'000);
                for ([[maybe_unused]] auto k : loop(n)) {
                    if_(cells.front() > 0, [] { barrier(); });
                    for (std::size_t i = 1; i < cells.size(); ++i) cells[i - 1] = cells[i];
                    cells.back() = diverges ? r.local_id() : n;
                }
            });
        });
    };
    CHECK(has(shifting(true), "only some items"));
    CHECK(shifting(false).empty());
}
