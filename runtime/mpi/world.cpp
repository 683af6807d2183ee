#include "runtime/device/state.hpp"
#include "runtime/mpi/job.hpp"

#include <quoth/mpi.hpp>

#include <fmt/format.h>

namespace quoth::mpi {
namespace {

using detail::any_region;

// The other ranks have a device and are about to wait for this one, so a failure here cannot be left to the caller.
provider provider_for(int local_rank, detail::location where) try {
    const device best = detail::choose_default_device(where);
    std::vector<device> alike = detail::devices_named(detail::environment("QUOTH_DEVICE"));
    std::erase_if(alike, [&](const device& each) { return each.platform != best.platform || each.type != best.type; });
    provider made(alike.at(static_cast<std::size_t>(local_rank) % alike.size()), where);
    detail::note_fallback(*made.state());
    return made;
} catch (const error& e) {
    detail::end_job(e.what());
}

std::vector<std::byte> bytes_of(const any_region& elements, detail::location where) {
    std::vector<std::byte> bytes(elements.shape.size() * elements.whole.element_size);
    elements.read({bytes.data(), elements.shape.size()}, nullptr, where);
    return bytes;
}

bool is_somebody(int rank, int size, detail::location where) {
    if (rank == nobody || rank == MPI_PROC_NULL) return false;
    if (rank < 0 || rank >= size)
        detail::fail(detail::failure::argument, fmt::format("there is no rank {} in a job of {}", rank, size), where,
                     "Ranks count from 0. At an edge, pass mpi::nobody.");
    return true;
}

}  // namespace

world::world(int& argc, char**& argv, location where)
    : session_(detail::join_job(&argc, &argv, where)), provider_(provider_for(session_->local_rank, where)) {}

world::world(location where)
    : session_(detail::join_job(nullptr, nullptr, where)), provider_(provider_for(session_->local_rank, where)) {}

world::~world() {
    if (std::uncaught_exceptions() > exceptions_ && size() > 1)
        detail::doom_job();
    else
        detail::leave_job(*session_);
}

int world::rank() const { return session_->rank; }

int world::size() const { return session_->size; }

int world::local_rank() const { return session_->local_rank; }

MPI_Comm world::comm() const { return MPI_COMM_WORLD; }

double world::time() const { return MPI_Wtime() - session_->started; }

void world::barrier(location where) const {
    provider_.finish(where);
    session_->barrier();
}

void world::abort(std::string_view message) const { detail::end_job(message); }

void world::exchange_regions(const any_region& send, int to, const any_region& receive, int from,
                             location where) const {
    const bool sends = is_somebody(to, size(), where), receives = is_somebody(from, size(), where);
    std::vector<std::byte> outgoing, incoming;
    if (sends) session_->start_send(outgoing = bytes_of(send, where), to);
    if (receives) session_->receive(incoming, from);
    session_->finish_sends();
    if (!receives) return;
    const std::size_t count = receive.shape.size();
    if (incoming.size() != count * receive.whole.element_size)
        detail::fail(detail::failure::argument,
                     fmt::format("rank {} sends {} elements, but rank {} expects {}", from,
                                 incoming.size() / receive.whole.element_size, rank(), count),
                     where, "Give both ends of an exchange the same size.");
    receive.write({incoming.data(), count}, nullptr, where);
}

std::vector<std::byte> world::all_gather(const void* value, std::size_t bytes) const {
    return session_->all_gather({static_cast<const std::byte*>(value), bytes});
}

std::vector<std::byte> world::gather_bytes(const any_region& part, location where) const {
    std::vector<std::byte> bytes = bytes_of(part, where);
    if (rank() != 0) {
        session_->start_send(bytes, 0);
        session_->finish_sends();
        return {};
    }
    for (int other = 1; other < size(); ++other) session_->receive(bytes, other);
    return bytes;
}

}  // namespace quoth::mpi
