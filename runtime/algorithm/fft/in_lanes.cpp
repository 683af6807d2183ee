#include "runtime/algorithm/fft/in_lanes.hpp"

#include "runtime/algorithm/steps/elements.hpp"
#include "runtime/algorithm/steps/lines.hpp"

#include <bit>

namespace quoth::detail::algorithms {
namespace {

/// A gap after this many places keeps the points of a butterfly in different sets of the cache.
constexpr int gap_bits = 6;

/// The points of a larger butterfly do not fit 32 vector registers.
constexpr int step_radix = 8;

int room_for(int length) { return length + (length >> gap_bits) + 1; }

template <class Place>
Place with_gaps(int length, const Place& place) {
    return length % (2 << gap_bits) == 0 ? Place(place + (place >> gap_bits)) : place;
}

bool has_room(const job& work, ir::type_ref complex, std::size_t length, std::size_t copies) {
    // Two lines with their gaps, two roots and a place.
    const std::size_t bytes = length * (copies * 66 + 2 * complex->size + sizeof(int)) + 1024;
    return !work.strategy().cooperates && bytes <= work.device().local_memory;
}

void fft_in_lanes(const _1D& r, int length, const lane_pass& pass) {
    const lane_transform own(pass.pass.out.type(), length);
    for (auto first : pass.firsts(r, own.line())) {
        const lane_columns columns(pass, first, length, own.line());
        columns.load([&](const position& place, const point& z) { own.put(place, z); });
        own.run(columns, columns.phases());
        columns.store(length, [&](const position& place) { return own.get(place); });
    }
}

}  // namespace

any_local_array table_of_roots(ir::type_ref complex, int count, int of) {
    const ir::type_ref line = line_of(complex->part(0));
    const int lanes = static_cast<int>(line->count);
    any_local_array roots(complex, count + lanes);
    for (auto first : loop(0, count, lanes).unroll(1)) {
        const any_val steps = composed(line, [&](int lane) { return any_val(first + lane); });
        const point z = root_of_unity((steps + steps) / real_like(steps, of));
        for (std::size_t lane = 0; lane < line->count; ++lane)
            roots[first + static_cast<int>(lane)] = point{z.re.part(lane), z.im.part(lane)}.as(complex);
    }
    return roots;
}

lane_transform::lane_transform(ir::type_ref complex, int length, int copies)
    : length_(length),
      line_(line_of(complex->part(0))),
      roots_(table_of_roots(complex, length, length)),
      shuffled_(length),
      parts_(line_, 2 * copies * room_for(length)) {
    // An input goes to the place with its digits in reverse.
    for (auto input : loop(static_cast<unsigned>(length)).unroll(1)) {
        var<unsigned> place;
        unsigned done = 1;
        for (const int each : step_radices(length, step_radix)) {
            const auto radix = static_cast<unsigned>(each);
            place += input / (static_cast<unsigned>(length) / done / radix) % radix * done;
            done *= radix;
        }
        shuffled_[input] = place;
    }
}

position lane_transform::slot(const position& place, const position& copy) const {
    return 2 * (copy * room_for(length_) + with_gaps(length_, place));
}

void lane_transform::put(const position& place, const point& z, int copy) const {
    const position at = slot(shuffled_[place], copy);
    parts_[at] = z.re;
    parts_[at + 1] = z.im;
}

point lane_transform::get(const position& place, int copy) const {
    return {parts_[slot(place, copy)], parts_[slot(place, copy) + 1]};
}

void lane_transform::run(const lane_columns& moving, const std::optional<any_val>& phases, const position& copy) const {
    const std::vector<int> radices = step_radices(length_, step_radix);
    int done = 1;
    for (std::size_t i = 0; i < radices.size(); done *= radices[i++])
        step(done, radices[i], phases, copy, [&](const position& place) {
            if (i == 0) moving.fetch_output_ahead(place);
            if (i == radices.size() / 2) moving.fetch_input_ahead(place);
        });
}

void lane_transform::step(int done, int radix, const std::optional<any_val>& phases, const position& copy,
                          callback<void(const position&)> for_each_place) const {
    const int blocks = length_ / radix / done;
    // If so, the gaps between a butterfly's points are the same wherever it lies.
    const bool lie_evenly = std::has_single_bit(static_cast<unsigned>(done * radix)) || done % (1 << gap_bits) == 0;
    const points of_phases =
        phases ? powers_of_root(*phases * real_like(*phases, 2.0L / (done * radix)), radix - 1) : points();
    for (auto block : loop(std::int64_t{blocks}).unroll(1))
        for (auto low : loop(std::int64_t{done}).unroll(1)) {
            const position first = block * (radix * done) + low, first_slot = slot(first, copy);
            const auto at = [&](int i) {
                return lie_evenly ? first_slot + 2 * with_gaps(length_, i * done) : slot(first + i * done, copy);
            };
            points x;
            for (int i = 0; i < radix; ++i) {
                for_each_place((block * done + low) * radix + i);
                const point z{parts_[at(i)], parts_[at(i) + 1]};
                const point turned = i == 0 || done == 1 ? z : z * point::of(roots_[low * (i * blocks)]);
                x.push_back(i == 0 || !phases ? turned : turned * of_phases[static_cast<std::size_t>(i) - 1]);
            }
            for (int i = 0; const point& y : small_fft(x)) {
                parts_[at(i)] = y.re;
                parts_[at(i++) + 1] = y.im;
            }
        }
}

bool fits_in_lanes(const job& work, ir::type_ref complex, std::size_t length, std::size_t copies) {
    return length <= static_cast<std::size_t>(work.strategy().cpu.fft_points) &&
           has_room(work, complex, length, copies);
}

bool rows_fit_in_lanes(const job& work, ir::type_ref complex, std::size_t length, std::size_t rows) {
    const int longest = work.strategy().cpu.fft_points * (rows >= 16 * work.device().cores ? 2 : 1);
    return length <= static_cast<std::size_t>(longest) && has_room(work, complex, length, 1);
}

void launch_pass_in_lanes(job& work, int radix, const any_view& in, const pass_arguments& pass) {
    const auto [range, shared] = share_among_cores(work, in, pass);
    work.launch({"fft", range}, fft_in_lanes, radix, shared);
}

}  // namespace quoth::detail::algorithms
