// A pass that merges pairs of runs, with its output cut into pieces of at most a tile. Which pieces there are is up to
// a parameter of its kernels: a class whose `at(slot, tile)` gives a `merge_piece`.
#pragma once

#include "runtime/algorithm/merge/merge_tile.hpp"
#include "runtime/algorithm/steps/elements.hpp"

namespace quoth::detail::algorithms {

/// Elements `first` to `end - 1` of the merge of `runs`; perhaps none.
struct merge_piece {
    long_runs runs;
    position first, end;
    position next;  ///< The slot of the piece that starts at `end`, if the runs go on.
};

/// How far into the first run the merge has come at the start of the piece.
position cut_of(const merge_piece& piece, const reader& keys, const operation& less);

/// One item merges the piece.
void merge_alone(const merge_piece& piece, const sort_input& in, const sort_output& out, const operation& less);

/// One item reads `length` elements like those of `in`, from 1 to `most`, and then gives each to `put` with its rank.
void rank_few(int most, const val<int>& length, const sort_input& in, const operation& less,
              callback<any_val(const val<int>&)> element, callback<void(const val<int>&, const any_val&)> put);

/// One item sorts elements `first` to `end - 1` of `in` into `out`, by way of the same ones of `spare`; or the other
/// way round, if it `ends_in_spare`. Either may be `in`.
void sort_alone(const position& first, const position& end, const sort_input& in, const sort_output& out,
                const sort_output& spare, const operation& less, const val<bool>& ends_in_spare = false);

/// A group merges the piece, given the `cuts` of all slots.
void merge_together(const _1D& r, merge_shape cut, const merge_piece& piece, const array<const std::int64_t>& cuts,
                    const sort_input& in, const sort_output& out, const operation& less);

template <class Pieces>
void find_cuts(const _1D& r, int tile, const Pieces& pieces, const operation& less, const reader& keys,
               const array<std::int64_t>& cuts) {
    const merge_piece piece = pieces.at(r.global_id<std::int64_t>(), tile);
    if_(piece.first < piece.end, [&] { cuts[r] = cut_of(piece, keys, less); });
}

template <class Pieces>
void merge_pieces(const _1D& r, merge_shape cut, const Pieces& pieces, const operation& less, const sort_input& in,
                  const sort_output& out, const array<const std::int64_t>& cuts) {
    r.require_local_size(cut.group);
    const merge_piece piece = pieces.at(group_of(r), cut.tile());
    if_(piece.first >= piece.end, [] { return_(); });
    cut.is_tiled != 0 ? merge_together(r, cut, piece, cuts, in, out, less) : merge_alone(piece, in, out, less);
}

/// `cuts` has room for one number for each slot.
template <class Pieces>
void merge_pass(job& work, merge_shape cut, const given_t<Pieces>& pieces, const buffer<std::int64_t>& cuts,
                const keyed_views& in, const keyed_buffers& out, const operation& less) {
    constexpr int searches_per_group = 64;
    if (cut.is_tiled != 0)
        work.launch({"find_cuts", _1D(cuts.size(), group_within(work.device(), searches_per_group, 0))},
                    find_cuts<Pieces>, cut.tile(), pieces, less, in.keys, cuts);
    work.launch({"merge_runs", groups_of(cut.group, cuts.size())}, merge_pieces<Pieces>, cut, pieces, less, in.given(),
                out.given(), cuts);
}

}  // namespace quoth::detail::algorithms
