#include "runtime/cli/handles.hpp"

#include "runtime/cli/names.hpp"

#include <quoth/codegen/detail/literals.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

namespace quoth::detail::cli {
namespace {

using codegen::string_literal;

std::string host_name(const std::string& builtin) {
    static const std::map<std::string, std::string> integers{
        {"char", "int8"}, {"uchar", "uint8"}, {"short", "int16"}, {"ushort", "uint16"},
        {"int", "int32"}, {"uint", "uint32"}, {"long", "int64"},  {"ulong", "uint64"}};
    if (const auto found = integers.find(builtin); found != integers.end()) return "std::" + found->second + "_t";
    return builtin == "float" || builtin == "double" ? builtin : "quoth::" + builtin;
}

/// The driver does not describe a struct or an image's pixels, so the caller names the host's type, as an argument of
/// the template. A struct is checked when the kernel is loaded.
class handle_writer {
public:
    handle_writer(const loaded_state& program, scope names) : program_(program), names_(std::move(names)) {}

    std::string write(const kernel_description& kernel, const std::string& declarator) {
        std::vector<std::string> signature{"Range"};
        for (const parameter_description& each : kernel.parameters) signature.push_back(parameter(each));
        return fmt::format(
            "\n/// {}\ntemplate <class Range = quoth::_1D{}>\n{}"
            "(const quoth::provider& on, std::source_location where = std::source_location::current()) {{\n"
            "{}    return quoth_program(on, where).kernel<{}>({}, where);\n}}\n",
            declaration_of(kernel), head_, declarator, size_checks_, fmt::join(signature, ", "),
            string_literal(kernel.name));
    }

private:
    std::string parameter(const parameter_description& of) {
        if (of.type == "sampler_t") return "quoth::sampler";
        if (const int rank = image_rank(of.type); rank != 0)
            return fmt::format("quoth::{}texture<{}, {}>", of.read_only ? "" : "out_",
                               open_type(of.name + "_pixel", {}), rank);
        const char* kind = of.space.empty() ? "val" : of.space == "local" ? "local_array" : "array";
        return fmt::format("quoth::{}<{}{}>", kind, of.read_only && of.space != "local" ? "const " : "", element(of));
    }

    std::string element(const parameter_description& of) {
        if (of.type == "void") return open_type(of.name + "_element", {});
        // Its bits, for which a `half` may stand.
        if (of.type == "half") return host_name("ushort");
        const resolved_type found = resolve_type(program_, of.type, {});
        if (!found.builtin.empty() && !found.may_be_wrapped) return host_name(found.builtin);
        return open_type("host_" + of.type, found, of.type);
    }

    std::string open_type(const std::string& wanted, const resolved_type& found, const std::string& in_source = {}) {
        if (const auto known = open_types_.find(wanted); known != open_types_.end()) return known->second;
        std::string name = open_types_[wanted] = names_.claim(wanted);
        head_ += ", class " + name + (found.builtin.empty() ? "" : " = " + host_name(found.builtin));
        if (found.size != 0)
            size_checks_ += fmt::format(
                "    static_assert(sizeof({}) == {}, {});\n", name, found.size,
                string_literal(fmt::format("{} has {} bytes in the kernel's source", in_source, found.size)));
        return name;
    }

    const loaded_state& program_;
    scope names_;
    std::map<std::string, std::string> open_types_;
    std::string head_, size_checks_;
};

/// Why a kernel cannot be bound; empty if it can.
std::string obstacle(const kernel_description& kernel) {
    for (const parameter_description& each : kernel.parameters) {
        if (each.type.empty())
            fail(failure::device, "the driver does not describe the parameters of kernels", {},
                 "Choose another with --device; PoCL does.");
        if (cannot_be_passed(each.type)) return fmt::format("Quoth cannot pass its {} {}", each.type, each.name);
    }
    return {};
}

}  // namespace

std::string handles_for(const loaded_state& program, const std::string& file) {
    const std::vector<kernel_description>& kernels = program.built.program->kernels;
    scope names;
    std::map<std::string, std::string> functions;
    // Those whose names are fit as they are get them.
    for (const bool fit : {true, false})
        for (const kernel_description& each : kernels)
            if (fit == (identifier(each.name) == each.name)) functions[each.name] = names.claim(each.name);

    std::string text;
    for (const kernel_description& each : kernels) {
        if (const std::string why = obstacle(each); !why.empty()) {
            fmt::print(stderr, "quoth: {}: the kernel {} is left out, since {}\n", file, each.name, why);
            text += fmt::format("\n// Left out, since {}: {}\n", why, declaration_of(each));
            continue;
        }
        const std::string& name = functions.at(each.name);
        const std::string declarator = unless_macro("auto", name, names.claim(name + "_"));
        text += handle_writer(program, names).write(each, declarator);
    }
    return text;
}

}  // namespace quoth::detail::cli
