// A quotation means what the same C++ means: values, operators, control flow and functions.
#include "probe.hpp"

namespace {

using std::int64_t, std::int8_t, std::uint64_t, std::uint8_t;

template <class... Bounds>
val<int> rounds(const Bounds&... bounds) {
    var<int> count;
    for ([[maybe_unused]] auto k : loop(bounds...)) ++count;
    return count;
}

}  // namespace

TEST_CASE("a named value stays what it was, and a copied variable is a new one") {
    probe::run([](probe& t) {
        private_array<int> a(3);
        a[t.given(1)] = 7;
        auto x = a[1];
        const auto& bound = a[1];
        var<int> v = t.given(10);
        auto y = v + 1;
        var<int> declared = v;
        auto deduced = v;
        a[1] = 8;
        v = 20;
        declared += 1;
        deduced += 2;
        t.equal(x, 7);
        t.equal(bound, 7);
        t.equal(y, 11);
        t.equal(v, 20);
        t.equal(declared, 11);
        t.equal(deduced, 12);
        t.equal(var<float>(), 0.0f);
    });
}

TEST_CASE("place names an element, swap exchanges two, and the right of an assignment comes first") {
    CHECK(after(ints{1, 2, 3, 0, 0, 0}, [](_1D, array<int> a) {
              var<int> i = 2;
              auto third = place(a[i]);
              i = 3;
              third = third * 10;
              swap(a[0], a[2]);
              third += 5;
              a[i++] = i;
              a[i++] += i;
              swap(i, a[5]);
              a[1] = a[1] + i;
          }) == ints{30, 2, 6, 3, 4, 5});
}

TEST_CASE("one array passed twice sees its own stores") {
    ints data(5000, 1);
    default_provider()
        .compile(quote([](_1D r, array<const int> in, array<int> out) {
            auto before = in[r];
            out[r] = 5;
            out[r] = in[r] * 10 + before;
        }))
        .kernel(_1D(data.size()), data, data);
    CHECK(data == ints(5000, 51));
}

TEST_CASE("promotions, conversions and wrap-around are C++'s") {
    probe::run([](probe& t) {
        const auto byte = t.given<uint8_t>(200);
        t.equal(byte + byte, 400);
        t.equal(~byte, -201);
        t.equal(byte << 9, 102400);
        t.equal(t.given(true) + t.given(true), 2);
        t.equal(t.given(-1) < t.given(1U), false);
        t.equal(t.given<int64_t>(-1) < t.given(1U), true);
        t.equal(t.given(0U) - 1, 0xffffffffU);
        t.equal(t.given(-7) / 2, -3);
        t.equal(t.given(-7) % 2, -1);
        t.equal(t.given(-7) >> 1, -4);
        t.equal(1 << t.given<int64_t>(31), INT32_MIN);
        t.equal(t.given(7) / 2.0f, 3.5f);
        t.equal(t.given(1.0f) / t.given(3.0f), 1.0f / 3.0f);
        t.equal(cast<bool>(t.given(256)), true);
        t.equal(cast<bool>(t.given(0.5f)), true);
        t.equal(cast<int>(t.given(-2.9f)), -2);
        t.equal(cond(t.given(true), -1, 1U), 0xffffffffU);
        var<uint8_t> narrow = byte;
        narrow += 100;
        t.equal(narrow++, uint8_t{44});
        t.equal(narrow *= 1.5f, uint8_t{67});
        t.equal(saturate_cast<uint8_t>(t.given(300)), uint8_t{255});
        t.equal(saturate_cast<int8_t>(t.given(-1e9f)), int8_t{-128});
        t.equal(saturate_cast<int>(t.given(std::nanf(""))), 0);
        t.equal(saturate_cast<short2>(t.given(float2{std::nanf(""), -1e9f})), short2{0, INT16_MIN});
        t.equal(bit_cast<int>(t.given(1.0f)), 0x3f800000);
    });
}

