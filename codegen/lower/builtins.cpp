// Built-in functions that are spelled out, because OpenCL's differ from C++'s or a driver's are wrong or slow.
#include "codegen/lower/math/straight_math.hpp"
#include "codegen/lower/primitives.hpp"

#include <fmt/format.h>

namespace quoth::detail::codegen {
namespace {

/// In the text, {0} is the type of the arguments and {1} its number of lanes, if it is a vector.
struct replacement {
    std::string_view name, result, parameters, body;
};

// OpenCL leaves these undefined for infinities and NaNs.
constexpr replacement min_of_reals{"min", "{0}", "{0} a, {0} b", "return b < a ? b : a;"};
constexpr replacement max_of_reals{"max", "{0}", "{0} a, {0} b", "return a < b ? b : a;"};
constexpr replacement clamp_of_reals{"clamp", "{0}", "{0} x, {0} low, {0} high",
                                     "return x < low ? low : high < x ? high : x;"};

// NVIDIA's has the precision of a float.
constexpr replacement smoothstep_of_doubles{"smoothstep", "{0}", "{0} low, {0} high, {0} x",
                                            "const {0} t = clamp((x - low) / (high - low), 0.0, 1.0);\n"
                                            "    return t * t * (3.0 - 2.0 * t);"};

// NVIDIA's and Oclgrind's miss some overflows.
constexpr replacement mad_sat_of_longs{"mad_sat", "{0}", "{0} a, {0} b, {0} c",
                                       "const u{0} low = as_u{0}(a) * as_u{0}(b) + as_u{0}(c);\n"
                                       "    const {0} high = mul_hi(a, b) + (c >> 63) + ((low < as_u{0}(c)) & 1);\n"
                                       "    return high == as_{0}(low) >> 63 ? as_{0}(low) : (high >> 63) ^ LONG_MAX;"};
constexpr replacement mad_sat_of_ulongs{"mad_sat", "{0}", "{0} a, {0} b, {0} c",
                                        "return mul_hi(a, b) != 0 ? ({0})(ULONG_MAX) : add_sat(a * b, c);"};

// Intel's saturates some results that fit.
constexpr replacement mad_sat_of_ints{
    "mad_sat", "{0}", "{0} a, {0} b, {0} c",
    "return convert_{0}_sat(convert_long{1}(a) * convert_long{1}(b) + convert_long{1}(c));"};

// NVIDIA's `lgamma_r` gives 0 for a positive sign.
constexpr replacement gamma_sign{"gamma_sign", "int{1}", "{0} x",
                                 "const {0} whole = floor(x), sign = 1 + 2 * fmod(whole, ({0})(2));\n"
                                 "    return convert_int{1}(x > 0 ? ({0})(1) : x > whole ? sign : ({0})(0));"};

constexpr replacement nan_to_zero{"nan_to_zero", "{0}", "{0} x", "return isnan(x) ? ({0})(0) : x;"};

const char* define(const primitive_context& context, const replacement& text, ir::type_ref type) {
    const std::string name = fmt::format("{}_{}", text.name, type->name);
    const std::string pattern =
        fmt::format("{} {}({})\n{{{{\n    {}\n}}}}\n", text.result, name, text.parameters, text.body);
    return context.helpers.use(
        name, fmt::format(fmt::runtime(pattern), type->name, type->is_vector() ? std::to_string(type->count) : ""));
}

const replacement* replacement_for(ir::builtin function, ir::type_ref lane) {
    switch (function) {
        case ir::builtin::min: return lane->is_floating() ? &min_of_reals : nullptr;
        case ir::builtin::max: return lane->is_floating() ? &max_of_reals : nullptr;
        case ir::builtin::clamp: return lane->is_floating() ? &clamp_of_reals : nullptr;
        case ir::builtin::smoothstep: return lane->size == 8 ? &smoothstep_of_doubles : nullptr;
        case ir::builtin::mad_sat:
            if (lane == ir::long_type()) return &mad_sat_of_longs;
            if (lane == ir::ulong_type()) return &mad_sat_of_ulongs;
            return lane == ir::int_type() ? &mad_sat_of_ints : nullptr;
        default: return nullptr;
    }
}

/// The helper that stands for `function` where the driver's own would keep a loop from being vectorised, or null.
const char* straight_form_of(const primitive_context& context, ir::builtin function, ir::type_ref type) {
    if (!context.device.quirks.keeps_math_scalar || !type->is_scalar() || !type->is_floating()) return nullptr;
    std::string_view name = ir::name_of(function);
    for (const std::string_view rough : {"half_", "native_"})
        if (name.starts_with(rough)) name.remove_prefix(rough.size());
    return use_straight_math(context.helpers, name, type);
}

}  // namespace

ir::id lower_builtin(const primitive_context& context, ir::node call) {
    ir::builder& out = context.out;
    const auto function = call.as<ir::builtin>();
    if (function == ir::builtin::lgamma_r) {
        const ir::id x = call.operands[0], sign = call.operands[1];
        out.store(sign, out.intrinsic(define(context, gamma_sign, call.type), out.type_of(sign), {x}));
        const char* helper = straight_form_of(context, ir::builtin::lgamma, call.type);
        return helper != nullptr ? out.intrinsic(helper, call.type, {x})
                                 : out.call(ir::builtin::lgamma, call.type, {x});
    }
    if (function == ir::builtin::sincos)
        if (const char* sine = straight_form_of(context, ir::builtin::sin, call.type)) {
            const ir::id x = call.operands[0];
            out.store(call.operands[1],
                      out.intrinsic(straight_form_of(context, ir::builtin::cos, call.type), call.type, {x}));
            return out.intrinsic(sine, call.type, {x});
        }
    if (const char* helper = straight_form_of(context, function, call.type))
        return out.intrinsic(helper, call.type, std::move(call.operands));
    if (const replacement* text = replacement_for(function, call.type->lane()))
        return out.intrinsic(define(context, *text, call.type), call.type, std::move(call.operands));
    return out.add(std::move(call));
}

ir::id lower_product(const primitive_context& context, ir::node product) {
    ir::builder& out = context.out;
    // Smaller factors are mostly strides, which the compiler does better to see.
    constexpr std::uint64_t least_factor = 1U << 31;
    const ir::node &left = out.built[product.operands[0]], &right = out.built[product.operands[1]];
    const bool is_of_words = product.type == ir::ulong_type() && left.kind == ir::op::convert &&
                             out.type_of(left.operands[0]) == ir::uint_type() && right.kind == ir::op::constant &&
                             right.bits() >= least_factor && right.bits() <= UINT32_MAX;
    if (context.dialect.wide_product == nullptr || !is_of_words) return out.add(std::move(product));
    const ir::id word = left.operands[0];
    return context.dialect.wide_product(context, word, out.convert(product.operands[1], ir::uint_type()));
}

ir::id lower_saturation(const primitive_context& context, ir::node conversion) {
    ir::id& x = conversion.operands[0];
    if (const ir::type_ref type = context.out.type_of(x);
        context.device.quirks.saturates_nan && type->lane()->is_floating())
        x = context.out.intrinsic(define(context, nan_to_zero, type), type, {x});
    return context.out.add(std::move(conversion));
}

}  // namespace quoth::detail::codegen
