#include "dsl/recorder.hpp"

#include <quoth/dsl/builtins.hpp>

namespace quoth::detail {

ref record_builtin(const builtin& entry, std::initializer_list<ir::type_ref> types,
                   std::initializer_list<operand> arguments) {
    recorder& into = recorder::active();
    // OpenCL's `any` and `all` test the top bit, so they would find a scalar's `true` false.
    if (entry.domain == domain::mask && arguments.begin()->type->is_boolean())
        return into.value(into.read(*arguments.begin()));
    const ir::type_ref result = *types.begin();
    std::vector<ir::id> values;
    bool writes = false;
    for (const operand& argument : arguments) {
        const char role = entry.signature[values.size() + 1];
        const bool written = role == 't' || role == 'i';
        values.push_back(written ? into.place(argument) : into.read(argument, types.begin()[values.size() + 1]));
        writes = writes || written;
    }
    if (entry.id == ir::builtin::abs) {
        if (result->lane()->is_floating()) return into.value(into.call(ir::builtin::fabs, result, std::move(values)));
        if (!result->lane()->is_signed) return into.value(values[0]);
        const ir::type_ref magnitude = ir::shaped_like(result, ir::integer_type(result->lane()->size, false));
        return into.value(into.convert(into.call(ir::builtin::abs, magnitude, std::move(values)), result));
    }
    if (entry.id == ir::builtin::select && result->is_scalar())
        return into.value(into.select(values[2], values[1], values[0]));
    return into.value(into.call(entry.id, result, std::move(values), writes));
}

}  // namespace quoth::detail
