// Lazy inputs for the algorithms. A view computes nothing by itself: it is fused into the kernel that consumes it.
#pragma once

#include <quoth/algorithm/functors.hpp>

#include <algorithm>

namespace quoth {
namespace detail {

/// Positions in a view are 64 bits wide.
using position = val<std::int64_t>;

/// A view has a `value_type`, a `rank` (0 if it is the same at every position) and a `shape()`. `gather` lists its
/// kernel arguments, `receive` takes their symbolic twins and gives a function from a position to a value, and
/// `identify` tells a sequence of the lambdas in it.
struct view_base {
    /// How many elements after an aligned one it starts, below 32.
    [[nodiscard]] int lead() const { return 0; }
};

template <class X>
concept view = std::is_base_of_v<view_base, X>;

/// `buffer` as one dimension that counts from 0.
inline any_buffer flattened(const any_buffer& buffer) {
    return {buffer.memory, buffer.offset, buffer.element_size, {1, {buffer.shape.size()}}};
}

template <class T, int Rank>
class buffer_view : public view_base {
public:
    using value_type = T;
    static constexpr int rank = Rank;

    explicit buffer_view(const any_buffer& viewed) : flat_(flattened(viewed)), shape_(viewed.shape) {}

    [[nodiscard]] const detail::shape& shape() const { return shape_; }
    [[nodiscard]] int lead() const { return static_cast<int>(flat_.offset % 32); }
    [[nodiscard]] const any_buffer& elements() const { return flat_; }
    [[nodiscard]] const std::shared_ptr<provider_state>& owner(location where) const { return flat_.owner(where); }
    void gather(argument_list& into) const { into.add_array(flat_, type_of<T>(), true, true); }
    void identify(sequence&) const {}
    auto receive(const ref*& next) const {
        return [elements = array<const T>(*next++)](const position& i) { return elements[i]; };
    }

private:
    any_buffer flat_;
    detail::shape shape_;
};

template <view X>
const X& as_view(const X& x) {
    return x;
}
template <class T, int Rank>
buffer_view<std::remove_const_t<T>, Rank> as_view(const buffer<T, Rank>& x) {
    return buffer_view<std::remove_const_t<T>, Rank>(x.erased());
}

template <class X>
using view_t = std::remove_cvref_t<decltype(detail::as_view(std::declval<const X&>()))>;

template <class T>
class iota_view : public view_base {
public:
    using value_type = T;
    static constexpr int rank = 1;

    iota_view(const provider& p, std::size_t count) : owner_(p.state()), shape_{1, {count}} {}

    [[nodiscard]] std::size_t size() const { return shape_.size(); }
    [[nodiscard]] const detail::shape& shape() const { return shape_; }
    [[nodiscard]] const std::shared_ptr<provider_state>& owner(location) const { return owner_; }
    void gather(argument_list&) const {}
    void identify(sequence&) const {}
    auto receive(const ref*&) const {
        return [](const position& i) { return cast<T>(i); };
    }

private:
    std::shared_ptr<provider_state> owner_;
    detail::shape shape_;
};

/// The base of views that are the same at every position.
struct constant_view : view_base {
    static constexpr int rank = 0;
    void identify(sequence&) const {}
};

template <class T>
struct scalar_view : constant_view {
    using value_type = T;
    T value;

    void gather(argument_list& into) const { into.add_value(&value, type_of<T>()); }
    auto receive(const ref*& next) const {
        return [given = val<T>(*next++)](const position&) { return given; };
    }
};

/// All of a buffer, or with `First` its one element.
template <class T, int Rank, bool First>
struct whole_view : constant_view {
    any_buffer buffer;

    void gather(argument_list& into) const { into.add_array(buffer, type_of<T>(), true); }
    auto receive(const ref*& next) const {
        return [elements = array<const T, Rank>(*next++)](const position&) {
            if constexpr (First)
                return elements[0];
            else
                return elements;
        };
    }
};

/// A view inside a kernel.
template <class Read>
struct reader {
    Read read;
    auto operator[](const position& i) const { return read(i); }
};

/// All of a view, to be indexed at will.
template <class View>
struct indexable : constant_view {
    View all;

    void gather(argument_list& into) const { all.gather(into); }
    auto receive(const ref*& next) const {
        return
            [elements = reader<decltype(all.receive(next))>{all.receive(next)}](const position&) { return elements; };
    }
};

/// What a view gives inside a kernel.
template <class View>
using given_t = decltype(std::declval<const View&>().receive(std::declval<const ref*&>())(std::declval<position>()));

/// Whether two inputs fit together: by shape or, if their ranks differ, by size.
inline bool agree(const shape& a, const shape& b) {
    return a.rank == b.rank ? a.extents == b.extents : a.size() == b.size();
}

template <class F, class... Inputs>
class mapped_view : public view_base {
public:
    using value_type = value_t<std::invoke_result_t<const F&, given_t<Inputs>...>>;
    static constexpr int rank = std::max({Inputs::rank...});

