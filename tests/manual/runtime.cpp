// The samples of docs/runtime.md and docs/opencl.md.
#include <support.hpp>

#include <quoth/opencl.hpp>

TEST_CASE("buffers") {
    const provider p = default_provider();
    // [buffers]
    auto grid = p.zeros<float>(4, 6);                                       // buffer<float, 2>
    grid.slice(3, 1).fill(9);                                               // the last row
    grid.region({1, 2}, {2, 2}).write(std::array{1.0F, 2.0F, 3.0F, 4.0F});  // two rows and columns, from (1, 2)
    auto column = grid.region({0, 3}, {4, 1}).to_host();                    // 0, 2, 4, 9
    auto corner = grid.based(-1, -1).region({2, 4}, {1, 1});                // indices count from -1
    // [/buffers]
    CHECK(column == floats{0, 2, 4, 9});
    CHECK(corner.to_host() == floats{9});
}

TEST_CASE("launching") {
    const provider p = default_provider();
    // [launching]
    auto [kernel, prepare, run] = p.compile(quote([](_1D r, val<int> k, array<int> a) { a[r] += k; }));
    auto data = p.zeros<int>(1000);

    prepare(_1D(1000), 1, data);  // checks and sets the arguments
    run();                        // one enqueue, as often as you like

    kernel(auto_range, 10, data);  // both at once

    auto step = kernel.bind(_1D(500), 100, data);  // a prepared launch of its own
    step();
    // [/launching]

    // [events]
    auto q = p.make_queue({.out_of_order = true});
    p.finish();  // nothing else orders the default queue against q
    std::vector<int> host(1000);
    event ran = run(on(q));
    event back = data.read(host, on(q, {ran}));
    back.wait();
    // [/events]
    CHECK(host.front() == 112);
    CHECK(host.back() == 12);
}

TEST_CASE("loaded") {
    const provider p = default_provider();
    // [loaded]
    program loaded = p.load_source(R"(
        kernel void scale(Real k, global Real* a) { a[get_global_id(0)] *= k; }
    )",
                                   {.defines = {{"Real", type_name<float>()}}});
    auto [kernel, prepare, run] = loaded.kernel<_1D, val<float>, array<float>>("scale");
    std::vector<float> numbers{1, 2, 3};
    kernel(auto_range, 10, numbers);
    // [/loaded]
    CHECK(numbers == floats{10, 20, 30});
}

TEST_CASE("adopting") {
    const cl::Device device = opencl::native(default_device());
    const cl::Context context(device);
    const cl::CommandQueue queue(context, device);
    ints host{1, 2, 3};
    const cl::Buffer memory(context, CL_MEM_COPY_HOST_PTR, 3 * sizeof(int), host.data());
    // [adopting]
    provider p = opencl::adopt(context, device, queue);
    buffer<int> data = opencl::adopt<int>(p, memory);
    p.compile(quote([](_1D r, array<int> a) { a[r] *= a[r]; })).kernel(auto_range, data);
    queue.enqueueReadBuffer(memory, CL_TRUE, 0, 3 * sizeof(int), host.data());  // follows the kernel
    // [/adopting]
    CHECK(host == ints{1, 4, 9});
}
