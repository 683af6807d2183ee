// The language, on values whose types are known only at run time: for kernels that the library holds ready for any
// element type. `any_val`, `any_var` and `any_array` mean what `val`, `var` and `array` do. They mix with those and
// with host numbers under C's conversions, and the tree's builder checks what the compiler cannot.
#pragma once

#include <quoth/dsl/language.hpp>

namespace quoth {
namespace detail {

class any_val {
public:
    any_val(ir::type_ref type, ref at) : held_{type, at} {}
    /// The value that the other has now.
    any_val(const any_val& other) : any_val(other.type(), snapshot(other.handle(), other.type())) {}
    template <value_like X>
    any_val(const X& x) : any_val(type_of<value_t<X>>(), record_conversion(operand_of(x), type_of<value_t<X>>())) {}
    any_val& operator=(const any_val&) = delete;

    [[nodiscard]] ir::type_ref type() const { return held_.type; }
    [[nodiscard]] ref handle() const { return held_.symbolic; }
    [[nodiscard]] const operand& as_operand() const { return held_; }

    /// A member, or a lane.
    [[nodiscard]] any_val part(std::size_t index) const;
    [[nodiscard]] any_val first() const { return part(0); }
    [[nodiscard]] any_val second() const { return part(1); }

#define QUOTH_DETAIL_ARITHMETIC(sign, name) \
    friend any_val operator sign(const any_val& a, const any_val& b) { return apply(ir::op::name, a, b); }
#define QUOTH_DETAIL_COMPARISON(sign, name)                              \
    friend val<bool> operator sign(const any_val& a, const any_val& b) { \
        return val<bool>(apply(ir::op::name, a, b).handle());            \
    }
    QUOTH_DETAIL_ARITHMETIC(+, add)
    QUOTH_DETAIL_ARITHMETIC(-, subtract)
    QUOTH_DETAIL_ARITHMETIC(*, multiply)
    QUOTH_DETAIL_ARITHMETIC(/, divide)
    QUOTH_DETAIL_ARITHMETIC(&, bit_and)
    QUOTH_DETAIL_ARITHMETIC(|, bit_or)
    QUOTH_DETAIL_ARITHMETIC(^, bit_xor)
    QUOTH_DETAIL_ARITHMETIC(<<, shift_left)
    QUOTH_DETAIL_ARITHMETIC(>>, shift_right)
    // Of scalars.
    QUOTH_DETAIL_COMPARISON(==, equal)
    QUOTH_DETAIL_COMPARISON(!=, not_equal)
    QUOTH_DETAIL_COMPARISON(<, less)
    QUOTH_DETAIL_COMPARISON(<=, less_equal)
    QUOTH_DETAIL_COMPARISON(>, greater)
    QUOTH_DETAIL_COMPARISON(>=, greater_equal)
#undef QUOTH_DETAIL_ARITHMETIC
#undef QUOTH_DETAIL_COMPARISON
    any_val operator~() const;
    any_val operator-() const;

private:
    static any_val apply(ir::op kind, const any_val& a, const any_val& b);

    operand held_;
};

/// An integer between square brackets, with its line.
struct any_index {
    template <std::convertible_to<any_val> X>
    any_index(const X& x, location at = location::current()) : value(x), where(at) {}
    any_val value;
    location where;
};

/// What `a[i]` gives: the element's value at that point, which can be assigned to until it is given a name.
class any_element : public any_val {
public:
    any_element(ir::type_ref type, ref at) : any_val(type, at) {}
    /// A tuple whose members lie apart.
    any_element(ir::type_ref tuple, std::vector<operand> members);

    // NOLINTBEGIN(*-unconventional-assign-operator)
    void operator=(any_val x) &&;
    void operator=(const any_element& x) && { std::move(*this) = any_val(x); }
    // NOLINTEND(*-unconventional-assign-operator)
    void operator+=(any_val x) &&;

private:
    std::vector<operand> members_;
};

class any_var : public any_val {
public:
    /// Starts as zero.
    explicit any_var(ir::type_ref type) : any_val(type, record_variable(type)) {}
    /// Has the type of its first value.
    any_var(const any_val& x) : any_val(x.type(), record_variable(x.as_operand())) {}
    any_var(const any_var& other) : any_var(static_cast<const any_val&>(other)) {}

    /// Stores a value, converted.
    any_var& operator=(const any_val& x);
    any_var& operator=(const any_var& x) { return *this = static_cast<const any_val&>(x); }
    void operator+=(const any_val& x);
    /// A lane of a vector.
    any_element operator[](const any_index& lane);
};

class any_const_array {
public:
    any_const_array(ir::type_ref element, ref at) : element_(element), at_(at) {}
    /// Tuples, with an array for each member.
    any_const_array(ir::type_ref tuple, std::vector<ref> members)
        : element_(tuple), at_(members.front()), members_(std::move(members)) {}

