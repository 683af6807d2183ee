// PoCL, passing for a GPU that has subgroups.
#pragma once

#include "shim.hpp"
#include "support.hpp"

/// With these, PoCL builds the subgroup functions of Intel's and AMD's. Each lane sees only itself, which is wrong.
inline constexpr const char* lonely_lanes = R"(
#define intel_reqd_sub_group_size(width) unused
#define get_sub_group_local_id() 0U
#define intel_sub_group_shuffle(x, from) (x)
#define sub_group_reduce_add(x) (x)
#define sub_group_barrier(fences)
#define __builtin_amdgcn_mbcnt_lo(mask, sum) 0U
#define __builtin_amdgcn_mbcnt_hi(mask, sum) 0U
#define __builtin_amdgcn_ds_bpermute(from, x) (x)
#define __builtin_amdgcn_uicmp(a, b, how) (a)
#define __builtin_amdgcn_fence(order, scope)
#define __builtin_amdgcn_wave_barrier()
)";

/// Call it before discovery.
inline device pocl_on_platform(const std::string& platform, const std::string& extensions) {
    shim::rename_platform("Portable Computing Language", platform);
    shim::disguise(0, CL_DEVICE_TYPE, shim::bytes_of<cl_device_type>(CL_DEVICE_TYPE_GPU));
    shim::disguise(0, CL_DEVICE_EXTENSIONS, extensions + '\0');
    return devices({.platform = platform, .type = device_type::gpu}).at(0);
}
