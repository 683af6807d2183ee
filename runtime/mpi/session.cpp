#include "runtime/mpi/session.hpp"

#include "runtime/mpi/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace quoth::detail {
namespace {

constexpr int data_tag = 0, farewell_tag = 1;
/// MPI counts in `int`, so a message goes in pieces. The last is shorter than this, if need be empty.
constexpr std::size_t piece = std::size_t{1} << 26;

}  // namespace

mpi_session::mpi_session() {
    MPI_Comm_dup(MPI_COMM_WORLD, &comm_);
    MPI_Comm_set_errhandler(comm_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(comm_, &rank);
    MPI_Comm_size(comm_, &size);
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm_split_type(comm_, MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL, &node);
    MPI_Comm_rank(node, &local_rank);
    MPI_Comm_free(&node);
    with_.resize(static_cast<std::size_t>(size));
    started = MPI_Wtime();
}

void mpi_session::barrier() {
    ++collectives_;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(comm_, &request);
    wait(request);
}

std::vector<std::byte> mpi_session::all_gather(std::span<const std::byte> value) {
    ++collectives_;
    std::vector<std::byte> all(value.size() * with_.size());
    const auto count = static_cast<int>(value.size());
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallgather(value.data(), count, MPI_BYTE, all.data(), count, MPI_BYTE, comm_, &request);
    wait(request);
    return all;
}

void mpi_session::start_send(std::span<const std::byte> bytes, int to) {
    ++with_.at(static_cast<std::size_t>(to)).sent;
    for (std::size_t at = 0; at <= bytes.size(); at += piece)
        MPI_Isend(bytes.data() + at, static_cast<int>(std::min(piece, bytes.size() - at)), MPI_BYTE, to, data_tag,
                  comm_, &sends_.emplace_back());
}

void mpi_session::finish_sends() {
    for (MPI_Request& each : sends_) wait(each);
    sends_.clear();
}

void mpi_session::receive(std::vector<std::byte>& bytes, int from) {
    ++with_.at(static_cast<std::size_t>(from)).received;
    for (int count = piece; count == piece;) {
        MPI_Status status{};
        for (int arrived = 0; MPI_Iprobe(from, data_tag, comm_, &arrived, &status), arrived == 0;) watch_for_leavers();
        MPI_Get_count(&status, MPI_BYTE, &count);
        const std::size_t at = bytes.size();
        bytes.resize(at + static_cast<std::size_t>(count));
        MPI_Recv(bytes.data() + at, count, MPI_BYTE, from, data_tag, comm_, MPI_STATUS_IGNORE);
    }
}

void mpi_session::wait(MPI_Request& request) {
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), done == 0;) watch_for_leavers();
}

void mpi_session::watch_for_leavers() {
    int arrived = 0;
    MPI_Status status{};
    MPI_Iprobe(MPI_ANY_SOURCE, farewell_tag, comm_, &arrived, &status);
    if (arrived != 0) hear_farewell(status.MPI_SOURCE);
    for (const auto& [other, theirs] : leavers_) {
        const progress& ours = with_.at(static_cast<std::size_t>(other));
        if (theirs.collectives < collectives_ || theirs.sent < ours.received || theirs.received < ours.sent)
            end_job(fmt::format("rank {} has left, but this one still waits for it.\n"
                                "See what that rank printed; if it did not fail, make the same calls on all ranks.",
                                other));
    }
}

void mpi_session::hear_farewell(int from) {
    MPI_Recv(&leavers_[from], sizeof(progress), MPI_BYTE, from, farewell_tag, comm_, MPI_STATUS_IGNORE);
}

void mpi_session::leave() {
    if (std::exchange(left_, true)) return;
    for (int other = 0; other < size; ++other) {
        progress& ours = with_.at(static_cast<std::size_t>(other));
        ours.collectives = collectives_;
        if (other != rank) MPI_Isend(&ours, sizeof ours, MPI_BYTE, other, farewell_tag, comm_, &sends_.emplace_back());
    }
}

void mpi_session::close() {
    leave();
    for (int other = 0; other < size; ++other)
        if (other != rank && !leavers_.contains(other)) hear_farewell(other);
    MPI_Waitall(static_cast<int>(sends_.size()), sends_.data(), MPI_STATUSES_IGNORE);
    MPI_Comm_free(&comm_);
}

}  // namespace quoth::detail
