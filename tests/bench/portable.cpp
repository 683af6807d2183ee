// Beside the OpenCL libraries that people use today, on the same device, context and data.
#include "peers/opencl_libraries.hpp"
#include "twins.hpp"

#include <quoth/algorithm.hpp>
#include <quoth/opencl.hpp>

#include <fmt/format.h>

#include <cmath>

namespace {

using namespace quoth;
using namespace bench;

cl_command_queue queue_handle() { return opencl::native(shared_provider().queue())(); }
double cpu_goal(double goal) { return on_gpu() ? no_goal : goal; }

template <class T, int Rank>
cl_mem handle(const buffer<T, Rank>& whole) {
    return opencl::native(whole)();
}

/// One piece of work for Quoth, Boost.Compute and `peer()`.
struct contest {
    const char* work;
    std::size_t bytes_per_element;  ///< The least that must pass through memory.
    double goal;                    ///< Beside Boost.Compute on a CPU, at the largest size.
    contender ours, compute, other;
    std::function<bool()> correct;
};

void hold(const contest& among, std::size_t n, bool largest, double bytes_per_second) {
    const std::vector<double> seconds = time_in_turns({among.other, among.compute, among.ours});
    const bool correct = among.correct();
    const std::string work = sized(among.work, n);
    report(work, seconds[2], "Boost.Compute", seconds[1], largest ? cpu_goal(among.goal) : no_goal, correct);
    const bool is_sort = among.ours.restore != nullptr;
    report(work, seconds[2], among.other.name, seconds[0], largest && is_sort ? cpu_goal(0.2) : no_goal, correct);
    if (on_gpu())
        report(work, seconds[2], "memory's limit", static_cast<double>(n * among.bytes_per_element) / bytes_per_second,
               no_goal, correct);
}

void compare_at(std::size_t n, bool largest, double bytes_per_second) {
    const provider& p = shared_provider();
    const twin<float>&a = fractions(0), &b = fractions(1), sums(n);
    const twin<word>&in = words(), out(n);
    const auto x = a.ours.slice(0, n), y = b.ours.slice(0, n), their_sums = p.alloc<float>(n);
    const auto keys = in.ours.slice(0, n), their_out = p.alloc<word>(n);
    const boost_compute compute(queue_handle());
    const auto add = p.compile(quote([](_1D r, array<const float> l, array<const float> m, array<float> sum) {
                          sum[r] = l[r] + m[r];
                      })).kernel.bind(_1D(n), x, y, sums.ours);
    const auto all_agree = [&](std::size_t count) {
        return out.agree(count) && std::ranges::equal(their_out.slice(0, count).to_host(), out.our_result(count));
    };
    std::array<float, 3> totals{};
    std::array<std::size_t, 3> kept{};
    const std::vector<contest> contests{
        {"add", 12, no_goal, for_quoth(add),
         for_quoth([&] { compute.add(handle(a.ours), handle(b.ours), handle(their_sums), n); }),
         for_peer("CUB", [&] { peer().add(a.theirs, b.theirs, sums.theirs, n); }),
         [&] { return sums.agree() && their_sums.to_host() == sums.ours.to_host(); }},
        {"reduce",
         4,
         0.33,
         {"Quoth", [&] { totals[0] = reduce(x, 0.0F); }},
         {"Boost.Compute", [&] { totals[1] = compute.sum(handle(a.ours), n); }},
         for_peer("CUB", [&] { totals[2] = peer().sum(a.theirs, n); }),
         // Boost.Compute's long chains of additions lose much more.
         [&] { return std::abs(totals[0] / totals[2] - 1) < 1e-5 && std::abs(totals[1] / totals[2] - 1) < 0.1; }},
        {"inclusive_scan", 8, 0.75, for_quoth([&] { inclusive_scan(keys, out.ours); }),
         for_quoth([&] { compute.scan(handle(in.ours), handle(their_out), n); }),
         for_peer("CUB", [&] { peer().scan(in.theirs, out.theirs, n, false); }), [&] { return all_agree(n); }},
        {"copy_if", 6, 0.75, for_quoth([&] { kept[0] = copy_if(keys, out.ours, [](auto k) { return k & 1U; }); }),
         for_quoth([&] { kept[1] = compute.copy_odd(handle(in.ours), handle(their_out), n); }),
         for_peer("CUB", [&] { kept[2] = peer().copy_odd(in.theirs, out.theirs, n); }),
         [&] { return kept[0] == kept[1] && kept[0] == kept[2] && all_agree(kept[0]); }},
        {"sort",
         8,
         0.2,
         for_quoth([&] { sort(out.ours); }, [&] { copy(keys, out.ours); }),
         for_quoth([&] { compute.sort(handle(their_out), n); }, [&] { copy(keys, their_out); }),
         {beside_nvidia() ? "CUB" : "std::sort", [&] { peer().sort(in.theirs, out.theirs, n); },
          [&] { peer().copy(in.theirs, out.theirs, 4 * n); }},
         [&] { return all_agree(n); }}};
    for (const contest& each : contests) hold(each, n, largest, bytes_per_second);
}

const benchmark beside_compute("portable: Boost.Compute", [] {
    const std::size_t n = elements();
    const twin<word> target(n);
    const double copying = time_in_turns({for_quoth([&] { copy(words().ours.slice(0, n), target.ours); })})[0];
    for (int bits = on_gpu() ? 16 : 24; bits <= 24; bits += 4)
        compare_at(std::size_t{1} << bits, bits == 24, 8 * static_cast<double>(n) / copying);
});

template <class T>
bool nearly_equal(const buffer<T, 2>& a, const buffer<T, 2>& b) {
    return std::ranges::equal(a.to_host(), b.to_host(),
                              [](T x, T y) { return std::abs(x - y) < 1e-3F + 1e-5F * std::abs(y); });
}

const benchmark beside_clblast("portable: CLBlast", [] {
    if (!has_clblast) return remark("matmul, side 1,024", "CLBlast is not installed");
    const std::size_t side = 1024;
    const auto a = shared_provider().alloc<float>(side, side), b = shared_provider().alloc<float>(side, side),
               ours = shared_provider().zeros<float>(side, side), theirs = shared_provider().zeros<float>(side, side);
    random_normal(a, 1), random_normal(b, 2);
    const auto multiply = [&] { clblast_multiply(queue_handle(), handle(a), handle(b), handle(theirs), side); };
    compare("matmul, side 1,024", for_quoth([&] { matmul(a, b, ours); }), {"CLBlast", for_quoth(multiply).run},
            cpu_goal(0.5), [&] { return nearly_equal(ours, theirs); });
});

const benchmark beside_clfft("portable: clFFT", [] {
    if (!has_clfft) return remark("fft, 4,096 x 1,024", "clFFT is not installed");
    using complex = std::complex<float>;
    const std::size_t rows = 4096, length = 1024, n = rows * length;
    const auto in = shared_provider().alloc<complex>(rows, length),
               ours = shared_provider().zeros<complex>(rows, length),
               theirs = shared_provider().zeros<complex>(rows, length);
    copy(mapped([](auto re, auto im) { return make<complex>(re, im); }, fractions(0).ours.slice(0, n),
                fractions(1).ours.slice(0, n)),
         in);
    const auto transform_rows = clfft_plan(queue_handle(), handle(in), handle(theirs), rows, length);
    compare("fft, 4,096 x 1,024", for_quoth([&] { fft(in, ours); }), {"clFFT", for_quoth(transform_rows).run},
            cpu_goal(1), [&] { return nearly_equal(ours, theirs); });
});

}  // namespace
