#pragma once

#include "runtime/launch/kernel_state.hpp"

namespace quoth::detail {

struct loaded_state {
    std::shared_ptr<provider_state> owner;
    build_result built;
    std::optional<build_request> request;  ///< Nothing for a binary.
};

/// "sum(int n, global float* a)".
std::string declaration_of(const kernel_description& kernel);

/// 2 or 3 for the images that Quoth has, and 0 for any other type.
int image_rank(const std::string& type);
/// Whether Quoth has no argument for a type, as for an array of images.
bool cannot_be_passed(const std::string& type);

/// Refuses `wanted` unless it agrees with all that the driver can tell of the kernel.
void check_signature(const loaded_state& program, const kernel_description& kernel,
                     const std::vector<parameter_type>& wanted, location where);

/// What a type of the program is: OpenCL's own name for it if it is a scalar or a vector, and its size if that is
/// known.
struct resolved_type {
    std::string builtin;
    std::size_t size = 0;
    /// It is atomic, or made of halves, and `builtin` is what it holds. Hosts often keep those in a struct of their
    /// own.
    bool may_be_wrapped = false;
};
resolved_type resolve_type(const loaded_state& program, const std::string& name, location where);

std::shared_ptr<kernel_state> make_loaded_kernel(const loaded_state& program, const kernel_description& kernel,
                                                 const std::vector<parameter_type>& parameters, location where);

}  // namespace quoth::detail
