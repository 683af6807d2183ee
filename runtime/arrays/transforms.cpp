// Fourier transforms over any axes, one after another.
#include "runtime/arrays/building.hpp"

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

/// The first `count` points along an axis. Any that are missing are zeros.
any_expression with_points(any_expression from, std::size_t axis, std::int64_t count, location where) {
    dims missing = from->shape;
    missing[axis] = count - missing[axis];
    if (missing[axis] == 0) return from;
    if (missing[axis] < 0) return cut_along(std::move(from), axis, cut(0, count), where);
    any_expression zeros =
        add_source(from->type, missing, nothing_reduced{reduction::sum, from->type}, from->owner, where);
    any_expression both[] = {std::move(from), std::move(zeros)};
    return concatenate(static_cast<std::int64_t>(axis), both, where);
}

}  // namespace

any_expression spectrum(algorithms::direction way, any_expression from, std::span<const int> axes, location where) {
    const bool forward = way == algorithms::direction::forward;
    const std::vector<std::size_t> all = transformed_axes(from->shape, axes, forward ? "fft" : "ifft", where);
    const dims shape = from->shape;
    for (auto axis = all.rbegin(); axis != all.rend(); ++axis)
        from = add_view(shape, delegated{forward ? delegated::work::fft : delegated::work::ifft, *axis},
                        std::move(from), where);
    return from;
}

any_expression half_spectrum(any_expression from, ir::type_ref complex, std::span<const int> axes, location where) {
    const std::size_t last = transformed_axes(from->shape, axes, "rfft", where).back();
    dims shape = from->shape;
    shape[last] = shape[last] / 2 + 1;
    from = add_node(complex, shape, delegated{delegated::work::rfft, last}, {&from, 1}, where);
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
    dims shape = from->shape;
    shape[last] = n;
    from = with_points(std::move(from), last, n / 2 + 1, where);
    return add_node(real, shape, delegated{delegated::work::irfft, last}, {&from, 1}, where);
}

}  // namespace quoth::detail::arrays
