#include "runtime/mpi/job.hpp"

#include <fmt/format.h>

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <thread>

namespace quoth::detail {
namespace {

/// How long the handler of an exception has to report it.
constexpr std::chrono::seconds grace(3);
constexpr std::string_view unwound = "an exception destroyed its quoth::mpi::world";

struct job_state {
    int rank = 0, size = 1;
    bool ours = false;  ///< Whether Quoth started MPI, and so finalizes it.
    std::atomic<bool> doomed = false;
    std::terminate_handler earlier_handler = nullptr;
    std::vector<std::shared_ptr<mpi_session>> to_close;
};

// Never destroyed: it is needed at exit.
job_state& job() {
    static auto* const state = new job_state;
    return *state;
}

bool is_finalized() {
    int finalized = 0;
    MPI_Finalized(&finalized);
    return finalized != 0;
}

void announce(std::string_view message) {
    std::cout.flush();
    std::fflush(nullptr);
    std::cerr << fmt::format("quoth: rank {} of {} ends the job: {}\n", job().rank, job().size, message);
}

[[noreturn]] void on_terminate() {
    try {
        if (const std::exception_ptr thrown = std::current_exception()) std::rethrow_exception(thrown);
    } catch (const std::exception& e) {
        announce(e.what());
    } catch (...) {
        announce("an exception was not caught");
    }
    // This may be any thread, so MPI is not called; the launcher ends the job when a rank dies.
    if (job().earlier_handler != nullptr) job().earlier_handler();
    std::abort();
}

// Finalizing waits for all ranks, so it is put off until the exit status shows that this one has not failed.
void at_exit(int status, void*) {
    if (is_finalized()) return;
    if (job().doomed) end_job(unwound, status != 0 ? status : 1);
    if (status != 0 && job().size > 1) end_job(fmt::format("it exits with status {}", status), status);
    for (const auto& each : job().to_close) each->close();
    if (job().ours) MPI_Finalize();
}

}  // namespace

std::shared_ptr<mpi_session> join_job(int* argc, char*** argv, location where) {
    if (is_finalized())
        fail(failure::argument, "a world is made after MPI_Finalize", where,
             "MPI cannot start twice: make it earlier.");
    int running = 0, threads = 0;
    MPI_Initialized(&running);
    if (running == 0) MPI_Init_thread(argc, argv, MPI_THREAD_SERIALIZED, &threads);
    [[maybe_unused]] static const int registered = [&] {
        job().ours = running == 0;
        MPI_Comm_rank(MPI_COMM_WORLD, &job().rank);
        MPI_Comm_size(MPI_COMM_WORLD, &job().size);
        job().earlier_handler = std::set_terminate(on_terminate);
#ifdef __GLIBC__
        return on_exit(at_exit, nullptr);
#else
        return std::atexit([] { at_exit(0, nullptr); });
#endif
    }();
    auto session = std::make_shared<mpi_session>();
    if (job().ours) job().to_close.push_back(session);
    return session;
}

void leave_job(mpi_session& session) {
    if (is_finalized()) return;
    if (job().ours)
        session.leave();
    else
        session.close();
}

void doom_job() {
    if (is_finalized() || job().doomed.exchange(true)) return;
    std::thread([] {
        std::this_thread::sleep_for(grace);
        announce(unwound);
        std::_Exit(1);
    }).detach();
}

void end_job(std::string_view message, int status) {
    announce(message);
    if (!is_finalized()) MPI_Abort(MPI_COMM_WORLD, status);
    std::_Exit(status);
}

}  // namespace quoth::detail
