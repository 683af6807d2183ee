// Indexing and the other views. A view of what is stored is the same memory, with other strides.
#include "runtime/arrays/building.hpp"
#include "runtime/arrays/run/memory.hpp"

#include <fmt/format.h>

namespace quoth::detail::arrays {
namespace {

/// A `selection`, with the shape that it gives.
struct selected {
    selection view;
    dims shape;

    void drop(std::int64_t index) { add(selection::no_axis, index, 0); }
    void keep(std::int64_t start, std::int64_t step, std::int64_t count) {
        add(static_cast<std::int64_t>(shape.size()), count > 0 ? start : 0, count > 1 ? step : 1);
        shape.push_back(count);
    }
    void add(std::int64_t from, std::int64_t start, std::int64_t step) {
        view.from.push_back(from);
        view.start.push_back(start);
        view.step.push_back(step);
    }
};

/// As Python's `slice.indices`.
void keep_range(selected& made, const cut& range, std::int64_t extent) {
    const std::int64_t step = std::max(range.step, -INT64_MAX);
    const std::int64_t lowest = step > 0 ? 0 : -1, highest = extent + lowest;
    const auto within = [&](std::int64_t at) { return std::clamp(at < 0 ? at + extent : at, lowest, highest); };
    const std::int64_t first = range.first ? within(*range.first) : step > 0 ? lowest : highest;
    const std::int64_t last = range.last ? within(*range.last) : step > 0 ? highest : lowest;
    const std::int64_t distance = step > 0 ? last - first : first - last;
    made.keep(first, step, distance > 0 ? (distance - 1) / std::abs(step) + 1 : 0);
}

selected by_subscripts(const dims& shape, std::span<const subscript> subscripts, location where) {
    selected made;
    for (const subscript& each : subscripts) {
        const std::size_t axis = made.view.from.size();
        if (each.is == subscript::kind::new_axis) {
            made.shape.push_back(1);
        } else if (each.is == subscript::kind::index) {
            const std::int64_t index = *each.range.first;
            if (index < -shape[axis] || index >= shape[axis])
                fail(failure::argument,
                     fmt::format("index {} is outside axis {} of an array of {}", index, axis, describe(shape)), where,
                     "Indices count from 0, or back from -1, which is the last.");
            made.drop(index < 0 ? index + shape[axis] : index);
        } else {
            if (each.range.step == 0)
                fail(failure::argument,
                     fmt::format("the step along axis {} of an array of {} is 0", axis, describe(shape)), where,
                     "Give it a positive or a negative step.");
            keep_range(made, each.range, shape[axis]);
        }
    }
    for (std::size_t axis = made.view.from.size(); axis < shape.size(); ++axis) made.keep(0, 1, shape[axis]);
    return made;
}

selected by_axes(const dims& shape, std::span<const int> axes, location where) {
    selected made;
    for (std::size_t d = 0; d < shape.size(); ++d) made.add(selection::no_axis, 0, 1);
    for (std::size_t d = 0; d < shape.size(); ++d) {
        const std::size_t source = axes.empty() ? shape.size() - 1 - d : axis_of(shape, axes[d], "transposed", where);
        if (made.view.from[source] != selection::no_axis)
            refuse("transposed", fmt::format("axis {} of an array of {} is listed twice", source, describe(shape)),
                   where, "List each axis once.");
        made.view.from[source] = static_cast<std::int64_t>(d);
        made.shape.push_back(shape[source]);
    }
    return made;
}

any_strided view_of(any_strided from, const selected& chosen) {
    dims strides;
    for (std::size_t d = 0; d < chosen.shape.size(); ++d) strides.push_back(0);
    for (std::size_t d = 0; d < from.shape.size(); ++d) {
        from.first += chosen.view.start[d] * from.strides[d];
        if (chosen.view.from[d] != selection::no_axis)
            strides[static_cast<std::size_t>(chosen.view.from[d])] = chosen.view.step[d] * from.strides[d];
    }
    from.shape = chosen.shape;
    from.strides = strides;
    return from;
}

/// Null unless a view of that memory can stand for a view of the node.
const any_strided* memory_of(const any_expression& from) {
    return this_threads_observer != nullptr && this_threads_observer->follows(from) ? nullptr : from->memory();
}

/// For a view of a node that no observer follows, whatever it knows of that memory.
any_expression constant_leaf(any_strided elements, location where) {
    const observing hidden;
    return graph_of(std::move(elements), where);
}

any_expression view_of(any_expression from, const selected& chosen, location where) {
    const std::shared_ptr<provider_state> owner = from->owner;
    const graph_guard guard(owner->graph_lock);
    if (const any_strided* at = memory_of(from)) return constant_leaf(view_of(*at, chosen), where);
    return add_view(chosen.shape, chosen.view, std::move(from), where);
}

any_expression select_along(any_expression from, std::size_t axis, const subscript& last, location where) {
    std::vector<subscript> all(axis, {subscript::kind::range, every(1)});
    all.push_back(last);
    return select(std::move(from), all, where);
}

any_expression join(std::size_t axis, std::span<any_expression> parts, location where) {
    if (parts.size() == 1) return std::move(parts[0]);
    const std::size_t half = parts.size() / 2;
    any_expression both[] = {join(axis, parts.first(half), where), join(axis, parts.subspan(half), where)};
    dims shape = both[0]->shape;
    shape[axis] += both[1]->shape[axis];
    const bool share_provider = both[0]->owner == both[1]->owner;
    for (std::size_t side = 0; side < 2 && share_provider; ++side)
        if (both[side]->shape == shape) return std::move(both[side]);
    return add_node(both[0]->type, shape, joining{axis}, both, where);
}

}  // namespace

any_strided select(any_strided from, std::span<const subscript> subscripts, location where) {
    const selected chosen = by_subscripts(from.shape, subscripts, where);
    return view_of(std::move(from), chosen);
}

any_expression select(any_expression from, std::span<const subscript> subscripts, location where) {
    const selected chosen = by_subscripts(from->shape, subscripts, where);
    return view_of(std::move(from), chosen, where);
}

any_strided transpose(any_strided from, std::span<const int> axes, location where) {
    const selected chosen = by_axes(from.shape, axes, where);
    return view_of(std::move(from), chosen);
}

any_expression transpose(any_expression from, std::span<const int> axes, location where) {
    const selected chosen = by_axes(from->shape, axes, where);
    return view_of(std::move(from), chosen, where);
}

any_expression cut_along(any_expression from, std::size_t axis, const cut& range, location where) {
    return select_along(std::move(from), axis, {subscript::kind::range, range}, where);
}

any_expression with_new_axis(any_expression from, std::size_t axis, location where) {
    return select_along(std::move(from), axis, {subscript::kind::new_axis, cut(0)}, where);
}

any_expression with_axes_swapped(any_expression from, std::size_t a, std::size_t b, location where) {
    if (a == b) return from;
    std::array<int, ir::max_rank> axes{0, 1, 2, 3, 4, 5, 6};
    std::swap(axes.at(a), axes.at(b));
    return transpose(std::move(from), axes, where);
}

any_strided member_of(any_strided from, std::size_t offset, ir::type_ref type) {
    from.member += offset;
    from.type = type;
    return from;
}

any_expression member_of(any_expression from, std::size_t offset, ir::type_ref type, location where) {
    const dims shape = from->shape;
    return add_node(type, shape, mapping{.is = mapping::form::member, .member = offset}, {&from, 1}, where);
}

any_expression reshape(any_expression from, dims shape, location where) {
    const dims asked = shape;
    const std::int64_t size = from->size();
    std::int64_t given = 1;
    bool fits = std::ranges::count(shape, -1) <= 1;
    for (const std::int64_t each : shape)
        if (each != -1) fits = fits && each >= 0 && !__builtin_mul_overflow(given, each, &given);
    for (std::size_t d = 0; d < shape.size(); ++d)
        if (shape[d] == -1 && fits && given != 0) shape[d] = size / given;
    if (!fits || std::ranges::count(shape, -1) != 0 || shape.product() != size)
        refuse("reshaped",
               fmt::format("an array of {} cannot take the shape {}", describe(from->shape), describe(asked)), where,
               "Keep the number of elements. One extent may be -1, for all that is left.");
    if (shape == from->shape) return from;
    const std::shared_ptr<provider_state> owner = from->owner;
    const graph_guard guard(owner->graph_lock);
    const any_strided* at = memory_of(from);
    if (at == nullptr || !is_dense(*at)) return add_view(shape, reshaping{}, std::move(from), where);
    return constant_leaf({at->memory, at->type, at->type, 0, at->first, shape, dense_strides(shape)}, where);
}

any_expression shift(any_expression from, std::int64_t axis, std::int64_t by, edge beyond, location where) {
    const dims shape = from->shape;
    return add_view(shape, shifting{axis_of(shape, axis, "shifted", where), by, beyond}, std::move(from), where);
}

any_expression take(any_expression from, any_expression indices, std::int64_t axis, location where) {
    const std::size_t along = axis_of(from->shape, axis, "take", where);
    dims shape;
    for (std::size_t d = 0; d < from->shape.size(); ++d)
        for (const std::int64_t each : d == along ? indices->shape : dims{from->shape[d]}) shape.push_back(each);
    if (from->shape[along] == 0 && shape.product() != 0)
        refuse("take",
               fmt::format("there are indices of {}, but axis {} of an array of {} is empty", describe(indices->shape),
                           along, describe(from->shape)),
               where, "Take from an array that has elements.");
    any_expression inputs[] = {std::move(from), std::move(indices)};
    return add_node(inputs[0]->type, shape, taking{along}, inputs, where);
}

any_expression concatenate(std::int64_t axis, std::span<any_expression> parts, location where) {
    const dims& first = parts[0]->shape;
    const std::size_t along = axis_of(first, axis, "concatenate", where);
    for (const any_expression& each : parts)
        if (without(each->shape, along) != without(first, along))
            refuse("concatenate",
                   fmt::format("an array of {} and one of {} differ in more than axis {}", describe(first),
                               describe(each->shape), along),
                   where, "Give them the same extents in all other axes.");
    return join(along, parts, where);
}

}  // namespace quoth::detail::arrays
