// A kernel has an index for each dimension of its walk, and memory has a stride for each dimension of the view. Where
// the two line up, an address takes a multiplication for each; only a walked dimension that spans several strides
// takes a division.
#include "runtime/algorithm/input/strided.hpp"

#include "runtime/algorithm/input/view_source.hpp"

#include <fmt/format.h>

#include <optional>

namespace quoth::detail::algorithms {
namespace {

/// A stretch of the view's dimensions that has one stride. Lists of these have the fastest first.
struct stride_run {
    std::int64_t extent, stride;
};

/// Drops the dimensions of one element, and joins those that continue each other.
std::vector<stride_run> runs_of(const layout& lying) {
    std::vector<stride_run> runs;
    for (auto d = static_cast<std::size_t>(lying.extents.rank); d-- > 0;) {
        const stride_run next{static_cast<std::int64_t>(lying.extents.extents.at(d)), lying.strides.at(d)};
        if (next.extent == 1) continue;
        if (!runs.empty() && next.stride == runs.back().extent * runs.back().stride)
            runs.back().extent *= next.extent;
        else
            runs.push_back(next);
    }
    return runs;
}

/// A run, or part of one, that lies within one dimension of a walk.
struct address_term {
    stride_run run;
    int dimension;  ///< Of the walk; `flat_position` for an index through all elements.
    bool is_last;   ///< Of that dimension, so that it takes all that is left of the index.
};
constexpr int flat_position = -1;

/// Nothing if a dimension of the walk ends unevenly within a run.
std::optional<std::vector<address_term>> terms_along(std::vector<stride_run> runs, const shape& walk) {
    std::vector<address_term> terms;
    auto run = runs.begin();
    for (int d = walk.rank - 1; d >= 0; --d) {
        for (auto left = static_cast<std::int64_t>(walk.extents.at(static_cast<std::size_t>(d))); left > 1;) {
            const std::int64_t taken = std::min(left, run->extent);
            if (left % taken != 0 || run->extent % taken != 0) return std::nullopt;
            left /= taken;
            terms.push_back({{taken, run->stride}, d, left == 1});
            *run = {run->extent / taken, run->stride * taken};
            if (run->extent == 1) ++run;
        }
    }
    return terms;
}

std::vector<address_term> terms_for(const std::vector<stride_run>& runs, const shape& walk) {
    if (std::optional<std::vector<address_term>> lined_up = terms_along(runs, walk)) return std::move(*lined_up);
    std::vector<address_term> terms;
    terms.reserve(runs.size());
    for (const stride_run& each : runs) terms.push_back({each, flat_position, &each == &runs.back()});
    return terms;
}

/// The strides that a kernel has as constants.
enum class stride_kind : std::uint8_t { zero, one, other };

stride_kind kind_of(std::int64_t stride) {
    if (stride == 0) return stride_kind::zero;
    return stride == 1 ? stride_kind::one : stride_kind::other;
}

class strided_source final : public view_source {
public:
    strided_source(const typed_buffer& reached, const layout& lying)
        : view_source(reached.type, lying.extents),
          reached_(reached.elements),
          first_(lying.first),
          runs_(runs_of(lying)) {}

    void bind(kernel_call& to, const detail::shape& walk) const override {
        to.add_constant(source_kind::strided);
        to.add_array(reached_, type, access::read);
        to.add_kept_value(first_);
        const std::vector<address_term> terms = terms_for(runs_, walk);
        to.add_constant(terms.size());
        for (const address_term& each : terms) {
            to.add_constant(each.dimension);
            to.add_constant(each.is_last);
            to.add_constant(kind_of(each.run.stride));
            to.add_kept_value(each.run.extent);
            to.add_kept_value(each.run.stride);
        }
    }

    element_source receive(symbolic_arguments& from, const detail::shape& walk) const override {
        struct received_term {
            address_term form;
            position extent, stride;
        };
        const any_const_array elements(type, from.take());
        const position first(from.take());
        std::vector<received_term> terms;
        for (const address_term& each : terms_for(runs_, walk))
            terms.push_back({each, position(from.take()), position(from.take())});

        return [elements, first, terms](const element_index& index) {
            std::optional<position> address = first, rest;
            for (const auto& [form, extent, stride] : terms) {
                if (!rest)
                    rest.emplace(form.dimension == flat_position
                                     ? index.flat
                                     : index.along.at(static_cast<std::size_t>(form.dimension)));
                const position coordinate = form.is_last ? *rest : *rest % extent;
                if (form.is_last)
                    rest.reset();
                else
                    rest.emplace(*rest / extent);
                const stride_kind kind = kind_of(form.run.stride);
                if (kind != stride_kind::zero)
                    address.emplace(*address + (kind == stride_kind::one ? coordinate : coordinate * stride));
            }
            return elements[*address].handle();
        };
    }

    std::shared_ptr<provider_state> owner(location where) const override { return reached_.owner(where); }

private:
    any_buffer reached_;
    std::int64_t first_;
    std::vector<stride_run> runs_;
};

}  // namespace

any_view strided_view(const typed_buffer& memory, const layout& lying, location where) {
    const auto dense_view = [&](std::int64_t first) {
        typed_buffer dense = memory.slice(static_cast<std::size_t>(first), lying.extents.size());
        dense.elements.shape = lying.extents;
        return view_of(dense);
    };
    if (lying.extents.size() == 0) return dense_view(0);

    const std::vector<stride_run> runs = runs_of(lying);
    std::int64_t lowest = lying.first, highest = lying.first;
    for (const stride_run& each : runs) (each.stride < 0 ? lowest : highest) += (each.extent - 1) * each.stride;
    if (lowest < 0 || highest >= static_cast<std::int64_t>(memory.size()))
        fail(failure::argument,
             fmt::format("a strided view reaches from element {} to {} of a buffer of {}", lowest, highest,
                         memory.size()),
             where, "Give it smaller extents or strides.");
    if (runs.empty() || (runs.size() == 1 && runs[0].stride == 1)) return dense_view(lying.first);

    // Only what it reaches counts, when an output is checked for overlap.
    const typed_buffer reached =
        memory.slice(static_cast<std::size_t>(lowest), static_cast<std::size_t>(highest - lowest + 1));
    return any_view(
        std::make_shared<strided_source>(reached, layout{lying.extents, lying.strides, lying.first - lowest}));
}

}  // namespace quoth::detail::algorithms
