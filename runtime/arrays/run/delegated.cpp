// The nodes that an algorithm computes.
#include "runtime/algorithm/fft/methods.hpp"
#include "runtime/algorithm/matmul/methods.hpp"
#include "runtime/algorithm/scan_axis.hpp"
#include "runtime/arrays/run/fused_view.hpp"

namespace quoth::detail::arrays {
namespace {

using algorithms::job;

/// The factors' dimensions before their last two are broadcast.
void multiply_batches(job& work, const node& of, const typed_buffer& a, const typed_buffer& b, const typed_buffer& c) {
    const dims &left = of.inputs[0]->shape, &right = of.inputs[1]->shape;
    const auto size_of = [](const dims& shape, std::size_t back) {
        return static_cast<std::size_t>(shape[shape.size() - back]);
    };
    const algorithms::product_sizes sizes{size_of(left, 2), size_of(left, 1), size_of(right, 1)};
    const auto matrix = [&](const typed_buffer& all, const dims& shape, std::size_t batch) {
        std::size_t own = 0, stride = 1;
        for (std::size_t back = 3; back <= shape.size(); batch /= size_of(of.shape, back++)) {
            own += batch % size_of(of.shape, back) % size_of(shape, back) * stride;
            stride *= size_of(shape, back);
        }
        const std::size_t elements = size_of(shape, 2) * size_of(shape, 1);
        return all.slice(own * elements, elements);
    };
    const parameter_type number{parameter_kind::value, c.type};
    const std::array parameters{number, number, number};
    const auto add_product = [](const void* type, const ref* arguments) {
        const auto argument = [&](int i) { return any_val(static_cast<ir::type_ref>(type), arguments[i]); };
        return read_whole(argument(0) + argument(1) * argument(2));
    };
    const any_function multiply_add{c.type, add_product, parameters, c.type, true};
    for (std::size_t batch = 0; batch < c.size() / (sizes.m * sizes.n); ++batch)
        algorithms::multiply_matrices(work, detail::view_of(matrix(a, left, batch)),
                                      detail::view_of(matrix(b, right, batch)), matrix(c, of.shape, batch), sizes,
                                      multiply_add);
}

}  // namespace

any_strided run_delegated(runner& outer_work, const node& of) {
    using kind = delegated::work;
    const delegated asked = std::get<delegated>(of.is);
    std::vector<typed_buffer> stored;
    if (asked.is == kind::product || asked.gathers_first)
        for (const any_expression& each : of.inputs) stored.push_back(outer_work.dense(each));
    const any_view in = stored.empty() ? fused_view(outer_work, of.inputs[0]) : detail::view_of(stored[0]);
    any_strided result = outer_work.allocate(of.type, of.shape);
    const typed_buffer out{reach_of(result), of.type};

    const char* name = asked.is == kind::product ? "matmul" : asked.is == kind::running_sum ? "cumsum" : "fft";
    job work(name, outer_work.owner, {outer_work.where});
    if (outer_work.transcript != nullptr) work.transcribe(*outer_work.transcript);
    if (asked.is == kind::product) {
        multiply_batches(work, of, stored[0], stored[1], out);
    } else if (asked.is == kind::running_sum) {
        const auto length = static_cast<std::size_t>(of.shape[asked.axis]);
        const auto inner_size = static_cast<std::size_t>(dense_strides(of.shape)[asked.axis]);
        work.fit([&] { algorithms::sum_along_middle(work, in, out, length, inner_size); });
    } else {
        const auto way = asked.is == kind::transform ? algorithms::direction::forward : algorithms::direction::inverse;
        work.fit([&] { algorithms::fft_of_rows(work, way, in, out, static_cast<std::size_t>(of.shape.back())); });
    }
    work.finish();
    return result;
}

}  // namespace quoth::detail::arrays
