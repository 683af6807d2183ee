#include "codegen/print/schedule.hpp"

#include <algorithm>

namespace quoth::detail::codegen {
namespace {

using ir::id;
using ir::op;

/// Keeps lines readable, and brackets far from the depth at which drivers give up.
constexpr int largest_expression = 36;

}  // namespace

schedule::schedule(const ir::tree& kernel) : tree_(kernel), plans_(kernel) {
    const auto plan_function = [&](const ir::function& f) {
        number(f.body, 0);
        tree_.walk(f.body, [&](id each) { find_compound(each); });
        count(f.body);
        decide(f.body);
    };
    for (const ir::function& f : kernel.functions) plan_function(f);
    plan_function(kernel.kernel);
}

bool schedule::is_expression(const ir::block& body) const {
    return std::ranges::all_of(body.nodes, [&](id each) { return in_place(each); });
}

// The sides of a choice without effects count as part of the block around them, which is `part_of` unless that is 0.
void schedule::number(const ir::block& body, int part_of) {
    const int block = part_of != 0 ? part_of : ++blocks_;
    const std::size_t end = ends_.size();
    ends_.emplace_back();
    if (part_of == 0) ++epoch_;
    for (const id each : body.nodes) {
        const ir::node& n = tree_[each];
        plans_[each].epoch = epoch_;
        plans_[each].block = block;
        for (const id operand : n.operands) ++plans_[operand].direct_uses;
        for (const ir::block& inner : n.blocks) {
            // A branch's first condition is evaluated just where the branch stands.
            const bool first_test = n.kind == op::branch && &inner == n.blocks.data() && inner.nodes.empty();
            number(inner, !n.effect || first_test ? block : 0);
        }
        if (n.effect) ++epoch_;
    }
    if (body.result != ir::none) ++plans_[body.result].direct_uses;
    ends_[end] = {epoch_, block};
}

void schedule::find_compound(id store) {
    const ir::node& n = tree_[store];
    if (n.kind != op::store || tree_[n.operands[0]].type->is_boolean()) return;
    const auto only_here = [&](id each) {
        return plans_[each].direct_uses == 1 && plans_[each].epoch == plans_[store].epoch;
    };
    const auto unconverted = [&](id each) {
        const bool skips = tree_[each].kind == op::convert && tree_[each].type->is_scalar() && only_here(each);
        return skips ? tree_[each].operands[0] : each;
    };
    const id operation = unconverted(n.operands[1]);
    const ir::node& applied = tree_[operation];
    if (!ir::is_binary(applied.kind) || ir::is_comparison(applied.kind) || !only_here(operation)) return;
    const id old = unconverted(applied.operands[0]);
    if (tree_[old].kind != op::load || tree_[old].operands[0] != n.operands[0] || !only_here(old)) return;
    // C works out the type of the operation by itself.
    const ir::type_ref held = tree_[old].type;
    if (held->is_scalar() && applied.type != ir::common_type(held, ir::is_shift(applied.kind) ? held : applied.type))
        return;
    plans_[store].compound = operation;
    plans_[old].absorbed = true;
}

/// Places, and parts of values, are spelled out at each use.
bool schedule::is_transparent(id each) const {
    const op what = tree_[each].kind;
    return what == op::element || what == op::member || (what == op::subscript && tree_[each].place);
}

void schedule::use(id used, int epoch, int block) {
    plan& p = plans_[used];
    ++p.uses;
    p.leaves_epoch = p.leaves_epoch || epoch != p.epoch;
    p.leaves_block = p.leaves_block || block != p.block;
    if (is_transparent(used))
        for (const id operand : tree_[used].operands) use(operand, epoch, block);
}

void schedule::count(const ir::block& body) {
    const auto [last_epoch, block] = ends_[next_end_++];
    for (const id each : body.nodes) {
        const ir::node& n = tree_[each];
        const plan& p = plans_[each];
        // A lane is picked at run time through a pointer, so the vector needs an address.
        if (n.kind == op::subscript && !n.place && tree_[n.operands[0]].type->is_vector())
            for (id whole = n.operands[0];; whole = tree_[whole].operands[0]) {
                plans_[whole].addressed = true;
                if (tree_[whole].kind != op::member) break;
            }
        if (!is_transparent(each) && !p.absorbed)
            for (std::size_t i = 0; i < n.operands.size(); ++i) {
                const bool each_round = n.kind == op::count_loop && i > 0;
                use(n.operands[i], each_round ? -1 : p.epoch, p.block);
            }
        for (const ir::block& inner : n.blocks) count(inner);
    }
    if (body.result != ir::none) use(body.result, last_epoch, block);
}

/// Whether a call with an effect can be the whole right side of the statement after it.
bool schedule::feeds_next_statement(const ir::block& body, std::size_t position) const {
    const id call = body.nodes[position];
    if (!ir::is_call(tree_[call].kind) || plans_[call].uses != 1) return false;
    for (++position; position < body.nodes.size(); ++position) {
        const ir::node& next = tree_[body.nodes[position]];
        if (next.kind == op::variable || next.kind == op::store) return next.operands.back() == call;
        if (next.effect || !is_transparent(body.nodes[position])) return false;
    }
    return body.result == call;
}

/// Whether the node only gives a name's integer another type, which is not worth a second name.
bool schedule::converts_name(const ir::node& n) const {
    if (n.kind != op::convert || !n.type->is_integer()) return false;
    const ir::node& from = tree_[n.operands[0]];
    return from.type->is_integer() && (ir::is_leaf(from.kind) || from.kind == op::named);
}

/// Whether the value could stand where it is used, however large it is.
bool schedule::can_move(id each) const {
    const plan& p = plans_[each];
    const ir::node& n = tree_[each];
    return !n.effect && !p.addressed && p.uses == 1 && !p.leaves_epoch && !p.leaves_block &&
           std::ranges::all_of(n.blocks, [&](const ir::block& side) { return is_expression(side); });
}

void schedule::decide(const ir::block& body) {
    for (std::size_t position = 0; position < body.nodes.size(); ++position) {
        const id each = body.nodes[position];
        const ir::node& n = tree_[each];
        plan& p = plans_[each];
        const auto add_size = [&](id part) { p.size += part != ir::none && in_place(part) ? plans_[part].size : 1; };
        for (const id operand : n.operands) add_size(operand);
        for (const ir::block& inner : n.blocks) decide(inner), add_size(inner.result);
        if (n.kind == op::load || n.kind == op::convert) --p.size;

        const bool reads_variable =
            n.kind == op::load && p.size <= 2 && tree_[tree_.root_of(n.operands[0])].kind != op::element;
        if (n.effect)
            p.in_place = feeds_next_statement(body, position);
        else if (p.addressed && n.kind != op::member && n.kind != op::parameter)
            p.in_place = false;
        else if (ir::is_leaf(n.kind) || is_transparent(each) || n.kind == op::reference || p.absorbed ||
                 converts_name(n))
            p.in_place = true;
        else if (reads_variable)
            p.in_place = !p.leaves_epoch;
        else
            p.in_place = p.size <= largest_expression && can_move(each);
        // The whole right side of an assignment gains nothing from a name.
        if ((n.kind == op::store || n.kind == op::variable) && can_move(n.operands.back()))
            plans_[n.operands.back()].in_place = true;
    }
}

}  // namespace quoth::detail::codegen
