// Which subgroups a device gets, and the check that comes before they are trusted.
#include "runtime/device/driver_table.hpp"
#include "runtime/device/state.hpp"
#include "stand_ins.hpp"
#include "workspace.hpp"

#include <iostream>

namespace {

void print_subgroups_of_disguised_pocl() {
    shim::disguise(0, CL_DEVICE_SUB_GROUP_SIZES_INTEL, shim::bytes_of(std::array<std::size_t, 2>{8, 16}));
    const device found = pocl_on_platform("Acme", "cl_intel_subgroups cl_intel_required_subgroup_size");
    std::cout << found.subgroup_size << ": " << found.state().subgroup_note;
}

/// Whether lanes follow the order of a group's items, whatever its shape.
bool has_lanes_in_order(const provider& p, int rows, int cols) {
    const int width = p.device().subgroup_size, items = rows * cols;
    const auto got = p.zeros<int>(2 * rows, 3 * cols);
    p.compile(quote([](_2D r, array<int, 2> out) {
         out[r] = subgroup_inclusive_scan(1000 * r.global_id(0) + r.global_id(1), std::plus<>{});
     })).kernel(_2D(2 * rows, 3 * cols, rows, cols), got);
    ints wanted(got.size());
    for (int group = 0; group < 6; ++group)
        for (int item = 0, sum = 0; item < items; ++item) {
            const int row = group / 3 * rows + item / cols, col = group % 3 * cols + item % cols;
            sum = (item % width == 0 ? 0 : sum) + 1000 * row + col;
            wanted.at(static_cast<std::size_t>(row) * 3 * static_cast<std::size_t>(cols) +
                      static_cast<std::size_t>(col)) = sum;
        }
    return got.to_host() == wanted;
}

}  // namespace

TEST_CASE("the table offers the widths that a driver's extensions promise, and trusts none of them") {
    using detail::codegen::dialect;
    const auto offered = [](const detail::driver_identity& who) {
        const detail::capabilities can = capabilities_of(who);
        CHECK(can.subgroup_size == 1);
        return std::tuple(can.dialect, can.unchecked_widths, can.usual_width);
    };
    CHECK(offered({.platform = "Intel", .requirable_widths = 8 + 16 + 32}) ==
          std::tuple(dialect::required_subgroups, 56, 16));
    CHECK(offered({.platform = "Intel", .type = device_type::cpu, .requirable_widths = 2 + 4 + 64}) ==
          std::tuple(dialect::required_subgroups, 68, 1));
    CHECK(offered({.platform = "AMD Accelerated Parallel Processing", .wave_width = 64}) ==
          std::tuple(dialect::amdgcn, 124, 32));
    CHECK(offered({.platform = "ARM Platform", .version = {3, 0}, .has_shuffles_and_ballots = true}) ==
          std::tuple(dialect::khronos_subgroups, 124, 32));
    CHECK(offered({.platform = "ARM Platform", .version = {1, 2}, .has_shuffles_and_ballots = true}) ==
          std::tuple(dialect::portable, 0, 32));
}

TEST_CASE("subgroups that do not build, or answer wrongly, have one item and a reason") {
    if (lacks_pocl()) return;
    const auto unbuildable = [] {
        shim::precede_sources("#define intel_sub_group_shuffle(x, from) no such function\n");
        print_subgroups_of_disguised_pocl();
    };
    const auto wrong = [] {
        shim::precede_sources(lonely_lanes);
        print_subgroups_of_disguised_pocl();
    };
    const workspace w;
    says(w.child({"QUOTH_SUBGROUP="}, unbuildable).succeeded(), {"1: the check of 16 lanes does not build"});
    says(w.child({"QUOTH_SUBGROUP=8"}, wrong).succeeded(), {"1: the check of 8 lanes answers wrongly"});
    says(w.child({"QUOTH_SUBGROUP=32"}, wrong).succeeded(), {"1: QUOTH_SUBGROUP=32 is not a width that it has"});
    CHECK(w.child({"QUOTH_SUBGROUP=1"}, wrong).succeeded() == "1: ");
}

TEST_CASE("the check of subgroups is made once, and later processes take its verdict") {
    if (lacks_pocl()) return;
    const auto counting_builds = [] {
        shim::precede_sources(lonely_lanes);
        const long builds = shim::calls_of(print_subgroups_of_disguised_pocl)["clBuildProgram"];
        std::cout << ", after builds: " << builds;
    };
    const workspace w;
    const words environment{"QUOTH_SUBGROUP=16", "QUOTH_CACHE=kept"};
    says(w.child(environment, counting_builds).succeeded(), {"answers wrongly, after builds: 1"});
    says(w.child(environment, counting_builds).succeeded(), {"answers wrongly, after builds: 0"});
}

TEST_CASE("QUOTH_SUBGROUP must be a width") {
    for (const std::string text : {"0", "2", "24", "128", "-8", "8.0", "wide", "{}"})
        refuses<device_error>([&] { detail::asked_width(text); },
                              {"QUOTH_SUBGROUP is \"" + text + "\"", "1, 4, 8, 16, 32 or 64"});
}

TEST_CASE("a device that has the width which QUOTH_SUBGROUP asks for gets it") {
    const device own = default_device();
    const auto asked = static_cast<int>(setting("QUOTH_SUBGROUP", 0));
    if ((own.state().can.unchecked_widths & asked) != 0)
        CHECK_MESSAGE(own.subgroup_size == asked, own.state().subgroup_note);
    else
        CHECK((own.type != device_type::cpu || own.subgroup_size == 1));
}

TEST_CASE("lanes follow a group's items through its rows") {
    for (const auto& [rows, cols] : {std::pair(1, 40), {4, 16}, {5, 3}, {16, 1}})
        CHECK_MESSAGE(has_lanes_in_order(default_provider(), rows, cols), rows, " x ", cols);
}

TEST_CASE("Khronos's functions serve where a driver has no others") {
    if (!detail::has_extension(default_device(), "cl_khr_subgroup_ballot") || default_device().subgroup_size == 1)
        return;
    const auto body = [] {
        shim::disguise(0, CL_DEVICE_EXTENSIONS, std::string("cl_khr_subgroup_shuffle cl_khr_subgroup_ballot") + '\0');
        const provider p;
        CHECK(p.device().state().can.dialect == detail::codegen::dialect::khronos_subgroups);
        CHECK_MESSAGE(p.device().subgroup_size == 4, p.device().state().subgroup_note);
        CHECK(has_lanes_in_order(p, 5, 7));
    };
    CHECK(workspace().child({"QUOTH_SUBGROUP=4"}, body).succeeded().empty());
}

TEST_CASE("a mask of 32 bits is refused where subgroups have 64 lanes") {
    const auto vote =
        quote("vote", [](_1D r, array<std::uint32_t> a) { a[r] = subgroup_ballot<std::uint32_t>(a[r] != 0); });
    const std::string message = message_of<device_error>([&] { default_provider().compile(vote); });
    CHECK(has(message, "fit its masks of 32 bits") == (default_device().subgroup_size == 64));
}
