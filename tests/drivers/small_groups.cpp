// Kernels whose largest group is less than the device's, as on Mali. PoCL stands in for such a GPU.
#include "shim.hpp"
#include "workspace.hpp"

#include <quoth/algorithm.hpp>

namespace {

provider pocl_as_gpu() {
    shim::disguise(0, CL_DEVICE_TYPE, shim::bytes_of<cl_device_type>(CL_DEVICE_TYPE_GPU));
    return provider("Portable*");
}

ints scattered(std::size_t n) {
    ints values = counting(n);
    for (int& x : values) x = x * 7919 % 251;
    return values;
}

void check_streams(const provider& p) {
    const ints host = scattered(20'000);
    const auto in = p.upload(host), out = p.alloc<int>(host.size());
    const int total = std::accumulate(host.begin(), host.end(), 0);
    transform(in, out, [](auto x) { return x + 1; });
    CHECK(reduce(out, 0) == total + 20'000);
    CHECK(max_element(in) == static_cast<std::size_t>(std::ranges::max_element(host) - host.begin()));
    const auto is_zero = [](auto x) { return x == 0; };
    const auto zeros = static_cast<std::size_t>(std::ranges::count(host, 0));
    CHECK(count_if(in, is_zero) == zeros);
    CHECK(copy_if(in, out, is_zero) == zeros);
    histogram(in, out.slice(0, 251));
    CHECK(out.to_host()[0] == static_cast<int>(zeros));
    CHECK(reduce_by_key(p.zeros<int>(host.size()), in, p.alloc<int>(host.size()), out) == 1);
    CHECK(out.to_host()[0] == total);
    for (const int axis : {0, 1}) {
        const auto sums = p.alloc<int>(axis == 0 ? 100 : 200);
        reduce_axis(in.reshape(200, 100), sums, axis, 0);
        CHECK(reduce(sums, 0) == total);
    }
    inclusive_scan(in, in);
    CHECK(in.to_host().back() == total);
}

void check_sorts(const provider& p) {
    const ints host = scattered(20'000);
    ints order = counting(host.size());
    std::ranges::stable_sort(order, {}, [&](int i) { return host[static_cast<std::size_t>(i)]; });
    const auto by_digits = p.upload(counting(host.size())), by_merging = p.upload(counting(host.size()));
    sort_by_key(p.upload(host), by_digits);
    sort_by_key(p.upload(host), by_merging, [](auto a, auto b) { return a < b; });
    CHECK(by_digits.to_host() == order);
    CHECK(by_merging.to_host() == order);
}

void check_matrices(const provider& p) {
    const auto turned = p.alloc<int>(50, 70);
    transpose(p.upload(counting(3500), 70, 50), turned);
    CHECK(turned.to_host()[3 * 70 + 2] == 2 * 50 + 3);
    const auto product = p.alloc<float>(70, 30);
    matmul(p.filled(2.0F, 70, 50), p.filled(3.0F, 50, 30), product);
    CHECK(product.to_host() == floats(2100, 300));
    const auto drawn = p.alloc<float>(20'000);
    random_uniform(drawn, 1);
    CHECK(reduce(drawn, 0.0F) == doctest::Approx(10'000).epsilon(0.02));
}

void check_fft_in_place(const provider& p) {
    constexpr std::size_t length = 1 << 17;
    const auto points = p.filled(std::complex(1.0F), length);
    fft(points, points);
    const auto spectrum = points.to_host();
    CHECK(spectrum[0].real() == length);
    CHECK(std::all_of(spectrum.begin() + 1, spectrum.end(), [](auto z) { return std::abs(z) < 0.1F; }));
}

}  // namespace

TEST_CASE("a widened launch and every algorithm take a smaller group") {
    if (lacks_pocl()) return;
    const auto body = [] {
        const provider p = pocl_as_gpu();
        shim::limit_kernels([](const std::string&, int) { return 48; });
        const auto data = p.zeros<int>(1 << 20);
        const auto add = p.compile(increment()).kernel;
        add(auto_range, data);
        CHECK(has(add.source(), " first = "));
        CHECK(data.to_host() == ints(1 << 20, 1));
        refuses([&] { add(_1D(256, 64), data); }, {"more than the 48 items"});
        check_streams(p);
        check_sorts(p);
        check_matrices(p);
        check_fft_in_place(p);
    };
    CHECK(workspace().child({}, body).succeeded().empty());
}

TEST_CASE("an algorithm that works in place loses nothing if only a later kernel needs a smaller group") {
    if (lacks_pocl()) return;
    const auto body = [] {
        const provider p = pocl_as_gpu();
        shim::limit_kernels(
            [](const std::string& name, int) { return name == "merge_runs" || name == "sort_digit" ? 16 : 256; });
        check_sorts(p);
        // All passes have one name, and the last is the second to be built.
        shim::limit_kernels([](const std::string&, int earlier) { return earlier == 0 ? 256 : 128; });
        check_fft_in_place(p);
    };
    CHECK(workspace().child({}, body).succeeded().empty());
}
