// An algorithm's kernel is a plain function, and so can depend on nothing but its parameters. Their types say what the
// host passes for each, and what becomes of it:
//
//   In the kernel                    The host passes        It is
//   val<T>, any_val                  T, typed_value         an argument of the kernel
//   array<T>, any_array              buffer, typed_buffer   an argument of the kernel
//   reader                           a view                 fused into the kernel
//   operation                        the same               traced where the kernel calls it
//   int, bool, a plain struct        the same               fixed in the kernel
//   std::optional, a `bundle`        those of its parts     what its parts are
//
// Each also adds itself to the kernel's origin, which is therefore the whole key of the kernel in the cache.
#pragma once

#include "runtime/algorithm/input/view_source.hpp"
#include "runtime/algorithm/launch/operation.hpp"

#include <optional>
#include <tuple>

namespace quoth::detail::algorithms {

template <class P>
struct parameter {
    using given = P;
    static void bind(kernel_call& to, const P& x) { to.add_constant(x); }
    static const P& receive(const P& x, symbolic_arguments&) { return x; }
};

template <class P>
using parameter_for = parameter<std::remove_cvref_t<P>>;

/// What the host passes for a kernel's parameter of type `P`.
template <class P>
using given_t = typename parameter_for<P>::given;

template <class T>
struct parameter<val<T>> {
    using given = T;
    static void bind(kernel_call& to, const T& x) { to.add_value(erase_value(x)); }
    static val<T> receive(const T&, symbolic_arguments& from) { return val<T>(from.take()); }
};

template <>
struct parameter<any_val> {
    using given = typed_value;
    static void bind(kernel_call& to, const given& x) { to.add_value(x); }
    static any_val receive(const given& x, symbolic_arguments& from) { return {x.type, from.take()}; }
};

template <class T, int Rank>
struct parameter<array<T, Rank>> {
    using given = buffer<T, Rank>;
    static void bind(kernel_call& to, const given& x) {
        to.add_array(x.erased(), type_of<std::remove_const_t<T>>(), std::is_const_v<T> ? access::read : access::write);
    }
    static array<T, Rank> receive(const given&, symbolic_arguments& from) { return array<T, Rank>(from.take()); }
};

/// The members of a zipped buffer, and any other itself.
inline std::span<const typed_buffer> buffers_of(const typed_buffer& x) {
    return x.members.empty() ? std::span(&x, 1) : std::span(x.members);
}

template <class Array>
    requires(std::is_same_v<Array, any_array> || std::is_same_v<Array, any_const_array>)
struct parameter<Array> {
    using given = typed_buffer;
    static void bind(kernel_call& to, const given& x) {
        if (!x.members.empty()) to.add_constant(x.type);
        for (const typed_buffer& each : buffers_of(x))
            to.add_array(each.elements, each.type, std::is_same_v<Array, any_array> ? access::write : access::read);
    }
    static Array receive(const given& x, symbolic_arguments& from) {
        if (x.members.empty()) return {x.type, from.take()};
        std::vector<ref> members(x.members.size());
        for (ref& each : members) each = from.take();
        return {x.type, std::move(members)};
    }
};

template <>
struct parameter<reader> {
    using given = walked_view;
    static void bind(kernel_call& to, const given& x) { x.view.source().bind(to, x.walk); }
    static reader receive(const given& x, symbolic_arguments& from) {
        return {x.view.type(), x.view.source().receive(from, x.walk)};
    }
};

template <>
struct parameter<operation> {
    using given = operation;
    static void bind(kernel_call& to, const operation& op) { op.bind(to); }
    static const operation& receive(const operation& op, symbolic_arguments&) { return op; }
};

template <class P>
struct parameter<std::optional<P>> {
    using given = std::optional<given_t<P>>;
    static void bind(kernel_call& to, const given& x) {
        to.add_constant(x.has_value());
        if (x) parameter<P>::bind(to, *x);
    }
    static std::optional<P> receive(const given& x, symbolic_arguments& from) {
        if (!x) return std::nullopt;
        return parameter<P>::receive(*x, from);
    }
};

/// A class with `using parts = bundle<...>` is made from parameters of those types. The host passes a tuple.
template <class... Parts>
struct bundle {};

template <class Whole, class Parts>
struct bundled_parameter;

template <class Whole, class... Parts>
struct bundled_parameter<Whole, bundle<Parts...>> {
    using given = std::tuple<given_t<Parts>...>;
    static void bind(kernel_call& to, const given& x) {
        std::apply([&](const given_t<Parts>&... each) { (parameter<Parts>::bind(to, each), ...); }, x);
    }
    static Whole receive(const given& x, symbolic_arguments& from) {
        return std::apply(
            [&](const given_t<Parts>&... each) { return Whole{parameter<Parts>::receive(each, from)...}; }, x);
    }
};

template <class Whole>
    requires requires { typename Whole::parts; }
struct parameter<Whole> : bundled_parameter<Whole, typename Whole::parts> {};

}  // namespace quoth::detail::algorithms
