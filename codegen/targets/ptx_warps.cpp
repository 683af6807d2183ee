// Subgroups as warps of 32 lanes. Of these instructions, only `match` is missing before Volta.
#include "codegen/targets/ptx.hpp"

#include "codegen/targets/matches.hpp"

#include <fmt/format.h>

namespace quoth::detail::codegen::ptx {
namespace {

using ir::id;
using ir::op;
using ir::subgroup_op;

class warp {
public:
    explicit warp(const primitive_context& context) : context_(context), out_(context.out) {}

    id shuffle(id x, id lane, bool up) {
        const ir::type_ref type = out_.type_of(x);
        if (!type->is_scalar()) {
            std::vector<id> parts(type->count);
            for (std::size_t i = 0; i < parts.size(); ++i) parts[i] = shuffle(out_.member(x, i), lane, up);
            return out_.compose(type, std::move(parts));
        }
        if (type->size < 4) return out_.convert(shuffle(out_.convert(x, ir::int_type()), lane, up), type);
        return out_.intrinsic(shuffler(type, up), type, {x, out_.convert(lane, ir::int_type())}, true);
    }

    id ballot(id test) {
        const char* name = define("ballot", R"(uint ballot(int test)
{{
    uint lanes;
    asm volatile("{{ .reg .pred p; setp.ne.s32 p, %1, 0; vote.sync.ballot.b32 %0, p, %2; }}"
                 : "=r"(lanes) : "r"(test), "r"({members}));
    return lanes;
}}
)");
        return out_.intrinsic(name, ir::uint_type(), {test}, true);
    }

    id match(id x) {
        const ir::type_ref type = out_.type_of(x);
        if (!type->is_scalar()) return match_by_parts(out_, x, [&](id part) { return match(part); });
        if (type->size == 1) return match_byte(out_.convert(x, ir::uint_type()));
        const ir::type_ref bits = ir::integer_type(type->size == 8 ? 8 : 4, false);
        const id word = type->is_floating() ? out_.reinterpret(x, bits) : out_.convert(x, bits);
        if (context_.device.dialect == dialect::early_ptx)
            return match(out_.reinterpret(word, ir::vector_type(ir::integer_type(1, false), bits->size)));
        const char* name = define("match_" + bits->name, R"(uint {name}({type} x)
{{
    uint lanes;
    asm volatile("match.any.sync.b{width} %0, %1, %2;" : "=r"(lanes) : "{r}"(x), "r"({members}));
    return lanes;
}}
)",
                                  bits);
        return out_.intrinsic(name, ir::uint_type(), {word}, true);
    }

    id barrier() {
        const char* name = define("warp_barrier", R"(void warp_barrier(void)
{{
    asm volatile("bar.warp.sync %0;" : : "r"({members}) : "memory");
}}
)");
        return out_.intrinsic(name, nullptr, {}, true);
    }

private:
    // A vote for each bit is faster than `match.any`. In PTX, the compiler keeps each test and its use together.
    id match_byte(id x) {
        const char* name = define("match_byte", R"(uint match_byte(uint x)
{{
    uint same = {members};
    #pragma unroll
    for (uint bit = 1; bit < 256; bit *= 2) {{
        uint agree;
        asm volatile("{{ .reg .pred p; and.b32 %0, %1, %2; setp.ne.u32 p, %0, 0;"
                     " vote.sync.ballot.b32 %0, p, %3; @!p not.b32 %0, %0; }}"
                     : "=&r"(agree) : "r"(x), "r"(bit), "r"({members}));
        same &= agree;
    }}
    return same;
}}
)");
        return out_.intrinsic(name, ir::uint_type(), {x}, true);
    }