    [[nodiscard]] ir::type_ref type() const { return element_; }
    [[nodiscard]] val<std::int64_t> size() const;

    [[nodiscard]] ref handle() const { return at_; }

    any_val operator[](const any_index& i) const { return element(i); }

protected:
    [[nodiscard]] any_element element(const any_index& i) const;
    [[nodiscard]] any_element element(callback<ref(ref array)> within) const;

private:
    ir::type_ref element_;
    ref at_;
    std::vector<ref> members_;
};

class any_array : public any_const_array {
public:
    using any_const_array::any_const_array;

    any_element operator[](const any_index& i) const { return element(i); }
    any_element operator[](const _1D& r) const;
    any_element operator()(const any_index& row, const any_index& col) const;

    /// The same bytes, as a flat array of another type.
    [[nodiscard]] any_array as(ir::type_ref element) const { return {element, record_view(handle(), element, {})}; }
    template <class T>
    [[nodiscard]] array<T> as() const {
        return array<T>(as(type_of<T>()).handle());
    }
};

/// An array that a kernel declares, with a size for each of its one or two dimensions.
template <ir::space Space>
class any_declared_array : public any_array {
public:
    any_declared_array(ir::type_ref element, whole_number size)
        : any_array(element, record_array(Space, element, {size})) {}
    any_declared_array(ir::type_ref element, whole_number rows, whole_number cols)
        : any_array(element, record_array(Space, element, {rows, cols})) {}
};
using any_local_array = any_declared_array<ir::space::local>;
using any_private_array = any_declared_array<ir::space::private_>;

/// A function of two values that lives as long as the call that it is passed to.
using any_operator = callback<any_val(const any_val&, const any_val&)>;

/// The type of a `std::pair` of these.
ir::type_ref pair_type(ir::type_ref first, ir::type_ref second);
any_val pair_of(const any_val& first, const any_val& second);
/// A vector, a complex number or a struct, from each of its parts in order.
any_val composed(ir::type_ref type, callback<any_val(int)> part);
any_val zero_of(ir::type_ref type);

/// An `any_val`, or a lambda that returns one.
template <class X>
concept untyped_side = std::derived_from<std::remove_cvref_t<decltype(force(std::declval<const X&>()))>, any_val>;

template <untyped_side X>
std::vector<ref> untyped_traced_part(const X& side) {
    if constexpr (deferred<X>)
        return {};
    else
        return {side.handle()};
}

/// `x` as a node of its own, which is what the recorder takes from a callback.
inline ref read_whole(const any_val& x) { return record_conversion(x.as_operand(), x.type()); }

/// The type of the node that a `record_` function has just returned.
ir::type_ref recorded_type(ref result);

}  // namespace detail

// These overload the language's own functions, so they share their namespace.
/// @cond

detail::any_val cast(const detail::any_val& x, detail::ir::type_ref to);
detail::any_val bit_cast(const detail::any_val& x, detail::ir::type_ref to);
template <class T>
val<T> cast(const detail::any_val& x) {
    return val<T>(cast(x, detail::type_of<T>()).handle());
}

/// Both sides have one type.
template <class X, class Y>
    requires(detail::untyped_side<X> && detail::untyped_side<Y>)
detail::any_val cond(detail::condition c, const X& x, const Y& y, detail::mark start = detail::here()) {
    const auto first = [&] { return detail::read_whole(detail::force(x)); };
    const auto second = [&] { return detail::read_whole(detail::force(y)); };
    const detail::ref chosen =
        detail::record_choice(c, start, {detail::untyped_traced_part(x), !detail::deferred<X>, first},
                              {detail::untyped_traced_part(y), !detail::deferred<Y>, second});
    return {detail::recorded_type(chosen), chosen};
}

val<bool> isnan(const detail::any_val& x);
/// Of vectors, by a mask of signed integers as wide as their lanes.
detail::any_val select(const detail::any_val& if_clear, const detail::any_val& if_set, const detail::any_val& mask);
detail::any_val swizzle(const detail::any_val& vector, std::initializer_list<int> lanes);
void atomic_add(detail::any_element&& target, const detail::any_val& x);

detail::any_val subgroup_shuffle(const detail::any_val& x, detail::located_index lane);
detail::any_val subgroup_shuffle_up(const detail::any_val& x, detail::located_index distance);
detail::any_val subgroup_inclusive_scan(const detail::any_val& x, detail::any_operator op);
detail::any_val group_inclusive_scan(const detail::any_val& x, detail::any_operator op);
detail::any_val group_reduce(const detail::any_val& x, detail::any_operator op);

/// @endcond
}  // namespace quoth
