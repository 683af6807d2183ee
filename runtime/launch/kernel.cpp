// The public handles of a kernel, and prepared launches.
#include "runtime/launch/host_arrays.hpp"
#include "runtime/launch/resolve.hpp"
#include "runtime/launch/staged_arrays.hpp"

#include <fmt/format.h>

namespace quoth {
namespace detail {

void kernel_program::open(const device_state& device, location where) {
    shared = create_kernel(*built.program, entry, where);
    const auto ask = [&](cl_kernel_work_group_info what, auto& answer) {
        check(clGetKernelWorkGroupInfo(shared(), device.id, what, sizeof answer, &answer, nullptr),
              "examining a kernel", where);
    };
    cl_ulong local = 0, own = 0;
    ask(CL_KERNEL_WORK_GROUP_SIZE, max_group);
    ask(CL_KERNEL_COMPILE_WORK_GROUP_SIZE, required_group);
    ask(CL_KERNEL_LOCAL_MEM_SIZE, local);
    ask(CL_KERNEL_PRIVATE_MEM_SIZE, own);
    local_bytes = local;
    private_bytes = own;
    if (device.quirks.understates_group_limit) max_group = device.described.max_group_size;
}

cl_int kernel_program::set_number(cl_kernel on, cl_uint slot, std::size_t size, std::uint64_t bits) {
    if (on != shared()) return clSetKernelArg(on, slot, size, &bits);
    if (slot >= numbers.size()) numbers.resize(slot + 1);
    if (numbers[slot] == bits) return CL_SUCCESS;
    const cl_int status = clSetKernelArg(on, slot, size, &bits);
    numbers[slot] = status == CL_SUCCESS ? std::optional(bits) : std::nullopt;
    return status;
}

void kernel_state::refuse(std::string_view what, location where, std::string_view remedy) const {
    fail(failure::argument, fmt::format("kernel \"{}\": {}", name, what), where, remedy);
}

void kernel_state::refuse(std::size_t argument, std::string_view what, location where, std::string_view remedy) const {
    const std::string &called = parameters[argument].name, &position = parameters[argument].position;
    fail(failure::argument,
         fmt::format("kernel \"{}\", argument {}{}: {}", name,
                     position.empty() ? std::to_string(argument + 1) : position,
                     called.empty() ? "" : " (\"" + called + "\")", what),
         where, remedy);
}

std::vector<launch_shape> kernel_state::shapes_for(const range_spec& /*range*/, location where) const {
    refuse("it cannot be tuned, since its results may depend on the size of its group", where,
           "Time the sizes that suit it yourself.");
}

launch_plan kernel_state::recalled_plan(const range_spec& range, const resolved_list& arguments, location where) {
    launch_plan found;
    if (last_plan.recall(range, arguments, found)) {
        latest.store(found.program, std::memory_order_release);
    } else {
        found = plan(range, arguments, where);
        last_plan.keep(range, arguments, found);
    }
    return found;
}

void kernel_state::run(submission& commands, const launch_plan& plan, const resolved_list& arguments) const {
    if (plan.program == nullptr) return;
    if (plan.needs_staging) return run_staged(commands, plan, arguments);
    const std::lock_guard guard(plan.program->lock);
    set_arguments(plan.program->shared(), plan, arguments, commands.where);
    enqueue(commands, plan.program->shared(), plan.grid);
}

bool overlap(const resolved& a, std::size_t a_size, const resolved& b, std::size_t b_size) {
    if (a.storage == nullptr || a.storage != b.storage || a.count == 0 || b.count == 0) return false;
    const std::size_t a_start = a.storage_offset + a.offset * a_size, b_start = b.storage_offset + b.offset * b_size;
    return a_start < b_start + b.count * b_size && b_start < a_start + a.count * a_size;
}

namespace {

/// Runs a launch from the start. Returns whether the caller must wait for host containers.
bool launch_once(kernel_state& kernel, submission& commands, const range_spec& range, std::span<const argument> given,
                 host_arrays& hosts) {
    resolved_launch call(kernel, range, given, commands.where);
    if (call.uses_host) hosts.arrange(kernel, given, call.arguments, commands.where);
    const staged_arrays views(kernel, given, call.arguments, commands.where);
    const launch_plan plan = kernel.recalled_plan(call.range, call.arguments, commands.where);
    if (plan.program == nullptr) return false;
    if (observer* told = this_threads_observer)
        told->launching({commands.owner(), kernel, call.range, plan.range, given, call.arguments, commands.is_ordered(),
                         commands.where});
    for (std::size_t i = 0; i < given.size(); ++i)
        if (given[i].is == argument::kind::buffer)
            commands.before_using(*given[i].value.buffer, kernel.parameters[i].written);
    views.gather(commands);
    if (call.uses_host) {
        hosts.upload(commands, call.arguments);
        commands.uses_host();
    }
    kernel.run(commands, plan, call.arguments);
    views.scatter(commands);
    if (call.uses_host) hosts.download(commands);
    return call.uses_host;
}

}  // namespace

event launch_kernel(const std::shared_ptr<provider_state>& owner, kernel_state& kernel, const range_spec& range,
                    std::span<const argument> given, const on* order, location where) {
    host_arrays hosts;
    submission commands(owner, order, where);
    return commands.finish(launch_once(kernel, commands, range, given, hosts));
}

/// A launch with copies of its arguments.
class launch_state {
public:
    launch_state(std::shared_ptr<provider_state> owner, std::shared_ptr<kernel_state> kernel, const range_spec& range,
                 std::span<const argument> given, location where)
        : owner_(std::move(owner)),
          kernel_(std::move(kernel)),
          range_(range),
          arguments_(given.begin(), given.end()),
          kept_(given.size()) {
        for (std::size_t i = 0; i < given.size(); ++i) keep(i);
        resolved_launch call(*kernel_, range_, arguments_, where);
        if (call.uses_host) hosts_.arrange(*kernel_, arguments_, call.arguments, where);
        const staged_arrays checked(*kernel_, arguments_, call.arguments, where);
        const launch_plan plan = kernel_->plan(call.range, call.arguments, where);
        if (call.uses_host || has_views_ || plan.needs_staging || plan.program == nullptr) return;
        for (const used_buffer& each : buffers_) each.elements->memory->watch->pinned = true;
        ready_ = create_kernel(*plan.program->built.program, plan.program->entry, where);
        kernel_->set_arguments(ready_(), plan, call.arguments, where);
        grid_ = plan.grid;
    }

