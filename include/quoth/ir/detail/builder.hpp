#pragma once

#include <quoth/ir/detail/tree.hpp>

#include <optional>

namespace quoth::detail::ir {

/// Grows a tree, one node at a time, at the end of the innermost open block. Every node passes through `add`, which
/// checks its types, so a bad tree cannot exist, and folds what is already known.
class builder {
public:
    tree built;

    /// Appends `made`, and returns it or a simpler node with the same value.
    id add(node made);

    void open() { open_.emplace_back(); }
    block close(id result = none);
    /// The nodes of the innermost open block.
    std::vector<id>& current() { return open_.back().nodes; }
    [[nodiscard]] std::size_t depth() const { return open_.size(); }

    /// The block of what `fill` adds, with the node that it returns, if any, as the result.
    template <class Fill>
    block nest(const Fill& fill) {
        open();
        if constexpr (std::is_void_v<decltype(fill())>) {
            fill();
            return close();
        } else {
            return close(fill());
        }
    }

    [[nodiscard]] const node& operator[](id index) const { return built[index]; }
    [[nodiscard]] type_ref type_of(id index) const { return built[index].type; }
    /// The value of an integer or boolean constant. Unsigned ones past 2^63 come back negative.
    [[nodiscard]] std::optional<std::int64_t> known(id index) const;

    int add_memory(memory made);
    /// Keeps `text`, and returns the attribute that names it.
    attribute add_text(std::string text);

    id integer(type_ref type, std::int64_t value);
    id integer(std::int64_t value) { return integer(int_type(), value); }
    id boolean(bool value) { return integer(boolean_type(), value ? 1 : 0); }
    id real(type_ref type, double value);
    id zero(type_ref type);
    /// The value of `type` that the host stores at `bytes`.
    id literal(type_ref type, const std::byte* bytes);
    id ask(query what, int dimension = 0, type_ref type = int_type());
    id array(int memory);

    id element(int memory, indexing how, std::vector<id> indices, location where = {});
    id element(int memory, id index) { return element(memory, indexing::flat, {index}); }
    id member(id whole, std::size_t index);
    id subscript(id whole, id index, location where = {});
    id variable(id first_value);
    id load(id place);
    void store(id place, id value);

    id unary(op kind, id operand);
    /// Scalars of different types go through C's conversions first; a scalar beside a vector fills one.
    id binary(op kind, id left, id right, location where = {});
    id convert(id value, type_ref to);
    id reinterpret(id value, type_ref to);
    id compose(type_ref type, std::vector<id> parts);
    /// The variant that holds `value` as its alternative `index`.
    id holding(type_ref variant, std::size_t index, id value);
    id call(builtin function, type_ref result, std::vector<id> arguments, bool effect = false);
    id intrinsic(const char* name, type_ref result, std::vector<id> arguments, bool effect = false);
    id named(const char* name, id value);
    id mark(marking how, std::vector<id> operands, location where = {});

    id choose(id condition, block if_true, block if_false);
    /// `choose`, between two values that already exist.
    id select(id condition, id if_true, id if_false) { return choose(condition, {{}, if_true}, {{}, if_false}); }
    id both(id left, id right) { return select(left, right, boolean(false)); }
    id either(id left, id right) { return select(left, boolean(true), right); }
    void statement(op kind, location where = {}) { add({.kind = kind, .where = where}); }

    template <class Fill>
    void when(id condition, const Fill& fill) {
        add({.kind = op::branch, .blocks = {block{{}, condition}, nest(fill)}});
    }

    template <class Then, class Else>
    void when(id condition, const Then& then, const Else& otherwise) {
        add({.kind = op::branch, .blocks = {block{{}, condition}, nest(then), nest(otherwise)}});
    }

    /// A loop with step 1, whose body is what `fill(counter)` adds.
    template <class Fill>
    void count(id first, id last, const Fill& fill, std::uint64_t unroll = unroll_by_driver,
               const char* counter_name = nullptr) {
        const id step = integer(integer_type(type_of(first)->size, true), 1);
        block body = nest([&] { fill(add({.kind = op::counter, .type = type_of(first), .name = counter_name})); });
        add({.kind = op::count_loop,
             .attribute = attribute::unrolling(unroll),
             .operands = {first, last, step},
             .blocks = {std::move(body)}});
    }

private:
    std::vector<block> open_;
};

/// Raises a `trace_error` unless `made` is well typed. Only a fault in Quoth can cause one.
void verify(const tree& within, const node& made);

/// Whether `result` is `a + b`, or a struct of the sums of their members.
bool is_sum_of(const tree& within, id result, id a, id b);

/// A node with the value of `made` that needs no computing, or `none`.
id fold(builder& into, const node& made);

}  // namespace quoth::detail::ir
