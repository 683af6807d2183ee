// Cuts a transform into passes, each as long as a group can hold.
#include "runtime/algorithm/fft/methods.hpp"
#include "runtime/algorithm/fft/pass.hpp"

#include <bit>

namespace quoth::detail::algorithms {
namespace {

/// The points that a GPU's group holds, or a CPU's item in each lane.
int points_at_hand(const job& work, std::size_t point_bytes) {
    const strategy& chosen = work.strategy();
    if (!chosen.cooperates) return chosen.cpu.fft_points;
    // The gaps against bank conflicts take less than an eighth.
    const std::size_t room =
        std::min(static_cast<std::size_t>(chosen.gpu.fft_bytes), std::bit_floor(local_room(work.device()) * 7 / 8));
    return static_cast<int>(
        std::min(room / point_bytes, std::bit_floor(work.device().max_group_size) << fft_step_bits));
}

int passes_for(const job& work, int length_bits, std::size_t point_bytes) {
    const int bits_at_hand = std::countr_zero(static_cast<unsigned>(points_at_hand(work, point_bytes)));
    if (length_bits <= bits_at_hand) return 1;
    // A GPU's group needs eight or more columns side by side to use all that it fetches.
    constexpr int column_bits = 3, two_steps = 2 * fft_step_bits;
    const int most_bits =
        work.strategy().cooperates ? std::clamp(bits_at_hand - column_bits, 1, two_steps) : bits_at_hand;
    return (length_bits + most_bits - 1) / most_bits;
}

/// A pass of a transform, in bits.
struct pass_bits {
    int length, span, radix;
};

template <class T>
void launch_pass(job& work, const any_view& in, const buffer<std::complex<T>>& out, const pass_bits& bits,
                 const vec<T, 4>& scales) {
    const walked_view rows(in, {out.size() >> bits.length, std::size_t{1} << bits.length});
    const given_t<fft_pass<T>> pass{rows, out, bits.length, bits.span, scales};
    const std::size_t columns = out.size() >> bits.radix;
    if (!work.strategy().cooperates)
        return work.launch({"fft", groups_of(1, divide_up(columns, fft_lanes))}, fft_in_vectors<T>, bits.radix, pass);
    const int most_columns = group_within(work.device(), 256, 0);
    const fft_tile cut{bits.radix, std::min(points_at_hand(work, 2 * sizeof(T)) >> bits.radix, most_columns)};
    const int registers = std::is_same_v<T, float> ? work.strategy().gpu.fft_registers : 0;
    work.launch({"fft", groups_of(cut.group(), divide_up(columns, cut.columns)), registers}, fft_in_registers<T>, cut,
                bits.radix == bits.length, bits.span == 0, pass);
}

}  // namespace

template <class T>
void fft_power_of_two(job& work, direction way, const any_view& in, const buffer<std::complex<T>>& out,
                      std::size_t length, T scale) {
    const int length_bits = std::countr_zero(length), passes = passes_for(work, length_bits, 2 * sizeof(T));
    const T sign = way == direction::inverse ? -1 : 1;
    buffer<std::complex<T>> current, spare;
    for (int pass = 0, done = 0; pass < passes; ++pass) {
        const int left = passes - pass, radix_bits = (length_bits - done + left - 1) / left;
        const bool first = pass == 0, last = left == 1;
        // The last pass writes just where it reads, so it can work in place. The first may be reading `out`.
        const bool into_out = last || (left == 2 && !first);
        if (!into_out && spare.size() == 0) spare = work.scratch<std::complex<T>>(out.size());
        const buffer<std::complex<T>> target = into_out ? out : spare;
        const vec<T, 4> scales{first ? sign : 1, last ? scale : 1, last ? scale * sign : 1, 0};
        launch_pass<T>(work, first ? in : view_of(erase_input(current)), target, {length_bits, done, radix_bits},
                       scales);
        spare = std::exchange(current, target);
        done += radix_bits;
    }
}

template void fft_power_of_two(job&, direction, const any_view&, const buffer<std::complex<float>>&, std::size_t,
                               float);
template void fft_power_of_two(job&, direction, const any_view&, const buffer<std::complex<double>>&, std::size_t,
                               double);

}  // namespace quoth::detail::algorithms
