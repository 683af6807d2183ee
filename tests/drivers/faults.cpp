// Each call that a workload makes to the driver fails in turn.
#include "runtime/device/driver.hpp"
#include "shim.hpp"
#include "workspace.hpp"

namespace {

cl_int usual_failure(std::string_view function) {
    return function == "clBuildProgram"    ? CL_BUILD_PROGRAM_FAILURE
           : function == "clWaitForEvents" ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST
           : has(function, "Buffer")       ? CL_MEM_OBJECT_ALLOCATION_FAILURE
                                           : CL_OUT_OF_RESOURCES;
}

std::string kind_of(cl_int status) {
    return status == CL_BUILD_PROGRAM_FAILURE                       ? "build_error"
           : status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST ? "kernel_error"
           : status == CL_OUT_OF_RESOURCES                          ? "device_error"
                                                                    : "memory_error";
}

/// `workload` checks its own results, so a failure is either thrown or harmless. Returns the functions that threw.
std::set<std::string> fail_each_call(const std::function<void()>& workload, const std::function<void()>& afterwards) {
    std::set<std::string> thrown_by;
    for (const auto& [name, count] : shim::calls_of(workload))
        for (const cl_int status : {CL_OUT_OF_HOST_MEMORY, usual_failure(name)})
            for (long skipped = 0; skipped < count; ++skipped) {
                const std::string& function = name;
                INFO(function, " fails with ", status, " after ", skipped, " calls");
                shim::fail(function, skipped, status);
                try {
                    workload();
                    shim::disarm();
                } catch (const error& e) {
                    CHECK(shim::disarm());
                    CHECK(e.code() == status);
                    says(e.what(), {kind_of(status), "faults.cpp"});
                    thrown_by.insert(function);
                }
                afterwards();
            }
    return thrown_by;
}

void check_all_threw(const std::set<std::string>& thrown_by, const words& functions) {
    for (const std::string& each : functions) CHECK_MESSAGE(thrown_by.contains(each), each);
}

// Within a CHECK, doctest would catch the errors that are being provoked.
void expect(bool holds, std::source_location where = std::source_location::current()) {
    CHECK_MESSAGE(holds, "line ", where.line());
}

constexpr const char* negate_source = "kernel void negate(global int* a) { a[get_global_id(0)] *= -1; }";

}  // namespace

TEST_CASE("a failure in any copy, launch or wait is reported, leaks nothing and harms no other buffer") {
    const long handles = shim::live_handles();
    {
        const provider p(default_device());
        const auto earlier = p.upload(counting(100));
        const auto add = p.compile(increment()).kernel, checked = p.compile(increment(), {.checked = true}).kernel;
        const auto negate = p.load_source(negate_source).kernel<_1D, array<int>>("negate").kernel;
        const auto workload = [&] {
            const profiler seen(p);
            const auto grid = p.zeros<int>(4, 512);
            const auto flat = grid.reshape(2048);
            grid.region({0, 0}, {2, 2}).write(ints{1, 2, 3, 4});
            grid.region({0, 1}, {2, 1}).fill(5);
            add.bind(_1D(2), flat)();
            checked(_1D(1), flat);
            negate(_1D(1), flat.slice(1, 1));
            negate(_1D(1), flat.slice(512, 1));
            expect(grid.region({0, 0}, {2, 2}).to_host() == ints{3, -6, -3, 5});

            ints host{1, 2};
            add(_1D(2), host);
            CHECK(host == ints{2, 3});
            const queue q = p.make_queue({.out_of_order = true});
            const auto staging = p.pinned<int>(2048);
            const event gate = p.make_event(), ran = add(_1D(1), flat, on(q, {gate}));
            gate.signal();
            flat.read(staging, on(q, {ran})).wait();
            CHECK(staging[0] == 4);
            expect(flat.slice(0, 1).to_host(on(q)) == ints{4});
            expect(ran.duration() < std::chrono::minutes(1));
            expect(p.filled(std::array{1, 2, 3}, 2).to_host().back() == std::array{1, 2, 3});
            for (const profile_row& row : seen.report()) CHECK(std::chrono::abs(row.total) < std::chrono::minutes(1));
        };
        const std::set<std::string> thrown_by = fail_each_call(workload, [&] {
            p.finish();
            CHECK(earlier.to_host() == counting(100));
            CHECK(p.memory_report().allocations == 1);
        });
        CHECK(thrown_by.contains("clCreateSubBuffer") != p.device().state().quirks.races_on_sub_buffers);
        check_all_threw(thrown_by,
                        {"clCreateCommandQueue", "clCreateKernel", "clSetKernelArg", "clEnqueueNDRangeKernel",
                         "clEnqueueFillBuffer", "clEnqueueCopyBuffer", "clEnqueueCopyBufferRect", "clEnqueueReadBuffer",
                         "clEnqueueReadBufferRect", "clEnqueueWriteBufferRect", "clEnqueueMapBuffer",
                         "clCreateUserEvent", "clSetUserEventStatus", "clWaitForEvents", "clFlush", "clFinish"});
    }
    CHECK(shim::live_handles() == handles);
}

TEST_CASE("a failure in making a provider or a program is reported, and is not remembered") {
    const device chosen = default_provider().device();
    const long handles = shim::live_handles();
    std::optional<provider> p;
    const auto load = [&] { return p->load_source(negate_source); };
    const auto workload = [&] {
        p.emplace(provider(chosen));
        p->load_binary(load().binary()).kernel<_1D, array<int>>("negate");
    };
    const auto still_works = [&] {
        if (p) CHECK(load().kernels().at(0).parameters.at(0).type == "int");
        p.reset();
        CHECK(shim::live_handles() == handles);
    };
    check_all_threw(fail_each_call(workload, still_works),
                    {"clCreateContext", "clCreateProgramWithSource", "clCreateProgramWithBinary", "clBuildProgram",
                     "clGetProgramInfo", "clGetKernelArgInfo", "clGetKernelWorkGroupInfo"});
}

TEST_CASE("when the driver has no memory, scratch is given back before an allocation is refused") {
    const provider p(default_device());
    p.zeros<int>(4, 4).region({0, 0}, {2, 2}).fill(1);
    REQUIRE(p.memory_report().scratch_bytes > 0);
    shim::fail("clCreateBuffer", 0, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    const auto allocated = p.alloc<int>(4);
    CHECK(shim::disarm());
    CHECK(p.memory_report().scratch_bytes == 0);
    allocated.fill(2);
    CHECK(allocated.to_host() == ints(4, 2));
}
