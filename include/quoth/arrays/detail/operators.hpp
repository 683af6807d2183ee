// The operators of arrays, as a Proto domain. Its generator turns each operator into a node of the graph as soon as it
// is applied, so that no type depends on how an expression was built.
#pragma once

#include <quoth/arrays/detail/operands.hpp>

#include <boost/proto/make_expr.hpp>

namespace quoth::detail {
namespace array_operators {

namespace proto = boost::proto;

/// The tag of a binary operator, which comes with the user's line.
template <ir::op Op>
struct binary {};

template <class Tag>
inline constexpr ir::op op_of = operators::op_of<Tag>;
template <ir::op Op>
inline constexpr ir::op op_of<binary<Op>> = Op;

/// The same operator, on symbolic values. That finds the user's own operators, and explains what is not legal.
template <ir::op Op>
struct in_kernel {
    template <class A>
    auto operator()(const A& a) const {
        using enum ir::op;
        if constexpr (Op == negate) return -a;
        if constexpr (Op == convert) return +a;
        if constexpr (Op == bit_not) return ~a;
        if constexpr (Op == logical_not) return !a;
    }
    template <class A, class B>
    auto operator()(const A& a, const B& b) const {
        using enum ir::op;
        if constexpr (Op == add) return a + b;
        if constexpr (Op == subtract) return a - b;
        if constexpr (Op == multiply) return a * b;
        if constexpr (Op == divide) return a / b;
        if constexpr (Op == remainder) return a % b;
        if constexpr (Op == bit_and) return a & b;
        if constexpr (Op == bit_or) return a | b;
        if constexpr (Op == bit_xor) return a ^ b;
        if constexpr (Op == shift_left) return a << b;
        if constexpr (Op == shift_right) return a >> b;
        if constexpr (Op == equal) return a == b;
        if constexpr (Op == not_equal) return a != b;
        if constexpr (Op == less) return a < b;
        if constexpr (Op == less_equal) return a <= b;
        if constexpr (Op == greater) return a > b;
        if constexpr (Op == greater_equal) return a >= b;
    }
};

template <class T>
concept plain_number = has_only_builtin_operators<T> && !std::is_enum_v<T>;

/// `Result` is `void` if the language has no such operator of its own.
template <ir::op Op, class Result, class... Xs>
auto applied(location where, Xs&&... xs) {
    if constexpr (!std::is_void_v<Result> && (plain_number<element_of<Xs>> && ...)) {
        any_expression inputs[] = {array_graphs::of(std::forward<Xs>(xs), where)...};
        return expression<Result, broadcast_rank<Xs...>>(arrays::apply(Op, type_of<Result>(), inputs, where));
    } else {
        return detail::map_elements<false>(in_kernel<Op>{}, where, std::forward<Xs>(xs)...);
    }
}

struct add_to_graph {
    BOOST_PROTO_CALLABLE()
    BOOST_PROTO_USE_BASIC_EXPR()

    template <class Expr>
    static auto lower(const Expr& written) {
        constexpr ir::op kind = op_of<typename Expr::proto_tag>;
        const auto& a = proto::value(proto::child_c<0>(written));
        if constexpr (Expr::proto_arity_c == 1) {
            return applied<kind, unary_t<kind, element_of<decltype(a)>>>({}, a);
        } else {
            const auto& b = proto::value(proto::child_c<1>(written));
            return applied<kind, binary_t<kind, element_of<decltype(a)>, element_of<decltype(b)>>>(a.where, a, b);
        }
    }

    template <class Signature>
    struct result;
    template <class This, class Expr>
    struct result<This(Expr)> {
        using type = decltype(lower(std::declval<const std::remove_cvref_t<Expr>&>()));
    };

    template <class Expr>
    auto operator()(const Expr& written) const {
        return lower(written);
    }
};

struct domain : proto::domain<add_to_graph> {
    // Operands stay plain terminals: only operators go through the generator.
    template <class T>
    struct as_child : proto::basic_default_domain::as_child<T> {};
};

template <class T>
struct is_array : boost::mpl::bool_<array_operand<T>> {};

BOOST_PROTO_DEFINE_UNARY_OPERATOR(+, proto::tag::unary_plus, is_array, domain, 0)
BOOST_PROTO_DEFINE_UNARY_OPERATOR(-, proto::tag::negate, is_array, domain, 0)
BOOST_PROTO_DEFINE_UNARY_OPERATOR(~, proto::tag::complement, is_array, domain, 0)
BOOST_PROTO_DEFINE_UNARY_OPERATOR(!, proto::tag::logical_not, is_array, domain, 0)

}  // namespace array_operators

template <ir::op Op, class A, class B>
auto array_graphs::apply(A&& a, B&& b, location where) {
    const located_array<element_of<A>, rank_of<A>> left(of(std::forward<A>(a), where), where);
    const located_array<element_of<B>, rank_of<B>> right(of(std::forward<B>(b), where), where);
    // What the language has no operator for may be a mistake, which is to be reported with none of Proto's types.
    if constexpr (std::is_void_v<binary_t<Op, element_of<A>, element_of<B>>>)
        return array_operators::applied<Op, void>(where, left, right);
    else
        return boost::proto::make_expr<array_operators::binary<Op>, array_operators::domain>(boost::cref(left),
                                                                                             boost::cref(right));
}

template <ir::op Op, class T, int Rank, class B>
void array_graphs::update(changed_array<T, Rank>& a, B&& b) {
    static_assert(rank_of<B> <= Rank, "the right side has more dimensions than the left: reduce it, or index it");
    a.store(a.object, converted<T>(apply<Op>(a, std::forward<B>(b), a.where), a.where), a.where);
}

template <class T, int Rank, int Other>
auto array_graphs::equal(located_array<T, Rank>& a, located_array<T, Other>& b) {
    any_expression inputs[] = {std::move(a.graph), std::move(b.graph)};
    return expression<truth_t<T>, std::max(Rank, Other)>(
        arrays::apply(ir::op::equal, type_of<truth_t<T>>(), inputs, a.where));
}

template <class X>
any_expression truth_graph(X&& x, location where) {
    static_assert(arithmetic<element_of<X>>, "a condition is an array of bools or of numbers");
    return arrays::convert(array_graphs::of(std::forward<X>(x), where), type_of<bool>(), where);
}

template <class A, class B>
auto array_graphs::short_circuit(A&& a, bool stops_at, B&& b, location where) {
    any_expression inputs[] = {detail::truth_graph(std::forward<A>(a), where),
                               detail::truth_graph(std::forward<B>(b), where), of(stops_at, where)};
    if (stops_at) std::swap(inputs[1], inputs[2]);
    return expression<bool, broadcast_rank<A, B>>(arrays::choose(inputs, where));
}

}  // namespace quoth::detail
