// The same data for Quoth and for the library that it is timed beside: NVIDIA's on its GPUs, and else the host's.
#pragma once

#include "bench.hpp"
#include "peers/library.hpp"

#include <quoth/algorithm/transform.hpp>

QUOTH_STRUCT(bench::summary, count, sum, low, high);

namespace bench {

library& peer();
bool beside_nvidia();

/// A row's size is this power of two, less a few for larger elements or slower work: 2^28 beside NVIDIA, else 2^24.
int size_bits();
std::size_t elements(int fewer_bits = 0);
/// Such as "sort, 2^28".
std::string sized(std::string_view work, std::size_t n);

/// Host memory for a copy of any row's array; `side` is 0 or 1.
std::span<std::byte> staging(int side, std::size_t bytes);

/// `ours` and `theirs` run the same work. The peer's name and the goal hold beside NVIDIA's libraries.
void compare_twins(const std::string& work, const std::function<void()>& ours, const char* peer_name,
                   const std::function<void()>& theirs, double goal, const std::function<bool()>& correct);
contender for_quoth(const std::function<void()>& run, const std::function<void()>& restore = {});
contender for_peer(const char* name, const std::function<void()>& run, const std::function<void()>& restore = {});
double nvidia_goal(double goal);

/// Well-mixed bits, which differ with `seed`.
quoth::val<std::uint64_t> noise(const quoth::val<int>& i, int seed);

template <class T>
struct twin {
    explicit twin(std::size_t n) : ours(shared_provider().zeros<T>(n)), memory(peer().allocate(n * sizeof(T))) {}

    /// Element i is `f(i)`.
    template <class F>
    twin(std::size_t n, F f) : twin(n) {
        quoth::transform(quoth::iota<int>(shared_provider(), n), ours, f);
        peer().copy(our_result(n).data(), theirs, n * sizeof(T));
    }

    // Each lasts until the next of its side.
    [[nodiscard]] std::span<T> our_result(std::size_t n) const {
        const std::span<T> host(reinterpret_cast<T*>(staging(0, n * sizeof(T)).data()), n);
        ours.slice(0, n).read(host);
        return host;
    }
    [[nodiscard]] std::span<T> their_result(std::size_t n) const {
        const std::span<T> host(reinterpret_cast<T*>(staging(1, n * sizeof(T)).data()), n);
        peer().copy(theirs, host.data(), n * sizeof(T));
        return host;
    }
    [[nodiscard]] bool agree(std::size_t n) const { return std::ranges::equal(our_result(n), their_result(n)); }
    [[nodiscard]] bool agree() const { return agree(ours.size()); }

    quoth::buffer<T> ours;
    std::shared_ptr<void> memory;
    T* theirs = static_cast<T*>(memory.get());
};

/// `elements() + 1` of each, made once: uniform words, and two arrays of uniform floats in [0, 1).
const twin<word>& words();
const twin<float>& fractions(int which = 0);

}  // namespace bench
