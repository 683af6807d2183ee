// Array expressions beside torch.compile and jax.jit on a GPU, and NumPy on a CPU. peers/arrays.py times those, with
// the Python that QUOTH_PYTHON names.
#include "array_programs.hpp"
#include "bench.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdio>
#include <numeric>
#include <sstream>

using namespace quoth;

namespace {

struct peer_result {
    std::string name;
    double seconds = 0;
    std::vector<float> samples;
};

std::string setting(const char* name, const char* otherwise) {
    const char* given = std::getenv(name);
    return given != nullptr ? given : otherwise;
}

std::vector<peer_result> time_peers(const std::vector<bench::array_program>& programs) {
    std::string lines;
    for (const bench::array_program& each : programs) {
        lines += each.name;
        for (const std::vector<int>& shape : each.shapes) lines += fmt::format(" {}", fmt::join(shape, ","));
        lines += '\n';
    }
    const std::string command = fmt::format("printf '{}' | '{}' '{}' {}", lines, setting("QUOTH_PYTHON", QUOTH_PYTHON),
                                            QUOTH_ARRAY_PEERS, bench::on_gpu() ? "gpu" : "cpu");
    const std::unique_ptr<FILE, int (*)(FILE*)> script(popen(command.c_str(), "r"), pclose);
    std::vector<peer_result> all;
    for (std::array<char, 4096> line{}; script && std::fgets(line.data(), line.size(), script.get()) != nullptr;) {
        std::istringstream words(line.data());
        peer_result& next = all.emplace_back();
        words >> next.name >> next.seconds;
        for (float sample = 0; words >> sample;) next.samples.push_back(sample);
    }
    if (all.size() != programs.size())
        throw std::runtime_error("the peers did not run: set QUOTH_PYTHON to one that has them");
    return all;
}

buffer<float> noise(std::size_t count, std::uint32_t salt) {
    const auto x = (iota<std::uint32_t>(bench::shared_provider(), count) + 7919 * salt) * 1540483477U;
    return cast<float>((x ^ x >> 15) * 668265263U >> 8) * 0x1p-24F;
}

bool agrees(const expression<float>& result, const std::vector<float>& samples) {
    const std::size_t last = samples.size() - 1;
    const auto at = iota<std::size_t>(bench::shared_provider(), samples.size()) * (result.size() - 1) / last;
    const auto wanted = bench::shared_provider().upload(samples);
    return all(abs(take(result, at) - wanted) <= 1e-4F * amax(abs(wanted))).value();
}

/// The geometric mean of the ratios.
double compare_programs(const std::vector<bench::array_program>& programs) {
    const provider& p = bench::shared_provider();
    const std::vector<peer_result> peers = time_peers(programs);
    const int calls = bench::on_gpu() ? 40 : 1;
    double logs = 0;
    for (std::size_t i = 0; i < programs.size(); ++i) {
        const bench::array_program& program = programs[i];
        std::vector<buffer<float>> inputs;
        inputs.reserve(program.shapes.size());
        for (const std::vector<int>& each : program.shapes)
            inputs.push_back(noise(std::accumulate(each.begin(), each.end(), std::size_t{1}, std::multiplies{}),
                                   static_cast<std::uint32_t>(inputs.size())));
        const auto in_a_row = [&] {
            for (int call = 0; call < calls; ++call) program.run(inputs);
            p.finish();
        };
        const double seconds = bench::time_in_turns({{"Quoth", in_a_row}})[0] / calls;
        bench::report(fmt::format("{}, {}", program.name, fmt::join(program.shapes[0], " x ")), seconds, peers[i].name,
                      peers[i].seconds, program.goal, agrees(program.run(inputs), peers[i].samples));
        logs += std::log(seconds / peers[i].seconds);
    }
    return std::exp(logs / static_cast<double>(programs.size()));
}

const bench::benchmark headline("arrays: headline",
                                [] { compare_programs(bench::headline_programs(bench::on_gpu())); });

const bench::benchmark seeded("arrays: seeded", [] {
    if (!bench::on_gpu()) return;
    const std::string seed = setting("QUOTH_SEED", "1");
    const double mean = compare_programs(bench::seeded_programs(std::stoull(seed)));
    bench::remark("geometric mean, seed " + seed, fmt::format("{:.3f}, for a goal of 0.95", mean));
});

const bench::benchmark gradients("derivatives: array programs", [] {
    if (bench::on_gpu()) compare_programs(bench::gradient_programs());
});

const bench::benchmark plain_gpu("without: softmax", [] {
    const device& on = bench::shared_provider().device();
    if (!bench::on_gpu() || on.groups_progress) return;
    bench::array_program softmax = bench::headline_programs(true).at(1);
    softmax.goal = on.subgroup_size > 1 ? 1.1 : 1.15;
    compare_programs({softmax});
});

const bench::benchmark small("arrays: small", [] {
    const provider& p = bench::shared_provider();
    const auto add =
        p.compile(quote([](_1D r, array<const float> a, array<const float> b, array<float> c) { c[r] = a[r] + b[r]; }));
    const auto a = p.filled(1.0F, 1000), b = p.filled(2.0F, 1000), c = p.zeros<float>(1000), d = p.zeros<float>(1000);
    const auto thousand = [&](auto step) {
        return [&p, step] {
            for (int i = 0; i < 1000; ++i) step();
            p.finish();
        };
    };
    bench::compare("1,000 times c = a + b, of 1,000", {"Quoth", thousand([&] { c = a + b; })},
                   {"kernel(range, a, b, c)", thousand([&] { add.kernel(_1D(1000), a, b, d); })}, 1.5,
                   [&] { return c.to_host() == std::vector(1000, 3.0F); });
});

}  // namespace
