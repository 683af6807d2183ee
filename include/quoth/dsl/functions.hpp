#pragma once

#include <quoth/dsl/detail/signature.hpp>

#include <optional>
#include <string>

namespace quoth {
namespace detail {

struct call_argument {
    /// A `const_place` is a variable behind a const reference, which is copied unless the call may change it.
    enum class passing { value, place, const_place, array, host } how = passing::host;
    operand given{};
    bool read_only = false;
    /// Those of a host value, if they are all that it is.
    std::optional<std::span<const std::byte>> bytes{};
};

struct function_identity {
    const void* object;  ///< The `traced_function`.
    const void* type;    ///< The same for all with one type of body.
};

/// Traces `body` on a `ref` for each argument, keeps it as a function unless an equal one exists, and calls that.
ref record_call(const std::string& name, function_identity identity, std::span<const call_argument> arguments,
                ir::type_ref result, callback<ref(const ref*)> body);
/// Refuses a function that has left a handle on another array than `given` in a reference to its caller's.
void require_same_array(ref given, ref now);
ref record_import(const std::string& name, const std::string& source, std::span<const call_argument> arguments,
                  ir::type_ref result);

template <class Param, class X>
call_argument pass(X&& x) {
    using plain = std::remove_cvref_t<Param>;
    using passing = call_argument::passing;
    if constexpr (array_like<plain>) {
        using traits = array_traits<plain>;
        const plain& converted_array = x;
        return {passing::array, {type_of<typename traits::element>(), converted_array.handle()}, traits::read_only};
    } else if constexpr (!symbolic<plain>) {
        if constexpr (scalar<std::remove_cvref_t<X>>) return {.bytes = std::as_bytes(std::span(&x, 1))};
        if constexpr (range_rank<plain> != 0) return {.bytes = std::span<const std::byte>()};
        return {};
    } else if constexpr (std::is_same_v<Param, var<value_t<plain>>&>) {
        static_assert(symbolic_of<X, value_t<plain>> && writable<X>(), "a var<T>& takes a variable of exactly type T");
        return {passing::place, operand_of(x)};
    } else if constexpr (std::is_reference_v<Param> && std::is_same_v<std::remove_cvref_t<X>, var<value_t<plain>>>) {
        return {passing::const_place, operand_of(x)};
    } else {
        static_assert(initialises<std::remove_cvref_t<X>, value_t<plain>>, "this argument does not suit the parameter");
        return {passing::value, {type_of<value_t<plain>>(), converted<value_t<plain>>(x)}};
    }
}

/// The object for a parameter inside the function. Host values and ranges pass through as they are.
template <class Param, class X>
decltype(auto) receive(ref at, X& x) {
    using plain = std::remove_cvref_t<Param>;
    if constexpr (array_like<plain> || (std::is_reference_v<Param> && std::is_same_v<plain, var<value_t<plain>>>))
        return plain(at);
    else if constexpr (symbolic<plain>)
        return val<value_t<plain>>(at);
    else
        return x;
}

template <class Param, class Received>
void check_received([[maybe_unused]] ref at, [[maybe_unused]] const Received& received) {
    if constexpr (array_like<std::remove_cvref_t<Param>> && std::is_reference_v<Param>)
        require_same_array(at, received.handle());
}

template <class Result>
using returned_t = std::conditional_t<std::is_void_v<Result>, void, val<value_t<Result>>>;

template <class Result>
ir::type_ref result_type_of() {
    if constexpr (std::is_void_v<Result>)
        return nullptr;
    else
        return type_of<value_t<Result>>();
}

template <class X>
using deduced_parameter_t = std::conditional_t<symbolic<X>, val<value_t<X>>, std::remove_cvref_t<X>>;

}  // namespace detail

/// What `device_function` returns: call it in a kernel.
template <class Body>
class traced_function {
public:
    /// @private
    traced_function(std::string name, Body body) : name_(std::move(name)), body_(std::move(body)) {}

    /// Calls the function, converting the arguments as C++ does.
    template <class... Xs>
    auto operator()(Xs&&... xs) const {
        const auto call_with = [&]<class... Params>(boost::hana::basic_type<Params>...) {
            static_assert(sizeof...(Params) == sizeof...(Xs), "this device_function takes another number of arguments");
            if constexpr (sizeof...(Params) == sizeof...(Xs))
                return call<Params...>(std::index_sequence_for<Xs...>{}, std::forward<Xs>(xs)...);
        };
        if constexpr (detail::has_signature<Body>)
            return detail::with_parameters<Body>(call_with);
        else
            return call_with(boost::hana::basic_type<detail::deduced_parameter_t<Xs>>{}...);
    }

private:
    template <class... Params, std::size_t... I, class... Xs>
    auto call(std::index_sequence<I...>, Xs&&... xs) const {
        using result = std::invoke_result_t<const Body&, Params...>;
        const std::array<detail::call_argument, sizeof...(Xs)> arguments{detail::pass<Params>(std::forward<Xs>(xs))...};
        const auto trace = [&]([[maybe_unused]] const detail::ref* at) {
            const auto run = [&](auto&&... received) {
                detail::ref returned;
                if constexpr (std::is_void_v<result>)
                    body_(received...);
                else
                    returned = detail::converted<value_t<result>>(body_(received...));
                (detail::check_received<Params>(at[I], received), ...);
                return returned;
            };
            return run(detail::receive<Params>(at[I], xs)...);
        };
        static char of_this_type = 0;
        return detail::returned_t<result>(
            detail::record_call(name_, {this, &of_this_type}, arguments, detail::result_type_of<result>(), trace));
    }

    std::string name_;
    Body body_;
};

/// A function that is printed once and called, where a plain lambda would be inlined. Its parameters may be `val<T>`,
/// `var<T>&`, arrays of any address space, or host values, which specialise it. It may return nothing.
template <class Body>
traced_function<Body> device_function(std::string name, Body body) {
    return {std::move(name), std::move(body)};
}

/// What `import_function` returns: call it in a kernel.
template <class Signature>
class imported_function;

/// @copydoc imported_function
template <class Result, class... Params>
class imported_function<Result(Params...)> {
    static_assert(((symbolic<Params> || detail::array_like<std::remove_cvref_t<Params>>)&&...),
                  "the parameters of an imported function are val<T>, var<T>& or arrays");

public:
    /// @private
    imported_function(std::string name, std::string source) : name_(std::move(name)), source_(std::move(source)) {}

    /// Calls the function, converting the arguments as C++ does.
    template <class... Xs>
    detail::returned_t<Result> operator()(Xs&&... xs) const {
        static_assert(sizeof...(Params) == sizeof...(Xs), "this imported function takes another number of arguments");
        const std::array<detail::call_argument, sizeof...(Xs)> arguments{detail::pass<Params>(std::forward<Xs>(xs))...};
        return detail::returned_t<Result>(
            detail::record_import(name_, source_, arguments, detail::result_type_of<Result>()));
    }

private:
    std::string name_, source_;
};

/// Calls the function `name` of existing OpenCL C, which is copied into the kernel's source. A `var<T>&` or an array is
/// passed as a pointer: `import_function<val<float>(val<float>)>("halve", "float halve(float x) { return x / 2; }")`.
template <class Signature>
imported_function<Signature> import_function(std::string name, std::string source) {
    return {std::move(name), std::move(source)};
}

}  // namespace quoth
