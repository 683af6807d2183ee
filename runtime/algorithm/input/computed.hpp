// Views that an algorithm makes for itself, from a plain function with the parameters of a kernel.
#pragma once

#include "runtime/algorithm/launch/parameters.hpp"

namespace quoth::detail::algorithms {

/// What does not depend on the function's parameters.
class computed_base : public view_source {
public:
    using view_source::view_source;

protected:
    using index_map = std::function<element_index(const element_index&)>;

    void bind_shape(kernel_call& to, const detail::shape& walk) const;
    /// Turns an index of the kernel's walk into one along the view's own dimensions.
    [[nodiscard]] index_map receive_shape(symbolic_arguments& from, const detail::shape& walk) const;
};

template <class... Params>
class computed_source final : public computed_base {
public:
    using rule = any_val (*)(const element_index&, Params...);

    computed_source(ir::type_ref element, const detail::shape& extents, rule f, const given_t<Params>&... given)
        : computed_base(element, extents), f_(f), given_(given...) {}

    void bind(kernel_call& to, const detail::shape& walk) const override {
        bind_shape(to, walk);
        to.add_constant(f_);
        parameter<arguments>::bind(to, given_);
    }

    element_source receive(symbolic_arguments& from, const detail::shape& walk) const override {
        const index_map own_index = receive_shape(from, walk);
        return [this, own_index, received = parameter<arguments>::receive(given_, from)](const element_index& i) {
            const auto call = [&](const auto&... each) { return f_(own_index(i), each...); };
            return cast(std::apply(call, received.all), type).handle();
        };
    }

private:
    struct arguments {
        using parts = bundle<std::remove_cvref_t<Params>...>;
        explicit arguments(Params... each) : all(each...) {}
        std::tuple<std::remove_cvref_t<Params>...> all;
    };

    rule f_;
    std::tuple<given_t<Params>...> given_;
};

/// The view whose element at an index is `f(index, given...)`, converted. It refers to what its operations and its
/// `typed_value`s refer to.
template <class... Params>
any_view computed(ir::type_ref type, const shape& extents, any_val (*f)(const element_index&, Params...),
                  const given_t<Params>&... given) {
    return any_view(std::make_shared<computed_source<Params...>>(type, extents, f, given...));
}

inline shape flat_shape(std::size_t count) { return {1, {count}}; }

/// `count` elements of `all`, from `first` on.
any_view part_of(const any_view& all, std::size_t first, std::size_t count);

/// The numbers 0 to `length - 1`, as often as makes `count`.
any_view counting_along_rows(ir::type_ref type, std::size_t count, std::size_t length);

}  // namespace quoth::detail::algorithms
