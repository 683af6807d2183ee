// Buffers, host numbers and the algorithms' views, as graphs.
#include "runtime/algorithm/input/view_source.hpp"
#include "runtime/arrays/building.hpp"
#include "runtime/arrays/run/fused_view.hpp"
#include "runtime/arrays/run/memory.hpp"

namespace quoth::detail::arrays {
namespace {

/// The inputs of a mapped view agree by their size alone, if their ranks differ.
class view_translator final : public view_visitor {
public:
    view_translator(const any_view& view, const dims& shape, location where)
        : view_(view), shape_(shape), where_(where) {
        if (any_expression known = graph_behind(view))
            result = reshape(std::move(known), shape, where);
        else
            view.source().describe(*this);
    }

    void elements(const typed_buffer& flat) override {
        result = reshape(graph_of(layout_of(flat, where_), where_), shape_, where_);
    }
    void value(const typed_value& x) override { result = graph_of(x); }

    void iota() override {
        const any_expression counted =
            add_source(view_.type(), {shape_.product()}, counting{}, view_.source().owner(where_), where_);
        result = reshape(counted, shape_, where_);
    }

    void mapped(const any_function& f, std::span<const any_view> inputs) override {
        std::vector<any_expression> graphs;
        for (const any_view& each : inputs)
            graphs.push_back(view_translator(each, each.shape().rank == 0 ? dims{} : shape_, where_).result);
        any_function traced_now = f;
        traced_now.is_fixed = false;
        result = call(traced_now, graphs, where_);
    }

    void whole(const typed_buffer& all) override {
        const graph_guard guard(all.elements.owner(where_)->graph_lock);
        result = observed(leaf({layout_of(all, where_), std::make_shared<const detail::shape>(all.shape())}, where_));
    }

    any_expression result;

private:
    const any_view& view_;
    dims shape_;
    location where_;
};

}  // namespace

any_strided layout_of(const typed_buffer& all, location where) {
    usable(all.elements, where);
    any_strided made = dense_layout(all.elements.memory, all.type, dims_of(all.shape()));
    made.first = static_cast<std::int64_t>(all.elements.offset);
    return made;
}

any_expression graph_of(any_strided elements, location where) {
    refuse_if_forked(where);
    const graph_guard guard(elements.memory->owner->graph_lock);
    if (elements.memory->released) usable(reach_of(elements), where);
    if (elements.shape.product() == 0)
        return add_source(elements.type, elements.shape, {}, elements.memory->owner, where);
    return observed(leaf({std::move(elements)}, where));
}

any_expression graph_of(const any_view& view, location where) {
    return view_translator(view, dims_of(view.shape()), where).result;
}

any_expression graph_of(const typed_value& number) {
    return observed(linked(
        {number.type, {}, nullptr, {}, host_number{{static_cast<const char*>(number.bytes), number.type->size}}}));
}

// The last is not computed, so that it is exact.
any_expression linspace(const provider& on, const typed_value& first, const typed_value& step, const typed_value& last,
                        std::size_t count, location where) {
    const auto size = static_cast<std::int64_t>(count), end = size - 1;
    const auto applied = [&](ir::op kind, ir::type_ref type, any_expression a, const typed_value& b) {
        any_expression inputs[] = {std::move(a), graph_of(b)};
        return apply(kind, type, inputs, where);
    };
    const any_expression index = add_source(ir::long_type(), {size}, counting{}, on.state(), where);
    any_expression inputs[] = {
        applied(ir::op::equal, ir::boolean_type(), index, erase_value(end)), graph_of(last),
        applied(ir::op::add, first.type, applied(ir::op::multiply, first.type, index, step), first)};
    return choose(inputs, where);
}

}  // namespace quoth::detail::arrays
