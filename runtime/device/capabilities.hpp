// What the rest of Quoth may ask of a device, in place of who made it.
#pragma once

#include <quoth/codegen/detail/target.hpp>

#include <string_view>

namespace quoth::detail {

/// What a device can do beyond OpenCL 1.2, and how it works.
struct capabilities {
    int subgroup_size = 1;
    bool groups_progress = false;      ///< A group may wait for an earlier one.
    bool matrix_units = false;         ///< A subgroup multiplies small matrices in hardware.
    bool fast_matrix_units = false;    ///< They are over three times as fast as its plain arithmetic.
    bool double_matrix_units = false;  ///< They also take doubles.
    /// A core runs a group's items one after another, so an item should do a long run of work.
    bool runs_items_in_turn = false;
    codegen::dialect dialect = codegen::dialect::portable;
    bool wide_loads = false;                ///< See `codegen::target`.
    std::size_t private_bytes = 512 << 10;  ///< For an item. NVIDIA's limit, and past what is sensible anywhere.
    /// The build flags that fit an item into `{}` registers; empty if there are none.
    std::string_view register_limit{};
    bool many_registers = false;  ///< An item can have 128 words of them without slowing its core.

    /// The sum of the widths of subgroup, all powers of two, that it may have once a check has passed on it.
    int unchecked_widths = 0;
    int usual_width = 32;  ///< The widest of those that it gets unasked. Programs may keep lanes in masks of 32 bits.
    bool cuts_subgroups_by_rows =
        false;  ///< Or it may, so a group must be one row for lanes to follow its items' order.
    std::string_view subgroup_language{};  ///< The flag for a later OpenCL C, if subgroups need one.

    bool operator==(const capabilities&) const = default;
};

/// A driver's faults: those of its compiler, and those that the runtime works round.
struct driver_quirks : codegen::compiler_quirks {
    bool understates_group_limit = false;        ///< `CL_KERNEL_WORK_GROUP_SIZE` is below what a kernel can take.
    bool hangs_on_far_fills = false;             ///< On one that reaches 2 GiB into a buffer.
    bool ignores_line_directives = false;        ///< Its log has `<kernel>:LINE`, counted from the start of the text.
    bool cannot_describe_empty_kernels = false;  ///< `-cl-kernel-arg-info` fails a kernel that has no parameters.
    bool finish_skips_flushed_commands = false;  ///< `clFinish` waits only for what was queued since the last flush.
    bool aborts_on_foreign_binaries = false;     ///< On bytes that are no binary of its own.
    bool finishes_builds_late = false;           ///< At the first launch, or when its binary is asked for.
    bool races_in_its_cache = false;             ///< A build may fail while another process makes the same one.
    bool miscompiles_vector_epilogues = false;   ///< The last rounds of a loop over small elements may be wrong.
    bool crowds_its_threads = false;             ///< They share one core through a short launch.
    bool races_on_sub_buffers = false;           ///< It may free one while a command on its parent is being queued.
    bool hides_image_functions = false;          ///< In OpenCL C 1.2, unless a macro of 3.0 is defined.
    bool misreads_single_halves = false;         ///< In an image whose pixel is one `half`.
    bool counts_items_in_32_bits = false;        ///< It refuses 2^32 items in one dimension.
    bool is_emulator = false;                    ///< It stands in for other hardware, slowly, so it is no default.
    bool drops_negations_in_extremes = false;    ///< `min(min(-a, b), c)` of `int`s is assembled without its minus.
    bool misoptimises_beside_barriers = false;   ///< A long kernel that has barriers may compute with stray bytes.
    bool unusable_at_exit = false;               ///< It cannot be called once `main` has returned.

    bool operator==(const driver_quirks&) const = default;
};

/// `can`, less what `list` names. That is a value of `QUOTH_WITHOUT`; a word that it may not hold is a `device_error`.
capabilities without(capabilities can, std::string_view list);

/// The width that a value of `QUOTH_SUBGROUP` asks for, or 0 if it is empty. Any other text is a `device_error`.
int asked_width(std::string_view text);

}  // namespace quoth::detail
