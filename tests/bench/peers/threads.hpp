// What the routes on the host's own cores share.
#pragma once

#include "../cases/work.hpp"

#include <omp.h>

namespace bench {

inline route on_one_thread(std::function<void()> run) { return {"one host thread", std::move(run), true}; }
inline route by_openmp(std::function<void()> run) { return {"OpenMP", std::move(run)}; }

/// Calls `take(first, end, thread)` on each thread, with its share of `n`.
template <class Take>
void in_shares(std::size_t n, const Take& take) {
#pragma omp parallel
    {
        const auto threads = static_cast<std::size_t>(omp_get_num_threads()),
                   own = static_cast<std::size_t>(omp_get_thread_num());
        take(n * own / threads, n * (own + 1) / threads, own);
    }
}

/// Each thread's `result(first, end)`, in order.
template <class Result>
auto of_shares(std::size_t n, const Result& result) {
    std::vector<decltype(result(n, n))> all(static_cast<std::size_t>(omp_get_max_threads()));
    in_shares(n, [&](std::size_t first, std::size_t end, std::size_t own) { all[own] = result(first, end); });
    return all;
}

/// Both routes for work whose elements from `first` to `end` can be done by themselves.
template <class Take>
routes independent(std::size_t n, const Take& take) {
    return {on_one_thread([=] { take(0, n); }), by_openmp([=] {
                in_shares(n, [&](std::size_t first, std::size_t end, std::size_t) { take(first, end); });
            })};
}

}  // namespace bench
