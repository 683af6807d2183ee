#include "runtime/algorithm/tuning/settings.hpp"

#include "runtime/device/capabilities.hpp"

namespace quoth::detail::algorithms {
namespace {

template <int cpu_tuning::*Member>
int& of_cpu(tuning& values) {
    return values.cpu.*Member;
}

template <int gpu_tuning::*Member>
int& of_gpu(tuning& values) {
    return values.gpu.*Member;
}

template <tile_tuning gpu_tuning::*Tile, int tile_tuning::*Member>
int& of_tile(tuning& values) {
    return values.gpu.*Tile.*Member;
}

template <tile_tuning gpu_tuning::*Tile>
constexpr auto items_of = of_tile<Tile, &tile_tuning::items>;
template <tile_tuning gpu_tuning::*Tile>
constexpr auto bytes_of = of_tile<Tile, &tile_tuning::bytes>;

}  // namespace

std::vector<setting> settings_for(const capabilities& can) {
    using cpu = cpu_tuning;
    using gpu = gpu_tuning;
    if (can.runs_items_in_turn)
        return {{"block", "scan", of_cpu<&cpu::block>, {512, 2048, 8192, 32768}},
                {"reduce_bytes", "reduce", of_cpu<&cpu::reduce_bytes>, {4, 64, 128, 256}},
                {"blocks_per_core", "histogram", of_cpu<&cpu::blocks_per_core>, {1, 4, 16}},
                {"sort_bytes", "sort", of_cpu<&cpu::sort_bytes>, {8 << 10, 32 << 10, 128 << 10, 256 << 10}},
                {"transpose_side", "transpose", of_cpu<&cpu::transpose_side>, {8, 16, 32}},
                {"fft_points", "fft", of_cpu<&cpu::fft_points>, {256, 1024, 4096}}};

    const std::vector<int> items{64, 128, 256, 512};
    std::vector<setting> all{{"reduce_bytes", "reduce", of_gpu<&gpu::reduce_bytes>, {8, 32, 64}},
                             {"group", "reduce", of_gpu<&gpu::group>, items},
                             {"reduce_groups_per_core", "reduce", of_gpu<&gpu::reduce_groups_per_core>, {2, 8, 64}},
                             {"sweep_bytes", "histogram", of_gpu<&gpu::sweep_bytes>, {8, 32, 64}},
                             {"groups_per_core", "histogram", of_gpu<&gpu::groups_per_core>, {2, 4, 8, 16}},
                             {"scan_bytes", "scan", bytes_of<&gpu::scan>, {12, 28, 60, 92, 124}},
                             {"scan_items", "scan", items_of<&gpu::scan>, items},
                             {"copy_if_bytes", "copy_if", bytes_of<&gpu::copy_if>, {12, 28, 60, 92, 128}},
                             {"copy_if_items", "copy_if", items_of<&gpu::copy_if>, items},
                             {"by_key_bytes", "reduce_by_key", bytes_of<&gpu::runs>, {24, 56, 88, 120, 184}},
                             {"by_key_items", "reduce_by_key", items_of<&gpu::runs>, items},
                             {"merge_bytes", "merge sort", bytes_of<&gpu::merge>, {12, 28, 60, 92}},
                             {"merge_items", "merge sort", items_of<&gpu::merge>, items},
                             {"transpose_side", "transpose", of_gpu<&gpu::transpose_side>, {16, 32, 64}},
                             {"transpose_items", "transpose", of_gpu<&gpu::transpose_group>, items},
                             {"matmul_words", "matmul", of_gpu<&gpu::product_words>, {32, 64}},
                             {"fft_radix", "fft", of_gpu<&gpu::fft_radix>, {8, 16}},
                             {"fft_most_bytes", "fft", of_gpu<&gpu::fft_most_bytes>, {16 << 10, 32 << 10, 64 << 10}},
                             {"fft_bytes", "fft", of_gpu<&gpu::fft_bytes>, {8 << 10, 16 << 10, 32 << 10}}};
    if (can.groups_progress && can.subgroup_size > 1)
        all.insert(all.end(),
                   {{"sort_bytes", "sort", bytes_of<&gpu::onesweep>, {48, 96, 144}},
                    {"sort_by_key_bytes", "sort_by_key", bytes_of<&gpu::onesweep_pairs>, {48, 96, 144, 180}}});
    else
        all.insert(all.end(), {{"sort_bytes", "sort", bytes_of<&gpu::radix>, {12, 28, 60, 92, 124}},
                               {"sort_items", "sort", items_of<&gpu::radix>, items}});
    return all;
}

}  // namespace quoth::detail::algorithms
