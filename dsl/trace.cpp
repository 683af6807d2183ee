#include "dsl/recorder.hpp"

#include <quoth/dsl/detail/trace.hpp>

#include <fmt/format.h>

namespace quoth::detail {
namespace {

ir::id declare(recorder& into, const parameter_type& parameter, const std::string& name) {
    if (parameter.kind == parameter_kind::value) return into.add({.kind = ir::op::parameter, .type = parameter.type});
    const bool local = parameter.kind == parameter_kind::local_array;
    return into.array(into.add_memory({.name = name,
                                       .element = parameter.type,
                                       .rank = parameter.rank,
                                       .space = local ? ir::space::local : ir::space::global,
                                       .read_only = parameter.read_only,
                                       .discards = parameter.kind == parameter_kind::out_array}));
}

}  // namespace

std::shared_ptr<ir::tree> trace_kernel(const kernel_header& header, kernel_body body) {
    recorder into(header.where);
    if (!header.parameter_names.empty() && header.parameter_names.size() != header.parameters.size())
        into.refuse(fmt::format("quote is given {} names for {} parameters", header.parameter_names.size(),
                                header.parameters.size()),
                    "Name each parameter after the range, or none.");
    ir::function& kernel = into.built.kernel;
    kernel.name = header.name;
    into.built.rank = header.rank;
    kernel.body = into.enclose([&] {
        std::vector<ref> parameters;
        for (std::size_t i = 0; i < header.parameters.size(); ++i) {
            std::string name = header.parameter_names.empty() ? ir::default_name(i) : header.parameter_names[i];
            parameters.push_back(into.value(declare(into, header.parameters[i], name)));
            kernel.parameters.push_back({std::move(name), parameters.back().value});
        }
        body({.rank = header.rank, .trace = into.serial()}, parameters.data());
    });
    return std::make_shared<ir::tree>(std::move(into.built));
}

}  // namespace quoth::detail
