#include "workspace.hpp"

#include <csignal>
#include <sstream>

namespace {

/// Runs several ranks on this machine, however few cores it has.
outcome mpirun(const workspace& w, int ranks, const words& command, words environment = {}) {
    for (const char* setting :
         {"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1", "OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,vader",
          "OMPI_MCA_oob_tcp_if_include=lo", "OMPI_MCA_plm=isolated", "OMPI_MCA_mpi_yield_when_idle=1"})
        environment.emplace_back(setting);
    words all{MPIRUN, "--oversubscribe", "--bind-to", "none", "-n", std::to_string(ranks)};
    all.insert(all.end(), command.begin(), command.end());
    return w.run(all, environment);
}

}  // namespace

#ifdef EXAMPLES
TEST_CASE("heat_mpi gives the host's grid with 1, 2 and 3 ranks") {
    constexpr std::size_t rows = 100, cols = 128, pitch = cols + 2;
    floats now((rows + 2) * pitch);
    std::fill_n(now.begin(), pitch, 100.0F);
    floats next = now;
    for (int step = 0; step < 400; ++step, now.swap(next))
        for (std::size_t at = pitch; at < (rows + 1) * pitch; ++at)
            if (at % pitch - 1 < cols)
                next[at] = 0.25F * (now[at - pitch] + now[at + pitch] + now[at - 1] + now[at + 1]);

    const workspace w;
    for (const int ranks : {1, 2, 3}) {
        const std::string file = std::to_string(ranks) + ".csv";
        says(mpirun(w, ranks, {EXAMPLES "/heat_mpi", file}).succeeded(), {std::to_string(ranks) + " ranks"});
        CHECK(w.read(file) == w.read("1.csv"));
    }
    std::string cells = w.read("1.csv");
    std::ranges::replace(cells, ',', ' ');
    std::istringstream in(cells);
    std::size_t count = 0;
    double worst = 0;
    for (double cell = 0; in >> cell; ++count)
        worst = std::max(worst, std::abs(cell - now.at((count / cols + 1) * pitch + count % cols + 1)));
    CHECK(count == rows * cols);
    CHECK(worst < 1e-5);
}
#endif

TEST_CASE("ranks exchange, reduce and gather") {
    for (const int ranks : {1, 3})
        says(mpirun(workspace(), ranks, {RANKS, "ring"}).succeeded(), {std::to_string(ranks) + " ranks agree"});
}

TEST_CASE("a program that starts MPI itself also ends it") {
    says(mpirun(workspace(), 2, {RANKS, "own"}).succeeded(), {"2 ranks agree"});
}

TEST_CASE("the ranks of a node take its devices in turn") {
    if (lacks_pocl()) return;
    says(mpirun(workspace(), 3, {RANKS, "devices"}, {"POCL_DEVICES=pthread pthread", "QUOTH_DEVICE=Portable*"})
             .succeeded(),
         {"rank 0 has device 0", "rank 1 has device 1", "rank 2 has device 0"});
}

TEST_CASE("a rank that fails ends the job with its message") {
    const workspace w;
    const auto ending = [&](const char* how) { return mpirun(w, 2, {RANKS, how}).failed(); };
    says(ending("abort"), {"rank 1 of 2 ends the job: out of cheese"});
    says(ending("caught"), {"slice of 9", "rank 1 of 2 ends the job"});
    says(ending("exit"), {"rank 1 of 2 ends the job: it exits with status 7"});
    says(ending("return"), {"rank 1 has left"});
    says(ending("mismatch"), {"rank 0 sends 4 elements, but rank 1 expects 3"});
    const outcome uncaught = mpirun(w, 2, {RANKS, "uncaught"});
    CHECK(uncaught.status == 128 + SIGABRT);
    says(uncaught.output, {"rank 1 of 2 ends the job: out of cheese"});
    says(mpirun(w, 2, {RANKS, "ring"}, {"QUOTH_DEVICE=Acme*"}).failed(), {"ends the job", "no device matches"});
}
