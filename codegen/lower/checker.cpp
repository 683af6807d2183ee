#include "codegen/lower/checker.hpp"

namespace quoth::detail::codegen {

using ir::id;
using ir::op;

checker::checker(ir::builder& out, helper_set& helpers)
    : faults(out.add_memory({.name = "faults", .element = ir::long_type()})),
      failed(out.add_memory({.name = "failed",
                             .element = ir::boolean_type(),
                             .space = ir::space::private_,
                             .sizing = ir::sizing::fixed,
                             .extents = {1}})),
      out_(out),
      helpers_(helpers) {}

void checker::check(function_inputs& inputs, check_site site, id holds, std::array<id, 3> details) {
    if (out_.known(holds) == 1) return;
    const char* report = helpers_.use(
        "report_fault",
        R"(void report_fault(global long* faults, uchar* failed, int site, long value, long first, long count)
{
    if (*failed) return;
    *failed = 1;
    if (atomic_cmpxchg((volatile global int*)faults, 0, 1) != 0) return;
    faults[1] = site;
    faults[2] = value;
    faults[3] = first;
    faults[4] = count;
    for (int d = 0; d < 3; ++d) faults[5 + d] = get_global_id(d);
}
)");
    out_.when(out_.unary(op::logical_not, holds), [&] {
        std::vector<id> arguments{inputs.get({faults}), inputs.get({failed}),
                                  out_.integer(static_cast<std::int64_t>(sites.size()))};
        for (const id each : details) arguments.push_back(each != ir::none ? each : out_.integer(0));
        out_.intrinsic(report, nullptr, std::move(arguments), true);
    });
    sites.push_back(std::move(site));
}

checker::index checker::check_index(function_inputs& inputs, check_site site, id given, id first, id count) {
    const id from_zero = out_.binary(op::subtract, out_.convert(given, ir::ulong_type()), first);
    const id valid = out_.binary(op::less, from_zero, count);
    check(inputs, std::move(site), valid, {given, first, count});
    const bool harmless = out_.known(valid) == 1 || out_.known(from_zero) == 0;
    return {harmless ? from_zero : out_.select(valid, from_zero, out_.zero(ir::ulong_type())), valid};
}

id checker::check_division(function_inputs& inputs, const ir::node& division) {
    const id dividend = division.operands[0], divisor = division.operands[1];
    const ir::type_ref type = division.type, lane = type->lane();
    if (out_.known(divisor) > 0) return divisor;
    const auto equals = [&](id x, std::int64_t n) { return out_.binary(op::equal, x, out_.integer(lane, n)); };
    const auto in_any_lane = [&](id test) {
        return type->is_vector() ? out_.call(ir::builtin::any, ir::boolean_type(), {test})
                                 : out_.convert(test, ir::boolean_type());
    };
    const id by_zero = in_any_lane(equals(divisor, 0));
    id wrong = by_zero;
    if (lane->is_signed) {
        const id lowest = equals(dividend, static_cast<std::int64_t>(~std::uint64_t{0} << (8 * lane->size - 1)));
        wrong = out_.either(by_zero, in_any_lane(out_.binary(op::bit_and, lowest, equals(divisor, -1))));
    }
    const id valid = out_.unary(op::logical_not, wrong);
    check(inputs, {.tests = check_site::test::division, .where = division.where}, valid, {by_zero, ir::none, ir::none});
    return out_.select(valid, divisor, out_.convert(out_.integer(lane, 1), type));
}

id checker::has_failed(function_inputs& inputs) {
    inputs.touch(failed);
    return out_.load(out_.element(failed, out_.integer(0)));
}

}  // namespace quoth::detail::codegen
