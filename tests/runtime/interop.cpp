#include "workspace.hpp"

#include <quoth/opencl.hpp>

TEST_CASE("a program that already uses OpenCL lends its context, queue, buffers and events") {
    const cl::Device device = opencl::native(default_device());
    const cl::Context context(device);
    const cl::CommandQueue queue(context, device);
    const provider p = opencl::adopt(context, device, queue);
    CHECK(p.device() == default_device());
    CHECK(opencl::native(p)() == context());
    CHECK(opencl::native(p.queue())() == queue());

    const cl::Buffer raw(context, CL_MEM_READ_WRITE, 3 * sizeof(int));
    cl::Event filled;
    REQUIRE(queue.enqueueFillBuffer(raw, 4, 0, 3 * sizeof(int), nullptr, &filled) == CL_SUCCESS);
    queue.flush();
    const auto adopted = opencl::adopt<int>(p, raw);
    const event ran =
        p.compile(increment()).kernel(auto_range, adopted, on(p.make_queue(), {opencl::adopt(p, filled)}));
    adopted.release();
    const std::vector after_kernel{opencl::native(ran)};
    ints host(3);
    REQUIRE(queue.enqueueReadBuffer(raw, CL_TRUE, 0, 3 * sizeof(int), host.data(), &after_kernel) == CL_SUCCESS);
    CHECK(host == ints(3, 5));

    refuses([&] { opencl::adopt<std::int64_t>(p, raw); }, {"12 bytes", "elements of 8"});
    refuses([&] { opencl::adopt<int>(default_provider(), raw); }, {"buffer belongs to another context"});
    refuses([&] { opencl::adopt<int>(p, cl::Buffer()); }, {"null or not valid"});
    refuses([&] { opencl::adopt(opencl::native(default_provider()), device, queue); }, {"queue belongs to another"});
}

TEST_CASE("an aligned slice is a native sub-buffer, which can be adopted again") {
    const provider p = default_provider();
    const auto all = p.upload(counting(2048));
    const auto again = opencl::adopt<int>(p, opencl::native(all.slice(1024, 3)));
    CHECK(again.to_host() == counting(3, 1024));
    refuses([&] { opencl::native(all.slice(1, 3)); }, {"starts at byte 4", "aligned"});
}

TEST_CASE("an exported kernel runs from its description alone") {
    const exported_source exported = export_source(
        quote("scale", {"k", "m"}, [](_2D r, val<int> k, array<int, 2> m) { m[r] = m[r] * k + r.global_size(0); }));
    const provider p = default_provider();
    const auto matrix = p.upload(counting(6), 2, 3);
    const cl::Program built(opencl::native(p), exported.source);
    REQUIRE(built.build("-cl-std=CL1.2") == CL_SUCCESS);
    cl::Kernel kernel(built, exported.name.c_str());
    cl_uint slot = 0;
    for (const exported_source::argument& each : exported.arguments) {
        const std::size_t number = each.role == "value" ? 10 : matrix.extent(each.dimension);
        CHECK((each.role == "global" ? kernel.setArg(slot, opencl::native(matrix))
                                     : kernel.setArg(slot, each.bytes, &number)) == CL_SUCCESS);
        ++slot;
    }
    REQUIRE(opencl::native(p.queue()).enqueueNDRangeKernel(kernel, cl::NullRange, {3, 2}) == CL_SUCCESS);
    CHECK(matrix.to_host() == ints{2, 12, 22, 32, 42, 52});
    CHECK(exported.arguments.at(1).name == "m");
    CHECK(exported.arguments.at(1).type == "int");
    CHECK(exported.arguments.at(1).parameter == 1);
}
