// The parameters and result of a lambda or a function.
#pragma once

#include <quoth/dsl/array.hpp>

#include <boost/hana/basic_tuple.hpp>
#include <boost/hana/type.hpp>
#include <boost/hana/unpack.hpp>

namespace quoth::detail {

template <class Result, class... Params>
struct signature_of_parts {
    using result = Result;
    static constexpr boost::hana::basic_tuple<boost::hana::basic_type<Params>...> parameters{};
};

template <class Result, class... Params>
signature_of_parts<Result, Params...> signature_from(Result (*)(Params...));
template <class Result, class Class, class... Params>
signature_of_parts<Result, Params...> signature_from(Result (Class::*)(Params...));
template <class Result, class Class, class... Params>
signature_of_parts<Result, Params...> signature_from(Result (Class::*)(Params...) const);
template <class F>
decltype(detail::signature_from(&F::operator())) signature_from(const F&);

/// A function, or a lambda with no `auto` parameter.
template <class F>
concept has_signature = requires(std::decay_t<F> f) { detail::signature_from(f); };

template <has_signature F>
using signature_t = decltype(detail::signature_from(std::declval<std::decay_t<F>>()));

/// Calls `use(hana::basic_type<Param>...)` with the parameters of `F`.
template <has_signature F, class Use>
decltype(auto) with_parameters(Use&& use) {
    return boost::hana::unpack(signature_t<F>::parameters, std::forward<Use>(use));
}

template <class P>
inline constexpr bool is_local_array = false;
template <class T, int Rank>
inline constexpr bool is_local_array<local_array<T, Rank>> = true;

}  // namespace quoth::detail
