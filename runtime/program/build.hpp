#pragma once

#include "runtime/device/state.hpp"

#include <filesystem>

namespace quoth::detail {

struct build_request {
    std::string name;      ///< What errors and `QUOTH_DUMP` call it.
    std::string preamble;  ///< Goes before the source, and is left out of its line numbers.
    std::string source;
    std::string options;
    std::vector<std::filesystem::path> include_dirs{};  ///< Absolute.
    bool generated = false;
};

/// A program that the driver has built.
struct built_program {
    cl::Program native;
    std::string source, options, log;
    std::vector<kernel_description> kernels;
};

struct build_result {
    std::shared_ptr<const built_program> program;
    bool from_cache = false;
};

bool is_image_type(std::string_view type);

/// The options that every build has, then `flags`.
std::string standard_options(const device_state& device, bool fast_math, const std::string& flags, location where);

/// Finds the program in memory or on disk, or builds and keeps it.
build_result build(provider_state& on, const build_request& request, location where);
/// The same, but null if the source does not compile.
build_result try_build(provider_state& on, const build_request& request, location where);

std::shared_ptr<const built_program> load_binary(provider_state& on, std::string_view bytes, location where);
std::vector<unsigned char> sealed_binary(const built_program& of, const device_state& device, location where);

/// The kernel that the source calls `name`.
cl::Kernel create_kernel(const built_program& of, const std::string& name, location where);

}  // namespace quoth::detail
