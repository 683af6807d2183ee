#include "dsl/recorder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <set>
#include <utility>

namespace quoth::detail {
namespace {

thread_local recorder* innermost = nullptr;

// An operation comes with a constant or a place, on average, and those do not count.
constexpr std::size_t max_nodes = 2 * max_operations;
// A device function is traced at each call, and only its first tracing stays in the tree.
constexpr std::size_t max_retraced_nodes = 16 * max_nodes;

std::uint32_t next_serial() {
    static std::atomic<std::uint32_t> last = 0;
    const std::uint32_t serial = ++last;
    return serial != 0 ? serial : ++last;
}

}  // namespace

recorder::recorder(location where) : waiting_(std::exchange(innermost, this)), serial_(next_serial()), latest_(where) {
    built.where = where;
}

recorder::~recorder() { innermost = waiting_; }

recorder* recorder::find() { return innermost; }

recorder& recorder::active(location where) {
    if (innermost == nullptr)
        fail(failure::trace, "a symbolic value or statement is used outside any quotation", where,
             "Use it in the lambda that is passed to quote, on the thread that calls quote.");
    recorder& self = *innermost;
    if (self.deferred_) fail(failure::trace, self.deferred_->what, self.deferred_->where, self.deferred_->remedy);
    if (where.line() != 0) self.latest_ = where;
    if (self.built.nodes.size() > max_nodes || self.rolled_back_ > max_retraced_nodes)
        self.refuse("the kernel has more than about a million operations",
                    "A native for is unrolled while quoting: write `for (auto k : loop(n))` to loop on the device.");
    return self;
}

void recorder::refuse(std::string_view what, std::string_view remedy) const {
    fail(failure::trace, what, latest_, remedy);
}

void recorder::defer(std::string what, location where, std::string remedy) {
    if (!deferred_) deferred_ = {std::move(what), where, std::move(remedy)};
}

void recorder::defer_changed_handle() {
    defer("an array handle is assigned or swapped in a loop, branch or device_function, and used after that", latest_,
          "Which array it names is decided once, while quoting. Index one array with a var that holds an offset, do "
          "two steps in each round, or swap the buffers between launches.");
}

void recorder::warn(std::string_view what, location where, std::string_view remedy) {
    static auto* const lock = new std::mutex;
    static auto* const warned = new std::set<std::pair<std::string, std::uint_least32_t>>;
    const std::lock_guard guard(*lock);
    if (warned->emplace(where.file_name(), where.line()).second)
        fmt::print(stderr, "quoth: {} ({}). {}\n", what, describe(where), remedy);
}

recorder::node_state& recorder::state(ir::id node) {
    states_.resize(built.nodes.size());
    return states_[static_cast<std::size_t>(node)];
}

void recorder::check_scope(ref at, ir::id node) {
    if (at.trace != serial_)
        refuse("a value is used outside the quotation that made it",
               "Compute it again in this kernel, or pass it as a parameter.");
    if (static_cast<std::size_t>(node) >= built.nodes.size() || state(node).out_of_scope)
        refuse("a value is used outside the block that made it",
               "Declare a var<T> before the if_, loop or while_, and assign the value to that.");
    const ir::node& used = built[node];
    const bool shared_array = used.kind == ir::op::array && !built.memory_at(used.memory).of_function &&
                              built.memory_at(used.memory).space != ir::space::private_;
    if (node < frames.back().first_node && !shared_array)
        refuse("a device_function captures a symbolic value from outside it", "Pass the value as a parameter.");
}

// A type holds only one part of each type at each offset, so the two identify the path.
ir::id recorder::part(ir::id whole, std::uint32_t offset, ir::type_ref wanted) {
    std::size_t left = offset;
    while (type_of(whole) != wanted) {
        const ir::type_ref type = type_of(whole);
        std::size_t index = type->element != nullptr ? left / type->element->size : 0;
        while (left < type->offset_of(index) || left >= type->offset_of(index) + type->part(index)->size) ++index;
        left -= type->offset_of(index);
        whole = member(whole, index);
    }
    return whole;
}

ir::id recorder::read(const operand& from) {
    if (from.host != nullptr) return literal(from.type, static_cast<const std::byte*>(from.host));
    if (from.symbolic.value == ir::none) {
        const ir::id loaded = load(place(from));
        if (from.symbolic.assigned != ir::none) companions[loaded] = from.symbolic.assigned;
        return loaded;
    }
    check_scope(from.symbolic, from.symbolic.value);
    return part(from.symbolic.value, from.symbolic.offset, from.type);
}

ir::id recorder::read(const operand& from, ir::type_ref as) { return convert_any(*this, read(from), as); }

ir::id recorder::read(ref whole) {
    check_scope(whole, whole.value);
    return whole.value;
}

ir::id recorder::place(const operand& of) {
    check_scope(of.symbolic, of.symbolic.place);
    return part(of.symbolic.place, of.symbolic.offset, of.type);
}

int recorder::memory_of(ref array) { return built[read(array)].memory; }

std::size_t recorder::enter() {
    if (depth() > max_nesting) check_nesting(ir::none, {});
    open();
    handles.enter();
    return depth() - 1;
}

ir::block recorder::leave(ir::id result) {
    if (!handles.leave()) defer_changed_handle();
    active();
    for (const ir::id each : current()) state(each).out_of_scope = true;
    return close(result);
}

void recorder::abandon(std::size_t outer) {
    while (depth() > outer) close();
    defer("an exception left a body halfway through its recording, and was then caught", latest_,
          "Let it leave quote, or catch it inside the body.");
}

std::vector<ir::id> recorder::take_from(std::size_t first) {
    const auto start = current().begin() + static_cast<std::ptrdiff_t>(first);
    std::vector<ir::id> taken(start, current().end());
    current().erase(start, current().end());
    return taken;
}

void recorder::check_nesting(ir::id holder, const ir::block& inner) {
    std::size_t height = 1;
    for (const ir::id each : inner.nodes) height = std::max<std::size_t>(height, state(each).height + 1U);
    if (holder == ir::none || height > max_nesting)
        refuse(fmt::format("branches, loops and conditions are nested more than {} deep", max_nesting),
               "Chain the cases with else_if, look them up in a constant_array, or name the inner values first.");
    state(holder).height = std::max(state(holder).height, static_cast<std::uint8_t>(height));
}

ir::id recorder::add_nesting(ir::node made) {
    const ir::id holder = add(std::move(made));
    for (const ir::block& inner : built[holder].blocks) check_nesting(holder, inner);
    return holder;
}

void recorder::roll_back(ir::id first) {
    const auto kept = static_cast<std::size_t>(first);
    rolled_back_ += built.nodes.size() - kept;
    for (std::size_t i = kept; i < built.nodes.size(); ++i) companions.erase(static_cast<ir::id>(i));
    built.nodes.truncate(kept);
    states_.resize(kept);
}

}  // namespace quoth::detail
