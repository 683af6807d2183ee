// A CPU's item does several columns at once, one in each lane. Its steps go back and forth between two halves of an
// array, with a table of roots.
#include "runtime/algorithm/fft/pass.hpp"
#include "runtime/algorithm/steps/elements.hpp"

namespace quoth::detail::algorithms {
namespace {

/// An item takes at least this many points, to pay for its table.
constexpr int points_for_item = 1 << 16;

/// The `count` roots of unity. Each is the product of a coarse and a fine one, which saves most sines.
any_local_array table_of_roots(ir::type_ref complex, int count) {
    const int fine = std::min(count, 32);
    any_local_array roots(complex, count);
    const auto root = [&](const val<int>& k) {
        // An angle within half a turn of 0 is rounded less.
        const any_val steps = cast(cond(2 * k > count, k - count, k), complex->part(0));
        return root_of_unity((steps + steps) / real_like(steps, count));
    };
    for (auto i : loop(fine)) roots[i] = root(i).as(complex);
    for (auto coarse : loop(fine, count, fine)) {
        const point base = root(coarse);
        for (auto i : loop(min(count - coarse, fine))) roots[coarse + i] = (base * point::of(roots[i])).as(complex);
    }
    return roots;
}

class lane_transform {
public:
    lane_transform(int length, const fft_pass& pass)
        : length_(length),
          pass_(pass),
          line_(ir::vector_type(pass.real(), fft_lanes)),
          roots_(table_of_roots(pass.out.type(), length)),
          parts_(line_, 4 * length) {}

    void run(const position& first_column) const {
        std::vector<fft_pass::column> columns;
        for (int lane = 0; lane < fft_lanes; ++lane) columns.push_back(pass_.column_at(first_column + lane, length_));
        const auto of_lane = [&](int lane) -> const fft_pass::column& {
            return columns[static_cast<std::size_t>(lane)];
        };
        for (auto place : loop(length_)) {
            points x;
            for (const fft_pass::column& each : columns) x.push_back(pass_.load(each, place));
            set(0, place,
                {composed(line_, [&](int lane) { return x[static_cast<std::size_t>(lane)].re; }),
                 composed(line_, [&](int lane) { return x[static_cast<std::size_t>(lane)].im; })});
        }
        const any_val phases = composed(line_, [&](int lane) { return of_lane(lane).phase; });
        int done = 1, half = 0;
        for (const int radix : step_radices(length_)) {
            step(half, done, radix, phases);
            done *= radix;
            half = 1 - half;
        }
        // Lanes past the last column write what it does.
        for (auto place : loop(length_)) {
            const point z = get(half, place);
            for (std::size_t lane = 0; lane < columns.size(); ++lane)
                pass_.store(columns[lane], place, {z.re.part(lane), z.im.part(lane)});
        }
    }

private:
    [[nodiscard]] point get(int half, const val<int>& place) const {
        return {parts_[2 * (half * length_ + place)], parts_[2 * (half * length_ + place) + 1]};
    }
    void set(int half, const val<int>& place, const point& z) const {
        parts_[2 * (half * length_ + place)] = z.re;
        parts_[2 * (half * length_ + place) + 1] = z.im;
    }

    void step(int half, int done, int radix, const any_val& phases) const {
        const int butterflies = length_ / radix, blocks = butterflies / done;
        const points of_phases = pass_.form.is_first
                                     ? points()
                                     : powers_of_root(phases * real_like(phases, 2.0L / (done * radix)), radix - 1);
        for (auto block : loop(blocks).unroll(1))
            for (auto low : loop(done).unroll(1)) {
                points x;
                for (int i = 0; i < radix; ++i) {
                    const point z = get(half, block * done + low + i * butterflies);
                    const point turned = i == 0 || done == 1 ? z : z * point::of(roots_[low * (i * blocks)]);
                    x.push_back(i == 0 || of_phases.empty() ? turned
                                                            : turned * of_phases[static_cast<std::size_t>(i) - 1]);
                }
                const points y = small_fft(x);
                for (int i = 0; i < radix; ++i)
                    set(1 - half, (block * radix + i) * done + low, y[static_cast<std::size_t>(i)]);
            }
    }

    int length_;
    const fft_pass& pass_;
    ir::type_ref line_;
    any_local_array roots_, parts_;
};

void fft_in_vectors(const _1D& r, int length, const position& share, const fft_pass& pass) {
    r.require_local_size(1);
    const lane_transform own(length, pass);
    for (auto first : loop(group_of(r) * share, min((group_of(r) + 1) * share, pass.columns), fft_lanes))
        own.run(first);
}

}  // namespace

void launch_pass_in_vectors(job& work, int radix, const pass_arguments& pass) {
    const std::size_t for_each_core = divide_up(pass.columns, work.device().cores);
    const std::size_t share =
        divide_up(std::min(for_each_core, divide_up(points_for_item, radix)), fft_lanes) * fft_lanes;
    work.launch({"fft", groups_of(1, divide_up(pass.columns, share))}, fft_in_vectors, radix, wide(share), pass.given);
}

}  // namespace quoth::detail::algorithms
