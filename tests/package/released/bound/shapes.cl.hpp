// Written by `quoth bind` from "shapes.cl". Edit that file, not this one.
#pragma once

#include <quoth/runtime/provider.hpp>

namespace shapes_cl {

/// The whole program. A provider builds it once.
inline quoth::program quoth_program(const quoth::provider& on,
                                    std::source_location where = std::source_location::current()) {
    const char* source =
        "#line 1 \"shapes.cl\"\n"
        "// shapes.cl.hpp is what release 0.1.0 wrote for `quoth bind -DBIAS=1 shapes.cl`. Never write it again.\n"
        "typedef struct {\n"
        "    int width, height;\n"
        "} box;\n"
        "\n"
        "kernel void scale(int k, global int* a) { a[get_global_id(0)] = k * a[get_global_id(0)] + BIAS; }\n"
        "\n"
        "kernel void areas(global const box* boxes, global int* out) {\n"
        "    const size_t i = get_global_id(0);\n"
        "    out[i] = boxes[i].width * boxes[i].height;\n"
        "}\n"
        "\n"
        "kernel void swap_pairs(constant float2* in, global float2* out, local float2* pair) {\n"
        "    pair[get_local_id(0)] = in[get_global_id(0)];\n"
        "    barrier(CLK_LOCAL_MEM_FENCE);\n"
        "    out[get_global_id(0)] = pair[1 - get_local_id(0)];\n"
        "}\n";
    quoth::load_options options;
    options.defines = {{"BIAS", "1"}};
    options.include_dirs = std::initializer_list<std::string>{};
    options.flags = "";
    return on.load_source(source, options, where);
}

/// scale(int k, global int* a)
template <class Range = quoth::_1D>
auto scale(const quoth::provider& on, std::source_location where = std::source_location::current()) {
    return quoth_program(on, where).kernel<Range, quoth::val<std::int32_t>, quoth::array<std::int32_t>>("scale", where);
}

/// areas(global const box* boxes, global int* out)
template <class Range, class host_box>
auto areas(const quoth::provider& on, std::source_location where = std::source_location::current()) {
    static_assert(sizeof(host_box) == 8, "box has 8 bytes in the kernel's source");
    return quoth_program(on, where).kernel<Range, quoth::array<const host_box>, quoth::array<std::int32_t>>("areas", where);
}

/// swap_pairs(constant float2* in, global float2* out, local float2* pair)
template <class Range = quoth::_1D>
auto swap_pairs(const quoth::provider& on, std::source_location where = std::source_location::current()) {
    return quoth_program(on, where).kernel<Range, quoth::array<const quoth::float2>, quoth::array<quoth::float2>, quoth::local_array<quoth::float2>>("swap_pairs", where);
}

}