    const char* shuffler(ir::type_ref type, bool up) {
        const std::string name = fmt::format("shuffle_{}{}", up ? "up_" : "", type->name);
        if (type->size == 8) {
            const char* half = shuffler(ir::uint_type(), up);
            return context_.helpers.use(name, fmt::format(R"({0} {1}({0} x, int lane)
{{
    const uint2 halves = as_uint2(x);
    return as_{0}((uint2)({2}(halves.x, lane), {2}(halves.y, lane)));
}}
)",
                                                          type->name, name, half));
        }
        return define(name, R"({type} {name}({type} x, int lane)
{{
    {type} y;
    asm volatile("shfl.sync.{mode}, %3;" : "={r}"(y) : "{r}"(x), "r"(lane), "r"({members}));
    return y;
}}
)",
                      type, up ? "up.b32 %0, %1, %2, 0" : "idx.b32 %0, %1, %2, 31");
    }

    const char* define(const std::string& name, std::string_view pattern, ir::type_ref type = ir::uint_type(),
                       std::string_view mode = {}) {
        const char* mask = members();
        return context_.helpers.use(
            name, fmt::format(fmt::runtime(pattern), fmt::arg("name", name), fmt::arg("type", type->name),
                              fmt::arg("width", 8 * type->size), fmt::arg("r", constraint(type)),
                              fmt::arg("mode", mode), fmt::arg("members", mask)));
    }

    /// The mask of the lanes that exist.
    [[nodiscard]] const char* members() const {
        if (!context_.form.partial_subgroups) return "0xffffffff";
        context_.helpers.use("warp_members", R"(uint warp_members(void)
{
    const uint item = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) + get_local_id(0);
    const uint lanes = get_local_size(0) * get_local_size(1) * get_local_size(2) - item / 32 * 32;
    return lanes >= 32 ? 0xffffffff : (1U << lanes) - 1;
}
)");
        return "warp_members()";
    }

    const primitive_context& context_;
    ir::builder& out_;
};

}  // namespace

id subgroup_operation(const primitive_context& context, const ir::node& operation) {
    const std::vector<id>& given = operation.operands;
    warp lanes(context);
    switch (operation.as<subgroup_op>()) {
        case subgroup_op::shuffle: return lanes.shuffle(given[0], given[1], false);
        case subgroup_op::shuffle_up: return lanes.shuffle(given[0], given[1], true);
        case subgroup_op::ballot: return context.out.convert(lanes.ballot(given[0]), operation.type);
        case subgroup_op::match: return context.out.convert(lanes.match(given[0]), operation.type);
        case subgroup_op::barrier: return lanes.barrier();
        default: return matrix_product(context, operation);
    }
}

id matrix_product(const primitive_context& context, const ir::node& operation) {
    struct instruction {
        const char *name, *form, *word;
    };
    const ir::type_ref sum = operation.type->element;
    instruction is{"matrix_product", "m16n8k8.row.col.f32.tf32.tf32.f32", "uint"};
    if (sum->size == 8) is = {"double_product", "m16n8k8.row.col.f64.f64.f64.f64", "double"};
    if (operation.as<subgroup_op>() == subgroup_op::half_product)
        is = {"half_product", "m16n8k16.row.col.f32.f16.f16.f32", "uint"};
    if (operation.as<subgroup_op>() == subgroup_op::bfloat16_product)
        is = {"bfloat16_product", "m16n8k16.row.col.f32.bf16.bf16.f32", "uint"};
    const std::string source = fmt::format(
        R"({sum}4 {name}({factor}4 a, {factor}2 b, {sum}4 c)
{{
    const {word}4 left = as_{word}4(a);
    const {word}2 right = as_{word}2(b);
    {sum} x = c.x, y = c.y, z = c.z, w = c.w;
    asm volatile("mma.sync.aligned.{form} {{%0,%1,%2,%3}}, {{%4,%5,%6,%7}}, {{%8,%9}}, {{%0,%1,%2,%3}};"
                 : "+{s}"(x), "+{s}"(y), "+{s}"(z), "+{s}"(w)
                 : "{r}"(left.x), "{r}"(left.y), "{r}"(left.z), "{r}"(left.w), "{r}"(right.x), "{r}"(right.y));
    return ({sum}4)(x, y, z, w);
}}
)",
        fmt::arg("name", is.name), fmt::arg("form", is.form), fmt::arg("word", is.word), fmt::arg("sum", sum->name),
        fmt::arg("factor", context.out.type_of(operation.operands[0])->element->name), fmt::arg("s", constraint(sum)),
        fmt::arg("r", constraint(sum->size == 8 ? sum : ir::uint_type())));
    return context.out.intrinsic(context.helpers.use(is.name, source), operation.type, operation.operands, true);
}

}  // namespace quoth::detail::codegen::ptx
