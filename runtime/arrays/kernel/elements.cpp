// The methods for programs with no long reduction, in which an item takes several elements.
#include "runtime/arrays/kernel/methods.hpp"

namespace quoth::detail::arrays {
namespace {

/// The part of the results that a group takes, along one variable.
struct tile_edge {
    variable_role variable;
    any_val first, end;
};

// Items past the edge repeat its elements, and store nothing. All loads come before the barrier, and all stores after.
void turn_in_local_memory(const scope& plane, const any_val& item, const tile_edge& along, const tile_edge& across) {
    const program& code = plane.code;
    const any_val lane = named("lane", item & (tile_side - 1)), band = named("band", item >> 5);
    const int bands = code.schedule.group / tile_side;
    const auto at = [&](const any_val& on_along, const any_val& on_across) {
        return plane.at(along.variable, least(along.first + on_along, along.end - 1))
            .at(across.variable, least(across.first + on_across, across.end - 1));
    };
    std::vector<any_local_array> staged;
    staged.reserve(code.turned_loads.size());
    for (const int each : code.turned_loads) staged.emplace_back(code.terms[each].type, tile_side, tile_side + 1);
    std::deque<scope> turned, elements;
    for (int k = 0; k < tile_side; k += bands) {
        turned.push_back(at(band + k, lane));
        elements.push_back(at(lane, band + k));
        for (const int each : code.turned_loads) elements.back().set(each, turned.back().value(each));
        elements.back().load_for(code.row_stores);
    }
    const auto for_each_staged = [&](callback<void(std::size_t own, const any_val& line, std::size_t load)> visit) {
        for (std::size_t own = 0; own < elements.size(); ++own)
            for (std::size_t load = 0; load < staged.size(); ++load)
                visit(own, band + static_cast<int>(own) * bands, load);
    };
    for_each_staged([&](std::size_t own, const any_val& line, std::size_t load) {
        staged[load](line, lane) = turned[own].value(code.turned_loads[load]);
    });
    barrier();
    for_each_staged([&](std::size_t own, const any_val& line, std::size_t load) {
        elements[own].set(code.turned_loads[load], any_val(staged[load](lane, line)));
    });
    for (std::size_t own = 0; own < elements.size(); ++own)
        if_((along.first + lane < along.end) & (across.first + band + static_cast<int>(own) * bands < across.end),
            [&] { elements[own].write(code.row_stores); });
}

}  // namespace

void trace_batches(const program& code, const range_spec& range, const ref* arguments) {
    const int group = code.schedule.group, batch = code.schedule.batch;
    record_required_group(range, {group});
    scope start(code, arguments);
    start.hoist(terms_of(code.row_stores), outer);
    const any_val count = start.extent(outer);
    const any_val first =
        named("first", ask(code, range, ir::query::group_id) * (group * batch) + ask(code, range, ir::query::local_id));
    const auto whole_batch = [&] {
        std::deque<scope> elements;
        for (int k = 0; k < batch; ++k)
            elements.emplace_back(start.at(outer, first + k * group)).load_for(code.row_stores);
        for (scope& each : elements) each.write(code.row_stores);
    };
    if_(first + (batch - 1) * group < count, whole_batch).else_([&] {
        repeat(
            first, count, group, [&](const any_val& i) { start.at(outer, i).write(code.row_stores); }, 1);
    });
}

void trace_tiles(const program& code, const range_spec& range, const ref* arguments) {
    record_required_group(range, {1, 1, code.schedule.group});
    scope plane = scope(code, arguments).at(outer, ask(code, range, ir::query::group_id));
    const tile_edge rows{middle, named("top", ask(code, range, ir::query::group_id, 1) * tile_side),
                         plane.extent(middle)};
    const tile_edge columns{inner, named("left", ask(code, range, ir::query::group_id, 2) * tile_side),
                            plane.extent(inner)};
    const tile_edge &along = code.along_results == inner ? columns : rows,
                    &across = code.along_results == inner ? rows : columns;
    if (code.schedule.group > 1)
        return turn_in_local_memory(plane, ask(code, range, ir::query::local_id, 2), along, across);
    repeat(across.first, least(across.first + tile_side, across.end), 1, [&](const any_val& line) {
        repeat(along.first, least(along.first + tile_side, along.end), 1,
               [&](const any_val& k) { plane.at(across.variable, line).at(along.variable, k).write(code.row_stores); });
    });
}

}  // namespace quoth::detail::arrays
