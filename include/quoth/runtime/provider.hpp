#pragma once

#include <quoth/quotation.hpp>
#include <quoth/runtime/device.hpp>
#include <quoth/runtime/program.hpp>

#include <iosfwd>

namespace quoth {

/// What a provider has allocated and not yet freed. It can be printed.
struct memory_usage {
    /// One allocation.
    struct entry {
        std::string label;      ///< From `buffer::label`; empty if it has none.
        std::size_t bytes = 0;  ///< As asked for.
        std::string file;       ///< Where it was made.
        std::size_t line = 0;   ///< Where it was made.
    };
    std::size_t allocations = 0;    ///< The number of live allocations.
    std::size_t bytes = 0;          ///< Their total size.
    std::vector<entry> live;        ///< Each of them, oldest first.
    std::size_t scratch_bytes = 0;  ///< What the algorithms keep for their next call, besides.
};

/// A line of totals, then one for each allocation.
std::ostream& operator<<(std::ostream& out, const memory_usage& usage);

/// A shared handle on one device, a context of its own, and a default in-order queue. It may be used from many threads.
class provider {
    using number = detail::whole_number;
    using location = detail::location;

public:
    /// On `default_device()`. If that is a CPU for want of a GPU, it says so on stderr, once, and `is_fallback()`.
    provider(location where = location::current());
    /// On the best device that `wanted` names: "gpu", "cpu", an index into `devices()`, or a pattern for the name of
    /// the platform or the device.
    explicit provider(std::string_view wanted, location where = location::current());
    /// On the first of `devices(filter)`.
    explicit provider(const device_filter& filter, location where = location::current());
    /// On the given device.
    explicit provider(const quoth::device& chosen, location where = location::current());
    /// @private
    explicit provider(std::shared_ptr<detail::provider_state> state) : state_(std::move(state)) {}
    /// @private
    [[nodiscard]] const std::shared_ptr<detail::provider_state>& state() const { return state_; }
    /// Whether both are handles on the same context.
    bool operator==(const provider&) const = default;

    /// Its device.
    [[nodiscard]] const quoth::device& device() const;
    /// Whether it took a CPU because nothing was asked for and there was no GPU.
    [[nodiscard]] bool is_fallback() const;
    /// The default queue.
    [[nodiscard]] quoth::queue queue() const;
    /// Another queue.
    [[nodiscard]] quoth::queue make_queue(const queue_options& options = {},
                                          location where = location::current()) const;
    /// An event that the host completes, with `signal()`.
    [[nodiscard]] event make_event(location where = location::current()) const;
    /// Waits for the commands of all of its queues.
    void finish(location where = location::current()) const;
    /// What is still allocated.
    [[nodiscard]] memory_usage memory_report() const;

