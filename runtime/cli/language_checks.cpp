#include "runtime/cli/language_checks.hpp"

#include <quoth/arrays.hpp>
#include <quoth/quoth.hpp>

#include <algorithm>
#include <cmath>

namespace quoth::detail::cli {
namespace {

constexpr int check_items = 192;

struct padded {
    std::int8_t tag;
    std::int64_t count;
    std::int16_t last;
};

}  // namespace
}  // namespace quoth::detail::cli

QUOTH_STRUCT(quoth::detail::cli::padded, tag, count, last);

namespace quoth::detail::cli {
namespace {

/// A group that divides the items, and is no multiple of a wide subgroup.
int check_group(const provider& p) { return p.device().max_group_size >= 96 ? 96 : 24; }

/// Whether `on_device(r, i)` is `on_host(i)` for each item, where `i` is read from memory.
template <class T, class Device, class Host>
bool agrees(const provider& p, Device on_device, Host on_host, double tolerance = 0) {
    std::vector<int> ids(check_items);
    std::ranges::generate(ids, [next = 0]() mutable { return next++; });
    std::vector<T> got(check_items);
    p.compile(quote("check", [&](_1D r, array<const int> id, out_array<T> out) {
         out[r] = on_device(r, val<int>(id[r]));
     })).kernel(_1D(check_items, check_group(p)), ids, got);
    return std::ranges::all_of(ids, [&](int i) {
        const T wanted = on_host(i), own = got[static_cast<std::size_t>(i)];
        return own == wanted || std::abs(static_cast<double>(own) / static_cast<double>(wanted) - 1) < tolerance;
    });
}

/// The same for one generic function.
template <class T, class F>
bool means_the_same(const provider& p, F f, double tolerance = 0) {
    return agrees<T>(
        p, [&](_1D, val<int> i) { return f(i); }, f, tolerance);
}

bool integers(const provider& p) {
    using std::min, std::max;
    return means_the_same<std::int64_t>(p, [](auto i) {
        return (i - 90) / 7 * (std::int64_t{1} << 33) + (i - 90) % 5 + min(min(-i, i - 300), i * i) +
               max(i >> 2, i ^ 77);
    });
}

bool reals(const provider& p) {
    using std::sin, std::exp, std::log, std::sqrt;
    const auto f = [](auto x) { return 2 + sin(x) + exp(x) * log(x + 1) + sqrt(x); };
    return agrees<float>(
        p, [&](_1D, val<int> i) { return f(cast<float>(i + 1) / 64); },
        [&](int i) { return f(static_cast<float>(i + 1) / 64); }, 1e-5);
}

bool doubles(const provider& p) {
    using std::pow;
    return !p.device().has_double || means_the_same<double>(
                                         p, [](auto i) { return pow(i + 0.1, 1.5) / 3; }, 1e-14);
}

bool halves(const provider& p) {
    return agrees<float>(
        p, [](_1D, val<int> i) { return cast<float>(cast<half>(i * 33.3F)); },
        [](int i) { return static_cast<float>(half(static_cast<float>(i) * 33.3F)); });
}

bool control(const provider& p) {
    const auto on_device = [](_1D, val<int> i) {
        const private_array<int> seen(8);
        for (auto k : loop(i)) if_(k % 3 != 0, [&] { seen[k & 7] += k; }).else_if(k > 150, [&] { break_(); });
        return val<int>(seen[i & 7]);
    };
    return agrees<int>(p, on_device, [](int i) {
        int sum = 0;
        for (int k = i & 7; k < std::min(i, 153); k += 8) sum += k % 3 != 0 ? k : 0;
        return sum;
    });
}

bool structs(const provider& p) {
    std::vector<padded> in{{1, -2, 3}, {4, std::int64_t{5} << 40, 6}}, out(2);
    p.compile(quote("check", [](_1D r, array<const padded> from, out_array<padded> to) {
         var<padded> copy = from[1 - r.global_id()];
         copy.count += copy.last;
         to[r] = copy;
     })).kernel(_1D(2), in, out);
    return out[0].tag == 4 && out[0].count == in[1].count + 6 && out[1].count == 1 && out[1].last == 3;
}

bool barriers(const provider& p) {
    const int group = check_group(p);
    const auto on_device = [&](_1D r, val<int> i) {
        const local_array<int> ring(group);
        var<int> held = i;
        for ([[maybe_unused]] auto turn : loop(r.group_id() + 1)) {
            ring[r.local_id()] = held;
            barrier();
            held = ring[(r.local_id() + 1) % group];
            barrier();
        }
        return val<int>(held);
    };
    return agrees<int>(p, on_device, [&](int i) { return i / group * group + (i + i / group + 1) % group; });
}

bool groups(const provider& p) {
    const int group = check_group(p);
    return agrees<int>(
        p, [](_1D, val<int> i) { return group_inclusive_scan(i, std::plus<>{}) + group_broadcast(i, 1); },
        [&](int i) {
            const int first = i / group * group;
            return (first + i) * (i - first + 1) / 2 + first + 1;
        });
}

bool subgroups(const provider& p) {
    const int group = check_group(p), width = p.device().subgroup_size;
    const auto on_device = [](_1D, val<int> i) {
        return subgroup_inclusive_scan(i, std::plus<>{}) + subgroup_shuffle(i, 0) +
               cast<int>(popcount(subgroup_ballot(i >= 0)));
    };
    return agrees<int>(p, on_device, [&](int i) {
        const int first = i - i % group % width;
        return (first + i) * (i - first + 1) / 2 + first + std::min(width, group - first % group);
    });
}

bool atomics(const provider& p) {
    std::vector<int> whole(2);
    std::vector<float> real(1);
    p.compile(quote("check", [](_1D r, array<int> counts, array<float> sum) {
         atomic_add(counts[0], 2);
         atomic_max(counts[1], r.global_id());
         atomic_add(sum[0], 0.5F);
     })).kernel(_1D(10'000), whole, real);
    return whole == std::vector{20'000, 9'999} && real[0] == 5'000;
}

bool expressions(const provider& p) {
    constexpr int side = 600;
    const auto x = reshaped(iota<int>(p, side * side), side, side);
    const std::vector<std::int64_t> got = sum(x - amax(x, 1, keep), 0).to_host();
    return got.front() == std::int64_t{side} * (1 - side) && got.back() == 0;
}

}  // namespace

const std::vector<language_check>& all_language_checks() {
    static const std::vector<language_check> all{{"integers", integers},
                                                 {"math of floats", reals},
                                                 {"doubles, if any", doubles},
                                                 {"halves", halves},
                                                 {"loops and branches", control},
                                                 {"padded structs", structs},
                                                 {"barriers in a loop", barriers},
                                                 {"group operations", groups},
                                                 {"subgroup operations", subgroups},
                                                 {"atomics", atomics},
                                                 {"array expressions", expressions}};
    return all;
}

}  // namespace quoth::detail::cli
