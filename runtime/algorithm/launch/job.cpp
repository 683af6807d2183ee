#include "runtime/algorithm/launch/job.hpp"

#include "runtime/algorithm/launch/rebuilds.hpp"
#include "runtime/algorithm/tuning/file.hpp"
#include "runtime/launch/resolve.hpp"

#include <quoth/ir/detail/fingerprint.hpp>

#include <fmt/format.h>

#include <bit>
#include <cstring>

namespace quoth::detail {

typed_buffer typed_buffer::slice(std::size_t first, std::size_t count) const {
    typed_buffer part{{elements.memory, elements.offset + first, elements.element_size, {1, {count}}}, type};
    for (const typed_buffer& each : members) part.members.push_back(each.slice(first, count));
    return part;
}

namespace algorithms {
namespace {

resolved extent_of(const any_buffer& elements, location where) {
    const allocation& memory = usable(elements, where);
    return {.storage = memory.parent != nullptr ? memory.parent : memory.native(),
            .storage_offset = memory.parent_offset,
            .offset = elements.offset,
            .count = elements.shape.size()};
}

/// What a kernel that reads `in` would be passed.
kernel_call arguments_of(const any_view& in) {
    kernel_call call;
    in.source().bind(call, walked_view(in).walk);
    return call;
}

}  // namespace

struct job::state {
    state(const char* name, std::shared_ptr<provider_state> of, const call_site& site)
        : algorithm(name),
          owner(std::move(of)),
          strategy(strategy_for(owner->planned_for, tuning_of(*owner))),
          commands(owner, site.order, site.where),
          told{name, site.order != nullptr, site.where} {}

    const char* algorithm;
    std::shared_ptr<provider_state> owner;
    algorithms::strategy strategy;
    submission commands;
    std::optional<quoth::device> limited;  ///< With a kernel's largest group.
    bool is_rehearsal = false;
    std::string* transcript = nullptr;
    std::vector<any_buffer> stand_ins;
    const observing hidden;
    observed_call told;
    bool is_explained = false;

    [[nodiscard]] bool runs_commands() const { return !is_rehearsal && transcript == nullptr; }

    std::shared_ptr<allocation> borrow(std::size_t bytes, scratch_use use = scratch_use::plain) {
        if (transcript == nullptr) return commands.borrow_scratch(bytes, use);
        auto nothing = make_state<allocation>();
        nothing->owner = owner;
        nothing->bytes = bytes;
        return nothing;
    }

