// Other OpenCL libraries, on raw handles. Their calls do not wait, unless they return a value.
#pragma once

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

#include <cstddef>
#include <functional>

namespace bench {

/// Sums are of floats; the rest is on unsigned words.
class boost_compute {
public:
    explicit boost_compute(cl_command_queue queue) : queue_(queue) {}

    void add(cl_mem a, cl_mem b, cl_mem c, std::size_t n) const;
    float sum(cl_mem in, std::size_t n) const;
    void scan(cl_mem in, cl_mem out, std::size_t n) const;
    std::size_t copy_odd(cl_mem in, cl_mem out, std::size_t n) const;
    void sort(cl_mem keys, std::size_t n) const;

private:
    cl_command_queue queue_;
};

inline constexpr bool has_clblast = QUOTH_BENCH_CLBLAST != 0, has_clfft = QUOTH_BENCH_CLFFT != 0;

void clblast_multiply(cl_command_queue queue, cl_mem a, cl_mem b, cl_mem c, std::size_t side);

/// Plans a transform of each row, and returns what runs it.
std::function<void()> clfft_plan(cl_command_queue queue, cl_mem in, cl_mem out, std::size_t rows, std::size_t length);

}  // namespace bench
