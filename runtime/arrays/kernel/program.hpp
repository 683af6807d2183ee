// What one kernel computes, as a list of scalar terms, and how its items share the work. The kernel is traced from this
// alone, and no size is part of it unless the planner has chosen to fix that.
#pragma once

#include "runtime/arrays/graph/node.hpp"

namespace quoth::detail::arrays {

/// A set of loop variables, with a bit for each.
using variable_set = std::uint64_t;
inline constexpr int most_variables = 64;
constexpr variable_set only(int variable) { return variable_set{1} << variable; }

/// The variables of the results. The first three are shared out among the items; `spread` runs along a row whose
/// reductions are broadcast back. Those of reductions follow.
enum variable_role : int { outer, middle, inner, spread, roles };

/// The names in backquotes are members of `term`.
enum class term_kind : std::uint8_t {
    // Indices. The planner's have their sizes in `numbers`; a program's have them as their last inputs.
    variable,  ///< Number `id`.
    affine,    ///< The planner's: each input times a number, plus the last number.
    digit,     ///< The planner's: the input divided by a number, modulo a second. The input is below a third.
    constant,  ///< A program's: `id`.
    sum,
    difference,
    multiple,
    quotient,  ///< Of what is not negative, by a size or else by a multiplier and a shift.
    clamped,   ///< To 0 and a size.
    wrapped,   ///< Less a size, if it is no smaller.
    folded,    ///< The lesser of it and a size minus it.
    gathered,  ///< A value of any integer type, checked and clamped to 0 and a size.

    // Values.
    argument,  ///< Parameter `id`; for the planner, a host number or a whole array of that entry.
    load,      ///< From array `id`, at the input or else at the item's own id.
    index,     ///< An index as a value.
    below,     ///< Whether an index is from 0 to below a size.
    zero,
    apply,   ///< Function `id`.
    choose,  ///< Between two values, of which it may also compute the other if `speculates`.

    // The steps of the reduction `what`.
    identity,
    lift,     ///< The state of one value, at an index.
    combine,  ///< Two states, in order.
    reduce,   ///< A state for each value of variable `id` from 0 to below the second input, combined.
    finish,   ///< The result of a state, given how many elements went into it.
};

struct term {
    term_kind kind;
    ir::type_ref type = nullptr;  ///< Null for an index.
    few<int> inputs{};
    int id = 0;
    few<std::int64_t> numbers{};
    reduction what = reduction::sum;
    bool speculates = false;
    bool may_fail = false;       ///< It, or a term beneath it, must not be computed unless its value is used.
    variable_set variables = 0;  ///< That it depends on.
};

/// Terms without duplicates, each after its inputs.
class term_table {
public:
    int add(term made);
    const term& operator[](int index) const { return all_[static_cast<std::size_t>(index)]; }
    [[nodiscard]] int size() const { return static_cast<int>(all_.size()); }
    /// Equal for equal tables.
    [[nodiscard]] const std::string& key() const { return key_; }

    /// Calls `visit(index)` once for each term beneath `roots`, and goes on to its inputs if that returns true.
    void walk(std::span<const int> roots, callback<bool(int)> visit) const;

private:
    std::vector<term> all_;
    std::unordered_map<std::string, int> by_key_;
    std::string key_;
};

/// One argument of the kernel, and where the host finds it.
struct kernel_input {
    enum class source : std::uint8_t {
        array,   ///< All of array `id`: one of the snapshot's, or past those, a result's.
        slice,   ///< An element of that for each item, from element `value`.
        whole,   ///< Entry `id`, with its own shape.
        number,  ///< Entry `id`.
        size,    ///< `value`.
    };
    source from;
    parameter_type type;
    const char* name;
    int id = 0;
    std::int64_t value = 0;
};

struct store {
    int array;    ///< A parameter.
    int address;  ///< A term, or -1 for the item's own id.
    int value;
    int member = 0;  ///< In bytes.
};

/// Their values and their addresses.
std::vector<int> terms_of(std::span<const store> stores);

/// One loop along a row, for reductions that depend only on those of earlier passes.
struct pass {
    int variable, count;
    std::vector<int> reductions;
    std::vector<int> keeps{};  ///< What a later loop over the same variable needs again.
};

enum class method : std::uint8_t {
    items,    ///< An item takes a row, or one element.
    batches,  ///< A GPU's item takes a few elements, a group's width apart, and reads for all of them first.
    teams,    ///< A few items of a GPU's group take a row together.
    strips,   ///< A CPU's item takes neighbouring rows in step, which is what its vectors then go along.
    tiles,    ///< A group takes a square of `middle` by `inner`, since some array runs along each.
};

struct schedule {
    method by = method::items;
    bool across = false;  ///< Neighbouring items are of neighbouring teams.
    bool alone = false;   ///< Each item is a group.
    bool in_two_dimensions = false;
    int team = 1, group = 1;
    int subgroup = 1;
    int batch = 1;  ///< The elements that an item reads before it combines them.
    int lanes = 1;  ///< A CPU's independent states, or the width of its strip.
    int kept = 0;   ///< The elements of a row that an item keeps from pass to pass.
    int kept_variable = -1;
};

inline constexpr int tile_side = 32;

struct program {
    std::string name;
    ir::type_ref index = nullptr;
    term_table terms;
    std::vector<mapping> functions;
    std::vector<location> lines;  ///< By term, for messages.
    std::vector<kernel_input> inputs;
    std::array<int, roles> extents{-1, -1, -1, -1};  ///< Terms, where the method needs them.
    std::vector<pass> passes;
    std::vector<store> row_stores, spread_stores;
    /// For tiles: the variable along which the results lie side by side, and the loads that do along the other.
    variable_role along_results = inner;
    std::vector<int> turned_loads;
    arrays::schedule schedule;

    /// With `functions_key`, this is equal for programs that have one kernel.
    [[nodiscard]] std::string key() const;
    [[nodiscard]] std::string functions_key() const;
};

}  // namespace quoth::detail::arrays
