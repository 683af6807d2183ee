// The `quoth` command. The headers that it binds are compiled by the package's tests.
#include "workspace.hpp"

TEST_CASE("quoth devices lists all, and marks the default") {
    REQUIRE(!devices().empty());
    const std::string last = std::to_string(devices().size() - 1);
    const std::string listing = workspace().run({QUOTH_COMMAND, "devices"}, {"QUOTH_DEVICE=" + last}).succeeded();
    for (const device& each : devices()) says(listing, {each.name, each.platform});
    says(listing, {"* " + last + ": " + devices().back().name});
    CHECK(occurrences(listing, "the default") == 1);
}

TEST_CASE("quoth devices says what QUOTH_WITHOUT takes away, or what is wrong with it") {
    const auto listing = [](const std::string& list) {
        return workspace().run({QUOTH_COMMAND, "devices"}, {"QUOTH_WITHOUT=" + list});
    };
    const std::string bare = listing("subgroups,progress").succeeded();
    says(bare, {"QUOTH_WITHOUT=subgroups,progress applies"});
    CHECK(occurrences(bare, "subgroups of 1, no progress between groups, no matrix units") == devices().size());
    says(listing("warps").failed(), {"device_error", "QUOTH_WITHOUT names \"warps\""});
}

TEST_CASE("quoth check prints the log and the kernels, and quoth cache shows and clears what it built") {
    const workspace w;
    w.save("inc dir/type.h", "typedef float real;\n");
    w.save("k.cl", "#include \"type.h\"\n#warning careful\nkernel void k(global real* a) { a[0] = N; }\n");
    w.save("kept/notes.txt", "not the cache's");
    const words cache{"QUOTH_CACHE=kept"};
    says(w.run({QUOTH_COMMAND, "check", "-I", "inc dir", "-DN=1 + 2", "k.cl"}, cache).succeeded(),
         {default_device().platform == "rusticl" ? "" : "careful",  // Rusticl logs no warnings.
          "k.cl builds on " + default_device().name, "k(global real* a)"});
    says(w.run({QUOTH_COMMAND, "cache"}, cache).succeeded(), {"kept: 1 program,", "256 MiB"});
    says(w.run({QUOTH_COMMAND, "cache", "clear"}, cache).succeeded(), {"0 programs"});
    CHECK(w.files_in("kept") == std::vector{w.path / "kept/notes.txt"});
    says(w.run({QUOTH_COMMAND, "cache"}, {"QUOTH_CACHE=off"}).succeeded(), {"is off"});
}

TEST_CASE("quoth bind writes a handle for each kernel, and what the header depends on") {
    const workspace w;
    w.save("real.h", "typedef float real;\n");
    w.save("my sums.cl", "#include \"real.h\"\nkernel void new(uint n, constant real* a, local short2* b) {}\n");
    CHECK(w.run({QUOTH_COMMAND, "bind", "my sums.cl", "-o", "sums.hpp", "--depfile", "sums.d"}).succeeded().empty());
    says(w.read("sums.hpp"),
         {"namespace my_sums_cl", "auto new_\n",
          "quoth::val<std::uint32_t>, quoth::array<const float>, quoth::local_array<quoth::short2>>(\"new\""});
    says(w.read("sums.d"), {"sums.hpp: ", "my\\ sums.cl", "real.h"});
}

