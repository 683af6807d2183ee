#include "dsl/recorder.hpp"

#include <quoth/dsl/array.hpp>

#include <fmt/format.h>

namespace quoth::detail {
namespace {

// No device has this much of any memory that a kernel can declare, and sizes below it cannot overflow.
constexpr std::int64_t max_declared_bytes = std::int64_t{1} << 30;

bool are_global_ids(const ir::tree& within, const std::vector<ir::id>& indices) {
    if (indices.size() != static_cast<std::size_t>(within.rank)) return false;
    for (std::size_t d = 0; d < indices.size(); ++d)
        if (!within[indices[d]].is(ir::op::query, ir::query::global_id) || within[indices[d]].dimension() != d)
            return false;
    return true;
}

void declare_private(recorder& into, int memory, const void* each) {
    into.add({.kind = ir::op::declare, .memory = memory});
    const ir::memory& m = into.built.memory_at(memory);
    if (each == nullptr || ir::is_zero(m.element, static_cast<const std::byte*>(each))) return;
    const ir::id first_value = into.read({m.element, {}, each});
    into.count(into.integer(0), into.integer(m.fixed_size()),
               [&](ir::id k) { into.store(into.element(memory, k), first_value); });
}

}  // namespace

ref record_element(ref array, ir::indexing how, std::initializer_list<operand> indices, location where) {
    recorder& into = recorder::active(where);
    const int memory = into.memory_of(array);
    std::vector<ir::id> values;
    for (const operand& index : indices) values.push_back(into.read(index));
    if (how == ir::indexing::dimensions && are_global_ids(into.built, values)) {
        how = ir::indexing::range;
        values.clear();
    }
    const ir::id place = into.element(memory, how, std::move(values), where);
    const ir::id value = into.load(place);
    return into.built.memory_at(memory).read_only ? into.value(value) : into.element_of(place, value);
}

ref record_array_query(ref array, ir::array_query what, whole_number dimension, ir::type_ref type) {
    recorder& into = recorder::active(dimension.where);
    const int memory = into.memory_of(array);
    const int rank = into.built.memory_at(memory).rank;
    if (dimension.value < 0 || dimension.value >= rank)
        into.refuse(fmt::format("an array of rank {} has no dimension {}", rank, dimension.value),
                    "Dimensions count from 0, which is the row.");
    return into.value(into.add({.kind = ir::op::array_query,
                                .detail = ir::detail_of(what),
                                .memory = memory,
                                .type = type,
                                .attribute = ir::attribute::dimension(static_cast<std::size_t>(dimension.value))}));
}

ref record_view(ref array, ir::type_ref element, location where) {
    recorder& into = recorder::active(where);
    const int base = into.built.storage_of(into.memory_of(array));
    const ir::memory& viewed = into.built.memory_at(base);
    if (viewed.space == ir::space::local && viewed.sizing == ir::sizing::passed && !viewed.of_function &&
        element->align > viewed.element->align)
        into.refuse(
            fmt::format("a local_array parameter of {} is not aligned for {}", viewed.element->name, element->name),
            "Declare the parameter with the wider type, and view that as the narrower one.");
    return into.value(into.array(into.add_memory({.name = viewed.name,
                                                  .element = element,
                                                  .space = viewed.space,
                                                  .sizing = ir::sizing::view,
                                                  .read_only = viewed.read_only,
                                                  .of_function = viewed.of_function,
                                                  .base = base})));
}

ref record_array(ir::space space, ir::type_ref element, std::initializer_list<whole_number> extents,
                 const void* contents) {
    recorder& into = recorder::active(extents.begin()->where);
    const bool is_private = space == ir::space::private_;
    ir::memory made{.name = is_private                  ? "own"
                            : space == ir::space::local ? "tile"
                                                        : "table",
                    .element = element,
                    .rank = static_cast<int>(extents.size()),
                    .space = space,
                    .sizing = ir::sizing::fixed,
                    .read_only = space == ir::space::constant,
                    .of_function = is_private && into.frames.size() > 1};
    auto bytes = static_cast<std::int64_t>(element->size);
    for (const whole_number& extent : extents) {
        if (extent.value <= 0)
            into.refuse(fmt::format("an array is declared with a size of {}", extent.value), "Give it at least 1.");
        if (extent.value > max_declared_bytes / bytes)
            into.refuse("an array is declared with more than 1 GiB", "Pass a buffer as a parameter instead.");
        bytes *= extent.value;
        made.extents.push_back(extent.value);
    }
    if (contents != nullptr && !is_private) made.contents.resize(static_cast<std::size_t>(bytes));
    for (std::size_t at = 0; at < made.contents.size(); at += element->size)
        ir::copy_value(element, static_cast<const std::byte*>(contents) + at, &made.contents[at]);
    const int memory = into.add_memory(std::move(made));
    if (is_private) declare_private(into, memory, contents);
    return into.value(into.array(memory));
}

}  // namespace quoth::detail
