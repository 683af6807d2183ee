// OpenCL C 1.2 has relaxed atomics on integers only. The rest is built from those, unless the dialect has it.
#include "codegen/lower/primitives.hpp"

#include <fmt/format.h>

#include <atomic>

namespace quoth::detail::codegen {
namespace {

using ir::atomic_op;
using ir::id;

/// OpenCL has no load or store, so those add 0 and exchange.
const char* native_verb(atomic_op what) {
    switch (what) {
        case atomic_op::add:
        case atomic_op::contribute:
        case atomic_op::load: return "add";
        case atomic_op::sub: return "sub";
        case atomic_op::min: return "min";
        case atomic_op::max: return "max";
        case atomic_op::and_: return "and";
        case atomic_op::or_: return "or";
        case atomic_op::xor_: return "xor";
        case atomic_op::compare_exchange: return "cmpxchg";
        case atomic_op::exchange:
        case atomic_op::store: break;
    }
    return "xchg";
}

/// The name of OpenCL's own function.
std::string native(atomic_op what, std::size_t bytes) {
    return fmt::format("{}_{}", bytes == 4 ? "atomic" : "atom", native_verb(what));
}

/// The new value of a float, from `old` and `x`. Null for an operation that only moves bits.
const char* float_formula(atomic_op what) {
    switch (what) {
        case atomic_op::add:
        case atomic_op::contribute: return "old + x";
        case atomic_op::sub: return "old - x";
        case atomic_op::min: return "x < old ? x : old";
        case atomic_op::max: return "old < x ? x : old";
        default: return nullptr;
    }
}

struct access {
    atomic_op what;
    ir::type_ref type;
    const char* space;
};

// The loop starts from an atomic read, since a plain one would race, and writes nothing if the value would not change.
std::string float_update(const access& a, const std::string& name, std::string_view shortcut) {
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
                       fmt::arg("formula", float_formula(a.what)),
                       fmt::arg("read", native(atomic_op::load, a.type->size)),
                       fmt::arg("swap", native(atomic_op::compare_exchange, a.type->size)));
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
    const bool contributes = a.what == atomic_op::contribute;
    const std::string verb = a.what == atomic_op::load ? "atomic_read" : contributes ? "add_to" : native(a.what, 4);
    const std::string name = fmt::format("{}_{}_{}", verb, a.space, a.type->name);
    if (float_formula(a.what) == nullptr) return context.helpers.use(name, float_as_bits(a, name));
    const bool adds = a.what == atomic_op::add || a.what == atomic_op::sub || contributes;
    const bool in_hardware = adds && global && context.dialect.real_addition != nullptr;
    const std::string shortcut = in_hardware   ? context.dialect.real_addition(a.type, a.what)
                                 : contributes ? "    if (x == 0) return x;\n"
                                               : "";
    return context.helpers.use(name, float_update(a, name, shortcut));
}

}  // namespace

id lower_fence(const primitive_context& context, ir::node fence) {
    if (context.dialect.fence != nullptr) return context.dialect.fence(context, fence);
    return context.out.add(std::move(fence));
}

id lower_atomic(const primitive_context& context, ir::node atomic) {
    ir::builder& out = context.out;
    const ir::space space = out.built.space_of(atomic.operands[0]);
    const access a{atomic.as<atomic_op>(), out.type_of(atomic.operands[0]), keyword(space)};
    const std::memory_order order = atomic.order();
    const bool relaxed = order == std::memory_order_relaxed, total = order == std::memory_order_seq_cst;
    const bool loads = a.what == atomic_op::load, stores = a.what == atomic_op::store;
    const bool global = space == ir::space::global;
    const auto fence = [&] { lower_fence(context, {.kind = ir::op::fence, .attribute = ir::attribute::order(order)}); };

    if (global && (loads || stores) && context.dialect.global_load_or_store != nullptr) {
        if (total) fence();
        return context.dialect.global_load_or_store(context, atomic);
    }
    if (total || (!relaxed && !loads)) fence();
    if (loads) atomic.operands.push_back(out.zero(a.type));
    const id result = out.intrinsic(portable_function(context, a, global), atomic.type, atomic.operands, true);
    if (!relaxed && loads) fence();
    return result;
}

}  // namespace quoth::detail::codegen
