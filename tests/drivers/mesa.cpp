// What Rusticl and llvmpipe get wrong by themselves. Any other driver must simply give the right values.
#include "workspace.hpp"

#include <functional>

namespace {

struct ragged {
    std::int64_t wide;
    std::array<int, 3> list;
    char last;
    bool operator==(const ragged&) const = default;
};

/// Calls `descend` for the items that go on.
using step = std::function<void(const val<bool>& goes_on, const std::function<void()>& descend)>;

void nest(int level, int last, const _1D& r, const array<int>& a, const array<const int>& stop, const step& wrap) {
    a[r] = level;
    if (level != last) wrap(stop[r] != level, [&] { nest(level + 1, last, r, a, stop, wrap); });
}

/// Each item stops at its own level of the deepest nest, up to 100, that the device accepts.
void check_deepest(const step& wrap, int least) {
    for (int last = 100; last >= least; --last) {
        ints reached(101);
        const std::string refusal = message_of<device_error>([&] {
            default_provider()
                .compile(quote([&](_1D r, array<int> a, array<const int> stop) { nest(0, last, r, a, stop, wrap); }))
                .kernel(_1D(last + 1), reached, counting(reached.size()));
        });
        REQUIRE((refusal.empty() || on_llvmpipe()));
        if (refusal.empty()) {
            reached.resize(static_cast<std::size_t>(last) + 1);
            CHECK(reached == counting(reached.size()));
            return;
        }
        says(refusal, {"the limit on llvmpipe is 64"});
    }
    FAIL("even ", least, " levels are refused");
}

}  // namespace

QUOTH_STRUCT(ragged, wide, list, last);

TEST_CASE("the deepest nesting that is accepted is computed rightly") {
    using next = std::function<void()>;
    check_deepest([](const val<bool>& goes_on, const next& descend) { if_(goes_on, descend); }, 63);
    check_deepest([](const val<bool>& goes_on, const next& descend) { if_(!goes_on, [] { return_(); }), descend(); },
                  63);
    check_deepest([](const val<bool>& goes_on, const next& descend) { if_(!goes_on, [] {}).else_if(goes_on, descend); },
                  31);
    check_deepest(
        [](const val<bool>& goes_on, const next& descend) {
            var<bool> first = true;
            while_([&] { return first && goes_on; }, [&] { first = false, descend(); });
        },
        15);
}

TEST_CASE("a long chain of cases takes the first that holds") {
    ints wanted = counting(102);
    wanted[100] = wanted[101] = -1;
    CHECK(after(
              counting(102),
              [](_1D r, array<int> a) {
                  if_chain chain = if_(a[r] <= 0, [] {});
                  for (int i = 1; i < 100; ++i) chain = if_chain(chain).else_if(a[r] <= i, [&] { a[r] = i; });
                  if_chain(chain).else_([&] { a[r] = -1; });
              },
              102) == wanted);
}

TEST_CASE("loops that llvmpipe cuts short are an error, after which the kernel still works") {
    const provider p = default_provider();
    const auto rounds = device_function("rounds", [](array<int> a) {
        for (auto k : loop(val<int>(a[0]))) a[2] += a[1 + (k & 2)];
    });
    const auto kernel = p.compile(quote([&](_1D, val<bool> leaves_early, array<int> a) {
                             rounds(a);
                             if_(leaves_early, [] { return_(); });
                             a[3] = 0;
                         })).kernel;
    for (const bool leaves_early : {false, true})
        for (const int count : {100'000, 65'000}) {
            const auto a = p.upload(ints{count, 1, 0, 1});
            const auto run = [&] { kernel(_1D(1), leaves_early, a); };
            if (on_llvmpipe() && count > 65'535) {
                refuses<kernel_error>(run, {"65,535 rounds", "mesa.cpp"});
                refuses<kernel_error>([&] { kernel(_1D(1), leaves_early, a, on(p.make_queue())).wait(); }, {"65,535"});
            } else {
                run();
                CHECK(a.to_host()[2] == count);
            }
        }
}

TEST_CASE("a view of private or local bytes is aligned") {
    const auto second_word = [](const array<std::uint8_t>& before, const array<std::uint8_t>& bytes,
                                const array<std::uint8_t>& behind, const val<int>& one) {
        before[one] = behind[one] = 0;
        for (auto k : loop(9 * one)) bytes[k] = k;
        return bytes.as<int>()[one] + before[one + 1] * behind[one];
    };
    CHECK(after(ints{1, 1}, [&](_1D, array<int> a) {
              const private_array<std::uint8_t> before(3), bytes(9), behind(3);
              a[0] = second_word(before, bytes, behind, a[0]);
              const local_array<std::uint8_t> shared_before(3), shared(9), shared_behind(3);
              shared_before[2] = 0;
              a[1] = second_word(shared_before, shared, shared_behind, a[1]);
          }) == ints(2, 0x07060504));
}

