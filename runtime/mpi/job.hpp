// Starting MPI, and ending the job: well, or for all ranks at once.
#pragma once

#include "runtime/mpi/session.hpp"

#include <quoth/ir/error.hpp>

#include <memory>

namespace quoth::detail {

/// Starts MPI unless it is running.
std::shared_ptr<mpi_session> join_job(int* argc, char*** argv, location where);
/// For a world that ends well.
void leave_job(mpi_session& session);
/// For a world that an exception destroys. Only its handler can see the message, so the job ends a little later.
void doom_job();
/// Prints `message` with the rank, and ends all ranks.
[[noreturn]] void end_job(std::string_view message, int status = 1);

}  // namespace quoth::detail
