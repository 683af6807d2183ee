// Every algorithm's kernels, as AMD's and Intel's GPUs get them, through those GPUs' compilers. None of them is run.
#include "runtime/device/state.hpp"
#include "stand_ins.hpp"
#include "workspace.hpp"

#include <quoth/algorithm.hpp>
#include <quoth/arrays.hpp>

#include <regex>

namespace {

void call_streams(const provider& p, std::size_t n) {
    const auto x = p.zeros<float>(n), y = p.zeros<float>(n);
    const auto i = p.zeros<int>(n), j = p.zeros<int>(n);
    const auto positive = [](auto v) { return v > 0; };
    reduce(x, 0.0F), min_element(x), count_if(x, positive), find_if(x, positive), is_sorted(x);
    inclusive_scan(x, y), histogram(i, j.slice(0, 256));
    transform(x, y, positive), copy_if(x, y, positive), partition(x, y, positive), unique(x, y);
    gather(x, i, y), scatter(x, i, y), scatter(x, i, y, std::plus<>{}), lower_bound(x, y, i);
    reduce_by_key(i, x, j, y), inclusive_scan_by_key(i, x, y);
    sort(x), sort_by_key(i, x), sort(x, [](auto a, auto b) { return a < b; }), argsort(x, i);
    for (const std::size_t row : {8U, 65536U}) argsort(x.reshape(n / row, row), i);
    top_k(x, y.slice(0, 100), i.slice(0, 100)), merge(x.slice(0, n / 2), x.slice(n / 2, n / 2), y);
    random_uniform(x, 1), random_normal(x, 1);
}

void call_matrices(const provider& p, const sparse_matrix<float>& sparse, int side) {
    const auto a = p.zeros<float>(side, side), b = p.zeros<float>(side, side);
    const auto u = p.zeros<float>(side), v = p.zeros<float>(side);

    transpose(a, b), reduce_axis(a, v, 0, 0.0F), reduce_axis(a, v, 1, 0.0F);
    matmul(a, a, b), matmul(a, u, v), matmul(sparse, u, v);
    for (const int length : {4096, 1000, 1009}) {
        const auto signal = p.zeros<std::complex<float>>(side, length);
        fft(signal, signal);
    }
    rfft(a, p.zeros<std::complex<float>>(side, side / 2 + 1), {0, 1});
    const auto e = exp(a - amax(a, 1, keep));
    b = e / sum(e, 1, keep);
    b = a - mean(a, 0);
}

/// Leaves the sources in the folder that `QUOTH_DUMP` names. Offsets cannot be checked where no launch runs, so
/// segments are sorted as rows, and reduced as those of a sparse matrix that is made first.
void call_everything(const device& stand_in, const detail::capabilities& can) {
    constexpr int side = 2048;
    const provider p(stand_in);
    const auto sparse =
        sparse_matrix<float>::from_csr(side, side, iota<int>(p, side + 1), iota<int>(p, side), p.zeros<float>(side));
    const_cast<detail::device_state&>(stand_in.state()).take(can);
    p.state()->planned_for = can;
    shim::skip_launches();
    call_streams(p, 1 << 22);
    call_matrices(p, sparse, side);
}

device limited_gpu(const std::string& platform) {
    shim::precede_sources(lonely_lanes);
    shim::disguise(0, CL_DEVICE_MAX_COMPUTE_UNITS, shim::bytes_of<cl_uint>(60));
    shim::disguise(0, CL_DEVICE_MAX_WORK_GROUP_SIZE, shim::bytes_of<std::size_t>(256));
    shim::disguise(0, CL_DEVICE_LOCAL_MEM_SIZE, shim::bytes_of<cl_ulong>(64 << 10));
    return pocl_on_platform(platform, "cl_khr_fp64 cl_khr_int64_base_atomics cl_khr_int64_extended_atomics");
}

/// Checks that `compiler` takes each source that `body` leaves, and says nothing that matches `spill`.
template <class Body>
void check_kernels(int width, Body body, words compiler, const std::string& spill) {
    const workspace w;
    CHECK(w.child({"QUOTH_DUMP=kernels", "WIDTH=" + std::to_string(width)}, body).succeeded().empty());
    const std::vector<fs::path> sources = w.files_in("kernels");
    CHECK(sources.size() > 50);
    compiler.emplace_back();
    for (const fs::path& each : sources) {
        compiler.back() = each.string();
        INFO(each.filename().string(), ", for subgroups of ", width);
        const std::string said = w.run(compiler).succeeded();
        std::smatch found;
        CHECK_MESSAGE(!std::regex_search(said, found, std::regex(spill)), found.str());
    }
}

}  // namespace

TEST_CASE("the kernels compile for AMD's GPUs, with waves of 32 and 64, and spill nothing") {
    if (lacks_pocl()) return;
    const auto body = [] {
        const device stand_in = limited_gpu("AMD Accelerated Parallel Processing");
        detail::capabilities can = stand_in.state().can;
        can.subgroup_size = static_cast<int>(setting("WIDTH", 0));
        call_everything(stand_in, can);
    };
    for (const auto& [chip, width] : {std::pair("gfx1030", 32), {"gfx906", 64}})
        check_kernels(width, body,
                      {QUOTH_CLANG, "-cl-std=CL1.2", "-target", "amdgcn-amd-amdhsa", std::string("-mcpu=") + chip,
                       std::string("--rocm-device-lib-path=") + QUOTH_ROCM_LIBRARIES, "-O3", "-S", "-o", "-"},
                      R"(\.vgpr_spill_count: +[1-9]\d*)");
}

TEST_CASE("the kernels compile for Intel's GPUs, and spill nothing") {
    if (lacks_pocl()) return;
    const auto body = [] {
        call_everything(limited_gpu("Intel(R) OpenCL Graphics"),
                        {.subgroup_size = static_cast<int>(setting("WIDTH", 0)),
                         .dialect = detail::codegen::dialect::required_subgroups});
    };
    check_kernels(16, body, {QUOTH_OCLOC, "compile", "-device", "skl", "-options", "-cl-std=CL1.2", "-file"},
                  "spill.*");
}
