#include "shapes.hpp"

#include "runtime/device/state.hpp"

namespace {

const detail::capabilities any_cpu{.runs_items_in_turn = true}, any_gpu{};
const detail::capabilities full_gpu{.subgroup_size = 32,
                                    .groups_progress = true,
                                    .matrix_units = true,
                                    .fast_matrix_units = true,
                                    .double_matrix_units = true};

}  // namespace

val<affine> then(const val<affine>& f, const val<affine>& g) {
    return make<affine>(f.scale * g.scale, f.shift * g.scale + g.shift);
}

val<bulky> then(const val<bulky>& f, const val<bulky>& g) { return make<bulky>(then(f.map, g.map), g.ballast); }

bool under_oclgrind() { return has(default_provider().device().platform, "Oclgrind"); }

void plan_for_full_gpu(const provider& p) { p.state()->planned_for = full_gpu; }

void for_each_shape(const std::function<void(const provider&)>& test) {
    const provider p(default_provider().device());
    const auto plan_for = [&](const std::string& shape, const detail::capabilities& can) {
        CAPTURE(shape);
        p.state()->planned_for = can;
        test(p);
    };
    const detail::capabilities own = p.state()->device.can;
    // Such a driver also runs groups in order, which is all that looking back needs.
    if (own.runs_items_in_turn || under_oclgrind()) {
        plan_for("a CPU's", any_cpu);
        plan_for("any GPU's", any_gpu);
        plan_for("with subgroups, progress and matrix units", full_gpu);
        return;
    }
    plan_for("any GPU's", any_gpu);
    if (own.subgroup_size > 1) plan_for("the device's own", own);
}

std::vector<std::size_t> boundary_sizes(std::size_t most) {
    if (under_oclgrind()) return {0, 1, 33, std::min<std::size_t>(most, 2100)};
    std::vector<std::size_t> sizes{0, 1, 2, 100'003, 3'000'017};
    for (const std::size_t edge : {32U, 120U, 248U, 256U, 264U, 368U, 1408U, 1792U, 2048U, 3840U, 4096U, 7936U, 8192U,
                                   8448U, 11776U, 32768U, 253952U})
        sizes.insert(sizes.end(), {edge - 1, edge, edge + 1});
    std::erase_if(sizes, [&](std::size_t n) { return n > most; });
    return sizes;
}

ints noise(std::size_t n, int low, int high) {
    std::mt19937 engine(n);
    ints values(n);
    for (int& x : values) x = low + static_cast<int>(engine() % static_cast<unsigned>(high - low + 1));
    return values;
}

std::vector<affine> random_maps(std::size_t n) {
    std::mt19937 engine(n);
    std::vector<affine> maps(n);
    for (affine& each : maps) each = {static_cast<std::uint32_t>(engine()) | 1U, static_cast<std::uint32_t>(engine())};
    return maps;
}

std::vector<bulky> random_bulk(std::size_t n) {
    std::vector<bulky> all;
    for (const affine& each : random_maps(n))
        all.emplace_back(bulky{each, {}}).ballast.fill(static_cast<std::int16_t>(each.shift));
    return all;
}
