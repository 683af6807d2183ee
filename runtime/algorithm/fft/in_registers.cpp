#include "runtime/algorithm/fft/in_registers.hpp"

#include "runtime/algorithm/steps/elements.hpp"

#include <bit>
#include <map>
#include <mutex>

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
        x.push_back(pass.load(rows.emplace_back(pass.column_at(group_of(r) * cut.columns + each.column, cut.length)),
                              each.place));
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
    return static_cast<std::size_t>(team) * complex->size < least_bytes_across;
}

std::optional<fft_tile> fft_tile_for(const job& work, ir::type_ref complex, std::size_t length, bool of_rows,
                                     bool convolves) {
    const gpu_tuning& tuned = work.strategy().gpu;
    const std::size_t bytes = complex->size, column_bytes = length * bytes;
    const auto usual_bytes = static_cast<std::size_t>(tuned.fft_bytes),
               most_bytes = static_cast<std::size_t>(tuned.fft_most_bytes);
    const std::size_t fewest = of_rows ? 1 : std::min(least_bytes_across / bytes, work.device().max_group_size);
    if (fewest * column_bytes > most_bytes) return std::nullopt;

    fft_tile cut{.length = static_cast<int>(length), .radix = tuned.fft_radix};
    // With more than the usual bytes, each item holds more, so that two groups still share a core's registers.
    const bool is_long_row = of_rows && !convolves && column_bytes > usual_bytes && bytes == sizeof(float2);
    const std::vector<int> radices = radices_for(cut);
    const int held = std::max(is_long_row ? 2 * cut.radix : cut.radix, radices.front());
    cut.team = team_for(cut.length, radices, is_long_row ? held : cut.radix);
    const std::size_t held_words = static_cast<std::size_t>(held) * bytes / sizeof(float);
    const std::size_t largest_group =
        std::min<std::size_t>(work.device().max_group_size, held_words <= 64 ? 512 : usual_group);

    std::size_t columns = std::min(usual_bytes / column_bytes, static_cast<std::size_t>(usual_group / cut.team));
    columns =
        of_rows ? std::max<std::size_t>(columns, 1) : std::bit_floor(std::max(columns, good_bytes_across / bytes));
    for (; columns >= fewest; columns /= 2) {
        cut.columns = static_cast<int>(columns);
        const std::size_t all_bytes = columns * static_cast<std::size_t>(pitch_of(cut.length)) * bytes;
        cut.rounds = all_bytes <= local_room(work.device()) ? 1 : 2;
        if (columns * column_bytes > most_bytes || all_bytes > 2 * local_room(work.device()) ||
            static_cast<std::size_t>(cut.group()) > largest_group)
            continue;
        cut.registers = cut.group() > usual_group || held_words > 64 ? 0 : held_words > 32 ? 128 : tuned.fft_registers;
        return cut;
    }
    return std::nullopt;
}

group_transform::group_transform(const _1D& r, const fft_tile& cut, ir::type_ref complex, const pass_form& form)
    : cut_(cut),
      complex_(complex),
      radices_(radices_for(cut)),
      item_(r.local_id()),
      reading_(seat_of(form.reads_rows)),
      writing_(trades() ? seat_of(form.writes_rows) : reading_) {
    r.require_local_size(cut.group());
}

group_transform::group_transform(const group_transform& earlier, const pass_form& form, const val<int>& zero)
    : cut_(earlier.cut_),
      complex_(earlier.complex_),
      radices_(earlier.radices_),
      item_(earlier.item_ + zero),
      reading_(seat_of(form.reads_rows)),
      writing_(trades() ? seat_of(form.writes_rows) : reading_),
      traded_(earlier.traded_) {}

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
        for (int i = 0; i < radix; ++i) all.push_back({own.column, butterfly + i * butterflies, is_own});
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
            for (int i = 0; i < radix; ++i)
                results.push_back({held[first].column, (butterfly - low) * radix + low + i * done, held[first].is_own});
        }
        x = step + 1 == radices_.size() ? std::move(y) : trade(results, y, spots_of(writing_, radices_[step + 1]));
        done *= radix;
    }
    return x;
}

val<int> group_transform::slot_of(const fft_spot& spot) const {
    const val<int> slot = spot.column * pitch_of(cut_.length) + spot.place;
    return has_gaps(cut_.length) ? slot + (spot.place >> 4) : slot;
}

std::vector<any_val> group_transform::trade_values(const fft_spots& from, callback<any_val(std::size_t)> value,
                                                   const fft_spots& to) {
    if (traded_)
        barrier();
    else
        traded_.emplace(cut_.rounds == 1 ? complex_ : complex_->part(0), cut_.columns * pitch_of(cut_.length));
    for (std::size_t i = 0; i < from.size(); ++i) if_(from[i].is_own, [&] { (*traded_)[slot_of(from[i])] = value(i); });
    barrier();
    std::vector<any_val> got;
    got.reserve(to.size());
    for (const fft_spot& each : to) got.push_back((*traded_)[slot_of(each)]);
    return got;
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

void launch_pass_in_registers(job& work, const fft_tile& cut, const pass_arguments& pass) {
    cut.launch(work, "fft", pass.columns, fft_in_registers, pass.given);
}

}  // namespace quoth::detail::algorithms
