#include "dsl/derivative/function.hpp"

#include "dsl/derivative/dead_code.hpp"
#include "dsl/derivative/forward.hpp"
#include "dsl/derivative/reverse.hpp"

namespace quoth::detail::derivative {

traced_call::traced_call(recorder& into, ids arguments, callback<id(const ref*)> body)
    : into_(into), arguments_(std::move(arguments)) {
    const ir::block traced = into.enclose([&] {
        std::vector<ref> given;
        for (const id each : arguments_)
            given.push_back(
                into.value(stand_ins_.emplace_back(into.add({.kind = op::parameter, .type = into.type_of(each)}))));
        return body(given.data());
    });
    for (const id each : traced.nodes)
        if (jumps_out(into.built, into[each]))
            fail(failure::trace, "return_, break_ or continue_ leaves the function whose derivative is taken",
                 into[each].where, "Make it a device_function, and write return_(value).");
    renaming names;
    const std::size_t depth = into.depth();
    try {
        plain_ = in_plain_form(into, traced, names);
    } catch (...) {
        into.abandon(depth);
        throw;
    }
    for (id& each : stand_ins_) each = names.node(each);
}

std::optional<obstacle> traced_call::find_paths(activity& paths, const std::vector<bool>& wanted,
                                                bool integers_count) const {
    std::vector<cell> sources, results;
    for (std::size_t k = 0; k < stand_ins_.size(); ++k)
        for (std::size_t i = 0; wanted[k] && i < leaf_count(into_.type_of(stand_ins_[k])); ++i)
            sources.push_back(paths.of(stand_ins_[k]) + i);
    for (std::size_t i = 0; i < leaf_count(result_type()) + (integers_count ? 1 : 0); ++i)
        results.push_back(paths.of(plain_.result) + i);
    return paths.trace(sources, results);
}

void traced_call::add_code(ir::block code, const outcome& found) const {
    ids results{found.value};
    for (const ids& each : found.leaves) results.insert(results.end(), each.begin(), each.end());
    drop_dead_code(into_.built, code, results);
    into_.current().insert(into_.current().end(), code.nodes.begin(), code.nodes.end());
}

traced_call::outcome traced_call::forwards(const std::vector<changes>& tangents) {
    activity paths(into_.built, plain_, false);
    outcome found{.refusal = find_paths(paths, std::vector(arguments_.size(), true), false)};
    if (found.refusal) return found;
    forward_pass pass(into_, paths);
    for (std::size_t k = 0; k < arguments_.size(); ++k) {
        pass.names.nodes[stand_ins_[k]] = arguments_[k];
        for (std::size_t i = 0; i < tangents[k].size(); ++i)
            pass.tangents[paths.of(stand_ins_[k]) + i] = tangents[k][i];
    }
    ir::block code = into_.nest([&] {
        pass.declare_captured(plain_);
        pass.repeat(plain_);
        found.value = pass.now(plain_.result);
        found.leaves = {values_of(pass.tangents_of(plain_.result))};
    });
    add_code(std::move(code), found);
    return found;
}

traced_call::outcome traced_call::backwards(const changes& seed, const std::vector<bool>& wanted, bool integers_count) {
    activity paths(into_.built, plain_, false);
    outcome found{.refusal = find_paths(paths, wanted, integers_count)};
    if (found.refusal) return found;
    // What is read before a write has changed too, by the time that it is read again.
    paths.distrust_written_spaces(plain_);
    reverse_pass pass(into_, paths);
    for (std::size_t k = 0; k < arguments_.size(); ++k) pass.names.nodes[stand_ins_[k]] = arguments_[k];
    ir::block code = into_.nest([&] {
        pass.run(plain_, [&] {
            found.value = pass.now(plain_.result);
            pass.add_to(plain_.result, seed);
        });
        for (const id each : stand_ins_) found.leaves.push_back(values_of(pass.take(each)));
    });
    const std::size_t first = into_.current().size();
    add_code(std::move(code), found);
    found.refusal =
        pass.unrepeatable_in({{into_.current().begin() + static_cast<std::ptrdiff_t>(first), into_.current().end()}});
    return found;
}

}  // namespace quoth::detail::derivative
