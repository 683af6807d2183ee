// A buffer's columns move in whole lines: as they lie if they are neighbours, and turned if each is a row. Any others
// move a point at a time.
#include "runtime/algorithm/fft/in_lanes.hpp"
#include "runtime/algorithm/steps/elements.hpp"
#include "runtime/algorithm/steps/lines.hpp"

namespace quoth::detail::algorithms {

point load_points(const any_const_array& all, const position& at, ir::type_ref line) {
    const any_val a = load_line(all, 2 * at, line), b = load_line(all, 2 * at + static_cast<int>(line->count), line);
    return {shuffled(a, b, [](int k) { return 2 * k; }), shuffled(a, b, [](int k) { return 2 * k + 1; })};
}

void store_points(const any_array& all, const position& at, const point& z) {
    const int lanes = static_cast<int>(z.re.type()->count);
    for (const int first : {0, lanes})
        store_line(all, 2 * at + first, shuffled(z.re, z.im, [&](int k) { return k % 2 * lanes + (first + k) / 2; }));
}

loop_range<std::int64_t> lane_pass::firsts(const _1D& r, ir::type_ref line) const {
    r.require_local_size(1);
    return loop(group_of(r) * share, min((group_of(r) + 1) * share, pass.columns), static_cast<int>(line->count));
}

std::pair<_1D, given_t<lane_pass>> share_among_cores(const job& work, const any_view& in, const pass_arguments& pass) {
    // An item with this many columns has paid for its tables.
    constexpr std::size_t enough = 256;
    const std::size_t cores = work.device().cores, lanes = line_of(in.type()->part(0))->count;
    const std::size_t rounds = std::clamp<std::size_t>(pass.columns / (enough * cores), 1, 4);
    const std::size_t share = divide_up(pass.columns, cores * rounds * lanes) * lanes;
    return {groups_of(1, divide_up(pass.columns, share)), {pass.given, in.source().stored(), wide(share)}};
}

lane_columns::lane_columns(const lane_pass& of, const position& first, const val<int>& length, ir::type_ref line)
    : of_(of),
      pass_(of.pass),
      length_(length),
      line_(line),
      lanes_(static_cast<int>(line->count)),
      outers_(lanes_),
      withins_(lanes_),
      sources_(lanes_),
      targets_(lanes_),
      phases_(line->element, lanes_) {
    for (auto lane : loop(lanes_).unroll(1)) {
        const fft_pass::column own = pass_.column_at(first + lane, length);
        outers_[lane] = own.outer;
        withins_[lane] = own.within;
        sources_[lane] = own.source;
        targets_[lane] = own.target;
        phases_[lane] = own.phase;
    }
}

fft_pass::column lane_columns::column(const val<int>& lane) const {
    return {outers_[lane], withins_[lane], sources_[lane], targets_[lane], phases_[lane], true};
}

// They never decrease, and only those past the last column repeat.
val<bool> lane_columns::are_neighbours(const private_array<std::int64_t>& starts) const {
    return (starts[lanes_ - 1] - starts[0] == lanes_ - 1) & (starts[lanes_ - 1] != starts[lanes_ - 2]);
}

std::optional<any_val> lane_columns::phases() const {
    if (pass_.form.is_first) return std::nullopt;
    return composed(line_, [&](int lane) { return any_val(phases_[lane]); });
}

void lane_columns::load(callback<void(const position&, const point&)> put) const {
    const int in_line = lanes_ / 2;
    const auto scaled = [&](const any_val& re, const any_val& im) { return point{re, im * pass_.scales.part(0)}; };
    const auto in_lines = [&] {
        for (auto next : loop(0, position(length_), pass_.form.reads_rows ? in_line : 1).unroll(1)) {
            if (!pass_.form.reads_rows) {
                const point z = load_points(*of_.stored, sources_[0] + next * pass_.read_apart, line_);
                put(next, scaled(z.re, z.im));
                continue;
            }
            const position first = min(next, length_ - in_line);
            std::vector<any_val> rows;
            rows.reserve(static_cast<std::size_t>(lanes_));
            for (int lane = 0; lane < lanes_; ++lane)
                rows.push_back(load_line(*of_.stored, 2 * (sources_[lane] + first), line_));
            const std::vector<any_val> parts = transposed_lines(rows);
            for (std::size_t k = 0; k < parts.size(); k += 2)
                put(first + static_cast<int>(k / 2), scaled(parts[k], parts[k + 1]));
        }
    };
    const auto in_points = [&] {
        for (auto place : loop(length_).unroll(1)) {
            any_var re(line_), im(line_);
            for (auto lane : unrolled(lanes_)) {
                const point z = pass_.load(column(lane), place);
                re[lane] = z.re;
                im[lane] = z.im;
            }
            put(place, {re, im});
        }
    };
    if (!of_.stored) return in_points();
    if_(pass_.form.reads_rows ? length_ >= in_line : are_neighbours(sources_), in_lines).else_(in_points);
}

void lane_columns::fetch_output_ahead(const position& part) const {
    fetch_ahead(pass_.out, targets_[0] + (pass_.form.writes_rows ? part * lanes_ : part * pass_.written_apart));
}

void lane_columns::fetch_input_ahead(const position& part) const {
    if (!of_.stored) return;
    fetch_ahead(*of_.stored,
                sources_[0] + (pass_.form.reads_rows ? (length_ + part) * lanes_ : part * pass_.read_apart + lanes_));
}

void lane_columns::store(const val<int>& count, callback<point(const position&)> get) const {
    const int in_line = lanes_ / 2;
    const pass_form& form = pass_.form;
    const auto scaled = [&](const position& place) {
        const point z = get(place);
        return point{z.re * pass_.scales.part(1), z.im * pass_.scales.part(2)};
    };
    // The places that a lane keeps. The earlier lanes of neighbours keep at least as many.
    const auto kept_by = [&](int lane) -> position {
        if (!form.is_cut) return count;
        return clamp((pass_.kept - withins_[lane] + pass_.written_apart - 1) / pass_.written_apart, 0, count);
    };
    const position whole =
        cond(form.writes_rows ? kept_by(0) >= in_line : are_neighbours(targets_), kept_by(lanes_ - 1), 0);
    for (auto next : loop(0, whole, form.writes_rows ? in_line : 1).unroll(1)) {
        if (!form.writes_rows) {
            store_points(pass_.out, targets_[0] + next * pass_.written_apart, scaled(next));
            continue;
        }
        const position first = min(next, whole - in_line);
        std::vector<any_val> parts;
        for (int k = 0; k < in_line; ++k) {
            const point z = scaled(first + k);
            parts.push_back(z.re);
            parts.push_back(z.im);
        }
        for (int lane = 0; const any_val& row : transposed_lines(parts))
            store_line(pass_.out, 2 * (targets_[lane++] + first), row);
    }
    const position end = form.writes_rows ? kept_by(0) : position(count);
    for (auto place : loop(whole, end).unroll(1)) {
        const point z = get(place);
        any_var re = z.re, im = z.im;
        for (auto lane : loop(lanes_).unroll(1)) pass_.store(column(lane), place, {re[lane], im[lane]});
    }
}

}  // namespace quoth::detail::algorithms
