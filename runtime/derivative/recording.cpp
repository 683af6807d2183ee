#include "runtime/derivative/recording.hpp"

#include "runtime/derivative/rules.hpp"

namespace quoth::detail::derivative {
namespace {

any_strided layout_of(const any_region& box, ir::type_ref type, location where) {
    any_strided view = arrays::layout_of({box.whole, type}, where);
    for (std::size_t d = 0; d < view.shape.size(); ++d)
        view.first += static_cast<std::int64_t>(box.first.at(d)) * view.strides[d];
    view.shape = arrays::dims_of(box.shape);
    return view;
}

/// A transfer knows only the size of its elements, so they are taken for those of a version, if they can be.
ir::type_ref element_of(const any_region& box, const slot_ptr& version) {
    const bool fits = version && version->type != nullptr && version->type->size == box.whole.element_size;
    return fits ? version->type : ir::array_type(ir::integer_type(1, false), box.whole.element_size);
}

}  // namespace

void recording::launching(const observed_launch& launch) { record_launch(tape, launch); }

void recording::calling(const algorithms::observed_call& call) { record_call(tape, call); }

void recording::added(const any_expression& node) { tape.attach(node, record_node(tape, node)); }

void recording::copying(const any_region& from, const any_region& to, location where) {
    const slot_ptr source = tape.version_of(*from.whole.memory);
    if (!source) return overwrite(to, std::nullopt, where);
    tape.forget(*to.whole.memory);
    if (source->blocked) return tape.set_version(*to.whole.memory, source);
    const ir::type_ref type = element_of(from, source);
    if (to.whole.memory->is_image)
        return tape.set_version(*to.whole.memory,
                                std::make_shared<slot>(obstacle{"what passes through an image", where}, type));
    const observing shown(this);
    const any_strided target = layout_of(to, type, where);
    record_write(
        tape, target,
        tape.slot_of(arrays::reshape(arrays::graph_of(layout_of(from, type, where), where), target.shape, where)),
        where);
}

std::function<void(const any_strided&)> recording::assigning(const any_expression& value, location where) {
    segment* open = tape.checkpoint();
    return [=, this, from = tape.slot_of(value),
            recipe = open != nullptr ? open->recipe_for(value) : nullptr](const any_strided& target) {
        record_write(tape, target, from, where);
        if (open == nullptr || target.shape.product() == 0) return;
        const segment::scratch place = open->enrol(target, covers_its_memory(target), where);
        open->add_step(
            [=, view = moved_to(nullptr, target)] { arrays::assign(moved_to(*place, view), recipe, where); });
    };
}

void recording::downloaded(const any_region& from, const void* host, location where) {
    if (const slot_ptr version = tape.version_of(*from.whole.memory);
        version && (version->type == nullptr || leaf_count(version->type) != 0))
        tape.note_download(element_of(from, version), host, from.shape.size(), where);
}

void recording::downloaded(const any_expression& from, const void* host, location where) {
    if (follows(from)) tape.note_download(from->type, host, static_cast<std::size_t>(from->size()), where);
}

void recording::overwrite(const any_region& box, const std::optional<obstacle>& suspicion, location where) {
    const allocation& memory = *box.whole.memory;
    const slot_ptr version = tape.version_of(memory);
    tape.forget(memory);
    if (suspicion)
        return tape.set_version(memory, std::make_shared<slot>(*suspicion, version ? version->type : nullptr));
    if (version) record_write(tape, layout_of(box, element_of(box, version), where), nullptr, where);
}

void recording::uploaded(const any_region& to, location where) { overwrite(to, tape.round_trip(), where); }

void recording::filled(const any_region& to, const void* value, location where) {
    const std::size_t size = to.whole.element_size;
    overwrite(to, size == 4 || size == 8 ? tape.round_trip_of(ir::floating_type(size), value) : std::nullopt, where);
}

}  // namespace quoth::detail::derivative
