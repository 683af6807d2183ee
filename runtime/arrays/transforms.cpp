// Fourier transforms over any axes, as transforms of rows between views.
#include "runtime/arrays/building.hpp"

#include <quoth/dsl/detail/any_values.hpp>

#include <fmt/format.h>

namespace quoth::detail::arrays {
namespace {

std::vector<std::size_t> transformed_axes(const dims& shape, std::span<const int> axes, const char* call,
                                          location where) {
    if (axes.empty()) refuse(call, "it is given no axis", where, "List the axes to transform, such as {0, 1}.");
    std::vector<std::size_t> all;
    for (const int each : axes)
        if (shape[all.emplace_back(axis_of(shape, each, call, where))] == 0)
            refuse(call, fmt::format("axis {} of an array of {} is empty", all.back(), describe(shape)), where,
                   "Transform at least one element.");
    return all;
}

any_expression transform_along(delegated::work way, any_expression from, std::size_t axis, location where) {
    const std::size_t last = from->shape.size() - 1;
    any_expression rows = with_axes_swapped(std::move(from), axis, last, where);
    const dims shape = rows->shape;
    return with_axes_swapped(add_view(shape, delegated{way, last, axis != last}, std::move(rows), where), axis, last,
                             where);
}

any_expression conjugate(any_expression z, location where) {
    const auto negate_imaginary = [](const void* type, const ref* arguments) {
        const any_val x(static_cast<ir::type_ref>(type), arguments[0]);
        const ref negated = record_unary(ir::op::negate, x.second().as_operand());
        return record_composition(x.type(), {x.first().as_operand(), {x.type()->part(1), negated}});
    };
    return call({.object = z->type, .call = negate_imaginary, .result = z->type, .is_fixed = true}, {&z, 1}, where);
}

/// All `length` points of a real signal's spectrum, from the first few. Any that are missing are zeros.
any_expression whole_spectrum(any_expression half, std::size_t axis, std::int64_t length, location where) {
    dims missing = half->shape;
    missing[axis] = std::max<std::int64_t>(length / 2 + 1 - missing[axis], 0);
    const any_expression zeros =
        add_source(half->type, missing, nothing_reduced{reduction::sum, half->type}, half->owner, where);
    any_expression given[] = {cut_along(std::move(half), axis, cut(0, length / 2 + 1), where), zeros};
    const auto along = static_cast<std::int64_t>(axis);
    const any_expression first = concatenate(along, given, where);
    any_expression both[] = {first, conjugate(cut_along(first, axis, cut((length - 1) / 2, 0, -1), where), where)};
    return concatenate(along, both, where);
}

}  // namespace

any_expression spectrum(algorithms::direction way, any_expression from, std::span<const int> axes, location where) {
    const bool forward = way == algorithms::direction::forward;
    const std::vector<std::size_t> all = transformed_axes(from->shape, axes, forward ? "fft" : "ifft", where);
    for (auto axis = all.rbegin(); axis != all.rend(); ++axis)
        from = transform_along(forward ? delegated::work::transform : delegated::work::inverse_transform,
                               std::move(from), *axis, where);
    return from;
}

any_expression half_spectrum(any_expression from, std::span<const int> axes, location where) {
    const std::size_t last = transformed_axes(from->shape, axes, "rfft", where).back();
    const cut first_half(0, from->shape[last] / 2 + 1);
    from =
        cut_along(transform_along(delegated::work::transform, std::move(from), last, where), last, first_half, where);
    if (axes.size() == 1) return from;
    return spectrum(algorithms::direction::forward, std::move(from), axes.first(axes.size() - 1), where);
}

any_expression from_half_spectrum(any_expression from, std::span<const int> axes, std::optional<std::int64_t> length,
                                  location where) {
    const std::size_t last = transformed_axes(from->shape, axes, "irfft", where).back();
    const std::int64_t n = length.value_or(2 * (from->shape[last] - 1));
    if (n < 1)
        refuse("irfft", fmt::format("an array of {} is to give a signal of {} elements", describe(from->shape), n),
               where, "Pass the signal's length, which is at least 1.");
    if (axes.size() > 1)
        from = spectrum(algorithms::direction::inverse, std::move(from), axes.first(axes.size() - 1), where);
    const ir::type_ref real = from->type->part(0);
    from = whole_spectrum(std::move(from), last, n, where);
    return member_of(transform_along(delegated::work::inverse_transform, std::move(from), last, where), 0, real, where);
}

}  // namespace quoth::detail::arrays
