#pragma once

#include <quoth/ir/detail/tree.hpp>

namespace quoth::detail::codegen {

/// What a kernel does with one of its parameters, if that is an array.
struct array_use {
    bool read = false;
    bool written = false;
    bool by_range = false;           ///< It is reached as `a[r]`, perhaps under a guard.
    bool only_by_range = true;       ///< It is reached only as `a[r]`.
    bool always_by_range = false;    ///< Every item reaches `a[r]`, whatever the data.
    std::size_t always_by_id = 0;    ///< The size of the largest element that every item reaches as `a[global_id]`.
    bool narrow_queries = false;     ///< A size or a bound is asked for as an `int`.
    std::size_t narrow_size = 0;     ///< The smallest element whose count is asked for as an `int`, or 0.
    std::size_t view_alignment = 1;  ///< What its views need.
};

/// What the runtime must know of a kernel, to check a launch and to choose a program for it.
struct facts {
    std::vector<array_use> arrays;  ///< For each parameter.

    bool cooperative = false;      ///< Its items share local memory or wait for each other.
    bool observes_groups = false;  ///< It can tell how the range is cut into groups.
    bool uses_subgroups = false;
    bool has_narrow_masks = false;  ///< Of lanes, in 32 bits.
    bool orders_memory = false;     ///< It has a barrier, a fence or an atomic load or store.
    bool prints = false;
    bool asks_inside = false;
    bool uses_ids = false;  ///< Other than in `a[r]`.
    std::size_t loops = 0;

    // For each dimension, whether these are asked for as an `int`.
    std::array<bool, 3> narrow_id{}, narrow_size{}, narrow_groups{};
    std::array<bool, 3> wide_id{};

    bool has_small_reals = false;
    bool needs_images = false;
    bool needs_3d_image_writes = false;
    bool needs_double = false;
    bool needs_atomics64 = false;
    bool needs_matrix_units = false;

    std::size_t local_bytes = 0;               ///< Declared in the body.
    std::size_t local_bytes_per_subgroup = 0;  ///< For group operations.
    std::size_t declared_private_bytes = 0;    ///< In arrays and in variables of aggregate type, each counted once.
    std::size_t private_bytes = 0;             ///< With temporaries, each call, and what outlives a barrier.
    std::size_t constant_bytes = 0;
    std::size_t widest_by_range = 0;  ///< The size of the largest element that is reached as `a[r]`.
    std::size_t read_by_range = 0;    ///< The bytes that an item reads as `a[r]`.
    /// Some `a[r]` is of 8 or 16 bits. Each is a number of up to 32 that the kernel itself loads or stores, always.
    bool packable = false;

    /// Whether one work-item may take several of the range's items.
    [[nodiscard]] bool widenable() const { return !cooperative && !observes_groups && !orders_memory && loops == 0; }
};

facts analyse(const ir::tree& kernel);

}  // namespace quoth::detail::codegen
