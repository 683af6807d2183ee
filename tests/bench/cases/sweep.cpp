// Cases that nobody chose: every algorithm, at sizes, types and data that are drawn from `QUOTH_SEED`.
#include "trial.hpp"

#include <fmt/format.h>

#include <bit>
#include <random>

namespace {

using namespace bench;
using enum task;

class case_drawer {
public:
    explicit case_drawer(std::uint64_t seed) : engine_(seed) {}

    work draw(task what) {
        work made{what, one_of(types_of(what))};
        made.n = count_of(made.type, what >= gather && what <= segmented_sort ? 2 : 0);
        if (what < sum_of_rows || what == sparse_product)
            made.data = one_of<pattern>(
                {pattern::uniform, pattern::uniform, pattern::sorted, pattern::constant, pattern::skewed});
        switch (what) {
            case find_if: made.other = made.n / 4 + engine_() % (made.n / 2); break;
            case histogram: made.other = made.type == element::u8 ? 256 : between(16, 65536); break;
            case lower_bound:
            case merge: made.other = between(100, made.n); break;
            case top_k: made.other = between(1, 1000); break;
            case reduce_by_key:
            case scan_by_key:
            case segmented_reduce:
            case segmented_sort: draw_lengths(made, 10'000); break;
            case sparse_product: draw_lengths(made, 300); break;
            case sum_of_rows:
            case sum_of_columns:
            case transpose: draw_matrix(made); break;
            case matmul: draw_product(made); break;
            case fft:
            case rfft: draw_transform(made); break;
            default: break;
        }
        return made;
    }

private:
    static std::vector<element> types_of(task what) {
        if (what == add || what == max_element) return numbers::all();
        if (what == sum || what == scan) return summed::all();
        if (what == reduce_by_key || what == scan_by_key || what == segmented_reduce) return totalled::all();
        if (what == histogram) return {element::u8, element::u32};
        if (what == sort) return sorted::all();
        if (what == segmented_sort) return {element::u32};
        if (what == transpose) return fields::all();
        if (what == matmul) {
            std::vector<element> all = fields::all();
            all.push_back(beside_nvidia() ? element::half : element::real);
            return all;
        }
        return what < lower_bound ? moved::all() : what < sum_of_rows ? searched::all() : reals::all();
    }

    static std::size_t bytes_of(element type) {
        return std::array<std::size_t, 9>{1, 4, 8, 4, 8, 16, 2, 8, 16}.at(static_cast<std::size_t>(type));
    }

    template <class T>
    T one_of(const std::vector<T>& all) {
        return all[engine_() % all.size()];
    }

    /// Each doubling is as likely.
    std::size_t between(std::size_t least, std::size_t most) {
        const double ratio = static_cast<double>(most + 1) / static_cast<double>(least);
        return static_cast<std::size_t>(static_cast<double>(least) *
                                        std::pow(ratio, static_cast<double>(engine_() >> 11) * 0x1p-53));
    }

    /// From 4 MiB to 1 GiB beside NVIDIA, and to 64 MiB elsewhere. An index for each must fit too.
    std::size_t count_of(element type, int fewer_bits) {
        const std::size_t most = std::min(4 * elements(fewer_bits) / bytes_of(type), elements(fewer_bits));
        return between(most >> (beside_nvidia() ? 8 - fewer_bits : 4 - fewer_bits), most);
    }

    void draw_lengths(work& made, std::size_t longest) {
        if (made.data == pattern::sorted) made.data = pattern::skewed;
        made.other = made.what == sparse_product && made.data == pattern::constant ? 7 : between(3, longest);
        made.n = made.what == sparse_product ? made.n / 2 / 7 * 7 : made.n;
    }

    void draw_matrix(work& made) {
        const std::size_t n = std::exchange(made.n, 0), rows = between(3, n / 3);
        made.extents = {static_cast<int>(rows), static_cast<int>(n / rows), 1};
    }

    void draw_product(work& made) {
        const double most_work = beside_nvidia() ? 0x1p36 : 0x1p30, most_elements = static_cast<double>(elements(2));
        made.n = 0;
        made.a_is_turned = engine_() % 4 == 0;
        made.b_is_turned = engine_() % 4 == 0;
        const bool is_batch = engine_() % 5 == 0, has_vector = !is_batch && engine_() % 4 == 0;
        while (true) {
            for (int& each : made.extents)
                each = static_cast<int>(between(8, made.type == element::half ? 8192 : 32768));
            if (has_vector) made.extents.at(engine_() % 2 * 2) = 1;
            made.batches = is_batch ? static_cast<int>(between(2, 4096)) : 1;
            const double m = made.extents[0], k = made.extents[1], n = made.extents[2];
            const double largest = made.batches * std::max({m * k, k * n, m * n}),
                         multiplications = made.batches * m * k * n;
            if (largest <= most_elements && multiplications <= most_work &&
                (largest >= most_elements / 16 || multiplications >= most_work / 64))
                return;
        }
    }

    /// A third each are powers of two, products of primes up to 13, and anything.
    int length_up_to(std::size_t most) {
        const std::size_t length = between(16, most), kind = engine_() % 3;
        std::size_t smooth = 1;
        while (2 * smooth <= length) smooth *= one_of<std::size_t>({2, 2, 2, 2, 3, 3, 5, 5, 7, 11, 13});
        return static_cast<int>(kind == 0 ? std::bit_floor(length) : kind == 1 && smooth <= most ? smooth : length);
    }

    void draw_transform(work& made) {
        const std::size_t points = std::exchange(made.n, 0) / 4, axes = one_of<std::size_t>({1, 1, 1, 2, 3});
        const auto longest =
            static_cast<std::size_t>(std::pow(static_cast<double>(points), 1 / static_cast<double>(axes)));
        std::size_t each = 1;
        for (std::size_t axis = 3 - axes; axis < 3; ++axis)
            each *= static_cast<std::size_t>(made.extents.at(axis) = length_up_to(longest));
        made.batches = static_cast<int>(std::max<std::size_t>(points / each, 1));
    }

    std::mt19937_64 engine_;
};

struct swept {
    std::string title;
    double ratio;
};

void summarise(const std::string& which, std::vector<swept> all, double goal) {
    if (all.empty()) return;
    double logs = 0;
    for (const swept& each : all) logs += std::log(each.ratio);
    remark(fmt::format("{}: geometric mean of {}", which, all.size()),
           fmt::format("{:.3f}, for a goal of {}", std::exp(logs / static_cast<double>(all.size())), goal));
    std::ranges::sort(all, std::greater{}, &swept::ratio);
    for (const swept& each : std::span(all).first(std::min<std::size_t>(all.size(), 10)))
        remark(fmt::format("{}: among the worst, {}", which, each.title), fmt::format("{:.2f}", each.ratio));
}

const benchmark sweep("sweep", [] {
    const char* given = std::getenv("QUOTH_SEED");
    case_drawer drawer(given != nullptr ? std::stoull(given) : 1);
    std::vector<swept> long_cases, short_cases;
    int number = 0;
    for (int kind = 0; kind <= static_cast<int>(random_normal); ++kind) {
        const auto what = static_cast<task>(kind);
        // These have the most forms.
        for (int left = what == matmul || what == fft ? 20 : what == rfft || what == sort ? 8 : 4; left > 0; --left) {
            const work asked = drawer.draw(what);
            const std::string title = fmt::format("{}. {}", ++number, title_of(asked));
            if (!is_wanted(title)) continue;
            const outcome found = compare_work(asked);
            report(title, found.ours, found.peer, found.theirs, no_goal, found.is_right);
            (on_gpu() && found.theirs < 100e-6 ? short_cases : long_cases)
                .push_back({title, found.ours / found.theirs});
        }
    }
    summarise(on_gpu() ? "100 µs or more" : "sweep", long_cases, on_gpu() ? 1.0 : 1.1);
    summarise("below 100 µs", short_cases, 1.15);
});

}  // namespace
