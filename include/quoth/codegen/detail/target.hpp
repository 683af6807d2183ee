#pragma once

#include <array>
#include <cstdint>

namespace quoth::detail::codegen {

/// Faults of a driver's compiler, which the generated source works round. `runtime/device/driver_table.cpp` says who
/// has which.
struct compiler_quirks {
    bool misplaces_triples = false;       ///< Constant data lacks the unused fourth lane of a 3-vector.
    bool converts_halves_slowly = false;  ///< `vload_half` and `vstore_half` are calls, or do not vectorise.
    bool keeps_math_scalar = false;       ///< A loop that calls `sin`, `log` or their kin is not vectorised.
    /// A copy of a struct loses bytes: a run of its members is laid out anew, and that layout's padding is skipped.
    bool moves_padding_in_copies = false;
    /// Vectorising a loop loses updates where its rounds meet at an index that wraps round, and can crash the build.
    bool misvectorises_loops = false;
    bool hangs_vectorising_many_loops = false;  ///< The build never ends.
    bool saturates_nan = false;                 ///< A saturating conversion takes NaN to a limit, where OpenCL has 0.

    /// A write is lost if only a struct's copy or an atomic reads it before the next write, unless it is volatile.
    bool drops_overwritten_stores = false;
    bool omits_tail_padding = false;                 ///< A struct's size ends with its last member.
    bool ignores_array_alignment = false;            ///< The `aligned` attribute of an array does nothing.
    bool stalls_on_long_initialisers = false;        ///< A private array's initialiser takes seconds to build.
    bool misfolds_widened_integers = false;          ///< Where a constant meets one widened from 8 bits or to 64.
    bool crashes_on_reshaped_constants = false;      ///< As in `as_uint2` of a constant `ulong`.
    bool crashes_on_indexed_arguments = false;       ///< On an index into an argument that is passed by value.
    bool crashes_on_constant_unions = false;         ///< On one whose initialiser leaves some of its bytes open.
    bool misfolds_narrow_integers_to_reals = false;  ///< Where a real constant is the other side of a choice.
    bool prints_both_percent_signs = false;          ///< For `%%` in a format.

    /// A barrier under a condition, a loop's included, gives wrong results or a crash, and doubles the time of a build.
    bool miscompiles_conditional_barriers = false;
    bool adds_barriers_beside_others = false;   ///< To loops that seem uniform, in a kernel that has a barrier.
    bool adds_barriers_anywhere = false;        ///< Likewise, in any kernel.
    bool repeats_loads_after_barriers = false;  ///< Instead of keeping the value, though the memory may have changed.

    bool cuts_long_loops = false;             ///< All of an item's loops end once it has gone round 65,535 times.
    bool ignores_deep_conditions = false;     ///< Those that are nested more than 80 deep.
    bool misplaces_packed_copies = false;     ///< Private and local addresses are rounded down to their type's size.
    bool takes_fence_for_barrier = false;     ///< `mem_fence` waits for the group.
    bool folds_real_zero_as_integer = false;  ///< So that NaN * 0 is 0.

    bool operator==(const compiler_quirks&) const = default;
};

/// What a compiler takes beyond OpenCL C 1.2.
enum class dialect : std::uint8_t {
    portable,
    ptx,                 ///< Inline PTX, with acquire, release and the `.sync` forms of warp instructions.
    early_ptx,           ///< Inline PTX without those.
    amdgcn,              ///< Clang's built-in functions for AMD's GPUs.
    required_subgroups,  ///< Intel's extensions, in which a kernel requires its subgroups' width.
    khronos_subgroups,   ///< Khronos's shuffles and ballots, in subgroups as wide as the compiler likes.
};

/// What codegen knows of a device. The default is any device with OpenCL C 1.2.
struct target {
    codegen::dialect dialect = dialect::portable;
    int subgroup_size = 1;    ///< More than 1 only in a dialect that has subgroup operations.
    bool wide_loads = false;  ///< One instruction loads a struct of up to 16 bytes, if it is aligned to its size.
    compiler_quirks quirks{};
};

/// What becomes of the items past the end of the range, when that is rounded up to whole groups.
enum class surplus : std::uint8_t {
    none,     ///< There are none.
    skipped,  ///< They return at once.
    run,      ///< They run the body, for which `inside()` is false.
};

/// How one work-item takes several of the range's items, along its last dimension.
enum class widening : std::uint8_t {
    none,
    strided,  ///< A group's width apart, so that a GPU's accesses stay coalesced.
    packed,   ///< Neighbours, as a vector, since a GPU's accesses of 8 or 16 bits cannot fill its bus.
    blocked,  ///< One contiguous block, for a CPU's vector units.
};

/// Tells apart the programs of one kernel: each is built for the launches that it suits. The default is the plain form.
struct variant {
    codegen::surplus surplus = surplus::run;
    codegen::widening widening = widening::none;
    int width = 1;                   ///< Items of the range for each work-item.
    int group = 0;                   ///< The size of a widened kernel's group.
    bool flat = false;               ///< All arrays have the range's shape, so the launch has one dimension.
    bool shifted = false;            ///< The range has an offset.
    bool sliced = false;             ///< Arrays start at an offset into their buffers.
    bool based = false;              ///< Arrays have lower bounds.
    bool wide = false;               ///< Sizes need 64 bits. Otherwise each dimension is below 2^30.
    bool disjoint = false;           ///< No array that is written overlaps another.
    bool partial_subgroups = false;  ///< The group is no multiple of the subgroup.
    /// A group of several dimensions that is launched as one row, in OpenCL's order; otherwise zeros.
    std::array<std::size_t, 3> folded_group{};
    bool checked = false;
    bool contract = true;

    bool operator==(const variant&) const = default;
};

}  // namespace quoth::detail::codegen
