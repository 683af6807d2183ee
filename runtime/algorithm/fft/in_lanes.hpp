// A CPU's item does several columns at once, one in each lane of its vectors. It loads their points to where a
// decimation in time wants them, so that each step works in place.
#pragma once

#include "runtime/algorithm/fft/pass.hpp"

namespace quoth::detail::algorithms {

/// The `count` first of the `of`-th roots of unity, in local memory.
any_local_array table_of_roots(ir::type_ref complex, int count, int of);

class lane_columns;

/// Room for `copies` sets of transforms.
class lane_transform {
public:
    lane_transform(ir::type_ref complex, int length, int copies = 1);

    /// Before the transform.
    void put(const position& place, const point& z, int copy = 0) const;
    /// With `phases`, result k of a lane is at the frequency of k plus its phase.
    /// Meanwhile it fetches the memory that the columns which are `moving` will need next.
    void run(const lane_columns& moving, const std::optional<any_val>& phases = {}, const position& copy = 0) const;
    /// After it.
    [[nodiscard]] point get(const position& place, int copy = 0) const;

    [[nodiscard]] ir::type_ref line() const { return line_; }

private:
    /// Of the real parts. The imaginary ones follow.
    [[nodiscard]] position slot(const position& place, const position& copy) const;
    void step(int done, int radix, const std::optional<any_val>& phases, const position& copy,
              callback<void(const position&)> for_each_place) const;

    int length_;
    ir::type_ref line_;
    any_local_array roots_;
    local_array<int> shuffled_;
    any_local_array parts_;
};

/// Whether a CPU's item has room for that many sets.
bool fits_in_lanes(const job& work, ir::type_ref complex, std::size_t length, std::size_t copies = 1);
/// The same for one set of whole rows, which may be longer if there are enough of them to fill every core's lanes.
bool rows_fit_in_lanes(const job& work, ir::type_ref complex, std::size_t length, std::size_t rows);

/// The points of a `line` of neighbouring complex numbers from `at` on, and back.
point load_points(const any_const_array& all, const position& at, ir::type_ref line);
void store_points(const any_array& all, const position& at, const point& z);

/// A pass of which each item takes `share` columns.
struct lane_pass {
    using parts = bundle<fft_pass, std::optional<any_const_array>, position>;
    fft_pass pass;
    std::optional<any_const_array> stored;  ///< The input, if it is a buffer.
    position share;

    /// The first of each set of columns that this item takes.
    [[nodiscard]] loop_range<std::int64_t> firsts(const _1D& r, ir::type_ref line) const;
};

/// The range and the argument for a kernel that takes a `lane_pass`.
std::pair<_1D, given_t<lane_pass>> share_among_cores(const job& work, const any_view& in, const pass_arguments& pass);

/// Neighbouring columns of a pass, one for each lane. Lanes past the last column repeat it.
class lane_columns {
public:
    /// Each has `length` points.
    lane_columns(const lane_pass& of, const position& first, const val<int>& length, ir::type_ref line);

    /// Empty in a first pass.
    [[nodiscard]] std::optional<any_val> phases() const;
    void load(callback<void(const position& place, const point& z)> put) const;
    /// `count` places, or those of them that the pass keeps.
    void store(const val<int>& count, callback<point(const position& place)> get) const;
    /// A part of what these columns store, and of what the next ones load. There is one for each place.
    void fetch_output_ahead(const position& part) const;
    void fetch_input_ahead(const position& part) const;

private:
    [[nodiscard]] fft_pass::column column(const val<int>& lane) const;
    [[nodiscard]] val<bool> are_neighbours(const private_array<std::int64_t>& starts) const;

    const lane_pass& of_;
    const fft_pass& pass_;
    val<int> length_;
    ir::type_ref line_;
    int lanes_;
    private_array<std::int64_t> outers_, withins_, sources_, targets_;
    any_private_array phases_;
};

}  // namespace quoth::detail::algorithms
