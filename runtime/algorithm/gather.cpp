#include "runtime/algorithm/input/computed.hpp"
#include "runtime/algorithm/runs/stretches.hpp"
#include "runtime/algorithm/sort/sort.hpp"
#include "runtime/algorithm/steps/elements.hpp"

#include <quoth/algorithm/gather.hpp>

#include <fmt/format.h>

namespace quoth::detail::algorithms {
namespace {

// There is at least one element. Reading it for an index outside lets a widened item have all its reads in flight.
void gather_each(const _1D& r, const reader& in, const position& n, const reader& indices, const any_array& out) {
    const any_val index = indices[r.global_id<std::int64_t>()];
    const any_val x = in[cond(is_within(index, n), cast<std::int64_t>(index), 0)];
    if_(is_within(index, n), [&] { out[r] = x; });
}

/// For a CPU, many of which take longer to gather a vector than to load its elements.
void gather_blocks(const _1D& r, int block, const reader& in, const position& n, const reader& indices,
                   const any_array& out) {
    r.require_local_size(1);
    for (auto i : in_scalars(group_of(r) * block, min((group_of(r) + 1) * block, out.size()))) {
        const any_val index = indices[i];
        if_(is_within(index, n), [&] { out[i] = in[cast<std::int64_t>(index)]; });
    }
}

void scatter_each(const _1D& r, bool adds, const reader& in, const reader& indices, const any_array& out) {
    const position i = r.global_id<std::int64_t>();
    const any_val index = indices[i], x = in[i];
    if_(is_within(index, out.size()), [&] {
        if (adds)
            atomic_add(out[index], x);
        else
            out[index] = x;
    });
}

/// An index that is outside becomes `n`.
any_val index_or_end(const element_index& i, const reader& indices, const position& n) {
    const any_val index = indices[i.flat];
    return cond(is_within(index, n), cast<std::int64_t>(index), n);
}

/// The last of each run of sorted `indices` has the run's total.
void combine_totals(const _1D& r, const operation& op, const any_const_array& indices, const any_const_array& totals,
                    const any_array& out) {
    const position i = r.global_id<std::int64_t>();
    const any_val index = indices[i];
    const val<bool> ends_run = i + 1 == indices.size() || [&] { return indices[i + 1] != index; };
    if_(ends_run && is_within(index, out.size()), [&] { out[index] = op(cast(out[index], totals.type()), totals[i]); });
}

any_val the_later(const any_val& /*earlier*/, const any_val& later) { return later; }

void scatter_by_sorting(job& work, const any_view& in, const any_view& indices, const typed_buffer& out,
                        const operation& given) {
    const bool sums_in_floats = out.type->is_small_real() && given.known() == known_function::plus;
    const operation op = sums_in_floats ? operation::plus() : given;
    const std::size_t n = in.size(), index_bytes = out.size() <= UINT16_MAX ? 2 : out.size() <= UINT32_MAX ? 4 : 8;
    const typed_buffer keys = work.scratch(ir::integer_type(index_bytes, false), n);
    const typed_buffer values = work.scratch(sums_in_floats ? type_of<float>() : out.type, n);
    const any_view targets = computed(keys.type, flat_shape(n), index_or_end, indices, wide(out.size()));
    sort_into(work, {targets, converted(in, values.type)}, {keys, values}, operation::less());
    scan_runs(work, view_of(keys), operation::equal(), view_of(values), values, std::nullopt, op);
    work.launch({"scatter_totals", _1D(n)}, combine_totals, op, keys, values, out);
}

}  // namespace

event gather(const any_view& in, const any_view& indices, const typed_buffer& out, const call_site& site) {
    job work("gather", in, site);
    work.accept(indices);
    work.separate(in, out);
    work.separate(indices, out, aliasing::same_elements);
    if (!agree(indices.shape(), out.shape()))
        work.refuse(
            fmt::format("the indices are {} but the output is {}", describe(indices.shape()), describe(out.shape())),
            "Give them one shape.");
    work.explain({meaning::work::gather});
    if (in.size() == 0) return work.finish();
    if (const int block = work.strategy().block_size(); !work.strategy().cooperates)
        work.launch({"gather", groups_of(1, divide_up(out.size(), block))}, gather_blocks, block, in, wide(in.size()),
                    indices, out.flat());
    else
        work.launch({"gather", _1D(out.size())}, gather_each, in, wide(in.size()), indices, out.flat());
    return work.finish();
}

event scatter(const any_view& in, const any_view& indices, const typed_buffer& out, const any_function* op,
              const call_site& site) {
    job work("scatter", in, site);
    work.accept(indices);
    work.separate(in, out);
    work.separate(indices, out);
    if (!agree(in.shape(), indices.shape()))
        work.refuse(
            fmt::format("the input is {} but the indices are {}", describe(in.shape()), describe(indices.shape())),
            "Give them one shape.");
    const bool adds =
        op != nullptr && op->known == known_function::plus && out.type->is_integer() && out.type->size == 4;
    work.explain({meaning::work::scatter, op});
    if (in.size() == 0 || out.size() == 0) return work.finish();
    // A derivative must know which of several elements has taken a place.
    if (op == nullptr && work.watcher() != nullptr)
        work.fit([&] { scatter_by_sorting(work, in, indices, out.flat(), operation(the_later)); });
    else if (op == nullptr || adds)
        work.launch({"scatter", _1D(in.size())}, scatter_each, adds, in, indices, out.flat());
    else
        work.fit([&] { scatter_by_sorting(work, in, indices, out.flat(), work.accept(*op)); });
    return work.finish();
}

}  // namespace quoth::detail::algorithms
