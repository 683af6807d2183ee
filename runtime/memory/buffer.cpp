// The views of an allocation: slices, shapes and regions.
#include "runtime/device/state.hpp"

#include <fmt/format.h>

namespace quoth::detail {

std::string describe(std::span<const std::size_t> extents) {
    std::string text;
    for (const std::size_t each : extents) text += fmt::format("{}{}", text.empty() ? "" : " x ", each);
    return text;
}

shape shape_of(std::initializer_list<whole_number> extents) {
    shape made;
    std::int64_t product = 1;
    bool overflows = false;
    for (const whole_number& each : extents) {
        made.extents.at(static_cast<std::size_t>(made.rank++)) = each.checked("the extent of an array");
        overflows = __builtin_mul_overflow(product, std::max<std::int64_t>(each.value, 1), &product) || overflows;
    }
    if (overflows)
        fail(failure::argument, fmt::format("an array of {} has more than 2^63 elements", describe(made)),
             extents.begin()->where, "Check the extents.");
    return made;
}

allocation& usable(const any_buffer& buffer, location where) {
    refuse_if_forked(where);
    if (!buffer.memory)
        fail(failure::argument, "a buffer has no memory: it was default-constructed or moved from", where,
             "Assign it one from a provider's alloc, zeros or upload, or alloc_image for an image.");
    if (buffer.memory->released)
        fail(failure::memory, "a buffer is used after its release", where,
             "Release it only after its last use, or leave that to its handles.");
    return *buffer.memory;
}

any_buffer any_buffer::slice(whole_number first, whole_number count) const {
    usable(*this, first.where);
    const std::size_t rows = shape.extents[0], wanted = count.checked("the size of a slice");
    const std::size_t start = static_cast<std::size_t>(first.value) - static_cast<std::size_t>(shape.lbounds[0]);
    if (start > rows || wanted > rows - start)
        fail(failure::argument,
             fmt::format("a slice of {} from index {} does not fit a dimension of {} from index {}", wanted,
                         first.value, rows, shape.lbounds[0]),
             first.where, "Pass the first index and the count, within the buffer.");
    any_buffer part = *this;
    part.offset += rows == 0 ? 0 : start * (shape.size() / rows);
    part.shape.extents[0] = wanted;
    return part;
}

any_buffer any_buffer::reshape(std::initializer_list<whole_number> extents) const {
    usable(*this, extents.begin()->where);
    any_buffer same = *this;
    same.shape = shape_of(extents);
    if (same.shape.size() != shape.size())
        fail(failure::argument,
             fmt::format("a buffer of {} cannot take the shape {}", describe(shape), describe(same.shape)),
             extents.begin()->where, "Keep the number of elements, or slice it first.");
    return same;
}

any_buffer any_buffer::with_elements_of(std::size_t size, location where) const {
    usable(*this, where);
    const std::size_t start = offset * element_size, bytes = shape.size() * element_size;
    if (start % size != 0 || bytes % size != 0)
        fail(failure::argument,
             fmt::format("{} bytes from byte {} are not whole elements of {} bytes", bytes, start, size), where,
             "Slice the buffer at multiples of that size. A 3-vector takes four lanes: for packed data, use a struct.");
    return {memory, start / size, size, {1, {bytes / size}}};
}

std::size_t any_buffer::dimension(whole_number d) const {
    if (d.value < 0 || d.value >= shape.rank)
        fail(failure::argument, fmt::format("a buffer of rank {} has no dimension {}", shape.rank, d.value), d.where,
             "Dimensions count from 0, which is the row.");
    return static_cast<std::size_t>(d.value);
}

const std::shared_ptr<provider_state>& any_buffer::owner(location where) const { return usable(*this, where).owner; }

void any_buffer::label(std::string_view text, location where) const {
    allocation& labelled = usable(*this, where);
    const std::lock_guard guard(labelled.owner->lock);
    if (labelled.registered) (*labelled.registered)->label = text;
}

void any_buffer::release(location where) const {
    refuse_if_forked(where);
    std::unique_lock<std::recursive_mutex> guard;
    if (memory && !memory->released) {
        guard = std::unique_lock(memory->owner->graph_lock);
        if (const memory_watch::notice notify = memory->watch->notify) notify(*this, memory_change::release, where);
    }
    if (memory && memory->released.exchange(true))
        fail(failure::memory, "a buffer is released twice", where, "Release it once, through any of its handles.");
    (memory ? *memory : usable(*this, where)).free();
}

any_region any_region::of(const any_buffer& all, const whole_number* first, const whole_number* extents) {
    usable(all, first->where);
    any_region box = of(all);
    for (std::size_t d = 0; d < static_cast<std::size_t>(all.shape.rank); ++d) {
        const std::size_t room = all.shape.extents.at(d), wanted = extents[d].checked("the extent of a region");
        const std::size_t start =
            static_cast<std::size_t>(first[d].value) - static_cast<std::size_t>(all.shape.lbounds.at(d));
        if (start > room || wanted > room - start)
            fail(failure::argument,
                 fmt::format("a region of {} from index {} does not fit dimension {}, of {} from index {}", wanted,
                             first[d].value, d, room, all.shape.lbounds.at(d)),
                 first->where, "Pass the first indices and the extents, within the buffer.");
        box.first.at(d) = start;
        box.shape.extents.at(d) = wanted;
    }
    return box;
}

}  // namespace quoth::detail
