// Contract: `min_element` and `max_element` give the first index of the extreme, or the size if there are no elements.
// Without a comparator, a NaN is the extreme only if all elements are. `count_if` counts.
//
// Method and scratch: those of `reduce`. An item meets its elements in order, so indices are compared only by the
// items that hold a group's extreme.
#pragma once

#include <quoth/algorithm/reduce.hpp>

namespace quoth {
namespace detail {

template <view In, class Predicate>
std::size_t count_matches(job& work, const In& in, const Predicate& holds, location where) {
    const auto as_count = [&](const val<typename In::value_type>& x) {
        return cast<std::int64_t>(cast<bool>(holds(x)));
    };
    const buffer<std::int64_t> count = work.result<std::int64_t>();
    reduce_rows(work, mapped(as_count, in, where), count, std::int64_t{0}, std::plus<>{});
    return static_cast<std::size_t>(work.read(count));
}

template <bool Largest>
struct extreme_function {
    template <input In, class Less = unordered, ordering Order = unordered>
    std::size_t operator()(const In& in, const Less& less = {}, const Order& order = {},
                           location where = location::current()) const {
        using T = element_t<In>;
        using candidate = std::pair<T, std::int64_t>;
        job work(Largest ? "max_element" : "min_element", owner_of(in, where), order_among(less, order), where);
        const auto viewed = work.accept(in);
        const auto compare = work.accept_operator<std::less<>, T>(less);
        const std::size_t n = viewed.shape().size();
        const auto beats = [&](const val<T>& a, const val<T>& b) -> val<bool> {
            if constexpr (std::is_floating_point_v<T> && ordering<Less>)
                return !(Largest ? a <= b : b <= a) && !isnan(a);
            else
                return Largest ? compare(b, a) : compare(a, b);
        };
        const auto better = commutative([&](const val<candidate>& a, const val<candidate>& b) {
            const val<bool> ahead = beats(b.first, a.first), behind = beats(a.first, b.first);
            const val<bool> takes = ahead || (!behind && b.second < a.second);
            return make<candidate>(cond(takes, b.first, a.first), cond(takes, b.second, a.second));
        });
        if (n == 0) return work.wait(), 0;
        const sweep pass(work, n, sizeof(T), gpu_tuning_of(work).group);
        const auto kernel = [&](const _1D& r, const auto& from, const position& size, const array<candidate>& to) {
            var<T> value = from[0];
            var<std::int64_t> index;
            pass.batches(r, from, size, [&](const batch<T>& x) {
                var<int> found = -1;
                for (auto k : unrolled(x.loads)) if_(beats(x[k], value), [&] { value = x[k], found = k; });
                if_(found >= 0, [&] { index = x.first + found * x.step; });
            });
            const auto store = [&] { to[group_of(r)] = make<candidate>(value, min(index, size - 1)); };
            const local_array<std::uint32_t> earliest(1);
            if_(r.local_id() == 0, [&] { earliest[0] = UINT32_MAX, store(); });
            barrier();
            const auto best_of = [&](const val<T>& a, const val<T>& b) { return cond(beats(b, a), b, a); };
            const val<bool> leads = !beats(group_reduce(val<T>(value), best_of), value) && index != 0;
            if_(leads, [&] { atomic_min(earliest[0], pass.turn_of(r, index)); });
            barrier();
            if_(leads && earliest[0] == pass.turn_of(r, index), store);
        };
        const buffer<candidate> best = work.result<candidate>(),
                                finalists = pass.groups == 1 ? best : work.scratch<candidate>(pass.groups);
        work.launch("find_extreme", pass.range(), {pass.group, pass.loads}, kernel, viewed, wide(n), finalists);
        if (pass.groups > 1) reduce_rows(work, as_view(finalists), best, no_init{}, better);
        return static_cast<std::size_t>(work.fetch(best).second);
    }
};

struct count_if_function {
    template <input In, class Predicate, ordering Order = unordered>
    std::size_t operator()(const In& in, const Predicate& holds, const Order& order = {},
                           location where = location::current()) const {
        job work("count_if", owner_of(in, where), order_among(order), where);
        const auto viewed = work.accept(in);
        identify_function<val<element_t<In>>>(work, holds);
        const std::size_t count = count_matches(work, viewed, holds, where);
        return work.wait(), count;
    }
};

}  // namespace detail

/// `min_element(in, less = {})` is the first index of the least element; the size if there is none.
inline constexpr detail::extreme_function<false> min_element{};

/// `max_element(in, less = {})` is the first index of the greatest element; the size if there is none.
inline constexpr detail::extreme_function<true> max_element{};

/// `count_if(in, predicate)` is the number of elements for which it holds.
inline constexpr detail::count_if_function count_if{};

}  // namespace quoth
