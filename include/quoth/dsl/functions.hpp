#pragma once

#include <quoth/dsl/detail/passing.hpp>
#include <quoth/dsl/detail/signature.hpp>

#include <string>

namespace quoth {
namespace detail {

struct function_identity {
    const void* object;  ///< The `traced_function`.
    const void* type;    ///< The same for all with one type of body.
};

/// Traces `body` on a `ref` for each argument, keeps it as a function unless an equal one exists, and calls that.
ref record_call(const std::string& name, function_identity identity, std::span<const call_argument> arguments,
                ir::type_ref result, callback<ref(const ref*)> body);
ref record_import(const std::string& name, const std::string& source, std::span<const call_argument> arguments,
                  ir::type_ref result);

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
using deduced_parameter_t =
    std::conditional_t<symbolic<X>, val<value_t<X>>,
                       std::conditional_t<lifted<X>, const std::remove_cvref_t<X>, std::remove_cvref_t<X>>>;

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
        [[maybe_unused]] constexpr bool changes = (detail::mutable_reference<Params> || ...);
        std::vector<detail::call_argument> arguments;
        [[maybe_unused]] const std::array<std::size_t, sizeof...(Xs)> first{
            detail::pass<Params, changes>(arguments, std::forward<Xs>(xs))...};
        const auto trace = [&]([[maybe_unused]] const detail::ref* at) {
            const auto run = [&](auto&&... received) {
                detail::ref returned;
                if constexpr (std::is_void_v<result>)
                    body_(detail::as_declared<Params>(received)...);
                else
                    returned = detail::converted<value_t<result>>(body_(detail::as_declared<Params>(received)...));
                (detail::check_received<Params>(at + first[I], received), ...);
                return returned;
            };
            return run(detail::receive<Params, changes>(at + first[I], xs)...);
        };
        static char of_this_type = 0;
        return detail::returned_t<result>(
            detail::record_call(name_, {this, &of_this_type}, arguments, detail::result_type_of<result>(), trace));
    }

    std::string name_;
    Body body_;
};

/// A function that is printed once and called, where a plain lambda would be inlined. Its parameters may be `val<T>`,
/// `var<T>&`, arrays of any address space, textures, bundles, instances of templates over `var`s, or host values, which
/// specialise it. It may return nothing.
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
        const std::array<detail::call_argument, sizeof...(Xs)> arguments{
            detail::pass_one<Params>(std::forward<Xs>(xs))...};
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
