#pragma once

#include <quoth/arrays/detail/operators.hpp>

namespace quoth {
namespace detail {

/// What expressions and strided views can be asked.
template <class Derived, class T, int Rank>
class array_value : public operand_base<T, Rank>, public subscripted<Derived> {
    static_assert(crosses<T>());
    static_assert(Rank >= 0 && Rank <= ir::max_rank, "an array expression has 0 to 7 dimensions");

public:
    using value_type = T;              ///< The elements' type.
    static constexpr int rank = Rank;  ///< The number of dimensions.

    /// The number of elements; 1 for rank 0.
    [[nodiscard]] std::size_t size(location where = location::current()) const {
        return static_cast<std::size_t>(self().erased_shape(where).product());
    }
    /// The size of dimension `d`. A negative one counts from the last.
    [[nodiscard]] std::size_t extent(whole_number d) const {
        return arrays::extent_of(self().erased_shape(d.where), d);
    }
    /// The only element of rank 0. It waits.
    [[nodiscard]] T value(location where = location::current()) const {
        static_assert(Rank == 0, "value() is for rank 0: index one element, reduce them, or call to_host()");
        return to_host(where)[0];
    }
    /// The elements, row-major. It waits.
    [[nodiscard]] std::vector<T> to_host(location where = location::current()) const {
        std::vector<std::conditional_t<std::is_same_v<T, bool>, unsigned char, T>> host;
        const any_expression graph = graphs<T>::of(self(), where);
        const auto room = [&](std::size_t count) -> void* { return host.resize(count), host.data(); };
        arrays::read(graph, room, where);
        if constexpr (std::is_same_v<T, bool>)
            return {host.begin(), host.end()};
        else
            return host;
    }
    /// The kernels that computing it would run, as plain OpenCL C. Nothing runs.
    [[nodiscard]] std::string source(location where = location::current()) const {
        return arrays::source_of(graphs<T>::of(self(), where), where);
    }

private:
    [[nodiscard]] const Derived& self() const { return static_cast<const Derived&>(*this); }
};

}  // namespace detail

/// The value of an array at the point where it was written. It is computed as late as possible, but no later call that
/// writes or releases its inputs changes it. Copies are cheap, and threads may share them.
template <class T, int Rank = 1>
class expression : public detail::array_value<expression<T, Rank>, T, Rank> {
public:
    /// Nothing, to be assigned to.
    expression() = default;
    /// The elements that a buffer, a view or another expression of this rank has now, converted.
    template <detail::array_operand X>
        requires(detail::rank_of<X> == Rank && detail::converts<detail::element_of<X>, T> &&
                 !std::is_same_v<std::remove_cvref_t<X>, expression>)
    // NOLINTNEXTLINE(*-forwarding-reference-overload): the constraint rules out this class.
    expression(X&& x, detail::location where = detail::location::current())
        : graph_(detail::array_graphs::converted<T>(std::forward<X>(x), where)) {}
    expression(const expression&) = default;      ///< The same value.
    expression(expression&&) noexcept = default;  ///< Takes the other's value.
    ~expression() = default;                      ///< Lets go of its inputs.

    /// Takes another value. One whose graph has grown long is computed now, so a loop may go on for ever.
    expression& operator=(expression other) {
        graph_ = std::move(other.graph_);
        detail::arrays::limit_growth(graph_);
        return *this;
    }

