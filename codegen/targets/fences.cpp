#include "codegen/targets/fences.hpp"

#include <fmt/format.h>

#include <atomic>

namespace quoth::detail::codegen {

ir::id early_ptx_fence(const primitive_context& context, const ir::node& /*operation*/) {
    const char* source = R"(void fence_device(void)
{
    __asm__ volatile("membar.gl;" : : : "memory");
}
)";
    return context.out.intrinsic(context.helpers.use("fence_device", source), nullptr, {}, true);
}

// The same platform has had compilers that are not Clang's.
ir::id amdgcn_fence(const primitive_context& context, const ir::node& operation) {
    const bool total = operation.order() == std::memory_order_seq_cst;
    const std::string name = total ? "fence_sc" : "fence_acq_rel";
    const std::string source = fmt::format(R"(void {}(void)
{{
#ifdef __AMDGCN__
    __builtin_amdgcn_fence({}, "agent");
#else
    mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
}}
)",
                                           name, total ? "__ATOMIC_SEQ_CST" : "__ATOMIC_ACQ_REL");
    return context.out.intrinsic(context.helpers.use(name, source), nullptr, {}, true);
}

}  // namespace quoth::detail::codegen
