#include "runtime/algorithm/reduce.hpp"

#include "runtime/algorithm/steps/block.hpp"
#include "runtime/algorithm/steps/elements.hpp"
#include "runtime/algorithm/steps/gathering.hpp"
#include "runtime/algorithm/steps/wide_sums.hpp"

#include <quoth/algorithm/reduce.hpp>

#include <fmt/format.h>

namespace quoth::detail::algorithms {
namespace {

/// A pass reduces each row of `n` elements to `parts` values; a flat input is one row.
struct reduction_pass {
    using parts = bundle<operation, reader, position, position, std::optional<any_val>, any_array>;
    operation op;
    reader rows;
    position n, parts_in_row;
    std::optional<any_val> init;
    any_array out;
};

/// One group's place in a pass.
class row_part {
public:
    row_part(const _1D& r, const reduction_pass& of)
        : pass(of),
          index(group_of(r)),
          // Groups are counted in 32 bits, where division is several times faster.
          row(cast<std::uint32_t>(index) / cast<std::uint32_t>(pass.parts_in_row)),
          part(index - row * pass.parts_in_row),
          start(row * pass.n),
          in(pass.rows.row(row, start)) {}

    /// With `init` if it is the row's only part.
    void store(const any_val& total) const {
        pass.out[index] = pass.init ? after_any(pass.parts_in_row == 1, *pass.init, total, pass.op) : total;
    }

    void store(const _1D& r, const any_val& own, const position& holders) const {
        combine_items(r, own, holders, pass.op, [&](const any_val& total) { store(total); });
    }

    /// Of the only row.
    void gather(const _1D& r, const any_val& own, const position& holders, const status_board& posts) const {
        combine_items(r, own, holders, pass.op,
                      [&](const any_val& total) { posts.post(part, status_board::own_total, total); });
        gather_totals(r, posts, own, pass.op,
                      [&](const any_val& total) { pass.out[0] = pass.init ? pass.op(*pass.init, total) : total; });
    }

