#include "runtime/program/loaded.hpp"

#include <quoth/opencl.hpp>

#include <fmt/format.h>

namespace quoth {
namespace detail {
namespace {

template <class T, class Query, class Handle>
T info(Query query, Handle of, cl_uint what, location where) {
    T answer{};
    if (query(of, what, sizeof(T), &answer, nullptr) != CL_SUCCESS)  // NOLINT(*-sizeof-expression)
        fail(failure::argument, "an OpenCL object to adopt is null or not valid", where, "Make it before adopting it.");
    return answer;
}

void require_context(cl_context found, cl_context wanted, std::string_view what, location where) {
    if (found != wanted)
        fail(failure::argument, fmt::format("the {} belongs to another context", what), where,
             "Adopt it with its own.");
}

/// Has `memory` share its watch with all that is adopted of the same bytes.
void expose(allocation& memory) {
    provider_state& owner = *memory.owner;
    const std::lock_guard guard(owner.lock);
    std::erase_if(owner.shared_watches, [](const auto& each) { return each.second.expired(); });
    const auto entry =
        owner.shared_watches.try_emplace(memory.parent != nullptr ? memory.parent : memory.native(), memory.watch);
    if (auto known = entry.first->second.lock(); known && known != memory.watch) memory.watch = std::move(known);
    memory.watch->pinned = true;
}

}  // namespace

cl::Buffer native_buffer(const any_buffer& of, location where) {
    allocation& memory = usable(of, where);
    if (memory.bytes != 0) expose(memory);
    const cl_buffer_region part{memory.parent_offset + of.offset * of.element_size, of.shape.size() * of.element_size};
    if (part.size == 0) return {};
    if (part.size == memory.bytes) return memory.native;
    const std::size_t alignment = memory.owner->device.sub_buffer_alignment;
    if (part.origin % alignment != 0)
        fail(failure::argument,
             fmt::format("the slice starts at byte {}, but a sub-buffer must be aligned to {}", part.origin, alignment),
             where, "Take the native buffer of the whole, and pass an offset.");
    return created<cl::Buffer>("making a sub-buffer", where, clCreateSubBuffer,
                               memory.parent != nullptr ? memory.parent : memory.native(), cl_mem_flags{0},
                               cl_buffer_create_type{CL_BUFFER_CREATE_TYPE_REGION}, &part);
}

any_buffer adopt_buffer(const provider& owner, cl_mem memory, std::size_t element_size, location where) {
    require_context(info<cl_context>(clGetMemObjectInfo, memory, CL_MEM_CONTEXT, where), owner.state()->context(),
                    "buffer", where);
    const auto bytes = info<std::size_t>(clGetMemObjectInfo, memory, CL_MEM_SIZE, where);
    if (bytes % element_size != 0)
        fail(failure::argument,
             fmt::format("a buffer of {} bytes does not hold whole elements of {}", bytes, element_size), where,
             "Adopt it with its own element type.");
    const auto adopted = register_memory(owner.state(), cl::Buffer(memory, true), bytes, where);
    adopted->parent = info<cl_mem>(clGetMemObjectInfo, memory, CL_MEM_ASSOCIATED_MEMOBJECT, where);
    adopted->parent_offset = info<std::size_t>(clGetMemObjectInfo, memory, CL_MEM_OFFSET, where);
    expose(*adopted);
    return {adopted, 0, element_size, {1, {bytes / element_size}}};
}

}  // namespace detail

exported_source export_source(const detail::any_quotation& quoted) {
    using source = detail::codegen::binding::source;
    const detail::codegen::analysed_kernel& kernel = *quoted.kernel();
    detail::codegen::program text = detail::codegen::generate(kernel);
    exported_source made{std::move(text.entry), std::move(text.source), {}};
    for (const detail::codegen::binding& each : text.bindings) {
        const char* role = each.from == source::value        ? "value"
                           : each.from == source::extent     ? "extent"
                           : each.from == source::range_size ? "range"
                                                             : "totals";
        if (each.from == source::array) {
            const int memory =
                kernel.tree[kernel.tree.kernel.parameters[static_cast<std::size_t>(each.parameter)].node].memory;
            const detail::ir::space space = kernel.tree.memory_at(memory).space;
            role = space == detail::ir::space::image ? "image" : space == detail::ir::space::local ? "local" : "global";
        }
        made.arguments.push_back({each.name, each.type->is_boolean() ? "uchar" : each.type->name, each.type->size, role,
                                  each.parameter, each.dimension});
    }
    return made;
}

namespace opencl {

cl::Device native(const device& of) { return cl::Device(of.state().id, true); }

cl::Context native(const provider& of) { return of.state()->context; }

cl::CommandQueue native(const queue& of) { return of.state().native; }

cl::Event native(const event& of) { return of.state() ? of.state()->last : cl::Event(); }

cl::Program native(const program& of) { return of.state().built.program->native; }

provider adopt(const cl::Context& context, const cl::Device& device, const cl::CommandQueue& queue,
               detail::location where) {
    using namespace detail;
    require_context(info<cl_context>(clGetCommandQueueInfo, queue(), CL_QUEUE_CONTEXT, where), context(), "queue",
                    where);
    if (info<cl_device_id>(clGetCommandQueueInfo, queue(), CL_QUEUE_DEVICE, where) != device())
        fail(failure::argument, "the queue belongs to another device", where, "Adopt it with its own.");
    auto made = make_state<provider_state>(state_of(device()), context, queue, where);
    if (!made->queue->in_order)
        fail(failure::argument, "a provider's default queue must be in order", where, "Adopt one that is.");
    enrol(made);
    return provider(made);
}

event adopt(const provider& owner, const cl::Event& existing, detail::location where) {
    detail::require_context(detail::info<cl_context>(clGetEventInfo, existing(), CL_EVENT_CONTEXT, where),
                            owner.state()->context(), "event", where);
    auto state = detail::make_state<detail::event_state>();
    state->owner = owner.state();
    state->first = state->last = existing;
    return event(std::move(state));
}

}  // namespace opencl
}  // namespace quoth
