// Existing OpenCL C.
#include "workspace.hpp"

struct sample {
    float weight;
    std::int32_t count;
};
QUOTH_STRUCT(sample, weight, count);

struct swapped_sample {
    std::int32_t count;
    float weight;
};
QUOTH_STRUCT(swapped_sample, count, weight);

namespace {

program assorted() {
    return default_provider().load_source(R"(
        typedef float real;
        typedef struct { float weight; int count; } sample;
        kernel void xy(global int* a) {
            a[(get_global_id(1) - get_global_offset(1)) * get_global_size(0) + get_global_id(0) - get_global_offset(0)] =
                100 * get_local_size(0) + 10 * get_global_id(1) + get_global_id(0);
        }
        kernel void add(global const int* from, global int* into) { into[get_global_id(0)] += from[get_global_id(0)]; }
        kernel void mixed(real scale, float4 v, constant float* table, sample s, global sample* out) {
            out->weight = scale * v.w + table[1] + s.weight;
            out->count = s.count + 1;
        }
        kernel __attribute__((reqd_work_group_size(4, 1, 1))) void turn(global int* a, local int* ring) {
            ring[get_local_id(0)] = a[get_global_id(0)];
            barrier(CLK_LOCAL_MEM_FENCE);
            a[get_global_id(0)] = ring[(get_local_id(0) + 1) % 4];
        })");
}

/// What `kernel void k(global int* a)` stores.
int answer_of(const program& loaded) {
    ints a(1);
    loaded.kernel<_1D, array<int>>("k").kernel(_1D(1), a);
    return a[0];
}

}  // namespace

TEST_CASE("a file loads however it was saved") {
    const workspace w;
    w.save("part.h", "\xEF\xBB\xBF#define PART 2 // caf\xE9\r\n");
    for (const std::string text : {"\xEF\xBB\xBF// caf\xE9\r\n#include \"part.h\"\r\nkernel void k(global int* a) "
                                   "{\r\n  a[0] = 40 + \\\r\nPART;\r\n}\r\n",
                                   "/* na\xC3\xAFve */ kernel void k(global int* a) { a[0] = 42; } // no last newline"})
        CHECK(answer_of(default_provider().load_file(w.save("k.cl", text))) == 42);
    refuses<build_error>([&] { default_provider().load_file(w.save("k.cl", std::string("\xFF\xFEk\0e\0r\0", 8))); },
                         {"UTF-16", "Save it as UTF-8"});
}

