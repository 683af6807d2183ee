#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>

#include <iostream>

int main() {
    const std::string source = R"(
        kernel void add(global const float* a, global const float* b, global float* c) {
            const size_t i = get_global_id(1) * get_global_size(0) + get_global_id(0);
            c[i] = a[i] + b[i];
        })";
    std::cout << source;

    const std::size_t rows = 3, cols = 4;
    std::vector<float> a(rows * cols, 1), b(rows * cols, 2), c(rows * cols);
    const cl::Context context(CL_DEVICE_TYPE_DEFAULT);
    cl::CommandQueue queue(context);
    const cl::Program program(context, source, true);
    const cl::Buffer left(context, a.begin(), a.end(), true), right(context, b.begin(), b.end(), true),
        sum(context, CL_MEM_WRITE_ONLY, c.size() * sizeof(float));
    cl::KernelFunctor<cl::Buffer, cl::Buffer, cl::Buffer> add(program, "add");
    add(cl::EnqueueArgs(queue, cl::NDRange(cols, rows)), left, right, sum);
    cl::copy(queue, sum, c.begin(), c.end());
    std::cout << c[0] << '\n';
}
