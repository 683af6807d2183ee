// Joins the language to codegen.
#pragma once

#include <quoth/dsl/detail/lasting_ptr.hpp>
#include <quoth/dsl/detail/trace.hpp>

#include <vector>

namespace quoth {
namespace detail {

namespace codegen {
struct analysed_kernel;
}

/// A quotation without its types.
class any_quotation {
public:
    /// @private
    explicit any_quotation(std::shared_ptr<ir::tree> traced);

    /// The kernel as plain, portable OpenCL C 1.2. It needs no device.
    [[nodiscard]] std::string source() const;
    /// The name that it was given.
    [[nodiscard]] const std::string& name() const;
    /// @private
    [[nodiscard]] const std::shared_ptr<const codegen::analysed_kernel>& kernel() const { return kernel_; }

private:
    lasting_ptr<const codegen::analysed_kernel> kernel_;
};

}  // namespace detail

/// A kernel that has been traced, typed by the parameters of its lambda. It is immutable, and cheap to copy.
template <class Range, class... Params>
class quotation : public detail::any_quotation {
public:
    using any_quotation::any_quotation;
};

/// Runs `body` once, on symbolic values, and returns what it did as a kernel. Its parameters are a range (`_1D`, `_2D`
/// or `_3D`), then any of `val<T>`, `array<T, Rank>`, `out_array<T, Rank>`, `local_array<T>`, `texture` and
/// `out_texture`, and plain structs of those, which `parameter_names` name in the source and in messages.
template <class Body>
auto quote(std::string_view name, const std::vector<std::string>& parameter_names, Body&& body,
           detail::location where = detail::location::current()) {
    if constexpr (detail::has_signature<Body>) {
        static_assert(std::is_void_v<typename detail::signature_t<Body>::result>,
                      "a kernel returns nothing: store its results in an array");
        const auto typed = [&]<class... All>(boost::hana::basic_type<All>...) {
            if constexpr (!detail::starts_with_range<std::remove_cvref_t<All>...>)
                static_assert(detail::never<All...>, "a kernel's first parameter is its range: _1D, _2D or _3D");
            else
                return quotation<std::remove_cvref_t<All>...>(
                    detail::trace<std::remove_cvref_t<All>...>(name, parameter_names, body, where));
        };
        return detail::with_parameters<Body>(typed);
    } else {
        static_assert(detail::never<Body>, "quote takes a lambda whose parameters have types: replace each auto");
    }
}

/// A kernel with a name, whose parameters are called a, b, c and so on.
template <class Body>
auto quote(std::string_view name, Body&& body, detail::location where = detail::location::current()) {
    return quoth::quote(name, {}, body, where);
}

/// A kernel called "lambda".
template <class Body>
auto quote(Body&& body, detail::location where = detail::location::current()) {
    return quoth::quote("lambda", {}, body, where);
}

}  // namespace quoth
