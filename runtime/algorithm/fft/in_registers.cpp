#include "runtime/algorithm/fft/in_registers.hpp"

#include "runtime/algorithm/steps/elements.hpp"

#include <bit>
#include <map>
#include <mutex>
#include <utility>

namespace quoth::detail::algorithms {
namespace {

constexpr int usual_group = 256;
/// Of neighbouring columns, which are fetched together.
constexpr std::size_t least_bytes_across = 32, good_bytes_across = 64;

/// A gap after each 16 points, and an odd pitch, keep the items in different banks.
bool has_gaps(int length) { return length % 16 == 0; }
int pitch_of(int length) { return (length + (has_gaps(length) ? length / 16 : 0)) | 1; }

/// If no member may hold more than `most_points`, unless a radix is larger.
int team_for(int length, const std::vector<int>& radices, int most_points) {
    // A large prime's step is most of the work, so no member should be idle in it.
    if (radices.front() > most_points) return length / radices.front();
    int team = 1;
    for (const int radix : radices) {
        const int butterflies = most_points / radix;
        team = std::max(team, (length / radix + butterflies - 1) / butterflies);
    }
    return team;
}

/// Makes `best` any radices that follow `chosen`, in as many steps, and need a smaller team.
void seek_smaller_team(const fft_tile& cut, int rest, std::vector<int>& chosen, std::vector<int>& best) {
    if (chosen.size() == best.size()) {
        if (rest == 1 && team_for(cut.length, chosen, cut.radix) * 10 < team_for(cut.length, best, cut.radix) * 9)
            best = chosen;
        return;
    }
    for (int radix = chosen.empty() ? cut.radix : chosen.back(); radix > 1; --radix) {
        if (rest % radix != 0) continue;
        chosen.push_back(radix);
        seek_smaller_team(cut, rest / radix, chosen, best);
        chosen.pop_back();
    }
}

/// Those that leave the fewest members idle. They are remembered, since finding them takes as long as a launch.
std::vector<int> radices_for(const fft_tile& cut) {
    static std::mutex lock;
    static auto& known = *new std::map<std::pair<int, int>, std::vector<int>>;
    const std::lock_guard guard(lock);
    std::vector<int>& best = known[{cut.length, cut.radix}];
    if (best.empty()) {
        std::vector<int> chosen;
        best = step_radices(cut.length, cut.radix);
        seek_smaller_team(cut, cut.length, chosen, best);
    }
    return best;
}

/// A somewhat larger one if there is such, and otherwise that of `cut`.
int radix_that_saves_a_step(const fft_tile& cut, std::size_t point_bytes) {
    const int most = cut.radix * (point_bytes == sizeof(float2) ? 25 : 20) / 16;
    const std::vector<int> wider = radices_for({.length = cut.length, .radix = most});
    return wider.size() < radices_for(cut).size() ? wider.front() : cut.radix;
}

points load_all(const fft_pass& pass, const fft_pass::column& from, const fft_spots& spots) {
    points x;
    for (const fft_spot& each : spots) x.push_back(pass.load(from, each.place));
    return x;
}

void transform_short_rows(const _1D& r, const fft_tile& cut, const fft_pass& pass, group_transform& own) {
    const fft_spots flat = own.in_order();
    std::vector<fft_pass::column> rows;
    points x;
    for (const fft_spot& each : flat)
        x.push_back(
            pass.load(rows.emplace_back(pass.row_at(group_of(r) * cut.columns, each.column, cut.length)), each.place));
    const points y = own.trade(own.outputs(), own.run(own.trade(flat, x, own.inputs())), flat);
    for (std::size_t i = 0; i < y.size(); ++i)
        if_(rows[i].exists & flat[i].is_own, [&] { pass.store(rows[i], flat[i].place, y[i]); });
}

void fft_in_registers(const _1D& r, fft_tile cut, const fft_pass& pass) {
    group_transform own(r, cut, pass.out.type(), pass.form);
    if (pass.form.reads_rows && cut.has_short_rows(pass.out.type())) return transform_short_rows(r, cut, pass, own);
    const fft_spots inputs = own.inputs(), outputs = own.outputs();
    const fft_pass::column from = pass.column_at(group_of(r) * cut.columns + inputs[0].column, cut.length);
    const fft_pass::column to = pass.column_at(group_of(r) * cut.columns + outputs[0].column, cut.length);
    const auto transform = [&] {
        const points y =
            own.run(load_all(pass, from, inputs), pass.form.is_first ? std::nullopt : std::optional(to.phase));
        if_(to.exists, [&] {
            for (std::size_t i = 0; i < y.size(); ++i)
                if_(outputs[i].is_own, [&] { pass.store(to, outputs[i].place, y[i]); });
        });
    };
    // With no barrier, an item that repeats a column could read what another has written.
    if (own.trades())
        transform();
    else
        if_(to.exists, transform);
}

}  // namespace

bool fft_tile::has_short_rows(ir::type_ref complex) const {
    return static_cast<std::size_t>(team) * complex->size < good_bytes_across;
}

namespace {

/// For a row that takes all of a core's registers, which is still better than a second pass.
std::optional<fft_tile> tile_for_long_row(const job& work, ir::type_ref complex, std::size_t length) {
    constexpr int group = 512, held_bytes = 256;
    const gpu_tuning& tuned = work.strategy().gpu;
    const int held = held_bytes / static_cast<int>(complex->size);
    if (length * complex->size > 2 * static_cast<std::size_t>(tuned.fft_most_bytes) || tuned.fft_registers == 0)
        return std::nullopt;
    fft_tile cut{.length = static_cast<int>(length), .radix = tuned.fft_radix, .columns = 1, .rounds = 2};
    const auto fits_with = [&](int radix) {
        cut.radix = radix;
        const std::vector<int> radices = radices_for(cut);
        cut.team = team_for(cut.length, radices, held);
        return radices.front() <= held && cut.team <= group &&
               std::cmp_less_equal(cut.team, work.device().max_group_size);
    };
    if (!fits_with(radix_that_saves_a_step(cut, complex->size)) && !fits_with(tuned.fft_radix)) return std::nullopt;
    while (static_cast<std::size_t>(pitch_of(cut.window())) * complex->size / 2 > local_room(work.device()))
        cut.windows *= 2;
    return cut;
}

}  // namespace

std::optional<fft_tile> fft_tile_for(const job& work, ir::type_ref complex, std::size_t length, bool of_rows,
                                     bool convolves) {
    const gpu_tuning& tuned = work.strategy().gpu;
    const std::size_t bytes = complex->size, column_bytes = length * bytes;
    const auto usual_bytes = static_cast<std::size_t>(tuned.fft_bytes),
               most_bytes = static_cast<std::size_t>(tuned.fft_most_bytes);
    // What else would do a convolution takes several more passes.
    const std::size_t fewest =
        of_rows || convolves ? 1 : std::min(least_bytes_across / bytes, work.device().max_group_size);
    const bool is_plain_row = of_rows && !convolves;
    const auto as_long_row = [&] { return is_plain_row ? tile_for_long_row(work, complex, length) : std::nullopt; };
    if (fewest * column_bytes > most_bytes) return as_long_row();

    fft_tile cut{.length = static_cast<int>(length), .radix = tuned.fft_radix};
    // A convolution is bound by its arithmetic.
    if (convolves) cut.radix = radix_that_saves_a_step(cut, bytes);
    // A team should move a cache line of its row at a time. Floats that could not anyway go by way of local memory.
    const bool could_be_wider = bytes > sizeof(float2) || column_bytes >= 8 * good_bytes_across;
    if (is_plain_row && could_be_wider && column_bytes < 128 * static_cast<std::size_t>(cut.radix))
        cut.radix = std::min(cut.radix, 8);
    // One step needs no roots but constants.
    if (is_plain_row && column_bytes < 256) cut.radix = std::max(cut.radix, cut.length);
    // Where groups are small, each item of a long row holds more.
    const bool is_long_row =
        is_plain_row && column_bytes > usual_bytes && bytes == sizeof(float2) && work.device().max_group_size < 512;
    const std::vector<int> radices = radices_for(cut);
    const int held = std::max(is_long_row ? 2 * cut.radix : cut.radix, radices.front());
    cut.team = team_for(cut.length, radices, is_long_row ? held : cut.radix);
    const std::size_t held_words = static_cast<std::size_t>(held) * bytes / sizeof(float);
    const std::size_t largest_group =
        std::min<std::size_t>(work.device().max_group_size, held_words <= 64 ? 512 : usual_group);

    // Short rows spend much of their time at barriers, which more and smaller groups hide.
    const int wanted_group = !is_plain_row || length > 400 ? usual_group
                             : length > 128                ? usual_group / 2
                                                           : usual_group / 4;
    std::size_t columns = std::min(usual_bytes / column_bytes, static_cast<std::size_t>(wanted_group / cut.team));
    columns =
        of_rows ? std::max<std::size_t>(columns, 1) : std::bit_floor(std::max(columns, good_bytes_across / bytes));
    // A group of a few subgroups should not end in one that is mostly idle.
    if (const int lanes = work.device().subgroup_size, items = static_cast<int>(columns) * cut.team;
        of_rows && cut.team < lanes && items > lanes && items % lanes < lanes / 2)
        columns = static_cast<std::size_t>(items / lanes * lanes / cut.team);
    for (; columns >= fewest; columns /= 2) {
        cut.columns = static_cast<int>(columns);
        const bool is_short_row = is_plain_row && cut.has_short_rows(complex);
        // Short real rows have a table of roots too.
        const std::size_t all_bytes =
            (columns + (is_short_row ? 1 : 0)) * static_cast<std::size_t>(pitch_of(cut.length)) * bytes;
        cut.rounds = all_bytes <= local_room(work.device()) ? 1 : 2;
        if (columns * column_bytes > most_bytes || all_bytes > 2 * local_room(work.device()) ||
            static_cast<std::size_t>(cut.group()) > largest_group)
            continue;
        // A limit on registers hides the group's size from the compiler, and short rows need that known.
        cut.registers = is_short_row || cut.group() > usual_group || held_words > 64 ? 0
                        : held_words > 32                                            ? 128
                                                                                     : tuned.fft_registers;
        return cut;
    }
    return as_long_row();
}

group_transform::group_transform(const _1D& r, const fft_tile& cut, ir::type_ref complex, const pass_form& form)
    : cut_(cut),
      complex_(complex),
      radices_(radices_for(cut)),
      item_(r.local_id()),
      reads_by_points_(form.reads_rows),
      writes_by_points_(trades() ? form.writes_rows : form.reads_rows),
      reading_(seat_of(reads_by_points_)),
      writing_(seat_of(writes_by_points_)) {
    r.require_local_size(cut.group());
}

group_transform::group_transform(const group_transform& earlier, const val<int>& zero)
    : cut_(earlier.cut_),
      complex_(earlier.complex_),
      radices_(earlier.radices_.rbegin(), earlier.radices_.rend()),
      item_(earlier.item_ + zero),
      reads_by_points_(earlier.reads_by_points_),
      writes_by_points_(earlier.writes_by_points_),
      is_reversed_(!earlier.is_reversed_),
      reading_(seat_of(is_reversed_ ? writes_by_points_ : reads_by_points_)),
      writing_(seat_of(writes_by_points_)),
      traded_(earlier.traded_) {}

group_transform group_transform::reversed(const val<int>& zero) const { return {*this, zero}; }

group_transform::seat group_transform::seat_of(bool by_points) const {
    const auto team = static_cast<unsigned>(cut_.team), columns = static_cast<unsigned>(cut_.columns);
    return by_points ? seat{item_ / team, item_ % team} : seat{item_ % columns, item_ / columns};
}

fft_spots group_transform::spots_of(const seat& own, int radix) const {
    const int butterflies = cut_.length / radix;
    fft_spots all;
    for (int first = 0; first < butterflies; first += cut_.team) {
        const bool all_have_one = first + cut_.team <= butterflies;
        const val<int> wanted = own.member + first, butterfly = all_have_one ? wanted : min(wanted, butterflies - 1);
        const val<bool> is_own = all_have_one ? val<bool>(true) : wanted < butterflies;
        const int last = std::min(first + cut_.team, butterflies) - 1;
        for (int start = 0; start < cut_.length; start += butterflies)
            all.push_back({own.column, butterfly + start, is_own, first + start, last + start});
    }
    return all;
}

fft_spots group_transform::in_order() const {
    const auto length = static_cast<unsigned>(cut_.length), count = length * static_cast<unsigned>(cut_.columns);
    fft_spots all;
    for (unsigned first = 0; first < count; first += static_cast<unsigned>(cut_.group())) {
        const val<std::uint32_t> i = min(item_ + first, count - 1);
        all.push_back({i / length, i % length, item_ + first < count});
    }
    return all;
}

points group_transform::run(const points& given, const std::optional<any_val>& phase) {
    points x = given;
    int done = 1;
    for (std::size_t step = 0; step < radices_.size(); ++step) {
        const int radix = radices_[step];
        const fft_spots held = spots_of(step == 0 ? reading_ : writing_, radix);
        fft_spots results;
        points y;
        for (std::size_t first = 0; first < x.size(); first += static_cast<std::size_t>(radix)) {
            const val<int> butterfly = held[first].place,
                           low = cast<std::uint32_t>(butterfly) % static_cast<unsigned>(done);
            const any_val own_turn = cast(low, complex_->part(0));
            points twiddles, own{x[first]};
            if (phase || done > 1)
                twiddles = powers_of_root(
                    (phase ? own_turn + *phase : own_turn) * real_like(own_turn, 2.0L / (done * radix)), radix - 1);
            for (std::size_t i = 1; i < static_cast<std::size_t>(radix); ++i)
                own.push_back(twiddles.empty() ? x[first + i] : x[first + i] * twiddles[i - 1]);
            std::ranges::copy(small_fft(own), std::back_inserter(y));
            const auto start_of = [&](int of) { return (of - of % done) * radix + of % done; };
            for (int offset = 0; offset < radix * done; offset += done)
                results.push_back({held[first].column, (butterfly - low) * radix + low + offset, held[first].is_own,
                                   start_of(held[first].lowest) + offset, start_of(held[first].highest) + offset});
        }
        x = step + 1 == radices_.size() ? std::move(y) : trade(results, y, spots_of(writing_, radices_[step + 1]));
        done *= radix;
    }
    return x;
}

val<int> group_transform::slot_of(const fft_spot& spot, int first_place) const {
    const val<int> place = spot.place - first_place, slot = spot.column * pitch_of(cut_.window()) + place;
    return has_gaps(cut_.window()) ? slot + (place >> 4) : slot;
}

std::vector<any_val> group_transform::trade_values(const fft_spots& from, callback<any_val(std::size_t)> value,
                                                   const fft_spots& to) {
    std::vector<std::optional<any_val>> got(to.size());
    for (int first = 0; first < cut_.length; first += cut_.window()) {
        const int end = first + cut_.window();
        // Most spots are in one window for all items, and so need no test.
        const auto may_be_inside = [&](const fft_spot& each) { return each.highest >= first && each.lowest < end; };
        const auto is_inside = [&](const fft_spot& each) -> val<bool> {
            if (each.lowest >= first && std::min(each.highest, cut_.length - 1) < end) return true;
            return (each.place >= first) & (each.place < end);
        };
        if (traded_)
            barrier();
        else
            traded_.emplace(cut_.rounds == 1 ? complex_ : complex_->part(0), cut_.columns * pitch_of(cut_.window()));
        for (std::size_t i = 0; i < from.size(); ++i)
            if (may_be_inside(from[i]))
                if_(from[i].is_own & is_inside(from[i]), [&] { (*traded_)[slot_of(from[i], first)] = value(i); });
        barrier();
        for (std::size_t i = 0; i < to.size(); ++i) {
            if (!may_be_inside(to[i])) continue;
            const auto read = [&] { return any_val((*traded_)[slot_of(to[i], first)]); };
            got[i].emplace(cond(is_inside(to[i]), read, [&] { return got[i].value_or(zero_of(traded_->type())); }));
        }
    }
    std::vector<any_val> all;
    all.reserve(got.size());
    for (const std::optional<any_val>& each : got) all.push_back(each.value());
    return all;
}

points group_transform::trade(const fft_spots& from, const points& x, const fft_spots& to) {
    points got;
    if (cut_.rounds == 1) {
        for (const any_val& each : trade_values(
                 from, [&](std::size_t i) { return x[i].as(complex_); }, to))
            got.push_back(point::of(each));
        return got;
    }
    const std::vector<any_val> re = trade_values(
        from, [&](std::size_t i) { return x[i].re; }, to);
    const std::vector<any_val> im = trade_values(
        from, [&](std::size_t i) { return x[i].im; }, to);
    for (std::size_t i = 0; i < to.size(); ++i) got.push_back({re[i], im[i]});
    return got;
}

void group_transform::share(const fft_spots& from, const points& x) { trade(from, x, {}); }

point group_transform::shared_at(const fft_spot& spot) const { return point::of(traded_.value()[slot_of(spot, 0)]); }

void launch_pass_in_registers(job& work, const fft_tile& cut, const pass_arguments& pass) {
    cut.launch(work, "fft", pass.columns, fft_in_registers, pass.given);
}

}  // namespace quoth::detail::algorithms
