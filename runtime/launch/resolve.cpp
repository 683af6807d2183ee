#include "runtime/launch/resolve.hpp"

#include "runtime/launch/groups.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>

namespace quoth::detail {
namespace {

using kind = argument::kind;

std::uint64_t real_bits(double value, ir::type_ref type) {
    return type->size == 4 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                           : std::bit_cast<std::uint64_t>(value);
}

/// The bits of a whole number as `type`, if that holds it exactly.
std::optional<std::uint64_t> exactly(std::uint64_t magnitude, bool negative, ir::type_ref type) {
    if (type->is_floating()) {
        const int digits = magnitude == 0 ? 0 : 64 - std::countl_zero(magnitude) - std::countr_zero(magnitude);
        if (digits > (type->size == 4 ? 24 : 53)) return std::nullopt;
        return real_bits(negative ? -static_cast<double>(magnitude) : static_cast<double>(magnitude), type);
    }
    const std::uint64_t highest =
        type->is_boolean() ? 1 : ~std::uint64_t{0} >> (64 - 8 * type->size + (type->is_signed ? 1 : 0));
    if (negative ? !type->is_signed || magnitude - 1 > highest : magnitude > highest) return std::nullopt;
    return negative ? 0 - magnitude : magnitude;
}

std::uint64_t number_bits(const kernel_state& kernel, std::size_t i, const argument& given, location where) {
    const ir::type_ref type = kernel.parameters[i].type.type;
    std::optional<std::uint64_t> bits;
    if (given.is == kind::unsigned_number) {
        bits = exactly(given.value.unsigned_number, false, type);
    } else if (given.is == kind::signed_number) {
        const auto raw = static_cast<std::uint64_t>(given.value.signed_number);
        bits = exactly(given.value.signed_number < 0 ? 0 - raw : raw, given.value.signed_number < 0, type);
    } else if (const double real = given.value.real_number; type->is_floating()) {
        bits = real_bits(real, type);
    } else if (std::abs(real) < 0x1p64 && real == std::trunc(real)) {
        bits = exactly(static_cast<std::uint64_t>(std::abs(real)), real < 0, type);
    }
    if (bits) return *bits;
    const std::string text = given.is == kind::unsigned_number ? std::to_string(given.value.unsigned_number)
                             : given.is == kind::signed_number ? std::to_string(given.value.signed_number)
                                                               : fmt::format("{}", given.value.real_number);
    kernel.refuse(i, fmt::format("the value {} does not fit its type, {}", text, type->name), where,
                  "Give the parameter a wider type, or convert the value yourself.");
}

std::uint64_t sampler_bits(const kernel_state& kernel, std::size_t i, const sampler& how, location where) {
    const ir::sampling nearest = sampling_for(how);
    if (how.edge == edge::mirror)
        kernel.refuse(i, "OpenCL has no sampler for edge::mirror", where, "Its mirrored repeat is edge::symmetric.");
    if (nearest.normalized != how.normalized)
        kernel.refuse(i, "OpenCL's samplers repeat only with normalized coordinates", where,
                      "Set .normalized, or use edge::clamp.");
    return nearest.packed();
}

/// OpenCL leaves undefined what is read from an image that the same launch writes.
void check_image(const kernel_state& kernel, const resolved_list& arguments, std::size_t i, location where) {
    for (std::size_t other = 0; other < i; ++other)
        if (arguments[other].storage == arguments[i].storage &&
            kernel.parameters[other].type.read_only != kernel.parameters[i].type.read_only)
            kernel.refuse(i, "one image is passed both to be read and to be written", where,
                          "Write to a second image, and swap them between launches.");
}

}  // namespace

resolved_launch::resolved_launch(const kernel_state& kernel, const range_spec& asked, std::span<const argument> given,
                                 location where)
    : range(asked), arguments(given.size()) {
    if (asked.trace != 0)
        kernel.refuse("the range is a lambda's symbolic one", where, "Launch with a range of sizes, such as _1D(n).");
    for (std::size_t i = 0; i < given.size(); ++i) {
        const argument& each = given[i];
        resolved& into = arguments[i];
        if (each.stands_in && !kernel.takes_stand_ins)
            kernel.refuse(i, fmt::format("its type is not the parameter's {}", kernel.parameters[i].type.type->name),
                          where, "Declare the parameter with the argument's type, or pass buffer.as<T>().");
        if (each.is == kind::buffer) {
            const any_buffer& buffer = *each.value.buffer;
            const allocation& memory = usable(buffer, where);
            if (memory.owner.get() != &kernel.provider)
                kernel.refuse(i, "the buffer belongs to another provider", where,
                              "Allocate it with the provider that compiled the kernel.");
            into = {.memory = memory.native(),
                    .storage = memory.native(),
                    .offset = buffer.offset,
                    .count = buffer.shape.size(),
                    .shape = &buffer.shape};
            if (memory.parent != nullptr) into.storage = memory.parent, into.storage_offset = memory.parent_offset;
            if (memory.is_image) check_image(kernel, arguments, i, where);
        } else if (each.is == kind::host) {
            uses_host = true;
            into.count = each.value.host->current().count;
            host_shapes_.resize(given.size());
            if (each.host_shape != nullptr && each.host_shape->size() != into.count)
                kernel.refuse(i,
                              fmt::format("the container has {} elements, but its shape is {}", into.count,
                                          describe(*each.host_shape)),
                              where, "Give shaped the container's own extents.");
            if (each.host_shape != nullptr || kernel.parameters[i].type.rank == 1)
                into.shape =
                    &(host_shapes_[i] = each.host_shape != nullptr ? *each.host_shape : shape{1, {into.count}});
        } else if (each.is == kind::local) {
            into.count = each.value.unsigned_number;
        } else if (each.is == kind::sampler) {
            into.bits = sampler_bits(kernel, i, *each.value.sampler, where);
        } else if (each.is == kind::bytes) {
            into.value = each.value.bytes;
        } else {
            into.bits = number_bits(kernel, i, each, where);
        }
    }
    if (range.automatic) infer_range(kernel, where);
    for (std::size_t i = 0; uses_host && i < given.size(); ++i)
        if (given[i].is == kind::host && arguments[i].shape == nullptr) shape_by_range(kernel, i, where);
}

void resolved_launch::infer_range(const kernel_state& kernel, location where) {
    const shape* best = nullptr;
    for (const resolved& each : arguments)
        if (each.shape != nullptr &&
            (best == nullptr || std::pair(each.shape->rank, each.count) > std::pair(best->rank, best->size())))
            best = each.shape;
    if (best == nullptr || (best->rank != range.rank && range.rank != 1))
        kernel.refuse(fmt::format("auto_range finds no array of rank {} to take its shape from", range.rank), where,
                      "Pass a buffer or shaped(host, ...) of that rank, or spell the range out.");
    range.automatic = false;
    range.size[0] = best->size();
    if (best->rank != range.rank) return;
    std::copy_n(best->extents.begin(), range.rank, range.size.begin());
    if (kernel.takes_lower_bounds) std::copy_n(best->lbounds.begin(), range.rank, range.offset.begin());
}

void resolved_launch::shape_by_range(const kernel_state& kernel, std::size_t i, location where) {
    const kernel_parameter& parameter = kernel.parameters[i];
    const char* remedy = "Pass shaped(host, rows, cols), or a container with as many elements as the range.";
    if (!parameter.only_by_range || parameter.type.rank != range.rank)
        kernel.refuse(
            i,
            fmt::format("a host container has no shape for an array of rank {} that is not only indexed as a[r]",
                        parameter.type.rank),
            where, "Pass shaped(host, rows, cols).");
    if (arguments[i].count != items_in(range.size, range.rank))
        kernel.refuse(i,
                      fmt::format("the range is {} but the container has {} elements", describe(range.size, range.rank),
                                  arguments[i].count),
                      where, remedy);
    host_shapes_[i].rank = range.rank;
    std::copy_n(range.size.begin(), range.rank, host_shapes_[i].extents.begin());
    arguments[i].shape = &host_shapes_[i];
}

}  // namespace quoth::detail
