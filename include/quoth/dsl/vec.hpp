#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace quoth {

/// OpenCL's vector of `N` numbers, as the host stores it. One of three takes the room of four. The lanes
/// are `x`, `y`, `z`, `w`, `s4` to `sf`, or `v[k]`.
template <class T, int N>
struct vec {
    static_assert(N == 2, "a vec has 2, 3, 4, 8 or 16 lanes; use std::array for other sizes");
};

/// @cond
#define QUOTH_DETAIL_VEC(lanes, room, ...)                                                                  \
    template <class T>                                                                                      \
    struct alignas((room) * sizeof(T)) vec<T, lanes> {                                                      \
        T __VA_ARGS__;                                                                                      \
                                                                                                            \
        constexpr T& operator[](std::size_t k) { return detail::nth<T>(k, __VA_ARGS__); }                   \
        constexpr const T& operator[](std::size_t k) const { return detail::nth<const T>(k, __VA_ARGS__); } \
        bool operator==(const vec&) const = default;                                                        \
    };

namespace detail {
template <class T, class... Lanes>
constexpr T& nth(std::size_t k, Lanes&... lanes) {
    T* const all[] = {&lanes...};
    return *all[k];
}
}  // namespace detail

QUOTH_DETAIL_VEC(2, 2, x, y)
QUOTH_DETAIL_VEC(3, 4, x, y, z)
QUOTH_DETAIL_VEC(4, 4, x, y, z, w)
QUOTH_DETAIL_VEC(8, 8, x, y, z, w, s4, s5, s6, s7)
QUOTH_DETAIL_VEC(16, 16, x, y, z, w, s4, s5, s6, s7, s8, s9, sa, sb, sc, sd, se, sf)
#undef QUOTH_DETAIL_VEC
/// @endcond

#define QUOTH_DETAIL_VECS(name, T)                          \
    /** A `vec` of 2 lanes, under its name in OpenCL C. */  \
    using name##2 = vec<T, 2>;                              \
    /** A `vec` of 3 lanes, under its name in OpenCL C. */  \
    using name##3 = vec<T, 3>;                              \
    /** A `vec` of 4 lanes, under its name in OpenCL C. */  \
    using name##4 = vec<T, 4>;                              \
    /** A `vec` of 8 lanes, under its name in OpenCL C. */  \
    using name##8 = vec<T, 8>;                              \
    /** A `vec` of 16 lanes, under its name in OpenCL C. */ \
    using name##16 = vec<T, 16>;

QUOTH_DETAIL_VECS(char, std::int8_t)
QUOTH_DETAIL_VECS(uchar, std::uint8_t)
QUOTH_DETAIL_VECS(short, std::int16_t)
QUOTH_DETAIL_VECS(ushort, std::uint16_t)
QUOTH_DETAIL_VECS(int, std::int32_t)
QUOTH_DETAIL_VECS(uint, std::uint32_t)
QUOTH_DETAIL_VECS(long, std::int64_t)
QUOTH_DETAIL_VECS(ulong, std::uint64_t)
QUOTH_DETAIL_VECS(float, float)
QUOTH_DETAIL_VECS(double, double)
#undef QUOTH_DETAIL_VECS

}  // namespace quoth
