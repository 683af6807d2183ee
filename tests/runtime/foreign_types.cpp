// The types of existing OpenCL C, as its kernels and their hosts have them.
#include "workspace.hpp"

#include <quoth/algorithm/transform.hpp>

struct packed_rgb {
    std::uint8_t r, g, b;
};
QUOTH_STRUCT(packed_rgb, r, g, b);

TEST_CASE("a buffer is seen as another type, and packed RGB as a struct of three bytes") {
    const provider p = default_provider();
    const auto bytes = p.upload(counting<std::uint8_t>(18));
    const buffer<const packed_rgb, 2> picture = bytes.slice(6, 12).as<packed_rgb>().reshape(2, 2);
    ints sums(4), greens(6);
    p.compile(quote([](_2D r, array<const packed_rgb, 2> in, array<int, 2> out) {
         out[r] = in[r].r + in[r].b;
     })).kernel(auto_range, picture, sums);
    CHECK(sums == ints{14, 20, 26, 32});
    p.compile(quote([](_1D r, array<const std::uint8_t> in, array<int> out) {
         out[r] = in.as<packed_rgb>()[r].g;
     })).kernel(_1D(6), bytes, greens);
    CHECK(greens == ints{1, 4, 7, 10, 13, 16});
    static_assert(std::is_same_v<decltype(picture.as<char>()), buffer<const char>>);
    refuses([&] { (void)bytes.as<uchar3>(); }, {"18 bytes", "whole elements of 4 bytes", "use a struct"});
    refuses([&] { (void)bytes.slice(1, 4).as<int>(); }, {"from byte 1"});

    const auto reals = p.upload(floats{1, 2, 3});
    const program scaled =
        p.load_source("kernel void k(global uchar* data, int offset) { *(global float*)(data + offset) *= 10; }");
    scaled.kernel<_1D, array<std::uint8_t>, val<int>>("k").kernel(_1D(1), reals.slice(1, 2).as<std::uint8_t>(), 4);
    CHECK(reals.to_host() == floats{1, 2, 30});
    refuses([&] { copy(reals.as<std::int16_t>().slice(0, 3), reals); }, {"overlaps"});
}

TEST_CASE("char, complex and half stand in for the types that bind names, in loaded kernels alone") {
    const provider p = default_provider();
    const program loaded = p.load_source(R"(
        typedef half real16;
        kernel void k(global char* text, global float2* z, global half* h, global const real16* g) {
            text[0] -= 32;
            z[0] = z[0].yx;
            vstore_half(vload_half(0, h) + vload_half(0, g), 0, h);
        })");
    const auto as_bound =
        loaded.kernel<_1D, array<std::int8_t>, array<float2>, array<std::uint16_t>, array<const half>>("k").kernel;
    const auto as_hosted =
        loaded.kernel<_1D, array<char>, array<std::complex<float>>, array<half>, array<const half>>("k").kernel;
    std::string text = "quoth";
    const auto z = p.upload(std::vector<std::complex<float>>{{1, 2}});
    std::vector<half> h{1.5F};
    const std::vector<half> g{0.25F};
    as_bound(_1D(1), text, z, h, g);
    CHECK(text == "Quoth");
    CHECK(z.to_host()[0] == std::complex<float>(2, 1));
    as_hosted(_1D(1), text, z, h, g);
    CHECK(h[0] == 2);
    refuses([&] { loaded.kernel<_1D, array<char>, array<float2>, array<bfloat16>, array<const half>>("k"); },
            {"parameter 3", "is half"});

    const auto quoted = p.compile(quote([](_1D r, array<std::uint16_t> a) { a[r] += 1; })).kernel;
    refuses([&] { quoted(_1D(1), h); }, {"argument 1", "not the parameter's ushort"});
}

