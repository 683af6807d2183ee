#pragma once

#include <quoth/runtime/detail/array_operand.hpp>
#include <quoth/runtime/host.hpp>
#include <quoth/runtime/queue.hpp>

#include <string_view>

namespace quoth {

class provider;

namespace detail {

struct allocation;

/// A buffer without its type: part of an allocation, and a shape.
struct any_buffer {
    std::shared_ptr<allocation> memory;
    std::size_t offset = 0;  ///< In elements.
    std::size_t element_size = 1;
    detail::shape shape;

    [[nodiscard]] any_buffer slice(whole_number first, whole_number count) const;
    [[nodiscard]] any_buffer reshape(std::initializer_list<whole_number> extents) const;
    [[nodiscard]] any_buffer with_elements_of(std::size_t size, location where) const;
    [[nodiscard]] std::size_t dimension(whole_number d) const;
    [[nodiscard]] const std::shared_ptr<provider_state>& owner(location where) const;
    void label(std::string_view text, location where) const;
    void release(location where) const;
};

/// A box of a buffer's elements, counted from 0.
struct any_region {
    any_buffer whole;
    std::array<std::size_t, ir::max_rank> first{};
    detail::shape shape;

    static any_region of(const any_buffer& all) { return {all, {}, all.shape}; }
    static any_region of(const any_buffer& all, const whole_number* first, const whole_number* extents);

    // Each waits, except for `fill`, unless it is given an order.
    event read(host_span to, const on* order, location where) const;
    event write(host_span from, const on* order, location where) const;
    event fill(const void* value, const on* order, location where) const;
};

/// The transfers that buffers and regions share.
template <class Derived, class T>
class transfers {
    using plain = std::remove_const_t<T>;

public:
    /// Copies the elements to `host`, which must have as many, and waits.
    template <host_container C>
    void read(C&& host, location where = location::current()) const {
        box().read(destination(host), nullptr, where);
    }
    /// Starts copying the elements to `host`.
    template <host_container C>
    event read(C&& host, const on& order, location where = location::current()) const {
        static_assert(borrowed<C>, "a temporary container would be gone before the copy is done: name it first");
        return box().read(destination(host), &order, where);
    }
    /// Copies the elements from `host`, which must have as many, and waits.
    template <host_container C>
    void write(C&& host, location where = location::current()) const {
        box().write(source(host), nullptr, where);
    }
    /// Starts copying the elements from `host`.
    template <host_container C>
    event write(C&& host, const on& order, location where = location::current()) const {
        static_assert(borrowed<C>, "a temporary container would be gone before the copy is done: name it first");
        return box().write(source(host), &order, where);
    }
    /// Sets every element to `value`, on the device.
    void fill(const plain& value, location where = location::current()) const {
        require_writable();
        box().fill(&value, nullptr, where);
    }
    /// Starts setting every element to `value`.
    event fill(const plain& value, const on& order, location where = location::current()) const {
        require_writable();
        return box().fill(&value, &order, where);
    }
    /// The elements, row-major.
    [[nodiscard]] std::vector<plain> to_host(location where = location::current()) const {
        return fetch(nullptr, where);
    }
    /// The elements, read on a queue after some events. It waits.
    [[nodiscard]] std::vector<plain> to_host(const on& order, location where = location::current()) const {
        return fetch(&order, where);
    }

private:
    [[nodiscard]] any_region box() const { return static_cast<const Derived&>(*this).erased_region(); }

    static void require_writable() { static_assert(!std::is_const_v<T>, "a buffer<const T> is read-only"); }

    template <class C>
    static host_span destination(C& host) {
        static_assert(std::is_same_v<host_element_t<C>, plain>,
                      "read needs a container that is not const, with the buffer's element type");
        return span_of(host);
    }
    template <class C>
    static host_span source(C& host) {
        require_writable();
        static_assert(std::is_same_v<std::remove_const_t<host_element_t<C>>, plain>,
                      "write needs a container with the buffer's element type");
        return span_of(host);
    }

