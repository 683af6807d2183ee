#include "dsl/recorder.hpp"

#include <quoth/dsl/detail/trace.hpp>

#include <fmt/format.h>

namespace quoth::detail {
namespace {

ir::space space_for(parameter_kind kind) {
    if (kind == parameter_kind::texture) return ir::space::image;
    return kind == parameter_kind::local_array ? ir::space::local : ir::space::global;
}

ir::id declare(recorder& into, const parameter_type& parameter, const std::string& name) {
    if (parameter.kind == parameter_kind::value) return into.add({.kind = ir::op::parameter, .type = parameter.type});
    return into.array(into.add_memory({.name = name,
                                       .element = parameter.type,
                                       .rank = parameter.rank,
                                       .space = space_for(parameter.kind),
                                       .read_only = parameter.read_only,
                                       .discards = parameter.kind == parameter_kind::out_array}));
}

ir::parameter parameter_at(const kernel_header& header, std::size_t leaf) {
    const leaf_path path = header.paths.empty() ? leaf_path{leaf} : header.paths[leaf];
    const std::string name =
        header.parameter_names.empty() ? ir::default_name(path.parameter) : header.parameter_names[path.parameter];
    return {.name = name + path.suffix,
            .position = std::to_string(path.parameter + 1) + (path.members.empty() ? "" : ", member " + path.members)};
}

}  // namespace

leaf_path leaf_path::into(std::size_t member, std::string_view name) const {
    return {parameter, fmt::format("{}{}{}", members, members.empty() ? "" : ".", member + 1),
            fmt::format("{}_{}", suffix, name)};
}

void parameter_list::add(const parameter_type& type, const leaf_path& path) {
    types.push_back(type);
    paths.push_back(path);
}

std::shared_ptr<ir::tree> trace_kernel(const kernel_header& header, kernel_body body) {
    recorder into(header.where);
    const std::size_t declared = header.paths.empty() ? header.parameters.size() : header.paths.back().parameter + 1;
    if (!header.parameter_names.empty() && header.parameter_names.size() != declared)
        into.refuse(fmt::format("quote is given {} names for {} parameters", header.parameter_names.size(), declared),
                    "Name each parameter after the range, or none.");
    ir::function& kernel = into.built.kernel;
    kernel.name = header.name;
    into.built.rank = header.rank;
    kernel.body = into.enclose([&] {
        std::vector<ref> parameters;
        for (std::size_t i = 0; i < header.parameters.size(); ++i) {
            ir::parameter& made = kernel.parameters.emplace_back(parameter_at(header, i));
            made.node = declare(into, header.parameters[i], made.name);
            parameters.push_back(into.value(made.node));
        }
        body({.rank = header.rank, .trace = into.serial()}, parameters.data());
    });
    return std::make_shared<ir::tree>(std::move(into.built));
}

}  // namespace quoth::detail
