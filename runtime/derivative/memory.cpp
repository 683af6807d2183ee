#include "runtime/derivative/memory.hpp"

#include "runtime/arrays/run/runner.hpp"

namespace quoth::detail::derivative {
namespace {

/// A part that is this much smaller than its memory is added in place, and not padded.
constexpr std::int64_t small_part = 4;

/// Whether it has each element once, in order, or a member of each.
bool has_every_element(any_strided view) {
    view.type = view.element;
    return arrays::is_dense(view) &&
           static_cast<std::size_t>(view.shape.product()) * view.element->size == view.memory->bytes;
}

}  // namespace

any_strided layout_behind(const any_buffer& elements, ir::type_ref type, location where) {
    const any_strided* staged = arrays::view_behind(elements);
    return staged != nullptr ? *staged : arrays::layout_of({elements, type}, where);
}

bool covers_its_memory(const any_strided& view) { return view.type == view.element && has_every_element(view); }

slot_ptr version_for(const tape& of, const any_strided& view, location where) {
    slot_ptr version = of.version_of(*view.memory);
    if (version && version->type == nullptr) return leaf_count(view.type) != 0 ? version : nullptr;
    if (!version || version->blocked) return version;
    if (version->type != view.element)
        return std::make_shared<slot>(obstacle{"a buffer that is viewed as another type", where}, view.element);
    return version;
}

slot_ptr new_version(const any_strided& view, location where) {
    const dims flat{static_cast<std::int64_t>(view.memory->bytes / view.element->size)};
    return std::make_shared<slot>(view.memory->owner, view.element, has_every_element(view) ? view.shape : flat, where);
}

footing::footing(const any_strided& view) : footing(view, has_every_element(view)) {}

footing::footing(const any_strided& view, bool covers) : view_(moved_to(nullptr, view)), covers_(covers) {
    for (const derivative::leaf& each :
         view.type == view.element ? std::vector<derivative::leaf>{} : leaves_in(view.element))
        if (each.offset >= view.member && each.offset < view.member + view.type->size)
            break;
        else
            ++first_leaf_;
}

any_strided footing::in(slot& version, std::size_t own) const {
    const any_strided& all = version.memory(leaf(own));
    return {all.memory, all.type, all.type, 0, view_.first, view_.shape, view_.strides};
}

std::optional<arrays::selection> footing::as_selection_from(const dims& all) const {
    const dims strides = arrays::dense_strides(all);
    arrays::selection found;
    for (std::size_t d = 0; d < all.size(); ++d)
        found.from.push_back(arrays::selection::no_axis), found.start.push_back(view_.first / strides[d] % all[d]),
            found.step.push_back(0);
    for (std::size_t own = 0; own < view_.shape.size(); ++own) {
        if (view_.shape[own] == 1) continue;
        const std::int64_t stride = view_.strides[own];
        const auto axis = static_cast<std::size_t>(
            std::ranges::find_if(strides, [&](std::int64_t each) { return each <= std::abs(stride); }) -
            strides.begin());
        if (axis == all.size() || stride % strides[axis] != 0 || found.step[axis] != 0) return std::nullopt;
        found.from[axis] = static_cast<std::int64_t>(own);
        found.step[axis] = stride / strides[axis];
        const std::int64_t last = found.start[axis] + found.step[axis] * (view_.shape[own] - 1);
        if (last < 0 || last >= all[axis]) return std::nullopt;
    }
    return found;
}

void footing::add_to(slot& version, std::size_t own, flow more) const {
    if (!more.value) return;
    if (covers_)
        return version.add(leaf(own), {arrays::reshape(std::move(more.value), version.shape, version.where), more.has});
    if (const auto view = as_selection_from(version.shape);
        view && small_part * view_.shape.product() > version.shape.product())
        return version.add(leaf(own), {unselected(std::move(more.value), *view, version.shape), voids::unselected});
    const any_strided part = in(version, own);
    arrays::assign(part, combined(op::add, arrays::graph_of(part, version.where), std::move(more.value)),
                   version.where);
}

slot_ptr record_read(tape& onto, const any_strided& view, location where) {
    slot_ptr version = version_for(onto, view, where);
    if (!version || version->blocked) return version;
    if (leaf_count(view.type) == 0) return nullptr;
    if (covers_its_memory(view) && view.shape == version->shape) return version;
    return onto.record(version->owner, view.type, view.shape, where, [version, part = footing(view)](slot& read) {
        for (std::size_t i = 0; i < read.leaves(); ++i) part.add_to(*version, i, read.take(i));
    });
}

void record_write(tape& onto, const any_strided& view, const slot_ptr& value, location where) {
    if (view.shape.product() == 0) return;
    const bool covers = covers_its_memory(view);
    const slot_ptr before = covers ? nullptr : version_for(onto, view, where);
    for (const slot_ptr& each : {value, before})
        if (each && each->blocked) return onto.set_version(*view.memory, each);
    if (covers && (!value || value->shape == view.shape)) return onto.set_version(*view.memory, value);
    if (!before && !value) return;
    const slot_ptr after =
        before ? std::make_shared<slot>(before->owner, before->type, before->shape, where) : new_version(view, where);
    onto.set_version(*view.memory, after);
    onto.add_step([=, part = footing(view), leaves = leaf_count(view.type)] {
        for (std::size_t i = 0; i < leaves; ++i) {
            if (after->is_zero(part.leaf(i))) continue;
            const any_strided written = part.in(*after, i);
            if (value) value->add(i, {summed_to(arrays::graph_of(written, where), value->shape), voids::unselected});
            if (before) arrays::assign(written, number_for(written.type, 0), where);
        }
        if (before) before->absorb(*after);
    });
}

}  // namespace quoth::detail::derivative