    [[nodiscard]] std::vector<plain> fetch(const on* order, location where) const {
        const any_region from = box();
        std::vector<std::conditional_t<std::is_same_v<plain, bool>, unsigned char, plain>> host(from.shape.size());
        from.read(span_of(host), order, where).wait(where);
        if constexpr (std::is_same_v<plain, bool>)
            return {host.begin(), host.end()};
        else
            return host;
    }
};

}  // namespace detail

/// A box within a buffer or an image, to read, write, fill or `copy`.
template <class T, int Rank>
class buffer_region : public detail::transfers<buffer_region<T, Rank>, T> {
public:
    /// @private
    explicit buffer_region(detail::any_region box) : box_(std::move(box)) {}
    /// @private
    [[nodiscard]] const detail::any_region& erased_region() const { return box_; }
    /// The number of elements.
    [[nodiscard]] std::size_t size() const { return box_.shape.size(); }

private:
    detail::any_region box_;
};

/// A shared handle on device memory, row-major; `const T` makes it read-only. The memory lives until its last handle is
/// gone and its last command is done. With <quoth/arrays.hpp> it is an operand of array expressions, and `a(2)` or
/// `a(every, 0)` is a `strided` view of it.
template <class T, int Rank = 1>
class buffer : public detail::transfers<buffer<T, Rank>, T>,
               public detail::operand_base<std::remove_const_t<T>, Rank>,
               public detail::subscripted<buffer<T, Rank>> {
    static_assert(detail::can_be_held<std::remove_const_t<T>>());
    static_assert(Rank >= 1 && Rank <= detail::ir::max_rank, "a buffer has 1 to 7 dimensions");
    using number = detail::whole_number;

public:
    using value_type = std::remove_const_t<T>;  ///< The elements' type.
    static constexpr int rank = Rank;           ///< The number of dimensions.

    /// A handle on nothing, to be assigned to.
    buffer() { erased_.shape.rank = Rank; }
    /// A read-only handle on a writable buffer.
    template <class U>
        requires std::is_same_v<const U, T>
    buffer(const buffer<U, Rank>& other) : erased_(other.erased()) {}
    /// New memory, with the elements of an expression or a view: `buffer c = a + b;`.
    template <detail::lazy_operand X>
        requires(detail::operand_traits_t<X>::rank == Rank)
    // NOLINTNEXTLINE(*-forwarding-reference-overload): the concept rules out a buffer.
    buffer(X&& elements, detail::location where = detail::location::current()) : buffer() {
        assign({std::forward<X>(elements), where}, erased_);
    }
    buffer(const buffer&) = default;      ///< Another handle on the same memory.
    buffer(buffer&&) noexcept = default;  ///< Takes the other's handle.
    ~buffer() = default;                  ///< Gives up the handle.

    // An expression converts to a buffer too. These are templates, so that C++ prefers the overloads that follow them.
    /// @private
    buffer& operator=(const volatile buffer&) = delete;
    /// Shares the other's memory.
    template <class = void>
    buffer& operator=(const buffer& other) {  // NOLINT(*-unconventional-assign-operator)
        erased_ = other.erased_;
        return *this;
    }
    /// Takes the other's handle.
    template <class = void>
    buffer& operator=(buffer&& other) noexcept {  // NOLINT(*-unconventional-assign-operator)
        erased_ = std::move(other.erased_);
        return *this;
    }
    /// Writes the elements of an expression or a view, converted and broadcast, as if they were computed first. A
    /// handle on nothing gets new memory.
    buffer& operator=(detail::assigned_array<value_type, false> elements) {
        static_assert(!std::is_const_v<T>, "a buffer<const T> is read-only");
        assign(std::move(elements), erased_);
        return *this;
    }
    /// The same, through a handle that itself cannot change.
    const buffer& operator=(detail::assigned_array<value_type, false> elements) const {
        static_assert(!std::is_const_v<T>, "a buffer<const T> is read-only");
        static_cast<void>(erased_.owner(elements.where));
        detail::any_buffer same = erased_;
        assign(std::move(elements), same);
        return *this;
    }

    /// @private
    explicit buffer(detail::any_buffer untyped) : erased_(std::move(untyped)) {}
    /// @private
    [[nodiscard]] const detail::any_buffer& erased() const { return erased_; }
    /// @private
    [[nodiscard]] detail::any_region erased_region() const { return detail::any_region::of(erased_); }

    /// The number of elements.
    [[nodiscard]] std::size_t size() const { return erased_.shape.size(); }
    /// The size of dimension `d`.
    [[nodiscard]] std::size_t extent(number d) const { return erased_.shape.extents[erased_.dimension(d)]; }
    /// The lowest index of dimension `d`.
    [[nodiscard]] std::int64_t lbound(number d) const { return erased_.shape.lbounds[erased_.dimension(d)]; }
    /// The provider that made it.
    [[nodiscard]] quoth::provider provider(detail::location where = detail::location::current()) const;

    /// `count` rows of dimension 0, from its index `first`, in the same memory. They count from the same lower bound.
    [[nodiscard]] buffer slice(number first, number count) const { return buffer(erased_.slice(first, count)); }
    /// The same elements in another shape, counted from 0.
    template <std::integral... Rest>
    [[nodiscard]] buffer<T, 1 + sizeof...(Rest)> reshape(number first, Rest... rest) const {
        return buffer<T, 1 + sizeof...(Rest)>(erased_.reshape({first, number(rest, first.where)...}));
    }
    /// The same bytes, as a flat buffer of `U`s. They must make whole ones, counted from the start of the memory too.
    /// A 3-vector takes the room of four lanes, so packed RGB needs a struct of three bytes.
    template <class U>
    [[nodiscard]] buffer<std::conditional_t<std::is_const_v<T>, const U, U>> as(
        detail::location where = detail::location::current()) const {
        return buffer<std::conditional_t<std::is_const_v<T>, const U, U>>(erased_.with_elements_of(sizeof(U), where));
    }
    /// The same elements, with the given lowest index in each dimension.
    template <std::integral... Bounds>
    [[nodiscard]] buffer based(Bounds... lowest) const {
        static_assert(sizeof...(Bounds) == Rank, "based takes a lowest index for each dimension of the buffer");
        buffer changed(erased_);
        changed.erased_.shape.lbounds = {static_cast<std::int64_t>(lowest)...};
        return changed;
    }
    /// The box that starts at the indices `first` and has the given extents: `b.region({row, col}, {rows, cols})`.
    [[nodiscard]] buffer_region<T, Rank> region(const number (&first)[Rank], const number (&extents)[Rank]) const {
        return buffer_region<T, Rank>(detail::any_region::of(erased_, first, extents));
    }

    /// Names the memory in `provider::memory_report`.
    void label(std::string_view text, detail::location where = detail::location::current()) const {
        erased_.label(text, where);
    }
    /// Frees the memory now, or when its commands are done. Any later use, through any handle, is a `memory_error`.
    void release(detail::location where = detail::location::current()) const { erased_.release(where); }

private:
    static void assign(detail::assigned_array<value_type, false> elements, detail::any_buffer& to) {
        elements.store(to, std::move(elements.graph), elements.where);
    }

    detail::any_buffer erased_;
};

/// @private
template <detail::lazy_operand X>
buffer(X&&) -> buffer<typename detail::operand_traits_t<X>::element, detail::operand_traits_t<X>::rank>;

/// A buffer tied to a host container, which must outlive it. Data moves only when asked to.
template <class T, int Rank = 1>
class mirror : public buffer<T, Rank> {
public:
    /// @private
    mirror(detail::any_buffer untyped, detail::host_ref host) : buffer<T, Rank>(std::move(untyped)), host_(host) {}

    /// Writes the elements of an expression or a view, as for any buffer.
    mirror& operator=(detail::assigned_array<T, false> elements) {
        buffer<T, Rank>::operator=(std::move(elements));
        return *this;
    }

    /// Copies the container to the device, and waits.
    void to_device(detail::location where = detail::location::current()) const {
        this->erased_region().write(host_.current(), nullptr, where);
    }
    /// Starts copying the container to the device.
    event to_device(const on& order, detail::location where = detail::location::current()) const {
        return this->erased_region().write(host_.current(), &order, where);
    }
    /// Copies the buffer to the container, and waits.
    void from_device(detail::location where = detail::location::current()) const {
        this->erased_region().read(host_.current(), nullptr, where);
    }
    /// Starts copying the buffer to the container.
    event from_device(const on& order, detail::location where = detail::location::current()) const {
        return this->erased_region().read(host_.current(), &order, where);
    }

private:
    detail::host_ref host_;
};

namespace detail {

template <class T, int Rank>
buffer<T, Rank> as_plain_buffer(const buffer<T, Rank>&);

template <class X>
concept buffer_like = requires(const X& x) { detail::as_plain_buffer(x); };

}  // namespace detail
}  // namespace quoth
