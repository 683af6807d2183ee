#include "codegen/targets/ptx.hpp"

namespace quoth::detail::codegen::ptx {

// In a chain of these, as in Philox, the compiler would keep each factor in 64 bits, and add its upper half of zeros.
ir::id wide_product(const primitive_context& context, ir::id a, ir::id b) {
    const char* name = context.helpers.use("multiply_wide", R"(ulong multiply_wide(uint a, uint b)
{
    ulong product;
    asm("mul.wide.u32 %0, %1, %2;" : "=l"(product) : "r"(a), "r"(b));
    return product;
}
)");
    return context.out.intrinsic(name, ir::ulong_type(), {a, b}, false);
}

}  // namespace quoth::detail::codegen::ptx
