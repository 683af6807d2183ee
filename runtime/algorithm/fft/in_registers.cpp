// Steps of radix 16 run in registers, and trade points through local memory.
#include "runtime/algorithm/fft/pass.hpp"
#include "runtime/algorithm/steps/elements.hpp"

#include <bit>
#include <numbers>

namespace quoth::detail::algorithms {
namespace {

template <class T>
using points = std::vector<val<std::complex<T>>>;

/// `z` times the k-th of the roots of unity that make half a turn in `half` steps.
template <class T>
val<std::complex<T>> turned(const val<std::complex<T>>& z, std::size_t k, std::size_t half) {
    if (k == 0) return z;
    if (2 * k == half) return make<std::complex<T>>(z.imag(), -z.real());
    return z * std::complex<T>(std::polar(1.0L, -std::numbers::pi_v<long double> * k / half));
}

/// The transform of up to 16 points, spelled out.
template <class T>
points<T> small_fft(const points<T>& x) {
    const std::size_t n = x.size(), half = n / 2;
    if (n == 1) return x;
    std::array<points<T>, 2> by_parity;
    for (std::size_t i = 0; i < n; ++i) by_parity.at(i % 2).push_back(x[i]);
    const points<T> even = small_fft<T>(by_parity[0]), odd = small_fft<T>(by_parity[1]);
    points<T> turned_odd, result;
    for (std::size_t k = 0; k < half; ++k) turned_odd.push_back(turned<T>(odd[k], k, half));
    for (std::size_t k = 0; k < half; ++k) result.push_back(even[k] + turned_odd[k]);
    for (std::size_t k = 0; k < half; ++k) result.push_back(even[k] - turned_odd[k]);
    return result;
}

/// Each `x[i]` times the i-th power of a root. The powers of two are computed afresh, which bounds the error.
template <class T>
points<T> twiddled(const points<T>& x, const val<T>& half_turns) {
    points<T> powers{x[0]}, result{x[0]};
    for (std::size_t i = 1; i < x.size(); ++i) {
        const std::size_t top = std::bit_floor(i);
        powers.push_back(i == top ? root_of_unity<T>(half_turns * static_cast<T>(i)) : powers[top] * powers[i - top]);
        result.push_back(x[i] * powers[i]);
    }
    return result;
}

/// An item's place in its group: which column it works on, and which member of that column's team it is.
struct team_seat {
    val<int> column, member;
};

/// Neighbouring items take whichever lie next to each other in memory: points of one column, or columns.
team_seat seat_of(const _1D& r, const fft_tile& cut, bool by_points) {
    if (by_points) return {r.local_id() / cut.team(), r.local_id() & (cut.team() - 1)};
    return {r.local_id() & (cut.columns - 1), r.local_id() / cut.columns};
}

/// A group's transforms.
template <class T>
class register_transform {
public:
    register_transform(const _1D& r, const fft_tile& cut, bool whole_rows, bool first, const fft_pass<T>& pass)
        : cut_(cut),
          whole_rows_(whole_rows),
          first_(first),
          pass_(pass),
          first_column_(group_of(r) * cut.columns),
          reading_(seat_of(r, cut, whole_rows)),
          writing_(seat_of(r, cut, first)),
          traded_(cut.radix_bits > fft_step_bits ? cut.columns * pitch() : 1),
          x_(cut.held()) {}

    void run() const {
        load();
        const auto target = pass_.column_at(first_column_ + writing_.column, cut_.radix_bits);
        const position span = first_ ? position(1) : std::int64_t{1} << pass_.span_bits;
        for (int done = 0; done < cut_.radix_bits; done += fft_step_bits) step(done, target.phase, span);
        if_(target.exists, [&] {
            for (int i = 0; i < cut_.held(); ++i)
                pass_.store(target.target + (writing_.member + i * cut_.team()) * span, x_[i]);
        });
    }

private:
    /// A gap after each step's points, and an odd pitch, keep the items in different banks.
    [[nodiscard]] int pitch() const {
        const int radix = 1 << cut_.radix_bits;
        return (radix + (radix >> fft_step_bits)) | 1;
    }

    [[nodiscard]] basic_element<std::complex<T>> slot(const team_seat& seat, const val<int>& place) const {
        return traded_[seat.column * pitch() + place + (place >> fft_step_bits)];
    }

    void load() const {
        const auto source = pass_.column_at(first_column_ + reading_.column, cut_.radix_bits);
        const position apart = whole_rows_ ? position(1) : std::int64_t{1} << (pass_.length_bits - cut_.radix_bits);
        if_(source.exists, [&] {
            for (int i = 0; i < cut_.held(); ++i)
                x_[i] = pass_.load(source, (reading_.member + i * cut_.team()) * apart);
        });
    }

    /// The step that follows those of `done` bits. The last leaves its results in the registers.
    void step(int done, const position& phase, const position& span) const {
        const int radix = 1 << std::min(cut_.radix_bits - done, fft_step_bits), inner = 1 << done;
        const int butterflies = cut_.held() / radix;
        const bool is_last = done + fft_step_bits >= cut_.radix_bits;
        const team_seat& seat = done == 0 ? reading_ : writing_;
        if (done > 0) {
            barrier();
            for (int i = 0; i < cut_.held(); ++i) x_[i] = slot(seat, seat.member + i * cut_.team());
            if (!is_last) barrier();
        }
        for (int q = 0; q < butterflies; ++q) {
            const val<int> butterfly = seat.member + q * cut_.team(), low = butterfly & (inner - 1);
            points<T> own;
            for (int i = 0; i < radix; ++i) own.push_back(x_[q + i * butterflies]);
            const val<T> turn = first_ ? cast<T>(low) : ldexp(cast<T>(phase + low * span), -pass_.span_bits);
            const points<T> result = small_fft<T>(
                first_ && done == 0 ? own : twiddled<T>(own, turn * (T{2} / static_cast<T>(inner * radix))));
            for (int i = 0; i < radix; ++i) {
                if (is_last)
                    x_[q + i * butterflies] = result[static_cast<std::size_t>(i)];
                else
                    slot(seat, (butterfly - low) * radix + low + i * inner) = result[static_cast<std::size_t>(i)];
            }
        }
    }

    fft_tile cut_;
    bool whole_rows_, first_;
    const fft_pass<T>& pass_;
    position first_column_;
    team_seat reading_, writing_;
    local_array<std::complex<T>> traded_;
    private_array<std::complex<T>> x_;
};

}  // namespace

template <class T>
void fft_in_registers(const _1D& r, fft_tile cut, bool whole_rows, bool first, const fft_pass<T>& pass) {
    r.require_local_size(cut.group());
    register_transform<T>(r, cut, whole_rows, first, pass).run();
}

template void fft_in_registers(const _1D&, fft_tile, bool, bool, const fft_pass<float>&);
template void fft_in_registers(const _1D&, fft_tile, bool, bool, const fft_pass<double>&);

}  // namespace quoth::detail::algorithms