    /// What a function recorded when this call first traced it.
    struct recording {
        const void* object;
        decltype(any_function::call) call;
        std::string fingerprint;
    };
    std::vector<recording> recordings;
};

job::job(const char* algorithm, std::shared_ptr<provider_state> owner, const call_site& site)
    : state_(std::make_unique<state>(algorithm, std::move(owner), site)) {}

job::job(const char* algorithm, const any_view& in, const call_site& site)
    : job(algorithm, in.source().owner(site.where), site) {
    accept(in);
}

job::~job() = default;

const device& job::device() const { return state_->limited ? *state_->limited : state_->owner->device.described; }

const strategy& job::strategy() const { return state_->strategy; }

location job::where() const { return state_->commands.where; }

void job::refuse(std::string_view what, std::string_view remedy) const {
    fail(failure::argument, fmt::format("{}: {}", state_->algorithm, what), where(), remedy);
}

void job::accept(const any_buffer& elements) const {
    if (elements.owner(where()) != state_->owner)
        refuse("its buffers belong to different providers", "Allocate them all with one.");
}

void job::accept(const any_view& in) {
    if (watcher() != nullptr) state_->told.inputs.push_back(in);
    const kernel_call call = arguments_of(in);
    for (const argument& each : call.values)
        if (each.is == argument::kind::buffer) {
            accept(*each.value.buffer);
            state_->commands.before_using(*each.value.buffer, false);
        }
    for (const any_function* each : call.changeable) recording_of(*each);
}

operation job::accept(const any_function& f) {
    if (!f.is_fixed) recording_of(f);
    return operation(f);
}

void job::claim(const any_buffer& out) {
    accept(out);
    state_->commands.before_using(out, true);
    const staging* view = out.memory->stands_for.get();
    if (view == nullptr || std::ranges::count(state_->stand_ins, out.memory, &any_buffer::memory) != 0) return;
    view->gather(state_->commands, state_->stand_ins.emplace_back(out));
}

void job::claim(const typed_buffer& out) {
    claim(out.elements);
    const auto is_known = [&](const typed_buffer& each) {
        return each.elements.memory == out.elements.memory && each.elements.offset == out.elements.offset;
    };
    const auto has_it = [&](const typed_buffer& each) { return std::ranges::any_of(buffers_of(each), is_known); };
    if (watcher() != nullptr && std::ranges::none_of(state_->told.outputs, has_it)) state_->told.outputs.push_back(out);
    for (std::size_t i = 0; i < out.members.size(); ++i)
        for (std::size_t earlier = 0; earlier < i; ++earlier) separate(out.members[earlier], out.members[i]);
}

void job::separate(const typed_buffer& one, const typed_buffer& other) {
    claim(one);
    separate(view_of(one), other);
    const auto reaches = [](const any_buffer& from, const any_buffer& to) {
        return from.memory->stands_for && from.memory->stands_for->meets(to);
    };
    for (const typed_buffer& a : buffers_of(one))
        for (const typed_buffer& b : buffers_of(other))
            if (reaches(a.elements, b.elements) || reaches(b.elements, a.elements))
                refuse("an output overlaps another of its buffers", "Give the output memory of its own.");
}

observer* job::watcher() const { return state_->hidden.outer; }

void job::explain(const meaning& what) {
    if (watcher() == nullptr) return;
    state_->is_explained = true;
    state_->told.meaning = what;
    {
        const observing shown(watcher());
        watcher()->calling(state_->told);
    }
    // The observer may want the values that are about to go.
    for (const typed_buffer& out : state_->told.outputs)
        for (const typed_buffer& each : buffers_of(out)) state_->commands.before_using(each.elements, true);
}

void job::explain(const meaning& what, std::vector<any_view> inputs, const typed_buffer& out) {
    state_->told.inputs = std::move(inputs);
    state_->told.outputs = {out};
    explain(what);
}

void job::transcribe(std::string& sources) { state_->transcript = &sources; }

void job::separate(const any_view& in, const typed_buffer& out, aliasing allowed) {
    claim(out);
    for (const typed_buffer& each : buffers_of(out)) separate_member(in, each.elements, allowed);
}

void job::separate_member(const any_view& in, const any_buffer& output, aliasing allowed) {
    const resolved written = extent_of(output, where());
    const kernel_call call = arguments_of(in);
    for (std::size_t i = 0; i < call.values.size(); ++i) {
        if (call.values[i].is != argument::kind::buffer || call.uses[i] == access::read_as_it_was) continue;
        const any_buffer& input = *call.values[i].value.buffer;
        const resolved read = extent_of(input, where());
        const bool same = input.element_size == output.element_size && read.storage_offset == written.storage_offset &&
                          read.offset == written.offset;
        const bool in_place = allowed == aliasing::same_elements && same && call.uses[i] == access::read_in_step;
        if (!in_place && overlap(read, input.element_size, written, output.element_size))
            refuse("an output overlaps another of its buffers",
                   allowed == aliasing::none ? "Give the output memory of its own."
                                             : "Work exactly in place, or give the output memory of its own.");
    }
}

bool job::overlaps(const any_view& in, const typed_buffer& out) const {
    const kernel_call call = arguments_of(in);
    const auto is_read = [&](const typed_buffer& member) {
        const resolved written = extent_of(member.elements, where());
        return std::ranges::any_of(call.values, [&](const argument& each) {
            return each.is == argument::kind::buffer &&
                   overlap(extent_of(*each.value.buffer, where()), each.value.buffer->element_size, written,
                           member.type->size);
        });
    };
    return std::ranges::any_of(buffers_of(out), is_read);
}

void job::match(const shape& in, const shape& out) const {
    if (!agree(in, out))
        refuse(fmt::format("the input is {} but the output is {}", describe(in), describe(out)),
               "Give them one shape.");
}

void job::require_room(std::size_t results, std::size_t room) const {
    if (results > room)
        refuse(fmt::format("there are {} results but the output has room for {}", results, room), "Pass a larger one.");
}

void job::require_value_for_each_key(std::size_t keys, std::size_t values) const {
    if (keys != values) refuse(fmt::format("there are {} keys but {} values", keys, values), "Pass one for each.");
}

void job::require_range(const typed_buffer& out, std::size_t highest) const {
    const std::size_t bits = 8 * out.type->size - (out.type->is_signed ? 1 : 0);
    if (static_cast<std::size_t>(std::bit_width(highest)) > bits)
        refuse(fmt::format("a position may be {}, which the output's type, {}, cannot hold", highest, out.type->name),
               "Pass an output of wider integers.");
}

const std::string& job::recording_of(const any_function& f) {
    for (const state::recording& each : state_->recordings)
        if (each.object == f.object && each.call == f.call) return each.fingerprint;
    const auto call = [&](const range_spec&, const ref* arguments) {
        record_variable({f.result, f.call(f.object, arguments)});
    };
    const std::shared_ptr<ir::tree> traced = trace_kernel({{}, {}, 1, f.parameters, where()}, call);
    state_->recordings.push_back({f.object, f.call, ir::fingerprint(*traced)});
    return state_->recordings.back().fingerprint;
}

void job::run(const char* name, const range_spec& range, int registers, kernel_call& call, kernel_body trace) {
    provider_state& owner = *state_->owner;
    const auto traced = [&] { return any_quotation(trace_kernel({name, {}, range.rank, call.types, where()}, trace)); };
    if (state_->transcript != nullptr) {
        if (!state_->is_rehearsal) *state_->transcript += traced().source() + "\n";
        return;
    }
    call.add_constant(name);
    call.add_constant(registers);
    std::string& key = call.origin;
    const std::size_t fixed_part = key.size();
    for (const any_function* each : call.changeable) key += recording_of(*each);

    std::shared_ptr<kernel_state> kernel = owner.algorithms.find(key);
    if (!kernel) {
        count_build(state_->algorithm, key.substr(0, fixed_part), key.substr(fixed_part), where());
        build_options options;
        options.flags = owner.device.register_limit_flags(registers);
        kernel = make_generated_kernel(owner, traced().kernel(), options, false, where());
        owner.algorithms.insert(std::move(key), kernel);
    }
    const resolved_launch checked(*kernel, range, call.values, where());
    const launch_plan plan = kernel->plan(checked.range, checked.arguments, where());
    if (!state_->is_rehearsal) kernel->run(state_->commands, plan, checked.arguments);
}

void job::fit(callback<void()> method) {
    while (true) {
        try {
            return method();
        } catch (const group_too_large& found) {
            if (found.most_items >= device().max_group_size)
                fail(failure::device,
                     fmt::format("{}: the device runs its kernel in groups of at most {} items, which are too few",
                                 state_->algorithm, found.most_items),
                     where(), "Use a simpler operator or a smaller element, or set QUOTH_WITHOUT=subgroups.");
            state_->limited.emplace(state_->owner->device.described).max_group_size = found.most_items;
        }
    }
}

void job::fit_beforehand(callback<void()> method) {
    state_->is_rehearsal = true;
    fit(method);
    state_->is_rehearsal = false;
    state_->commands.return_scratch();
    method();
}

typed_buffer job::scratch(ir::type_ref type, std::size_t count) {
    return {{state_->borrow(type->size * count), 0, type->size, {1, {count}}}, type};
}

typed_buffer job::scratch_like(const typed_buffer& other) {
    if (other.members.empty()) return scratch(other.type, other.size());
    typed_buffer made{{}, other.type};
    for (const typed_buffer& each : other.members) made.members.push_back(scratch_like(each));
    made.elements = made.members.front().elements;
    return made;
}

typed_buffer job::table(const std::string& name, ir::type_ref type, std::size_t count,
                        callback<void(const typed_buffer&)> compute) {
    const std::string key = fmt::format("{} of {} {}", name, count, type->name);
    if (std::shared_ptr<allocation> kept = state_->transcript == nullptr ? state_->commands.borrow_table(key) : nullptr)
        return {{std::move(kept), 0, type->size, {1, {count}}}, type};
    // A pool that is full of such tables still leaves half of the memory free.
    const bool keeps = state_->runs_commands() && type->size * count <= device().memory / 64;
    typed_buffer made =
        keeps ? typed_buffer{{state_->commands.borrow_new(type->size * count), 0, type->size, {1, {count}}}, type}
              : scratch(type, count);
    compute(made);
    if (keeps) state_->commands.keep_as_table(*made.elements.memory, key);
    return made;
}

typed_buffer job::result(ir::type_ref type) {
    return {{state_->borrow(type->size, scratch_use::result), 0, type->size, {1, {1}}}, type};
}

buffer<std::uint64_t> job::status_words(std::size_t count, std::uint32_t& generation) {
    constexpr std::size_t word = sizeof(std::uint64_t);
    if (state_->transcript != nullptr) return scratch<std::uint64_t>(count);
    return buffer<std::uint64_t>(
        {state_->commands.borrow_status_words(word * count, generation), 0, word, {1, {count}}});
}

void job::fill(const any_buffer& out, const void* value) {
    const std::size_t size = out.element_size;
    if (out.shape.size() != 0 && state_->runs_commands())
        enqueue_fill(state_->commands, out.memory->native(), out.offset * size, out.shape.size() * size, value, size);
}

void job::fill(const typed_buffer& out, const void* value) {
    if (out.members.empty()) return fill(out.elements, value);
    for (std::size_t i = 0; i < out.members.size(); ++i)
        fill(out.members[i],
             value == nullptr ? nullptr : static_cast<const std::byte*>(value) + out.type->offset_of(i));
}

void job::copy(const typed_buffer& from, const typed_buffer& into) {
    for (std::size_t i = 0; i < buffers_of(from).size(); ++i)
        copy(any_region::of(buffers_of(from)[i].elements), any_region::of(buffers_of(into)[i].elements));
}

void job::copy(const any_region& from, const any_region& into) {
    if (state_->runs_commands()) enqueue_copy(state_->commands, from, into);
}

void job::read(const typed_buffer& from, void* host) {
    submission& commands = state_->commands;
    state_->told.result = from.type;
    state_->told.result_on_host = host;
    cl_mem memory = from.elements.memory->native();
    const std::size_t bytes = from.type->size;
    if (commands.provider.device.create_on_host == nullptr) return enqueue_read(commands, memory, 0, bytes, host, true);
    // It is in the host's memory already, so mapping it only waits. NVIDIA gives such a command the times of an
    // earlier one, so it has no name for profiles.
    void* mapped = nullptr;
    commands.enqueue({}, "reading a result", [&](cl_command_queue queue, auto... events) {
        cl_int status = CL_SUCCESS;
        mapped = clEnqueueMapBuffer(queue, memory, CL_TRUE, CL_MAP_READ, 0, bytes, events..., &status);
        return status;
    });
    std::memcpy(host, mapped, bytes);
    commands.enqueue({}, "reading a result", [&](cl_command_queue queue, auto... events) {
        return clEnqueueUnmapMemObject(queue, memory, mapped, events...);
    });
}

std::size_t job::read_count(const typed_buffer& from) {
    std::int64_t count = 0;
    read(from, &count);
    return static_cast<std::size_t>(count);
}

event job::finish() {
    if (!state_->is_explained) explain({});
    for (const any_buffer& each : state_->stand_ins) each.memory->stands_for->scatter(state_->commands, each);
    return state_->commands.finish(false);
}

void job::wait() { finish().wait(where()); }

}  // namespace algorithms
}  // namespace quoth::detail
