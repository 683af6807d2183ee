// The standard library's, and their parallel mode in GCC's.
#include "threads.hpp"

#include <algorithm>
#include <parallel/algorithm>

namespace bench {
namespace {

using size = std::size_t;

template <class T>
routes plain_sort(const work& asked, const peer_arrays& at) {
    T *out = at.out<T>(), *end = out + asked.n;
    if constexpr (std::is_same_v<T, summary>)
        return {by_openmp([=] { __gnu_parallel::stable_sort(out, end, lesser_key{}); })};
    else
        return {by_openmp([=] { __gnu_parallel::sort(out, end); })};
}

/// The values rise, so sorting the pairs is stable.
template <class T>
routes by_pairs(const work& asked, const peer_arrays& at) {
    const auto sort_with = [=, pairs = std::make_shared<std::vector<std::pair<T, word>>>(asked.n)](bool in_parallel) {
        const bool has_values = asked.what == task::sort_by_key;
        for (size i = 0; i < asked.n; ++i)
            (*pairs)[i] = {at.in<T>()[i], has_values ? at.in<word>(1)[i] : static_cast<word>(i)};
        in_parallel ? __gnu_parallel::sort(pairs->begin(), pairs->end()) : std::sort(pairs->begin(), pairs->end());
        for (size i = 0; i < asked.n; ++i) at.out<word>(has_values ? 1 : 0)[i] = (*pairs)[i].second;
        for (size i = 0; i < asked.n && has_values; ++i) at.out<T>()[i] = (*pairs)[i].first;
    };
    return {on_one_thread([=] { sort_with(false); }), by_openmp([=] { sort_with(true); })};
}

template <class T>
routes with_keys(const work& asked, const peer_arrays& at) {
    T *in = at.in<T>(), *end = in + asked.n, *table = at.in<T>(1), *out = at.out<T>();
    const size other = asked.other;
    switch (asked.what) {
        case task::lower_bound:
            return independent(asked.n, [=](size first, size last) {
                for (size i = first; i < last; ++i)
                    at.out<int>()[i] = static_cast<int>(std::lower_bound(table, table + other, in[i]) - table);
            });
        case task::merge:
            return {on_one_thread([=] { std::merge(in, end, table, table + other, out); }),
                    by_openmp([=] { __gnu_parallel::merge(in, end, table, table + other, out); })};
        case task::top_k:
            return {on_one_thread([=] { std::partial_sort_copy(in, end, out, out + other, std::greater<>{}); }),
                    by_openmp([=] {
                        std::vector<T> best(other * static_cast<size>(omp_get_max_threads()));
                        in_shares(asked.n, [&](size first, size last, size own) {
                            std::partial_sort_copy(in + first, in + last, &best[own * other],
                                                   &best[own * other] + other, std::greater<>{});
                        });
                        std::partial_sort_copy(best.begin(), best.end(), out, out + other, std::greater<>{});
                    })};
        default: return by_pairs<T>(asked, at);
    }
}

routes by_segments(const work& asked, const peer_arrays& at) {
    const int* offsets = at.in<int>(1);
    return independent(asked.n, [=](size first, size end) {
        for (const int* each = std::lower_bound(offsets, offsets + at.segments, first); static_cast<size>(*each) < end;
             ++each)
            std::sort(at.out<word>() + each[0], at.out<word>() + each[1]);
    });
}

}  // namespace

routes host_sorts(const work& asked, const peer_arrays& at) {
    switch (asked.what) {
        case task::sort: return sorted::pick(asked.type, [&]<class T>(T) { return plain_sort<T>(asked, at); });
        case task::lower_bound:
        case task::merge:
        case task::sort_by_key:
        case task::argsort:
        case task::top_k: return searched::pick(asked.type, [&]<class T>(T) { return with_keys<T>(asked, at); });
        case task::segmented_sort: return by_segments(asked, at);
        default: return {};
    }
}

}  // namespace bench
