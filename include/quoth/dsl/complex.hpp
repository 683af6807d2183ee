// The functions of <complex>, on symbolic complex numbers. Their operators come with those of all other values.
#pragma once

#include <quoth/dsl/builtins.hpp>
#include <quoth/dsl/operators.hpp>
#include <quoth/dsl/parts.hpp>

namespace quoth {

/// The real part of `z`.
template <class T>
val<T> real(const val<std::complex<T>>& z) {
    return z.real();
}

/// The imaginary part of `z`.
template <class T>
val<T> imag(const val<std::complex<T>>& z) {
    return z.imag();
}

/// The conjugate of `z`.
template <class T>
val<std::complex<T>> conj(const val<std::complex<T>>& z) {
    return make<std::complex<T>>(z.real(), -z.imag());
}

/// The square of the magnitude of `z`.
template <class T>
val<T> norm(const val<std::complex<T>>& z) {
    const val<T> x = z.real(), y = z.imag();
    return x * x + y * y;
}

/// The magnitude of `z`.
template <class T>
val<T> abs(const val<std::complex<T>>& z) {
    return hypot(z.real(), z.imag());
}

/// The angle of `z`.
template <class T>
val<T> arg(const val<std::complex<T>>& z) {
    return atan2(z.imag(), z.real());
}

/// The complex number with the given magnitude and angle.
template <value_like Magnitude, std::floating_point T>
val<std::complex<T>> polar(const Magnitude& magnitude, const val<T>& angle) {
    const val<T> radius = magnitude;
    return make<std::complex<T>>(radius * cos(angle), radius * sin(angle));
}

/// e to the power `z`.
template <class T>
val<std::complex<T>> exp(const val<std::complex<T>>& z) {
    return polar(exp(z.real()), z.imag());
}

/// The principal logarithm of `z`.
template <class T>
val<std::complex<T>> log(const val<std::complex<T>>& z) {
    return make<std::complex<T>>(log(abs(z)), arg(z));
}

}  // namespace quoth
