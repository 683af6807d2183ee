#pragma once

#include <cstdint>

namespace quoth::detail::ir {

/// A node's index in its tree.
using id = std::int32_t;
inline constexpr id none = -1;

inline constexpr int max_rank = 7;

/// What a node does. "Detail", "memory" and the other names in backquotes are members of `node`.
enum class op : std::uint8_t {
    // Leaves, which cost nothing and never change.
    constant,     ///< A scalar with the given `bits`.
    zero,         ///< A vector or an aggregate of zeros.
    parameter,    ///< A value passed to the kernel or function.
    counter,      ///< A loop's variable, in its body.
    query,        ///< The `query` in detail, of a `dimension`.
    array_query,  ///< The `array_query` in detail, of a `dimension` of memory.
    array,        ///< Memory, as an argument of a call.
    symbol,       ///< Something of the program's with that `name`, as an argument of an intrinsic. Lowering adds it.

    // Places. `member` and `subscript` are places when their first operand is, and values otherwise.
    reference,  ///< A place passed to a function, in the `space` in detail.
    element,    ///< Of memory, by the `indexing` in detail.
    member,     ///< A `part` of the operand.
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
    compose,      ///< A vector or an aggregate from its parts; an overlay from the one `part`.
    swizzle,      ///< Some `lanes` of the operand.
    vouch,        ///< The operand, which the user says is the same throughout the group.
    mark,         ///< The first operand. The others tell its derivative, by the `marking` in detail.
    sample,       ///< Of memory that is an image, at the operand, by the `sampling` in detail.

    // Values that may have effects: see `node::effect`.
    builtin,    ///< A call of the `builtin` in detail. Places are passed by address.
    intrinsic,  ///< Likewise of the OpenCL C function `name`, which is no part of the language: lowering adds it.
    call,       ///< A call of the function `callee`.
    choose,     ///< The result of the first block if the operand holds, else that of the second.

