// Streams data through a device in chunks: one queue copies while another computes, and events keep them in step.
// QUOTH_TRACE=pipeline.json shows the overlap in Perfetto.
#include <quoth/quoth.hpp>

#include <fmt/format.h>

#include <chrono>
#include <numeric>
#include <span>

using namespace quoth;

namespace {

constexpr std::size_t chunks = 16, chunk_size = 1 << 20;

/// Works on host values and symbolic ones alike.
template <class Variable, class Value>
Variable scrambled(const Value& start) {
    Variable x = start;
    for (int round = 0; round < 16; ++round) x = (x ^ (x >> 15)) * 0x2c1b3c6dU;
    return x;
}

template <class Kernel>
void stream(const provider& p, const Kernel& kernel, const queue& copies, const queue& kernels,
            std::span<const unsigned> in, std::span<unsigned> out) {
    // While the kernel works in one buffer, the other is emptied and filled again.
    const std::array on_device{p.alloc<unsigned>(chunk_size), p.alloc<unsigned>(chunk_size)};
    const auto upload = [&](std::size_t k) {
        return on_device.at(k % 2).write(in.subspan(k * chunk_size, chunk_size), on(copies));
    };
    event uploaded = upload(0);
    for (std::size_t k = 0; k < chunks; ++k) {
        const event computed = kernel(_1D(chunk_size), on_device.at(k % 2), on(kernels, {uploaded}));
        if (k + 1 < chunks) uploaded = upload(k + 1);
        on_device.at(k % 2).read(out.subspan(k * chunk_size, chunk_size), on(copies, {computed}));
    }
    p.finish();
}

}  // namespace

int main() try {
    const provider p;
    const auto scramble =
        p.compile(quote("scramble", [](_1D r, array<unsigned> a) { a[r] = scrambled<var<unsigned>>(a[r]); })).kernel;
    const auto in = p.pinned<unsigned>(chunks * chunk_size), out = p.pinned<unsigned>(in.size());
    std::iota(in.begin(), in.end(), 0U);
    scramble(_1D(chunk_size), p.zeros<unsigned>(chunk_size));  // Keeps the driver's first launch out of the times.

    const auto report = [&](const char* name, const queue& copies, const queue& kernels) {
        std::ranges::fill(out, 1U);
        p.finish();
        const auto start = std::chrono::steady_clock::now();
        stream(p, scramble, copies, kernels, in, out);
        const std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - start;
        const bool right = std::ranges::equal(in, out, {}, scrambled<unsigned, unsigned>);
        fmt::print("{}: {} the host, {:.2f} ms\n", name, right ? "agrees with" : "DIFFERS FROM", took.count());
        return right;
    };
    return report("one queue", p.queue(), p.queue()) && report("two queues", p.make_queue(), p.queue()) ? 0 : 1;
} catch (const error& e) {
    fmt::print(stderr, "{}\n", e.what());
    return 1;
}