TEST_CASE("a type that cannot be reflected passes if its size agrees") {
    struct tagged {
        int kind;
        union {
            int whole;
            float real;
        };
    };
    union too_large {
        float4 lanes;
    };
    const provider p = default_provider();
    const program loaded = p.load_source(R"(
        typedef struct { int kind; union { int whole; float real; } as; } tagged;
        kernel void add(tagged x, global tagged* all) {
            global tagged* to = all + get_global_id(0);
            if (to->kind == 0) to->as.whole += x.as.whole; else to->as.real += x.as.whole;
        })");
    tagged one{0, {1}}, real{1, {}};
    real.real = 0.5F;
    const auto all = p.upload(std::vector{one, real});
    loaded.kernel<_1D, val<tagged>, array<tagged>>("add").kernel(auto_range, one, all);
    CHECK(all.to_host()[0].whole == 2);
    CHECK(all.to_host()[1].real == 1.5F);
    refuses([&] { loaded.kernel<_1D, val<tagged>, array<too_large>>("add"); },
            {"parameter 2", "has 8 bytes, and the host's type has 16"});
}

TEST_CASE("atomic types take what they hold") {
    const provider p = default_provider();
    const char* source = R"(
        typedef atomic_uint counter;
        kernel void count(global atomic_int* a, volatile global counter* b) {
            atomic_fetch_add_explicit(a, -2, memory_order_relaxed, memory_scope_work_group);
            atomic_fetch_add_explicit(b, 1U, memory_order_relaxed, memory_scope_work_group);
        })";
    const load_options newer{.flags = "-cl-std=CL3.0"};
    if (!message_of<build_error>([&] { p.load_source(source, newer); }).empty())
        return report_skipped("the driver has no OpenCL C 3.0");
    const program loaded = p.load_source(source, newer);
    ints a{0};
    std::vector<unsigned> b{0};
    loaded.kernel<_1D, array<int>, array<unsigned>>("count").kernel(_1D(8, 8), a, b);
    CHECK(a[0] == -16);
    CHECK(b[0] == 8);
    refuses([&] { loaded.kernel<_1D, array<float>, array<unsigned>>("count"); }, {"parameter 1", "is int"});
    refuses([&] { loaded.kernel<_1D, array<int>, array<int>>("count"); }, {"parameter 2", "is uint"});
}

TEST_CASE("images and samplers pass to a loaded kernel, and to its binary") {
    if (lacks(&device::has_images)) return;
    const provider p = default_provider();
    const program from_source = p.load_source(R"(
        kernel void shift(read_only image2d_t from, sampler_t how, float step, write_only image2d_t to) {
            const int x = get_global_id(0);
            write_imagef(to, (int2)(x, 0), read_imagef(from, how, (float2)((x + 1.5f) * step, 0.5f)));
        })");
    const auto from = p.upload_image(std::vector<float4>{{1, 0, 0, 0}, {2, 0, 0, 0}}, 1, 2),
               to = p.alloc_image<float4>(1, 2);
    for (const program& loaded : {from_source, p.load_binary(from_source.binary())}) {
        auto [kernel, prepare, run] =
            loaded.kernel<_1D, texture<float4>, sampler, val<float>, out_texture<float4>>("shift");
        prepare(_1D(2), from, sampler{.edge = edge::wrap, .normalized = true}, 0.5F, to);
        kernel(_1D(2), from, sampler{.edge = edge::zero}, 1, to);
        CHECK(to.to_host() == std::vector<float4>{{2, 0, 0, 0}, {}});
        run();
        CHECK(to.to_host() == std::vector<float4>{{2, 0, 0, 0}, {1, 0, 0, 0}});
        refuses([&, &k = kernel] { k(_1D(2), from, sampler{.edge = edge::wrap}, 1, to); },
                {"argument 2", "normalized"});
        refuses([&, &k = kernel] { k(_1D(2), from, sampler{.edge = edge::mirror}, 1, to); }, {"edge::symmetric"});
        refuses([&] { loaded.kernel<_1D, texture<float4>, sampler, val<float>, texture<float4>>("shift"); },
                {"parameter 4", "is write_only"});
        refuses([&] { loaded.kernel<_1D, texture<float4, 3>, sampler, val<float>, out_texture<float4>>("shift"); },
                {"is image2d_t"});
        refuses([&] { loaded.kernel<_1D, texture<float4>, val<int>, val<float>, out_texture<float4>>("shift"); },
                {"is sampler_t"});
        // PoCL renames it, as a built-in function has that name.
        CHECK(loaded.kernels()[0].parameters[2].name == "step");
    }
}
