// Reading, writing, copying and filling buffers, images and their regions.
#include "runtime/memory/images.hpp"

#include <fmt/format.h>

#include <bit>

namespace quoth::detail {
namespace {

/// The longest pattern that `clEnqueueFillBuffer` takes.
constexpr std::size_t longest_pattern = 128;

/// Where a box lies in some memory: a start and a stride for each dimension, in bytes.
struct layout {
    std::size_t start = 0;
    std::array<std::size_t, ir::max_rank> strides{};
};

layout layout_of(const any_region& box) {
    layout made{box.whole.offset * box.whole.element_size};
    std::size_t stride = box.whole.element_size;
    for (auto d = static_cast<std::size_t>(box.shape.rank); d-- > 0; stride *= box.whole.shape.extents.at(d)) {
        made.strides.at(d) = stride;
        made.start += box.first.at(d) * stride;
    }
    return made;
}

/// That of the box's elements packed together, as on the host.
layout packed(const any_region& box) {
    return layout_of(any_region::of({nullptr, 0, box.whole.element_size, box.shape}));
}

/// What one of the driver's rectangular copies moves.
struct rectangle {
    std::array<std::size_t, 3> extent{1, 1, 1};
    struct side {
        std::array<std::size_t, 3> origin{};
        std::size_t row_pitch = 0, slice_pitch = 0;
    };
    side a, b;

