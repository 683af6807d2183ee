#include "runtime/algorithm/launch/job.hpp"
#include "runtime/algorithm/steps/elements.hpp"

#include <quoth/algorithm/random.hpp>

#include <numbers>

namespace quoth::detail::algorithms {
namespace {

/// The numbers that one block of Philox4x32 gives.
template <class T>
constexpr int numbers_in_block = sizeof(uint4) / sizeof(computed_t<T>);
template <class T>
using random_block = vec<T, numbers_in_block<T>>;

/// The `k`-th number of a block. The top bits of its word, or of its two, are the fraction.
template <class T>
val<computed_t<T>> uniform_number(const val<uint4>& words, int k) {
    constexpr int digits = std::numeric_limits<T>::digits;
    if constexpr (std::is_same_v<computed_t<T>, float>)
        return cast<float>(cast<int>(words[k] >> (32 - digits))) * (1.0F / (1 << digits));
    else
        return cast<double>((cast<std::uint64_t>(words[2 * k]) << 32 | words[2 * k + 1]) >> 11) * 0x1p-53;
}

template <std::size_t N>
val<float> polynomial(const val<float>& x, const std::array<float, N>& highest_first) {
    var<float> sum = highest_first[0];
    for (const float each : std::span(highest_first).subspan(1)) sum = sum * x + each;
    return sum;
}

// The next two know that their argument is an ordinary float from 0 to 1, and so take half the built-in functions'
// time. Their polynomials interpolate at Chebyshev's points.

/// The square root of `-2 log(x)`.
val<float> radius_for(const val<float>& x) {
    constexpr int root_of_half = 0x3f3504f3;
    const val<int> exponent = (quoth::bit_cast<int>(x) - root_of_half) >> 23;
    const val<float> f = quoth::bit_cast<float>(quoth::bit_cast<int>(x) - (exponent << 23)) - 1;
    const val<float> log_x =
        cast<float>(exponent) * std::numbers::ln2_v<float> +
        (f + f * f *
                 polynomial(f, std::array{-0.07673641F, 0.12722673F, -0.13127555F, 0.14204855F, -0.16626646F,
                                          0.20001234F, -0.2500078F, 0.3333333F, -0.49999997F}));
    return sqrt(0.0F - 2 * log_x);
}

/// The cosine and the sine of that many turns.
std::pair<val<float>, val<float>> direction_for(const val<float>& turns) {
    const val<int> quarters = cast<int>(turns * 4 + 0.5F);
    const val<float> t = turns * 4 - cast<float>(quarters), square = t * t;
    const val<float> sine = t * polynomial(square, std::array{-0.004602149F, 0.07968022F, -0.6459635F, 1.5707964F}),
                     cosine =
                         polynomial(square, std::array{0.00090362807F, -0.02086007F, 0.2536692F, -1.2337005F, 1.0F});
    const auto negated_if_bit_1 = [](const val<float>& x, const val<int>& of) {
        return quoth::bit_cast<float>(quoth::bit_cast<std::uint32_t>(x) ^ (cast<std::uint32_t>(of) & 2U) << 30);
    };
    const val<bool> is_odd = quarters & 1;
    return {negated_if_bit_1(cond(is_odd, sine, cosine), quarters + 1),
            negated_if_bit_1(cond(is_odd, cosine, sine), quarters)};
}

val<double> radius_for(const val<double>& x) { return sqrt(-2 * log(x)); }
std::pair<val<double>, val<double>> direction_for(const val<double>& turns) {
    return {cospi(2 * turns), sinpi(2 * turns)};
}

/// Gives `take` each number of a block, with its place.
template <class T>
void draw_block(distribution wanted, const position& block, const val<std::uint64_t>& seed,
                callback<void(int, const val<computed_t<T>>&)> take) {
    using real = computed_t<T>;
    using word = std::uint32_t;
    const val<uint4> words = philox4x32(make<uint4>(cast<word>(block), cast<word>(block >> 32), 0U, 0U),
                                        make<uint2>(cast<word>(seed), cast<word>(seed >> 32)));
    for (int k = 0; k < numbers_in_block<T>; ++k) {
        if (wanted != distribution::normal) {
            take(k, uniform_number<T>(words, k));
        } else if (k % 2 == 0) {
            const val<real> radius = radius_for(val<real>(real{1} - uniform_number<real>(words, k)));
            const auto [cosine, sine] = direction_for(uniform_number<real>(words, k + 1));
            take(k, radius * cosine);
            take(k + 1, radius * sine);
        }
    }
}

/// An item takes `blocks` of them, a group apart, which share the work on the key.
template <class T>
void draw_blocks(const _1D& r, int group, int blocks, distribution wanted, bool aligned, const val<std::uint64_t>& seed,
                 const array<T>& out) {
    constexpr int width = numbers_in_block<T>;
    r.require_local_size(group);
    const position first = group_of(r) * (group * blocks) + r.local_id(), n = out.template size<std::int64_t>();
    const auto numbers_of = [&](const position& block) {
        var<random_block<computed_t<T>>> drawn;
        draw_block<T>(wanted, block, seed, [&](int k, const val<computed_t<T>>& x) { drawn[k] = x; });
        return val<random_block<T>>(drawn);
    };
    const auto all_at_once = [&] {
        for (auto i : unrolled(blocks))
            out.template as<random_block<T>>()[first + i * group] = numbers_of(first + i * group);
    };
    const auto one_by_one = [&] {
        for (auto block : loop(first, first + blocks * group, group).unroll(1)) {
            const val<random_block<T>> numbers = numbers_of(block);
            for (int k = 0; k < width; ++k) if_(block * width + k < n, [&] { out[block * width + k] = numbers[k]; });
        }
    };
    if (aligned)
        if_((first + (blocks - 1) * group + 1) * width <= n, all_at_once).else_(one_by_one);
    else
        one_by_one();
}

constexpr int numbers_in_run = 1024;

/// For a CPU: an item draws a run of blocks in a loop with no condition, which the driver vectorises.
template <class T>
void draw_runs(const _1D& r, distribution wanted, const val<std::uint64_t>& seed, const array<T>& out) {
    constexpr int width = numbers_in_block<T>, blocks = numbers_in_run / width;
    r.require_local_size(1);
    const position run = r.group_id<std::int64_t>(), first = run * numbers_in_run;
    const private_array<computed_t<T>> drawn(numbers_in_run);
    for (auto block : loop(blocks))
        draw_block<T>(wanted, run * blocks + block, seed,
                      [&](int k, const val<computed_t<T>>& x) { drawn[block * width + k] = x; });
    for (auto i : loop(min(out.template size<std::int64_t>() - first, numbers_in_run))) out[first + i] = drawn[i];
}

template <class T>
void draw(job& work, const char* name, distribution wanted, const typed_buffer& out, std::uint64_t seed) {
    const buffer<T> numbers(out.flat().elements);
    if (!work.strategy().cooperates)
        return work.launch({name, groups_of(1, divide_up(out.size(), numbers_in_run))}, draw_runs<T>, wanted, seed,
                           numbers);
    const bool aligned = out.elements.offset % numbers_in_block<T> == 0;
    const int group = group_within(work.device(), 256, 0), blocks = 4;
    work.launch({name, groups_of(group, divide_up(out.size(), group * blocks * numbers_in_block<T>))}, draw_blocks<T>,
                group, blocks, wanted, aligned, seed, numbers);
}

}  // namespace

event fill_randomly(distribution wanted, const typed_buffer& out, std::uint64_t seed, const call_site& site) {
    const char* name = wanted == distribution::normal ? "random_normal" : "random_uniform";
    job work(name, out.elements.owner(site.where), site);
    work.claim(out);
    work.explain({meaning::work::constant});
    work.fit([&] {
        if (out.type == type_of<float>())
            draw<float>(work, name, wanted, out, seed);
        else if (out.type == type_of<half>())
            draw<half>(work, name, wanted, out, seed);
        else if (out.type == type_of<bfloat16>())
            draw<bfloat16>(work, name, wanted, out, seed);
        else
            draw<double>(work, name, wanted, out, seed);
    });
    return work.finish();
}

}  // namespace quoth::detail::algorithms