    /// @private
    explicit expression(detail::any_expression graph) : graph_(std::move(graph)) {}
    /// @private
    [[nodiscard]] const detail::any_expression& erased_graph() const& { return graph_; }
    /// @private
    [[nodiscard]] detail::any_expression erased_graph() && { return std::move(graph_); }
    /// @private
    [[nodiscard]] const detail::arrays::dims& erased_shape(detail::location where) const {
        return detail::arrays::shape_of(graph_, where);
    }

private:
    detail::any_expression graph_;
};

/// @private
template <detail::array_operand X>
expression(X&&) -> expression<detail::element_of<X>, detail::rank_of<X>>;

/// Some elements of a buffer, in its own memory: what indexing, `transposed` and `field` of a buffer give. It reads
/// like an expression of what they are at that moment. `const T` makes it read-only.
template <class T, int Rank = 1>
class strided : public detail::array_value<strided<T, Rank>, std::remove_const_t<T>, Rank> {
    using plain = std::remove_const_t<T>;

public:
    /// All of a buffer.
    template <class U>
        requires(std::is_same_v<U, T> || std::is_same_v<U, plain>)
    strided(const buffer<U, Rank>& all, detail::location where = detail::location::current())
        : layout_(detail::array_graphs::layout_of(all, where)) {}
    /// A read-only view of a writable one.
    template <class U>
        requires(std::is_const_v<T> && std::is_same_v<U, plain>)
    strided(const strided<U, Rank>& other) : layout_(other.erased_layout()) {}
    strided(const strided&) = default;  ///< The same view.
    ~strided() = default;               ///< Gives up its share of the memory.

    /// @private
    strided& operator=(const volatile strided&) = delete;  // The next one serves, and gets the user's line.
    /// Writes an array or a host value to the elements, converted and broadcast, as if it were computed first.
    const strided& operator=(detail::assigned_array<plain, true> elements) const {  // NOLINT(*-unconventional-*)
        static_assert(!std::is_const_v<T>, "a view of a buffer<const T> is read-only");
        detail::arrays::assign(layout_, std::move(elements.graph), elements.where);
        return *this;
    }

    /// @private
    explicit strided(detail::arrays::any_strided layout) : layout_(std::move(layout)) {}
    /// @private
    [[nodiscard]] const detail::arrays::any_strided& erased_layout() const { return layout_; }
    /// @private
    [[nodiscard]] const detail::arrays::dims& erased_shape(detail::location) const { return layout_.shape; }

private:
    detail::arrays::any_strided layout_;
};

namespace detail {

template <class X>
using evaluated_t =
    std::conditional_t<rank_of<X> == 0, expression<element_of<X>, 0>, buffer<element_of<X>, std::max(rank_of<X>, 1)>>;

template <std::size_t... I, class... Xs>
std::tuple<evaluated_t<Xs>...> evaluate_all(std::index_sequence<I...>, location where, Xs&&... xs) {
    any_expression all[] = {array_graphs::of(std::forward<Xs>(xs), where)...};
    any_buffer results[sizeof...(Xs)];
    arrays::evaluate(all, results, where);
    const auto typed = []<class X>(std::type_identity<X>, any_expression& graph, any_buffer& memory) {
        if constexpr (rank_of<X> == 0)
            return evaluated_t<X>(std::move(graph));
        else
            return evaluated_t<X>(std::move(memory));
    };
    return {typed(a_type<Xs>, all[I], results[I])...};
}

namespace array_operators {

/// Prints the elements in nested brackets, with only the edges of more than 1,000. It waits.
template <array_operand X>
std::ostream& operator<<(std::ostream& out, const X& x) {
    arrays::print(out, array_graphs::of(x, {}), {});
    return out;
}

}  // namespace array_operators
}  // namespace detail

/// Computes `x`, without waiting: into a new buffer or, for rank 0, an expression that needs no more work.
template <detail::array_operand X>
auto eval(X&& x, detail::location where = detail::location::current()) {
    return std::get<0>(detail::evaluate_all(std::index_sequence<0>{}, where, std::forward<X>(x)));
}

/// A tuple of both, computed together: `auto [low, high] = eval(amin(x), amax(x));` reads `x` once.
template <detail::array_operand X, detail::array_operand Y>
auto eval(X&& x, Y&& y, detail::location where = detail::location::current()) {
    return detail::evaluate_all(std::index_sequence<0, 1>{}, where, std::forward<X>(x), std::forward<Y>(y));
}

/// The same for more.
template <detail::array_operand... Xs>
    requires(sizeof...(Xs) > 2)
auto eval(Xs&&... xs) {
    return detail::evaluate_all(std::index_sequence_for<Xs...>{}, {}, std::forward<Xs>(xs)...);
}

}  // namespace quoth
