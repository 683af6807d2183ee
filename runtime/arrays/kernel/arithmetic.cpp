#include "runtime/arrays/kernel/arithmetic.hpp"

namespace quoth::detail::arrays {

any_val operate(ir::op kind, const any_val& a, const any_val& b, location where) {
    const ref result = record_binary(kind, a.as_operand(), b.as_operand(), where);
    return {recorded_type(result), result};
}

any_val mapped_by(const mapping& f, ir::type_ref result, const std::vector<any_val>& in, location line) {
    std::vector<ref> handles(in.size());
    std::ranges::transform(in, handles.begin(), &any_val::handle);
    const auto call = [&] { return any_val(result, f.call(f.object, handles.data())); };
    switch (f.is) {
        case mapping::form::operation:
            if (in.size() == 1) return {result, record_unary(f.operation, in[0].as_operand())};
            return operate(f.operation, in[0], in[1], line);
        case mapping::form::conversion: return cast(in[0], result);
        case mapping::form::member: return {result, handles[0].at(f.member)};
        case mapping::form::choice: return either(val<bool>(handles[0]), in[1], in[2]);
        case mapping::form::power:
            return cond(
                in[1] == 2, [&] { return in[0] * in[0]; }, call);
        case mapping::form::recorded: return {result, f.recorded->replay(handles.data())};
        default: return call();
    }
}

any_val builtin_of(const builtin& entry, const any_val& a, const any_val& b) {
    const ir::type_ref type = a.type();
    return {type, record_builtin(entry, {type, type, type}, {a.as_operand(), b.as_operand()})};
}

any_val named(const char* name, const any_val& x) { return {x.type(), record_name(name, x.as_operand())}; }

any_val either(const val<bool>& which, const any_val& if_true, const any_val& if_false) {
    const any_val first(if_true), second(if_false);
    return cond(
        which, [&] { return first; }, [&] { return second; });
}

void repeat(const any_val& first, const any_val& last, const any_val& step, callback<void(const any_val&)> body,
            std::uint64_t unrolling) {
    struct round : loop_pass {
        using loop_pass::counter, loop_pass::loop_pass;
    };
    loop_bounds bounds = record_bounds(first.as_operand(), last.as_operand(), step.as_operand(), last.type(), {});
    bounds.unroll = unrolling;
    round once(bounds, last.type());
    body({last.type(), once.counter()});
    ++once;
}

}  // namespace quoth::detail::arrays
