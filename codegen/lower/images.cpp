// Reading, writing and sampling images.
#include "codegen/lower/primitives.hpp"

#include <fmt/format.h>

namespace quoth::detail::codegen {
namespace {

/// What ends the names of `read_image` and `write_image` for these four lanes.
const char* suffix_for(ir::type_ref texel) {
    return texel->element->is_floating() ? "f" : texel->element->is_signed ? "i" : "ui";
}

const char* define_sampler(helper_set& helpers, ir::sampling how) {
    struct spelled {
        const char *word, *constant;
    };
    constexpr std::array<spelled, 4> edges{
        {{"clamp", "CLAMP_TO_EDGE"}, {"zero", "CLAMP"}, {"wrap", "REPEAT"}, {"symmetric", "MIRRORED_REPEAT"}}};
    const spelled edge = edges.at(static_cast<std::size_t>(how.past_edges));
    const std::string name =
        fmt::format("{}_{}{}", how.linear ? "linear" : "nearest", edge.word, how.normalized ? "_normalized" : "");
    return helpers.use(
        name, fmt::format("constant sampler_t {} =\n    CLK_FILTER_{} | CLK_ADDRESS_{} | CLK_NORMALIZED_COORDS_{};\n",
                          name, how.linear ? "LINEAR" : "NEAREST", edge.constant, how.normalized ? "TRUE" : "FALSE"));
}

}  // namespace

ir::id lower_image_read(const primitive_context& context, ir::id image, ir::id at, ir::sampling how) {
    ir::builder& out = context.out;
    const ir::type_ref texel = out.type_of(image);
    const ir::id sampler =
        out.add({.kind = ir::op::symbol, .type = ir::int_type(), .name = define_sampler(context.helpers, how)});
    return out.intrinsic(ir::permanent(fmt::format("read_image{}", suffix_for(texel))), texel, {image, sampler, at});
}

ir::id lower_image_write(const primitive_context& context, ir::id image, ir::id at, ir::id texel) {
    const char* name = ir::permanent(fmt::format("write_image{}", suffix_for(context.out.type_of(image))));
    return context.out.intrinsic(name, nullptr, {image, at, texel}, true);
}

}  // namespace quoth::detail::codegen
