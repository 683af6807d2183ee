#include "codegen/lower/small_reals.hpp"

#include <quoth/ir/detail/rewriter.hpp>
#include <quoth/ir/detail/small_real.hpp>

#include <fmt/format.h>

#include <map>

namespace quoth::detail::codegen {
namespace {

using ir::id;
using ir::op;

// In these, {0} is the number of lanes, if there are several.

constexpr const char* half_to_float = R"(float{0} half{0}_to_float{0}(ushort{0} bits)
{{
    return vload_half{0}(0, (const half*)&bits);
}}
)";

constexpr const char* float_to_half = R"(ushort{0} float{0}_to_half{0}(float{0} x)
{{
    ushort{0} bits;
    vstore_half{0}_rte(x, 0, (half*)&bits);
    return bits;
}}
)";

constexpr const char* half_to_float_by_arithmetic = R"(float half_to_float(ushort bits)
{{
    const int magnitude = bits & 0x7fff;
    const int normal = (magnitude << 13) + (magnitude >= 0x7c00 ? 0x70000000 : 0x38000000);
    const int subnormal = as_int(magnitude * 0x1p-24f);
    return as_float((magnitude < 0x400 ? subnormal : normal) | (uint)(bits & 0x8000) << 16);
}}
)";

// Beside 0.5, a float's last place is that of a subnormal half.
constexpr const char* float_to_half_by_arithmetic = R"(ushort float_to_half(float x)
{{
    const uint magnitude = as_uint(x) & 0x7fffffff;
    const uint subnormal = as_uint(as_float(magnitude) + 0.5f) - 0x3f000000;
    const uint normal = (magnitude - 0x38000000 + 0xfff + (magnitude >> 13 & 1)) >> 13;
    const uint beyond = magnitude > 0x7f800000 ? 0x7e00 : 0x7c00;
    return (magnitude < 0x38800000 ? subnormal : magnitude < 0x47800000 ? normal : beyond) | (as_uint(x) >> 16 & 0x8000);
}}
)";

constexpr const char* bfloat16_to_float = R"(float bfloat16_to_float(ushort bits)
{{
    return as_float((uint)bits << 16);
}}
)";

constexpr const char* float_to_bfloat16 = R"(ushort float_to_bfloat16(float x)
{{
    const uint bits = as_uint(x);
    const bool is_nan = (bits & 0x7fffffff) > 0x7f800000;
    return (is_nan ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}}
)";

// What a float cannot hold becomes its odd neighbour, so that rounding that again gives the nearest to the original.
// Here {0} is the type, and {1} its number of bits.

constexpr const char* double_to_odd_float = R"(float {0}_to_odd_float(double x)
{{
    const float nearest = (float)x;
    return as_float((as_uint(nearest) - (fabs((double)nearest) > fabs(x))) | (nearest != x));
}}
)";

constexpr const char* integer_to_odd_float = R"(float {0}_to_odd_float({0} x)
{{
    const {0} dropped = (({0})1 << max({1} - 24 - (int)clz(abs(x)), 0)) - 1;
    return (float)((x & dropped) != 0 ? (x & ~dropped) | (dropped + 1) : x);
}}
)";

class bit_storer : public ir::rewriter {
public:
    bit_storer(const ir::tree& kernel, const compiler_quirks& quirks, helper_set& helpers)
        : rewriter(kernel), by_arithmetic_(quirks.converts_halves_slowly), helpers_(helpers) {}

    ir::tree run() && {
        for (ir::memory& each : out.built.memories) each.element = stored(each.element);
        ir::tree made = rewrite_all();
        for (ir::function& each : made.functions) each.result = stored(each.result);
        return made;
    }

private:
    ir::type_ref stored(ir::type_ref type) {
        if (type == nullptr) return nullptr;
        if (!stored_.contains(type)) stored_.emplace(type, respelled(type));
        return stored_.at(type);
    }

    ir::type_ref respelled(ir::type_ref type) {
        if (type->is_scalar()) return type->is_small_real() ? ir::integer_type(2, false) : type;
        if (type->is_vector()) return ir::vector_type(stored(type->element), type->count);
        if (type->kind == ir::type_kind::array) return ir::array_type(stored(type->element), type->count);
        std::vector<ir::field> fields = type->fields;
        for (ir::field& each : fields) each.type = stored(each.type);
        if (type->is_overlay()) return ir::overlay_type(type->name, {fields.begin() + 1, fields.end()});
        return ir::record_type(type->name, std::move(fields), type->size, type->align, type->role);
    }

    id rewrite(id old) override {
        const ir::node& n = from[old];
        if (n.kind == op::convert) {
            const ir::type_ref given = from[n.operands[0]].type;
            const bool fills = given->is_scalar() && n.type->is_vector();
            if (!fills && (given->lane()->is_small_real() || n.type->lane()->is_small_real()))
                return convert(mapped(n.operands[0]), given, n.type);
        }
        if (n.kind == op::reinterpret) return out.reinterpret(mapped(n.operands[0]), stored(n.type));
        if (stored(n.type) == n.type) return copy(old);
        ir::node made = translated(old);
        made.type = stored(n.type);
        for (const ir::block& inner : n.blocks) made.blocks.push_back(rewrite_block(inner));
        return out.add(std::move(made));
    }

    /// A small real converts only to a float.
    id convert(id x, ir::type_ref given, ir::type_ref wanted) {
        const bool widens = given->lane()->is_small_real();
        const bool is_half = ir::exponent_bits_of((widens ? given : wanted)->lane()) == ir::half_exponent_bits;
        const bool by_driver = is_half && !by_arithmetic_;
        if (given->is_vector() && !(by_driver && ir::computed_type(given) == ir::computed_type(wanted))) {
            std::vector<id> lanes;
            for (std::size_t i = 0; i < given->count; ++i)
                lanes.push_back(convert(out.member(x, i), given->element, wanted->element));
            return out.compose(stored(wanted), std::move(lanes));
        }
        const char* widening = by_driver ? half_to_float : is_half ? half_to_float_by_arithmetic : bfloat16_to_float;
        const char* rounding = by_driver ? float_to_half : is_half ? float_to_half_by_arithmetic : float_to_bfloat16;
        if (widens) return call(widening, x, given, wanted);
        return call(rounding, to_odd_float(x, is_half), ir::computed_type(wanted), wanted);
    }

    id call(const char* text, id x, ir::type_ref given, ir::type_ref wanted) {
        const std::string lanes = given->is_vector() ? std::to_string(given->count) : "";
        const char* name = helpers_.use(given->name + "_to_" + wanted->name, fmt::format(fmt::runtime(text), lanes));
        return out.intrinsic(name, stored(wanted), {x});
    }

    id to_odd_float(id x, bool for_half) {
        const ir::type_ref given = out.type_of(x), single = ir::floating_type(4);
        if (given->lane() == single) return x;
        // An integer that a float has to round is far beyond the largest half.
        if (given->size < 4 || (given->is_integer() && for_half)) return out.convert(x, single);
        const char* text = given->is_floating() ? double_to_odd_float : integer_to_odd_float;
        const char* name =
            helpers_.use(given->name + "_to_odd_float", fmt::format(fmt::runtime(text), given->name, 8 * given->size));
        return out.intrinsic(name, single, {x});
    }

    bool by_arithmetic_;
    helper_set& helpers_;
    std::map<ir::type_ref, ir::type_ref> stored_;
};

}  // namespace

ir::tree store_as_bits(const ir::tree& kernel, const compiler_quirks& quirks, helper_set& helpers) {
    return bit_storer(kernel, quirks, helpers).run();
}

}  // namespace quoth::detail::codegen
