// Small kernels with barriers that a driver has got wrong.
#include "support.hpp"

TEST_CASE("a barrier or a group operation under a uniform branch") {
    for (const bool reduces : {false, true})
        for (const int leader : {0, 1}) {
            const auto body = [&](_1D r, val<int> on, array<int> out) {
                if_(on, [&] {
                    var<int> x = 1;
                    if (reduces)
                        x = group_reduce(r.local_id(), std::plus<>{});
                    else
                        barrier();
                    if_(r.local_id() == leader, [&] { out[r] += x; });
                });
                if_(r.local_id() == leader, [&] { out[r] += 10; });
                out[r] += 100;
            };
            const auto kernel = default_provider().compile(quote(body)).kernel;
            for (const int on : {0, 1}) {
                ints out(8), wanted(8, 100);
                wanted[static_cast<std::size_t>(leader)] = 110 + on * (reduces ? 28 : 1);
                kernel(_1D(8, 8), on, out);
                CHECK(out == wanted);
            }
        }
}

// Left to PoCL 3.1, each of these doubles the time of the build, and the test would never end.
TEST_CASE("many branches, loops and returns with barriers in a row") {
    const auto body = [](_1D r, val<int> flags, array<int> out) {
        const auto step = [&] { out[r] += 1, barrier(); };
        for (int i = 0; i < 24; ++i) if_((flags >> i & 1) != 0, step);
        for (int i = 0; i < 24; ++i)
            for ([[maybe_unused]] auto k : loop(flags >> i & 1)) step();
        for (int i = 0; i < 24; ++i) if_(flags == i, [] { return_(); }), step();
    };
    ints out(8);
    default_provider().compile(quote(body)).kernel(_1D(8, 8), 0b1101, out);
    CHECK(out == ints(8, 3 + 3 + 13));
}

// PoCL 7.1 takes the inner loop for one that all items reach, puts barriers in it, and hangs.
TEST_CASE("a loop of fixed length in one whose length differs between items") {
    const auto body = [](_1D r, val<int> reads, array<int> a) {
        var<int> x = cond(reads, a[r], 6);
        for ([[maybe_unused]] auto k : loop(x % 4))
            for ([[maybe_unused]] auto j : loop(3)) x += x;
        a[r] = x;
    };
    ints data = counting(8);
    default_provider().compile(quote(body)).kernel(_1D(8, 8), 1, data);
    CHECK(data == ints{0, 8, 128, 1536, 4, 40, 384, 3584});
}

// The optimiser merges the two stores, and PoCL 3.1 then keeps one `x` for all items.
TEST_CASE("a variable that is set under a divergent branch, beside a uniform one") {
    const auto body = [](_1D r, val<int> all, array<int> a) {
        var<int> x = 1;
        if_(all, [&] { a[r] += all; }).else_if(r.local_id() & 2, [&] { x = 5; }).else_([&] { a[r] += 10; });
        barrier();
        a[r] += x;
    };
    ints data(8);
    default_provider().compile(quote(body)).kernel(_1D(8, 8), 0, data);
    CHECK(data == ints{11, 11, 5, 5, 11, 11, 5, 5});
}

TEST_CASE("what is read before a barrier is not read again after it") {
    const ints reversed{7, 6, 5, 4, 3, 2, 1, 0};
    const auto check = [&](auto reverse) {
        ints data = counting(8);
        default_provider().compile(quote(reverse)).kernel(_1D(8, 8), data);
        CHECK(data == reversed);
    };
    check([](_1D r, array<int> a) {
        const auto x = a[7 - r.local_id()];
        barrier();
        a[r] = x;
    });
    check([](_1D r, array<int> a) {
        const local_array<int2> tile(8);
        tile[r.local_id()] = make<int2>(a[r], 1);
        barrier();
        const var<int2> pair = tile[7 - r.local_id()];
        barrier();
        tile[r.local_id()] = make<int2>(0, 0);
        barrier();
        a[r] = pair.x * pair.y + tile[0].x;
    });
    check([](_1D r, array<int> a) {
        const private_array<int> own(4);
        var<std::array<int, 4>> list;
        const val<int> k = a.size() - 8, zero = own[k] + list[k];
        barrier();
        own[k] = list[k] = 100;
        a[r] = 7 - a[r] + zero + own[1] + list[1];
    });
}

// PoCL 7.1 took one of the two operands from the group's last item.
TEST_CASE("a variable that is written once, and read twice by one operation after a barrier") {
    const auto body = [](_1D r, array<int> a) {
        const auto wait = device_function("wait", [](var<int>&) { barrier(); });
        var<int> x = r.local_id();
        barrier();
        a[r] = x * x;
        wait(x);
    };
    ints data(4);
    default_provider().compile(quote(body)).kernel(_1D(4, 4), data);
    CHECK(data == ints{0, 1, 4, 9});
}
