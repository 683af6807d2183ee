#include "runtime/program/build.hpp"

#include "runtime/profile/timeline.hpp"
#include "runtime/program/disk_cache.hpp"
#include "runtime/program/includes.hpp"
#include "runtime/program/negations.hpp"

#include <fmt/format.h>

#include <fstream>

namespace quoth::detail {
namespace {

/// PoCL gives this prefix to a kernel or a parameter that is named like a built-in function.
constexpr std::string_view renamed = "_cl_";
constexpr std::string_view describing = "-cl-kernel-arg-info";
constexpr std::string_view our_language = " -cl-std=CL1.2";
/// Part of the cache's key. It changes when `describe_kernels` tells more, or binaries are mended anew.
constexpr int description_version = 3;
constexpr std::size_t most_listed_lines = 2000;

constexpr std::string_view examining = "examining a program";

/// The text that `query(size, into, &needed)` gives.
template <class Query>
std::string text_of(const Query& query, location where) {
    std::size_t size = 0;
    check(query(std::size_t{0}, nullptr, &size), examining, where);
    std::string text(size, '\0');
    if (size != 0) check(query(size, text.data(), nullptr), examining, where);
    return text.erase(text.find_last_not_of(std::string_view(" \n\0", 3)) + 1);
}

std::string own_name(const std::string& drivers) {
    return drivers.starts_with(renamed) ? drivers.substr(renamed.size()) : drivers;
}

parameter_description describe_parameter(cl_kernel kernel, cl_uint index, location where) {
    const auto ask = [&](cl_kernel_arg_info what, auto... rest) {
        return clGetKernelArgInfo(kernel, index, what, rest...);
    };
    cl_kernel_arg_address_qualifier space = 0;
    cl_kernel_arg_type_qualifier qualifiers = 0;
    const cl_int status = ask(CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, nullptr);
    if (status == CL_KERNEL_ARG_INFO_NOT_AVAILABLE) return {};
    check(status, examining, where);
    check(ask(CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers, &qualifiers, nullptr), examining, where);
    parameter_description made{text_of([&](auto... rest) { return ask(CL_KERNEL_ARG_NAME, rest...); }, where)};
    made.name = own_name(made.name);
    made.type = text_of([&](auto... rest) { return ask(CL_KERNEL_ARG_TYPE_NAME, rest...); }, where);
    if (is_image_type(made.type)) {
        cl_kernel_arg_access_qualifier access = 0;
        check(ask(CL_KERNEL_ARG_ACCESS_QUALIFIER, sizeof access, &access, nullptr), examining, where);
        made.read_only = access == CL_KERNEL_ARG_ACCESS_READ_ONLY;
        made.access = made.read_only                              ? "read_only"
                      : access == CL_KERNEL_ARG_ACCESS_WRITE_ONLY ? "write_only"
                                                                  : "read_write";
    }
    if (!made.type.ends_with('*')) return made;
    made.type.erase(made.type.find_last_not_of("* ") + 1);
    made.space = space == CL_KERNEL_ARG_ADDRESS_LOCAL      ? "local"
                 : space == CL_KERNEL_ARG_ADDRESS_CONSTANT ? "constant"
                                                           : "global";
    made.read_only = space == CL_KERNEL_ARG_ADDRESS_CONSTANT || (qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0;
    return made;
}

std::vector<kernel_description> describe_kernels(const built_program& of, location where) {
    std::vector<kernel_description> all;
    const std::string names =
        text_of([&](auto... rest) { return clGetProgramInfo(of.native(), CL_PROGRAM_KERNEL_NAMES, rest...); }, where);
    for (std::size_t at = 0; at < names.size();) {
        const std::size_t end = std::min(names.find(';', at), names.size());
        std::string name = names.substr(at, end - at);
        at = end + 1;
        const cl::Kernel kernel = create_kernel(of, name, where);
        kernel_description& made = all.emplace_back(kernel_description{own_name(name)});
        cl_uint count = 0;
        check(clGetKernelInfo(kernel(), CL_KERNEL_NUM_ARGS, sizeof count, &count, nullptr), examining, where);
        for (cl_uint i = 0; i < count; ++i) made.parameters.push_back(describe_parameter(kernel(), i, where));
    }
    return all;
}

/// The driver's binary for `device`; empty if it gives none.
std::string binary_of(const built_program& program, const device_state& device, location where) {
    refuse_if_forked(where);
    cl_uint count = 0;
    check(clGetProgramInfo(program.native(), CL_PROGRAM_NUM_DEVICES, sizeof count, &count, nullptr), examining, where);
    const auto ask = [&](cl_program_info what, auto& answers) {
        const auto bytes = std::as_writable_bytes(std::span(answers));
        check(clGetProgramInfo(program.native(), what, bytes.size(), bytes.data(), nullptr), examining, where);
    };
    std::vector<cl_device_id> ids(count);
    std::vector<std::size_t> sizes(count);
    ask(CL_PROGRAM_DEVICES, ids);
    ask(CL_PROGRAM_BINARY_SIZES, sizes);
    const auto own = static_cast<std::size_t>(std::ranges::find(ids, device.id) - ids.begin());
    if (own == count || sizes[own] == 0) return {};
    std::vector<std::string> binaries(count);
    std::vector<char*> into(count);
    for (std::size_t i = 0; i < count; ++i) into[i] = binaries[i].assign(sizes[i], '\0').data();
    ask(CL_PROGRAM_BINARIES, into);
    return std::move(binaries[own]);
}

/// Returns the driver's status, which is a failure if it does not take the binary.
cl_int build_binary(provider_state& on, std::string_view binary, built_program& into, location where) {
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    const std::size_t size = binary.size();
    cl_int status = CL_SUCCESS;
    into.native =
        cl::Program(clCreateProgramWithBinary(on.context(), 1, &on.device.id, &size, &bytes, nullptr, &status));
    if (status == CL_SUCCESS)
        status = clBuildProgram(into.native(), 1, &on.device.id, into.options.c_str(), nullptr, nullptr);
    if (status == CL_OUT_OF_HOST_MEMORY || status == CL_OUT_OF_RESOURCES) check(status, "loading a binary", where);
    if (status == CL_SUCCESS) drain_at_exit();
    return status;
}

std::string numbered(std::string_view source) {
    std::string listing;
    for (std::size_t line = 1; !source.empty(); ++line) {
        if (line > most_listed_lines) return listing + "\n... (QUOTH_DUMP=folder saves all of it)";
        const std::size_t end = std::min(source.find('\n'), source.size());
        listing +=
            fmt::format("\n{:4} | {}", line, source.substr(0, end != 0 && source[end - 1] == '\r' ? end - 1 : end));
        source.remove_prefix(std::min(end + 1, source.size()));
    }
    return listing;
}

void dump(const build_request& request) {
    const std::filesystem::path folder = environment("QUOTH_DUMP");
    if (folder.empty()) return;
    const std::string text = request.preamble + request.source;
    std::error_code ignored;
    std::filesystem::create_directories(folder, ignored);
    const std::string name = fmt::format("{}-{:08x}.cl", std::filesystem::path(request.name).stem().string(),
                                         std::hash<std::string>{}(text)&0xffffffff);
    if (!(std::ofstream(folder / name, std::ios::binary) << text << std::flush))
        fmt::print(stderr, "quoth: QUOTH_DUMP={} cannot be written, so {} is not saved\n", folder.string(), name);
}

/// The log of a compiler that `ignores_line_directives`, with the places that the others would give.
std::string with_own_lines(std::string log, const build_request& request) {
    constexpr std::string_view mark = "<kernel>:";
    const auto preamble = static_cast<long>(std::ranges::count(request.preamble, '\n'));
    for (std::size_t at = log.find(mark); at != std::string::npos; at = log.find(mark, at)) {
        const char* digits = log.c_str() + at + mark.size();
        char* end = nullptr;
        const long line = std::strtol(digits, &end, 10) - preamble;
        const std::string place = line > 0 ? fmt::format("{}:{}", request.name, line) : "<defines>:1";
        log.replace(at, mark.size() + static_cast<std::size_t>(end - digits), place);
        at += place.size();
    }
    return log;
}

void require_compiler(const device_state& device, const build_request& request, location where) {
    const bool lacks_language = !device.takes_our_language && request.options.find(our_language) != std::string::npos;
    if (!device.has_compiler || lacks_language)
        fail(failure::device,
             fmt::format("{} cannot be built: {} has no compiler{}", request.name, device.described.name,
                         device.has_compiler ? " for OpenCL C 1.2" : ""),
             where, "Choose another device with QUOTH_DEVICE, or install a newer driver, such as Rusticl or PoCL.");
}

/// Such a build's log has that one line, and no diagnostic.
bool has_lost_a_race(const device_state& device, cl_int status, std::string_view log) {
    return device.quirks.races_in_its_cache && status == CL_BUILD_PROGRAM_FAILURE &&
           log.find("failed to build the program") != std::string_view::npos && log.find('\n') >= log.size() - 1;
}

/// Returns false, or raises a `build_error` if `must`, when the source does not compile.
bool compile(provider_state& on, const build_request& request, const std::string& more_options, built_program& into,
             bool must, location where, int tries = 4) {
    require_compiler(on.device, request, where);
    const auto start = command_log::clock::now();
    const include_options folders(request.include_dirs, where);
    const std::string text = request.preamble + request.source + "\n";
    const char* bytes = text.c_str();
    into.native =
        created<cl::Program>("making a program", where, clCreateProgramWithSource, on.context(), 1U, &bytes, nullptr);
    const cl_int status = clBuildProgram(into.native(), 1, &on.device.id,
                                         (request.options + folders.text + more_options).c_str(), nullptr, nullptr);
    drain_at_exit();
    add_to_timeline("build " + request.name, start);
    const auto ask_for_log = [&](auto... rest) {
        return clGetProgramBuildInfo(into.native(), on.device.id, CL_PROGRAM_BUILD_LOG, rest...);
    };
    // A build that fails early has no log.
    if (std::size_t size = 0; status == CL_SUCCESS || ask_for_log(std::size_t{0}, nullptr, &size) == CL_SUCCESS)
        into.log = folders.with_real_names(text_of(ask_for_log, where));
    if (tries > 1 && has_lost_a_race(on.device, status, into.log))
        return compile(on, request, more_options, into, must, where, tries - 1);
    if (on.device.quirks.ignores_line_directives) into.log = with_own_lines(std::move(into.log), request);
    if (on.device.quirks.cannot_describe_empty_kernels && status == CL_BUILD_PROGRAM_FAILURE &&
        request.options.starts_with(describing) && into.log.find("Parsing error near '}'") != std::string::npos) {
        build_request undescribed = request;
        undescribed.options.erase(0, describing.size());
        return compile(on, undescribed, more_options, into, must, where);
    }
    if (status == CL_INVALID_BUILD_OPTIONS || status == CL_INVALID_COMPILER_OPTIONS)
        fail(failure::build, fmt::format("the driver refuses the options \"{}\" for {}", request.options, request.name),
             where, "Correct the flags. " + into.log, status);
    if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BINARY) {
        if (!must) return false;
        fail(failure::build, fmt::format("{} does not build on {}", request.name, on.device.described.name), where,
             fmt::format("{} The driver says:\n{}\nThe source is:{}",
                         request.generated
                             ? "Check any flags and imported functions; if they are right, please report this."
                             : "Correct the source.",
                         into.log, numbered(request.source)),
             status);
    }
    check(status, "building a program", where);
    into.kernels = describe_kernels(into, where);
    if (on.device.quirks.drops_negations_in_extremes)
        if (const std::optional<std::string> mended = with_safe_negations(binary_of(into, on.device, where)))
            check(build_binary(on, *mended, into, where), "building a program", where);
    return true;
}

build_result find_or_build(provider_state& on, const build_request& request, bool must, location where) {
    refuse_if_forked(where);
    dump(request);
    const std::string text = request.preamble + request.source;
    const std::optional<inclusions> included = included_files(request);
    const std::string key = fmt::format("{}\n{}\n{}\n{}\n{}{}", description_version, on.device.identity,
                                        request.options, text.size(), text, included ? included->contents : "");
    if (auto known = included ? on.programs.find(key) : nullptr) return {std::move(known), true};

    auto made = make_state<built_program>(built_program{{}, request.source, request.options});
    std::optional<envelope> stored = included ? disk_cache::find(key) : std::nullopt;
    const bool from_disk = stored && build_binary(on, stored->binary, *made, where) == CL_SUCCESS;
    if (from_disk) {
        made->log = std::move(stored->log);
        made->kernels = std::move(stored->kernels);
    } else {
        // NVIDIA's own cache does not notice that an included file has changed, but it does notice an option.
        const std::size_t stamp =
            included ? std::hash<std::string>{}(included->contents)
                     : static_cast<std::size_t>(std::chrono::system_clock::now().time_since_epoch().count());
        if (!compile(on, request, included && included->paths.empty() ? "" : fmt::format(" -DQUOTH_INCLUDES={}", stamp),
                     *made, must, where))
            return {};
        // A file that changed during the build must not be kept under its old contents.
        if (!included || included != included_files(request)) return {made, false};
        if (disk_cache::is_writable())
            if (std::string binary = binary_of(*made, on.device, where); !binary.empty())
                disk_cache::store({key, made->log, made->kernels, std::move(binary)});
    }
    on.programs.insert(key, made);
    return {made, from_disk};
}

}  // namespace

bool is_image_type(std::string_view type) {
    return (type.starts_with("image1d") || type.starts_with("image2d") || type.starts_with("image3d")) &&
           type.ends_with("_t");
}

std::string standard_options(const device_state& device, bool fast_math, const std::string& flags, location where) {
    if (std::ranges::any_of(flags, [](char c) { return c >= 0 && c < ' '; }))
        fail(failure::argument, "the build flags hold a control character", where, "Separate flags with spaces.");
    std::string options(describing);
    if (flags.find("-cl-std=") == std::string::npos) options += our_language;
    if (device.quirks.hides_image_functions && device.described.has_images) options += " -D__opencl_c_images=1";
    // The caches, the driver's too, may hold programs that were built with them.
    if (device.quirks.miscompiles_vector_epilogues) options += " -DQUOTH_WITHOUT_EPILOGUES";
    if (fast_math)
        options += " -cl-fast-relaxed-math";
    else if (device.rounds_division)
        options += " -cl-fp32-correctly-rounded-divide-sqrt";
    return flags.empty() ? options : options + " " + flags;
}

build_result build(provider_state& on, const build_request& request, location where) {
    return find_or_build(on, request, true, where);
}

build_result try_build(provider_state& on, const build_request& request, location where) {
    return find_or_build(on, request, false, where);
}

std::shared_ptr<const built_program> load_binary(provider_state& on, std::string_view bytes, location where) {
    const auto refuse = [&](std::string_view why, cl_int status = CL_SUCCESS) {
        fail(failure::build, fmt::format("the binary {}", why), where, "Build the program from its source again.",
             status);
    };
    refuse_if_forked(where);
    const std::optional<envelope> sealed = unseal(bytes);
    if (!sealed && looks_sealed(bytes)) refuse("is damaged or cut short");
    if (!sealed && on.device.quirks.aborts_on_foreign_binaries)
        refuse("is not from binary(), and this driver aborts on one that it does not know");
    if (sealed && sealed->key != on.device.identity)
        refuse(fmt::format("is for {}, not {}", sealed->key, on.device.identity));
    auto made = make_state<built_program>();
    if (const cl_int status = build_binary(on, sealed ? sealed->binary : bytes, *made, where); status != CL_SUCCESS)
        refuse(fmt::format("is not one that the driver of {} takes", on.device.described.name), status);
    made->kernels = sealed ? sealed->kernels : describe_kernels(*made, where);
    return made;
}

std::vector<unsigned char> sealed_binary(const built_program& of, const device_state& device, location where) {
    std::string binary = binary_of(of, device, where);
    if (binary.empty())
        fail(failure::device, "the driver gives no binary for this program", where, "Keep its source instead.");
    const std::string sealed = seal({device.identity, of.log, of.kernels, std::move(binary)});
    return {sealed.begin(), sealed.end()};
}

cl::Kernel create_kernel(const built_program& of, const std::string& name, location where) {
    refuse_if_forked(where);
    cl_int status = CL_SUCCESS;
    cl::Kernel made(clCreateKernel(of.native(), name.c_str(), &status));
    if (status == CL_INVALID_KERNEL_NAME)
        made = cl::Kernel(clCreateKernel(of.native(), (std::string(renamed) + name).c_str(), &status));
    check(status, "making a kernel", where);
    return made;
}

}  // namespace quoth::detail
