#pragma once

#include "runtime/algorithm/launch/kernel_call.hpp"

#include <quoth/dsl/detail/any_values.hpp>

namespace quoth::detail::algorithms {

/// A function that an algorithm's kernel calls: the user's, or one of the library's own. Those are plain functions,
/// which capture nothing, so their addresses say what they do.
class operation {
public:
    using rule = any_val (*)(const any_val& a, const any_val& b);
    using rule_around = any_val (*)(const operation& inner, const any_val& a, const any_val& b);
    enum class order { matters, commutes };

    /// It refers to `users`.
    explicit operation(const any_function& users) : users_(&users), commutes_(users.commutes), known_(users.known) {}
    explicit operation(rule own, order of_operands = order::matters)
        : rule_(own), commutes_(of_operands == order::commutes) {}
    /// It refers to `inner`.
    operation(rule_around own, const operation& inner, order of_operands = order::matters)
        : rule_around_(own), inner_(&inner), commutes_(of_operands == order::commutes) {}
    /// `+` on numbers of one type.
    static operation plus();
    /// `<` and `==` on numbers.
    static operation less();
    static operation equal();

    [[nodiscard]] bool commutes() const { return commutes_; }
    [[nodiscard]] known_function known() const { return known_; }
    void bind(kernel_call& to) const;

    any_val operator()(const any_val& a, const any_val& b) const;
    /// Whether `a` comes before `b` by this comparator. Under the standard ones, NaNs come last.
    [[nodiscard]] val<bool> sorts_before(const any_val& a, const any_val& b) const;
    // Only a user's function takes one argument, or three.
    any_val operator()(const any_val& x) const { return call_users({x}); }
    any_val operator()(const any_val& a, const any_val& b, const any_val& c) const { return call_users({a, b, c}); }

private:
    [[nodiscard]] any_val call_users(std::initializer_list<any_val> arguments) const;

    const any_function* users_ = nullptr;
    rule rule_ = nullptr;
    rule_around rule_around_ = nullptr;
    const operation* inner_ = nullptr;
    bool commutes_ = false;
    known_function known_ = known_function::none;
};

}  // namespace quoth::detail::algorithms
