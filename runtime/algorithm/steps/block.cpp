#include "runtime/algorithm/steps/block.hpp"

#include "runtime/algorithm/steps/elements.hpp"

#include <bit>

namespace quoth::detail::algorithms {

blocking blocking_for(const job& work, ir::type_ref element) {
    const auto fit = static_cast<unsigned>(fitting(element, work.strategy().cpu.reduce_bytes, 64));
    return {work.strategy().block_size(), static_cast<int>(std::bit_floor(fit))};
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
        for (auto i : loop(first, end)) sum = op(sum, in[i]);
        return sum;
    }
    const int lanes = block.accumulators;
    const position rows = (end - first) / lanes;
    any_var total = in[first];
    if_(rows > 0, [&] {
        const any_private_array sums(in.type(), lanes);
        for (auto k : loop(lanes)) sums[k] = in[first + k];
        for (auto row : loop(1, rows))
            for (auto k : loop(lanes)) sums[k] = op(sums[k], in[first + row * lanes + k]);
        for (int half = lanes / 2; half > 0; half /= 2)
            for (auto k : loop(half)) sums[k] = op(sums[k], sums[k + half]);
        total = sums[0];
    });
    for (auto i : loop(first + max(rows * lanes, 1), end)) total = op(total, in[i]);
    return total;
}

}  // namespace quoth::detail::algorithms
