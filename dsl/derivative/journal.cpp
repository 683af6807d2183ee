// A step has the array as its memory, and the length as its operand. One before a store also has the element.
#include "dsl/derivative/journal.hpp"

#include "dsl/derivative/storage.hpp"

#include <algorithm>

namespace quoth::detail::derivative {
namespace {

void add_steps(recorder& into, ir::block& body, const std::map<int, id>& lengths) {
    const ir::tree& tree = into.built;
    body = into.nest([&] {
        for (const id each : body.nodes) {
            const ir::node& n = tree[each];
            for (ir::block& inner : into.built[each].blocks) add_steps(into, inner, lengths);
            const auto found = n.kind == op::load || n.kind == op::store
                                   ? lengths.find(storage_of(tree, n.operands[0]).memory)
                                   : lengths.end();
            if (found != lengths.end()) {
                ir::node step{.kind = op::intrinsic,
                              .effect = true,
                              .memory = found->first,
                              .operands = {into.load(found->second)}};
                if (n.kind == op::store) {
                    step.operands.push_back(tree.root_of(n.operands[0]));
                    into.store(found->second, into.binary(op::add, step.operands[0], into.integer(1)));
                }
                into.add(std::move(step));
            }
            into.current().push_back(each);
        }
        return body.result;
    });
}

id flat_index_of(recorder& into, const ir::node& element) {
    const ir::type_ref wide = ir::long_type();
    if (element.as<ir::indexing>() == ir::indexing::flat) return into.convert(element.operands[0], wide);
    id flat = into.zero(wide);
    for (int d = 0; d < into.built.memory_at(element.memory).rank; ++d) {
        const auto dimension = static_cast<std::size_t>(d);
        const auto ask = [&](ir::array_query what) {
            return into.add({.kind = op::array_query,
                             .detail = ir::detail_of(what),
                             .memory = element.memory,
                             .type = wide,
                             .attribute = ir::attribute::dimension(dimension)});
        };
        const id index = element.operands.empty() ? into.ask(ir::query::global_id, d, wide)
                                                  : into.convert(element.operands[dimension], wide);
        const id rows = into.binary(op::multiply, flat, ask(ir::array_query::extent));
        flat = into.binary(op::add, rows, into.binary(op::subtract, index, ask(ir::array_query::lbound)));
    }
    return flat;
}

}  // namespace

ids add_journal_steps(recorder& into, ir::block& body, const std::vector<int>& arrays) {
    std::map<int, id> lengths;
    ids all;
    const ir::block declarations = into.nest([&] {
        for (const int each : arrays)
            all.push_back(
                lengths[each] = into.add(
                    {.kind = op::variable, .type = ir::int_type(), .name = "stores", .operands = {into.integer(0)}}));
    });
    add_steps(into, body, lengths);
    body.nodes.insert(body.nodes.begin(), declarations.nodes.begin(), declarations.nodes.end());
    return all;
}

void journal::expand(recorder& into, const ir::node& step) const {
    const auto last_in = [&](int memory) {
        return into.element(memory, into.binary(op::add, first, into.load(filled)));
    };
    const auto move_by = [&](op kind) { into.store(filled, into.binary(kind, into.load(filled), into.integer(1))); };
    ir::block test = into.nest([&] { return into.binary(op::greater, into.load(filled), step.operands[0]); });
    ir::block undo = into.nest([&] {
        move_by(op::subtract);
        const id old = into.load(last_in(old_elements));
        into.store(into.element(array, into.load(last_in(places))), old);
    });
    into.add({.kind = op::while_loop, .blocks = {std::move(test), std::move(undo)}});
    if (step.operands.size() == 1) return;
    const id place = flat_index_of(into, into[step.operands[1]]), old = into.load(step.operands[1]);
    into.store(last_in(places), place);
    into.store(last_in(old_elements), old);
    move_by(op::add);
}

}  // namespace quoth::detail::derivative
