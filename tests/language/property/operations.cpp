// Each operator is written once, generically, and instantiated for native operands and for symbolic ones.
#include "machines.hpp"

// Mixing types is the point.
// NOLINTBEGIN(bugprone-signed-char-misuse)
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wfloat-conversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#pragma GCC diagnostic ignored "-Wsign-compare"
#pragma GCC diagnostic ignored "-Wbool-operation"
#if !defined(__clang__)
#pragma GCC diagnostic ignored "-Wbool-compare"
#pragma GCC diagnostic ignored "-Wint-in-bool-context"
#endif

namespace property {
namespace {

using form = operation::form;

/// The way in which an operator can be undefined.
enum class risk { none, sum, difference, product, division, shift };

template <risk Risk, class A, class B>
void require_defined(A a, B b) {
    using common = decltype(a + b);
    constexpr bool overflows = std::is_integral_v<common> && std::is_signed_v<common>;
    const common x = a, y = b;
    [[maybe_unused]] common result{};
    bool wrong = false;
    if constexpr (Risk == risk::shift)
        wrong = static_cast<std::uint64_t>(b) >= 8 * sizeof(+a);
    else if constexpr (Risk == risk::division)
        wrong = y == 0 || (overflows && x == std::numeric_limits<common>::min() && y == static_cast<common>(-1));
    else if constexpr (overflows && Risk == risk::sum)
        wrong = __builtin_add_overflow(x, y, &result);
    else if constexpr (overflows && Risk == risk::difference)
        wrong = __builtin_sub_overflow(x, y, &result);
    else if constexpr (overflows && Risk == risk::product)
        wrong = __builtin_mul_overflow(x, y, &result);
    if (wrong) throw not_defined{};
}

template <class To, class From>
void require_convertible(From x) {
    if constexpr (!std::is_integral_v<From> && std::is_integral_v<To> && !std::is_same_v<To, bool>) {
        const double whole = std::trunc(x), limit = std::ldexp(1.0, std::numeric_limits<To>::digits);
        if (!(whole < limit && whole >= (std::is_signed_v<To> ? -limit : 0))) throw not_defined{};
    }
}

// clang-format off
#define OPERATOR(name, sign, how_risky, whole_only)                              \
    struct name {                                                                \
        static constexpr risk danger = risk::how_risky;                          \
        static constexpr bool integers = whole_only;                             \
        [[maybe_unused]] static constexpr bool compounds = false;                \
        static auto apply(const auto& a, const auto& b) { return a sign b; }     \
    };
#define COMPOUND(name, sign, how_risky, whole_only)                              \
    OPERATOR(name, sign, how_risky, whole_only)                                  \
    struct name##_into : name {                                                  \
        static constexpr bool compounds = true;                                  \
        static auto update(auto& a, const auto& b) { return a sign##= b; }       \
    };
OPERATOR(equal, ==, none, false)
OPERATOR(unequal, !=, none, false)
OPERATOR(below, <, none, false)
OPERATOR(at_most, <=, none, false)
OPERATOR(above, >, none, false)
OPERATOR(at_least, >=, none, false)
COMPOUND(add, +, sum, false)
COMPOUND(subtract, -, difference, false)
COMPOUND(multiply, *, product, false)
COMPOUND(divide, /, division, false)
COMPOUND(modulo, %, division, true)
COMPOUND(mask, &, none, true)
COMPOUND(merge, |, none, true)
COMPOUND(flip, ^, none, true)
COMPOUND(shift_up, <<, shift, true)
COMPOUND(shift_down, >>, shift, true)
// clang-format on

std::vector<operation> all;

template <class... Operands, class Native, class Traced>
void list(form is, Native native, Traced traced) {
    all.push_back(operation_of<Operands...>(is, native, traced));
}

template <class Op, class A, class B>
void list_binary() {
    list<A, B>(
        Op::danger == risk::shift ? form::shift : form::plain,
        [](native_machine& m, const node* x) {
            const A a = m.value<A>(x[0]);
            const B b = m.value<B>(x[1]);
            require_defined<Op::danger>(a, b);
            return Op::apply(a, b);
        },
        [](tracing_machine& m, const node* x) {
            const val<A> a = m.value<A>(x[0]);
            return Op::apply(a, m.value<B>(x[1]));
        });
}

template <class Op, class A, class B>
void list_compound() {
    list<A, B>(
        Op::danger == risk::shift ? form::shift_update : form::update,
        [](native_machine& m, const node* x) {
            const B b = m.value<B>(x[1]);
            A& a = m.place<A>(x[0]);
            require_defined<Op::danger>(a, b);
            require_convertible<A>(Op::apply(a, b));
            return Op::update(a, b);
        },
        [](tracing_machine& m, const node* x) {
            const val<B> b = m.value<B>(x[1]);
            return Op::update(m.place<A>(x[0]), b);
        });
}

template <class A, class B>
void list_conversions() {
    list<B>(
        form::plain,
        [](native_machine& m, const node* x) {
            const B b = m.value<B>(x[0]);
            require_convertible<A>(b);
            return static_cast<A>(b);
        },
        [](tracing_machine& m, const node* x) { return cast<A>(m.value<B>(x[0])); });
    if constexpr (std::is_same_v<A, B> || (id_of<A> + id_of<B>) % 3 == 0)
        list<A, B>(
            form::assignment,
            [](native_machine& m, const node* x) {
                const B b = m.value<B>(x[1]);
                require_convertible<A>(b);
                return m.place<A>(x[0]) = b;
            },
            [](tracing_machine& m, const node* x) {
                const val<B> b = m.value<B>(x[1]);
                return val<A>(m.place<A>(x[0]) = b);
            });
}

// An operand is traced bare, as a user would write it, unless `cond` may refuse it for its effects.
template <class A, class B>
void list_conditionals() {
    list<bool, A, B>(
        form::plain,
        [](native_machine& m, const node* x) { return m.value<bool>(x[0]) ? m.value<A>(x[1]) : m.value<B>(x[2]); },
        [](tracing_machine& m, const node* x) {
            if (!x[0].writes() && !x[1].writes() && !x[2].writes())
                return cond(m.value<bool>(x[0]), m.value<A>(x[1]), m.value<B>(x[2]));
            return cond(
                m.value<bool>(x[0]), [&] { return m.value<A>(x[1]); }, [&] { return m.value<B>(x[2]); });
        });
    list<A, B>(
        form::plain, [](native_machine& m, const node* x) { return m.value<A>(x[0]) && m.value<B>(x[1]); },
        [](tracing_machine& m, const node* x) { return m.value<A>(x[0]) && m.value<B>(x[1]); });
    list<A, B>(
        form::plain, [](native_machine& m, const node* x) { return m.value<A>(x[0]) || m.value<B>(x[1]); },
        [](tracing_machine& m, const node* x) { return m.value<A>(x[0]) || m.value<B>(x[1]); });
}

template <class A>
void list_unary() {
    const auto same_for_both = [](auto generic) { list<A>(form::plain, generic, generic); };
    same_for_both([](auto& m, const node* x) { return !m.template value<A>(x[0]); });
    same_for_both([](auto& m, const node* x) { return +m.template value<A>(x[0]); });
    if constexpr (std::is_integral_v<A>)
        same_for_both([](auto& m, const node* x) { return ~m.template value<A>(x[0]); });
    list<A>(
        form::plain,
        [](native_machine& m, const node* x) {
            const A a = m.value<A>(x[0]);
            require_defined<risk::difference>(0, a);
            return -a;
        },
        [](tracing_machine& m, const node* x) { return -m.value<A>(x[0]); });
    if constexpr (!std::is_same_v<A, bool>) {
        list<A>(
            form::update,
            [](native_machine& m, const node* x) {
                A& a = m.place<A>(x[0]);
                require_defined<risk::sum>(a, 1);
                return a++;
            },
            [](tracing_machine& m, const node* x) { return m.place<A>(x[0])++; });
        list<A>(
            form::update,
            [](native_machine& m, const node* x) {
                A& a = m.place<A>(x[0]);
                require_defined<risk::difference>(a, 1);
                return --a;
            },
            [](tracing_machine& m, const node* x) { return --m.place<A>(x[0]); });
    }
}

// All 169 pairs of types for each operator would take minutes to compile. So each operator takes every few pairs,
// from a start of its own, and each pair meets several operators.
template <std::size_t Pair>
struct pair_of_types {
    using A = std::variant_alternative_t<Pair / scalar_types, scalar>;
    using B = std::variant_alternative_t<Pair % scalar_types, scalar>;
    template <class Op>
    static constexpr bool takes = !Op::integers || (std::is_integral_v<A> && std::is_integral_v<B>);