TEST_CASE("a long private array starts as zeros each time") {
    CHECK(after(ints{0, 2, 4999}, [](_1D, array<int> a) {
              for (auto k : loop(val<int>(a[1]))) {
                  const private_array<int> own(5000);
                  own[a[2]] += k + 1;
                  a[0] += own[4999] + own[a[1]];
              }
          })[0] == 3);
}

TEST_CASE("a struct with padding at its end is an argument, and can be indexed") {
    const ragged sent{1, {2, 3, 4}, 5};
    std::vector<ragged> got(3);
    default_provider()
        .compile(quote([](_1D r, val<ragged> x, array<ragged> out) {
            out[r] = x;
            out[r].wide = x.list[r.global_id()];
        }))
        .kernel(_1D(3), sent, got);
    CHECK(got[2] == ragged{4, {2, 3, 4}, 5});
}

TEST_CASE("a write is kept when only a copy of its struct, or an atomic, reads it") {
    using pair = std::pair<int, std::int64_t>;
    const auto pairs = after(std::vector<pair>(8, {7, 8}), [](_1D, array<pair> a) {
        var<pair> own;
        own.first = a[7].first, a[0] = own, own.first = 1, a[1] = own;
        a[2].first = 2, a[3] = a[2], a[2].first = 3;
        for (auto k : loop(4, 7).unroll()) a[k] = make<pair>(k, a[7].second);
    });
    CHECK(pairs == std::vector<pair>{{7, 0}, {1, 0}, {3, 8}, {2, 8}, {4, 8}, {5, 8}, {6, 8}, {7, 8}});
    CHECK(after(ints(2), [](_1D, array<int> a) {
              a[0] = 5;
              const val<int> old = atomic_add(a[0], 1);
              a[0] = 9;
              a[1] = old;
          }) == ints{9, 5});
    using reals = std::pair<float, float>;
    CHECK(after(std::vector<reals>(3, {2.5F, 3.25F}), [](_1D, array<reals> a) {
              var<reals> own;
              own.first = modf(a[2].first, own.second), a[0] = own;
              own.first = modf(a[2].second, own.second), a[1] = own;
          }) == std::vector<reals>{{0.5F, 2}, {0.25F, 3}, {2.5F, 3.25F}});
}

TEST_CASE("a widened integer meets a constant") {
    using longs = std::vector<std::int64_t>;
    CHECK(after(longs{-635, 0, 0, 0, 0, 0}, [](_1D, array<std::int64_t> a) {
              const val<int> x = a[0];
              const auto bytes = a.as<std::uint8_t>();
              a[1] = x <= std::int64_t{765};
              a[2] = x % std::int64_t{2};
              a[3] = cond(x > 0, cast<int>(bytes[0]), 300);
              a[4] = cond(x > 0, bytes[1], std::uint8_t{200});
              var<int> own = 7;
              if_(x > 0, [&] { own = bytes[2]; });
              a[5] = own;
          }) == longs{-635, 1, -1, 300, 200, 7});
}

TEST_CASE("a constant zero is a float like any other") {
    const floats got = after(floats{std::nanf(""), -2, -0.0F, 1, 0}, [](_1D, array<float> a) {
        const var<float> zero;
        a[0] *= 0.0F, a[1] *= zero, a[2] += zero, a[3] /= zero, a[4] = zero / a[4];
    });
    CHECK(std::isnan(got[0]));
    CHECK(std::signbit(got[1]));
    CHECK(!std::signbit(got[2]));
    CHECK(std::isinf(got[3]));
    CHECK(std::isnan(got[4]));
}

TEST_CASE("a constant changes its number of lanes") {
    CHECK(after(std::vector<uint2>(2), [](_1D, array<uint2> a) {
              a[0] = bit_cast<uint2>(val<std::uint64_t>(0x200000001));
              a[1].x = bit_cast<unsigned>(val<ushort2>(ushort2{3, 0}));
          }) == std::vector<uint2>{{1, 2}, {3, 0}});
}

TEST_CASE("a real constant survives a choice with a narrow integer") {
    const auto got = after(floats{0, 3, 0}, [](_1D, array<float> a) {
        a[2] = cond(a[0] == 0, 28.375F, cast<std::uint16_t>(a[1]));
        a[1] = cond(a[0] == 0, 2.5F, cast<std::int8_t>(a[1]));
    });
    CHECK(got == floats{0, 2.5F, 28.375F});
}
