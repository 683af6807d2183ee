#include "runtime/algorithm/runs/stretches.hpp"

#include "runtime/algorithm/input/computed.hpp"
#include "runtime/algorithm/steps/elements.hpp"

namespace quoth::detail::algorithms {
namespace {

any_val differs_from_previous(const element_index& i, const reader& keys, const operation& same) {
    return i.flat == 0 || [&] { return !cast<bool>(same(keys[i.flat - 1], keys[i.flat])); };
}

}  // namespace

any_val join_stretches(const operation& op, const any_val& a, const any_val& b) {
    const any_val latest = after_any(b.first() == 0, a.second(), b.second(), op);
    return pair_of(a.first() + b.first(), latest);
}

preceding item_runs::scan(const _1D& r, const tiling& cut, const operation& op) const {
    for (auto k : unrolled(cut.per_item - 1)) x[k + 1] = after_any(!begins_at(k + 1), x[k], x[k + 1], op);
    return across_items(r, cut, pair_of(cast<int>(popcount(begins)), x[cut.per_item - 1]),
                        operation(join_stretches, op));
}

void item_runs::complete(const _1D& r, const tiling& cut, const preceding& within, const operation& op) const {
    const val<std::uint32_t> continued = cond(r.local_id() > 0, ~begins & (begins - 1), 0U);
    const any_val before = within.before.second();
    for (auto k : unrolled(cut.per_item)) x[k] = after_any((continued & (1U << k)) != 0U, before, x[k], op);
}

val<bool> keyed_values::begins_run(const position& i) const {
    return cast<bool>(differs_from_previous({i, {}}, keys, same));
}

val<bool> keyed_values::begins_later_run(const position& i) const { return !cast<bool>(same(keys[i - 1], keys[i])); }

val<bool> keyed_values::begins_any_run(const position& first, const position& end) const {
    var<int> found;
    for (auto i : in_vectors(first, end)) found |= cast<int>(begins_later_run(i));
    return found != 0;
}

position keyed_values::start_of_last_run(const position& first, const position& end) const {
    constexpr int many = 128;
    var<std::int64_t> from = end - 1;
    while_([&] { return from - many >= first && [&] { return !begins_any_run(from - many + 1, from + 1); }; },
           [&] { from -= many; });
    while_([&] { return from > first && [&] { return !begins_later_run(from); }; }, [&] { from -= 1; });
    return from;
}

keyed_tile::keyed_tile(const _1D& r, const tiling& cut, const keyed_values& in)
    : start(group_of(r) * cut.tile()),
      keys(in.keys.type(), cut.tile() + 1),
      values(in.values.type(), cut.tile()),
      key(in.keys.type(), cut.per_item + 1),
      own{{in.values.type(), cut.per_item}} {
    const int run = cut.per_item;
    const val<int> item = r.local_id();
    key[run] = in.keys[max(start - 1, 0)];
    fetch_tile(r, cut, key, in.keys, in.n, item, cut.group());
    fetch_tile(r, cut, own.x, in.values, in.n, item, cut.group());
    if_(item == 0, [&] { keys[0] = key[run]; });
    for (auto k : unrolled(run)) {
        keys[1 + item + k * cut.group()] = key[k];
        values[item + k * cut.group()] = own.x[k];
    }
    barrier();
    for (auto k : unrolled(run + 1)) key[k] = keys[item * run + k];
    for (auto k : unrolled(run)) own.x[k] = values[item * run + k];
    own.begins = start + item == 0;
    for (auto k : unrolled(run)) own.begins |= cast<std::uint32_t>(!cast<bool>(in.same(key[k], key[k + 1]))) << k;
}

any_val stretch_of_tile(const _1D& r, const tiling& cut, const keyed_values& in, const std::optional<any_val>& init,
                        const operation& op) {
    const local_array<int> begun(1), last_start(1);
    if_(r.local_id() == 0, [&] {
        begun[0] = 0;
        last_start[0] = 0;
    });
    barrier();
    var<int> own_begun, own_last;
    for_each_in_tile(r, cut, in.n, [&](const position& i, const val<int>& in_tile) {
        const val<bool> begins = (i == 0) | !cast<bool>(in.same(in.keys[max(i - 1, 0)], in.keys[i]));
        own_begun += begins;
        own_last = cond(begins, in_tile, own_last);
    });
    if_(own_begun > 0, [&] {
        atomic_add(begun[0], own_begun);
        atomic_max(last_start[0], own_last);
    });
    barrier();

    // An item with no share of the run, or a tile past the end, holds the last value.
    const position start = group_of(r) * cut.tile(), end = min(start + cut.tile(), in.n);
    const position from = min(start + last_start[0], end - 1);
    const val<int> length = cast<int>(end - from), share = (length + (cut.group() - 1)) / cut.group();
    const position first = min(from + r.local_id() * share, end - 1);
    any_var own = in.values[first];
    for (auto i : loop(first + 1, min(first + share, end))) own = op(own, in.values[i]);
    const any_local_array total(own.type(), 1);
    const any_val upto = group_inclusive_scan(own, op);
    if_(r.local_id() == (length - 1) / share,
        [&] { total[0] = init ? after_any(begun[0] > 0, *init, upto, op) : upto; });
    barrier();
    return pair_of(val<int>(begun[0]), total[0]);
}

chain_plan plan_keyed_runs(const job& work, const any_view& keys, const any_view& values) {
    const strategy& chosen = work.strategy();
    const ir::type_ref stretch = pair_type(type_of<std::int64_t>(), values.type());
    const std::size_t bytes = keys.type()->size + values.type()->size;
    const bool tiled = chosen.uses_tiles(stretch) && chosen.uses_tiles(keys.type());
    const tiling cut =
        tiled ? tiling_for(work.device(), chosen.gpu.runs, bytes, 31, true) : tiling{1, 1, chosen.block_size()};
    const posting posted{.bytes = static_cast<int>(stretch->offset_of(1) + values.type()->size), .counts = 1};
    return {cut, keys.size(), bytes, stretch, posted};
}

any_view run_starts(const any_view& keys, const operation& same) {
    return computed(type_of<bool>(), flat_shape(keys.size()), differs_from_previous, keys, same);
}

}  // namespace quoth::detail::algorithms
