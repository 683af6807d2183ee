#pragma once

#include <cstdint>

namespace quoth::detail::codegen {

/// What codegen knows of a device. The default is any device with OpenCL C 1.2.
struct target {
    /// NVIDIA's compute capability times ten, if it is at least 70 and so takes our inline PTX; otherwise 0.
    int ptx = 0;
    /// NVIDIA's compiler leaves the fourth, unused lane of a 3-vector out of constant data, and so shifts the rest.
    bool misplaces_triples = false;
    /// Rusticl and Oclgrind saturate a NaN to a limit, where OpenCL has 0.
    bool saturates_nan = false;
    /// Mesa's compiler, and its CPU back end. Each has a pass of its own.
    bool rusticl = false, llvmpipe = false;

    [[nodiscard]] int subgroup_size() const { return ptx != 0 ? 32 : 1; }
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
    bool checked = false;
    bool contract = true;

    bool operator==(const variant&) const = default;
};

}  // namespace quoth::detail::codegen
