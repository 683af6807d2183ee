#include "dsl/recorder.hpp"

#include <quoth/dsl/texture.hpp>

#include <fmt/format.h>

namespace quoth::detail {
namespace {

using ir::id;
using ir::op;

id channels_of(recorder& into, id texel, ir::type_ref seen) {
    if (seen->is_scalar()) return into.convert(into.member(texel, 0), seen);
    if (seen->count == 4) return into.convert(texel, seen);
    const ir::type_ref pair = ir::vector_type(into.type_of(texel)->element, 2);
    return into.convert(
        into.add({.kind = op::swizzle, .type = pair, .attribute = ir::attribute::lanes({0, 1}), .operands = {texel}}),
        seen);
}

/// A coordinate as OpenCL wants it, where a pixel's centre is half way across it.
id driver_coordinate(recorder& into, id given, id extent, const sampler& how) {
    const ir::type_ref real = ir::floating_type(4);
    const id size = into.convert(extent, real), one_half = into.real(real, 0.5);
    if (how.edge != edge::mirror) {
        if (how.normalized) return given;
        const id across = into.binary(op::add, given, one_half);
        return sampling_for(how).normalized ? into.binary(op::divide, across, size) : across;
    }
    if (how.normalized) given = into.binary(op::subtract, into.binary(op::multiply, given, size), one_half);
    const id there_and_back =
        into.binary(op::multiply, into.real(real, 2), into.binary(op::subtract, size, into.real(real, 1)));
    const id period = into.call(ir::builtin::fmax, real, {there_and_back, into.real(real, 1)});
    const id whole_periods = into.call(ir::builtin::rint, real, {into.binary(op::divide, given, period)});
    const id folded = into.binary(op::subtract, given, into.binary(op::multiply, whole_periods, period));
    return into.binary(op::add, into.call(ir::builtin::fabs, real, {folded}), one_half);
}

}  // namespace

ref record_pixel(ref image, std::initializer_list<operand> indices, location where) {
    recorder& into = recorder::active(where);
    const int memory = into.memory_of(image);
    std::vector<id> values;
    for (const operand& index : indices) values.push_back(into.read(index));
    const ir::indexing how = values.empty() ? ir::indexing::range : ir::indexing::dimensions;
    return into.element_of(into.element(memory, how, std::move(values), into.latest()), ir::none);
}

ref record_pixel_read(ref pixel, ir::type_ref seen) {
    recorder& into = recorder::active();
    return into.value(channels_of(into, into.load(pixel.place), seen));
}

void record_pixel_write(ref pixel, const operand& value) {
    recorder& into = recorder::active();
    const ir::type_ref texel = into.type_of(pixel.place);
    id channels = into.read(value, ir::shaped_like(value.type, texel->element));
    if (value.type->count == 2)
        channels = into.add({.kind = op::swizzle,
                             .type = texel,
                             .attribute = ir::attribute::lanes({0, 1, 0, 1}),
                             .operands = {channels}});
    into.store(into.place({texel, pixel}), into.convert(channels, texel));
}

ref record_sample(ref image, std::initializer_list<operand> coordinates, const sampler& how, ir::type_ref seen) {
    recorder& into = recorder::active();
    if (how.filter == filter::linear && !seen->lane()->is_floating())
        into.refuse(
            fmt::format("a texture of {} is sampled with the linear filter, which takes no integers", seen->name),
            "Make it an image of normalized<T>, half or float.");
    const int memory = into.memory_of(image);
    std::vector<id> at;
    for (const operand& each : coordinates) {
        const id extent = into.read(record_array_query(image, ir::array_query::extent, at.size(), ir::int_type()));
        at.insert(at.begin(), driver_coordinate(into, into.read(each), extent, how));
    }
    if (at.size() == 3) at.push_back(into.zero(ir::floating_type(4)));
    const ir::type_ref point = ir::vector_type(ir::floating_type(4), at.size());
    const id texel = into.add({.kind = op::sample,
                               .detail = sampling_for(how).packed(),
                               .memory = memory,
                               .type = into.built.memory_at(memory).element,
                               .operands = {into.compose(point, std::move(at))}});
    return into.value(channels_of(into, texel, seen));
}

}  // namespace quoth::detail
