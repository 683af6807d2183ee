#include "threads.hpp"

#include <algorithm>
#include <numeric>
#include <parallel/algorithm>
#include <span>

namespace bench {
namespace {

using size = std::size_t;

/// In blocks, which keeps a sum of floats near enough to check against.
template <class T>
total_t<T> total_of(const T* in, size n) {
    constexpr size block = 4096;
    total_t<T> total = empty_total<T>();
    if constexpr (std::is_arithmetic_v<T>) {
        for (size first = 0; first < n; first += block) {
            total_t<T> part = 0;
#pragma omp simd reduction(+ : part)
            for (size i = first; i < std::min(first + block, n); ++i) part += in[i];
            total += part;
        }
    } else {
        total = std::accumulate(in, in + n, total, adder_t<T>{});
    }
    return total;
}

/// A running sum of floats is kept in a double, or it would stop growing.
template <class T>
using running_t = std::conditional_t<std::is_same_v<T, float>, double, total_t<T>>;

template <class T>
routes sums(const work& asked, const peer_arrays& at) {
    const T* in = at.in<T>();
    const size n = asked.n;
    const auto totals = [=] {
        return of_shares(n, [=](size first, size end) { return total_of(in + first, end - first); });
    };
    const auto before = [](const auto& all, size count) {
        return std::accumulate(all.data(), all.data() + count, empty_total<T>(), adder_t<T>{});
    };
    if (asked.what == task::sum)
        return {by_openmp([=] {
            const auto all = totals();
            at.answer_with(before(all, all.size()));
        })};
    const auto scan = [=, out = at.out<T>()](size first, size end, running_t<T> running) {
        for (size i = first; i < end; ++i) out[i] = static_cast<T>(running = adder_t<T>{}(running, in[i]));
    };
    return {on_one_thread([=] { scan(0, n, empty_total<T>()); }), by_openmp([=] {
                const auto all = totals();
                in_shares(n, [&](size first, size end, size own) { scan(first, end, before(all, own)); });
            })};
}

template <class T>
routes of_numbers(const work& asked, const peer_arrays& at) {
    const T* in = at.in<T>();
    if (asked.what == task::add)
        return independent(asked.n, [=](size first, size end) {
            std::transform(in + first, in + end, at.in<T>(1) + first, at.out<T>() + first, std::plus<T>{});
        });
    // The largest of each block is found in vectors, and only the best block is searched.
    const auto largest = [=](size first, size end) {
        constexpr size block = 4096;
        size best = first;
        T most = in[first];
        for (size start = first; start < end; start += block) {
            T own = in[start];
#pragma omp simd reduction(max : own)
            for (size i = start; i < std::min(start + block, end); ++i) own = own > in[i] ? own : in[i];
            if (own > most) most = own, best = start;
        }
        return std::find(in + best, in + end, most);
    };
    return {by_openmp([=] {
        at.answer_with(std::ranges::max(of_shares(asked.n, largest), {}, [](const T* each) { return *each; }) - in);
    })};
}

/// Each thread counts what it `keeps` and then moves it, with no branch to mispredict.
template <class T, class Keeps>
route selection_by_openmp(const work& asked, const peer_arrays& at, Keeps keeps) {
    return by_openmp([=, in = at.in<T>(), out = at.out<T>()] {
        const std::vector<size> counts = of_shares(asked.n, [&](size first, size end) {
            size count = 0;
            for (size i = first; i < end; ++i) count += keeps(i);
            return count;
        });
        const size total = std::reduce(counts.begin(), counts.end());
        at.answer_with(total);
        if (asked.what == task::count_if) return;
        in_shares(asked.n, [&](size first, size end, size own) {
            size next = std::reduce(counts.data(), counts.data() + own);
            if (asked.what == task::partition)
                for (size i = first; i < end; next += keeps(i++))
                    out[next + (total + i - 2 * next) * !keeps(i)] = in[i];
            else
                for (size i = first, stop = next + counts[own]; next < stop; next += keeps(i++)) out[next] = in[i];
        });
    });
}

template <class T>
routes selections(const work& asked, const peer_arrays& at) {
    const T *in = at.in<T>(), *end = in + asked.n;
    T* out = at.out<T>();
    const int* indices = at.in<int>(1);
    const route of_odd = selection_by_openmp<T>(asked, at, [=](size i) { return has_odd_key{}(in[i]); });
    switch (asked.what) {
        case task::count_if: return {of_odd};
        case task::find_if:
            return {on_one_thread([=] { at.answer_with(std::find_if(in, end, has_odd_key{}) - in); }),
                    by_openmp([=] { at.answer_with(__gnu_parallel::find_if(in, end, has_odd_key{}) - in); })};
        case task::copy_if:
            return {of_odd, on_one_thread([=] { at.answer_with(std::copy_if(in, end, out, has_odd_key{}) - out); })};
        case task::unique:
            return {selection_by_openmp<T>(asked, at, [=](size i) { return i == 0 || !same_key{}(in[i - 1], in[i]); }),
                    on_one_thread([=] { at.answer_with(std::unique_copy(in, end, out, same_key{}) - out); })};
        case task::partition:
            return {of_odd, on_one_thread([=] {
                        at.answer_with(std::partition_copy(in, end, out, out + std::count_if(in, end, has_odd_key{}),
                                                           has_odd_key{})
                                           .first -
                                       out);
                    })};
        case task::gather:
            return independent(asked.n, [=](size first, size last) {
                for (size i = first; i < last; ++i) out[i] = in[indices[i]];
            });
        default:
            return independent(asked.n, [=](size first, size last) {
                for (size i = first; i < last; ++i) out[indices[i]] = in[i];
            });
    }
}

/// Each thread takes the runs that begin in its share. The keys count the runs, which saves the peer a pass.
template <class T>
routes totals(const work& asked, const peer_arrays& at) {
    const T* in = at.in<T>();
    T* out = at.out<T>();
    const int* marks = at.in<int>(1);
    const size n = asked.n;
    if (asked.what == task::segmented_reduce)
        return independent(n, [=](size first, size end) {
            for (auto s = static_cast<size>(std::lower_bound(marks, marks + at.segments, first) - marks);
                 static_cast<size>(marks[s]) < end; ++s)
                out[s] = total_of(in + marks[s], static_cast<size>(marks[s + 1] - marks[s]));
        });
    return independent(n, [=](size first, size end) {
        const auto run_from = [&](size i) {
            return i == 0 ? 0 : static_cast<size>(std::upper_bound(marks, marks + n, marks[i - 1]) - marks);
        };
        for (size i = run_from(first), stop = run_from(end); i < stop;) {
            const int key = marks[i];
            running_t<T> running = 0;
            if (asked.what == task::scan_by_key) {
                for (; i < stop && marks[i] == key; ++i) out[i] = static_cast<T>(running += in[i]);
                continue;
            }
            for (; i < stop && marks[i] == key; ++i) running += in[i];
            out[key] = static_cast<T>(running);
            at.out<int>(1)[key] = key;
            if (i == n) at.answer_with(static_cast<size>(key) + 1);
        }
    });
}

template <class T>
routes counts(const work& asked, const peer_arrays& at) {
    return {by_openmp([=] {
        const auto each = of_shares(asked.n, [&](size first, size end) {
            std::vector<word> own(asked.other);
            for (const T x : std::span(at.in<T>() + first, end - first)) ++own[x];
            return own;
        });
        std::fill_n(at.out<word>(), asked.other, 0);
        for (const std::vector<word>& own : each)
            std::transform(own.begin(), own.end(), at.out<word>(), at.out<word>(), std::plus<>{});
    })};
}

}  // namespace

routes host_streams(const work& asked, const peer_arrays& at) {
    switch (asked.what) {
        case task::add:
        case task::max_element: return numbers::pick(asked.type, [&]<class T>(T) { return of_numbers<T>(asked, at); });
        case task::sum:
        case task::scan: return summed::pick(asked.type, [&]<class T>(T) { return sums<T>(asked, at); });
        case task::count_if:
        case task::find_if:
        case task::copy_if:
        case task::unique:
        case task::partition:
        case task::gather:
        case task::scatter: return moved::pick(asked.type, [&]<class T>(T) { return selections<T>(asked, at); });
        case task::reduce_by_key:
        case task::scan_by_key:
        case task::segmented_reduce:
            return totalled::pick(asked.type, [&]<class T>(T) { return totals<T>(asked, at); });
        case task::histogram: return asked.type == element::u8 ? counts<byte>(asked, at) : counts<word>(asked, at);
        default: return {};
    }
}

}  // namespace bench
