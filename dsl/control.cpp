#include "dsl/recorder.hpp"

#include <quoth/dsl/control.hpp>

#include <fmt/core.h>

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

/// Records `body` with the given number of loops around it for `break_` to leave.
template <class Fill>
ir::block with_loops(recorder& into, int loops, const Fill& body) {
    const int outer = std::exchange(into.frames.back().loops, loops);
    ir::block recorded = into.enclose(body);
    into.frames.back().loops = outer;
    return recorded;
}

}  // namespace

ref record_branch(const condition& test, callback<void()> body) {
    recorder& into = recorder::active(test.where);
    const ir::block condition{{}, into.read(test.value)};
    return into.value(
        into.add_nesting({.kind = op::branch, .where = test.where, .blocks = {condition, into.enclose(body)}}));
}

void record_else_if(ref branch, const condition& test, callback<void()> body) {
    recorder& into = recorder::active(test.where);
    const id chain = into.read(branch);
    std::vector<id> traced = traced_since(into, chain);
    add_block(into, chain, into.enclose([&] {
        into.current() = std::move(traced);
        return into.read(test.value);
    }));
    add_block(into, chain, into.enclose(body));
}

void record_else(ref branch, callback<void()> body) {
    recorder& into = recorder::active();
    const id chain = into.read(branch);
    if (!traced_since(into, chain).empty())
        into.refuse("something is traced between an if_ and its else_", "Chain them in one expression.");
    add_block(into, chain, into.enclose(body));
}

void record_while(callback<ref()> test, callback<void()> body, location where) {
    recorder& into = recorder::active(where);
    ir::block condition = with_loops(into, 0, [&] { return into.read(test()); });
    into.add_nesting(
        {.kind = op::while_loop, .where = where, .blocks = {std::move(condition), with_loops(into, 1, body)}});
}

void record_jump(op kind, location where) {
    recorder& into = recorder::active(where);
    if (kind != op::return_ && into.frames.back().loops == 0)
        into.refuse(
            fmt::format("{} is not in the body of a loop or while_", kind == op::break_ ? "break_" : "continue_"),
            "A native for is unrolled while quoting: write `for (auto k : loop(n))`, or use return_.");
    if (kind == op::return_ && into.frames.back().result != nullptr)
        into.refuse("return_ has no value, but its device_function returns one", "Write return_(value).");
    into.statement(kind, where);
}

void record_return(const operand& value, location where) {
    recorder& into = recorder::active(where);
    if (into.frames.back().result == nullptr)
        into.refuse("return_ has a value outside a device_function that returns one",
                    "A plain function is inlined: make it a device_function, or assign to a var.");
    into.add({.kind = op::return_, .where = where, .operands = {into.read(value, into.frames.back().result)}});
}

loop_bounds record_bounds(const operand& first, const operand& last, const operand& step, ir::type_ref type,
                          location where) {
    recorder& into = recorder::active(where);
    const id from = into.read(first, type), to = into.read(last, type), by = into.read(step);
    if (into.known(by) == 0) into.refuse("the step of a loop is 0", "Give it a positive or a negative step.");
    // A narrow variable counts in a type that also holds its step.
    const std::int64_t size = into.known(by).value_or(step.type->size == 8 ? INT64_MAX : 0);
    ir::type_ref counting = ir::common_type(type, type);
    if (counting->size < 8 && (size > INT32_MAX || size <= INT32_MIN)) counting = ir::long_type();
    return {into.value(into.convert(from, counting)), into.value(into.convert(to, counting)),
            into.value(into.convert(by, ir::integer_type(counting->size, true))), where};
}

loop_pass::loop_pass(const loop_bounds& bounds, ir::type_ref type)
    : bounds_(bounds), exceptions_(std::uncaught_exceptions()) {
    recorder& into = recorder::active(bounds.where);
    const ir::type_ref counting = into.type_of(into.read(bounds.first));
    depth_ = into.enter();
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
