// What the routes through NVIDIA's libraries share. Scratch and plans are made outside the timings, and a single result
// is written straight to the host's memory.
#pragma once

#include "../cases/work.hpp"

#include <cuda_runtime.h>

#include <stdexcept>

namespace bench {

template <class Status>
void check(Status status) {
    if (static_cast<int>(status) != 0) throw std::runtime_error("CUDA failed: " + std::to_string(int(status)));
}

template <class Status>
void finish(Status status) {
    check(status);
    check(cudaDeviceSynchronize());
}

template <class T>
std::shared_ptr<T> device_array(std::size_t count) {
    T* memory = nullptr;
    check(cudaMalloc(&memory, count * sizeof(T) + 1));
    return {memory, cudaFree};
}

template <class T>
T* pinned_result() {
    static void* const memory = [] {
        void* made = nullptr;
        check(cudaMallocHost(&made, 64));
        return made;
    }();
    return static_cast<T*>(memory);
}

/// `launch(scratch, bytes)` is a call of CUB's, and `then` comes once it is done.
template <class Launch>
route cub_route(
    const char* name, Launch launch, std::function<void()> then = [] {}) {
    std::size_t bytes = 0;
    check(launch(nullptr, bytes));
    return {name, [=, scratch = device_array<char>(bytes)]() mutable {
                finish(launch(scratch.get(), bytes));
                then();
            }};
}

/// A struct is aligned, as its user would make it, so that one instruction loads it.
struct alignas(16) aligned_summary : summary {};
template <class T>
using device_t = std::conditional_t<std::is_same_v<T, summary>, aligned_summary, T>;

}  // namespace bench
