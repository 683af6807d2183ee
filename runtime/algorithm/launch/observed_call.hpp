// What an algorithm tells an `observer`.
#pragma once

#include <quoth/algorithm/detail/any_view.hpp>

namespace quoth::detail::algorithms {

struct sparse_rows;

/// What a call computes, where that has a derivative.
struct meaning {
    enum class work {
        unknown,
        constant,
        copy,
        permute,
        reduce,
        inclusive_scan,
        exclusive_scan,
        gather,
        scatter,
        sort,
        top_k,
        product,
        sparse_product,
        fft,
        ifft,
        rfft,
        irfft,
        entries,  ///< Of a sparse matrix: the values from `axes[0]` on, or else summed at the second input.

    };
    work is = work::unknown;
    const any_function* op = nullptr;  ///< An operator or a comparator.
    std::vector<int> axes{};
    const sparse_rows* left_factor = nullptr;
};

struct observed_call {
    const char* name;
    bool is_ordered;
    location where;
    std::vector<any_view> inputs{};
    std::vector<typed_buffer> outputs{};
    ir::type_ref result = nullptr;  ///< Of a value that goes to the host.
    const void* result_on_host = nullptr;
    algorithms::meaning meaning{};
};

}  // namespace quoth::detail::algorithms