    // Statements.
    variable,    ///< Declares a place, with the operand as its first value.
    declare,     ///< Declares memory, a private array: of zeros, unless it is `uninitialised`.
    named,       ///< Gives the operand the `name`. Dropped if unused.
    advance,     ///< Moves memory forward by the operand, a count of elements.
    store,       ///< Operands: place, value.
    branch,      ///< Blocks: a condition and a body for each arm, then a body for `else` if there is one.
    count_loop,  ///< Operands: first, last, step. It has an `unrolling`, and a `stepping` in detail.
    while_loop,  ///< Blocks: condition, body.
    break_,
    continue_,
    return_,
    barrier,
    fence,     ///< With an `order`.
    atomic,    ///< The `atomic_op` in detail, on a place, with an `order`.
    subgroup,  ///< The `subgroup_op` in detail.
    print,     ///< Its `text` is a `printf` format.
    check,     ///< Its `text` is the message. It has a `check_origin` in detail.
};

/// Operations that passes treat alike.
enum class op_family : std::uint8_t {
    leaf,
    access,      ///< Names a place, or a part of a value.
    unary,       ///< Any other value of one operand, without effects.
    arithmetic,  ///< On two integers or two reals.
    integral,    ///< On two integers.
    comparison,
    composition,
    call,
    choice,
    declaration,
    assignment,
    control,  ///< A statement with blocks.
    jump,
    interaction,  ///< With other items or with the host, so it keeps its place among all accesses to memory.
};

constexpr op_family family_of(op kind) {
    switch (kind) {
        case op::constant:
        case op::zero:
        case op::parameter:
        case op::counter:
        case op::query:
        case op::array_query:
        case op::array:
        case op::symbol: return op_family::leaf;
        case op::reference:
        case op::element:
        case op::member:
        case op::subscript: return op_family::access;
        case op::load:
        case op::negate:
        case op::bit_not:
        case op::logical_not:
        case op::convert:
        case op::saturate:
        case op::reinterpret:
        case op::swizzle:
        case op::vouch:
        case op::mark:
        case op::sample: return op_family::unary;
        case op::add:
        case op::subtract:
        case op::multiply:
        case op::divide: return op_family::arithmetic;
        case op::remainder:
        case op::bit_and:
        case op::bit_or:
        case op::bit_xor:
        case op::shift_left:
        case op::shift_right: return op_family::integral;
        case op::equal:
        case op::not_equal:
        case op::less:
        case op::less_equal:
        case op::greater:
        case op::greater_equal: return op_family::comparison;
        case op::compose: return op_family::composition;
        case op::builtin:
        case op::intrinsic:
        case op::call: return op_family::call;
        case op::choose: return op_family::choice;
        case op::variable:
        case op::declare:
        case op::named: return op_family::declaration;
        case op::advance:
        case op::store: return op_family::assignment;
        case op::branch:
        case op::count_loop:
        case op::while_loop: return op_family::control;
        case op::break_:
        case op::continue_:
        case op::return_: return op_family::jump;
        case op::barrier:
        case op::fence:
        case op::atomic:
        case op::subgroup:
        case op::print:
        case op::check: break;
    }
    return op_family::interaction;
}

constexpr bool is_leaf(op kind) { return family_of(kind) == op_family::leaf; }
constexpr bool is_arithmetic(op kind) { return family_of(kind) == op_family::arithmetic; }
constexpr bool is_comparison(op kind) { return family_of(kind) == op_family::comparison; }
constexpr bool is_call(op kind) { return family_of(kind) == op_family::call; }
constexpr bool is_jump(op kind) { return family_of(kind) == op_family::jump; }
constexpr bool is_loop(op kind) { return kind == op::count_loop || kind == op::while_loop; }
constexpr bool is_interaction(op kind) { return family_of(kind) == op_family::interaction; }
constexpr bool is_shift(op kind) { return kind == op::shift_left || kind == op::shift_right; }
constexpr bool needs_integers(op kind) { return kind == op::bit_not || family_of(kind) == op_family::integral; }

constexpr bool is_binary(op kind) {
    const op_family family = family_of(kind);
    return family == op_family::arithmetic || family == op_family::integral || family == op_family::comparison;
}

/// Whether it has an effect whatever its operands are. A call or a choice may have one too.
constexpr bool is_statement(op kind) {
    using enum op_family;
    const op_family family = family_of(kind);
    return family == declaration || family == assignment || family == control || family == jump ||
           family == interaction;
}

// A loop's `unrolling` is a factor, or one of these.
inline constexpr std::uint64_t unroll_by_driver = 0;
inline constexpr std::uint64_t unroll_fully = ~std::uint64_t{0};
inline constexpr std::uint64_t unroll_vectors = unroll_fully - 1;  ///< Only after vectorising.
inline constexpr std::uint64_t unroll_scalars = unroll_fully - 2;  ///< With no vectorising.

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

/// Nothing passes from the first operand of a `mark` to a derivative.
enum class marking : std::uint8_t {
    slopes,          ///< Pairs follow: a value, and the slope by it. With none, it is a constant.
    guarded_slopes,  ///< Likewise, and a slope of 0 cancels even an infinity or a NaN.
    group_sum,       ///< It is the sum of the second operand over the group.
};

enum class array_query : std::uint8_t { size, extent, lbound, ubound };

enum class indexing : std::uint8_t {
    flat,        ///< One index, from 0.
    dimensions,  ///< An index for each dimension, from its lower bound.
    range,       ///< By the item's global ids; no operands.
};

enum class check_origin : std::uint8_t {
    users,
    implied,  ///< By an access to what an optional or a variant holds. Like an index's, it may go if that does.
};

/// An element of an `image` is four lanes. It is only loaded or stored, as a whole.
enum class space : std::uint8_t { global, local, constant, private_, image };

/// One of OpenCL's samplers.
struct sampling {
    enum class addressing : std::uint8_t { clamp_to_edge, clamp, repeat, mirrored_repeat };
    addressing past_edges = addressing::clamp_to_edge;
    bool linear = false;
    bool normalized = false;

    [[nodiscard]] constexpr std::uint8_t packed() const {
        return static_cast<std::uint8_t>(static_cast<int>(past_edges) << 2 | (linear ? 2 : 0) | (normalized ? 1 : 0));
    }
    static constexpr sampling unpacked(std::uint8_t bits) {
        return {static_cast<addressing>(bits >> 2), (bits & 2) != 0, (bits & 1) != 0};
    }
};

/// `contribute` adds to an adjoint. Its result is not used, and it may take a subnormal float for 0.
enum class atomic_op : std::uint8_t {
    add,
    sub,
    min,
    max,
    and_,
    or_,
    xor_,
    exchange,
    compare_exchange,
    load,
    store,
    contribute
};

constexpr bool is_bitwise(atomic_op what) {
    return what == atomic_op::and_ || what == atomic_op::or_ || what == atomic_op::xor_;
}

/// Whether it passes a value on as it is, as items do that signal to each other. The others accumulate.
constexpr bool can_signal(atomic_op what) {
    using enum atomic_op;
    return what == exchange || what == compare_exchange || what == load || what == store;
}

enum class subgroup_op : std::uint8_t {
    shuffle,
    shuffle_up,
    ballot,
    match,
    matrix_product,  ///< Of floats cut to TF32, or of doubles.
    barrier,
    half_product,  ///< The same with two factors in each `uint`, and sums in floats.
    bfloat16_product,
};

constexpr bool multiplies_matrices(subgroup_op what) {
    return what == subgroup_op::matrix_product || what == subgroup_op::half_product ||
           what == subgroup_op::bfloat16_product;
}

}  // namespace quoth::detail::ir