    template <std::size_t Turn, class Op, class... Rest>
    static void binary() {
        if constexpr (takes<Op> && (Pair + Turn) % 7 == 0) list_binary<Op, A, B>();
        if constexpr (Op::compounds && takes<Op> && (Pair + Turn) % 13 == 0) list_compound<Op, A, B>();
        if constexpr (sizeof...(Rest) > 0) binary<Turn + 1, Rest...>();
    }

    static void list_all() {
        binary<0, equal, add_into, shift_up_into, below, subtract_into, mask_into, at_most, multiply_into, modulo_into,
               unequal, divide_into, merge_into, above, shift_down_into, at_least, flip_into>();
        list_conversions<A, B>();
        // C++ has no `?:` between a class and a number that convert to each other.
        if constexpr (Pair % 8 == 0 && (std::is_same_v<A, B> || (std::is_arithmetic_v<A> && std::is_arithmetic_v<B>)))
            list_conditionals<A, B>();
        if constexpr (std::is_same_v<A, B>) list_unary<A>();
    }
};

}  // namespace

const std::vector<operation>& operations() {
    if (all.empty())
        []<std::size_t... Pair>(std::index_sequence<Pair...>) {
            (pair_of_types<Pair>::list_all(), ...);
        }(std::make_index_sequence<scalar_types * scalar_types>{});
    return all;
}

}  // namespace property
// NOLINTEND(bugprone-signed-char-misuse)
