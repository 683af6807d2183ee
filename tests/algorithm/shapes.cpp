#include "shapes.hpp"

val<affine> then(const val<affine>& f, const val<affine>& g) {
    return make<affine>(f.scale * g.scale, f.shift * g.scale + g.shift);
}

val<bulky> then(const val<bulky>& f, const val<bulky>& g) { return make<bulky>(then(f.map, g.map), g.ballast); }

bool under_oclgrind() { return has(default_provider().device().platform, "Oclgrind"); }

void for_each_shape(const std::function<void(const provider&)>& test) {
    using enum detail::device_kind;
    const provider p(default_provider().device());
    // A CPU's driver runs groups in order, which is all that looking back needs. llvmpipe counts as a GPU.
    const bool on_cpu = (p.device().type == device_type::cpu && !on_llvmpipe()) || under_oclgrind();
    for (const auto& [kind, name] : {std::pair{cpu, "a CPU's"}, {gpu, "any GPU's"}, {nvidia, "NVIDIA's"}}) {
        if (!on_cpu && (kind == cpu || (kind == nvidia && !p.device().groups_progress))) continue;
        const std::string shape = name;
        CAPTURE(shape);
        detail::imitate(p, kind);
        test(p);
    }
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
