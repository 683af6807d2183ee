// `quoth bind`: a header with a typed handle for each kernel, from the driver's own description of them.
#include "runtime/cli/load.hpp"
#include "runtime/program/includes.hpp"

#include <quoth/codegen/detail/literals.hpp>

#include <fmt/format.h>

#include <fstream>
#include <map>

namespace quoth::detail::cli {
namespace {

namespace fs = std::filesystem;
using codegen::string_literal;

/// What OpenCL C may use as a name, and the header may not.
constexpr std::string_view reserved =
    " alignas alignof and and_eq asm bitand bitor catch char8_t char16_t char32_t class co_await co_return co_yield"
    " compl concept const_cast consteval constexpr constinit decltype delete dynamic_cast explicit export friend"
    " mutable namespace new noexcept not not_eq nullptr operator or or_eq protected public reinterpret_cast requires"
    " static_assert static_cast template this thread_local throw try typeid typename using virtual wchar_t xor xor_eq"
    " assert errno linux unix quoth quoth_program std Range on where ";

std::string identifier(std::string name) {
    std::ranges::replace_if(
        name, [](char c) { return (c < '0' || c > '9') && ((c | 32) < 'a' || (c | 32) > 'z'); }, '_');
    if (name.empty() || (name[0] >= '0' && name[0] <= '9')) name.insert(0, "cl_");
    return reserved.find(" " + name + " ") == std::string_view::npos ? name : name + "_";
}

std::string host_name(const std::string& builtin) {
    static const std::map<std::string, std::string> integers{
        {"char", "int8"}, {"uchar", "uint8"}, {"short", "int16"}, {"ushort", "uint16"},
        {"int", "int32"}, {"uint", "uint32"}, {"long", "int64"},  {"ulong", "uint64"}};
    if (const auto found = integers.find(builtin); found != integers.end()) return "std::" + found->second + "_t";
    return builtin == "float" || builtin == "double" ? builtin : "quoth::" + builtin;
}

/// The driver does not describe a struct, so the caller names the host's, and it is checked when the kernel is loaded.
std::string handle_for(const loaded_state& program, const kernel_description& kernel) {
    std::vector<std::string> signature{"Range"}, open_types;
    std::string size_checks;
    for (const parameter_description& each : kernel.parameters) {
        if (each.type.empty())
            fail(failure::device, "the driver does not describe the parameters of kernels", {},
                 "Choose another with --device; PoCL does.");
        if (is_opaque(each.type))
            return fmt::format("\n// Left out, since Quoth cannot pass its {}: {}\n", each.type,
                               declaration_of(kernel));
        const resolved_type found = each.type == "void" ? resolved_type{} : resolve_type(program, each.type, {});
        const std::string type = !found.builtin.empty() ? host_name(found.builtin)
                                 : each.type == "void"  ? identifier(each.name + "_element")
                                                        : identifier("host_" + each.type);
        if (found.builtin.empty() && std::ranges::count(open_types, type) == 0) {
            open_types.push_back(type);
            if (found.size != 0)
                size_checks += fmt::format(
                    "    static_assert(sizeof({}) == {}, {});\n", type, found.size,
                    string_literal(fmt::format("{} has {} bytes in the kernel's source", each.type, found.size)));
        }
        const char* kind = each.space.empty() ? "val" : each.space == "local" ? "local_array" : "array";
        const bool read_only = each.read_only && each.space != "local";
        signature.push_back(fmt::format("quoth::{}<{}{}>", kind, read_only ? "const " : "", type));
    }
    std::string head = open_types.empty() ? "class Range = quoth::_1D" : "class Range";
    for (const std::string& each : open_types) head += ", class " + each;
    return fmt::format(
        "\n/// {}\ntemplate <{}>\n"
        "auto {}(const quoth::provider& on, std::source_location where = std::source_location::current()) {{\n"
        "{}    return quoth_program(on, where).kernel<{}>({}, where);\n}}\n",
        declaration_of(kernel), head, identifier(kernel.name), size_checks, fmt::join(signature, ", "),
        string_literal(kernel.name));
}

std::string loader_for(const source_options& source, const build_request& request, bool includes_files) {
    std::vector<std::string> defines, folders;
    for (const define& each : options_of(source).defines)
        defines.push_back(fmt::format("{{{}, {}}}", string_literal(each.name), string_literal(each.value)));
    if (includes_files)
        for (const fs::path& each : request.include_dirs) folders.push_back(string_literal(each.string()));
    std::string text = string_literal("#line 1 " + string_literal(fs::path(source.file).filename().string()) + "\n");
    for (std::string_view rest = request.source; !rest.empty();) {
        const std::string_view line = rest.substr(0, std::min(rest.find('\n'), rest.size() - 1) + 1);
        text += "\n        " + string_literal(line);
        rest.remove_prefix(line.size());
    }
    return fmt::format(
        "/// The whole program. A provider builds it once.\n"
        "inline quoth::program quoth_program(const quoth::provider& on,\n"
        "                                    std::source_location where = std::source_location::current()) {{\n"
        "    const char* source =\n        {};\n"
        "    quoth::load_options options;\n"
        "    options.defines = {{{}}};\n"
        "    options.include_dirs = std::initializer_list<std::string>{{{}}};\n"
        "    options.flags = {};\n"
        "    return on.load_source(source, options, where);\n}}\n",
        text, fmt::join(defines, ", "), fmt::join(folders, ", "), string_literal(source.flags));
}

std::string for_make(const fs::path& path) {
    std::string escaped;
    for (const char c : fs::absolute(path).string()) {
        if (c == ' ' || c == '#' || c == '$') escaped += c == '$' ? '$' : '\\';
        escaped += c;
    }
    return escaped;
}

void save(const std::string& path, const std::string& text) {
    std::ofstream file(path, std::ios::binary);
    file << text;
    file.close();
    if (!file)
        fail(failure::argument,
             fmt::format("\"{}\" cannot be written: {}", path, std::generic_category().message(errno)), {},
             "Choose a file in a folder that exists and has room.");
}

}  // namespace

void bind_file(const source_options& source, const bind_options& options) {
    for (std::size_t at = 0, end = 0; end < options.space.size(); at = end + 2) {
        end = std::min(options.space.find("::", at), options.space.size());
        if (const std::string part = options.space.substr(at, end - at); part != identifier(part))
            fail(failure::argument, string_literal(options.space) + " is not a namespace that the header can have", {},
                 "Give --namespace a name such as kernels or app::kernels.");
    }
    const program built = load(source);
    const build_request& request = *built.state().request;
    const std::optional<inclusions> included = included_files(request);
    const std::string name = fs::path(source.file).filename().string();

    std::string header =
        fmt::format("// Written by `quoth bind` from {}. Edit that file, not this one.\n#pragma once\n\n"
                    "#include <quoth/runtime/provider.hpp>\n\nnamespace {} {{\n\n{}",
                    string_literal(name), options.space.empty() ? identifier(name) : options.space,
                    loader_for(source, request, !included || !included->paths.empty()));
    for (const kernel_description& each : built.kernels()) header += handle_for(built.state(), each);
    header += "\n}\n";

    std::error_code missing;
    if (options.output.empty()) return fmt::print("{}", header);
    if (fs::equivalent(options.output, source.file, missing))
        fail(failure::argument, "the header would replace its own source", {}, "Give --output another file.");
    save(options.output, header);
    if (options.depfile.empty()) return;
    std::string rule = for_make(options.output) + ": " + for_make(source.file);
    // If what it includes is not known, a file that never exists makes the rule run every time.
    for (const fs::path& each : included ? included->paths : std::vector<fs::path>{options.output + ".always"})
        rule += " \\\n  " + for_make(each);
    save(options.depfile, rule + "\n");
}

}  // namespace quoth::detail::cli
