#include "runtime/algorithm/launch/operation.hpp"

namespace quoth::detail::algorithms {

operation operation::plus() {
    operation sum([](const any_val& a, const any_val& b) { return cast(a + b, a.type()); }, order::commutes);
    sum.known_ = known_function::plus;
    return sum;
}

operation operation::less() {
    operation order([](const any_val& a, const any_val& b) { return any_val(a < b); });
    order.known_ = known_function::less;
    return order;
}

operation operation::equal() {
    return operation([](const any_val& a, const any_val& b) { return any_val(a == b); });
}

void operation::bind(kernel_call& to) const {
    to.add_constant(rule_);
    to.add_constant(rule_around_);
    to.add_constant(commutes_);
    to.add_constant(known_);
    if (users_ != nullptr) to.add_function(*users_);
    if (inner_ != nullptr) inner_->bind(to);
}

any_val operation::operator()(const any_val& a, const any_val& b) const {
    if (rule_ != nullptr) return rule_(a, b);
    if (rule_around_ != nullptr) return rule_around_(*inner_, a, b);
    return call_users({a, b});
}

val<bool> operation::sorts_before(const any_val& a, const any_val& b) const {
    const bool is_standard = known_ == known_function::less || known_ == known_function::greater;
    if (!is_standard || !b.type()->is_real()) return cast<bool>((*this)(a, b));
    const val<bool> unless_nan = known_ == known_function::less ? !(b <= a) : !(a <= b);
    return a.type()->is_real() ? val<bool>(unless_nan & !isnan(a)) : unless_nan;
}

any_val operation::call_users(std::initializer_list<any_val> arguments) const {
    std::vector<ref> converted;
    for (const any_val& each : arguments)
        converted.push_back(cast(each, users_->parameters[converted.size()].type).handle());
    return {users_->result, users_->call(users_->object, converted.data())};
}

}  // namespace quoth::detail::algorithms