    event run(const on* order, location where) {
        submission commands(owner_, order, where);
        if (ready_() != nullptr && this_threads_observer == nullptr) {
            for (const used_buffer& each : buffers_) {
                usable(*each.elements, where);
                commands.before_using(*each.elements, each.written);
            }
            kernel_->enqueue(commands, ready_(), grid_);
            return commands.finish(false);
        }
        check_sizes(where);
        const std::lock_guard guard(lock_);
        // Runs share their staging buffers.
        commands.also_after(previous_);
        const bool uses_host = launch_once(*kernel_, commands, range_, arguments_, hosts_);
        event done = commands.finish(uses_host);
        previous_ = uses_host || has_views_ ? done : event();
        return done;
    }

private:
    struct used_buffer {
        const any_buffer* elements;
        bool written;
    };
    struct kept {
        std::vector<std::byte> bytes;
        any_buffer buffer;
        host_ref host;
        shape host_shape;
        quoth::sampler sampler;
    };

    void keep(std::size_t i) {
        argument& each = arguments_[i];
        kept& copy = kept_[i];
        if (each.is == argument::kind::bytes) {
            const auto* first = static_cast<const std::byte*>(each.value.bytes);
            copy.bytes.assign(first, first + kernel_->parameters[i].type.type->size);
            each.value.bytes = copy.bytes.data();
        }
        if (each.is == argument::kind::buffer) {
            each.value.buffer = &(copy.buffer = *each.value.buffer);
            buffers_.push_back({each.value.buffer, kernel_->parameters[i].written});
            has_views_ = has_views_ || (copy.buffer.memory && copy.buffer.memory->stands_for);
        }
        if (each.is == argument::kind::host) each.value.host = &(copy.host = *each.value.host);
        if (each.is == argument::kind::sampler) each.value.sampler = &(copy.sampler = *each.value.sampler);
        if (each.host_shape != nullptr) each.host_shape = &(copy.host_shape = *each.host_shape);
    }

    void check_sizes(location where) const {
        for (std::size_t i = 0; i < kept_.size(); ++i)
            if (const std::size_t now = kept_[i].host.current().count; now != kept_[i].host.last.count)
                kernel_->refuse(i,
                                fmt::format("the container had {} elements when it was prepared, and now has {}",
                                            kept_[i].host.last.count, now),
                                where, "Prepare the launch again.");
    }

    std::shared_ptr<provider_state> owner_;
    std::shared_ptr<kernel_state> kernel_;
    cl::Kernel ready_;  ///< With its arguments set, if a run is one enqueue.
    grid grid_;
    std::vector<used_buffer> buffers_;
    bool has_views_ = false;
    range_spec range_;
    std::vector<argument> arguments_;
    std::vector<kept> kept_;
    std::mutex lock_;
    host_arrays hosts_;
    event previous_;
};

any_kernel::any_kernel(std::shared_ptr<provider_state> owner, std::shared_ptr<kernel_state> state)
    : owner_(std::move(owner)), state_(std::move(state)) {}

std::string any_kernel::source() const { return state_->latest.load()->built.program->source; }

std::string any_kernel::build_log() const { return state_->latest.load()->built.program->log; }

std::vector<unsigned char> any_kernel::binary(location where) const {
    return sealed_binary(*state_->latest.load()->built.program, owner_->device, where);
}

kernel_info any_kernel::info() const {
    const kernel_program& p = *state_->latest.load();
    return {p.built.program->options, p.max_group, p.local_bytes, p.private_bytes, p.built.from_cache};
}

event any_kernel::launch(const range_spec& range, std::initializer_list<argument> arguments, const on* order,
                         location where) const {
    return launch_kernel(owner_, *state_, range, arguments, order, where);
}

std::shared_ptr<launch_state> any_kernel::bind_erased(const range_spec& range,
                                                      std::initializer_list<argument> arguments, location where) const {
    return make_state<launch_state>(owner_, state_, range, arguments, where);
}

launch_slot empty_slot() { return std::make_shared<std::shared_ptr<launch_state>>(); }

namespace {

launch_state& prepared(const launch_slot& slot, location where) {
    if (!*slot)
        fail(failure::argument, "run is called with nothing prepared", where,
             "Call prepare(range, args...) first; one that fails prepares nothing.");
    return **slot;
}

}  // namespace
}  // namespace detail

void prepared_launch::operator()(detail::location where) const { detail::prepared(slot_, where).run(nullptr, where); }

event prepared_launch::operator()(const on& order, detail::location where) const {
    return detail::prepared(slot_, where).run(&order, where);
}

}  // namespace quoth
