// Contract: stable, in place. Under `std::less` and `std::greater`, -0.0 equals 0.0 and NaNs go last. Any other
// comparator must be a strict weak order.
//
// Method: numbers and enums under those two are sorted by radix (onesweep.hpp, radix_blocks.hpp), and all else by
// merging (merge_sort.hpp).
//
// Scratch: a copy of the input, and at most 20% more.
#pragma once

#include <quoth/algorithm/merge_sort.hpp>
#include <quoth/algorithm/onesweep.hpp>
#include <quoth/algorithm/radix_blocks.hpp>

namespace quoth {
namespace detail {

template <class Less, class K, template <class> class Standard>
inline constexpr bool is_order =
    std::is_same_v<Less, Standard<void>> || std::is_same_v<Less, typed_functor<Standard, K>>;

template <class K, class V>
void radix_sort(job& work, sort_arrays<K, V>& data, bool descending) {
    if (work.kind() == device_kind::nvidia && !std::is_same_v<K, bool>)
        onesweep(work, data, descending);
    else
        radix_sort_blocks(work, data, descending);
}

// The usual keys are compiled once, into the library, which saves each file that sorts them several seconds.
extern template void radix_sort(job&, sort_arrays<std::int32_t, no_value>&, bool);
extern template void radix_sort(job&, sort_arrays<std::uint32_t, no_value>&, bool);
extern template void radix_sort(job&, sort_arrays<std::int64_t, no_value>&, bool);
extern template void radix_sort(job&, sort_arrays<std::uint64_t, no_value>&, bool);
extern template void radix_sort(job&, sort_arrays<float, no_value>&, bool);
extern template void radix_sort(job&, sort_arrays<double, no_value>&, bool);

template <class K, class V, class Less>
void sort_elements(job& work, const buffer<K>& keys, const buffer<V>& values, const Less& less) {
    if (keys.size() < 2) return;
    sort_arrays<K, V> data(work, keys, values);
    constexpr bool descending = is_order<Less, K, std::greater>;
    if constexpr (scalar<K> && (descending || is_order<Less, K, std::less>))
        radix_sort(work, data, descending);
    else
        merge_sort(work, data, less);
    data.settle(work);
}

struct sort_function {
    template <class K, int Rank, class Less = unordered, ordering Order = unordered>
    auto operator()(const buffer<K, Rank>& keys, const Less& less = {}, const Order& order = {},
                    location where = location::current()) const {
        static_assert(!std::is_const_v<K>, "sort works in place, so its buffer cannot be read-only");
        job work("sort", owner_of(keys, where), order_among(less, order), where);
        sort_elements(work, flat(keys), buffer<no_value>(), work.accept_operator<std::less<>, K>(less));
        return conclude<Less, Order>(work);
    }
};

struct sort_by_key_function {
    template <class K, int Rank, class V, int ValueRank, class Less = unordered, ordering Order = unordered>
    auto operator()(const buffer<K, Rank>& keys, const buffer<V, ValueRank>& values, const Less& less = {},
                    const Order& order = {}, location where = location::current()) const {
        static_assert(!std::is_const_v<K>, "sort_by_key works in place, so its buffers cannot be read-only");
        job work("sort_by_key", owner_of(keys, where), order_among(less, order), where);
        work.separate(keys, values);
        if (keys.size() != values.size())
            work.refuse(
                "there are " + std::to_string(keys.size()) + " keys but " + std::to_string(values.size()) + " values",
                "Pass one for each.");
        sort_elements(work, flat(keys), flat(values), work.accept_operator<std::less<>, K>(less));
        return conclude<Less, Order>(work);
    }
};

}  // namespace detail

/// `sort(keys, less = {})` sorts a buffer, stably.
inline constexpr detail::sort_function sort{};

/// `sort_by_key(keys, values, less = {})` sorts `keys`, stably, and moves each value with its key.
inline constexpr detail::sort_by_key_function sort_by_key{};

}  // namespace quoth
