#include "trial.hpp"

#include <fmt/format.h>

#include <regex>

namespace bench {
namespace {

using namespace quoth;

template <class Real>
double relative_error(std::span<const std::byte> got, std::span<const std::byte> wanted) {
    const auto *x = reinterpret_cast<const Real*>(got.data()), *y = reinterpret_cast<const Real*>(wanted.data());
    double error = 0, size = 0;
    for (std::size_t i = 0; i < got.size() / sizeof(Real); ++i) {
        const auto a = static_cast<double>(x[i]), b = static_cast<double>(y[i]);
        error += (a - b) * (a - b);
        size += b * b;
    }
    return error == 0 ? 0 : std::sqrt(error / size);
}

bool agree(std::span<const std::byte> got, std::span<const std::byte> wanted, const checked_bytes& how) {
    switch (how.tolerance == 0 ? element::u8 : how.type) {
        case element::half: return relative_error<half>(got, wanted) <= how.tolerance;
        case element::real:
        case element::complex: return relative_error<float>(got, wanted) <= how.tolerance;
        case element::wide_real:
        case element::wide_complex: return relative_error<double>(got, wanted) <= how.tolerance * 1e-6;
        default: return std::memcmp(got.data(), wanted.data(), got.size()) == 0;
    }
}

/// The two sides draw different numbers, so only their mean and their power can be checked.
bool has_moments_of_distribution(const work& asked, std::span<const std::byte> got) {
    return reals::pick(asked.type, [&]<class Real>(Real) {
        double sum = 0, squares = 0;
        for (const double x : std::span(reinterpret_cast<const Real*>(got.data()), asked.n)) sum += x, squares += x * x;
        const bool is_normal = asked.what == task::random_normal;
        const auto n = static_cast<double>(asked.n);
        return std::max(std::abs(sum / n - (is_normal ? 0 : 0.5)), std::abs(squares / n - (is_normal ? 1 : 1.0 / 3))) <
               7 / std::sqrt(n);
    });
}

routes routes_for(const work& asked, const peer_arrays& at) {
    std::vector families{host_streams, host_sorts, host_matrices, host_random};
#if QUOTH_BENCH_NVIDIA
    if (beside_nvidia()) families = {nvidia_streams, nvidia_sorts, nvidia_matrices};
#endif
    for (const auto family : families)
        if (routes found = family(asked, at); !found.empty()) return found;
    throw std::runtime_error("no peer is installed for " + title_of(asked));
}

contender fastest_of(const routes& all, const call& restore) {
    std::vector<contender> each;
    for (const route& way : all) each.push_back({way.name, way.run, restore});
    const auto least_seconds = [](const contender& side) {
        return std::min({seconds_of(side), seconds_of(side), seconds_of(side)});
    };
    std::vector<double> seconds(each.size());
    if (each.size() > 1) std::ranges::transform(each, seconds.begin(), least_seconds);
    return each[static_cast<std::size_t>(std::ranges::min_element(seconds) - seconds.begin())];
}

}  // namespace

std::string title_of(const work& asked) {
    constexpr std::array tasks{"transform",
                               "reduce",
                               "max_element",
                               "count_if",
                               "find_if",
                               "inclusive_scan",
                               "copy_if",
                               "unique",
                               "partition",
                               "reduce_by_key",
                               "inclusive_scan_by_key",
                               "histogram",
                               "gather",
                               "scatter",
                               "lower_bound",
                               "merge",
                               "sort",
                               "sort_by_key",
                               "argsort",
                               "top_k",
                               "segmented_reduce",
                               "segmented_sort",
                               "sums of rows",
                               "sums of columns",
                               "transpose",
                               "matmul",
                               "sparse matmul",
                               "fft",
                               "rfft",
                               "random_uniform",
                               "random_normal"};
    constexpr std::array types{"bytes",   "words",  "long words",     "floats",         "doubles",
                               "structs", "halves", "complex floats", "complex doubles"};
    constexpr std::array patterns{"", ", sorted", ", constant", ", skewed"};
    std::vector<int> extents(asked.extents.begin(), asked.extents.end());
    if (asked.what != task::matmul) std::erase(extents, 1);
    std::string size = asked.n != 0 ? std::to_string(asked.n) : fmt::format("{}", fmt::join(extents, " x "));
    if (asked.other != 0) size += fmt::format(" and {}", asked.other);
    if (asked.batches != 1) size = fmt::format("{} of {}", asked.batches, size);
    return fmt::format("{}, {}, {}{}{}{}", tasks.at(static_cast<std::size_t>(asked.what)),
                       types.at(static_cast<std::size_t>(asked.type)), size,
                       patterns.at(static_cast<std::size_t>(asked.data)), asked.a_is_turned ? ", a transposed" : "",
                       asked.b_is_turned ? ", b transposed" : "");
}

bool is_wanted(const std::string& title) {
    const char* wanted = std::getenv("QUOTH_CASES");
    return wanted == nullptr || std::regex_search(title, std::regex(wanted));
}

outcome compare_work(const work& asked, bool beside_one_thread) {
    trial ours(asked);
    call run;
    for (const auto family : {our_streams, our_sorts, our_matrices})
        if (!run) run = family(ours);

    alignas(16) std::array<std::byte, 16> answer{};
    peer_arrays theirs{.segments = ours.segments, .answer = answer.data()};
    std::vector<std::shared_ptr<void>> memory;
    const auto download = [](const buffer<std::byte>& from) {
        const std::span<std::byte> host = staging(0, from.size());
        from.read(host);
        return host;
    };
    const auto mirror = [&](const buffer<std::byte>& of) {
        memory.push_back(peer().allocate(of.size()));
        peer().copy(download(of).data(), memory.back().get(), of.size());
        return memory.back().get();
    };
    for (std::size_t i = 0; i < ours.inputs.size(); ++i) theirs.inputs.at(i) = mirror(ours.inputs[i]);
    for (std::size_t i = 0; i < ours.outputs.size(); ++i) theirs.outputs.at(i) = mirror(ours.outputs[i].first);

    routes all = routes_for(asked, theirs);
    if (beside_one_thread && std::ranges::any_of(all, &route::is_on_one_thread))
        std::erase_if(all, std::not_fn(&route::is_on_one_thread));
    const call restore_ours = [&] {
        for (std::size_t i = 0; i < ours.copied; ++i) copy(ours.inputs[i].as<byte>(), ours.outputs[i].first.as<byte>());
    };
    const contender best = fastest_of(all, [&] {
        for (std::size_t i = 0; i < ours.copied; ++i)
            peer().copy(theirs.inputs.at(i), theirs.outputs.at(i), ours.inputs[i].size());
    });
    contender own = for_quoth(run, ours.copied != 0 ? restore_ours : call());
    seconds_of(own);
    if (ours.has_answered) own.run = run;
    const std::vector<double> seconds = time_in_turns({best, own}, brief_turns);

    bool is_right = agree(ours.answer, answer, ours.of_answer);
    for (std::size_t i = 0; i < ours.outputs.size(); ++i) {
        const std::span<const std::byte> got = download(ours.outputs[i].first);
        const std::span<std::byte> wanted = staging(1, got.size());
        peer().copy(theirs.outputs.at(i), wanted.data(), wanted.size());
        is_right = is_right && (ours.inputs.empty() ? has_moments_of_distribution(asked, got)
                                                    : agree(got, wanted, ours.outputs[i].second));
    }
    return {seconds[1], seconds[0], best.name, is_right};
}

}  // namespace bench