TEST_CASE("includes, defines and flags reach the compiler, whatever their text") {
    const workspace w;
    w.save("it's \"50%\" é/near.h", "#define NEAR 1\n");
    const fs::path far = w.save("far -DFLAG=7 \n*/far.h", "#define FAR 10\n");
    const std::string file = w.save("it's \"50%\" é/a \"%s\"\n\\.cl", R"(
        #include "near.h"
        #include <far.h>
        kernel void k(global T* a) { a[0] = NEAR + FAR + FLAG + (SUM) + 1000 * sizeof(TEXT) -NEGATIVE + ON + (TENTH == 0.1f); })");
    const load_options options{.defines = {{"T", type_name<int>()},
                                           {"SUM", "10000 + 10000 /* ok */"},
                                           {"TEXT", "\"%s /* é\""},
                                           {"NEGATIVE", -200'000},
                                           {"ON"},
                                           {"TENTH", 0.1F}},
                               .include_dirs = {far.parent_path()},
                               .flags = "-DFLAG=100"};
    CHECK(answer_of(default_provider().load_file(file, options)) == 1 + 10 + 100 + 20'000 + 9000 + 200'000 + 1 + 1);
}

TEST_CASE("a define or a flag that would change other lines is refused") {
    const auto with = [](const load_options& options) { return [=] { default_provider().load_source("", options); }; };
    for (const char* name : {"", "A B", "1A", "A\n#define B", "é"}) refuses(with({{{name}}}), {"not an identifier"});
    for (const char* value : {"1\n2", "1\r2", "1 \\", "1 \\ ", "1 /* open", "1 ?\?/"})
        refuses(with({{{"A", value}}}), {"past its line"});
    refuses(with({.flags = "-DA\n-DB"}), {"control character"});
}

TEST_CASE("a program that does not load says where, and why") {
    const workspace w;
    const provider p = default_provider();
    const std::string typo = w.save("typo.cl", "kernel void k(global int* a) {\r\n    a[0] = missing;\r\n}\r\n");
    const std::string message = message_of<build_error>([&] { p.load_file(typo, {.defines = {{"A"}, {"B"}}}); });
    says(message, {"typo.cl", "The driver says", "   2 |     a[0] = missing;\n", "loading.cpp"});
    // Oclgrind's log ignores #line.
    if (p.device().platform != "Oclgrind") says(message, {"typo.cl:2"});
    refuses<build_error>([&] { p.load_file("absent.cl"); }, {"absent.cl", "No such file"});
    refuses<build_error>([&] { p.load_file(w.path); }, {"cannot be read"});
    refuses<build_error>([&] { p.load_source("", {.include_dirs = {"absent"}}); }, {"include folder \"absent\""});
    refuses([] { assorted().kernel<_1D>("ad"); }, {"no kernel \"ad\"", "add", "mixed"});
}

TEST_CASE("the build log keeps warnings") {
    if (default_device().platform == "rusticl") {
        report_skipped("Rusticl logs no warnings");
        return;
    }
    says(default_provider().load_source("#warning mind the gap\nkernel void k() {}").build_log(), {"mind the gap"});
}

TEST_CASE("typedefs, vectors, constant pointers and structs are passed") {
    std::vector<sample> out(1);
    assorted().kernel<_1D, val<float>, val<float4>, array<const float>, val<sample>, array<sample>>("mixed").kernel(
        _1D(1), 2, float4{0, 0, 0, 3}, floats{0, 10}, sample{0.5F, 7}, out);
    CHECK(out[0].weight == 16.5F);
    CHECK(out[0].count == 8);
}

TEST_CASE("a signature that disagrees with the source is refused, showing both") {
    const auto add = []<class... Params>() { return [] { assorted().kernel<_1D, Params...>("add"); }; };
    refuses(add.operator()<array<const float>, array<int>>(),
            {"parameter 1 (\"from\")", "source:    add(global const int* from, global int* into)",
             "signature: array<const float>, array<int>"});
    refuses(add.operator()<array<const int>>(), {"2 parameters", "signature 1"});
    refuses(add.operator()<array<const int>, array<const int>>(), {"not const in the source"});
    refuses(add.operator()<array<const int>, array<unsigned>>(), {"parameter 2"});
    refuses(add.operator()<val<std::int64_t>, array<int>>(), {"global pointer"});
    refuses(add.operator()<array<const int>, local_array<int>>(), {"global pointer"});

    const auto mixed = []<class Real, class Sample>() {
        return [] {
            assorted().kernel<_1D, val<Real>, val<float4>, array<const float>, val<Sample>, array<sample>>("mixed");
        };
    };
    refuses(mixed.operator()<int, sample>(), {"is real in the source, which is float"});
    refuses(mixed.operator()<float, std::array<int, 3>>(), {"has 8 bytes, and the host's type has 12"});
    refuses(mixed.operator()<float, swapped_sample>(), {"no member count like the host's"});
}

TEST_CASE("a range is row-major, or in OpenCL's order as an ndrange, and is exact unless padded") {
    const auto xy = assorted().kernel<_2D, array<int>>("xy").kernel;
    ints a(6), b(6), padded(8);
    xy(ndrange(3, 2).local(3, 1).offset(1, 5), a);
    xy(_2D(2, 3, 1, 3).offset(5, 1), b);
    CHECK(a == ints{351, 352, 353, 361, 362, 363});
    CHECK(b == a);
    xy(ndrange(3, 2).local(2, 1).padded(), padded);
    CHECK(padded == ints{200, 201, 202, 203, 210, 211, 212, 213});
    refuses([&] { xy(_2D(2, 3, 1, 2), a); }, {"does not divide", "padded"});
    refuses([&] { xy(_2D(2, 3).offset(-1, 0), a); }, {"negative offset"});
}

TEST_CASE("local memory and a required group") {
    const auto turn = assorted().kernel<_1D, array<int>, local_array<int>>("turn").kernel;
    ints a = counting(8);
    turn(_1D(8), a, local_memory<int>(4));
    CHECK(a == ints{1, 2, 3, 0, 5, 6, 7, 4});
    refuses([&] { turn(_1D(8, 8), a, local_memory<int>(8)); }, {"requires 4"});
    refuses([&] { turn(_1D(8), a, local_memory<int>(1 << 28)); }, {"local memory"});
}

TEST_CASE("a loaded kernel takes a slice at any offset") {
    const provider p = default_provider();
    const auto add = assorted().kernel<_1D, array<const int>, array<int>>("add").kernel;
    ints model = counting(2048);
    const auto all = p.upload(model);
    for (const auto& [from, into] : {std::pair{0U, 1024U}, {1024U, 1U}, {3U, 3U}, {9U, 0U}}) {
        const auto step = add.bind(auto_range, all.slice(from, 4), all.slice(into, 4));
        for (int round = 0; round < 2; ++round) {
            step();
            for (std::size_t i = 0; i < 4; ++i) model[into + i] += model[from + i];
        }
        CHECK(all.to_host() == model);
    }
    refuses([&] { add(auto_range, all.slice(1, 4), all.slice(2, 4)); }, {"partly overlaps"});
}

TEST_CASE("a binary loads with its signatures, and a damaged one is refused") {
    const provider p = default_provider();
    const std::vector<unsigned char> whole = p.load_source("kernel void k(global int* a) { a[0] = 6; }").binary();
    const program loaded = provider(p.device()).load_binary(whole);
    CHECK(answer_of(loaded) == 6);
    refuses([&] { loaded.kernel<_1D, array<float>>("k"); }, {"global int* a"});
    for (std::size_t at = 0; at < whole.size(); at += at < 200 ? 1 : whole.size() / 50) {
        CAPTURE(at);
        std::vector<unsigned char> flipped = whole;
        flipped[at] ^= static_cast<unsigned char>(1U << at % 8);
        CHECK_THROWS_AS(p.load_binary(flipped), build_error);
        CHECK_THROWS_AS(p.load_binary({whole.data(), at}), build_error);
    }
}

TEST_CASE("with_precision takes double where there is one") {
    const provider p = default_provider();
    const int bytes = with_precision(p, [&]<class Real>() {
        return answer_of(p.load_source("kernel void k(global int* a) { a[0] = sizeof(Real); }",
                                       {.defines = {{"Real", type_name<Real>()}}}));
    });
    CHECK(bytes == (p.device().has_double ? 8 : 4));
}
