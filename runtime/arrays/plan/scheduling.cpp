#include "runtime/arrays/plan/scheduling.hpp"

#include <bit>
#include <cmath>

namespace quoth::detail::arrays {
namespace {

constexpr int usual_group = 256;
/// The items across a row that make a load fill whole cache lines.
constexpr int widest_across = 32;
/// What an item of a GPU can keep in registers from pass to pass, with room left to compute.
constexpr int kept_bytes = 128;
/// It keeps no more elements than this while its team can grow, so that more groups share a core.
constexpr int usual_kept = 16;
/// For an item of `method::batches`.
constexpr int elements_in_batch = 8;
/// A CPU's item keeps a row in its cache.
constexpr int kept_on_cpu = 16384;
/// A CPU's item with a shorter row than this does not pay for vectors, or for being a group.
constexpr std::int64_t shortest_vector_row = 32;

std::int64_t parts_of(std::int64_t n, std::int64_t each) { return (n + each - 1) / each; }

int power_of_two_from(std::int64_t n) {
    return static_cast<int>(std::bit_ceil(static_cast<std::uint64_t>(std::clamp<std::int64_t>(n, 1, 1 << 20))));
}

/// Chunks, in multiples of `least`, that give about `parts`.
std::int64_t chunk_into(double parts, std::int64_t length, std::int64_t least) {
    const std::int64_t chunk = parts_of(parts_of(length, static_cast<std::int64_t>(std::ceil(parts))), least) * least;
    return length >= 2 * chunk ? chunk : 0;
}

struct row_work {
    double rows = 1;
    std::int64_t length = 1;
    int variable = -1;
};

row_work rows_of(const formula& found) {
    const term* longest = longest_row_reduction(found);
    if (longest == nullptr) return {found.rounds_of(found.parallel)};
    return {found.rounds_of(found.parallel), found.variable(longest->id).extent, longest->id};
}

/// What one element costs in the first pass, and what the passes carry.
struct pass_weights {
    int terms = 0, loads = 0;
    int state_bytes = 1;     ///< Of the largest.
    int exchange_bytes = 0;  ///< Of one of each type.
    int kept_bytes = 0;
    bool keeps_work = false;  ///< More than what it has loaded.
};

pass_weights weigh(const program& made, int variable) {
    pass_weights found;
    std::vector<ir::type_ref> states;
    for (const pass& each : made.passes) {
        int terms = 0, loads = 0;
        made.terms.walk(each.reductions, [&](int index) {
            const term& t = made.terms[index];
            const bool repeats = (t.variables & only(each.variable)) != 0;
            terms += repeats && t.type != nullptr ? (t.kind == term_kind::reduce ? 100 : 1) : 0;
            loads += repeats && t.kind == term_kind::load ? 1 : 0;
            return repeats || std::ranges::count(each.reductions, index) != 0;
        });
        found.terms = std::max(found.terms, terms);
        found.loads = std::max(found.loads, loads);
        for (const int index : each.reductions) {
            const ir::type_ref state = made.terms[index].type;
            found.state_bytes = std::max(found.state_bytes, static_cast<int>(state->size));
            if (std::ranges::count(states, state) == 0)
                found.exchange_bytes += static_cast<int>(states.emplace_back(state)->size);
        }
        for (const int index : each.variable == variable ? each.keeps : std::vector<int>()) {
            found.kept_bytes += std::max(static_cast<int>(made.terms[index].type->size), 4);
            found.keeps_work = found.keeps_work || made.terms[index].kind != term_kind::load;
        }
    }
    return found;
}

/// Enough loads in flight to fill a GPU's bus, unless the code for each is long.
int batch_for(const pass_weights& weights) {
    if (weights.terms > 16) return weights.terms > 48 ? 1 : 4;
    return weights.loads <= 1 && weights.terms <= 6 ? 8 : 4;
}

int team_for(const row_work& work, bool across, bool is_large, const machine& on) {
    if (!is_large) return work.length <= 8 ? 1 : work.length <= 1024 ? 32 : usual_group;
    if (across) return work.rows >= on.resident_items() || work.length < 32 ? 1 : usual_group / widest_across;
    const int whole = power_of_two_from(work.length);
    int team = whole <= 32 ? std::max(whole / 4, 1) : std::clamp(whole / 16, 8, 32);
    team = std::clamp(whole / 32, team, usual_group);
    while (team < usual_group && work.rows * team < on.resident_items() && std::int64_t{team} * 4 < work.length)
        team *= 2;
    return team;
}

range_spec schedule_teams(program& made, const formula& found, const space& loops, const machine& on) {
    schedule& s = made.schedule;
    const row_work work = rows_of(found);
    const pass_weights weights = weigh(made, work.variable);
    int largest = static_cast<int>(std::bit_floor(static_cast<unsigned>(std::min(on.largest_group, 1024))));
    while (largest > 1 && largest * weights.exchange_bytes > static_cast<int>(on.local_bytes)) largest /= 2;
    s.across = loops.across;
    s.team = std::min(team_for(work, s.across, found.fixes_sizes, on), largest);
    s.batch = found.fixes_sizes ? batch_for(weights) : std::min(batch_for(weights), 4);
    if (found.fixes_sizes && weights.kept_bytes != 0) {
        const int most = std::max(2 * kept_bytes / weights.kept_bytes / (made.passes.size() > 1 ? 1 : 2), 1);
        int team = s.team;
        const auto keeps_at_most = [&](int count) { return parts_of(work.length, team) <= std::min(most, count); };
        const auto grow_until = [&](int count, int limit) {
            while (!keeps_at_most(count) && !s.across && team < std::min(limit, largest)) team *= 2;
        };
        grow_until(usual_kept, usual_group);
        grow_until(2 * usual_kept, largest);
        // The largest groups have fewer registers for each item.
        if (keeps_at_most(team > 512 ? std::min(most / 2, usual_kept) : 2 * usual_kept)) {
            s.team = team;
            s.kept = static_cast<int>(parts_of(work.length, team));
            s.kept_variable = work.variable;
        }
    }
    s.group = std::clamp(s.across ? usual_group : usual_group / 2, s.team, largest);
    s.subgroup = s.group % on.subgroup == 0 ? on.subgroup : 1;
    const auto groups = static_cast<std::size_t>(parts_of(found.variable(outer).extent, s.group / s.team));
    return _1D(groups * static_cast<std::size_t>(s.group), s.group).spec();
}

range_spec schedule_items(program& made, const formula& found, const machine& on) {
    schedule& s = made.schedule;
    const row_work work = rows_of(found);
    const pass_weights weights = weigh(made, work.variable);
    if (on.cooperates) {
        s.batch = made.passes.empty() ? 1 : batch_for(weights);
    } else if (!made.passes.empty() && (!found.fixes_sizes || work.length >= shortest_vector_row)) {
        s.alone = true;
        const int fitting =
            static_cast<int>(std::bit_floor(static_cast<unsigned>(std::max(128 / weights.state_bytes, 1))));
        s.lanes = std::clamp(fitting, weights.state_bytes <= 32 ? 8 : 1, weights.terms > 16 ? 8 : 32);
        const bool has_room = static_cast<std::size_t>(weights.kept_bytes) * kept_on_cpu <= on.local_bytes;
        if (found.fixes_sizes && weights.keeps_work && has_room && work.length <= kept_on_cpu) {
            s.kept = kept_on_cpu;
            s.kept_variable = work.variable;
        }
    }
    const std::int64_t rows = found.variable(outer).extent, columns = found.variable(inner).extent;
    s.in_two_dimensions = columns > 1;
    return s.in_two_dimensions ? _2D(rows, columns).spec() : _1D(rows).spec();
}

/// The runtime widens a kernel of slices by itself, and one with many loads has enough in flight.
bool gains_by_batches(const formula& found, const machine& on) {
    constexpr int most_loads = 8;
    if (!on.cooperates || !found.fixes_sizes || on.largest_group < usual_group) return false;
    if (found.variable(inner).extent > 1 || found.variable(spread).extent > 1) return false;
    int loads = 0, of_slices = 0;
    found.terms.walk(found.roots(), [&](int index) {
        const term& t = found.terms[index];
        if (t.kind != term_kind::load || t.variables == 0) return true;
        ++loads;
        of_slices += found.start_of_slice(t.inputs[0]) ? 1 : 0;
        return true;
    });
    return of_slices < loads && loads <= most_loads;
}

void stage_what_fits(program& made, const machine& on) {
    std::size_t bytes = 0;
    std::erase_if(made.turned_loads, [&](int load) {
        return (bytes += made.terms[load].type->size * tile_side * (tile_side + 1)) > on.local_bytes;
    });
}

}  // namespace

std::int64_t chunk_for(const formula& found, const space& loops, const machine& on) {
    const row_work work = rows_of(found);
    const auto is_chunked = [&](const formula::use& each) {
        return each.state >= 0 && std::get<reducing>(found.graph[each.entry].get().is).chunk != 0;
    };
    if (work.variable < 0 || found.variable(spread).extent > 1 || std::ranges::any_of(found.uses, is_chunked)) return 0;
    const auto cores = static_cast<double>(on.cores), length = static_cast<double>(work.length);
    if (!on.cooperates) {
        // Short chains also keep a float sum accurate.
        if (loops.across)
            return work.length > 4096 || work.rows < 2048 * cores ? chunk_into(length / 512, work.length, 512) : 0;
        return work.length > 65536 ? chunk_into(length / 32768, work.length, 32768) : 0;
    }
    if (!found.fixes_sizes) return work.length > 16384 ? chunk_into(length / 4096, work.length, 4096) : 0;
    if (loops.across) {
        const double items = work.rows * (usual_group / widest_across);  // NOLINT(*-integer-division)
        return items < on.resident_items() ? chunk_into(4 * on.resident_items() / items, work.length, 256) : 0;
    }
    return work.rows < 8 * cores && work.length > 16384 ? chunk_into(64 * cores / work.rows, work.length, 4096) : 0;
}

method method_for(const formula& found, const space& loops, const machine& on) {
    if (loops.in_tiles) return method::tiles;
    const row_work work = rows_of(found);
    if (work.variable < 0) return gains_by_batches(found, on) ? method::batches : method::items;
    if (!on.cooperates) return loops.across && found.variable(inner).extent > 1 ? method::strips : method::items;
    const bool has_spread = found.variable(spread).extent > 1;
    const bool is_team = team_for(work, loops.across, found.fixes_sizes, on) > 1 || (has_spread && found.fixes_sizes);
    return is_team && found.variable(inner).extent == 1 ? method::teams : method::items;
}

range_spec schedule_program(program& made, const formula& found, const space& loops, const machine& on) {
    schedule& s = made.schedule;
    s.by = method_for(found, loops, on);
    if (s.by == method::strips && made.passes.size() > 1) s.by = method::items;
    if (s.by == method::items) return schedule_items(made, found, on);
    if (s.by == method::teams) return schedule_teams(made, found, loops, on);
    const std::int64_t rows = found.variable(outer).extent, columns = found.variable(inner).extent;
    if (s.by == method::batches) {
        s.group = usual_group;
        s.batch = elements_in_batch;
        return _1D(parts_of(rows, std::int64_t{s.group} * s.batch) * s.group, s.group).spec();
    }
    if (s.by == method::strips) {
        const pass_weights weights = weigh(made, -1);
        s.lanes = std::clamp(8192 / weights.state_bytes / static_cast<int>(made.passes[0].reductions.size()), 1, 1024);
        s.batch = std::min(batch_for(weights), 4);
        return _2D(rows, parts_of(columns, s.lanes)).spec();
    }
    s.group = on.cooperates && on.largest_group >= usual_group ? usual_group : 1;
    stage_what_fits(made, on);
    return _3D(rows, parts_of(found.variable(middle).extent, tile_side), parts_of(columns, tile_side) * s.group).spec();
}

}  // namespace quoth::detail::arrays
