// Loading existing OpenCL C.
#include "runtime/program/disk_cache.hpp"
#include "runtime/program/loaded.hpp"

#include <quoth/codegen/detail/literals.hpp>

#include <fmt/format.h>

#include <cstring>
#include <system_error>

namespace quoth {
namespace detail {
namespace {

namespace fs = std::filesystem;

/// Far more than any driver builds in reasonable time.
constexpr std::uintmax_t most_source_bytes = 64 << 20;

// Macros go into the source, where any text can be a value; in an option, a space would end it.
std::string definition(const define& macro, location where) {
    constexpr std::string_view word = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    const auto refuse = [&](std::string_view why) {
        fail(failure::argument, fmt::format("the define {} {}", codegen::string_literal(macro.name), why), where,
             "A name is an identifier, and a value is one line with no open comment.");
    };
    if (macro.name.find_first_not_of(word) != std::string::npos || macro.name.find_first_not_of("0123456789") != 0)
        refuse("is not an identifier");
    const std::string_view value = std::string_view(macro.value).substr(0, macro.value.find_last_not_of(" \t") + 1);
    const std::size_t comment = value.rfind("/*");
    const bool quoted = value.starts_with('"') && value.find('"', 1) == value.size() - 1;
    if (value.find_first_of(std::string_view("\n\r\0", 3)) != std::string::npos || value.ends_with('\\') ||
        value.ends_with("?\?/") ||
        (!quoted && comment != std::string::npos && value.find("*/", comment + 2) == std::string::npos))
        refuse("has a value that would run past its line");
    return fmt::format("#define {} {}\n", macro.name, value);
}

program load(const std::shared_ptr<provider_state>& on, const std::string& name, std::string_view text,
             std::vector<fs::path> folders, const load_options& options, location where) {
    if (text.size() > most_source_bytes)
        fail(failure::build, name + " is larger than 64 MiB", where, "Split it, or keep its tables in buffers.");
    while (text.ends_with('\0')) text.remove_suffix(1);
    if (text.find('\0') != std::string_view::npos)
        fail(failure::build, name + " has null bytes, as UTF-16 text and binary files do", where,
             "Save it as UTF-8, or use load_binary.");
    // A byte-order mark is allowed only at the very start, where the preamble goes.
    if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
    build_request request{name,
                          {},
                          std::string(text),
                          standard_options(on->device, options.fast_math, options.flags, where),
                          std::move(folders)};
    for (const define& each : options.defines) request.preamble += definition(each, where);
    request.preamble += fmt::format("#line 1 {}\n", codegen::string_literal(name));
    for (const std::string& folder : options.include_dirs) {
        std::error_code missing;
        if (!fs::is_directory(folder, missing))
            fail(failure::build, fmt::format("the include folder \"{}\" does not exist", folder), where,
                 "Check its path, which starts from the working directory.");
        request.include_dirs.push_back(fs::absolute(folder));
    }
    build_result built = build(*on, request, where);
    return program(make_state<loaded_state>(loaded_state{on, std::move(built), std::move(request)}));
}

}  // namespace
}  // namespace detail

std::string define::literal(detail::ir::type_ref type, const void* bytes) {
    const std::string text = detail::codegen::constant_expression(type, static_cast<const std::byte*>(bytes));
    return text.starts_with('-') ? "(" + text + ")" : text;
}

program provider::load_source(std::string_view source, const load_options& options, location where) const {
    return detail::load(state_, "source.cl", source, {}, options, where);
}

program provider::load_file(const std::string& path, const load_options& options, location where) const {
    const std::optional<std::string> text = detail::read_file(path, detail::most_source_bytes + 1);
    if (!text)
        detail::fail(detail::failure::build,
                     fmt::format("\"{}\" cannot be read: {}", path, std::generic_category().message(errno)), where,
                     "Check its path, which starts from the working directory.");
    return detail::load(state_, path, *text, {std::filesystem::absolute(path).parent_path()}, options, where);
}

program provider::load_binary(std::span<const unsigned char> binary, location where) const {
    auto built = detail::load_binary(*state_, {reinterpret_cast<const char*>(binary.data()), binary.size()}, where);
    return program(detail::make_state<detail::loaded_state>(
        detail::loaded_state{state_, {std::move(built), false}, std::nullopt}));
}

const std::vector<kernel_description>& program::kernels() const { return state_->built.program->kernels; }

const std::string& program::build_log() const { return state_->built.program->log; }

std::vector<unsigned char> program::binary(detail::location where) const {
    return detail::sealed_binary(*state_->built.program, state_->owner->device, where);
}

detail::any_kernel program::find(std::string_view name, const std::vector<detail::parameter_type>& parameters,
                                 detail::location where) const {
    const auto found = std::ranges::find(kernels(), name, &kernel_description::name);
    if (found == kernels().end()) {
        std::string names;
        for (const kernel_description& each : kernels()) names += (names.empty() ? "" : ", ") + each.name;
        detail::fail(
            detail::failure::argument, fmt::format("the program has no kernel \"{}\"", name), where,
            names.empty() ? "It has none: mark a function with `kernel`." : "Choose one of these: " + names + ".");
    }
    detail::check_signature(*state_, *found, parameters, where);
    return {state_->owner, detail::make_loaded_kernel(*state_, *found, parameters, where)};
}

}  // namespace quoth
