// Classes that are written once for any scalar, and run on both sides.
#include "probe.hpp"

namespace geometry {

template <class T>
struct triple {
    T x, y, z;

    [[nodiscard]] T length() const {
        using std::sqrt;
        return sqrt(dot(*this, *this));
    }
    triple& operator+=(const triple& other) {
        x += other.x, y += other.y, z += other.z;
        return *this;
    }
    friend T dot(const triple& a, const triple& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
    friend triple operator+(triple a, const triple& b) { return a += b; }
    friend triple operator*(T k, const triple& a) { return {k * a.x, k * a.y, k * a.z}; }
};

/// Its constructor neither takes the members in their order nor leaves them alone, and there is no other.
template <class T>
struct span_of {
    span_of(T end, T start) : first(start), size(end - start) {}
    [[nodiscard]] T last() const { return first + size; }
    T first, size;
};

template <class T, class Tag>
struct frame {
    triple<T> origin;
    T turn[2][2];
    std::array<T, 2> scale;
    Tag tag;

    [[nodiscard]] T determinant() const { return (turn[0][0] * turn[1][1] - turn[0][1] * turn[1][0]) * scale[1]; }
};

}  // namespace geometry

QUOTH_TEMPLATE_STRUCT(geometry::triple, x, y, z);
QUOTH_TEMPLATE_STRUCT(geometry::span_of, first, size);
QUOTH_TEMPLATE_STRUCT(geometry::frame, origin, turn, scale, tag);

using geometry::triple;
using point = triple<float>;
using live_point = triple<var<float>>;

static bool same(const point& a, const point& b) { return a.x == b.x && a.y == b.y && a.z == b.z; }

template <class T>
static triple<T> stretched(const triple<T>& v) {
    return v + v.length() * v;
}

TEST_CASE("an instance converts to one over vars, and back") {
    const point start{2, 3, 6};
    const auto got = after(std::vector{start, start, start, start}, [](_1D, array<point> a) {
        const live_point v = a[0];
        a[0] = stretched(v);
        var<point> whole = stretched(v);
        whole.y += 1;
        const triple<val<float>> fixed = whole;
        whole.x = 0;
        a[1] = fixed;
        live_point later = v;
        later = a[1];
        later.z = whole.x;
        a[2] = later;
    });
    CHECK(same(got[0], stretched(start)));
    CHECK(same(got[1], {16, 25, 48}));
    CHECK(same(got[2], {16, 25, 0}));
}

TEST_CASE("an instance over vars is the value that was read, whatever its constructor does") {
    using interval = geometry::span_of<int>;
    const auto got = after(std::vector{interval(10, 3), interval(0, 0)}, [](_1D, array<interval> a) {
        const geometry::span_of<var<int>> s = a[0];
        a[1] = geometry::span_of<var<int>>(2 * s.last(), s.size);
    });
    CHECK(got[1].first == 7);
    CHECK(got[1].size == 13);
}

TEST_CASE("templates nest, and have arrays and several parameters") {
    using plain = geometry::frame<float, std::int16_t>;
    const auto got = after(std::vector{plain{{1, 2, 3}, {{4, 1}, {2, 3}}, {0, 2}, 7}}, [](_1D, array<plain> a) {
        geometry::frame<var<float>, var<std::int16_t>> f = a[0];
        f.origin = f.determinant() * f.origin;
        f.turn[1][0] = f.tag++;
        a[0] = f;
    });
    CHECK(same(got[0].origin, {20, 40, 60}));
    CHECK(got[0].turn[1][0] == 7);
    CHECK(got[0].turn[1][1] == 3);
    CHECK(got[0].tag == 8);
}

TEST_CASE("an instance over vars is a value to cond, to loops and to groups") {
    const std::vector<point> given{{1, 0, 0}, {0, 2, 0}};
    std::vector<point> out(3);
    const auto body = [](_1D r, array<const point> in, array<point> results) {
        const auto at = [&](const val<int>& i) -> live_point { return in[i]; };
        const val<int> i = r.global_id();
        // The side that is not taken would read past the end.
        results[i] = cond(i == 0, at(i + 1) + at(i), 3.0F * at(i - 1));
        live_point sum{};
        for (auto k : loop(3)) sum += cast<float>(k) * at(i);
        const live_point total = group_reduce(sum, [](const live_point& a, const live_point& b) { return a + b; });
        if_(i == 0, [&] { results[2] = total; });
    };
    default_provider().compile(quote(body), {.checked = true}).kernel(_1D(2, 2), given, out);
    CHECK(same(out[0], {1, 2, 0}));
    CHECK(same(out[1], {3, 0, 0}));
    CHECK(same(out[2], {3, 6, 0}));
}

TEST_CASE("device functions take and give instances over vars as C++ does") {
    const auto twice = device_function("twice", [](live_point v) { return v += v; });
    const auto rotate_into = [](auto& to, const auto& from) {
        to.x = from.y;
        to.y = from.x;
    };
    const auto rotated =
        device_function("rotated", [&](live_point& to, const live_point& from) { rotate_into(to, from); });
    const auto got = after(std::vector<point>{{1, 2, 3}, {}, {}}, [&](_1D, array<point> a) {
        live_point v = a[0];
        a[0] = twice(v);
        live_point w = twice(a[0]);
        rotated(w, v);
        rotated(v, v);
        a[1] = v;
        a[2] = w;
    });
    point aliased{1, 2, 3};
    rotate_into(aliased, aliased);
    CHECK(same(got[0], {2, 4, 6}));
    CHECK(same(got[1], aliased));
    CHECK(same(got[2], {2, 1, 12}));
}

TEST_CASE("a class prints the code that its arithmetic would, with no copies") {
    const auto with_class = [](_1D r, array<const point> in, array<float> out) {
        const live_point v = in[r];
        const live_point copy = 2.0F * v;
        out[r] = dot(copy, v);
    };
    const auto by_hand = [](_1D r, array<const point> in, array<float> out) {
        const val<point> v = in[r];
        out[r] = 2.0F * v.x * v.x + 2.0F * v.y * v.y + 2.0F * v.z * v.z;
    };
    CHECK(quote(with_class).source() == quote(by_hand).source());

    const std::string moved = quote([](_1D r, array<point> a, array<point> b) { b[r] = live_point(a[r]); }).source();
    CHECK(has(moved, "b[i] = a[i];"));

    const std::string summed = quote([](_1D r, array<const point> in, array<point> out) {
                                   live_point sum{};
                                   for (auto k : loop(in.size())) sum = sum + 2.0F * live_point(in[k]);
                                   out[r] = sum;
                               }).source();
    INFO(summed);
    CHECK(occurrences(summed, "float v") == 3);
    CHECK(occurrences(summed, " += ") == 3);
}
