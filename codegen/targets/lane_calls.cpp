// The hardware's subgroup may be wider than the target's, and is then cut into several. All is built from a shuffle of
// one word and a ballot.
#include "codegen/targets/lane_calls.hpp"

#include "codegen/targets/matches.hpp"

#include <fmt/format.h>

namespace quoth::detail::codegen {
namespace {

using ir::id;
using ir::op;
using ir::subgroup_op;

/// How a dialect spells the few things that differ.
struct lane_calls {
    std::string_view lane;     ///< This item's, in the hardware's subgroup.
    std::string_view shuffle;  ///< The `x` of the lane `from`.
    /// A statement that gives `votes` a bit for each lane where `test` holds, of the 64 that `lane` is among.
    std::string ballot;
    std::string barrier;
};

class lane_exchange {
public:
    lane_exchange(const primitive_context& context, lane_calls calls)
        : context_(context),
          out_(context.out),
          calls_(std::move(calls)),
          width_(context.device.subgroup_size),
          mask_(width_ > 32 ? ir::ulong_type() : ir::uint_type()) {}

    id lower(const ir::node& operation) {
        const std::vector<id>& given = operation.operands;
        switch (operation.as<subgroup_op>()) {
            case subgroup_op::shuffle: return shuffle(given[0], given[1], false);
            case subgroup_op::shuffle_up: return shuffle(given[0], given[1], true);
            case subgroup_op::ballot:
                return out_.convert(out_.intrinsic(ballot(), mask_, {given[0]}, true), operation.type);
            case subgroup_op::match: return out_.convert(match(given[0]), operation.type);
            default:
                return out_.intrinsic(define("lane_barrier", "void lane_barrier(void)\n{{\n    {barrier}\n}}\n"),
                                      nullptr, {}, true);
        }
    }

private:
    id shuffle(id x, id lane, bool up) {
        const ir::type_ref type = out_.type_of(x), word = ir::uint_type();
        if (!type->is_scalar()) {
            std::vector<id> parts(type->count);
            for (std::size_t i = 0; i < parts.size(); ++i) parts[i] = shuffle(out_.member(x, i), lane, up);
            return out_.compose(type, std::move(parts));
        }
        if (type->size < 4) return out_.convert(shuffle(out_.convert(x, word), lane, up), type);
        if (type == word) return out_.intrinsic(shuffler(up), word, {x, out_.convert(lane, ir::int_type())}, true);
        return out_.reinterpret(
            shuffle(out_.reinterpret(x, type->size == 4 ? word : ir::vector_type(word, 2)), lane, up), type);
    }

    id match(id x) {
        const ir::type_ref type = out_.type_of(x);
        if (!type->is_scalar()) return match_by_parts(out_, x, [&](id part) { return match(part); });
        ballot();
        const char* name = define("match_bits", R"({mask} match_bits(ulong x, int bits)
{{
    {mask} same = ballot(1);
    for (int bit = 0; bit < bits; ++bit) {{
        const int is_set = (x >> bit) & 1;
        const {mask} votes = ballot(is_set);
        same &= is_set ? votes : ~votes;
    }}
    return same;
}}
)");
        const id bits = type->is_floating() ? out_.reinterpret(x, ir::integer_type(type->size, false)) : x;
        return out_.intrinsic(
            name, mask_,
            {out_.convert(bits, ir::ulong_type()), out_.integer(8 * static_cast<std::int64_t>(type->size))}, true);
    }

    const char* shuffler(bool up) {
        if (up)
            return define("shuffle_word_up", R"(uint shuffle_word_up(uint x, int distance)
{{
    const uint lane = {lane};
    const uint from = (lane & {last}U) >= (uint)distance ? lane - distance : lane;
    return {shuffle};
}}
)");
        return define("shuffle_word", R"(uint shuffle_word(uint x, int lane)
{{
    const uint from = ({lane} & ~{last}U) | (lane & {last});
    return {shuffle};
}}
)");
    }

    const char* ballot() {
        return define("ballot", R"({mask} ballot(int test)
{{
    const uint lane = {lane};
    {ballot}
    return (votes >> (lane & 63 & ~{last}U)) & {all:#x}UL;
}}
)");
    }

    const char* define(const std::string& name, std::string_view pattern) {
        return context_.helpers.use(
            name, fmt::format(fmt::runtime(pattern), fmt::arg("mask", mask_->name), fmt::arg("last", width_ - 1),
                              fmt::arg("all", UINT64_MAX >> (64 - width_)), fmt::arg("lane", calls_.lane),
                              fmt::arg("shuffle", calls_.shuffle), fmt::arg("ballot", calls_.ballot),
                              fmt::arg("barrier", calls_.barrier)));
    }

    const primitive_context& context_;
    ir::builder& out_;
    lane_calls calls_;
    int width_;
    ir::type_ref mask_;
};

}  // namespace

// That extension has no ballot, but a sum of bits is one.
id required_subgroup_operation(const primitive_context& context, const ir::node& operation) {
    const lane_calls calls{"get_sub_group_local_id()", "intel_sub_group_shuffle(x, from)",
                           fmt::format("const ulong votes = sub_group_reduce_add(({})(test != 0) << lane);",
                                       context.device.subgroup_size > 32 ? "ulong" : "uint"),
                           "sub_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"};
    return lane_exchange(context, calls).lower(operation);
}

std::string required_subgroup_attribute(int width) {
    return fmt::format("__attribute__((intel_reqd_sub_group_size({})))\n", width);
}

// All of the hardware's lanes must reach its barrier, so a part of them has only a fence.
id khronos_subgroup_operation(const primitive_context& context, const ir::node& operation) {
    const lane_calls calls{
        "get_sub_group_local_id()", "sub_group_shuffle(x, from)",
        "const uint4 words = sub_group_ballot(test);\n"
        "    const ulong votes = lane < 64 ? upsample(words.y, words.x) : upsample(words.w, words.z);",
        fmt::format("const cl_mem_fence_flags both = CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE;\n"
                    "    if (get_max_sub_group_size() <= {}) sub_group_barrier(both);\n"
                    "    else atomic_work_item_fence(both, memory_order_acq_rel, memory_scope_work_group);",
                    context.device.subgroup_size)};
    return lane_exchange(context, calls).lower(operation);
}

// `ds_bpermute` counts in bytes, and 33 is LLVM's number for "not equal".
id amdgcn_subgroup_operation(const primitive_context& context, const ir::node& operation) {
    const lane_calls calls{"__builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0U))",
                           "__builtin_amdgcn_ds_bpermute(4 * from, x)",
                           "const ulong votes = __builtin_amdgcn_uicmp(test, 0, 33);",
                           "__builtin_amdgcn_fence(__ATOMIC_RELEASE, \"wavefront\");\n"
                           "    __builtin_amdgcn_wave_barrier();\n"
                           "    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, \"wavefront\");"};
    return lane_exchange(context, calls).lower(operation);
}

}  // namespace quoth::detail::codegen
