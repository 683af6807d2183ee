// How a GPU's group does some short transforms: a team for each, whose members take steps of a small radix in registers
// and trade points through local memory.
#pragma once

#include "runtime/algorithm/fft/pass.hpp"

namespace quoth::detail::algorithms {

struct fft_tile {
    int length;
    int radix;  ///< The largest of a step, unless a prime is larger.
    int team, columns;
    /// In which points are traded: 1, or 2 for a part at a time.
    int rounds;
    /// Of a row that is too long for local memory even so. Each is traded by itself.
    int windows = 1;
    int registers;

    [[nodiscard]] int group() const { return team * columns; }
    [[nodiscard]] int window() const { return (length + windows - 1) / windows; }
    /// Whether a team would move so little of its row at a time that much of each store is wasted.
    [[nodiscard]] bool has_short_rows(ir::type_ref complex) const;
    template <class... Params>
    void launch(job& work, const char* name, std::size_t all_columns, void (*kernel)(const _1D&, fft_tile, Params...),
                const given_t<Params>&... given) const {
        work.launch({name, groups_of(group(), divide_up(all_columns, columns)), registers}, kernel, *this, given...);
    }
};

/// Nothing if a group cannot hold transforms of this length, or too few of them to use all that it fetches. A kernel
/// that `convolves` has no registers to spare.
std::optional<fft_tile> fft_tile_for(const job& work, ir::type_ref complex, std::size_t length, bool of_rows,
                                     bool convolves = false);

/// A point of one of the group's transforms.
struct fft_spot {
    val<int> column, place;
    val<bool> is_own;                     ///< If not, the item only repeats another's work.
    int lowest = 0, highest = INT32_MAX;  ///< Of the places of all items.
};
using fft_spots = std::vector<fft_spot>;

class group_transform {
public:
    /// Neighbouring items take whichever lie next to each other in memory: points of one column, or columns.
    group_transform(const _1D& r, const fft_tile& cut, ir::type_ref complex, const pass_form& form);

    /// With the steps in reverse, so that its inputs are this one's outputs; twice gives the original. A compiler that
    /// cannot know that `zero` is must work out its places and roots again, and so keeps none of these in registers.
    [[nodiscard]] group_transform reversed(const val<int>& zero) const;

    /// The points that this item must give to `run`, and those that it gets back. Each list is within one column.
    [[nodiscard]] fft_spots inputs() const { return spots_of(reading_, radices_.front()); }
    [[nodiscard]] fft_spots outputs() const { return spots_of(writing_, radices_.back()); }
    /// The same in a row of all columns, where neighbouring items take neighbouring points.
    [[nodiscard]] fft_spots in_order() const;
    /// How many of the outputs in a row come from one butterfly, and lie evenly through the column.
    [[nodiscard]] int last_radix() const { return radices_.back(); }
    [[nodiscard]] bool trades() const { return radices_.size() > 1; }

    /// `phase` is that of the outputs' column, after the first pass. It is that of the inputs' too.
    points run(const points& x, const std::optional<any_val>& phase = {});
    /// Gives `x`, which are at `from`, for those at `to`.
    points trade(const fft_spots& from, const points& x, const fft_spots& to);
    /// Lets all items read `x`, which are at `from`. The tile must have one round.
    void share(const fft_spots& from, const points& x);
    [[nodiscard]] point shared_at(const fft_spot& spot) const;

private:
    group_transform(const group_transform& earlier, const val<int>& zero);

    struct seat {
        val<int> column, member;
    };
    [[nodiscard]] seat seat_of(bool by_points) const;
    [[nodiscard]] fft_spots spots_of(const seat& own, int radix) const;
    [[nodiscard]] val<int> slot_of(const fft_spot& spot, int first_place) const;
    std::vector<any_val> trade_values(const fft_spots& from, callback<any_val(std::size_t)> value, const fft_spots& to);

    fft_tile cut_;
    ir::type_ref complex_;
    std::vector<int> radices_;
    val<std::uint32_t> item_;
    bool reads_by_points_, writes_by_points_, is_reversed_ = false;
    seat reading_, writing_;
    std::optional<any_local_array> traded_;
};

void launch_pass_in_registers(job& work, const fft_tile& cut, const pass_arguments& pass);

}  // namespace quoth::detail::algorithms
