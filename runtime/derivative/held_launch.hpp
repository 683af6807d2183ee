// A launch that is kept for later, without its memory.
#pragma once

#include "dsl/derivative/kernel.hpp"
#include "runtime/derivative/memory.hpp"
#include "runtime/launch/kernel_state.hpp"

namespace quoth::detail::derivative {

struct held_argument {
    argument::kind is;  ///< Bytes, a buffer, or local memory.
    std::string bytes{};
    std::size_t local_count = 0;

    ir::type_ref type = nullptr;
    detail::shape shape{};
    any_expression elements{};  ///< As they were before the launch, if they are needed.
    any_buffer image{};

    /// Of a buffer. A host container has none of these.
    std::optional<footing> part{};
    bool has_gaps = false;
    std::size_t same_as = 0;  ///< As in `array_role`.
    /// The versions of its memory. There is one `after` only if some argument writes to that memory.
    slot_ptr before{}, after{};
};

struct held_launch {
    std::shared_ptr<provider_state> owner;
    std::shared_ptr<kernel_state> kernel;
    range_spec range;
    location where;
    std::vector<held_argument> arguments{};

    /// The kernel's arguments, with `arrays[i]` for each buffer. They refer to both.
    [[nodiscard]] std::vector<argument> with(const std::vector<any_buffer>& arrays) const;
    /// A held array's elements, in the shape that the kernel had.
    [[nodiscard]] any_buffer buffer_of(std::size_t i, bool is_written) const;
    void run(kernel_state& some, const std::vector<argument>& given) const;
};

/// The way back through a kernel, for one pattern of arguments.
struct adjoint_program {
    adjoint_kernel form;
    std::shared_ptr<kernel_state> kernel{}, counting{};
};

std::shared_ptr<const adjoint_program> adjoint_program_for(kernel_state& kernel, const std::vector<array_role>& roles,
                                                           location where);
/// Whether it needs the elements of a parameter.
bool needs_elements(const adjoint_program& back, std::size_t parameter);
/// Passes the adjoints of what a launch has written to what it has read.
void run_back(const held_launch& launch, const adjoint_program& back);

}  // namespace quoth::detail::derivative
