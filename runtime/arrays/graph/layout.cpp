#include "runtime/arrays/graph/layout.hpp"

#include "runtime/device/state.hpp"

#include <fmt/format.h>

#include <map>

namespace quoth::detail::arrays {
namespace {

/// Looks for whole multiples of some strides, each up to its own limit, whose sum lies in a given range.
class stride_search {
public:
    void add(std::int64_t stride, std::int64_t most) {
        if (stride != 0 && most != 0) most_by_stride_[stride] += most;
    }

    bool reaches(std::int64_t low, std::int64_t high) {
        std::int64_t furthest = 0;
        for (const auto& [stride, most] : most_by_stride_) furthest += stride * most;
        return reaches(most_by_stride_.begin(), furthest, low, high);
    }

private:
    using longest_first = std::map<std::int64_t, std::int64_t, std::greater<>>;

    bool reaches(longest_first::const_iterator next, std::int64_t furthest, std::int64_t low, std::int64_t high) {
        if (high < 0 || low > furthest) return false;
        if (next == most_by_stride_.end() || --tries_left_ < 0) return true;
        const auto [stride, most] = *next++;
        const std::int64_t rest = furthest - stride * most;
        const std::int64_t fewest = low > rest ? (low - rest + stride - 1) / stride : 0;
        for (std::int64_t n = fewest; n <= std::min(most, high / stride); ++n)
            if (reaches(next, rest, low - n * stride, high - n * stride)) return true;
        return false;
    }

    longest_first most_by_stride_;
    int tries_left_ = 1000;
};

std::int64_t bytes_in(ir::type_ref type) { return static_cast<std::int64_t>(type->size); }

/// The lowest and the highest element.
std::pair<std::int64_t, std::int64_t> ends_of(const any_strided& view) {
    std::int64_t lowest = view.first, highest = view.first;
    for (std::size_t d = 0; d < view.shape.size(); ++d)
        (view.strides[d] < 0 ? lowest : highest) += (view.shape[d] - 1) * view.strides[d];
    return {lowest, highest};
}

}  // namespace

std::string describe(const dims& shape) {
    return shape.empty() ? "a scalar" : fmt::format("{}", fmt::join(shape.begin(), shape.end(), " x "));
}

dims dims_of(const shape& of) {
    dims all;
    for (std::size_t d = 0; d < static_cast<std::size_t>(of.rank); ++d)
        all.push_back(static_cast<std::int64_t>(of.extents[d]));
    return all;
}

shape buffer_shape(const dims& of) {
    shape made{std::max(static_cast<int>(of.size()), 1), {1}};
    for (std::size_t d = 0; d < of.size(); ++d) made.extents[d] = static_cast<std::size_t>(of[d]);
    return made;
}

dims dense_strides(const dims& shape) {
    dims strides = shape;
    std::int64_t next = 1;
    for (std::size_t d = shape.size(); d-- > 0; next *= shape[d]) strides[d] = next;
    return strides;
}

dims without(const dims& all, std::size_t axis) {
    dims rest;
    for (std::size_t d = 0; d < all.size(); ++d)
        if (d != axis) rest.push_back(all[d]);
    return rest;
}

std::size_t axis_of(const dims& shape, std::int64_t axis, std::string_view call, location where) {
    const auto rank = static_cast<std::int64_t>(shape.size());
    if (axis < -rank || axis >= rank)
        fail(failure::argument, fmt::format("{}: the array is {}, and has no axis {}", call, describe(shape), axis),
             where, "Axes count from 0, which is the row, or back from -1, which is the last.");
    return static_cast<std::size_t>(axis < 0 ? axis + rank : axis);
}

std::optional<dims> broadcast(const dims& a, const dims& b) {
    if (a.size() < b.size()) return broadcast(b, a);
    dims both = a;
    for (std::size_t d = 0; d < b.size(); ++d) {
        std::int64_t& extent = both[a.size() - b.size() + d];
        if (extent != b[d] && extent != 1 && b[d] != 1) return std::nullopt;
        if (extent == 1) extent = b[d];
    }
    return both;
}

any_strided dense_layout(std::shared_ptr<allocation> memory, ir::type_ref type, const dims& shape) {
    return {std::move(memory), type, type, 0, 0, shape, dense_strides(shape)};
}

bool is_dense(const any_strided& view) {
    if (view.type != view.element) return false;
    std::int64_t next = 1;
    for (std::size_t d = view.shape.size(); d-- > 0; next *= view.shape[d])
        if (view.shape[d] != 1 && view.strides[d] != next) return false;
    return true;
}

bool same_elements(const any_strided& a, const any_strided& b) {
    return a.memory == b.memory && a.element == b.element && a.type == b.type && a.member == b.member &&
           a.first == b.first && a.shape == b.shape && a.strides == b.strides;
}

any_buffer reach_of(const any_strided& view) {
    if (view.shape.product() == 0) return {view.memory, 0, view.type->size, buffer_shape(view.shape)};
    const auto [lowest, highest] = ends_of(view);
    return {view.memory, static_cast<std::size_t>(lowest), view.element->size,
            buffer_shape(is_dense(view) ? view.shape : dims{highest - lowest + 1})};
}

any_strided bytes_of(const any_buffer& all) {
    any_strided bytes = dense_layout(all.memory, ir::integer_type(1, false),
                                     {static_cast<std::int64_t>(all.shape.size() * all.element_size)});
    bytes.first = static_cast<std::int64_t>(all.offset * all.element_size);
    return bytes;
}

// With every stride made positive, the first view is walked up from its lowest byte and the second down from its
// highest, so that their distance is a sum.
bool may_meet(const any_strided& a, const any_strided& b) {
    if (a.memory->watch != b.memory->watch || a.shape.product() == 0 || b.shape.product() == 0) return false;
    const auto byte_of = [](const any_strided& view, std::int64_t element) {
        return static_cast<std::int64_t>(view.memory->parent_offset + view.member) + element * bytes_in(view.element);
    };
    if (same_elements(a, b)) return true;
    stride_search search;
    for (const any_strided* view : {&a, &b})
        for (std::size_t d = 0; d < view->shape.size(); ++d)
            search.add(std::abs(view->strides[d]) * bytes_in(view->element), view->shape[d] - 1);
    const std::int64_t gap = byte_of(b, ends_of(b).second) - byte_of(a, ends_of(a).first);
    return search.reaches(gap - bytes_in(a.type) + 1, gap + bytes_in(b.type) - 1);
}

}  // namespace quoth::detail::arrays
