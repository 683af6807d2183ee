// OpenCL C 1.2 has relaxed atomics on integers only. The rest is built from those, or is PTX.
#include "codegen/lower/primitives.hpp"

#include <fmt/core.h>

#include <atomic>

namespace quoth::detail::codegen {
namespace {

using ir::atomic_op;
using ir::id;

/// The name of OpenCL's own function.
std::string native(atomic_op what, std::size_t bytes) {
    constexpr std::array verbs{"add", "sub", "min", "max", "and", "or", "xor", "xchg", "cmpxchg", "add", "xchg"};
    return fmt::format("{}_{}", bytes == 4 ? "atomic" : "atom", verbs.at(static_cast<std::size_t>(what)));
}

struct access {
    atomic_op what;
    ir::type_ref type;
    const char* space;
};

// The loop starts from an atomic read, since a plain one would race, and writes nothing if the value would not change.
std::string float_update(const access& a, const std::string& name, std::string_view shortcut) {
    constexpr std::array formulas{"old + x", "old - x", "x < old ? x : old", "old < x ? x : old"};
    return fmt::format(R"({type} {name}(volatile {space} {type}* p, {type} x)
{{
{shortcut}    volatile {space} {bits}* bits = (volatile {space} {bits}*)p;
    {bits} seen = {read}(bits, 0);
    while (true) {{
        const {bits} expected = seen;
        const {type} old = as_{type}(expected);
        const {bits} desired = as_{bits}({formula});
        if (desired == expected) return old;
        seen = {swap}(bits, expected, desired);
        if (seen == expected) return old;
    }}
}}
)",
                       fmt::arg("type", a.type->name), fmt::arg("name", name), fmt::arg("space", a.space),
                       fmt::arg("bits", ir::integer_type(a.type->size, false)->name), fmt::arg("shortcut", shortcut),
                       fmt::arg("formula", formulas.at(static_cast<std::size_t>(a.what))),
                       fmt::arg("read", native(atomic_op::load, a.type->size)),
                       fmt::arg("swap", native(atomic_op::compare_exchange, a.type->size)));
}

// The instruction flushes subnormal floats to zero, which cannot change a sum with an operand of 2^-100 or more.
std::string ptx_addition(const access& a) {
    return fmt::format(R"(    if ({test}) {{
        {type} old;
        asm volatile("atom.global.add.f{width} %0, [%1], %2;" : "={r}"(old) : "l"(p), "{r}"({sign}x) : "memory");
        return old;
    }}
)",
                       fmt::arg("test", a.type->size == 4 ? "fabs(x) >= 0x1p-100f" : "x != 0.0"),
                       fmt::arg("type", a.type->name), fmt::arg("width", 8 * a.type->size),
                       fmt::arg("r", ptx_register(a.type)), fmt::arg("sign", a.what == atomic_op::sub ? "-" : ""));
}

std::string float_as_bits(const access& a, const std::string& name) {
    const std::string &type = a.type->name, &bits = ir::integer_type(a.type->size, false)->name;
    const bool compares = a.what == atomic_op::compare_exchange;
    return fmt::format(
        "{0} {1}(volatile {2} {0}* p, {3}{0} x)\n{{\n    return as_{0}({4}((volatile {2} {5}*)p, {6}as_{5}(x)));\n}}\n",
        type, name, a.space, compares ? type + " expected, " : "", native(a.what, a.type->size), bits,
        compares ? fmt::format("as_{}(expected), ", bits) : "");
}

const char* portable_function(const primitive_context& context, const access& a, bool global) {
    const std::string own = native(a.what, a.type->size);
    if (!a.type->is_floating()) return ir::permanent(own);
    // A load adds no bits, which is not the same as adding a float.
    const std::string verb = a.what == atomic_op::load ? "atomic_read" : native(a.what, 4);
    const std::string name = fmt::format("{}_{}_{}", verb, a.space, a.type->name);
    if (a.what > atomic_op::max) return context.helpers.use(name, float_as_bits(a, name));
    const bool in_hardware = context.device.ptx != 0 && global && a.what <= atomic_op::sub;
    return context.helpers.use(name, float_update(a, name, in_hardware ? ptx_addition(a) : ""));
}

const char* ptx_access(const primitive_context& context, const access& a, bool relaxed) {
    const bool loads = a.what == atomic_op::load;
    const char* order = relaxed ? "relaxed" : loads ? "acquire" : "release";
    const std::string name = fmt::format("{}_{}_{}", loads ? "load" : "store", order, a.type->name);
    constexpr std::string_view load = R"({0} {1}(const global {0}* p)
{{
    {0} x;
    asm volatile("ld.{2}.gpu.global.b{3} %0, [%1];" : "={4}"(x) : "l"(p) : "memory");
    return x;
}}
)";
    constexpr std::string_view store = R"(void {1}(global {0}* p, {0} x)
{{
    asm volatile("st.{2}.gpu.global.b{3} [%0], %1;" : : "l"(p), "{4}"(x) : "memory");
}}
)";
    return context.helpers.use(name, fmt::format(fmt::runtime(loads ? load : store), a.type->name, name, order,
                                                 8 * a.type->size, ptx_register(a.type)));
}

}  // namespace

// NVIDIA's `mem_fence` reaches only the group.
id lower_fence(const primitive_context& context, ir::node fence) {
    if (context.device.ptx == 0) return context.out.add(std::move(fence));
    const char* order = static_cast<std::memory_order>(fence.number) == std::memory_order_seq_cst ? "sc" : "acq_rel";
    const std::string name = fmt::format("fence_{}", order);
    const std::string source =
        fmt::format("void {}(void)\n{{\n    asm volatile(\"fence.{}.gpu;\" : : : \"memory\");\n}}\n", name, order);
    return context.out.intrinsic(context.helpers.use(name, source), nullptr, {}, true);
}

id lower_atomic(const primitive_context& context, ir::node atomic) {
    ir::builder& out = context.out;
    const ir::space space = out.built.space_of(atomic.operands[0]);
    const access a{atomic.as<atomic_op>(), out.type_of(atomic.operands[0]), keyword(space)};
    const auto order = static_cast<std::memory_order>(atomic.number);
    const bool relaxed = order == std::memory_order_relaxed, total = order == std::memory_order_seq_cst;
    const bool loads = a.what == atomic_op::load, global = space == ir::space::global;
    const auto fence = [&] { lower_fence(context, {.kind = ir::op::fence, .number = atomic.number}); };

    if (context.device.ptx != 0 && global && a.what >= atomic_op::load) {
        if (total) fence();
        return out.intrinsic(ptx_access(context, a, relaxed), atomic.type, atomic.operands, true);
    }
    if (total || (!relaxed && !loads)) fence();
    if (loads) atomic.operands.push_back(out.zero(a.type));
    const id result = out.intrinsic(portable_function(context, a, global), atomic.type, atomic.operands, true);
    if (!relaxed && loads) fence();
    return result;
}

}  // namespace quoth::detail::codegen
