// Writes the source of some typical kernels into a folder, which the test compares with expected/.
// After a change to the printer: golden_kernels tests/language/golden/expected
#include <quoth/codegen/detail/codegen.hpp>
#include <quoth/quoth.hpp>

#include <fstream>
#include <iostream>

struct particle {
    quoth::float4 pos, vel;
    float mass;
    bool alive;
};
QUOTH_STRUCT(particle, pos, vel, mass, alive);

namespace {

using namespace quoth;
namespace codegen = detail::codegen;

void add(_2D r, array<const float, 2> a, array<const float, 2> b, array<float, 2> c) { c[r] = a[r] + b[r]; }

void stencil(_2D r, array<const float, 2> u, array<float, 2> v) {
    auto [row, col] = r.ids();
    v[r] = 0.25f * (u(row - 1, col) + u(row + 1, col) + u(row, col - 1) + u(row, col + 1));
}

void triples(_1D r, array<std::pair<short3, int>> out) {
    const constant_array<short3> axes{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    out[r] = make<std::pair<short3, int>>(axes[r.global_id() % 3], 7);
}

void mandelbrot(_2D r, val<float> scale, val<int> limit, out_array<int, 2> counts) {
    auto [row, col] = r.ids();
    const auto c = make<std::complex<float>>(col * scale - 2, row * scale - 1);
    var<std::complex<float>> z;
    var<int> n;
    while_([&] { return n < limit && norm(z) < 4; }, [&] { z = z * z + c, ++n; });
    counts[r] = n;
}

void multiply(_2D r, array<const float, 2> a, array<const float, 2> b, array<float, 2> c) {
    r.require_local_size(16, 16);
    const local_array<float, 2> left(16, 16), right(16, 16);
    auto [row, col] = r.ids();
    const auto y = r.local_id(0), x = r.local_id(1);
    var<float> sum;
    for (auto first : loop(0, a.extent(1), 16)) {
        left(y, x) = a(row, first + x);
        right(y, x) = b(first + y, col);
        barrier();
        for (auto k : loop(16).unroll()) sum += left(y, k) * right(k, x);
        barrier();
    }
    c[r] = sum;
}

void advance(_1D r, array<particle> ps, val<float> dt) {
    if_(!ps[r].alive, [] { return_(); });
    ps[r].vel.y -= 9.81f * dt;
    ps[r].pos += ps[r].vel * dt;
    if_(ps[r].pos.y < 0, [&] { ps[r].alive = false; });
}

void tally(_1D r, array<const std::uint8_t> bytes, array<int> counts) {
    const local_array<int> bins(256);
    for (auto k : loop(r.local_id(), 256, r.local_size())) bins[k] = 0;
    barrier();
    for (auto k : loop(r.global_id(), bytes.size(), r.global_size())) atomic_add(bins[bytes[k]], 1);
    barrier();
    for (auto k : loop(r.local_id(), 256, r.local_size())) atomic_add(counts[k], bins[k]);
}

void search(_1D r, array<const float> sorted, array<const float> keys, out_array<int> found) {
    var<int> low, high = sorted.size();
    const auto key = keys[r];
    while_([&] { return low < high; },
           [&] {
               const auto middle = low + (high - low) / 2;
               if_(sorted[middle] < key, [&] {
                   low = middle + 1;
               }).else_if(sorted[middle] > key, [&] {
                     high = middle;
                 }).else_([&] { low = middle, break_(); });
           });
    found[r] = cond(low < sorted.size() && sorted[low] == key, low, -1);
}

void blur(_1D r, array<const uchar4> in, array<uchar4> out) {
    const constant_array<float> weights{0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};
    const auto pixel = device_function("pixel", [](array<const uchar4> image, val<int> i) {
        return cast<float4>(image[clamp(i, 0, image.size() - 1)]);
    });
    var<float4> sum;
    for (auto k : loop(5)) sum += weights[k] * pixel(in, r.global_id() + k - 2);
    out[r] = saturate_cast<uchar4>(sum + 0.5f);
}

void hash(_1D r, array<std::uint32_t> words, array<std::int16_t> levels) {
    var<std::uint32_t> h = words[r];
    h ^= h >> 16;
    h *= 0x7feb352dU;
    h = (h << 5 | h >> 27) + (levels[r] & 0xff);
    levels[r] += h % 3 == 0;
    swap(words[r], h);
}

void estimate_pi(_1D r, val<std::uint64_t> seed, array<float> total) {
    philox random(seed, r.global_id());
    const auto x = random.uniform<float>();
    const auto y = random.uniform<float>();
    if_(x * x + y * y < 1, [&] { atomic_add(total[0], 4.0f / r.global_size()); });
}

void sum(_1D r, array<const int> in, array<int> totals) {
    r.require_local_size(256);
    const auto total = group_reduce(cond(r.inside(), in[r], 0), std::plus<>{});
    if_(r.local_id() == 0, [&] { totals[r.group_id()] = total; });
}

void gather(_1D r, array<const int> indices, array<const float> in, array<float> out) {
    check(indices[r] % 2 == 0, "an index is odd");
    out[r] = in[indices[r]];
    print("{}: {:.2f}\n", r.global_id(), in[0]);
}

}  // namespace

int main(int count, char** arguments) {
    if (count != 2) return std::cerr << "usage: golden_kernels FOLDER\n", 2;
    bool written = true;
    const auto write = [&](const std::string& file, const detail::any_quotation& q, codegen::target on = {},
                           codegen::variant form = {}) {
        written &=
            !(std::ofstream(arguments[1] + ("/" + file) + ".cl") << codegen::generate(*q.kernel(), on, form).source)
                 .flush()
                 .fail();
    };
    const auto addition = quote("add", add);
    const auto summation = quote("sum", {"in", "totals"}, sum);
    for (const detail::any_quotation& each : std::initializer_list<detail::any_quotation>{
             addition, summation, quote("stencil", {"u", "v"}, stencil),
             quote("mandelbrot", {"scale", "limit", "counts"}, mandelbrot), quote("multiply", multiply),
             quote("advance", {"ps", "dt"}, advance), quote("tally", {"bytes", "counts"}, tally),
             quote("search", {"sorted", "keys", "found"}, search), quote("blur", {"in", "out"}, blur),
             quote("hash", {"words", "levels"}, hash), quote("estimate_pi", {"seed", "total"}, estimate_pi)})
        write(each.name(), each);

    using codegen::surplus, codegen::widening;
    const codegen::target nvidia{.dialect = codegen::dialect::ptx,
                                 .subgroup_size = 32,
                                 .wide_loads = true,
                                 .quirks = {.misplaces_triples = true}};
    write("add_gpu", addition, nvidia,
          {.surplus = surplus::skipped,
           .widening = widening::strided,
           .width = 4,
           .group = 256,
           .flat = true,
           .disjoint = true});
    const auto add_halves = [](_1D r, array<const half> a, array<const half> b, array<half> c) { c[r] = a[r] + b[r]; };
    write("halves_gpu", quote("add", add_halves), nvidia,
          {.surplus = surplus::skipped, .widening = widening::packed, .width = 4, .group = 256, .disjoint = true});
    write("add_cpu", addition, {},
          {.surplus = surplus::skipped, .widening = widening::blocked, .width = 4096, .group = 1, .disjoint = true});
    write("sum_nvidia", summation, nvidia);
    write("philox_nvidia", quote("estimate_pi", {"seed", "total"}, estimate_pi), nvidia);
    write("triples_nvidia", quote("triples", {"out"}, triples), nvidia);
    write("gather_checked", quote("gather", {"indices", "in", "out"}, gather), {},
          {.surplus = surplus::skipped, .checked = true});
    return written ? 0 : 1;
}
