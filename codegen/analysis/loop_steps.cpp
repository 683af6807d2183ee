#include "codegen/analysis/loop_steps.hpp"

#include <algorithm>

namespace quoth::detail::codegen {
namespace {

using ir::id;
using ir::op;

/// How many products and conversions `is_positive` looks through.
constexpr int deepest_factor = 4;

bool is_positive(const ir::tree& kernel, id value, int depth = 0) {
    const ir::node& n = kernel[value];
    if (n.kind == op::constant) return n.signed_value() > 0;
    if (n.kind == op::query) {
        using enum ir::query;
        const auto what = n.as<ir::query>();
        return what == global_size || what == local_size || what == num_groups || what == subgroup_size;
    }
    const bool keeps_sign = n.kind == op::multiply || (n.kind == op::convert && n.type->size == 8);
    return keeps_sign && depth < deepest_factor &&
           std::ranges::all_of(n.operands, [&](id factor) { return is_positive(kernel, factor, depth + 1); });
}

/// Whether the value is known to be below 2^30, so that two such add up to an `int`.
bool fits_half_an_int(const ir::tree& kernel, id value, bool wide_sizes) {
    const ir::node& n = kernel[value];
    if (n.kind == op::constant) return n.bits() <= INT32_MAX / 2;
    if (n.is(op::query, ir::query::local_size)) return true;
    if (wide_sizes) return false;
    if (n.kind != op::array_query) return n.is(op::query, ir::query::global_size);
    const ir::memory& m = kernel.memory_at(n.memory);
    const auto what = n.as<ir::array_query>();
    const bool is_extent = what == ir::array_query::extent || (what == ir::array_query::size && m.rank == 1);
    return is_extent && m.sizing == ir::sizing::passed && !m.of_function;
}

/// How far a constant lies from the end of its type, in one direction.
std::uint64_t room_beyond(const ir::node& bound, bool upwards) {
    const std::size_t value_bits = 8 * bound.type->size - (bound.type->is_signed ? 1 : 0);
    const std::uint64_t highest = UINT64_MAX >> (64 - value_bits);
    const std::uint64_t lowest = bound.type->is_signed ? ~highest : 0;
    return upwards ? highest - bound.bits() : bound.bits() - lowest;
}

bool last_step_may_overflow(const ir::node& bound, const loop_step& step) {
    const bool ascends = step.goes == loop_step::direction::up;
    if (step.distance) {
        // The counter's last value is at least one short of the bound.
        const std::uint64_t overshoot = *step.distance - 1;
        if (overshoot == 0) return false;
        if (bound.kind == op::constant) return overshoot > room_beyond(bound, ascends);
    }
    // Of the ends of the 64-bit types, only an unsigned 0 is taken to be within reach.
    return bound.type->size < 8 || (!bound.type->is_signed && !ascends);
}

}  // namespace

ir::stepping stepping_of(const ir::tree& kernel, const ir::node& loop, bool wide_sizes) {
    const id bound = loop.operands[1], step = loop.operands[2];
    if (!kernel[step].type->is_signed) return ir::stepping::ascending;
    if (!is_positive(kernel, step)) return ir::stepping::unknown;
    const bool sum_fits = fits_half_an_int(kernel, bound, wide_sizes) && fits_half_an_int(kernel, step, wide_sizes);
    return sum_fits ? ir::stepping::cannot_overflow : ir::stepping::ascending;
}

loop_step step_of(const ir::tree& lowered, const ir::node& loop) {
    using enum loop_step::direction;
    const ir::node &bound = lowered[loop.operands[1]], &step = lowered[loop.operands[2]];
    const auto known = loop.as<ir::stepping>();
    // Its bounds leave no round if it is 0.
    if (!step.type->is_signed) return {.goes = up, .may_overflow = true};
    loop_step found;
    if (step.kind != op::constant)
        found = {.goes = known == ir::stepping::unknown ? by_sign : up};
    else if (step.signed_value() > 0)
        found = {.goes = up, .distance = step.bits()};
    else if (step.signed_value() < 0)
        found = {.goes = down, .distance = 0 - step.bits()};
    else
        return {.goes = nowhere};
    found.may_overflow = known != ir::stepping::cannot_overflow && last_step_may_overflow(bound, found);
    return found;
}

}  // namespace quoth::detail::codegen
