// Contract: `c` becomes the product of `a` and `b`, computed in its own element type; its old contents are never read.
// It may not overlap them. Elements are numbers, or anything else with `+` and `*` whose zero is all zero bits. A
// product of `half` or `bfloat16` is computed in floats, and rounded once.
//
// Method: floats go to tensor cores where those pay. Otherwise, on a GPU, each item keeps a square of the result
// in registers and slabs of the factors pass through local memory. On a CPU, an item packs a strip of `b` and runs down
// `a`, six rows at a time, in vector registers.
//
// Scratch: only on tensor cores: a padded copy of a factor that is a view, or whose rows are not aligned to 16 bytes;
// and, if the result has too few tiles to fill the device, a partial result for each stretch of the inner dimension.
// Anywhere, floats for a result of `half` or `bfloat16`.
#pragma once

#include <quoth/algorithm/views.hpp>

// Programs may rely on getting these too.
#include <quoth/algorithm/reduce_axis.hpp>
#include <quoth/algorithm/transform.hpp>

namespace quoth {
namespace detail {
namespace algorithms {
event matmul(const any_view& a, const any_view& b, const typed_buffer& c, const any_function& multiply_add,
             const call_site& site);
}  // namespace algorithms

struct add_product {
    template <class T>
    auto operator()(const val<T>& sum, const val<T>& a, const val<T>& b) const {
        return sum + a * b;
    }
};
template <>
inline constexpr bool applies_operators<add_product> = true;

struct matmul_function {
    template <array_operand A, array_operand B>
        requires with_arrays<A, B>
    auto operator()(A&& a, B&& b, location where = location::current()) const {
        return graphs<A, B>::product(std::forward<A>(a), std::forward<B>(b), where);
    }

    template <input A, input B, output Out, ordering Order = unordered>
    outcome_t<Order> operator()(const A& a, const B& b, const Out& c, const Order& order = {},
                                location where = location::current()) const {
        using T = written_t<Out>;
        static_assert(view_t<A>::rank == 2 && view_t<B>::rank == 2 && Out::rank == 2,
                      "matmul takes matrices: use reshape");
        static_assert(elements_convert<element_t<A>, T>() && elements_convert<element_t<B>, T>());
        using sum = std::conditional_t<small_real<T>, float, T>;
        return outcome_t<Order>(algorithms::matmul(erase_view(a, where), erase_view(b, where), erase_output(c, where),
                                                   erase_function<sum, val<sum>, val<sum>, val<sum>>(add_product{}),
                                                   site_of(where, order)));
    }
};

}  // namespace detail

/// `matmul(a, b, c)` sets `c` to the matrix product of `a` and `b`. With <quoth/arrays.hpp>, `matmul(a, b)` is the
/// expression of NumPy's `a @ b`, for vectors and batches too.
inline constexpr detail::matmul_function matmul{};

}  // namespace quoth
