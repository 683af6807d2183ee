// Fences and atomics that reach the whole device. NVIDIA's `mem_fence` reaches only the group.
#include "codegen/targets/ptx.hpp"

#include <fmt/format.h>

#include <atomic>

namespace quoth::detail::codegen::ptx {
namespace {

constexpr std::string_view load_source = R"({0} {1}(const global {0}* p)
{{
    {0} x;
    asm volatile("ld.{2}.gpu.global.b{3} %0, [%1];" : "={4}"(x) : "l"(p) : "memory");
    return x;
}}
)";

constexpr std::string_view store_source = R"(void {1}(global {0}* p, {0} x)
{{
    asm volatile("st.{2}.gpu.global.b{3} [%0], %1;" : : "l"(p), "{4}"(x) : "memory");
}}
)";

}  // namespace

ir::id fence(const primitive_context& context, const ir::node& operation) {
    const char* order = operation.order() == std::memory_order_seq_cst ? "sc" : "acq_rel";
    const std::string name = fmt::format("fence_{}", order);
    const std::string source =
        fmt::format("void {}(void)\n{{\n    asm volatile(\"fence.{}.gpu;\" : : : \"memory\");\n}}\n", name, order);
    return context.out.intrinsic(context.helpers.use(name, source), nullptr, {}, true);
}

ir::id global_load_or_store(const primitive_context& context, const ir::node& atomic) {
    const ir::type_ref type = context.out.type_of(atomic.operands[0]);
    const bool loads = atomic.as<ir::atomic_op>() == ir::atomic_op::load;
    const char* order = loads ? "acquire" : "release";
    if (atomic.order() == std::memory_order_relaxed) order = "relaxed";
    const std::string name = fmt::format("{}_{}_{}", loads ? "load" : "store", order, type->name);
    const std::string source = fmt::format(fmt::runtime(loads ? load_source : store_source), type->name, name, order,
                                           8 * type->size, constraint(type));
    return context.out.intrinsic(context.helpers.use(name, source), atomic.type, atomic.operands, true);
}

// The instruction flushes subnormal floats to zero, which cannot change a sum with an operand of 2^-100 or more.
std::string real_addition(ir::type_ref type, ir::atomic_op what) {
    if (what == ir::atomic_op::contribute)
        return fmt::format(R"(    asm volatile("red.global.add.f{} [%0], %1;" : : "l"(p), "{}"(x) : "memory");
    return x;
)",
                           8 * type->size, constraint(type));
    return fmt::format(R"(    if ({test}) {{
        {type} old;
        asm volatile("atom.global.add.f{width} %0, [%1], %2;" : "={r}"(old) : "l"(p), "{r}"({sign}x) : "memory");
        return old;
    }}
)",
                       fmt::arg("test", type->size == 4 ? "fabs(x) >= 0x1p-100f" : "x != 0.0"),
                       fmt::arg("type", type->name), fmt::arg("width", 8 * type->size), fmt::arg("r", constraint(type)),
                       fmt::arg("sign", what == ir::atomic_op::sub ? "-" : ""));
}

}  // namespace quoth::detail::codegen::ptx
