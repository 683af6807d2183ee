// Random programs in which the items of a group work together, as plain trees. All values are unsigned, so that every
// operation is defined. `run_model` runs one on the host, and `trace` writes it in Quoth.
#pragma once

#include "support.hpp"

namespace cooperation {

using word = std::uint32_t;
using words = std::vector<word>;

/// What a group shares: each has a cell for each item. A program starts with no tile written.
enum shared_array : std::size_t { first_tile, second_tile, global_row, shared_arrays };
/// The cells of an item's private array, and the inputs of a group.
inline constexpr word private_cells = 4, inputs = 4;
/// No loop goes round more often.
inline constexpr word most_rounds = 3;

enum class kind {
    // Expressions. Children are evaluated in order.
    constant,
    item,
    argument,  ///< The kernel's, and the same for all groups.
    input,     ///< Number `slot` of the group's.
    local,     ///< Variable or value number `slot`.
    own_cell,  ///< Child: an index into the private array.
    load,      ///< From shared array `slot`. Child: an index, modulo the items.
    add,
    multiply,
    xor_,
    less,
    bit,   ///< Number `constant` of the child.
    cond,  ///< Children: a test and two sides, of which one is evaluated.
    call,  ///< Of a device function. Children: an argument, the body, the result. See `parameter_slot`.
    // These combine by `then`, where they combine.
    group_reduce,
    group_inclusive_scan,
    group_exclusive_scan,
    group_broadcast,  ///< From item `constant`, modulo the items.
    group_any,
    group_all,
    subgroup_reduce,
    subgroup_inclusive_scan,
    subgroup_shuffle,     ///< From the lane that has only those bits of this one's number that `constant` has.
    subgroup_shuffle_up,  ///< By `constant`.
    subgroup_ballot,
    // Statements.
    block,
    variable,   ///< Declares local `slot`. Child: its first value.
    snapshot,   ///< The same, immutable.
    assign,     ///< To variable `slot`.
    store_own,  ///< Children: an index into the private array, and a value.
    store,      ///< To shared array `slot`. Children: an index and a value. So have the atomics.
    atomic_add,
    atomic_max,
    emit,  ///< Mixes the child into the item's output.
    barrier,
    branch,  ///< Children: a condition and a block for each arm, then a block for `else` if there is one.
    loop,    ///< Counts in local `slot`, up to the first child modulo `most_rounds + 1`. The second is a block.
    while_,  ///< Children: a condition and a block.
    break_,
    continue_,
    return_,  ///< With the child, in a function.
};

struct node {
    kind is = kind::block;
    std::vector<node> children = {};
    std::size_t slot = 0;
    word constant = 0;
};

/// A call has the caller's variable `slot` by reference, under that number, and its argument in this local.
inline std::size_t parameter_slot(const node& call) { return call.constant; }

/// Associative, but not commutative: each word is a map x -> high * x + low of 16 bits, and this composes two.
template <class Word>
Word then(const Word& a, const Word& b) {
    return ((a >> 16U) * (b >> 16U)) << 16U | (((a & 0xffffU) * (b >> 16U) + b) & 0xffffU);
}

using engine = std::mt19937_64;

/// Its group operations are reached by whole groups, but it may have a race. It returns early only if it `may_return`.
node random_program(engine& random, bool may_return);

/// One group's view of a launch.
struct group_state {
    word argument = 0;
    std::array<word, inputs> input{};
    words row, output;  ///< A word for each item.
};

/// Thrown on a race, or on a read of what was never written.
struct not_defined {};

/// Runs the items in lockstep. It knows nothing of Quoth.
void run_model(const node& program, group_state& group, std::size_t subgroup_size);

/// The same view, in the kernel that is being quoted.
struct group_arrays {
    _2D range;
    word items;
    val<word> argument;
    array<const word> input;
    std::array<array<word>, shared_arrays> shared;
    array<word> output;
    val<word> place;  ///< How many groups' inputs, rows and outputs lie before this one's.
};

void trace(const node& program, const group_arrays& group);

}  // namespace cooperation