    mapped_view(F f, location where, const Inputs&... inputs) : f_(std::move(f)), inputs_(inputs...) {
        const auto take = [&]<class Input>(const Input& input) {
            if constexpr (Input::rank != 0) {
                if (owner_ && owner_ != input.owner(where))
                    fail(failure::argument, "mapped: its inputs belong to different providers", where,
                         "Make them all with one.");
                if (owner_ && !agree(shape_, input.shape()))
                    fail(failure::argument,
                         "mapped: one input is " + describe(shape_) + " and another is " + describe(input.shape()),
                         where, "Give them one shape, or pass a table with whole(b).");
                owner_ = input.owner(where);
                if (Input::rank > shape_.rank) shape_ = input.shape();
            }
        };
        (take(inputs), ...);
    }

    [[nodiscard]] std::size_t size() const { return shape_.size(); }
    [[nodiscard]] const detail::shape& shape() const { return shape_; }
    [[nodiscard]] const std::shared_ptr<provider_state>& owner(location) const { return owner_; }
    [[nodiscard]] int lead() const {
        return std::apply([](const Inputs&... each) { return std::max({each.lead()...}); }, inputs_);
    }
    void gather(argument_list& into) const {
        std::apply([&](const Inputs&... each) { (each.gather(into), ...); }, inputs_);
    }
    void identify(sequence& work) const {
        std::apply([&](const Inputs&... each) { (each.identify(work), ...); }, inputs_);
        identify_function<given_t<Inputs>...>(work, f_);
    }
    auto receive(const ref*& next) const {
        const auto readers =
            std::apply([&](const Inputs&... each) { return std::tuple{each.receive(next)...}; }, inputs_);
        return [this, readers](const position& i) -> val<value_type> {
            return std::apply([&](const auto&... each) { return f_(each(i)...); }, readers);
        };
    }

private:
    F f_;
    std::tuple<Inputs...> inputs_;
    std::shared_ptr<provider_state> owner_;
    detail::shape shape_;
};

template <class X>
concept viewable = requires { typename view_t<X>; };

struct mapped_function {
    // No default argument can follow a pack, so the usual numbers of inputs are spelled out, to get the user's line.
    template <class F, viewable A>
    auto operator()(F f, const A& a, location where = location::current()) const {
        return make(std::move(f), where, a);
    }
    template <class F, viewable A, viewable B>
    auto operator()(F f, const A& a, const B& b, location where = location::current()) const {
        return make(std::move(f), where, a, b);
    }
    template <class F, viewable A, viewable B, viewable C>
    auto operator()(F f, const A& a, const B& b, const C& c, location where = location::current()) const {
        return make(std::move(f), where, a, b, c);
    }
    template <class F, viewable... Inputs>
        requires(sizeof...(Inputs) > 3)
    auto operator()(F f, const Inputs&... inputs) const {
        return make(std::move(f), {}, inputs...);
    }

    template <class F, class... Inputs>
    static auto make(F f, location where, const Inputs&... inputs) {
        static_assert(((view_t<Inputs>::rank != 0) || ...),
                      "mapped needs a buffer or a view besides broadcast and whole");
        auto callable = symbolic_functor(std::move(f));
        return mapped_view<decltype(callable), view_t<Inputs>...>(std::move(callable), where, as_view(inputs)...);
    }
};

}  // namespace detail

/// What an algorithm reads: a buffer, or a view from `iota` or `mapped`.
template <class X>
concept input = detail::view_t<X>::rank != 0;

/// The type of an input's elements.
template <input X>
using element_t = typename detail::view_t<X>::value_type;

/// The numbers 0 to `count - 1`, as `T`s.
template <class T>
detail::iota_view<T> iota(const provider& p, detail::whole_number count) {
    return {p, count.checked("the size of iota")};
}

/// `mapped(f, inputs...)` is the view of `f(inputs[i]...)`, in the shape of its inputs.
inline constexpr detail::mapped_function mapped{};

/// Among the inputs of `mapped`, passes `x` as an argument of the kernel, so that another value needs no new build.
template <storable T>
detail::scalar_view<T> broadcast(const T& x) {
    return {{}, x};
}

/// Among the inputs of `mapped`, passes the one element of a buffer, as it is when the kernel runs.
template <class T, int Rank>
auto broadcast(const buffer<T, Rank>& one, detail::location where = detail::location::current()) {
    if (one.size() != 1)
        detail::fail(detail::failure::argument, "broadcast: the buffer has " + std::to_string(one.size()) + " elements",
                     where, "Pass a buffer of one element, or all of it with whole(b).");
    return detail::whole_view<std::remove_const_t<T>, Rank, true>{{}, one.erased()};
}

/// Among the inputs of `mapped`, passes all of a buffer as an `array<const T, Rank>`.
template <class T, int Rank>
auto whole(const buffer<T, Rank>& all) {
    return detail::whole_view<std::remove_const_t<T>, Rank, false>{{}, all.erased()};
}

}  // namespace quoth
