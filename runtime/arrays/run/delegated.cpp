// The nodes that an algorithm computes.
#include "runtime/algorithm/fft/methods.hpp"
#include "runtime/algorithm/matmul/methods.hpp"
#include "runtime/algorithm/scan_axis.hpp"
#include "runtime/algorithm/segments/sparse.hpp"
#include "runtime/arrays/run/fused_view.hpp"

namespace quoth::detail::arrays {
namespace {

using kind = delegated::work;

/// A factor is read many times, so it is computed first. One that is only transposed is read where that lies.
any_view stored_factor(runner& work, const any_expression& factor) {
    if (const any_expression* turned = transposed_input(*factor))
        work.compute({*turned});
    else
        work.compute({factor});
    const any_view view = fused_view(work, factor);
    return view.source().stored_transposed() ? view : detail::view_of(work.dense(factor));
}

const char* name_of(kind what) {
    constexpr std::array names{"matmul", "matmul", "cumsum", "fft", "ifft", "rfft", "irfft"};
    return names.at(static_cast<std::size_t>(what));
}

void run_along_axis(algorithms::job& work, const delegated& asked, const any_view& in, const typed_buffer& out) {
    using namespace algorithms;
    const fft_axis axis = axis_within(asked.is == kind::rfft ? in.shape() : out.shape(), asked.axis);
    switch (asked.is) {
        case kind::fft: return fft_along(work, direction::forward, in, out, axis);
        case kind::ifft: return fft_along(work, direction::inverse, in, out, axis);
        case kind::rfft: return rfft_along(work, in, out, axis);
        case kind::irfft: return irfft_along(work, in, out.flat(), axis);
        default: return sum_along_middle(work, in, out, axis.length, axis.inner);
    }
}

}  // namespace

any_strided run_delegated(runner& outer_work, const node& of) {
    const delegated asked = std::get<delegated>(of.is);
    std::vector<any_view> in;
    for (const any_expression& each : of.inputs)
        in.push_back(asked.is == kind::product || asked.is == kind::sparse_product ? stored_factor(outer_work, each)
                                                                                   : fused_view(outer_work, each));
    any_strided result = outer_work.allocate(of.type, of.shape);
    const typed_buffer out{reach_of(result), of.type};

    algorithms::job work(name_of(asked.is), outer_work.owner, {outer_work.where});
    if (outer_work.transcript != nullptr) work.transcribe(*outer_work.transcript);
    if (asked.is == kind::product)
        algorithms::multiply_matrices(work, algorithms::product_of(in[0], in[1]), out);
    else if (asked.is == kind::sparse_product)
        algorithms::multiply_sparse(work, *asked.left_factor, in[0], out);
    else
        work.fit([&] { run_along_axis(work, asked, in[0], out); });
    work.finish();
    return result;
}

}  // namespace quoth::detail::arrays
