#pragma once

#include "runtime/algorithm/input/reader.hpp"
#include "runtime/algorithm/launch/kernel_call.hpp"

#include <quoth/algorithm/detail/any_view.hpp>

namespace quoth::detail {

/// Is told what a view that a user has made consists of.
class view_visitor {
public:
    view_visitor() = default;
    view_visitor(const view_visitor&) = delete;
    view_visitor& operator=(const view_visitor&) = delete;
    virtual ~view_visitor() = default;

    virtual void elements(const typed_buffer& flat) = 0;
    virtual void iota() = 0;
    virtual void mapped(const any_function& f, std::span<const any_view> inputs) = 0;
    virtual void value(const typed_value& x) = 0;
    virtual void whole(const typed_buffer& all) = 0;
};

/// What gives a view its elements. A kernel goes through them in a `walk`: a shape of the view's size, such as rows of
/// some length, in whose dimensions it has an index at hand.
class view_source {
public:
    view_source(ir::type_ref element, const detail::shape& extents) : type(element), shape(extents) {}
    view_source(const view_source&) = delete;
    view_source& operator=(const view_source&) = delete;
    virtual ~view_source() = default;

    /// Adds its arguments, and all that `receive` depends on. The first is a constant that tells its class from others.
    virtual void bind(algorithms::kernel_call& to, const detail::shape& walk) const = 0;
    /// Inside the kernel: takes those arguments.
    virtual algorithms::element_source receive(algorithms::symbolic_arguments& from,
                                               const detail::shape& walk) const = 0;

    /// Does nothing for a view that only an algorithm makes.
    virtual void describe(view_visitor&) const {}

    /// Null for a view of rank 0.
    [[nodiscard]] virtual std::shared_ptr<provider_state> owner(location) const { return nullptr; }
    /// How many elements past a multiple of 32 its memory starts.
    [[nodiscard]] virtual int misalignment() const { return 0; }
    /// The bytes of the largest element that it reads in step; 0 for none. It may overstate them.
    [[nodiscard]] virtual std::size_t widest_read() const { return shape.rank == 0 ? 0 : sizeof(uint4); }
    /// The buffer, if the view is no more than that.
    [[nodiscard]] virtual std::optional<typed_buffer> stored() const { return std::nullopt; }
    /// The buffer, if the view is that with its last two dimensions exchanged.
    [[nodiscard]] virtual std::optional<typed_buffer> stored_transposed() const { return std::nullopt; }

    const ir::type_ref type;
    const detail::shape shape;
};

namespace algorithms {

/// The first constant of each class of `view_source`.
enum class source_kind : std::uint8_t {
    elements,
    iota,
    mapped,
    converted,
    value,
    only_element,
    whole,
    computed,
    expression
};

/// What the host passes for a `reader`.
struct walked_view {
    /// In one dimension.
    walked_view(const any_view& all) : walked_view(all, {all.size()}) {}
    walked_view(const any_view& all, std::initializer_list<std::size_t> extents) : view(all) {
        for (const std::size_t each : extents) walk.extents.at(static_cast<std::size_t>(walk.rank++)) = each;
    }

    any_view view;
    shape walk;
};

/// As `view_source::misalignment`.
inline int misalignment_of(const typed_buffer& memory) { return static_cast<int>(memory.elements.offset % 32); }

/// How many neighbouring elements an item of a GPU should read at once, since one alone would not fill its bus.
inline int run_length(const any_view& in) {
    const std::size_t bytes = in.source().widest_read();
    return bytes == 1 || bytes == 2 ? static_cast<int>(sizeof(uint4) / bytes) : 1;
}

/// `in`, with its elements converted as C++ converts them.
any_view converted(const any_view& in, ir::type_ref to);

/// Whether two inputs fit together: by shape or, if their ranks differ, by size.
inline bool agree(const shape& a, const shape& b) {
    return a.rank == b.rank ? a.extents == b.extents : a.size() == b.size();
}

}  // namespace algorithms
}  // namespace quoth::detail
