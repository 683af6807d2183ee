#include "dsl/recorder.hpp"

#include <quoth/dsl/control.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace quoth::detail {
namespace {

using ir::id;
using ir::op;

/// Takes what was traced since `branch`, which must be the latest statement of this block but for that.
std::vector<id> traced_since(recorder& into, id branch) {
    const auto found = std::find(into.current().rbegin(), into.current().rend(), branch);
    if (found == into.current().rend() || into[branch].blocks.size() % 2 != 0)
        into.refuse("else_if or else_ does not follow its if_", "Chain them in one expression, with else_ last.");
    return into.take_from(static_cast<std::size_t>(into.current().rend() - found));
}

void add_block(recorder& into, id branch, ir::block added) {
    into.check_nesting(branch, added);
    into.built[branch].blocks.push_back(std::move(added));
}

ir::block record_arm(recorder& into, callback<void()> body, location where) {
    ir::block recorded = into.enclose(body);
    if (recorded.nodes.empty())
        recorder::warn("a branch has an empty body", where,
                       "A native return only leaves the lambda: write return_() to end the item.");
    return recorded;
}

/// Records `body` with the given number of loops around it for `break_` to leave.
template <class Fill>
ir::block with_loops(recorder& into, int loops, const Fill& body) {
    const int outer = std::exchange(into.frames.back().loops, loops);
    ir::block recorded = into.enclose(body);
    into.frames.back().loops = outer;
    return recorded;
}

/// A narrow variable counts in a type that also holds its step.
ir::type_ref counting_type(const recorder& into, ir::type_ref variable, id step) {
    const ir::type_ref given = into.type_of(step);
    const std::optional<std::int64_t> known = into.known(step);
    const bool fits = known ? *known <= INT32_MAX && *known > INT32_MIN && (given->is_signed || *known > 0)
                            : given->size < 4 || given == ir::int_type() || given == variable;
    return variable->size == 8 || fits ? variable : ir::long_type();
}

/// Whether an unsigned step might, as a signed number of the counter's size.
bool may_seem_negative(const recorder& into, id step, ir::type_ref counting) {
    const ir::type_ref given = into.type_of(step);
    return !given->is_signed && given->size == counting->size && into.known(step).value_or(-1) < 0;
}

}  // namespace

ref record_branch(const condition& test, callback<void()> body) {
    recorder& into = recorder::active(test.where);
    const ir::block condition{{}, into.read(test.value)};
    return into.value(into.add_nesting(
        {.kind = op::branch, .where = test.where, .blocks = {condition, record_arm(into, body, test.where)}}));
}

void record_else_if(ref branch, const condition& test, callback<void()> body) {
    recorder& into = recorder::active(test.where);
    const id chain = into.read(branch);
    std::vector<id> traced = traced_since(into, chain);
    add_block(into, chain, into.enclose([&] {
        into.current() = std::move(traced);
        return into.read(test.value);
    }));
    add_block(into, chain, record_arm(into, body, test.where));
}

void record_else(ref branch, callback<void()> body) {
    recorder& into = recorder::active();
    const id chain = into.read(branch);
    if (!traced_since(into, chain).empty())
        into.refuse("something is traced between an if_ and its else_", "Chain them in one expression.");
    add_block(into, chain, record_arm(into, body, into[chain].where));
}

void record_while(callback<ref()> test, callback<void()> body, location where) {
    recorder& into = recorder::active(where);
    // The condition is part of each round.
    into.handles.enter();
    into.handles.repeats();
    ir::block condition = with_loops(into, 0, [&] { return into.read(test()); });
    ir::block round = with_loops(into, 1, body);
    if (!into.handles.leave()) into.defer_changed_handle();
    into.add_nesting({.kind = op::while_loop, .where = where, .blocks = {std::move(condition), std::move(round)}});
}

