#include "runtime/memory/images.hpp"

#include <fmt/format.h>

#include <bit>

namespace quoth {
namespace detail {
namespace {

cl_channel_type channel_type_of(const pixel_format& format) {
    const ir::type_ref channel = format.stored->lane();
    if (channel->is_real()) return channel->is_floating() ? CL_FLOAT : CL_HALF_FLOAT;
    constexpr std::array<cl_channel_type, 4> normalized{CL_UNORM_INT8, CL_SNORM_INT8, CL_UNORM_INT16, CL_SNORM_INT16};
    constexpr std::array<cl_channel_type, 6> whole{CL_UNSIGNED_INT8, CL_SIGNED_INT8,    CL_UNSIGNED_INT16,
                                                   CL_SIGNED_INT16,  CL_UNSIGNED_INT32, CL_SIGNED_INT32};
    const std::size_t index =
        2 * static_cast<std::size_t>(std::countr_zero(channel->size)) + (channel->is_signed ? 1 : 0);
    return format.normalized ? normalized.at(index) : whole.at(index);
}

cl_channel_order channel_order_of(const pixel_format& format) {
    if (format.stored->is_scalar()) return CL_R;
    return format.stored->count == 2 ? CL_RG : CL_RGBA;
}

bool has_format(const provider_state& on, cl_mem_object_type dimensions, const cl_image_format& wanted,
                location where) {
    const auto ask = [&](std::vector<cl_image_format>& into) {
        cl_uint count = 0;
        check(clGetSupportedImageFormats(on.context(), CL_MEM_READ_WRITE, dimensions, static_cast<cl_uint>(into.size()),
                                         into.empty() ? nullptr : into.data(), &count),
              "listing image formats", where);
        into.resize(count);
    };
    std::vector<cl_image_format> all;
    ask(all);
    ask(all);
    return std::ranges::any_of(all, [&](const cl_image_format& each) {
        return each.image_channel_order == wanted.image_channel_order &&
               each.image_channel_data_type == wanted.image_channel_data_type;
    });
}

shape largest_image(const device_state& device, int rank) {
    const cl::Device native(device.id, true);
    if (rank == 2)
        return {2, {native.getInfo<CL_DEVICE_IMAGE2D_MAX_HEIGHT>(), native.getInfo<CL_DEVICE_IMAGE2D_MAX_WIDTH>()}};
    return {3,
            {native.getInfo<CL_DEVICE_IMAGE3D_MAX_DEPTH>(), native.getInfo<CL_DEVICE_IMAGE3D_MAX_HEIGHT>(),
             native.getInfo<CL_DEVICE_IMAGE3D_MAX_WIDTH>()}};
}

void check_extents(const device_state& device, const shape& asked, std::size_t pixel_size, location where) {
    if (asked.size() == 0)
        fail(failure::argument, fmt::format("an image of {} has no pixels", describe(asked)), where,
             "Give each extent at least 1.");
    const shape most = largest_image(device, asked.rank);
    if (!std::ranges::equal(asked.extents, most.extents, std::less_equal<>{}) ||
        asked.size() > device.described.max_buffer / pixel_size)
        fail(failure::memory,
             fmt::format("an image of {} is asked for, but the largest on {} is {}, and {}", describe(asked),
                         device.described.name, describe(most),
                         byte_size(static_cast<double>(device.described.max_buffer))),
             where, "Split it, or keep the pixels in a buffer.");
}

/// A box in OpenCL's order.
struct pixel_box {
    explicit pixel_box(const any_region& box) : image(box.whole.memory->native()) {
        std::reverse_copy(box.first.begin(), box.first.begin() + box.shape.rank, origin.begin());
        std::reverse_copy(box.shape.extents.begin(), box.shape.extents.begin() + box.shape.rank, extent.begin());
    }

