#include <quoth/ir/detail/rewriter.hpp>

#include <algorithm>

namespace quoth::detail::ir {

rewriter::rewriter(const tree& original) : from(original), mapping_(original, none) {
    out.built.memories = from.memories;
    out.built.texts = from.texts;
    out.built.rank = from.rank;
    out.built.required_group = from.required_group;
    out.built.where = from.where;
}

node rewriter::translated(id old) const {
    const node& n = from[old];
    node made{n.kind, n.detail, n.place, n.effect, n.memory, n.type, n.attribute, n.name, n.where, n.operands};
    for (id& operand : made.operands) operand = mapped(operand);
    return made;
}

id rewriter::splice(const block& body) {
    for (const id each : body.nodes) mapping_[each] = rewrite(each);
    return mapped(body.result);
}

block rewriter::rewrite_block(const block& body) {
    return out.nest([&] { return splice(body); });
}

tree rewriter::rewrite_all() {
    for (const function& f : from.functions) out.built.functions.push_back(with_body(f, rewrite_block(f.body)));
    in_kernel = true;
    out.built.kernel = with_body(from.kernel, rewrite_block(from.kernel.body));
    return std::move(out.built);
}

function rewriter::with_body(const function& old, block body) const {
    function made{old.name, old.parameters, std::move(body), old.result, old.effect, old.imported};
    for (parameter& each : made.parameters) each.node = mapped(each.node);
    return made;
}

id rewriter::append(const block& body) {
    out.current().insert(out.current().end(), body.nodes.begin(), body.nodes.end());
    return body.result;
}

id rewriter::copy(id old) {
    const node& n = from[old];
    if (n.kind == op::branch) {
        copy_branch(n);
        return none;
    }
    node made = translated(old);
    if (n.kind == op::choose)
        if (const auto taken = out.known(made.operands[0])) return splice(n.blocks[*taken != 0 ? 0 : 1]);
    for (const block& inner : n.blocks) made.blocks.push_back(rewrite_block(inner));
    return out.add(std::move(made));
}

void rewriter::copy_branch(const node& old) {
    node made{.kind = op::branch, .where = old.where};
    const auto finish_with = [&](const block& before, const block& body) {
        const auto fill = [&] {
            append(before);
            splice(body);
        };
        if (made.blocks.empty())
            fill();
        else
            made.blocks.push_back(out.nest(fill));
    };
    for (std::size_t arm = 0; arm < old.blocks.size(); arm += 2) {
        if (arm + 1 == old.blocks.size()) {
            finish_with({}, old.blocks[arm]);
            break;
        }
        block test = rewrite_block(old.blocks[arm]);
        const auto holds = out.known(test.result);
        if (holds == 1) {
            finish_with(test, old.blocks[arm + 1]);
            break;
        }
        if (holds == 0 && std::ranges::none_of(test.nodes, [&](id each) { return out[each].effect; })) continue;
        made.blocks.push_back(std::move(test));
        made.blocks.push_back(rewrite_block(old.blocks[arm + 1]));
    }
    if (!made.blocks.empty()) out.add(std::move(made));
}

}  // namespace quoth::detail::ir