void record_jump(op kind, location where) {
    recorder& into = recorder::active(where);
    if (kind != op::return_ && into.frames.back().loops == 0)
        into.refuse(
            fmt::format("{} is not in the body of a loop or while_", kind == op::break_ ? "break_" : "continue_"),
            "A native for is unrolled while quoting: write `for (auto k : loop(n))`, or use return_.");
    if (kind == op::return_ && into.frames.back().result != nullptr)
        into.refuse("return_ has no value, but its device_function returns one", "Write return_(value).");
    if (kind != op::return_) into.handles.note_jump();
    into.statement(kind, where);
}

void record_return(const operand& value, location where) {
    recorder& into = recorder::active(where);
    if (into.frames.back().result == nullptr)
        into.refuse("return_ has a value outside a device_function that returns one",
                    "A plain function is inlined: make it a device_function, or assign to a var.");
    into.add({.kind = op::return_, .where = where, .operands = {into.read(value, into.frames.back().result)}});
}

void record_empty_return(location where) {
    recorder& into = recorder::active(where);
    const ir::type_ref result = into.frames.back().result;
    if (result == nullptr || !result->is_optional())
        into.refuse("return_(std::nullopt) is outside a device_function that returns an optional",
                    "Give the lambda its result type: -> val<std::optional<T>>.");
    record_return({result, record_zero(result)}, where);
}

loop_bounds record_bounds(const operand& first, const operand& last, const operand& step, ir::type_ref type,
                          location where) {
    recorder& into = recorder::active(where);
    const id from = into.read(first, type), to = into.read(last, type), by = into.read(step);
    if (into.known(by) == 0) into.refuse("the step of a loop is 0", "Give it a positive or a negative step.");
    const ir::type_ref counting = counting_type(into, ir::common_type(type, type), by);
    const id start = into.convert(from, counting), end = into.convert(to, counting);
    if (!may_seem_negative(into, by, counting))
        return {into.value(start), into.value(end),
                into.value(into.convert(by, ir::integer_type(counting->size, true))), where};
    if (counting->is_signed) {
        // Half the type's range is past the end of any narrower variable's loop.
        const id longest = into.integer(step.type, type->size < 8 ? INT64_MAX / 2 : INT64_MAX);
        const id cut = into.call(ir::builtin::min, step.type, {by, longest});
        return {into.value(start), into.value(end), into.value(into.convert(cut, counting)), where};
    }
    const id moves = into.binary(op::not_equal, by, into.integer(0));
    return {into.value(start), into.value(into.select(moves, end, start)), into.value(by), where};
}

loop_pass::loop_pass(const loop_bounds& bounds, ir::type_ref type)
    : bounds_(bounds), exceptions_(std::uncaught_exceptions()) {
    recorder& into = recorder::active(bounds.where);
    const ir::type_ref counting = into.type_of(into.read(bounds.first));
    depth_ = into.enter();
    into.handles.repeats();
    ++into.frames.back().loops;
    counter_ = into.value(into.convert(into.add({.kind = op::counter, .type = counting}), type));
}

void loop_pass::operator++() {
    recorder& into = recorder::active();
    ir::block body = into.leave();
    finished_ = true;
    --into.frames.back().loops;
    into.add_nesting({.kind = op::count_loop,
                      .attribute = ir::attribute::unrolling(bounds_.unroll),
                      .where = bounds_.where,
                      .operands = {into.read(bounds_.first), into.read(bounds_.last), into.read(bounds_.step)},
                      .blocks = {std::move(body)}});
}

loop_pass::~loop_pass() {
    recorder* into = recorder::find();
    if (finished_ || into == nullptr || into->serial() != counter_.trace) return;
    if (std::uncaught_exceptions() == exceptions_)
        into->defer("a native break or return leaves the body of a loop, which is traced only once", bounds_.where,
                    "Write break_() or return_(), under an if_.");
    into->abandon(depth_);
}

}  // namespace quoth::detail
