// A kernel of existing OpenCL C. It takes no offsets, so a slice is a sub-buffer if it is aligned for one, and is
// otherwise copied out and back.
#include "runtime/launch/groups.hpp"
#include "runtime/memory/images.hpp"
#include "runtime/program/loaded.hpp"

#include <fmt/format.h>

namespace quoth::detail {
namespace {

class loaded_kernel : public kernel_state {
public:
    loaded_kernel(const loaded_state& from, const kernel_description& kernel, const std::vector<parameter_type>& types,
                  location where)
        : kernel_state(*from.owner, kernel.name) {
        for (std::size_t i = 0; i < types.size(); ++i) {
            const parameter_description& described = kernel.parameters[i];
            // The source may cast a pointer to any wider type, as every buffer's alignment allows.
            parameters.push_back({types[i], described.name, true, !described.read_only && !types[i].read_only, true,
                                  provider.device.sub_buffer_alignment});
            in_constant_memory_.push_back(described.space == "constant");
        }
        takes_stand_ins = true;
        program_.built = from.built;
        program_.entry = kernel.name;
        program_.open(provider.device, where);
        latest = &program_;
    }

    launch_plan plan(const range_spec& asked, const resolved_list& arguments, location where) override {
        launch_plan made{.range = asked};
        const auto rank = static_cast<std::size_t>(asked.rank);
        group_limits limits{
            {}, true, program_.max_group, program_.local_bytes + local_argument_bytes(*this, arguments)};
        std::reverse_copy(program_.required_group.begin(), program_.required_group.begin() + asked.rank,
                          limits.required.begin());
        settle_group(*this, made.range, limits, where);
        made.grid = grid_of(made.range);
        require_countable(*this, made.grid, where);
        for (std::size_t d = 0; d < rank; ++d) {
            if (asked.offset[d] < 0)
                refuse("the range has a negative offset, which OpenCL C's ids cannot hold", where,
                       "Pass it as an argument.");
            made.grid.offset[rank - 1 - d] = static_cast<std::size_t>(asked.offset[d]);
            made.grid.shifted = made.grid.shifted || asked.offset[d] != 0;
        }
        for (std::size_t i = 0; i < arguments.size(); ++i) {
            check_array(arguments, i, where);
            made.needs_staging = made.needs_staging || (arguments[i].offset != 0 && arguments[i].count != 0);
        }
        if (items_in(asked.size, asked.rank) != 0) made.program = &program_;
        return made;
    }

    void set_arguments(cl_kernel on, const launch_plan&, const resolved_list& arguments,
                       location where) const override {
        for (cl_uint i = 0; i < arguments.size(); ++i) {
            const cl_int status = set_argument(on, i, arguments[i], where);
            if (status == CL_INVALID_ARG_SIZE || status == CL_INVALID_ARG_VALUE)
                refuse(i, "the driver does not take it for this parameter", where,
                       "Make the signature agree with the source.");
            check(status, "setting an argument", where);
        }
    }