    const reduction_pass& pass;
    const position index, row, part, start;
    const reader in;
};

/// For an operator that commutes: the groups of a row stride over it, each item with `loads` elements in flight.
void reduce_strided(const _1D& r, int group, int loads, bool in_runs, const reduction_pass& pass,
                    const val<int>& misalignment, const std::optional<status_board>& posts) {
    r.require_local_size(group);
    const row_part own(r, pass);
    const operation& op = pass.op;
    const val<int> item =
        in_runs ? r.local_id() : aligned_item(r, group, (misalignment + cast<int>(own.start & 31)) & 31);
    const position tile = own.part * (group * loads), start = tile + item * (in_runs ? loads : 1);
    // There is no identity to start from. An item with no elements holds a real one, which is all that `op` may meet.
    any_var total(pass.out.type());
    if_(start >= pass.n, [&] { total = own.in[0]; });
    for_each_batch(own.in, pass.n, start, pass.parts_in_row * (group * loads), in_runs ? 1 : group, loads, in_runs,
                   [&](const batch& x) {
                       const auto element = [&](int k) { return x[k]; };
                       any_var part = x.whole ? fold_tree(loads, element, op) : x[0];
                       if (!x.whole) x.for_each(1, [&](const any_val& each) { part = op(part, each); });
                       total = after_any(x.first > start, total, part, op);
                   });
    // Turning the items back keeps the grouping apart from the alignment.
    const any_local_array totals(total.type(), group);
    totals[item] = total;
    barrier();
    const position holders = in_runs ? (pass.n - tile + (loads - 1)) / loads : pass.n - tile;
    if (posts)
        own.gather(r, totals[r.local_id()], holders, *posts);
    else
        own.store(r, totals[r.local_id()], holders);
}

/// For any operator: each group takes one tile, and each of its items a `run` of neighbours.
void reduce_tiles(const _1D& r, int group, int run, const reduction_pass& pass) {
    r.require_local_size(group);
    const row_part own(r, pass);
    const position tile = own.part * (group * run), first = tile + r.local_id() * run;
    const auto element = [&](int k) { return own.in[first + k]; };
    any_var total(pass.out.type());
    if_(first + run <= pass.n, [&] { total = fold_tree(run, element, pass.op); }).else_([&] {
        total = own.in[min(first, pass.n - 1)];
        for (auto i : loop(first + 1, pass.n)) total = pass.op(total, own.in[i]);
    });
    own.store(r, total, (pass.n - tile + (run - 1)) / run);
}

void reduce_blocks(const _1D& r, blocking block, const reduction_pass& pass) {
    r.require_local_size(1);
    const row_part own(r, pass);
    own.store(reduce_block(block, own.in, own.part * block.size, min((own.part + 1) * block.size, pass.n), pass.op));
}

/// An item takes `count` whole rows, each of at most a block. Those that `are_tiny` would not fill its vectors.
void reduce_short_blocks(const _1D& r, blocking block, bool are_tiny, const position& count,
                         const reduction_pass& pass) {
    r.require_local_size(1);
    for (auto row : loop(group_of(r) * count, min((group_of(r) + 1) * count, pass.out.size())).unroll(1)) {
        const reader in = pass.rows.row(row, row * pass.n);
        any_var total = are_tiny ? in[0] : reduce_block(block, in, 0, pass.n, pass.op);
        if (are_tiny)
            for (auto i : loop(1, pass.n).unroll(1)) total = pass.op(total, in[i]);
        pass.out[row] = pass.init ? pass.op(*pass.init, total) : any_val(total);
    }
}

/// How a pass cuts each row.
struct row_cut {
    int group, per_item;
    std::size_t parts;
};

int group_for_rows(const gpu_tuning& tuned, std::size_t rows, std::size_t n, bool commutes) {
    // Each item of a larger group would have only a few elements of such a row.
    constexpr std::size_t short_row = 2048;
    constexpr int group_for_short_row = 32;
    if (rows > 1 && n < short_row) return group_for_short_row;
    // The tuned size is that of one flat reduction whose groups stride.
    return rows == 1 && commutes ? tuned.group : tuned.group / 2;
}

row_cut cut_rows(const job& work, ir::type_ref element, std::size_t rows, std::size_t n, bool commutes, int run) {
    const strategy& chosen = work.strategy();
    const int block = chosen.block_size(rows * n);
    if (!chosen.uses_tiles(element)) return {1, block, divide_up(n, block)};

    const gpu_tuning& tuned = chosen.gpu;
    const int group = group_within(work.device(), group_for_rows(tuned, rows, n, commutes), 2 * element->size);
    const int per_item = run > 1 ? run : fitting(element, commutes ? tuned.reduce_bytes : tuned.ordered_bytes, 16);
    const std::size_t tiles = divide_up(n, group * per_item);
    if (!commutes) return {group, per_item, tiles};

    // A second launch costs more than this many rounds of one group.
    constexpr std::size_t rounds_worth_a_launch = 4;
    if (tiles <= rounds_worth_a_launch) return {group, per_item, 1};
    // More groups than run at once must each have enough rounds to pay for combining their items' totals.
    constexpr std::size_t rounds_worth_a_group = 4;
    const std::size_t cores = work.device().cores,
                      at_once = cores * static_cast<std::size_t>(tuned.groups_per_core * tuned.group / group);
    const std::size_t worth_having = rows * tiles / (rounds_worth_a_group * (run > 1 ? 4 : 1));
    const std::size_t most_groups =
        std::min(std::max(worth_having, at_once), cores * static_cast<std::size_t>(tuned.reduce_groups_per_core));
    return {group, per_item, std::min(tiles, divide_up(most_groups, rows))};
}

}  // namespace

void reduce_rows(job& work, const any_view& in, const typed_buffer& out, const std::optional<typed_value>& init,
                 const operation& op) {
    const std::size_t rows = out.size(), n = in.size() / std::max<std::size_t>(rows, 1);
    if (n == 0 && init) return work.fill(out, init->bytes);

    const bool has_runs =
        op.commutes() && out.type->size <= sizeof(std::uint64_t) && (rows == 1 || n % sizeof(uint4) == 0);
    const int run = has_runs ? run_length(in) : 1;
    const row_cut cut = cut_rows(work, out.type, rows, n, op.commutes(), run);
    const auto posts =
        rows == 1 && op.commutes() ? board_to_gather(work, cut.group, cut.parts, out.type) : std::nullopt;
    const bool is_last_pass = cut.parts == 1 || posts;
    const typed_buffer partials = is_last_pass ? out.flat() : work.scratch(out.type, rows * cut.parts);
    const any_view elements = converted(in, out.type);
    const given_t<reduction_pass> pass{op, walked_view(elements, {rows, n}), wide(n), wide(cut.parts), init, partials};
    const launch_site<1> site{"reduce", groups_of(cut.group, rows * cut.parts)};
    const blocking block = blocking_for(work, out.type, rows * n);
    const std::size_t in_block =
        work.strategy().cooperates
            ? 0
            : std::min(rows, static_cast<std::size_t>(cut.per_item) / std::max<std::size_t>(n, 1));
    if (in_block > 1)
        work.launch({site.name, groups_of(1, divide_up(rows, in_block))}, reduce_short_blocks, block, n < 16,
                    wide(in_block), pass);
    else if (!work.strategy().uses_tiles(out.type))
        work.launch(site, reduce_blocks, block, pass);
    else if (op.commutes())
        work.launch(site, reduce_strided, cut.group, cut.per_item, run > 1, pass, in.source().misalignment(), posts);
    else
        work.launch(site, reduce_tiles, cut.group, cut.per_item, pass);
    if (!is_last_pass) reduce_rows(work, view_of(partials), out, init, op);
}

std::size_t count_true(job& work, const any_view& tests) {
    constexpr std::int64_t none = 0;
    const typed_buffer count = work.result(type_of<std::int64_t>());
    work.fit([&] { reduce_rows(work, tests, count, erase_value(none), operation::plus()); });
    return work.read_count(count);
}

namespace {

void reduce_all(job& work, const any_view& in, const accumulation& asked) {
    with_wide_sums(work, asked, [&](const accumulation& sums) {
        reduce_rows(work, in, sums.out, sums.init, sums.op);
        return sums.out.size();
    });
}

}  // namespace

void reduce(const any_view& in, const typed_value& init, const any_function& op, void* result, const call_site& site) {
    job work("reduce", in, site);
    const operation combine = work.accept(op);
    const typed_buffer total = work.result(init.type);
    reduce_all(work, in, {total, init, combine});
    work.read(total, result);
    work.wait();
}

event reduce_into(const any_view& in, const typed_buffer& out, const typed_value& init, const any_function& op,
                  const call_site& site) {
    job work("reduce_into", in, site);
    work.separate(in, out);
    if (out.size() != 1)
        work.refuse(fmt::format("the output has {} elements", out.size()), "Pass a buffer or a slice of one.");
    work.explain({meaning::work::reduce, &op});
    reduce_all(work, in, {out, init, work.accept(op)});
    return work.finish();
}

}  // namespace quoth::detail::algorithms
