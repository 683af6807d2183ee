// `quoth bind`: a header with a typed handle for each kernel, from the driver's own description of them.
#include "runtime/cli/handles.hpp"
#include "runtime/cli/load.hpp"
#include "runtime/cli/names.hpp"
#include "runtime/program/includes.hpp"

#include <quoth/codegen/detail/literals.hpp>

#include <fmt/format.h>

#include <fstream>

namespace quoth::detail::cli {
namespace {

namespace fs = std::filesystem;
using codegen::string_literal;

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

std::vector<std::string> parts_of_namespace(const std::string& space) {
    std::vector<std::string> parts;
    for (std::size_t at = 0, end = 0; end < space.size(); at = end + 2) {
        end = std::min(space.find("::", at), space.size());
        const std::string& part = parts.emplace_back(space.substr(at, end - at));
        if (part != (at == 0 ? global_identifier(part) : identifier(part)))
            fail(failure::argument, string_literal(space) + " is not a namespace that the header can have", {},
                 "Give --namespace a name that C++ and its libraries do not use, such as kernels or app::kernels.");
    }
    return parts;
}

}  // namespace

void bind_file(const source_options& source, const bind_options& options) {
    const std::string name = fs::path(source.file).filename().string();
    const std::vector<std::string> spaces =
        options.space.empty() ? std::vector{global_identifier(name)} : parts_of_namespace(options.space);
    const program built = load(source);
    const build_request& request = *built.state().request;
    const std::optional<inclusions> included = included_files(request);

    std::string header = fmt::format(
        "// Written by `quoth bind` from {}. Edit that file, not this one.\n"
        "// A name that is a macro where this is included, such as EOF, takes its other spelling.\n#pragma once\n\n"
        "#include <quoth/runtime/provider.hpp>\n\n",
        string_literal(name));
    for (const std::string& each : spaces) header += unless_macro("namespace", each, each + "_") + "{\n";
    header += "\n" + loader_for(source, request, !included || !included->paths.empty());
    header += handles_for(built.state(), source.file) + "\n" + std::string(spaces.size(), '}') + "\n";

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
