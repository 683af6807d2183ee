#include "runtime/launch/resolve.hpp"

#include <quoth/ir/detail/fingerprint.hpp>
#include <quoth/runtime/sequence.hpp>

#include <fmt/core.h>

#include <cstring>
#include <map>
#include <utility>

namespace quoth::detail {
namespace {

/// A few builds from one line are a program trying its options; this many are a value that keeps changing.
constexpr int builds_before_warning = 8;

template <class Plain>
void append(std::string& key, const Plain& value) {
    key.append(reinterpret_cast<const char*>(&value), sizeof(Plain));  // NOLINT(*-sizeof-expression)
}

resolved extent_of(const any_buffer& buffer, location where) {
    const allocation& memory = usable(buffer, where);
    return {.storage = memory.parent != nullptr ? memory.parent : memory.native(),
            .storage_offset = memory.parent_offset,
            .offset = buffer.offset,
            .count = buffer.shape.size()};
}

void count_build(const char* algorithm, const std::string& kernel, const std::string& identity, location where) {
    struct site {
        std::map<std::string, std::size_t> last_identity;
        std::map<std::string, int> builds;
        bool warned = false;
    };
    static auto* const lock = new std::mutex;
    static auto* const sites = new std::map<std::string, site>;
    const std::lock_guard guard(*lock);
    site& here = (*sites)[fmt::format("{}:{}", where.file_name(), where.line())];
    const std::size_t hash = std::hash<std::string>{}(identity);
    if (std::exchange(here.last_identity[kernel], hash) == hash || ++here.builds[kernel] < builds_before_warning)
        return;
    if (!std::exchange(here.warned, true))
        fmt::print(stderr,
                   "quoth: {} at {} builds a new kernel whenever a captured value changes; pass it with mapped(f, in, "
                   "broadcast(x))\n",
                   algorithm, describe(where));
}

}  // namespace

void imitate(const provider& p, device_kind kind) { p.state()->imitated = static_cast<int>(kind); }

argument_list::argument_list() {
    types.reserve(8);
    values.reserve(8);
}

void argument_list::add_array(const any_buffer& buffer, ir::type_ref element, bool read_only, bool by_position) {
    if (by_position && values.size() < 64) positional |= std::uint64_t{1} << values.size();
    types.push_back({parameter_kind::array, element, buffer.shape.rank, read_only});
    values.push_back({argument::kind::buffer, {.buffer = &buffer}});
}

void argument_list::add_value(const void* bytes, ir::type_ref type) {
    types.push_back({parameter_kind::value, type});
    values.push_back({argument::kind::bytes, {.bytes = bytes}});
}

struct sequence::state {
    state(const char* name, std::shared_ptr<provider_state> of, const on* order, location where)
        : algorithm(name), owner(std::move(of)), commands(owner, order, where) {}

