#include "runtime/device/subgroup_check.hpp"

#include "runtime/device/state.hpp"
#include "runtime/program/build.hpp"
#include "runtime/program/disk_cache.hpp"

#include <quoth/codegen/detail/codegen.hpp>

#include <fmt/format.h>

namespace quoth::detail {
namespace {

/// What is wrong with the check's program, or nothing. It may need no provider, since those trust the device.
std::string run_check(const device_state& device, const codegen::program& text, const std::string& options,
                      std::size_t items) {
    cl_int status = CL_SUCCESS;
    const cl::Device native(device.id, true);
    const cl::Context context(clCreateContext(nullptr, 1, &device.id, nullptr, nullptr, &status));
    if (status != CL_SUCCESS) return fmt::format("could not start (OpenCL error {})", status);
    const char* source = text.source.c_str();
    const cl::Program program(clCreateProgramWithSource(context(), 1, &source, nullptr, nullptr));
    if (clBuildProgram(program(), 1, &device.id, options.c_str(), nullptr, nullptr) != CL_SUCCESS)
        return "does not build";

    std::vector<cl_int> verdicts(items);
    const std::size_t bytes = items * sizeof(cl_int);
    const cl::Buffer memory(clCreateBuffer(context(), CL_MEM_COPY_HOST_PTR, bytes, verdicts.data(), nullptr));
    const cl::CommandQueue queue(clCreateCommandQueue(context(), device.id, 0, nullptr));
    const cl::Kernel kernel(clCreateKernel(program(), text.entry.c_str(), nullptr));
    // A handle that could not be made fails the first call that takes it.
    status = clSetKernelArg(kernel(), 0, sizeof(cl_mem), &memory());
    if (status == CL_SUCCESS)
        status = clEnqueueNDRangeKernel(queue(), kernel(), 1, nullptr, &items, &items, 0, nullptr, nullptr);
    if (status == CL_SUCCESS)
        status = clEnqueueReadBuffer(queue(), memory(), CL_TRUE, 0, bytes, verdicts.data(), 0, nullptr, nullptr);
    if (status != CL_SUCCESS) return fmt::format("does not run (OpenCL error {})", status);
    return verdicts == std::vector<cl_int>(items, 1) ? "" : "answers wrongly";
}

std::string fault_at(const device_state& device, int width) {
    // Two whole subgroups and a partial one.
    const std::size_t items = std::min(2 * static_cast<std::size_t>(width) + 3, device.described.max_group_size);
    codegen::target wider = device.target;
    wider.subgroup_size = width;
    const codegen::program text = codegen::generate(*codegen::subgroup_check_kernel(static_cast<int>(items)), wider,
                                                    {.surplus = codegen::surplus::none, .partial_subgroups = true});
    const std::string options = standard_options(device, false, std::string(device.can.subgroup_language), {});
    const std::string key = fmt::format("subgroup check\n{}\n{}\n{}", device.identity, options, text.source);
    if (const std::optional<envelope> known = disk_cache::find(key)) return known->log;
    std::string fault = run_check(device, text, options, items);
    // A device that was only busy gets another chance.
    if (fault.find("OpenCL error") == std::string::npos && disk_cache::is_writable())
        disk_cache::store({key, fault, {}, {}});
    return fault;
}

}  // namespace

void settle_subgroups(device_state& device) {
    const capabilities& can = device.can;
    const int asked = device.asked_width;
    if (asked > 1 && ((can.unchecked_widths | can.subgroup_size) & asked) == 0) {
        device.subgroup_note = fmt::format("QUOTH_SUBGROUP={} is not a width that it has", asked);
        return;
    }
    if (asked == 0 && can.unchecked_widths != 0 && can.usual_width == 1)
        device.subgroup_note = "a CPU has wider ones only if QUOTH_SUBGROUP asks";
    for (int width = asked != 0 ? asked : can.usual_width; width >= std::max(asked, 2); width /= 2) {
        if ((can.unchecked_widths & width) == 0) continue;
        refuse_if_forked({});
        const std::string fault = fault_at(device, width);
        if (fault.empty()) {
            capabilities trusted = can;
            trusted.subgroup_size = width;
            device.take(trusted);
            device.subgroup_note.clear();
            return;
        }
        if (device.subgroup_note.empty()) device.subgroup_note = fmt::format("the check of {} lanes {}", width, fault);
    }
}

}  // namespace quoth::detail
