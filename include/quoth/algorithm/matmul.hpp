// Contract: `c` becomes the product of `a` and `b`, computed in its own element type; its old contents are never read.
// It may not overlap them. Shapes are NumPy's: a vector is a row on the left and a column on the right, and dimensions
// before the last two are broadcast. Elements are numbers, or anything else with `+` and `*` whose zero is all zero
// bits. A product of `half` or `bfloat16` is computed in floats, and rounded once.
//
// Method: reals go to tensor cores where those pay. Otherwise, on a GPU, each item keeps a block of the result in
// registers and slabs of the factors pass through local memory. On a CPU, an item runs down `a` in vector registers. A
// product with a vector is a reduction. A transposed buffer is read where it lies.
//
// Scratch: on tensor cores, at most a padded copy of each factor, and none of a buffer of floats with aligned rows. If
// the result has too few tiles to fill the device, a partial result for each stretch of the inner dimension.
#pragma once

#include <quoth/algorithm/views.hpp>

// Programs may rely on getting these too.
#include <quoth/algorithm/reduce_axis.hpp>
#include <quoth/algorithm/transform.hpp>

namespace quoth {

template <class T>
class sparse_matrix;

namespace detail {
namespace algorithms {
struct sparse_rows;
event matmul(const sparse_rows& a, const any_view& b, const typed_buffer& c, const call_site& site);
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
        static_assert(elements_convert<element_t<A>, T>() && elements_convert<element_t<B>, T>());
        using sum = std::conditional_t<small_real<T>, float, T>;
        return outcome_t<Order>(algorithms::matmul(erase_view(a, where), erase_view(b, where), erase_output(c, where),
                                                   erase_function<sum, val<sum>, val<sum>, val<sum>>(add_product{}),
                                                   site_of(where, order)));
    }

    template <class T, array_operand B>
        requires with_arrays<B>
    auto operator()(const sparse_matrix<T>& a, B&& b, location where = location::current()) const {
        return graphs<B>::sparse_product(a, std::forward<B>(b), where);
    }

    template <class T, input B, output Out, ordering Order = unordered>
    outcome_t<Order> operator()(const sparse_matrix<T>& a, const B& b, const Out& c, const Order& order = {},
                                location where = location::current()) const {
        static_assert(view_t<B>::rank <= 2, "a sparse matrix multiplies a vector or a matrix");
        static_assert(elements_convert<T, written_t<Out>>() && elements_convert<element_t<B>, written_t<Out>>());
        return outcome_t<Order>(
            algorithms::matmul(*a.erased(), erase_view(b, where), erase_output(c, where), site_of(where, order)));
    }
};

}  // namespace detail

/// `matmul(a, b, c)` sets `c` to NumPy's `a @ b`, where `a` may be a `sparse_matrix`. With <quoth/arrays.hpp>,
/// `matmul(a, b)` is that as an expression.
inline constexpr detail::matmul_function matmul{};

}  // namespace quoth
