#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <vector>

namespace quoth::detail {

/// Bytes between ranks, on a communicator of its own. A rank that leaves tells each other rank how far it came, so
/// that one which still needs it can end the job instead of waiting for ever.
class mpi_session {
public:
    /// All ranks make one together.
    mpi_session();
    mpi_session(const mpi_session&) = delete;
    mpi_session& operator=(const mpi_session&) = delete;

    int rank = 0, size = 1, local_rank = 0;
    double started = 0;

    void barrier();
    std::vector<std::byte> all_gather(std::span<const std::byte> value);
    /// `bytes` must stay as they are until `finish_sends`.
    void start_send(std::span<const std::byte> bytes, int to);
    void finish_sends();
    /// Appends the next message of the rank `from`, whatever its size.
    void receive(std::vector<std::byte>& bytes, int from);

    /// Tells the other ranks that this one makes no more calls. It does not wait.
    void leave();
    /// Leaves, waits until all ranks have, and frees the communicator.
    void close();

private:
    /// The calls that one rank has begun with another.
    struct progress {
        std::uint64_t collectives = 0, sent = 0, received = 0;
    };

    void wait(MPI_Request& request);
    void watch_for_leavers();
    void hear_farewell(int from);

    MPI_Comm comm_ = MPI_COMM_NULL;
    std::uint64_t collectives_ = 0;
    std::vector<progress> with_;
    std::map<int, progress> leavers_;
    std::vector<MPI_Request> sends_;
    bool left_ = false;
};

}  // namespace quoth::detail
