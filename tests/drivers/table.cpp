// The table of drivers, asked about devices that need not be here.
#include "runtime/device/driver_table.hpp"
#include "support.hpp"

namespace {

using detail::capabilities;
using detail::driver_identity;
using detail::driver_quirks;
using detail::version_number;

driver_identity nvidia_of(version_number architecture) {
    return {"NVIDIA CUDA", device_type::gpu, {580, 65}, architecture};
}

driver_identity rusticl_on(device_type type) { return {"rusticl", type, {22, 3}}; }
driver_identity pocl_on(device_type type) { return {"Portable Computing Language", type, {3, 1}}; }

}  // namespace

TEST_CASE("a version is the numbers that its text starts with") {
    CHECK(detail::parse_version("580.65.06") == version_number{580, 65});
    CHECK(detail::parse_version("3.1+debian") == version_number{3, 1});
    CHECK(detail::parse_version("2026") == version_number{2026, 0});
    CHECK(detail::parse_version("7.") == version_number{7, 0});
    CHECK(detail::parse_version("Oclgrind 21.10") == version_number{0, 0});
    CHECK(detail::parse_version("") == version_number{0, 0});
}

TEST_CASE("a range of drivers has its first version, and not the one that it ends before") {
    const detail::driver_range range{.platform = "Acme", .driver_from = {22, 3}, .driver_before = {23, 1}};
    const auto contains = [&](version_number driver) { return range.contains({"Acme", device_type::gpu, driver}); };
    CHECK(!contains({21, 9}));
    CHECK(!contains({22, 2}));
    CHECK(contains({22, 3}));
    CHECK(contains({22, 10}));
    CHECK(contains({23, 0}));
    CHECK(!contains({23, 1}));
    CHECK(!range.contains({"Acme Two", device_type::gpu, {22, 3}}));
    CHECK(detail::driver_range{}.contains({"Anyone", device_type::accelerator}));
}

TEST_CASE("NVIDIA has subgroups and progress from Volta on, and matrix units from Ampere on") {
    const capabilities pascal = capabilities_of(nvidia_of({6, 1}));
    CHECK(has(pascal.register_limit, "-cl-nv-maxrregcount={}"));
    capabilities early{.dialect = detail::codegen::dialect::early_ptx, .register_limit = pascal.register_limit};
    CHECK(capabilities_of(nvidia_of({})) == early);
    early.many_registers = true;
    early.unchecked_widths = 32;
    CHECK(pascal == early);
    CHECK(capabilities_of(nvidia_of({5, 0})) == early);

    capabilities expected{.subgroup_size = 32,
                          .groups_progress = true,
                          .dialect = detail::codegen::dialect::ptx,
                          .wide_loads = true,
                          .register_limit = pascal.register_limit,
                          .many_registers = true};
    CHECK(capabilities_of(nvidia_of({7, 0})) == expected);
    CHECK(capabilities_of(nvidia_of({7, 5})) == expected);
    expected.matrix_units = true;
    // Three TF32 products lose to one plain one on the chips that are made for graphics.
    for (const version_number chip : {version_number{8, 6}, {8, 9}, {12, 0}})
        CHECK(capabilities_of(nvidia_of(chip)) == expected);
    expected.fast_matrix_units = true;
    CHECK(capabilities_of(nvidia_of({8, 0})) == expected);
    expected.double_matrix_units = true;
    for (const version_number chip : {version_number{9, 0}, {10, 0}})
        CHECK(capabilities_of(nvidia_of(chip)) == expected);
}

TEST_CASE("a CPU runs its items in turn, unless it is llvmpipe") {
    CHECK(capabilities_of(pocl_on(device_type::cpu)) == capabilities{.runs_items_in_turn = true});
    CHECK(capabilities_of(rusticl_on(device_type::cpu)) == capabilities{});
}

TEST_CASE("an unknown driver has OpenCL 1.2 and no quirks, whatever its hardware") {
    const driver_identity who{"Acme", device_type::gpu, {1, 0}, {9, 0}};
    CHECK(capabilities_of(who) == capabilities{});
    CHECK(quirks_of(who) == driver_quirks{});
}

TEST_CASE("PoCL has its barriers lifted in every version, and more worked round from 7 on") {
    driver_quirks expected;
    expected.miscompiles_conditional_barriers = true;
    expected.adds_barriers_beside_others = true;
    expected.finishes_builds_late = true;
    expected.races_in_its_cache = true;
    expected.converts_halves_slowly = true;
    expected.misreads_single_halves = true;
    CHECK(quirks_of(pocl_on(device_type::gpu)) == expected);
    expected.keeps_math_scalar = true;
    expected.miscompiles_vector_epilogues = true;
    expected.crowds_its_threads = true;
    driver_identity who = pocl_on(device_type::cpu);
    CHECK(quirks_of(who) == expected);
    who.driver = {6, 0};
    CHECK(quirks_of(who) == expected);
    who.driver = {7, 1};
    expected.miscompiles_vector_epilogues = false;
    expected.adds_barriers_anywhere = true;
    expected.repeats_loads_after_barriers = true;
    expected.hides_image_functions = true;
    expected.races_on_sub_buffers = true;
    CHECK(quirks_of(who) == expected);
}

TEST_CASE("a quirk stays with the driver that has the fault") {
    driver_quirks nvidia;
    nvidia.misplaces_triples = true;
    nvidia.moves_padding_in_copies = true;
    nvidia.understates_group_limit = true;
    nvidia.hangs_on_far_fills = true;
    nvidia.ignores_line_directives = true;
    nvidia.cannot_describe_empty_kernels = true;
    CHECK(quirks_of(nvidia_of({6, 1})) == nvidia);
    CHECK(quirks_of(nvidia_of({8, 9})) == nvidia);
    nvidia.drops_negations_in_extremes = true;
    CHECK(quirks_of(nvidia_of({9, 0})) == nvidia);

    driver_quirks oclgrind;
    oclgrind.saturates_nan = true;
    oclgrind.unusable_at_exit = true;
    CHECK(quirks_of(driver_identity{"Oclgrind", device_type::gpu}) == oclgrind);
}

TEST_CASE("llvmpipe has Rusticl's quirks and its own, which a GPU under Rusticl is spared") {
    const driver_quirks rusticl = quirks_of(rusticl_on(device_type::gpu));
    CHECK(rusticl.drops_overwritten_stores);
    CHECK(rusticl.finish_skips_flushed_commands);

    driver_quirks llvmpipe = rusticl;
    for (bool* own :
         {&llvmpipe.cuts_long_loops, &llvmpipe.ignores_deep_conditions, &llvmpipe.misplaces_packed_copies,
          &llvmpipe.takes_fence_for_barrier, &llvmpipe.folds_real_zero_as_integer, &llvmpipe.understates_group_limit}) {
        CHECK(!*own);
        *own = true;
    }
    CHECK(quirks_of(rusticl_on(device_type::cpu)) == llvmpipe);
}
