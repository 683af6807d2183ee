// What the tests of the algorithms share. Cases in the suite "races" also run under Oclgrind, at small sizes.
#pragma once

#include "support.hpp"

#include <quoth/algorithm/views.hpp>

#include <functional>

/// x -> scale * x + shift. Composing these is associative, and does not commute.
struct affine {
    std::uint32_t scale, shift;
    bool operator==(const affine&) const = default;
};
QUOTH_STRUCT(affine, scale, shift);

/// Too large for any tile.
struct bulky {
    affine map;
    std::array<std::int16_t, 70> ballast;
    bool operator==(const bulky&) const = default;
};
QUOTH_STRUCT(bulky, map, ballast);

inline affine then(const affine& f, const affine& g) { return {f.scale * g.scale, f.shift * g.scale + g.shift}; }
inline bulky then(const bulky& f, const bulky& g) { return {then(f.map, g.map), g.ballast}; }
val<affine> then(const val<affine>& f, const val<affine>& g);
val<bulky> then(const val<bulky>& f, const val<bulky>& g);
inline constexpr auto compose = [](const auto& f, const auto& g) { return then(f, g); };

/// Runs `test` on a provider for each shape of the algorithms that the device can take.
void for_each_shape(const std::function<void(const provider&)>& test);

/// Makes the algorithms on `p` take their shape for a GPU with every capability.
void plan_for_full_gpu(const provider& p);

bool under_oclgrind();

/// 0, and sizes on each side of every tile, block and block of tiles, up to `most`.
std::vector<std::size_t> boundary_sizes(std::size_t most = 300'000);

/// Repeats from run to run, and differs with the size.
ints noise(std::size_t n, int low, int high);
std::vector<affine> random_maps(std::size_t n);
std::vector<bulky> random_bulk(std::size_t n);

/// `host` on the device, in a slice that starts at an odd element.
template <class T>
buffer<T> unaligned(const provider& p, const std::vector<T>& host) {
    buffer<T> slice = p.alloc<T>(host.size() + 3).slice(1, host.size());
    slice.write(host);
    return slice;
}

/// Whether `call` raises an `argument_error` that says `part`.
inline bool is_refused(const std::function<void()>& call, std::string_view part) {
    const std::string message = message_of<argument_error>(call);
    if (!has(message, part)) MESSAGE("the message is: ", message);
    return has(message, part);
}

/// An order under which many elements are equal, which shows whether they keep theirs.
inline constexpr auto by_tens = [](auto a, auto b) { return a / 10 < b / 10; };