    void run_staged(submission& commands, const launch_plan& plan, const resolved_list& arguments) const override {
        resolved_list placed = arguments;
        std::vector<cl::Buffer> windows;
        std::vector<std::size_t> copied_back;
        for (std::size_t i = 0; i < arguments.size(); ++i) {
            const resolved& each = arguments[i];
            if (each.offset == 0 || each.count == 0) continue;
            const cl_buffer_region part = bytes_of(arguments, i);
            std::size_t twin = 0;
            while (twin < i && !is_same_slice(arguments, twin, i)) ++twin;
            if (twin < i) {
                placed[i].memory = placed[twin].memory;
            } else if (is_addressable(arguments, i)) {
                placed[i].memory = windows.emplace_back(
                    created<cl::Buffer>("making a sub-buffer", commands.where, clCreateSubBuffer, each.memory,
                                        cl_mem_flags{0}, cl_buffer_create_type{CL_BUFFER_CREATE_TYPE_REGION}, &part))();
            } else {
                placed[i].memory = windows.emplace_back(
                    provider.create_buffer(part.size, CL_MEM_READ_WRITE, nullptr, commands.where))();
                enqueue_copy(commands, each.memory, part.origin, placed[i].memory, 0, part.size);
            }
            if (parameters[i].written && !is_addressable(arguments, i)) copied_back.push_back(i);
        }
        launch_plan direct = plan;
        direct.needs_staging = false;
        run(commands, direct, placed);
        for (const std::size_t i : copied_back)
            enqueue_copy(commands, placed[i].memory, 0, arguments[i].memory, bytes_of(arguments, i).origin,
                         bytes_of(arguments, i).size);
    }

private:
    cl_int set_argument(cl_kernel on, cl_uint i, const resolved& given, location where) const {
        const std::size_t size = parameters[i].type.type->size;
        switch (parameters[i].type.kind) {
            case parameter_kind::value: return clSetKernelArg(on, i, size, given.bytes());
            case parameter_kind::local_array:
                return clSetKernelArg(on, i, std::max<std::size_t>(given.count, 1) * size, nullptr);
            case parameter_kind::sampler: {
                cl_sampler native =
                    sampler_for(provider, ir::sampling::unpacked(static_cast<std::uint8_t>(given.bits)), where);
                return clSetKernelArg(on, i, sizeof(cl_sampler), &native);
            }
            default: return clSetKernelArg(on, i, sizeof(cl_mem), &given.memory);
        }
    }

    [[nodiscard]] cl_buffer_region bytes_of(const resolved_list& arguments, std::size_t i) const {
        const std::size_t size = parameters[i].type.type->size;
        return {arguments[i].offset * size, arguments[i].count * size};
    }

    [[nodiscard]] bool is_same_slice(const resolved_list& arguments, std::size_t a, std::size_t b) const {
        const cl_buffer_region first = bytes_of(arguments, a), second = bytes_of(arguments, b);
        return arguments[a].storage == arguments[b].storage &&
               arguments[a].storage_offset == arguments[b].storage_offset && first.origin == second.origin &&
               first.size == second.size;
    }

    // Sub-buffers do not nest, and a kernel may not write a buffer while it also has one of its sub-buffers.
    [[nodiscard]] bool is_addressable(const resolved_list& arguments, std::size_t i) const {
        const resolved& each = arguments[i];
        const bool parent_passed = std::ranges::any_of(
            arguments, [&](const resolved& other) { return other.memory == each.memory && other.offset == 0; });
        return bytes_of(arguments, i).origin % provider.device.sub_buffer_alignment == 0 &&
               each.storage == each.memory && !parent_passed && !provider.device.quirks.races_on_sub_buffers;
    }

    void check_array(const resolved_list& arguments, std::size_t i, location where) const {
        const std::size_t bytes = bytes_of(arguments, i).size;
        if (in_constant_memory_[i] && bytes > provider.device.constant_memory)
            refuse(
                i,
                fmt::format("it has {}, but the device's constant memory has {}", byte_size(static_cast<double>(bytes)),
                            byte_size(static_cast<double>(provider.device.constant_memory))),
                where, "Declare the parameter as global const instead.");
        for (std::size_t other = 0; other < i; ++other)
            if ((parameters[i].written || parameters[other].written) &&
                (arguments[i].offset != 0 || arguments[other].offset != 0) &&
                overlap(arguments[i], parameters[i].type.type->size, arguments[other],
                        parameters[other].type.type->size) &&
                !is_same_slice(arguments, other, i))
                refuse(i, fmt::format("it partly overlaps argument {}, and one of them is written", other + 1), where,
                       "Pass the whole buffer with an offset as another argument, or copy one slice first.");
    }

    kernel_program program_;
    std::vector<bool> in_constant_memory_;
};

}  // namespace

std::shared_ptr<kernel_state> make_loaded_kernel(const loaded_state& program, const kernel_description& kernel,
                                                 const std::vector<parameter_type>& parameters, location where) {
    return make_state<loaded_kernel>(program, kernel, parameters, where);
}

}  // namespace quoth::detail
