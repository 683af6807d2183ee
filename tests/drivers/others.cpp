// Drivers that are not here. PoCL stands in for them, or Clang compiles for their hardware.
#include "runtime/device/driver_table.hpp"
#include "shim.hpp"
#include "workspace.hpp"

#include <quoth/algorithm/sort.hpp>
#include <quoth/codegen/detail/codegen.hpp>

namespace {

constexpr const char *pocl_name = "Portable Computing Language", *rocm_name = "AMD Accelerated Parallel Processing";

void disguise_as(std::size_t index, cl_device_type type) {
    shim::disguise(index, CL_DEVICE_TYPE, shim::bytes_of(type));
}

#ifdef QUOTH_CLANG
/// What Clang makes of a kernel with a fence, an acquire and a release, for a device of the table.
std::string compiled_orders(const detail::driver_identity& who, words command) {
    const auto quoted = quote([](_1D, array<int> a) {
        atomic_store(a[0], atomic_load(a[1], std::memory_order_acquire), std::memory_order_release);
        fence();
    });
    const workspace w;
    w.save("k.cl", detail::codegen::generate(*quoted.kernel(), {.dialect = capabilities_of(who).dialect}, {}).source);
    command.insert(command.begin(), {QUOTH_CLANG, "-cl-std=CL1.2", "-O1", "-S", "-emit-llvm", "-o", "-", "k.cl"});
    const std::string code = w.run(command).succeeded();
    return code.substr(code.find("_kernel void"));
}
#endif

}  // namespace

TEST_CASE("a device that cannot time its commands works, and only asking for times is refused") {
    const auto body = [] {
        shim::refuse_profiling();
        const provider p(default_device());
        const profiler observer(p);
        const auto data = p.zeros<int>(4);
        const event added = p.compile(increment()).kernel(_1D(4), data, on(p.queue()));
        CHECK(data.to_host(on(p.make_queue({.out_of_order = true}), {added})) == ints(4, 1));
        CHECK(p.pinned<int>(1)[0] == 0);
        CHECK(observer.report().size() == 3);
        refuses([&] { (void)added.duration(); }, {"does not time"});
        refuses<device_error>([&] { (void)p.make_queue({.profiling = true}); }, {"cannot time its commands"});
    };
    CHECK(workspace().child({}, body).succeeded().empty());
}

TEST_CASE("a device without images refuses them by name") {
    const auto body = [] {
        for (std::size_t index = 0; index < 4; ++index)
            shim::disguise(index, CL_DEVICE_IMAGE_SUPPORT, shim::bytes_of(cl_bool{CL_FALSE}));
        const provider p(default_device());
        CHECK(!p.device().has_images);
        refuses<device_error>([&] { p.alloc_image<float4>(2, 2); }, {p.device().name + " has no images"});
        refuses<device_error>([&] { p.compile(quote([](_1D, texture<float4>) {})); },
                              {"needs images", p.device().name});
    };
    CHECK(workspace().child({}, body).succeeded().empty());
}

TEST_CASE("a GPU that cannot build our kernels is no default, and says why") {
    const auto body = [] {
        disguise_as(0, CL_DEVICE_TYPE_GPU);
        disguise_as(1, CL_DEVICE_TYPE_GPU);
        shim::disguise(0, CL_DEVICE_OPENCL_C_VERSION, std::string("OpenCL C 1.1 ") + '\0');
        shim::disguise(1, CL_DEVICE_COMPILER_AVAILABLE, shim::bytes_of<cl_bool>(CL_FALSE));
        const std::vector<device> all = devices();
        REQUIRE(all.size() == 3);
        CHECK(default_device().type == device_type::cpu);
        refuses<device_error>([&] { provider(all[1]).compile(increment()); }, {"no compiler for OpenCL C 1.2"});
        refuses<device_error>([&] { provider(all[2]).compile(increment()); }, {"has no compiler (", "QUOTH_DEVICE"});
        CHECK(provider(all[1]).load_source("kernel void k() {}", {.flags = "-cl-std=CL1.1"}).kernels().size() == 1);
    };
    const words three_devices{"POCL_DEVICES=pthread pthread pthread", "QUOTH_DEVICE=", "QUOTH_CACHE=off",
                              "OCL_ICD_VENDORS=pocl.icd"};
    if (default_device().platform != pocl_name || !default_device().driver.starts_with("3."))
        return report_skipped("this test needs the system's PoCL");
    CHECK(workspace().child(three_devices, body).succeeded().empty());
}

TEST_CASE("an FPGA emulator comes after a CPU") {
    const auto body = [] {
        shim::rename_platform(pocl_name, "Intel(R) FPGA Emulation Platform for OpenCL(TM)", 1);
        disguise_as(0, CL_DEVICE_TYPE_ACCELERATOR);
        CHECK(has(devices().back().platform, "FPGA"));
        CHECK(default_device().type != device_type::accelerator);
    };
    if (default_device().platform != pocl_name) return report_skipped("this test needs PoCL");
    CHECK(workspace().child({"POCL_DEVICES=pthread pthread", "QUOTH_DEVICE="}, body).succeeded().empty());
}

