// Atomic operations on a global or local element of 32 or 64 bits. Each returns the old value. Those that take no
// order are relaxed.
#pragma once

#include <quoth/dsl/values.hpp>

#include <atomic>
#include <concepts>

namespace quoth {
namespace detail {

ref record_atomic(ir::atomic_op what, const operand& target, std::initializer_list<operand> operands,
                  std::memory_order order, location where);
ref record_atomic_update(const operand& target, callback<ref(ref)> change, location where);
void record_fence(std::memory_order order, location where);

template <class Place>
consteval bool atomic_place() {
    using T = value_t<Place>;
    static_assert(scalar<T> && (sizeof(T) == 4 || sizeof(T) == 8), "atomics act on scalars of 32 or 64 bits");
    return writable<Place>();
}

template <ir::atomic_op What, class Place, class... Xs>
val<value_t<Place>> atomic(const Place& target, std::memory_order order, location where, const Xs&... xs) {
    using T = value_t<Place>;
    static_assert(!ir::is_bitwise(What) || std::is_integral_v<T>,
                  "atomic_and, atomic_or and atomic_xor need an integer element");
    static_assert((initialises<Xs, T> && ...), "the operand of an atomic must convert to the element's type");
    return val<T>(record_atomic(What, operand_of(target), {{type_of<T>(), converted<T>(xs)}...}, order, where));
}

}  // namespace detail

#define QUOTH_DETAIL_ATOMIC(name, what)                                                                          \
    template <symbolic Place, value_like X>                                                                      \
    val<value_t<Place>> name(Place&& target, const X& x, detail::location where = detail::location::current()) { \
        static_assert(detail::atomic_place<Place>());                                                            \
        return detail::atomic<detail::ir::atomic_op::what>(target, std::memory_order_relaxed, where, x);         \
    }
/// Adds `x` to the element, and returns its old value.
QUOTH_DETAIL_ATOMIC(atomic_add, add)
/// Subtracts `x` from the element, and returns its old value.
QUOTH_DETAIL_ATOMIC(atomic_sub, sub)
/// Lowers the element to `x`, and returns its old value.
QUOTH_DETAIL_ATOMIC(atomic_min, min)
/// Raises the element to `x`, and returns its old value.
QUOTH_DETAIL_ATOMIC(atomic_max, max)
/// Clears the bits of the element that `x` lacks, and returns its old value.
QUOTH_DETAIL_ATOMIC(atomic_and, and_)
/// Sets the bits of the element that `x` has, and returns its old value.
QUOTH_DETAIL_ATOMIC(atomic_or, or_)
/// Flips the bits of the element that `x` has, and returns its old value.
QUOTH_DETAIL_ATOMIC(atomic_xor, xor_)
/// Replaces the element by `x`, and returns its old value.
QUOTH_DETAIL_ATOMIC(atomic_exchange, exchange)
#undef QUOTH_DETAIL_ATOMIC

/// Stores `desired` if the element has the bits of `expected`.
template <symbolic Place, value_like Expected, value_like Desired>
val<value_t<Place>> atomic_compare_exchange(Place&& target, const Expected& expected, const Desired& desired,
                                            detail::location where = detail::location::current()) {
    static_assert(detail::atomic_place<Place>());
    return detail::atomic<detail::ir::atomic_op::compare_exchange>(target, std::memory_order_relaxed, where, expected,
                                                                   desired);
}

/// Replaces the element `x` by `change(x)`, which may run several times.
template <symbolic Place, std::invocable<val<value_t<Place>>> Change>
val<value_t<Place>> atomic_update(Place&& target, Change change, detail::location where = detail::location::current()) {
    using T = value_t<Place>;
    static_assert(detail::atomic_place<Place>());
    const auto changed = [&](detail::ref old) { return detail::converted<T>(change(val<T>(old))); };
    return val<T>(detail::record_atomic_update(detail::operand_of(target), changed, where));
}

/// Reads an element that other items write.
template <symbolic Place>
val<value_t<Place>> atomic_load(Place&& target, std::memory_order order = std::memory_order_seq_cst,
                                detail::location where = detail::location::current()) {
    static_assert(detail::atomic_place<Place>());
    return detail::atomic<detail::ir::atomic_op::load>(target, order, where);
}

/// Writes an element that other items read.
template <symbolic Place, value_like X>
void atomic_store(Place&& target, const X& x, std::memory_order order = std::memory_order_seq_cst,
                  detail::location where = detail::location::current()) {
    static_assert(detail::atomic_place<Place>());
    detail::atomic<detail::ir::atomic_op::store>(target, order, where, x);
}

/// Orders this item's accesses to memory, as all other items of the launch see them.
inline void fence(std::memory_order order = std::memory_order_seq_cst,
                  detail::location where = detail::location::current()) {
    detail::record_fence(order, where);
}

}  // namespace quoth
