#pragma once

#include <quoth/dsl/pixels.hpp>
#include <quoth/runtime/buffer.hpp>

namespace quoth {
namespace detail {

struct pixel_format {
    ir::type_ref stored = nullptr;
    bool normalized = false;
};

template <class Pixel>
pixel_format format_of() {
    return {type_of<typename pixel_traits<Pixel>::stored>(), pixel_traits<Pixel>::is_normalized};
}

}  // namespace detail

/// A shared handle on an image of 2 or 3 dimensions in the device's memory, for a kernel's `texture` or `out_texture`.
/// A `Pixel` is a `float`, a `half`, an integer of up to 32 bits, a `vec` of 2 or 4 of those, or `normalized<T>`. It is
/// row-major, and lives and is transferred as a buffer is.
template <class Pixel, int Rank = 2>
class image_buffer : public detail::transfers<image_buffer<Pixel, Rank>, typename detail::pixel_traits<Pixel>::stored> {
    static_assert(detail::suits_image<Pixel, Rank>());
    using number = detail::whole_number;

public:
    using value_type = typename detail::pixel_traits<Pixel>::stored;  ///< A pixel, as the host stores it.
    static constexpr int rank = Rank;                                 ///< The number of dimensions.

    /// A handle on nothing, to be assigned to.
    image_buffer() { erased_.shape.rank = Rank; }
    /// @private
    explicit image_buffer(detail::any_buffer untyped) : erased_(std::move(untyped)) {}
    /// @private
    [[nodiscard]] const detail::any_buffer& erased() const { return erased_; }
    /// @private
    [[nodiscard]] detail::any_region erased_region() const { return detail::any_region::of(erased_); }

    /// The number of pixels.
    [[nodiscard]] std::size_t size() const { return erased_.shape.size(); }
    /// The size of dimension `d`.
    [[nodiscard]] std::size_t extent(number d) const { return erased_.shape.extents[erased_.dimension(d)]; }
    /// The provider that made it.
    [[nodiscard]] quoth::provider provider(detail::location where = detail::location::current()) const;
    /// The box that starts at the indices `first` and has the given extents, to read, write, fill or `copy`.
    [[nodiscard]] buffer_region<value_type, Rank> region(const number (&first)[Rank],
                                                         const number (&extents)[Rank]) const {
        return buffer_region<value_type, Rank>(detail::any_region::of(erased_, first, extents));
    }

    /// Names the memory in `provider::memory_report`.
    void label(std::string_view text, detail::location where = detail::location::current()) const {
        erased_.label(text, where);
    }
    /// Frees the memory now, or when its commands are done. Any later use, through any handle, is a `memory_error`.
    void release(detail::location where = detail::location::current()) const { erased_.release(where); }

private:
    detail::any_buffer erased_;
};

}  // namespace quoth