    const char* algorithm;
    std::shared_ptr<provider_state> owner;
    submission commands;
    std::string identity;
    int registers = 0;
};

sequence::sequence(const char* algorithm, std::shared_ptr<provider_state> owner, const on* order, location where)
    : state_(std::make_unique<state>(algorithm, std::move(owner), order, where)) {}

sequence::~sequence() = default;

const device& sequence::device() const { return state_->owner->device.described; }

device_kind sequence::kind() const {
    if (const int imitated = state_->owner->imitated; imitated >= 0) return static_cast<device_kind>(imitated);
    // It runs a group's items in the lanes of its vectors, as a GPU does, and has no time for a CPU's long loops.
    if (state_->owner->device.is_cpu && !state_->owner->device.can.runs_items_in_turn) return device_kind::gpu;
    return device().type == device_type::cpu ? device_kind::cpu
           : device().groups_progress        ? device_kind::nvidia
                                             : device_kind::gpu;
}

void sequence::refuse(std::string_view what, std::string_view remedy) const {
    fail(failure::argument, fmt::format("{}: {}", state_->algorithm, what), state_->commands.where, remedy);
}

void sequence::admit(const any_buffer& buffer) const {
    if (buffer.owner(state_->commands.where) != state_->owner)
        refuse("its buffers belong to different providers", "Allocate them all with one.");
}

void sequence::admit(const argument_list& buffers) const {
    for (const argument& each : buffers.values)
        if (each.is == argument::kind::buffer) admit(*each.value.buffer);
}

void sequence::separate(const argument_list& inputs, const any_buffer& output, aliasing allowed) const {
    admit(output);
    const resolved written = extent_of(output, state_->commands.where);
    for (std::size_t i = 0; i < inputs.values.size(); ++i) {
        if (inputs.values[i].is != argument::kind::buffer) continue;
        const any_buffer& input = *inputs.values[i].value.buffer;
        const resolved read = extent_of(input, state_->commands.where);
        const bool same = input.element_size == output.element_size && read.storage_offset == written.storage_offset &&
                          read.offset == written.offset;
        const bool in_place = allowed == aliasing::same_elements && same && i < 64 && (inputs.positional >> i & 1) != 0;
        if (!in_place && overlap(read, input.element_size, written, output.element_size))
            refuse("an output overlaps another of its buffers",
                   allowed == aliasing::none ? "Give the output memory of its own."
                                             : "Work exactly in place, or give the output memory of its own.");
    }
}

void sequence::identify(std::span<const parameter_type> parameters, kernel_body body) {
    state_->identity += ir::fingerprint(*trace_kernel({{}, {}, 1, parameters, state_->commands.where}, body));
}

void sequence::limit_registers(int count) { state_->registers = count; }

void sequence::launch(const char* name, const void* tag, std::initializer_list<int> constants, const range_spec& range,
                      const argument_list& arguments, kernel_body body) {
    const location where = state_->commands.where;
    std::string key;
    key.reserve(64 + state_->identity.size());
    append(key, tag);
    append(key, kind());
    const int registers = std::exchange(state_->registers, 0);
    append(key, registers);
    for (const int each : constants) append(key, each);
    const std::size_t own = key.size();
    key += state_->identity;
    std::shared_ptr<kernel_state> kernel = state_->owner->algorithms.find(key);
    if (!kernel) {
        count_build(state_->algorithm, key.substr(0, own), state_->identity, where);
        const any_quotation quoted(trace_kernel({name, {}, range.rank, arguments.types, where}, body));
        build_options options;
        options.flags = state_->owner->device.register_limit_flags(registers);
        kernel = make_generated_kernel(*state_->owner, quoted.kernel(), options, false, where);
        state_->owner->algorithms.insert(std::move(key), kernel);
    }
    const resolved_launch call(*kernel, range, arguments.values, where);
    kernel->run(state_->commands, kernel->plan(call.range, call.arguments, where), call.arguments);
}

any_buffer sequence::scratch(std::size_t element_size, std::size_t count) {
    return {state_->commands.borrow_scratch(element_size * count), 0, element_size, {1, {count}}};
}

any_buffer sequence::result(std::size_t element_size) {
    return {state_->commands.borrow_scratch(element_size, scratch_use::result), 0, element_size, {1, {1}}};
}

any_buffer sequence::stamped_words(std::size_t count, std::uint32_t& stamp) {
    return {state_->commands.borrow_stamped(8 * count, stamp), 0, 8, {1, {count}}};
}

void sequence::fill(const any_buffer& buffer, const void* value) {
    const std::size_t size = buffer.element_size;
    if (buffer.shape.size() != 0)
        enqueue_fill(state_->commands, buffer.memory->native(), buffer.offset * size, buffer.shape.size() * size, value,
                     size);
}

void sequence::copy(const any_region& from, const any_region& into) { enqueue_copy(state_->commands, from, into); }

void sequence::read(const any_buffer& from, void* host) {
    submission& commands = state_->commands;
    cl_mem memory = from.memory->native();
    if (commands.provider.device.create_on_host == nullptr)
        return enqueue_read(commands, memory, 0, from.element_size, host, true);
    // It is in the host's memory already, so mapping it only waits.
    void* mapped = nullptr;
    commands.enqueue("read", "reading a result", [&](cl_command_queue queue, auto... events) {
        cl_int status = CL_SUCCESS;
        mapped = clEnqueueMapBuffer(queue, memory, CL_TRUE, CL_MAP_READ, 0, from.element_size, events..., &status);
        return status;
    });
    std::memcpy(host, mapped, from.element_size);
    commands.enqueue("unmap", "reading a result", [&](cl_command_queue queue, auto... events) {
        return clEnqueueUnmapMemObject(queue, memory, mapped, events...);
    });
}

void sequence::wait() { finish().wait(state_->commands.where); }

event sequence::finish() { return state_->commands.finish(false); }

}  // namespace quoth::detail
