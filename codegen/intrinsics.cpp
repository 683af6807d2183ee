// OpenCL leaves `min`, `max` and `clamp` undefined for infinities and NaNs, where C++ does not.
#include "primitives.hpp"

#include <fmt/core.h>

namespace quoth::detail::codegen {

ir::id lower_intrinsic(const primitive_context& context, ir::node call) {
    const std::string_view name = call.name;
    const auto define = [&](std::string_view parameters, std::string_view result) {
        const std::string& type = call.type->name;
        const std::string helper = fmt::format("{}_{}", name, type);
        call.name = context.helpers.use(helper, fmt::format("{} {}({})\n{{\n    return {};\n}}\n", type, helper,
                                                            fmt::format(fmt::runtime(parameters), type), result));
    };
    if (call.type->lane()->is_floating()) {
        if (name == "min") define("{0} a, {0} b", "b < a ? b : a");
        if (name == "max") define("{0} a, {0} b", "a < b ? b : a");
        if (name == "clamp") define("{0} x, {0} low, {0} high", "x < low ? low : high < x ? high : x");
    }
    return context.out.add(std::move(call));
}

}  // namespace quoth::detail::codegen