    [[nodiscard]] bool is_run() const { return extent[1] == 1 && extent[2] == 1; }
};

/// Cuts a box into as few rectangles as its two layouts allow.
template <class Visit>
void for_each_rectangle(const any_region& box, const layout& a, const layout& b, const Visit& visit) {
    struct dimension {
        std::size_t extent, a, b;
    };
    if (box.shape.size() == 0) return;
    std::vector<dimension> all{{box.whole.element_size, 1, 1}};
    for (auto d = static_cast<std::size_t>(box.shape.rank); d-- > 0;) {
        dimension& inner = all.back();
        const dimension next{box.shape.extents.at(d), a.strides.at(d), b.strides.at(d)};
        if (next.a == inner.extent * inner.a && next.b == inner.extent * inner.b)
            inner.extent *= next.extent;
        else if (next.extent > 1)
            all.push_back(next);
    }
    rectangle piece;
    piece.extent[0] = all[0].extent;
    if (all.size() > 1) piece.extent[1] = all[1].extent, piece.a.row_pitch = all[1].a, piece.b.row_pitch = all[1].b;
    if (all.size() > 2) piece.extent[2] = all[2].extent, piece.a.slice_pitch = all[2].a, piece.b.slice_pitch = all[2].b;
    std::size_t pieces = 1;
    for (std::size_t d = 3; d < all.size(); ++d) pieces *= all[d].extent;
    for (std::size_t n = 0; n < pieces; ++n) {
        piece.a.origin[0] = a.start, piece.b.origin[0] = b.start;
        for (std::size_t d = 3, rest = n; d < all.size(); rest /= all[d++].extent) {
            piece.a.origin[0] += rest % all[d].extent * all[d].a;
            piece.b.origin[0] += rest % all[d].extent * all[d].b;
        }
        visit(piece);
    }
}

/// Moves a box to or from the host, with `run` for contiguous bytes, `rect` for the rest, and `pixels` for an image.
template <class Run, class Rect, class Pixels>
event transfer(const any_region& box, host_span host, const on* order, location where, const std::string& name, Run run,
               Rect rect, Pixels pixels, bool writes) {
    const allocation& memory = usable(box.whole, where);
    if (host.count != box.shape.size())
        fail(failure::argument,
             fmt::format("{} is given {} host elements for {} on the device", name, host.count, describe(box.shape)),
             where, "Give both the same size, with a slice or a std::span.");
    submission commands(memory.owner, order, where);
    commands.before_using(box.whole, writes);
    auto* bytes = static_cast<std::byte*>(host.data);
    const bool blocks = order == nullptr;
    if (is_of_image(box)) {
        if (host.count != 0) pixels(commands, box, bytes, blocks);
        return commands.finish(false);
    }
    for_each_rectangle(box, layout_of(box), packed(box), [&](const rectangle& r) {
        if (r.is_run())
            return run(commands, memory.native(), r.a.origin[0], r.extent[0], bytes + r.b.origin[0], blocks);
        commands.enqueue(name, "copying a region", [&](cl_command_queue queue, auto... events) {
            return rect(queue, memory.native(), blocks ? CL_TRUE : CL_FALSE, r.a.origin.data(), r.b.origin.data(),
                        r.extent.data(), r.a.row_pitch, r.a.slice_pitch, r.b.row_pitch, r.b.slice_pitch, bytes,
                        events...);
        });
        if (!blocks) commands.uses_host();
    });
    return commands.finish(false);
}

void copy_box(submission& to, const any_region& box, cl_mem from, const layout& a, cl_mem into, const layout& b) {
    for_each_rectangle(box, a, b, [&](const rectangle& r) {
        if (r.is_run()) return enqueue_copy(to, from, r.a.origin[0], into, r.b.origin[0], r.extent[0]);
        to.enqueue("copy", "copying a region", [&](cl_command_queue queue, auto... events) {
            return clEnqueueCopyBufferRect(queue, from, into, r.a.origin.data(), r.b.origin.data(), r.extent.data(),
                                           r.a.row_pitch, r.a.slice_pitch, r.b.row_pitch, r.b.slice_pitch, events...);
        });
    });
}

bool is_packed(const any_region& box) {
    bool one_run = !is_of_image(box);
    for_each_rectangle(box, layout_of(box), packed(box), [&](const rectangle& r) { one_run = one_run && r.is_run(); });
    return one_run;
}

/// Copies a box to a buffer, where it is packed from the byte `start` on.
void pack(submission& to, const any_region& box, cl_mem buffer, std::size_t start) {
    if (is_of_image(box)) return enqueue_image_to_buffer(to, box, buffer, start);
    copy_box(to, box, box.whole.memory->native(), layout_of(box), buffer, {start, packed(box).strides});
}

void unpack(submission& to, cl_mem buffer, std::size_t start, const any_region& box) {
    if (is_of_image(box)) return enqueue_buffer_to_image(to, buffer, start, box);
    copy_box(to, box, buffer, {start, packed(box).strides}, box.whole.memory->native(), layout_of(box));
}

}  // namespace

void enqueue_write(submission& to, cl_mem memory, std::size_t offset, std::size_t bytes, const void* host,
                   bool blocks) {
    to.enqueue("write", "writing to a buffer", [&](cl_command_queue queue, auto... events) {
        return clEnqueueWriteBuffer(queue, memory, blocks ? CL_TRUE : CL_FALSE, offset, bytes, host, events...);
    });
    if (!blocks) to.uses_host();
}

void enqueue_read(submission& to, cl_mem memory, std::size_t offset, std::size_t bytes, void* host, bool blocks) {
    to.enqueue("read", "reading a buffer", [&](cl_command_queue queue, auto... events) {
        return clEnqueueReadBuffer(queue, memory, blocks ? CL_TRUE : CL_FALSE, offset, bytes, host, events...);
    });
    if (!blocks) to.uses_host();
}

void enqueue_copy(submission& to, cl_mem from, std::size_t from_offset, cl_mem into, std::size_t into_offset,
                  std::size_t bytes) {
    to.enqueue("copy", "copying a buffer", [&](cl_command_queue queue, auto... events) {
        return clEnqueueCopyBuffer(queue, from, into, from_offset, into_offset, bytes, events...);
    });
}

void enqueue_fill(submission& to, cl_mem memory, std::size_t offset, std::size_t bytes, const void* value,
                  std::size_t value_size) {
    static constexpr std::array<std::byte, 16> zeros{};
    if (value == nullptr) {
        value = zeros.data();
        value_size = std::size_t{1} << std::countr_zero(offset | bytes | zeros.size());
    }
    const bool too_far = to.provider.device.quirks.hangs_on_far_fills && offset + bytes > INT32_MAX;
    if (std::has_single_bit(value_size) && value_size <= longest_pattern && !too_far)
        return to.enqueue("fill", "filling a buffer", [&](cl_command_queue queue, auto... events) {
            return clEnqueueFillBuffer(queue, memory, value, value_size, offset, bytes, events...);
        });
    // Otherwise the value is copied in once, and then doubled.
    const cl::Buffer one =
        to.provider.create_buffer(value_size, CL_MEM_COPY_HOST_PTR, const_cast<void*>(value), to.where);
    enqueue_copy(to, one(), 0, memory, offset, value_size);
    for (std::size_t done = value_size; done < bytes; done *= 2)
        enqueue_copy(to, memory, offset, memory, offset + done, std::min(done, bytes - done));
}

// Drivers refuse two rectangles of one buffer unless their pitches agree, and misjudge whether they overlap.
void enqueue_copy(submission& to, const any_region& from, const any_region& into) {
    if (from.shape.size() == 0) return;
    cl_mem source = usable(from.whole, to.where).native(), target = usable(into.whole, to.where).native();
    if (is_of_image(from) && is_packed(into)) return pack(to, from, target, layout_of(into).start);
    if (is_of_image(into) && is_packed(from)) return unpack(to, source, layout_of(from).start, into);
    if (source != target && !is_of_image(from) && !is_of_image(into))
        return copy_box(to, from, source, layout_of(from), target, layout_of(into));
    const auto between = to.borrow_scratch(from.shape.size() * from.whole.element_size);
    pack(to, from, between->native(), 0);
    unpack(to, between->native(), 0, into);
}

event any_region::read(host_span to, const on* order, location where) const {
    event done =
        transfer(*this, to, order, where, "read", enqueue_read, clEnqueueReadBufferRect, enqueue_image_read, false);
    if (observer* told = this_threads_observer) told->downloaded(*this, order == nullptr ? to.data : nullptr, where);
    return done;
}

event any_region::write(host_span from, const on* order, location where) const {
    event done = transfer(*this, from, order, where, "write", enqueue_write, clEnqueueWriteBufferRect,
                          enqueue_image_write, true);
    if (observer* told = this_threads_observer) told->uploaded(*this, where);
    return done;
}

event any_region::fill(const void* value, const on* order, location where) const {
    const allocation& memory = usable(whole, where);
    submission commands(memory.owner, order, where);
    commands.before_using(whole, true);
    const std::size_t bytes = shape.size() * whole.element_size;
    if (bytes != 0 && is_packed(*this)) {
        enqueue_fill(commands, memory.native(), layout_of(*this).start, bytes, value, whole.element_size);
    } else if (bytes != 0) {
        const auto filled = commands.borrow_scratch(bytes);
        enqueue_fill(commands, filled->native(), 0, bytes, value, whole.element_size);
        unpack(commands, filled->native(), 0, *this);
    }
    if (observer* told = this_threads_observer) told->filled(*this, value, where);
    return commands.finish(false);
}

}  // namespace quoth::detail