    /// A buffer with the given extents and unspecified contents.
    template <class T, std::integral... Rest>
    buffer<T, 1 + sizeof...(Rest)> alloc(number first, Rest... rest) const {
        return buffer<T, 1 + sizeof...(Rest)>(allocate(sizeof(T), {first, number(rest, first.where)...}));
    }
    /// A buffer whose bytes are all zero.
    template <class T, std::integral... Rest>
    buffer<T, 1 + sizeof...(Rest)> zeros(number first, Rest... rest) const {
        auto made = alloc<T>(first, rest...);
        made.erased_region().fill(nullptr, nullptr, first.where);
        return made;
    }
    /// A buffer whose elements are all `value`, set on the device.
    template <class T, std::integral... Rest>
    buffer<T, 1 + sizeof...(Rest)> filled(const T& value, number first, Rest... rest) const {
        auto made = alloc<T>(first, rest...);
        made.fill(value, first.where);
        return made;
    }
    /// A flat buffer with a copy of `host`.
    template <host_container C>
    auto upload(const C& host, location where = location::current()) const {
        return upload(host, number(std::size(host), where));
    }
    /// A buffer with the given extents and a copy of `host`.
    template <host_container C, std::integral... Rest>
    auto upload(const C& host, number first, Rest... rest) const {
        auto made = alloc<std::remove_const_t<detail::host_element_t<const C>>>(first, rest...);
        made.write(host, first.where);
        return made;
    }
    /// An image with the given extents and unspecified contents. A device that lacks images, or this format, is a
    /// `device_error`.
    template <class Pixel, std::integral... Rest>
    image_buffer<Pixel, 1 + sizeof...(Rest)> alloc_image(number first, Rest... rest) const {
        return image_buffer<Pixel, 1 + sizeof...(Rest)>(
            allocate_image(detail::format_of<Pixel>(), {first, number(rest, first.where)...}));
    }
    /// An image with the given extents and a copy of `host`. Its pixels are the container's elements, unless `Pixel`
    /// says that they are `normalized`.
    template <class Pixel = void, host_container C, std::integral... Rest>
    auto upload_image(const C& host, number first, Rest... rest) const {
        using element = std::remove_const_t<detail::host_element_t<const C>>;
        auto made = alloc_image<std::conditional_t<std::is_void_v<Pixel>, element, Pixel>>(first, rest...);
        made.write(host, first.where);
        return made;
    }
    /// A flat buffer tied to `host`.
    template <host_container C>
    auto mirror(C& host, location where = location::current()) const {
        return mirror(host, number(std::size(host), where));
    }
    /// A buffer with the given extents, tied to `host`.
    template <host_container C, std::integral... Rest>
    auto mirror(C& host, number first, Rest... rest) const {
        using T = detail::host_element_t<C>;
        static_assert(!std::is_const_v<T>, "a mirror writes to its container, which cannot be const: use upload");
        return quoth::mirror<T, 1 + sizeof...(Rest)>(alloc<T>(first, rest...).erased(), detail::refer_to(host));
    }
    /// Host memory for `count` elements that the device copies at full speed.
    template <class T>
    quoth::pinned<T> pinned(number count) const {
        static_assert(detail::can_be_held<T>());
        return {pin(sizeof(T), count), static_cast<std::size_t>(count.value)};
    }

    /// Builds a quotation for the device. A kernel that needs what the device lacks is a `device_error`.
    template <class Range, class... Params>
    compiled<Range, Params...> compile(const quotation<Range, Params...>& quoted, const build_options& options = {},
                                       location where = location::current()) const {
        return detail::with_handles<Range, Params...>(build(quoted, options, where));
    }

    /// Builds OpenCL C from a string.
    program load_source(std::string_view source, const load_options& options = {},
                        location where = location::current()) const;
    /// Builds OpenCL C from a file. Its own folder is searched for what it includes.
    program load_file(const std::string& path, const load_options& options = {},
                      location where = location::current()) const;
    /// Loads what `binary()` gave for this device and driver, or a binary of the driver's own.
    program load_binary(std::span<const unsigned char> binary, location where = location::current()) const;

private:
    [[nodiscard]] detail::any_buffer allocate(std::size_t element_size, std::initializer_list<number> extents) const;
    [[nodiscard]] detail::any_buffer allocate_image(detail::pixel_format format,
                                                    std::initializer_list<number> extents) const;
    [[nodiscard]] std::shared_ptr<void> pin(std::size_t element_size, number count) const;
    [[nodiscard]] detail::any_kernel build(const detail::any_quotation& quoted, const build_options& options,
                                           location where) const;

    detail::lasting_ptr<detail::provider_state> state_;
};

template <class T, int Rank>
provider buffer<T, Rank>::provider(detail::location where) const {
    return quoth::provider(erased_.owner(where));
}

template <class Pixel, int Rank>
provider image_buffer<Pixel, Rank>::provider(detail::location where) const {
    return quoth::provider(erased_.owner(where));
}

/// The process's shared provider, made by the first call unless one was set.
provider default_provider(detail::location where = detail::location::current());

/// Replaces the provider that `default_provider` returns.
void set_default_provider(const provider& replacement);

/// Calls `body.operator()<Real>()` with `double` if the device has it, and otherwise with `float`.
template <class Body>
auto with_precision(const provider& p, Body&& body) {
    return p.device().has_double ? body.template operator()<double>() : body.template operator()<float>();
}

}  // namespace quoth