TEST_CASE("only the selected side of &&, || and cond runs") {
    const auto body = [](probe& t) {
        private_array<int> a(2);
        const auto far = t.given(1 << 28), zero = t.given(0);
        t.equal(far < 2 && a[far] > 0, false);
        t.equal(zero == 0 || 1 / zero > 0, true);
        t.equal(cond(zero != 0, 7 % zero, -1), -1);
        t.equal(cond(far >= 2, 5, a[far]), 5);
        var<int> calls;
        t.equal(zero != 0 && ++calls > 0, false);
        t.equal(zero == 0 && (calls += 10) > 0, true);
        t.equal(
            zero == 0 || [&] { return (calls += 100) > 0; }, true);
        t.equal(cond(
                    zero == 0, [&] { return calls += 1000; }, [&] { return calls += 10'000; }),
                1010);
        if_(zero == 0, [] {}).else_if(++calls > 0, [] {});
        t.equal(calls, 1010);
        t.equal(zero == 0 && false, false);
        t.equal(true || zero != 0, true);
    };
    // A checked kernel would report the bad index or divisor if it were evaluated.
    probe::run(body, {.checked = true});
}

TEST_CASE("a bare atomic in cond happens only on its side") {
    CHECK(after(ints{0, 0, 0}, [](_1D, array<int> a) {
              auto ticket = atomic_add(a[0], 1);
              a[1] = ticket + ticket + cond(a[2] > 0, atomic_add(a[0], 100), 7);
              a[2] = cond(a[2] == 0, atomic_add(a[0], 10), atomic_add(a[0], 1000));
          }) == ints{11, 7, 1});
}

TEST_CASE("host values are baked in, and host control flow specialises") {
    int factor = 3, traced = 0;
    const auto q = quote([&](_1D r, array<int> a) {
        for (int i = 0; i < 2; ++i) a[r] *= factor + i;
        if (factor > 3) a[r] = 0;
        for ([[maybe_unused]] auto k : loop(5)) ++traced;
    });
    factor = 100;
    ints data{1, 2};
    default_provider().compile(q).kernel(_1D(2), data);
    CHECK(data == ints{12, 24});
    CHECK(traced == 1);
    CHECK(!has(q.source(), "100"));
}

TEST_CASE("a loop reads its bounds once, counts in their type, and stops at the edge of it") {
    probe::run([](probe& t) {
        var<int> last = t.given(3), digits;
        for (auto k : loop(1, last + 1)) digits = digits * 10 + k, ++last;
        for (auto k : loop(9, t.given(4), t.given(-2)).unroll(2)) digits = digits * 10 + k;
        t.equal(digits, 123975);
        t.equal(rounds(t.given(-1)), 0);
        t.equal(rounds(0, 5, t.given(0)), 0);
        t.equal(rounds(INT32_MAX - 5, t.given(INT32_MAX), 4), 2);
        t.equal(rounds(INT32_MIN + 5, t.given(INT32_MIN), t.given(-4)), 2);
        t.equal(rounds(t.given(5U), 0U, -2), 3);
        t.equal(rounds(t.given(5U), 0U, t.given(-2)), 3);
        t.equal(rounds(uint8_t{250}, t.given<uint8_t>(255), 4), 2);
        var<int64_t> sum;
        for (auto k : loop(0, t.given(int64_t{3} << 32), int64_t{1} << 32)) sum += k;
        t.equal(sum, int64_t{3} << 32);
    });
}

TEST_CASE("branches, while_ and early exits") {
    CHECK(after(
              ints{0, 1, 6, 27, -5},
              [](_1D r, array<int> a) {
                  if_(a[r] < 0, [] { return_(); });
                  var<int> n = a[r], steps;
                  while_([&] { return n > 1; },
                         [&] {
                             if_(++steps == 100, [] { break_(); });
                             if_(n % 2 == 0, [&] { n /= 2, continue_(); });
                             n = 3 * n + 1;
                         });
                  if_(n == 0, [&] { a[r] = -1; }).else_if(n == 1, [&] { a[r] = steps; }).else_([&] { a[r] = 1000; });
              },
              5) == ints{-1, 0, 8, 1000, -5});
}

TEST_CASE("ids and sizes are row-major, and follow the offset and the padding") {
    const provider p = default_provider();
    auto seen = p.filled(-1, 4, 6, 8);
    p.compile(quote([](_2D r, array<int, 3> a) {
         auto [row, col] = r.ids();
         if_(r.inside(), [&] {
             int k = 0;
             for (const val<int>& each : {row, col, r.local_id(1), r.group_id(0), r.local_size(1), r.num_groups(1),
                                          r.global_size(1), a.extent(1)})
                 a(row + 1, col, k++) = each;
         });
     })).kernel(_2D(3, 5, 2, 3).offset(-1, 0).padded(), seen);
    const ints all = seen.to_host();
    const auto at = [&](std::ptrdiff_t row, std::ptrdiff_t col) {
        const auto first = all.begin() + (row * 6 + col) * 8;
        return ints(first, first + 8);
    };
    CHECK(at(0, 0) == ints{-1, 0, 0, 0, 3, 2, 5, 6});
    CHECK(at(2, 4) == ints{1, 4, 1, 1, 3, 2, 5, 6});
    CHECK(at(2, 5) == ints(8, -1));
    CHECK(at(3, 0) == ints(8, -1));
}

TEST_CASE("a widened kernel's ids start at any offset that an int holds") {
    constexpr int n = 300'001;
    for (const int first : {-7, INT32_MIN, INT32_MAX / 4, INT32_MAX - (n - 1)}) {
        ints ids(n);
        default_provider()
            .compile(quote([](_1D r, val<int> lowest, array<int> a) { a[r.global_id() - lowest] = r.global_id(); }))
            .kernel(_1D(n).offset(first), first, ids);
        CHECK(std::ranges::equal(ids, counting<std::int64_t>(n, first)));
    }
}

TEST_CASE("three dimensions are planes, rows and columns, and ids may be wide") {
    const provider p = default_provider();
    auto cube = p.zeros<int64_t>(2, 3, 4);
    p.compile(quote([](_3D r, array<int64_t, 3> a) {
         auto [plane, row, col] = r.ids<int64_t>();
         a[r] = (plane * r.global_size(1) + row) * a.extent<int64_t>(2) + col;
     })).kernel(_3D(2, 3, 4), cube);
    CHECK(cube.to_host() == counting<int64_t>(24));
}

TEST_CASE("an array knows its bounds, and is indexed from them") {
    const provider p = default_provider();
    auto grid = p.upload(counting(12), 3, 4);
    ints found(6);
    p.compile(quote([](_1D, array<const int, 2> a, array<int> out) {
         int k = 0;
         for (const val<int>& each : {a(-1, 10), a(1, 12), a[5], a.size(), a.lbound(0), a.ubound(1)}) out[k++] = each;
     })).kernel(_1D(1), grid.based(-1, 10), found);
    CHECK(found == ints{0, 10, 5, 12, -1, 13});
}

TEST_CASE("private, constant and local arrays") {
    const ints weights{1, 10, 100};
    CHECK(after(
              ints{0, 1, 2, 3, 4},
              [&](_1D r, array<int> a) {
                  r.require_local_size(5);
                  local_array<int, 2> ring(1, 5);
                  const constant_array<int> w(weights);
                  private_array<int> seen(4);
                  ring(0, r.local_id()) = a[r];
                  barrier();
                  for (auto k : loop(w.size())) seen[k] = ring[(r.local_id() + k) % 5] * w[k];
                  a[r] = seen[0] + seen[1] + seen[2] + seen[3];
              },
              5) == ints{210, 321, 432, 43, 104});
}

TEST_CASE("a device function takes values, references and arrays of any address space") {
    const auto total = device_function("total", [](array<const int> a) {
        var<int> sum;
        for (auto k : loop(a.size())) sum += a[k];
        return val<int>(sum);
    });
    const auto bump = device_function("bump", [](var<int>& x, val<int> by) {
        if_(by < 0, [] { return_(); });
        x += by;
    });
    const auto sign_of = device_function("sign_of", [](val<float> x) {
        if_(x < 0, [] { return_(-1); });
        return val<int>(1);
    });
    const auto scaled = device_function("scaled", [](auto x, int by) { return x * by; });
    CHECK(after(ints{1, 2, 3, 0, 0}, [&](_1D, array<int> a) {
              local_array<int> shared(1);
              private_array<int> own(2);
              shared[0] = 100;
              bump(own[1], 1000);
              var<int> sum = total(a) + total(shared) + total(own) + total(constant_array<int>{10, 20});
              bump(sum, 1);
              bump(sum, -1);
              bump(a[3], sum);
              a[4] = scaled(sign_of(-a[0]), 2) + scaled(sign_of(a[0]), 30);
          }) == ints{1, 2, 3, 1137, 28});
}

TEST_CASE("a device function may use the kernel's range and arrays, also when the kernel is widened") {
    const provider p = default_provider();
    auto grid = p.zeros<int>(70, 100);
    p.compile(quote([](_2D r, array<int, 2> a) {
         device_function("mark", [&] { a[r] = r.global_id(0) * r.global_size(1) + r.global_id(1); })();
     })).kernel(_2D(70, 100), grid);
    CHECK(grid.to_host() == counting(7000));
}

TEST_CASE("a device function is printed once, and OpenCL C can be called") {
    const auto cube = device_function("cube", [](val<float> x) { return x * x * x; });
    const auto halve = import_function<val<float>(val<float>)>("halve", "float halve(float x) { return x / 2; }");
    const auto append = import_function<void(var<float>&, array<const float>)>(
        "append", "void append(float* x, global const float* a) { *x += a[2]; }");
    const auto body = [&](_1D r, array<float> a) {
        var<float> x = halve(cube(a[r]) + cube(a[r] + 1));
        append(x, a);
        a[r] = x;
    };
    CHECK(after(floats{1, 2, 100}, body, 2) == floats{104.5f, 117.5f, 100});
    CHECK(occurrences(quote(body).source(), "float cube(") == 1);
}

TEST_CASE("literals keep every bit" * doctest::test_suite("64 bits")) {
    if (lacks(&device::has_double)) return;
    probe::run([](probe& t) {
        for (const std::uint32_t bits : {0x80000000U, 1U, 0x3dcccccdU, 0x7f7fffffU, 0xff800000U, 0x7fc12345U}) {
            t.equal(bit_cast<std::uint32_t>(val<float>(std::bit_cast<float>(bits))), bits);
            t.equal(constant_array<float>{std::bit_cast<float>(bits)}.as<std::uint32_t>()[t.given(0)], bits);
        }
        for (const uint64_t bits : {uint64_t{1}, uint64_t{0x3fb999999999999a}, uint64_t{0xfff8000000000123}})
            t.equal(bit_cast<uint64_t>(val<double>(std::bit_cast<double>(bits))), bits);
        t.equal(t.given(0) + INT32_MIN, INT32_MIN);
        t.equal(t.given(0) + INT64_MIN, INT64_MIN);
        t.equal(t.given(0) + UINT64_MAX, UINT64_MAX);
        t.equal(t.given(1) - -1 - -(-t.given(1)), 1);
    });
}

TEST_CASE("a cast that changes an index stays in the source") {
    CHECK(has(quote([](_1D, val<int> hash, array<int> table) { table[cast<unsigned>(hash)] = 1; }).source(),
              "b[(uint)a]"));
}
