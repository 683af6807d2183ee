// The passes, in their order.
#include "codegen/analysis/passes.hpp"
#include "codegen/lower/lower.hpp"
#include "codegen/print/program.hpp"
#include "codegen/targets/fences.hpp"
#include "codegen/targets/lane_calls.hpp"
#include "codegen/targets/mesa.hpp"
#include "codegen/targets/pocl.hpp"
#include "codegen/targets/ptx.hpp"

namespace quoth::detail::codegen {
namespace {

spellings spellings_of(dialect wanted) {
    switch (wanted) {
        case dialect::ptx:
            return {.fence = ptx::fence,
                    .global_load_or_store = ptx::global_load_or_store,
                    .real_addition = ptx::real_addition,
                    .wide_product = ptx::wide_product,
                    .subgroup_operation = ptx::subgroup_operation,
                    .matrix_product = ptx::matrix_product};
        case dialect::early_ptx: return {.fence = early_ptx_fence, .subgroup_operation = ptx::subgroup_operation};
        case dialect::amdgcn: return {.fence = amdgcn_fence, .subgroup_operation = amdgcn_subgroup_operation};
        case dialect::required_subgroups:
            return {.subgroup_operation = required_subgroup_operation,
                    .subgroup_attribute = required_subgroup_attribute};
        case dialect::khronos_subgroups: return {.subgroup_operation = khronos_subgroup_operation};
        case dialect::portable: break;
    }
    // A device without matrix units refuses a product, but a quotation's `source()` still shows it.
    return {.matrix_product = ptx::matrix_product};
}

}  // namespace

analysed_kernel digest(ir::tree traced) {
    prune(traced);
    if (remove_idle_variables(traced)) prune(traced);
    ir::tree simplified = narrow_loads(traced);
    traced = {};
    prune(simplified);
    check_convergence(simplified);
    facts known = analyse(simplified);
    return {std::move(simplified), std::move(known)};
}

program generate(const analysed_kernel& kernel, const target& device, const variant& form) {
    constexpr std::size_t many_loops = 16;
    const spellings dialect = spellings_of(device.dialect);
    lowered_kernel lowered = lower(kernel, device, dialect, form);
    if (kernel.facts.uses_subgroups && device.subgroup_size > 1 && dialect.subgroup_attribute != nullptr)
        lowered.attributes = dialect.subgroup_attribute(device.subgroup_size);
    else if (device.quirks.hangs_vectorising_many_loops && kernel.facts.loops >= many_loops)
        lowered.attributes = "__attribute__((intel_vec_len_hint(1)))\n";
    pin_loads(lowered, device.quirks);
    lift_barriers(lowered, device.quirks);
    hide_control(lowered, device.quirks);
    inline_functions(lowered, device.quirks);
    respell_miscompiled(lowered, device.quirks);
    guard_shader_limits(lowered, device.quirks);
    return print_program(std::move(lowered), kernel.facts, device, form);
}

}  // namespace quoth::detail::codegen
