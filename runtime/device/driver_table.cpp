// The one place that knows brands.
#include "runtime/device/driver_table.hpp"

#include <algorithm>
#include <charconv>

namespace quoth::detail {
namespace driver_table {
namespace {

constexpr driver_range nvidia{.platform = "NVIDIA CUDA"};
constexpr driver_range nvidia_from_maxwell{.platform = nvidia.platform, .architecture_from = {5, 0}};
constexpr driver_range nvidia_from_volta{.platform = nvidia.platform, .architecture_from = {7, 0}};
constexpr driver_range nvidia_from_ampere{.platform = nvidia.platform, .architecture_from = {8, 0}};
constexpr driver_range nvidia_from_hopper{.platform = nvidia.platform, .architecture_from = {9, 0}};
constexpr driver_range nvidia_a100{
    .platform = nvidia.platform, .architecture_from = {8, 0}, .architecture_before = {8, 1}};
constexpr driver_range nvidia_h100_b200{
    .platform = nvidia.platform, .architecture_from = {9, 0}, .architecture_before = {11, 0}};
constexpr driver_range rocm{.platform = "AMD Accelerated Parallel Processing", .type = device_type::gpu};
constexpr driver_range intel_on_cpu{.platform = "Intel(R) OpenCL", .type = device_type::cpu};
constexpr driver_range fpga_emulator{.platform = "Intel(R) FPGA Emulation Platform for OpenCL(TM)"};
constexpr driver_range rusticl{.platform = "rusticl"};
constexpr driver_range llvmpipe{.platform = rusticl.platform, .type = device_type::cpu};
constexpr driver_range pocl{.platform = "Portable Computing Language"};
constexpr driver_range pocl_on_cpu{.platform = pocl.platform, .type = device_type::cpu};
constexpr driver_range pocl_on_cpu_before_7{
    .platform = pocl.platform, .type = device_type::cpu, .driver_before = {7, 0}};
constexpr driver_range pocl_from_7{.platform = pocl.platform, .driver_from = {7, 0}};
constexpr driver_range oclgrind{.platform = "Oclgrind"};
constexpr driver_range any_cpu{.type = device_type::cpu};

/// The limit is ignored in a kernel that requires a group size, so that becomes a hint.
constexpr std::string_view nvidia_register_limit = "-cl-nv-maxrregcount={} -Dreqd_work_group_size=work_group_size_hint";

struct capability_row {
    driver_range drivers;
    capabilities can;
};

constexpr capabilities with_warps(bool matrix_units, bool fast_matrix_units, bool double_matrix_units = false) {
    return {.subgroup_size = 32,
            .groups_progress = true,
            .matrix_units = matrix_units,
            .fast_matrix_units = fast_matrix_units,
            .double_matrix_units = double_matrix_units,
            .dialect = codegen::dialect::ptx,
            .wide_loads = true,
            .register_limit = nvidia_register_limit,
            .many_registers = true};
}

/// The first row that contains a device gives its capabilities. With none, it has only OpenCL 1.2.
constexpr capability_row capability_rows[] = {
    // Tensor cores take TF32 from Ampere on. On the chips made for graphics that is at most twice as fast as FP32.
    {nvidia_a100, with_warps(true, true)},
    {nvidia_h100_b200, with_warps(true, true, true)},
    {nvidia_from_ampere, with_warps(true, false)},
    // Acquire, release and `match` are in PTX from Volta on.
    {nvidia_from_volta, with_warps(false, false)},
    {nvidia_from_maxwell,
     {.dialect = codegen::dialect::early_ptx,
      .register_limit = nvidia_register_limit,
      .many_registers = true,
      .unchecked_widths = 32}},
    {nvidia, {.dialect = codegen::dialect::early_ptx, .register_limit = nvidia_register_limit}},
    // Its compiler's limit for gfx906 and gfx1030.
    {rocm, {.dialect = codegen::dialect::amdgcn, .private_bytes = 131'056}},
    // It runs a group's items in the lanes of its vectors, as a GPU does.
    {llvmpipe, {}},
    {any_cpu, {.runs_items_in_turn = true}},
};

struct quirk_row {
    driver_range drivers;
    bool driver_quirks::*quirk;
};

/// A device has the quirk of every row that contains it. A fault is taken to be in all versions, until one is seen
/// without it.
constexpr quirk_row quirk_rows[] = {
    // Seen in NVIDIA's driver 580.
    {nvidia, &driver_quirks::misplaces_triples},              // What follows a constant `float3` is shifted.
    {nvidia, &driver_quirks::moves_padding_in_copies},        // So does libnvvm 13.0, unless the padding is members.
    {nvidia, &driver_quirks::understates_group_limit},        // It says 256, runs more, and refuses too many cleanly.
    {nvidia, &driver_quirks::hangs_on_far_fills},             // It hangs, or loses the context.
    {nvidia, &driver_quirks::ignores_line_directives},        // The lines of the preamble count too.
    {nvidia, &driver_quirks::cannot_describe_empty_kernels},  // It cannot assemble its own description.
    {nvidia_from_hopper, &driver_quirks::drops_negations_in_extremes},  // Two extremes become one instruction.

    // Seen in PoCL 3.1 and 7.1.
    {pocl, &driver_quirks::miscompiles_conditional_barriers},     // Even in kernels of five lines.
    {pocl, &driver_quirks::adds_barriers_beside_others},          // They are conditional ones.
    {pocl, &driver_quirks::finishes_builds_late},                 // That is when 3.1 crashes on recursion.
    {pocl, &driver_quirks::races_in_its_cache},                   // As the ranks of an MPI program do; seen in 3.1.
    {pocl, &driver_quirks::converts_halves_slowly},               // Adding arrays of them takes nearly twice as long.
    {pocl, &driver_quirks::misreads_single_halves},               // It lists the format all the same.
    {pocl_on_cpu, &driver_quirks::keeps_math_scalar},             // `sin` then takes twenty times as long.
    {pocl_on_cpu, &driver_quirks::crowds_its_threads},            // Linux wakes them where their waker ran.
    {pocl_from_7, &driver_quirks::hides_image_functions},         // `read_imagef` is undeclared.
    {pocl_from_7, &driver_quirks::races_on_sub_buffers},          // The process aborts.
    {pocl_from_7, &driver_quirks::adds_barriers_anywhere},        // Nested loops hang, or give wrong results.
    {pocl_from_7, &driver_quirks::repeats_loads_after_barriers},  // 3.1, 5.0 and 6.0 keep the value.

    // Seen in PoCL 3.1 with LLVM 15.
    {pocl_on_cpu_before_7, &driver_quirks::miscompiles_vector_epilogues},

    // Seen in Mesa 22.3.
    {rusticl, &driver_quirks::saturates_nan},                      // `convert_int_sat(NAN)` is not 0.
    {rusticl, &driver_quirks::drops_overwritten_stores},           // A struct's copy lacks what was just written.
    {rusticl, &driver_quirks::omits_tail_padding},                 // An array of padded structs has the wrong stride.
    {rusticl, &driver_quirks::ignores_array_alignment},            // A wider view of an array is misaligned.
    {rusticl, &driver_quirks::stalls_on_long_initialisers},        // 4 KiB of zeros take 20 s to build.
    {rusticl, &driver_quirks::misfolds_widened_integers},          // `i < 765L` is wrong for an `int`.
    {rusticl, &driver_quirks::crashes_on_reshaped_constants},      // The build ends the process.
    {rusticl, &driver_quirks::crashes_on_indexed_arguments},       // The build ends the process.
    {rusticl, &driver_quirks::crashes_on_constant_unions},         // The build ends the process.
    {rusticl, &driver_quirks::misfolds_narrow_integers_to_reals},  // `c ? 2.5f : (float)a_short` loses its 2.5.
    {rusticl, &driver_quirks::converts_halves_slowly},             // And each one adds to the time of a build.
    {rusticl, &driver_quirks::prints_both_percent_signs},          // `%%` is printed as it stands.
    {rusticl, &driver_quirks::finish_skips_flushed_commands},      // Events are still pending after it.
    {rusticl, &driver_quirks::aborts_on_foreign_binaries},         // It gives no error code.

    // Seen in Mesa 22.3's back end for CPUs, which was made for shaders.
    {llvmpipe, &driver_quirks::cuts_long_loops},             // The results are wrong, with no error.
    {llvmpipe, &driver_quirks::ignores_deep_conditions},     // Likewise.
    {llvmpipe, &driver_quirks::misplaces_packed_copies},     // Likewise, for a packed struct outside a buffer.
    {llvmpipe, &driver_quirks::takes_fence_for_barrier},     // `mem_fence` acts as `barrier` does.
    {llvmpipe, &driver_quirks::folds_real_zero_as_integer},  // NaN times a constant 0 is 0.
    {llvmpipe, &driver_quirks::understates_group_limit},     // It says 32, even for a kernel that requires more.

    // Seen in Intel's CPU runtime 2026.22.
    {intel_on_cpu, &driver_quirks::misoptimises_beside_barriers},  // As in an FFT of 97 points, in a GPU's shape.
    {intel_on_cpu, &driver_quirks::misvectorises_loops},           // As in `ring[k % 4] += x`.
    {intel_on_cpu, &driver_quirks::hangs_vectorising_many_loops},  // As in the gradient of nested loops.

    // Read in ROCm's source and Intel's manual, and not seen.
    {rocm, &driver_quirks::counts_items_in_32_bits},  // The launch fails with CL_INVALID_GLOBAL_WORK_SIZE.
    {fpga_emulator, &driver_quirks::is_emulator},     // It calls itself an accelerator.

    // Seen in Oclgrind 21.10.
    {oclgrind, &driver_quirks::saturates_nan},     // `convert_int_sat(NAN)` is not 0.
    {oclgrind, &driver_quirks::unusable_at_exit},  // It has freed its own state, and a call corrupts the heap.
};

/// The sum of the widths from 4 up to `widest`, or to 64.
constexpr int widths_up_to(int widest) { return widest < 4 ? 0 : 2 * std::min(widest, 64) - 4; }

/// `can`, with the subgroups that the driver says it has.
capabilities with_offered_subgroups(capabilities can, const driver_identity& who) {
    if (can.dialect == codegen::dialect::amdgcn) can.unchecked_widths = widths_up_to(who.wave_width);
    if (can.dialect != codegen::dialect::portable) return can;
    if (who.requirable_widths != 0) {
        can.dialect = codegen::dialect::required_subgroups;
        can.unchecked_widths = who.requirable_widths & widths_up_to(64);
        // The lanes share one file of registers, which leaves 32 of them too few each.
        can.usual_width = 16;
    } else if (who.has_shuffles_and_ballots && who.version >= version_number{2, 0}) {
        can.dialect = codegen::dialect::khronos_subgroups;
        can.unchecked_widths = widths_up_to(64);
        can.subgroup_language = who.version >= version_number{3, 0} ? "-cl-std=CL3.0" : "-cl-std=CL2.0";
    }
    can.cuts_subgroups_by_rows = can.unchecked_widths != 0;
    if (who.type == device_type::cpu && can.unchecked_widths != 0) can.usual_width = 1;
    return can;
}

}  // namespace
}  // namespace driver_table

version_number parse_version(std::string_view text) {
    version_number found{};
    const char* const end = text.data() + text.size();
    const char* const after_major = std::from_chars(text.data(), end, found[0]).ptr;
    if (after_major != end && *after_major == '.') std::from_chars(after_major + 1, end, found[1]);
    return found;
}

bool driver_range::contains(const driver_identity& who) const {
    return (platform.empty() || platform == who.platform) && (type == device_type::any || type == who.type) &&
           who.architecture >= architecture_from && who.architecture < architecture_before &&
           who.driver >= driver_from && who.driver < driver_before;
}

capabilities capabilities_of(const driver_identity& who) {
    for (const auto& row : driver_table::capability_rows)
        if (row.drivers.contains(who)) return driver_table::with_offered_subgroups(row.can, who);
    return driver_table::with_offered_subgroups({}, who);
}

driver_quirks quirks_of(const driver_identity& who) {
    driver_quirks found;
    for (const auto& row : driver_table::quirk_rows)
        if (row.drivers.contains(who)) found.*row.quirk = true;
    return found;
}

}  // namespace quoth::detail
