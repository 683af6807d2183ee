#include "runtime/algorithm/fft/methods.hpp"
#include "runtime/algorithm/transform.hpp"

#include <bit>

namespace quoth::detail::algorithms {
namespace {

template <class T>
void transform_rows(job& work, direction way, const any_view& in, const typed_buffer& out, std::size_t length) {
    const buffer<std::complex<T>> points(out.flat().elements);
    const T scale = way == direction::inverse ? 1 / static_cast<T>(length) : 1;
    if (std::has_single_bit(length))
        fft_power_of_two<T>(work, way, in, points, length, scale);
    else
        fft_by_chirp<T>(work, way, in, points, length, scale);
}

}  // namespace

void fft_of_rows(job& work, direction way, const any_view& in, const typed_buffer& out, std::size_t length) {
    if (out.size() == 0 || length == 1)
        copy_elements(work, in, out);
    else if (out.type == type_of<std::complex<float>>())
        transform_rows<float>(work, way, in, out, length);
    else
        transform_rows<double>(work, way, in, out, length);
}

event fft(direction way, const any_view& in, const typed_buffer& out, const call_site& site) {
    job work(way == direction::inverse ? "ifft" : "fft", in, site);
    work.separate(in, out, aliasing::same_elements);
    work.match(in.shape(), out.shape());
    const shape& rows = out.shape().rank >= in.shape().rank ? out.shape() : in.shape();
    const std::size_t length = rows.extents.at(static_cast<std::size_t>(rows.rank - 1));
    const any_view points = converted(in, out.type);
    const auto method = [&] { fft_of_rows(work, way, points, out, length); };
    // A pass before the last may write the output.
    work.overlaps(in, out) ? work.fit_beforehand(method) : work.fit(method);
    return work.finish();
}

}  // namespace quoth::detail::algorithms
