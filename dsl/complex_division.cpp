// Smith's method, with the scaling of Baudin and Smith (2012), and the infinities of Annex G of C.
#include "dsl/recorder.hpp"

#include <quoth/dsl/builtins.hpp>
#include <quoth/dsl/control.hpp>
#include <quoth/dsl/functions.hpp>
#include <quoth/dsl/operators.hpp>
#include <quoth/dsl/parts.hpp>

namespace quoth::detail {
namespace {

template <class T>
struct complex_division {
    using limits = std::numeric_limits<T>;
    using complex = std::complex<T>;

    /// A power of two that keeps a sum of the parts from overflowing, and their products from losing digits.
    static val<T> scale_for(const val<complex>& z) {
        const T small = 2 * limits::min() / limits::epsilon(), boost = 2 / (limits::epsilon() * limits::epsilon());
        const val<T> size = fmax(fabs(z.real()), fabs(z.imag()));
        return cond(size >= limits::max() / 2, T{0.5}, cond(size <= small, boost, T{1}));
    }

    static val<complex> by_smith(const val<complex>& x, const val<complex>& y) {
        const val<bool> flat = fabs(y.real()) >= fabs(y.imag());
        const val<T> major = cond(flat, y.real(), y.imag()), minor = cond(flat, y.imag(), y.real());
        const val<T> first = cond(flat, x.real(), x.imag()), second = cond(flat, x.imag(), x.real());
        const val<T> ratio = minor / major, scale = major + minor * ratio;
        // A ratio that has underflowed may still matter beside a large part.
        const val<bool> is_lost = fabs(ratio) < limits::min() && minor != T{0};
        const auto times_ratio = [&](const val<T>& part) {
            return cond(is_lost, minor * (part / major), part * ratio);
        };
        const val<T> along = first + times_ratio(second), across = second - times_ratio(first);
        const val<T> real = along / scale;
        return make<complex>(real, cond(flat, across, -across) / scale);
    }

    /// For a quotient whose parts both came out as NaN.
    static void return_if_infinite_or_zero(const val<complex>& x, const val<complex>& y) {
        const auto is_infinite = [](const val<complex>& z) { return isinf(z.real()) || isinf(z.imag()); };
        const auto is_finite = [](const val<complex>& z) { return isfinite(z.real()) && isfinite(z.imag()); };
        const auto direction = [](const val<complex>& z) {
            const val<T> real = copysign(cast<T>(isinf(z.real())), z.real());
            return make<complex>(real, copysign(cast<T>(isinf(z.imag())), z.imag()));
        };
        const val<complex> mirrored = make<complex>(y.real(), -y.imag());
        if_(y == complex(), [&] { return_(x * copysign(limits::infinity(), y.real())); });
        if_(is_infinite(x) && is_finite(y), [&] { return_(direction(x) * mirrored * limits::infinity()); });
        if_(is_infinite(y) && is_finite(x), [&] { return_(x * T{0.5} * direction(mirrored) * T{0}); });
    }

    static val<complex> quotient(val<complex> x, val<complex> y) {
        const val<T> x_scale = scale_for(x), y_scale = scale_for(y);
        const val<complex> scaled = by_smith(x * x_scale, y * y_scale);
        if_(isnan(scaled.real()) && isnan(scaled.imag()), [&] { return_if_infinite_or_zero(x, y); });
        return scaled * (y_scale / x_scale);
    }

    static ir::id record(recorder& into, ir::id x, ir::id y) {
        const auto divide = device_function("complex_quotient", &quotient);
        return into.read(operand_of(divide(val<complex>(into.value(x)), val<complex>(into.value(y)))));
    }
};

}  // namespace

ir::id complex_quotient(recorder& into, ir::id left, ir::id right) {
    return into.type_of(left) == type_of<std::complex<float>>() ? complex_division<float>::record(into, left, right)
                                                                : complex_division<double>::record(into, left, right);
}

}  // namespace quoth::detail
