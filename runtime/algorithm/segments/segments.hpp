// Segments that are given by offsets.
#pragma once

#include "runtime/algorithm/sort/keyed_arrays.hpp"

namespace quoth::detail::algorithms {

/// Inside a kernel. Elements are counted from the start of the first segment.
class segment_bounds {
public:
    using parts = bundle<reader, position, position>;
    segment_bounds(reader offsets, const position& segments, const position& first)
        : count(segments), offsets_(std::move(offsets)), first_(first) {}

    /// For segment `count`, the end of the last.
    [[nodiscard]] position begin(const position& segment) const {
        return cast<std::int64_t>(offsets_[segment]) - first_;
    }
    [[nodiscard]] position end(const position& segment) const { return begin(segment + 1); }

    position count;

private:
    reader offsets_;
    position first_;
};

/// On the host: offsets that are known to rise.
struct segments {
    any_view offsets;
    std::size_t first, elements;  ///< Of all segments together.
    std::size_t longest;

    [[nodiscard]] std::size_t count() const { return offsets.size() - 1; }
    [[nodiscard]] given_t<segment_bounds> given() const { return {offsets, wide(count()), wide(first)}; }
};

/// Whether it is negative, less than the one before, or past `n`.
val<bool> is_wrong_offset(const reader& offsets, const position& i, const position& n);
/// Refuses those. It waits.
segments checked_segments(job& work, const any_view& offsets, std::size_t n);

segments rows_as_segments(std::size_t rows, std::size_t length);

/// How a reduction of such elements cuts the segments, which then make `tiles_of` them.
tiling segment_tiling(const job& work, ir::type_ref element);
inline std::size_t tiles_of(const segments& all, const tiling& cut) {
    return divide_up(all.count() + all.elements, cut.tile());
}
/// Sets `ended`, for each tile and once more, to how many segments have ended before it.
void cut_segments(job& work, const segments& of, const tiling& cut, const buffer<std::int64_t>& ended);

inline std::size_t last_extent(const shape& of) { return of.extents.at(static_cast<std::size_t>(of.rank - 1)); }
/// Sets `order` to the indices that sort each row of `length`, and returns the sorted elements.
typed_buffer order_rows(job& work, const any_view& in, std::size_t length, const typed_buffer& order,
                        const operation& less);

// These take just the segments' elements.
/// `kept` is from `cut_segments`.
void reduce_segments(job& work, const any_view& in, const segments& of, const typed_buffer& out,
                     const typed_value& init, const operation& op,
                     const std::optional<buffer<std::int64_t>>& kept = {});
/// `target` has the types of `source`, and may be it. Then only `job::fit_beforehand` may run it.
void sort_segments(job& work, const keyed_views& source, const segments& of, const keyed_buffers& target,
                   const operation& less);
/// One of its ways. Returns false, with nothing done, unless all segments are short enough.
bool sort_short_segments(job& work, const keyed_views& source, const segments& of, const keyed_buffers& target,
                         const operation& less);

}  // namespace quoth::detail::algorithms