TEST_CASE("a bound header compiles whatever its names are, and bind says what it leaves out") {
    const workspace w;
    w.save("time", R"(
        struct a { int n; };
        typedef struct { float x, y; } struct_a;
        kernel void new(global char* text, global float2* z, global half* h) {}
        kernel void new_(int n) {}
        kernel void EOF(global struct a* first, global struct_a* second) {}
        kernel void host_struct_a(global struct a* first) {}
        kernel void stdin(int step) {}
        kernel void defined(int n) {}
        kernel void Range(int n) {}
        kernel void blur(read_only image2d_t from, sampler_t how, write_only image2d_t to) {}
        kernel void layers(read_only image2d_array_t all) {})");
    if (lacks(&device::has_images)) return;
    const std::string said = w.run({QUOTH_COMMAND, "bind", "time", "-o", "time.hpp"}).succeeded();
    says(said, {"time: the kernel layers is left out, since Quoth cannot pass its image2d_array_t all"});
    CHECK(occurrences(said, "left out") == 1);
    says(w.read("time.hpp"), {"stdin(int step)"});
    CHECK(
        has(w.run({"sh", "-c", "\"$0\" bind time --namespace signal::EOF 2>&1 >signal.hpp", QUOTH_COMMAND}).succeeded(),
            "left out"));
    says(w.run({QUOTH_COMMAND, "bind", "time", "--namespace", "time"}).failed(), {"not a namespace"});
    says(w.run({QUOTH_COMMAND, "bind", "time", "--namespace", "app::int"}).failed(), {"not a namespace"});
    w.save("use.cpp", R"(
        #include "time.hpp"
        #include "signal.hpp"
        using namespace quoth;
        struct one { int n; };
        void use(const provider& p, std::string text, buffer<std::complex<float>> z, buffer<half> h, image_buffer<float> a) {
            time_::new_2(p).kernel(_1D(1), text, z, h);
            time_::new_2(p).kernel(_1D(1), h.as<std::int8_t>(), z.as<float2>(), h.as<std::uint16_t>());
            time_::new_(p).kernel(_1D(1), 1);
            time_::EOF_<_1D, one, float2>(p);
            time_::host_struct_a<_1D, one>(p);
            time_::stdin_(p), time_::defined(p), signal::EOF_::Range_(p);
            time_::blur<_2D, float, float>(p).kernel(auto_range, a, sampler{}, a);
        })");
    CHECK(w.run({QUOTH_COMPILER, "-std=c++20", "-fsyntax-only", "-I", QUOTH_HEADERS, "use.cpp"}).succeeded().empty());
}

TEST_CASE("quoth bind gives an atomic type the number that it holds") {
    const workspace w;
    w.save("count.cl", "kernel void count(global atomic_int* a, global atomic_uint* b) {}");
    const std::string newer = "--flags=-cl-std=CL3.0";
    if (w.run({QUOTH_COMMAND, "check", newer, "count.cl"}).status != 0)
        return report_skipped("the driver has no OpenCL C 3.0");
    says(w.run({QUOTH_COMMAND, "bind", newer, "count.cl"}).succeeded(), {"= std::int32_t", "= std::uint32_t"});
}

TEST_CASE("the command fails with a reason") {
    const workspace w;
    w.save("bad.cl", "kernel void k() {\n    oops;\n}\n");
    w.save("good.cl", "kernel void k() {}");
    says(w.run({QUOTH_COMMAND, "check", "bad.cl"}).failed(), {"build_error", "bad.cl:2", "oops"});
    says(w.run({QUOTH_COMMAND, "bind", "absent.cl"}).failed(), {"absent.cl", "cannot be read"});
    says(w.run({QUOTH_COMMAND, "bind", "good.cl", "-o", "good.cl"}).failed(), {"its own source"});
    says(w.run({QUOTH_COMMAND, "bind", "good.cl", "-o", "absent/good.hpp"}).failed(), {"cannot be written"});
    says(w.run({QUOTH_COMMAND, "bind", "good.cl", "--namespace", "a {} b"}).failed(), {"not a namespace"});
    says(w.run({QUOTH_COMMAND, "check", "good.cl", "--device", "Acme*"}).failed(), {"no device matches"});
    says(w.run({QUOTH_COMMAND}).failed(), {"devices", "bind"});
}

TEST_CASE("the command fails if it cannot write its output") {
    const workspace w;
    w.save("good.cl", "kernel void k() {}");
    says(w.run({QUOTH_COMMAND, "bind", "good.cl", "-o", "/dev/full"}).failed(), {"cannot be written"});
    for (const std::string command : {"bind good.cl", "check good.cl", "devices"})
        says(w.run({"sh", "-c", "\"$0\" " + command + " >/dev/full", QUOTH_COMMAND}).failed(), {"cannot write"});
}

TEST_CASE("the command survives a recursive function, and names the cause") {
    const workspace w;
    w.save("fib.cl", "int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }\n"
                     "kernel void k(global int* a) { a[0] = fib(a[0]); }\n");
    if (default_device().platform != "Portable Computing Language") return report_skipped("it is PoCL that crashes");
    for (const std::string command : {"check", "bind"})
        says(w.run({QUOTH_COMMAND, command, "fib.cl"}).failed(), {"build_error", "fib.cl", "ecursi"});
}
