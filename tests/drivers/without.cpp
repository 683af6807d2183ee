// QUOTH_WITHOUT.
#include "runtime/device/capabilities.hpp"
#include "stand_ins.hpp"
#include "workspace.hpp"

#include <iostream>

namespace {

constexpr detail::capabilities having(int subgroup_size, bool progress, bool matrix_units) {
    return {.subgroup_size = subgroup_size,
            .groups_progress = progress,
            .matrix_units = matrix_units,
            .dialect = detail::codegen::dialect::ptx,
            .wide_loads = true,
            .register_limit = "-registers={}"};
}

constexpr detail::capabilities everything = having(32, true, true);

/// PoCL's device, which the table takes for one with every capability. Call it before discovery.
device pocl_as_hopper() {
    shim::rename_platform("Portable Computing Language", "NVIDIA CUDA");
    shim::disguise(0, CL_DEVICE_EXTENSIONS, std::string("cl_nv_device_attribute_query") + '\0');
    shim::disguise(0, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, shim::bytes_of<cl_uint>(9));
    shim::disguise(0, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, shim::bytes_of<cl_uint>(0));
    return devices({.platform = "NVIDIA CUDA", .type = device_type::cpu}).at(0);
}

}  // namespace

TEST_CASE("each name takes its capability away, and matrix units go with subgroups") {
    CHECK(without(everything, "progress") == having(32, false, true));
    CHECK(without(everything, "matrix_units") == having(32, true, false));
    CHECK(without(everything, "subgroups") == having(1, true, false));
    CHECK(without(everything, "matrix_units,progress") == having(32, false, false));
    CHECK(without(everything, "subgroups,progress,matrix_units") == having(1, false, false));
    CHECK(without(detail::capabilities{}, "subgroups,progress,matrix_units") == detail::capabilities{});
}

TEST_CASE("blanks, empty items, repeats and letter case do not matter in the list") {
    for (const std::string list : {"", " ", ",", " , ,"}) CHECK_MESSAGE(without(everything, list) == everything, list);
    for (const std::string list :
         {" progress , matrix_units ", ",progress,,matrix_units,", "progress matrix_units",
          "progress,\tmatrix_units\r\n", "progress,matrix_units,progress", "Progress,MATRIX_UNITS"})
        CHECK_MESSAGE(without(everything, list) == having(32, false, false), list);
}

TEST_CASE("a word that is no capability is quoted as it was written") {
    for (const std::string word : {"Subgroup", "progresses", "matrix-units", "subgroups;progress", "1", "{}"})
        refuses<device_error>([&] { without(everything, "progress, " + word + ",subgroups"); },
                              {"QUOTH_WITHOUT names \"" + word + "\"", "subgroups, progress and matrix_units"});
}

TEST_CASE("a device describes itself less what QUOTH_WITHOUT names") {
    if (lacks_pocl()) return;
    const auto described = [](const std::string& list) {
        return workspace()
            .child({"QUOTH_WITHOUT=" + list},
                   [] {
                       const device d = pocl_as_hopper();
                       std::cout << d.subgroup_size << (d.groups_progress ? " progress" : "")
                                 << (d.has_tensor_cores ? " matrix_units" : "");
                   })
            .succeeded();
    };
    CHECK(described("") == "32 progress matrix_units");
    CHECK(described("progress") == "32 matrix_units");
    CHECK(described("subgroups") == "1 progress");
    CHECK(described(" matrix_units, ,progress,") == "32");
}

// PoCL could not build the instructions of a warp, so the kernel runs only if they have left its source.
TEST_CASE("without subgroups a kernel runs with one lane, and one that needs matrix units is refused") {
    if (lacks_pocl()) return;
    CHECK(workspace()
              .child({"QUOTH_WITHOUT=subgroups"},
                     [] {
                         const provider p(pocl_as_hopper());
                         ints sums = counting(64), lanes(64);
                         p.compile(quote([](_1D r, array<int> sum, out_array<int> size) {
                              sum[r] = subgroup_reduce(sum[r], std::plus<>{});
                              size[r] = r.subgroup_size();
                          })).kernel(_1D(64, 32), sums, lanes);
                         CHECK(sums == counting(64));
                         CHECK(lanes == ints(64, 1));

                         const auto product = quote("product", [](_1D r) {
                             const subgroup_matrices<matrix_role::sum> sum(r, true);
                             const subgroup_matrices<matrix_role::left> left(r, true);
                             const subgroup_matrices<matrix_role::right> right(r, true);
                             subgroup_multiply_add(sum[0], left[0], right[0]);
                         });
                         refuses<device_error>([&] { p.compile(product); },
                                               {"\"product\" needs tensor cores", "QUOTH_WITHOUT"});
                     })
              .succeeded()
              .empty());
}

TEST_CASE("a mistake in QUOTH_WITHOUT is an error of every call that looks for a device") {
    CHECK(workspace()
              .child({"QUOTH_WITHOUT=subgroups,warps"},
                     [] {
                         const words message{"QUOTH_WITHOUT names \"warps\"", "subgroups, progress and matrix_units"};
                         refuses<device_error>([] { devices(); }, message);
                         refuses<device_error>([] { default_provider(); }, message);
                         refuses<device_error>([] { const provider named("cpu"); }, message);
                     })
              .succeeded()
              .empty());
}