TEST_CASE("fences, acquires and releases reach the whole device on AMD, and on NVIDIA before Volta") {
#ifdef QUOTH_CLANG
    const std::string amd =
        compiled_orders({rocm_name, device_type::gpu}, {"-target", "amdgcn-amd-amdhsa", "-mcpu=gfx906", "-nogpulib"});
    CHECK(occurrences(amd, "fence syncscope(\"agent\")") >= 2);
    CHECK(has(amd, "fence syncscope(\"agent\") seq_cst"));
    const std::string pascal =
        compiled_orders({"NVIDIA CUDA", device_type::gpu, {580, 0}, {6, 1}}, {"-target", "nvptx64-nvidia-nvcl"});
    CHECK(occurrences(pascal, "membar.gl;") == 3);
    CHECK(!has(amd + pascal, "mem_fence"));
#else
    report_skipped("there is no Clang");
#endif
}

TEST_CASE("ROCm's limits and its code for bad flags") {
    const auto body = [] {
        shim::rename_platform(pocl_name, rocm_name);
        disguise_as(0, CL_DEVICE_TYPE_GPU);
        const provider p(rocm_name);
        const auto roomy = quote([](_1D r, array<int> a) {
            const private_array<int> own(32'768);
            own[a[r]] = 1;
            a[r] = own[0];
        });
        refuses<device_error>([&] { p.compile(roomy); }, {"128 KiB of private memory"});
        const auto idle = p.compile(quote([](_1D) { barrier(); })).kernel;
        refuses([&] { idle(_1D(std::size_t{1} << 32)); }, {"2^32 - 1", "two dimensions"});
        const auto loaded = p.load_source("kernel void k() {}").kernel<_1D>("k").kernel;
        refuses([&] { loaded(_1D(std::size_t{1} << 32)); }, {"2^32 - 1"});
        shim::fail("clBuildProgram", 0, CL_INVALID_COMPILER_OPTIONS);
        refuses<build_error>([&] { p.compile(increment(), {.flags = "-odd"}); }, {"refuses the options", "-odd"});
    };
    if (devices({.platform = pocl_name}).empty()) return report_skipped("this test needs PoCL");
    CHECK(workspace().child({}, body).succeeded().empty());
}

TEST_CASE("a device says whether it keeps subnormal floats, and a sort orders them either way") {
    const auto body = [] {
        shim::disguise(0, CL_DEVICE_SINGLE_FP_CONFIG, shim::bytes_of<cl_device_fp_config>(CL_FP_INF_NAN));
        CHECK(!default_device().has_subnormals);
    };
    CHECK(workspace().child({}, body).succeeded().empty());

    constexpr float tiny = std::numeric_limits<float>::denorm_min();
    if (default_device().has_subnormals)
        CHECK(after(floats{4 * tiny}, [](_1D, array<float> a) { a[0] *= 0.5F; }) == floats{2 * tiny});
    const auto keys = default_provider().upload(floats{2 * tiny, 0, -tiny, tiny});
    sort(keys);
    CHECK(keys.to_host() == floats{-tiny, 0, tiny, 2 * tiny});
}

TEST_CASE("on a GPU, an item takes small elements as a vector, wherever that is the same") {
    const auto body = [] {
        disguise_as(0, CL_DEVICE_TYPE_GPU);
        const provider p("gpu");
        const auto mix = p.compile(quote([](_1D r, array<const half> a, array<std::uint8_t> b, array<float> sum,
                                            array<half> rounded) {
                              sum[r] = a[r] + b[r];
                              rounded[r] = a[r] * 3;
                              if_(b[r] % 2 == 0, [] { return_(); });
                              b[r] += 1;
                          })).kernel;
        const std::size_t whole_tiles = 4096 * p.device().cores;
        for (const auto& [n, first] :
             {std::pair(whole_tiles, 0), {whole_tiles + 3, 0}, {whole_tiles + 1030, 0}, {whole_tiles, 1}}) {
            std::vector<half> a, rounded(n + 1, -1), wanted_rounded;
            std::vector<std::uint8_t> b, wanted_b;
            floats sum(n), wanted_sum;
            for (std::size_t i = 0; i < n; ++i) {
                a.emplace_back(i % 1999), b.push_back(static_cast<std::uint8_t>(i % 251));
                wanted_sum.push_back(a[i] + static_cast<float>(b[i])), wanted_rounded.emplace_back(a[i] * 3);
                wanted_b.push_back(static_cast<std::uint8_t>(b[i] + b[i] % 2));
            }
            wanted_rounded.emplace_back(-1);
            const auto given = p.alloc<half>(n + 1).slice(first, n);
            given.write(a);
            mix(_1D(n), given, b, sum, rounded);
            CHECK(has(mix.source(), "ushort4") == (first == 0));
            CHECK((sum == wanted_sum && b == wanted_b && rounded == wanted_rounded));
        }
        const auto guarded = p.compile(quote([](_1D r, array<const short> a, array<short> b) {
                                  if_(a[r] > 0, [&] { b[r] = 1; });
                              })).kernel;
        const auto kept = p.filled<short>(7, whole_tiles);
        guarded(auto_range, p.zeros<short>(whole_tiles), kept);
        CHECK(kept.to_host() == std::vector<short>(whole_tiles, 7));
    };
    CHECK(workspace().child({"OCL_ICD_VENDORS=pocl.icd"}, body).succeeded().empty());
}
