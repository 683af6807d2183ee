#include "codegen/targets/mesa.hpp"

#include <fmt/format.h>

namespace quoth::detail::codegen {

// Generated kernels are never launched with an offset, but no compiler knows that.
ir::id opaque(ir::builder& out, helper_set& helpers, ir::id value) {
    const ir::type_ref type = out.type_of(value), word = ir::integer_type(type->lane()->size, false);
    const std::string name = "opaque_" + type->name;
    const std::string source = fmt::format("#define {1}(x) as_{0}(({2})(as_{2}(x) | ({3})get_global_offset(0)))\n",
                                           type->name, name, ir::shaped_like(type, word)->name, word->name);
    return out.intrinsic(helpers.use(name, source), type, {value});
}

}  // namespace quoth::detail::codegen
