#pragma once

#include <cstdint>

namespace quoth::detail::ir {

/// A node's index in its tree.
using id = std::int32_t;
inline constexpr id none = -1;

inline constexpr int max_rank = 7;

/// What a node does. "Detail", "number" and "memory" are fields of `node`.
enum class op : std::uint8_t {
    // Leaves, which cost nothing and never change.
    constant,     ///< A scalar whose bits are the number.
    zero,         ///< A vector or an aggregate of zeros.
    parameter,    ///< A value passed to the kernel or function.
    counter,      ///< A loop's variable, in its body.
    query,        ///< The `query` in detail, of dimension number.
    array_query,  ///< The `array_query` in detail, of memory and dimension number.
    array,        ///< Memory, as an argument of a call.

    // Places. `member` and `subscript` are places when their first operand is, and values otherwise.
    reference,  ///< A place passed to a function, in the `space` in detail.
    element,    ///< Of memory, by the `indexing` in detail.
    member,     ///< Part number of the operand.
    subscript,  ///< The part of the first operand that the second selects.

    // Values without effects.
    load,
    negate,
    bit_not,
    logical_not,
    add,
    subtract,
    multiply,
    divide,
    remainder,
    bit_and,
    bit_or,
    bit_xor,
    shift_left,
    shift_right,
    equal,
    not_equal,
    less,
    less_equal,
    greater,
    greater_equal,
    convert,      ///< As `static_cast`, lane by lane; a scalar fills a vector.
    saturate,     ///< Converts to integers, clamping.
    reinterpret,  ///< As `std::bit_cast`.
    compose,      ///< A vector or an aggregate from its parts.
    swizzle,      ///< The lanes that number lists, four bits each.
    vouch,        ///< The operand, which the user says is the same throughout the group.

    // Values that may have effects: see `node::effect`.
    intrinsic,  ///< A call of the OpenCL C function `name`. Places are passed by address.
    call,       ///< A call of function number.
    choose,     ///< The result of the first block if the operand holds, else that of the second.

    // Statements.
    variable,    ///< Declares a place, with the operand as its first value.
    declare,     ///< Declares memory, a private array: of zeros, unless number is set.
    named,       ///< Gives the operand the `name`. Dropped if unused.
    advance,     ///< Moves memory forward by the operand, a count of elements.
    store,       ///< Operands: place, value.
    branch,      ///< Blocks: a condition and a body for each arm, then a body for `else` if there is one.
    count_loop,  ///< Operands: first, last, step. Number: see `unroll_fully`.
    while_loop,  ///< Blocks: condition, body.
    break_,
    continue_,
    return_,
    barrier,
    fence,     ///< Number: a `std::memory_order`.
    atomic,    ///< The `atomic_op` in detail, on a place. Number: a `std::memory_order`.
    subgroup,  ///< The `subgroup_op` in detail.
    print,     ///< Text number is a `printf` format.
    check,     ///< Text number is the message.
};

/// A loop's number is 0 to leave unrolling to the driver, a factor, or this.
inline constexpr std::uint64_t unroll_fully = ~std::uint64_t{0};
/// In its place: unroll only after vectorising.
inline constexpr std::uint64_t unroll_vectors = unroll_fully - 1;

constexpr bool is_leaf(op kind) { return kind <= op::array; }
constexpr bool is_binary(op kind) { return kind >= op::add && kind <= op::greater_equal; }
constexpr bool is_shift(op kind) { return kind == op::shift_left || kind == op::shift_right; }
constexpr bool is_comparison(op kind) { return kind >= op::equal && kind <= op::greater_equal; }
constexpr bool needs_integers(op kind) {
    return kind == op::bit_not || (kind >= op::remainder && kind <= op::shift_right);
}

enum class query : std::uint8_t {
    global_id,
    global_size,
    inside,
    local_id,
    local_size,
    group_id,
    num_groups,
    item_in_group,  ///< The local id, counted through all dimensions.
    group_items,
    lane_id,
    subgroup_id,
    subgroup_size,
    subgroup_lanes,  ///< Fewer than the size in the last subgroup of a group that is no multiple of it.
};

/// What is known of the step of a `count_loop`, as its detail.
enum class stepping : std::uint8_t { unknown, ascending, cannot_overflow };

enum class array_query : std::uint8_t { size, extent, lbound, ubound };

enum class indexing : std::uint8_t {
    flat,        ///< One index, from 0.
    dimensions,  ///< An index for each dimension, from its lower bound.
    range,       ///< By the item's global ids; no operands.
};

enum class space : std::uint8_t { global, local, constant, private_ };

enum class atomic_op : std::uint8_t { add, sub, min, max, and_, or_, xor_, exchange, compare_exchange, load, store };

enum class subgroup_op : std::uint8_t { shuffle, shuffle_up, ballot, match, matrix_product, barrier };

}  // namespace quoth::detail::ir
