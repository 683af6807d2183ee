// A Stockham pass. One of radix R, over transforms of length N, does N / R short transforms in each, on every (N /
// R)-th point. Those are its columns. Its span is the product of the earlier passes' radices.
#pragma once

#include "runtime/algorithm/fft/points.hpp"
#include "runtime/algorithm/launch/job.hpp"

namespace quoth::detail::algorithms {

struct pass_form {
    bool reads_rows, writes_rows;  ///< A column's points lie side by side.
    bool is_first;
    bool is_cut;     ///< It writes only the first points of each transform.
    bool is_narrow;  ///< Positions fit 32 bits.
};

/// Inside a kernel, a pass's arguments. An inverse transform is the conjugate of the transform of the conjugate.
struct fft_pass {
    using parts = bundle<pass_form, reader, any_array, position, position, position, position, position, any_val>;

    pass_form form;
    reader in;  ///< Walked by whole transforms, with all that lie side by side.
    any_array out;
    position columns;
    position read_apart, written_apart;  ///< Of a column's points.
    position inner;                      ///< The transforms that lie side by side.
    position kept;                       ///< Of those together, if it is cut.
    any_val scales;                      ///< Of the imaginary part on the way in, and of both parts on the way out.

    /// Those past the last repeat it.
    struct column {
        position outer, within;  ///< Of its first point.
        position source, target;
        any_val phase;  ///< How far it is through the span, from 0 to 1.
        val<bool> exists;
    };

    [[nodiscard]] ir::type_ref real() const { return out.type()->part(0); }
    [[nodiscard]] column column_at(const position& index, const position& radix) const;
    /// The same for row `first + within` of a pass that is the only one, mostly in 32 bits.
    [[nodiscard]] column row_at(const position& first, const val<int>& within, int radix) const;
    [[nodiscard]] point load(const column& of, const val<int>& place) const;
    void store(const column& of, const val<int>& place, const point& z) const;
};

/// Where transforms lie in an array: it is (outer, `length`, `inner`).
struct fft_axis {
    std::size_t length, inner;
};

/// What a pass, or a whole transform, does besides.
struct fft_extras {
    bool conjugates_input, conjugates_output;
    double factor;
    std::size_t kept = 0;  ///< If not 0, the output has only this many points along the axis.
};

/// The host's side of an `fft_pass`, whose arguments refer to it.
class pass_arguments {
public:
    pass_arguments(const any_view& in, const typed_buffer& out, const fft_axis& axis, std::size_t radix,
                   std::size_t span, const fft_extras& extras);
    pass_arguments(const pass_arguments&) = delete;
    pass_arguments& operator=(const pass_arguments&) = delete;
    ~pass_arguments() = default;

    const std::size_t columns;
    const pass_form form;

private:
    double4 in_doubles_;
    float4 in_floats_;

public:
    const given_t<fft_pass> given;
};

/// On a CPU. `in` is the pass's input.
void launch_pass_in_lanes(job& work, int radix, const any_view& in, const pass_arguments& pass);

}  // namespace quoth::detail::algorithms
