#include "runtime/algorithm/sort/bin_chain.hpp"

#include "runtime/algorithm/steps/elements.hpp"

namespace quoth::detail::algorithms {

void bin_chain::publish(const _1D& r, const val<int>& count) const { post(r, own_count, count); }

position bin_chain::await_place(const _1D& r, const val<int>& count) const {
    const val<int> bin = r.local_id();
    // The group waits for this item, so the load should be in flight while it looks back.
    const position start = starts_[bin];
    const val<std::uint32_t> earlier = count_earlier_keys(r);
    post(r, running_count, earlier + count);
    const position place = start + earlier;
    if_(r.group_id() == r.num_groups() - 1, [&] { next_starts_[bin] = place + count; });
    return place;
}

void bin_chain::post(const _1D& r, std::uint32_t flag, const val<std::uint32_t>& count) const {
    atomic_store(status_[group_of(r) * bins_ + r.local_id()], (flag | count) ^ empty_, std::memory_order_relaxed);
}

val<std::uint32_t> bin_chain::count_earlier_keys(const _1D& r) const {
    var<std::uint32_t> earlier, seen;
    var<int> word = (r.group_id() - 1) * bins_ + r.local_id();
    const auto poll = [&] {
        seen = atomic_load(status_[word], std::memory_order_relaxed) ^ empty_;
        if_(seen >= own_count, [&] {
            earlier += seen & most_keys;
            word -= bins_;
        });
    };
    while_([&] { return word >= 0 && seen < running_count; }, poll);
    return earlier;
}

}  // namespace quoth::detail::algorithms
