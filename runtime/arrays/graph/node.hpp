// The graph of an array expression. A node's type, shape and provider never change. All else is guarded by the
// provider's `graph_lock`: once a node is computed it becomes `stored`, and lets go of its inputs.
#pragma once

#include "runtime/arrays/graph/layout.hpp"
#include "runtime/device/state.hpp"

#include <quoth/dsl/detail/recorded_function.hpp>

#include <boost/container/small_vector.hpp>

#include <variant>

namespace quoth::detail::arrays {

template <class T>
using few = boost::container::small_vector<T, 3>;

struct stored {
    any_strided at;
    /// For all of an array that a function takes as one argument: its bounds. The node then has rank 0.
    std::shared_ptr<const detail::shape> as_whole{};
};

/// The same host value at every position.
struct host_number {
    std::string bytes;
};

/// Each element is its own index.
struct counting {};

/// A function of each element of the inputs, which are broadcast.
struct mapping {
    enum class form : std::uint8_t { operation, conversion, member, choice, fixed, power, recorded };
    form is;
    ir::op operation = ir::op::constant;
    std::size_t member = 0;  ///< In bytes.
    const void* object = nullptr;
    decltype(any_function::call) call = nullptr;
    std::shared_ptr<const recorded_function> recorded{};
    bool is_derived = false;  ///< The library has recorded it, for a gradient.
};

/// Slices and transposes: the input's index d is `start[d]`, plus `step[d]` times the index `from[d]`, if that is one.
struct selection {
    static constexpr std::int64_t no_axis = -1;
    dims from, start, step;
};

struct reshaping {};

struct shifting {
    std::size_t axis;
    std::int64_t by;
    edge beyond;
};

/// The second input holds the indices.
struct taking {
    std::size_t axis;
};

/// Two inputs, one after the other.
struct joining {
    std::size_t axis;
};

/// A long reduction is split in two: one that leaves a state for each `chunk` of the axis, along a new first dimension,
/// and one that combines those.
struct reducing {
    reduction what;
    std::optional<std::size_t> axis;  ///< All of them, if there is none.
    ir::type_ref state;
    std::int64_t count;      ///< Of the elements behind each result.
    std::int64_t chunk = 0;  ///< Not 0 if it leaves states.
    bool takes_states = false;
};

/// A reduction of no elements.
struct nothing_reduced {
    reduction what;
    ir::type_ref state;
};

/// What one of the algorithms computes, so that it is never fused into its consumer.
struct delegated {
    enum class work : std::uint8_t { product, sparse_product, running_sum, fft, ifft, rfft, irfft };
    work is;
    std::size_t axis = 0;  ///< Of a running sum or a transform.
    algorithms::any_sparse left_factor{};
};

using payload = std::variant<stored, host_number, counting, mapping, selection, reshaping, shifting, taking, joining,
                             reducing, nothing_reduced, delegated>;

struct node {
    ir::type_ref type;
    dims shape;
    std::shared_ptr<provider_state> owner;  ///< Null for a host number.
    location where;

    payload is;
    few<any_expression> inputs{};
    boost::container::small_vector<std::weak_ptr<node>, 2> users{};  ///< Some may have been computed since.
    int weight = 1;                                                  ///< No less than `weight_of` it.
    std::int64_t widest = 1;                                         ///< The elements of its largest leaf.
    std::size_t mark = 0;                                            ///< For whatever walks the graph.

    [[nodiscard]] std::int64_t size() const { return shape.product(); }
    [[nodiscard]] const any_strided* memory() const {
        const stored* held = std::get_if<stored>(&is);
        return held != nullptr ? &held->at : nullptr;
    }
    /// Whether it has far more elements than its leaves, as the distances between all pairs of points have.
    [[nodiscard]] bool is_outer_product() const { return size() > widest; }
};

using graph_guard = std::unique_lock<std::recursive_mutex>;

/// Enters the node among the users of its inputs. The caller has the lock.
any_expression linked(node made);

/// About how many operations a kernel needs for one element: each node counts once for each place that it is read at.
/// It stops counting past `enough`.
int weight_of(const node& root, int enough);

/// Adds to a list that forgets what `is_stale` whenever it would have to grow.
template <class List, class Stale>
void append_pruned(List& list, const any_expression& added, const Stale& is_stale) {
    if (list.size() == list.capacity()) {
        list.erase(std::remove_if(list.begin(), list.end(), is_stale), list.end());
        list.reserve(2 * list.size());
    }
    list.emplace_back(added);
}

/// The nodes that have `input` among their inputs.
std::vector<any_expression> users_of(const node& input);

const char* name_of(reduction what);
/// The type of what a reduction of `count` elements carries along.
ir::type_ref state_type(reduction what, ir::type_ref element, std::int64_t count);

/// Appends bytes that are equal only for functions that do the same.
void append_identity(std::string& key, const mapping& f);

template <class... Plain>
void append_bytes(std::string& key, const Plain&... values) {
    (key.append(reinterpret_cast<const char*>(&values), sizeof(Plain)), ...);  // NOLINT(*-sizeof-expression)
}

/// Kernels count in `int` while all sizes are below this.
inline constexpr std::int64_t narrow_limit = std::int64_t{1} << 30;

}  // namespace quoth::detail::arrays
