// Images, inside a kernel.
#pragma once

#include <quoth/dsl/array.hpp>
#include <quoth/dsl/pixels.hpp>

namespace quoth {
namespace detail {

/// A pixel of an image: the one at `indices` or, if there are none, at the item's ids.
ref record_pixel(ref image, std::initializer_list<operand> indices, location where);
ref record_pixel_read(ref pixel, ir::type_ref seen);
void record_pixel_write(ref pixel, const operand& value);
ref record_sample(ref image, std::initializer_list<operand> coordinates, const sampler& how, ir::type_ref seen);

/// What `texture` and `out_texture` share.
template <class Pixel, int Rank>
class texture_handle {
    static_assert(suits_image<Pixel, Rank>());

public:
    /// What a kernel sees of a pixel: integers as they are stored, and other channels as floats.
    using value_type = typename pixel_traits<Pixel>::seen;

    /// @private
    explicit texture_handle(ref at) : at_(at) {}
    /// @private
    [[nodiscard]] ref handle() const { return at_.get(); }

    /// The size of dimension `d`.
    [[nodiscard]] val<int> extent(whole_number d) const {
        return val<int>(record_array_query(handle(), ir::array_query::extent, d, type_of<int>()));
    }

protected:
    [[nodiscard]] ref pixel(const basic_range<Rank>& r) const {
        require_symbolic(r.spec(), {});
        return record_pixel(handle(), {}, {});
    }
    template <class... Rest>
    [[nodiscard]] ref pixel(const located_index& first, const Rest&... rest) const {
        static_assert(1 + sizeof...(Rest) == Rank, "t(row, col) takes one index for each dimension of the texture");
        return record_pixel(handle(), {first.value, located_index(rest).value...}, first.where);
    }

private:
    array_handle at_;
};

/// A pixel of an `out_texture`, which can only be assigned to.
template <class Pixel>
class written_pixel {
    using traits = pixel_traits<Pixel>;

public:
    explicit written_pixel(ref at) : at_(at) {}
    written_pixel(const written_pixel&) = delete;

    // The conversion to `half` is ours, since a driver's may truncate.
    template <initialises<typename traits::seen> X>
    void operator=(const X& x) && {  // NOLINT(*-unconventional-assign-operator)
        using exact = std::conditional_t<traits::is_normalized, typename traits::seen, Pixel>;
        record_pixel_write(at_, {type_of<exact>(), converted<exact>(x)});
    }

private:
    ref at_;
};

}  // namespace detail

/// A parameter that reads an `image_buffer<Pixel, Rank>`. Like arrays, textures are row-major.
template <class Pixel, int Rank = 2>
class texture : public detail::texture_handle<Pixel, Rank> {
    using seen = typename detail::pixel_traits<Pixel>::seen;

public:
    using detail::texture_handle<Pixel, Rank>::texture_handle;

    /// The pixel at this item's ids.
    val<seen> operator[](const basic_range<Rank>& r) const { return read(this->pixel(r)); }
    /// The pixel with an index for each dimension.
    template <class... Rest>
    val<seen> operator()(detail::located_index first, const Rest&... rest) const {
        return read(this->pixel(first, rest...));
    }

    /// The value at any point, inside the image or not. The centre of `t(row, col)` is at those same coordinates,
    /// unless they are `normalized`. Integer channels take only the `nearest` filter.
    [[nodiscard]] val<seen> sample(const val<float>& row, const val<float>& col, const sampler& how = {}) const
        requires(Rank == 2)
    {
        return sampled({detail::operand_of(row), detail::operand_of(col)}, how);
    }
    /// The same, in three dimensions.
    [[nodiscard]] val<seen> sample(const val<float>& plane, const val<float>& row, const val<float>& col,
                                   const sampler& how = {}) const
        requires(Rank == 3)
    {
        return sampled({detail::operand_of(plane), detail::operand_of(row), detail::operand_of(col)}, how);
    }

private:
    static val<seen> read(detail::ref at) { return val<seen>(detail::record_pixel_read(at, detail::type_of<seen>())); }
    [[nodiscard]] val<seen> sampled(std::initializer_list<detail::operand> at, const sampler& how) const {
        return val<seen>(detail::record_sample(this->handle(), at, how, detail::type_of<seen>()));
    }
};

/// A parameter that writes an `image_buffer<Pixel, Rank>`, and cannot read it. Pixels that are not written keep their
/// values.
template <class Pixel, int Rank = 2>
class out_texture : public detail::texture_handle<Pixel, Rank> {
public:
    using detail::texture_handle<Pixel, Rank>::texture_handle;

    /// The pixel at this item's ids, to assign to. A `normalized` channel is clamped to its range.
    detail::written_pixel<Pixel> operator[](const basic_range<Rank>& r) const {
        return detail::written_pixel<Pixel>(this->pixel(r));
    }
    /// The pixel with an index for each dimension, to assign to.
    template <class... Rest>
    detail::written_pixel<Pixel> operator()(detail::located_index first, const Rest&... rest) const {
        return detail::written_pixel<Pixel>(this->pixel(first, rest...));
    }
};

namespace detail {

/// @cond
template <class X>
struct texture_traits;
template <class Pixel, int Rank>
struct texture_traits<texture<Pixel, Rank>> {
    using pixel = Pixel;
    static constexpr int rank = Rank;
    static constexpr bool read_only = true;
};
template <class Pixel, int Rank>
struct texture_traits<out_texture<Pixel, Rank>> : texture_traits<texture<Pixel, Rank>> {
    static constexpr bool read_only = false;
};
/// @endcond

template <class X>
concept texture_like = requires { texture_traits<X>::rank; };

}  // namespace detail
}  // namespace quoth
