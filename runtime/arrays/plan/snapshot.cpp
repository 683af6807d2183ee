#include "runtime/arrays/plan/snapshot.hpp"

namespace quoth::detail::arrays {
namespace {

void append_dims(std::string& key, const dims& all) {
    key += static_cast<char>(all.size());
    key.append(reinterpret_cast<const char*>(all.begin()), all.size() * sizeof(std::int64_t));
}

struct payload_key {
    std::string& key;

    void operator()(const stored& held) const {
        if (held.as_whole) append_bytes(key, held.as_whole->lbounds);
    }
    void operator()(const mapping& f) const { append_identity(key, f); }
    void operator()(const selection& view) const {
        for (const dims* each : {&view.from, &view.start, &view.step}) append_dims(key, *each);
    }
    void operator()(const shifting& shift) const { append_bytes(key, shift.axis, shift.by, shift.beyond); }
    void operator()(const taking& take) const { append_bytes(key, take.axis); }
    void operator()(const joining& join) const { append_bytes(key, join.axis); }
    void operator()(const reducing& r) const {
        append_bytes(key, r.what, r.axis.value_or(ir::max_rank), r.state, r.count, r.chunk, r.takes_states);
    }
    void operator()(const nothing_reduced& r) const { append_bytes(key, r.what, r.state); }
    void operator()(const auto&) const {}
};

}  // namespace

snapshot::snapshot(std::span<const any_expression> of, const any_strided* into) : target(into) {
    for (const any_expression& each : of) roots.push_back(add(each));
    if (target != nullptr) target_array = array_for(*target);
    for (int i = size(); i-- > 0;) {
        entry& each = entries[static_cast<std::size_t>(i)];
        if (each.handle->use_count() > each.uses) each.wanted = each.outlives = true;
        if (is_result(i)) continue;
        // A reduction that is wanted is kept, so nothing asks for its inputs again.
        const bool passes_on = each.wanted && !std::holds_alternative<reducing>(each.get().is);
        for (const int input : each.inputs) {
            entries[static_cast<std::size_t>(input)].wanted |= passes_on;
            entries[static_cast<std::size_t>(input)].outlives |= each.outlives;
        }
    }
}

bool snapshot::is_result(int index) const {
    return target == nullptr && std::ranges::count(roots, index) != 0 && (*this)[index].get().shape == shape();
}

int snapshot::find(const node& wanted) const {
    return wanted.mark < entries.size() && &entries[wanted.mark].get() == &wanted ? static_cast<int>(wanted.mark) : -1;
}

int snapshot::add(const any_expression& handle) {
    if (find(*handle) < 0) {
        entry made{&handle};
        for (const any_expression& each : handle->inputs) made.inputs.push_back(add(each));
        if (const any_strided* view = handle->memory()) made.array = array_for(*view);
        handle->mark = entries.size();
        entries.push_back(std::move(made));
    }
    ++entries[handle->mark].uses;
    return static_cast<int>(handle->mark);
}

int snapshot::array_for(const any_strided& view) {
    const auto known = std::ranges::find_if(
        arrays, [&](const any_strided* each) { return each->memory == view.memory && each->element == view.element; });
    if (known != arrays.end()) return static_cast<int>(known - arrays.begin());
    arrays.push_back(&view);
    return static_cast<int>(arrays.size()) - 1;
}

void snapshot::append_layout(std::string& key, const any_strided& view, int array) const {
    const bool beside_target = target != nullptr && view.memory->watch == target->memory->watch;
    append_bytes(key, array, view.element, view.member, view.first, view.memory->bytes, view.memory->parent_offset,
                 beside_target);
    append_dims(key, view.strides);
}

void snapshot::append_key(std::string& key) const {
    append_bytes(key, size(), static_cast<int>(roots.size()));
    for (const int each : roots) append_bytes(key, each);
    for (const entry& each : entries) {
        const node& n = each.get();
        const bool is_reduction = std::holds_alternative<reducing>(n.is);
        append_bytes(key, static_cast<std::uint8_t>(n.is.index()), n.type, is_reduction && each.wanted,
                     n.is_outer_product(), static_cast<int>(each.inputs.size()));
        append_dims(key, n.shape);
        for (const int input : each.inputs) append_bytes(key, input);
        std::visit(payload_key{key}, n.is);
        if (each.array >= 0) append_layout(key, *n.memory(), each.array);
    }
    if (target == nullptr) return;
    append_dims(key, target->shape);
    append_layout(key, *target, target_array);
}

}  // namespace quoth::detail::arrays
