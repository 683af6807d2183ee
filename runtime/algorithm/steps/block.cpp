#include "runtime/algorithm/steps/block.hpp"

#include "runtime/algorithm/steps/elements.hpp"
#include "runtime/algorithm/steps/lines.hpp"

#include <bit>

namespace quoth::detail::algorithms {

namespace {

/// Null unless it is a real or complex `float` or `double`.
ir::type_ref real_of_sum(ir::type_ref type) {
    if (type == type_of<float>() || type == type_of<std::complex<float>>()) return type_of<float>();
    return type == type_of<double>() || type == type_of<std::complex<double>>() ? type_of<double>() : nullptr;
}

/// In vectors that stay in registers, so that a short block costs little to start and to end.
any_val sum_in_lines(int accumulators, const reader& in, const position& first, const position& end) {
    const ir::type_ref real = real_of_sum(in.type()), line = line_of(real);
    const int parts = in.type() == real ? 1 : 2, each = static_cast<int>(line->count) / parts;
    const int lines = std::clamp(accumulators / each, 1, 4);
    const auto line_at = [&](const position& i) {
        std::vector<any_val> lanes;
        for (int k = 0; k < each; ++k) {
            const any_val x = in[i + k];
            for (int part = 0; part < parts; ++part)
                lanes.push_back(parts == 1 ? x : x.part(static_cast<std::size_t>(part)));
        }
        return composed(line, [&](int k) { return lanes[static_cast<std::size_t>(k)]; });
    };
    // Adding this changes no sum, not even one that is a negative zero.
    const any_val nothing = cast(cast(-0.0F, real), line);
    const any_private_array sums(line, lines);
    for (int k = 0; k < lines; ++k) sums[k] = nothing;
    const position in_rounds = end - (end - first) % (lines * each), in_lines = end - (end - first) % each;
    for (auto i : loop(first, in_rounds, lines * each).unroll(1))
        for (int k = 0; k < lines; ++k) sums[k] += line_at(i + k * each);
    any_var all = fold_tree(
        lines, [&](int k) { return any_val(sums[k]); }, operation::plus());
    for (auto i : loop(in_rounds, in_lines, each).unroll(1)) all += line_at(i);
    any_var total = total_of_line(all, in.type());
    for (auto i : loop(in_lines, end).unroll(1)) total = total + in[i];
    return total;
}

/// Of at least two lines of scalars. The last two overlap those before them, so that no second loop takes the rest.
any_val sum_in_one_loop(const reader& in, const position& first, const position& end) {
    const ir::type_ref line = line_of(in.type()), truths = ir::truth_type(line);
    const int each = static_cast<int>(line->count);
    const auto line_at = [&](const position& i) { return composed(line, [&](int k) { return in[i + k]; }); };
    const position last = end - 2 * each;
    const any_val repeated = cast(cast((first - end) & (2 * each - 1), truths->element), truths);
    const any_val nothing = cast(cast(-0.0F, in.type()), line);
    const auto new_part = [&](int lane) {
        const any_val places = composed(truths, [&](int k) { return any_val(lane + k); });
        // A mask counts by its sign.
        return select(line_at(last + lane), nothing, places - repeated);
    };
    any_var even = nothing, odd = nothing;
    for (auto i : loop(first, last, 2 * each).unroll(1)) {
        even += line_at(i);
        odd += line_at(i + each);
    }
    return total_of_line((even + new_part(0)) + (odd + new_part(each)), in.type());
}

}  // namespace

blocking blocking_for(const job& work, ir::type_ref element, std::size_t n) {
    const auto fit = static_cast<unsigned>(fitting(element, work.strategy().cpu.reduce_bytes, 128));
    return {work.strategy().block_size(n), static_cast<int>(std::bit_floor(fit))};
}

any_val reduce_block(const blocking& block, const reader& in, const position& first, const position& end,
                     const operation& op) {
    if (!op.commutes()) {
        const auto element = [&](const position& i) { return in[first + i]; };
        return reduce_in_order(element, end - first, fitting(in.type(), 128, 16), op);
    }
    // The driver may regroup a sum of integers by itself, and does it better.
    if (op.known() == known_function::plus && in.type()->is_integer()) {
        any_var sum(in.type());
        const position whole = end - ((end - first) & 63);
        for (auto i : in_vectors(first, whole)) sum = op(sum, in[i]);
        for (auto i : loop(whole, end)) sum = op(sum, in[i]);
        return sum;
    }
    if (op.known() == known_function::plus && real_of_sum(in.type()) != nullptr)
        return sum_in_lines(block.accumulators, in, first, end);
    // Rows of accumulators that are records would be gathered a member at a time.
    if (!in.type()->is_scalar() && !holds_floats(in.type())) {
        any_var total = in[first];
        for (auto i : loop(first + 1, end)) total = op(total, in[i]);
        return total;
    }
    const int lanes = block.accumulators;
    const position rows = (end - first) / lanes;
    any_var total = in[first];
    if_(rows > 0, [&] {
        const any_private_array sums(in.type(), lanes);
        for (auto k : loop(lanes)) sums[k] = in[first + k];
        // A loop that the driver takes in one round leaves its accumulators in registers.
        const int in_round =
            std::min(lanes, static_cast<int>(std::bit_floor(static_cast<unsigned>(fitting(in.type(), 128, 128)))));
        for (auto row : loop(1, rows))
            for (int lane = 0; lane < lanes; lane += in_round)
                for (auto k : in_vectors(lane, lane + in_round)) sums[k] = op(sums[k], in[first + row * lanes + k]);
        for (int half = lanes / 2; half > 0; half /= 2)
            for (auto k : loop(half)) sums[k] = op(sums[k], sums[k + half]);
        total = sums[0];
    });
    for (auto i : loop(first + max(rows * lanes, 1), end)) total = op(total, in[i]);
    return total;
}

any_val reduce_stretch(const blocking& block, const reader& in, const position& first, const position& end,
                       const operation& op) {
    const ir::type_ref type = in.type();
    const bool has_lines = op.known() == known_function::plus && type->is_scalar() && type->size >= sizeof(int);
    any_var total = in[first];
    if_(end - first >= (has_lines ? 2 * static_cast<int>(line_of(type)->count) : block.accumulators), [&] {
        total = has_lines ? sum_in_one_loop(in, first, end) : reduce_block(block, in, first, end, op);
    }).else_([&] {
        for (auto i : loop(first + 1, end).unroll(1)) total = op(total, in[i]);
    });
    return total;
}

}  // namespace quoth::detail::algorithms
