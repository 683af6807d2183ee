#include "dsl/derivative/spelled_out.hpp"

#include "dsl/derivative/formula.hpp"

namespace quoth::detail::derivative {
namespace {

using ir::builtin;

/// `value`, with the derivative of `twin`.
formula sloped_like(formula value, formula twin) {
    return value.of(value.into->mark(ir::marking::slopes, {value.node, twin.node, value.like(1).node}));
}

/// `length` is that of `v`. Its slopes at 0 are 0, as those of `fabs` are.
formula sloped_length(formula length, formula v) {
    const formula divisor = either(length.equals(0), length.like(1), length);
    ids operands{length.node};
    for (const id lane : split(*v.into, v.node)) operands.insert(operands.end(), {lane, (v.of(lane) / divisor).node});
    return v.of(v.into->mark(ir::marking::slopes, std::move(operands)));
}

formula dot_of(formula a, formula b) {
    const ids products = split(*a.into, (a * b).node);
    formula sum = a.of(products[0]);
    for (const id each : std::span(products).subspan(1)) sum = sum + a.of(each);
    return sum;
}

formula cross_of(formula a, formula b) {
    const ids x = split(*a.into, a.node), y = split(*a.into, b.node);
    ids lanes(x.size(), ir::none);
    for (std::size_t i = 0, j = 1, k = 2; i < 3; ++i, j = k, k = (k + 1) % 3)
        lanes[i] = (a.of(x[j]) * a.of(y[k]) - a.of(x[k]) * a.of(y[j])).node;
    return a.of(pack(*a.into, a.type(), lanes));
}

id with_own_variable(ir::builder& into, ir::node call) {
    const id place = call.operands.back(), own = call.operands.back() = into.variable(into.zero(into.type_of(place)));
    const formula x{&into, call.operands[0]};
    const bool is_cosine = call.as<builtin>() == builtin::sincos;
    const formula value = x.of(into.add(std::move(call))), written = x.of(into.load(own));
    into.store(place, is_cosine ? into.mark(ir::marking::slopes, {written.node, x.node, (-value).node}) : written.node);
    return value.node;
}

}  // namespace

id spell_out(ir::builder& into, ir::node call) {
    using enum builtin;
    if (into[call.operands.back()].place) return with_own_variable(into, std::move(call));
    const auto function = call.as<builtin>();
    const formula a{&into, call.operands.front()}, b{&into, call.operands.back()}, y{&into, into.add(std::move(call))};
    switch (function) {
        case dot: return sloped_like(y, dot_of(a, b)).node;
        case cross: return sloped_like(y, cross_of(a, b)).node;
        case length:
        case fast_length: return sloped_length(y, a).node;
        case distance:
        case fast_distance: return sloped_length(y, a - b).node;
        case normalize:
        case fast_normalize: {
            const formula size =
                a.of(into.call(function == normalize ? length : fast_length, a.type()->lane(), {a.node}));
            return sloped_like(y, a / sloped_length(size, a)).node;
        }
        default: return y.node;
    }
}

}  // namespace quoth::detail::derivative
