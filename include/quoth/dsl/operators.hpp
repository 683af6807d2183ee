// The operators of symbolic values. This is the only header that includes Boost.Proto.
#pragma once

#include <quoth/dsl/values.hpp>

#include <boost/proto/expr.hpp>
#include <boost/proto/operators.hpp>

namespace quoth::detail::operators {

namespace proto = boost::proto;

template <class Tag>
inline constexpr ir::op op_of = ir::op::constant;

template <class Expr, int N>
using child_value_t =
    value_t<typename proto::result_of::value<typename proto::result_of::child_c<Expr, N>::type>::type>;

/// The type that an operator over terminals gives on the device, or `void`.
template <class Expr, long Arity = Expr::proto_arity_c>
struct result_type {
    using type = unary_t<op_of<typename Expr::proto_tag>, child_value_t<Expr, 0>>;
};
template <class Expr>
struct result_type<Expr, 2> {
    using type = binary_t<op_of<typename Expr::proto_tag>, child_value_t<Expr, 0>, child_value_t<Expr, 1>>;
};

template <class Expr>
struct well_typed : boost::mpl::bool_<!std::is_void_v<typename result_type<Expr>::type>> {};

struct rules {
    template <class Tag>
    struct case_ : proto::not_<proto::_> {};
};

/// What is legal: each operator listed below, on operands that C++ would take.
struct grammar : proto::switch_<rules> {};

/// Lowers each operator to the tree as soon as it is applied, which is what makes `auto y = v + 1` a value.
struct lower_at_once {
    BOOST_PROTO_CALLABLE()
    BOOST_PROTO_USE_BASIC_EXPR()

    template <class Signature>
    struct result;
    template <class This, class Expr>
    struct result<This(Expr)> {
        using type = val<typename result_type<std::remove_cvref_t<Expr>>::type>;
    };

    template <class Expr>
    val<typename result_type<Expr>::type> operator()(const Expr& applied) const {
        using lowered = val<typename result_type<Expr>::type>;
        constexpr ir::op kind = op_of<typename Expr::proto_tag>;
        const operand left = promoted_operand(proto::value(proto::child_c<0>(applied)));
        if constexpr (Expr::proto_arity_c == 1) {
            refuse_own_operator<kind, child_value_t<Expr, 0>, void>();
            return lowered(record_unary(kind, left));
        } else {
            refuse_own_operator<kind, child_value_t<Expr, 0>, child_value_t<Expr, 1>>();
            return lowered(record_binary(kind, left, promoted_operand(proto::value(proto::child_c<1>(applied)))));
        }
    }
};

struct domain : proto::domain<lower_at_once, grammar> {
    // Operands stay plain terminals: only operators go through the generator.
    template <class T>
    struct as_child : proto::basic_default_domain::as_child<T> {};
};

template <class T>
struct is_symbolic : boost::mpl::bool_<symbolic<T>> {};

// Operands that the grammar refuses reach the overloads below, which explain. They convert their arguments, so that
// a user's own operator for a symbolic struct is always the better match.
struct any_symbolic {
    template <symbolic X>
    any_symbolic(const X&) {}
};
struct any_host {
    template <storable X>
    any_host(const X&) {}
};
struct any_value {
    template <value_like X>
    any_value(const X&) {}
};

#define QUOTH_DETAIL_RULE(tag_name, name)                               \
    template <>                                                         \
    inline constexpr ir::op op_of<proto::tag::tag_name> = ir::op::name; \
    template <>                                                         \
    struct rules::case_<proto::tag::tag_name> : proto::if_<well_typed<proto::_>()> {};

#define QUOTH_DETAIL_REFUSAL(sign, name, ...)   \
    template <class Delay = void>               \
    val<int> operator sign(__VA_ARGS__) {       \
        refuse_operands<ir::op::name, Delay>(); \
        return val<int>(ref{});                 \
    }

#define QUOTH_DETAIL_UNARY(sign, tag_name, name) \
    QUOTH_DETAIL_RULE(tag_name, name)            \
    QUOTH_DETAIL_REFUSAL(sign, name, any_symbolic)

#define QUOTH_DETAIL_REFUSALS(sign, name)                     \
    QUOTH_DETAIL_REFUSAL(sign, name, any_symbolic, any_value) \
    QUOTH_DETAIL_REFUSAL(sign, name, any_host, any_symbolic)

#define QUOTH_DETAIL_BINARY(sign, tag_name, name) \
    QUOTH_DETAIL_RULE(tag_name, name)             \
    QUOTH_DETAIL_REFUSALS(sign, name)

QUOTH_DETAIL_UNARY(+, unary_plus, convert)
QUOTH_DETAIL_UNARY(-, negate, negate)
QUOTH_DETAIL_UNARY(~, complement, bit_not)
QUOTH_DETAIL_UNARY(!, logical_not, logical_not)
QUOTH_DETAIL_BINARY(+, plus, add)
QUOTH_DETAIL_BINARY(-, minus, subtract)
QUOTH_DETAIL_BINARY(*, multiplies, multiply)
QUOTH_DETAIL_BINARY(&, bitwise_and, bit_and)
QUOTH_DETAIL_BINARY(|, bitwise_or, bit_or)
QUOTH_DETAIL_BINARY(^, bitwise_xor, bit_xor)
QUOTH_DETAIL_BINARY(<<, shift_left, shift_left)
QUOTH_DETAIL_BINARY(>>, shift_right, shift_right)
QUOTH_DETAIL_BINARY(==, equal_to, equal)
QUOTH_DETAIL_BINARY(!=, not_equal_to, not_equal)
QUOTH_DETAIL_BINARY(<, less, less)
QUOTH_DETAIL_BINARY(<=, less_equal, less_equal)
QUOTH_DETAIL_BINARY(>, greater, greater)
QUOTH_DETAIL_BINARY(>=, greater_equal, greater_equal)
QUOTH_DETAIL_REFUSALS(/, divide)
QUOTH_DETAIL_REFUSALS(%, remainder)

#undef QUOTH_DETAIL_RULE
#undef QUOTH_DETAIL_REFUSAL
#undef QUOTH_DETAIL_UNARY
#undef QUOTH_DETAIL_REFUSALS
#undef QUOTH_DETAIL_BINARY

BOOST_PROTO_DEFINE_OPERATORS(is_symbolic, domain)

}  // namespace quoth::detail::operators
