#include "runtime/algorithm/fft/methods.hpp"

#include <fmt/format.h>

namespace quoth::detail::algorithms {
namespace {

std::vector<std::size_t> checked_axes(const job& work, const shape& extents, std::span<const int> axes) {
    if (axes.empty()) work.refuse("it is given no axis", "List the axes to transform, such as {0, 1}.");
    std::vector<std::size_t> all;
    for (const int each : axes) {
        if (each < -extents.rank || each >= extents.rank)
            work.refuse(fmt::format("an array of {} has no axis {}", describe(extents), each),
                        "Axes count from 0, or back from -1.");
        all.push_back(static_cast<std::size_t>(each < 0 ? each + extents.rank : each));
    }
    return all;
}

/// The last axis goes first, from `in`; the others are transformed in place.
void transform_axes(job& work, direction way, const any_view& in, const typed_buffer& out, const shape& extents,
                    std::span<const std::size_t> axes) {
    for (std::size_t i = axes.size(); i-- > 0;)
        fft_along(work, way, i + 1 == axes.size() ? in : view_of(out), out, axis_within(extents, axes[i]));
}

/// Refuses a spectrum that is not that of the signal.
std::vector<std::size_t> real_axes(const job& work, const shape& signal, const shape& spectrum,
                                   std::span<const int> axes) {
    std::vector<std::size_t> all = checked_axes(work, signal, axes);
    shape wanted = signal;
    std::size_t& halved = wanted.extents.at(all.back());
    if (halved == 0)
        work.refuse(fmt::format("axis {} of a signal of {} is empty", all.back(), describe(signal)),
                    "Transform at least one element.");
    halved = halved / 2 + 1;
    if (spectrum.rank != wanted.rank || !agree(wanted, spectrum))
        work.refuse(fmt::format("a signal of {} has a spectrum of {}, and not {}", describe(signal), describe(wanted),
                                describe(spectrum)),
                    "The last of the axes, of n elements, has n / 2 + 1 in the spectrum.");
    return all;
}

}  // namespace

event fft(direction way, const any_view& in, const typed_buffer& out, std::span<const int> axes,
          const call_site& site) {
    job work(way == direction::inverse ? "ifft" : "fft", in, site);
    work.separate(in, out, aliasing::same_elements);
    work.match(in.shape(), out.shape());
    const shape& extents = out.shape().rank >= in.shape().rank ? out.shape() : in.shape();
    const std::vector<std::size_t> all = checked_axes(work, extents, axes);
    work.explain({.is = way == direction::inverse ? meaning::work::ifft : meaning::work::fft,
                  .axes = {axes.begin(), axes.end()}});
    const auto method = [&] { transform_axes(work, way, converted(in, out.type), out, extents, all); };
    // A pass before the last may write the output.
    if (out.size() != 0) work.overlaps(in, out) ? work.fit_beforehand(method) : work.fit(method);
    return work.finish();
}

event rfft(const any_view& in, const typed_buffer& out, std::span<const int> axes, const call_site& site) {
    job work("rfft", in, site);
    work.separate(in, out);
    const std::vector<std::size_t> all = real_axes(work, in.shape(), out.shape(), axes);
    work.explain({.is = meaning::work::rfft, .axes = {axes.begin(), axes.end()}});
    if (out.size() != 0)
        work.fit([&] {
            rfft_along(work, converted(in, out.type->part(0)), out, axis_within(in.shape(), all.back()));
            transform_axes(work, direction::forward, view_of(out), out, out.shape(),
                           std::span(all).first(all.size() - 1));
        });
    return work.finish();
}

event irfft(const any_view& in, const typed_buffer& out, std::span<const int> axes, const call_site& site) {
    job work("irfft", in, site);
    work.separate(in, out);
    const std::vector<std::size_t> all = real_axes(work, out.shape(), in.shape(), axes);
    work.explain({.is = meaning::work::irfft, .axes = {axes.begin(), axes.end()}});
    const ir::type_ref complex =
        out.type == type_of<float>() ? type_of<std::complex<float>>() : type_of<std::complex<double>>();
    if (out.size() != 0)
        work.fit([&] {
            any_view spectrum = converted(in, complex);
            if (all.size() > 1) {
                const typed_buffer rest = work.scratch(complex, in.size());
                transform_axes(work, direction::inverse, spectrum, rest, in.shape(),
                               std::span(all).first(all.size() - 1));
                spectrum = view_of(rest);
            }
            irfft_along(work, spectrum, out.flat(), axis_within(out.shape(), all.back()));
        });
    return work.finish();
}

}  // namespace quoth::detail::algorithms