    cl_mem image;
    std::array<std::size_t, 3> origin{}, extent{1, 1, 1};
};

}  // namespace

void enqueue_image_read(submission& to, const any_region& box, void* host, bool blocks) {
    const pixel_box at(box);
    to.enqueue("read", "reading an image", [&](cl_command_queue queue, auto... events) {
        return clEnqueueReadImage(queue, at.image, blocks ? CL_TRUE : CL_FALSE, at.origin.data(), at.extent.data(), 0,
                                  0, host, events...);
    });
    if (!blocks) to.uses_host();
}

void enqueue_image_write(submission& to, const any_region& box, const void* host, bool blocks) {
    const pixel_box at(box);
    to.enqueue("write", "writing to an image", [&](cl_command_queue queue, auto... events) {
        return clEnqueueWriteImage(queue, at.image, blocks ? CL_TRUE : CL_FALSE, at.origin.data(), at.extent.data(), 0,
                                   0, host, events...);
    });
    if (!blocks) to.uses_host();
}

void enqueue_image_to_buffer(submission& to, const any_region& box, cl_mem buffer, std::size_t start) {
    const pixel_box at(box);
    to.enqueue("copy", "copying from an image", [&](cl_command_queue queue, auto... events) {
        return clEnqueueCopyImageToBuffer(queue, at.image, buffer, at.origin.data(), at.extent.data(), start,
                                          events...);
    });
}

void enqueue_buffer_to_image(submission& to, cl_mem buffer, std::size_t start, const any_region& box) {
    const pixel_box at(box);
    to.enqueue("copy", "copying to an image", [&](cl_command_queue queue, auto... events) {
        return clEnqueueCopyBufferToImage(queue, buffer, at.image, start, at.origin.data(), at.extent.data(),
                                          events...);
    });
}

cl_sampler sampler_for(provider_state& on, ir::sampling how, location where) {
    constexpr std::array<cl_addressing_mode, 4> modes{CL_ADDRESS_CLAMP_TO_EDGE, CL_ADDRESS_CLAMP, CL_ADDRESS_REPEAT,
                                                      CL_ADDRESS_MIRRORED_REPEAT};
    std::unique_lock guard(on.lock);
    if (const auto found = on.samplers.find(how.packed()); found != on.samplers.end()) return found->second();
    guard.unlock();
    auto made =
        created<cl::Sampler>("making a sampler", where, clCreateSampler, on.context(),
                             static_cast<cl_bool>(how.normalized), modes.at(static_cast<std::size_t>(how.past_edges)),
                             static_cast<cl_filter_mode>(how.linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST));
    guard.lock();
    return on.samplers.try_emplace(how.packed(), std::move(made)).first->second();
}

}  // namespace detail

detail::any_buffer provider::allocate_image(detail::pixel_format format, std::initializer_list<number> extents) const {
    using namespace detail;
    const location where = extents.begin()->where;
    refuse_if_forked(where);
    const shape asked = shape_of(extents);
    const char* remedy = "Keep the pixels in a buffer, or choose another device.";
    if (!device().has_images) fail(failure::device, fmt::format("{} has no images", device().name), where, remedy);
    cl_image_desc layout{};
    layout.image_type = asked.rank == 2 ? CL_MEM_OBJECT_IMAGE2D : CL_MEM_OBJECT_IMAGE3D;
    const cl_image_format channels{channel_order_of(format), channel_type_of(format)};
    const bool misread = state_->device.quirks.misreads_single_halves && format.stored == type_of<half>();
    if (misread || !has_format(*state_, layout.image_type, channels, where))
        fail(failure::device,
             fmt::format("{} has no {}-dimensional images of {}", device().name, asked.rank,
                         format.normalized ? "normalized<" + format.stored->name + ">" : format.stored->name),
             where, "Use four channels, which all devices with images have, or keep the pixels in a buffer.");
    check_extents(state_->device, asked, format.stored->size, where);

    const auto last = static_cast<std::size_t>(asked.rank - 1);
    layout.image_width = asked.extents.at(last);
    layout.image_height = asked.extents.at(last - 1);
    layout.image_depth = asked.rank == 3 ? asked.extents[0] : 1;
    const std::size_t bytes = asked.size() * format.stored->size;
    state_->make_room(bytes, where);
    auto native = created<cl::Buffer>("allocating an image", where, clCreateImage, state_->context(),
                                      cl_mem_flags{CL_MEM_READ_WRITE}, &channels, &layout, nullptr);
    std::shared_ptr<allocation> memory = register_memory(state_, std::move(native), bytes, where);
    memory->is_image = true;
    return {std::move(memory), 0, format.stored->size, asked};
}

}  // namespace quoth
