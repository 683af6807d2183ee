// One device for each MPI rank. Link with quoth::mpi.
#pragma once

#include <quoth/quoth.hpp>

#include <mpi.h>

#include <cstring>
#include <exception>
#include <functional>

namespace quoth {
namespace detail {

class mpi_session;

/// A buffer or a region of one.
template <class X>
concept device_elements = requires(const X& x) {
    x.erased_region();
    x.to_host();
};

template <class X>
using device_element_t = typename decltype(std::declval<const X&>().to_host())::value_type;

template <class Derived, class T>
std::is_const<T> read_only_elements(const transfers<Derived, T>&);

}  // namespace detail

/// Several devices, on one machine or many: one for each MPI rank.
namespace mpi {

/// The neighbour of a rank at an edge, for `world::exchange`. `MPI_PROC_NULL` means the same.
inline constexpr int nobody = -1;

/// This process's place in the job. Every rank makes one, and uses it from one thread at a time.
///
/// No rank is left waiting for one that has failed. The job ends if an exception destroys a world or is not caught, if
/// a rank exits with a failure, or if it leaves while another waits for it in one of these calls.
class world {
    using location = detail::location;

public:
    /// Starts MPI unless it is running, in which case finalizing it stays the caller's job, and takes a device.
    world(int& argc, char**& argv, location where = location::current());
    /// The same, for a caller without `main`'s arguments.
    explicit world(location where = location::current());
    world(const world&) = delete;             ///< It cannot be copied.
    world& operator=(const world&) = delete;  ///< It cannot be assigned.
    /// Leaves the job; or, if an exception destroys it, ends the job for all ranks.
    ~world();

    [[nodiscard]] int rank() const;        ///< From 0.
    [[nodiscard]] int size() const;        ///< The number of ranks.
    [[nodiscard]] int local_rank() const;  ///< Among the ranks of this node.
    [[nodiscard]] MPI_Comm comm() const;   ///< For the caller's own messages, which never meet Quoth's.
    [[nodiscard]] double time() const;     ///< Seconds since the ranks made their worlds.
    /// On this rank's device. The ranks of a node take the devices that are like `default_device()` in turn.
    [[nodiscard]] const quoth::provider& provider() const { return provider_; }

    /// Waits for this rank's device, and then for all ranks.
    void barrier(location where = location::current()) const;
    /// Prints `message` with the rank, and ends the whole job with a failure.
    [[noreturn]] void abort(std::string_view message) const;

    /// Sends one buffer or region to the rank `to`, and fills another, which may be the same, from the rank `from`.
    /// Either rank may be `nobody`. It follows the work of the default queue, and waits.
    template <detail::device_elements Sent, detail::device_elements Received>
    void exchange(const Sent& send, int to, const Received& receive, int from,
                  location where = location::current()) const {
        static_assert(std::is_same_v<detail::device_element_t<Sent>, detail::device_element_t<Received>>,
                      "exchange sends and receives elements of one type");
        static_assert(!decltype(detail::read_only_elements(receive))::value, "a buffer<const T> is read-only");
        exchange_regions(send.erased_region(), to, receive.erased_region(), from, where);
    }

    /// Combines a host value from each rank, in the order of the ranks, so that all get the very same result.
    template <class T, class Op = std::plus<>>
    [[nodiscard]] T all_reduce(const T& value, Op op = {}) const {
        static_assert(std::is_trivially_copyable_v<T>,
                      "all_reduce takes a plain host value: reduce a buffer on its device first");
        const std::vector<std::byte> all = all_gather(&value, sizeof(T));
        T total = value, next = value;
        std::memcpy(&total, all.data(), sizeof(T));
        for (std::size_t at = sizeof(T); at < all.size(); at += sizeof(T)) {
            std::memcpy(&next, &all[at], sizeof(T));
            total = op(total, next);
        }
        return total;
    }

    /// On rank 0, the elements of each rank's buffer or region in turn; their sizes may differ. Elsewhere, nothing.
    template <detail::device_elements Part>
    [[nodiscard]] auto gather(const Part& part, location where = location::current()) const {
        using T = detail::device_element_t<Part>;
        const std::vector<std::byte> bytes = gather_bytes(part.erased_region(), where);
        std::vector<std::conditional_t<std::is_same_v<T, bool>, unsigned char, T>> all(bytes.size() / sizeof(T));
        if (!all.empty()) std::memcpy(static_cast<void*>(all.data()), bytes.data(), all.size() * sizeof(T));
        if constexpr (std::is_same_v<T, bool>)
            return std::vector<bool>(all.begin(), all.end());
        else
            return all;
    }

private:
    void exchange_regions(const detail::any_region& send, int to, const detail::any_region& receive, int from,
                          location where) const;
    [[nodiscard]] std::vector<std::byte> all_gather(const void* value, std::size_t bytes) const;
    [[nodiscard]] std::vector<std::byte> gather_bytes(const detail::any_region& part, location where) const;

    std::shared_ptr<detail::mpi_session> session_;
    quoth::provider provider_;
    int exceptions_ = std::uncaught_exceptions();
};

}  // namespace mpi
}  // namespace quoth
