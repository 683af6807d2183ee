#include "dsl/derivative/kernel.hpp"

#include "dsl/derivative/dead_code.hpp"
#include "dsl/derivative/journal.hpp"
#include "dsl/derivative/reverse.hpp"

#include <quoth/ir/detail/rewriter.hpp>

#include <fmt/format.h>

namespace quoth::detail::derivative {
namespace {

class journaling_pass : public reverse_pass {
public:
    using reverse_pass::reverse_pass;
    std::map<int, journal> journals;

private:
    void expand(const ir::node& step) override { journals.at(step.memory).expand(into, step); }
};

/// How a kernel reaches one array in global memory.
struct array_survey {
    bool is_written = false, is_read = false, only_by_range = true, is_read_late = false, has_plain_access = true;
};

/// Makes one new kernel from a copy of another.
class kernel_reverser {
public:
    kernel_reverser(const ir::tree& kernel, const std::vector<array_role>& roles) : into_(kernel.where), roles_(roles) {
        into_.built = ir::rewriter(kernel).rewrite_all();
        own_ = std::move(tree_.kernel);
        tree_.kernel = {.name = own_.name + "_adjoint", .parameters = own_.parameters};
        renaming names;
        for (std::size_t i = 0; i < roles.size(); ++i) {
            names.nodes[own_.parameters[i].node] = own_.parameters[i].node;
            if (roles[i].same_as != i) names.memories[memory_of(i)] = memory_of(roles[i].same_as);
        }
        into_.open();
        for (const ir::parameter& each : own_.parameters) into_.current().push_back(each.node);
        plain_ = in_plain_form(into_, own_.body, names);
        survey();
    }

    adjoint_kernel adjoint() {
        adjoint_kernel made{.refusal = unorderable()};
        const std::vector<int> journaled = find_journals(made.journals);
        add_journal_steps(into_, plain_, journaled);
        activity paths(tree_, plain_, true);
        if (const std::optional<obstacle> found = find_paths(paths)) made.refusal = found;
        if (made.refusal) return made;
        journaling_pass pass(into_, paths);
        pass.is_first = false;
        add_shadows(pass, made.shadows);
        open_journals(pass, journaled);
        ir::block code = into_.nest([&] { pass.run(plain_, [] {}); });
        made.tree = finish(std::move(code), pass, made.refusal);
        return made;
    }

    std::shared_ptr<ir::tree> counting(std::optional<obstacle>& refusal) {
        std::vector<std::size_t> parameters;
        const std::vector<int> journaled = find_journals(parameters);
        const ids lengths = add_journal_steps(into_, plain_, journaled);
        activity paths(tree_, plain_, true);
        repeater pass(into_, paths);
        pass.is_first = false;
        pass.rewritten = {journaled.begin(), journaled.end()};
        const int most = add_array("most", ir::int_type(), 1);
        ir::block code = into_.nest([&] {
            pass.repeat(plain_);
            for (const id each : lengths) update_first(ir::atomic_op::max, most, into_.load(pass.now(each)));
        });
        return finish(std::move(code), pass, refusal);
    }

private:
    [[nodiscard]] int memory_of(std::size_t parameter) const { return tree_[own_.parameters[parameter].node].memory; }

    template <class Visit>
    void for_each_array(const Visit& visit) {
        for (std::size_t i = 0; i < roles_.size(); ++i)
            if (const int memory = memory_of(i);
                memory != ir::none && roles_[i].same_as == i && tree_.memory_at(memory).space != ir::space::local)
                visit(i, memory);
    }

    void survey() {
        std::set<id> late = late_reads_in(tree_, plain_, [](storage each) { return each.memory; });
        // What these read is only written back.
        for (const auto& [store, load] : accumulations_in(tree_, plain_)) late.erase(load);
        tree_.walk(plain_, [&](id each) {
            const ir::node& n = tree_[each];
            waits_ = waits_ || n.kind == op::barrier || n.is(op::subgroup, ir::subgroup_op::barrier);
            for_each_access(tree_, n, [&](storage reached, bool writes) {
                array_survey& found = arrays_[reached.memory];
                const bool is_plain = n.kind == op::load || n.kind == op::store;
                const ir::node& root = tree_[tree_.root_of(n.operands[0])];
                (writes ? found.is_written : found.is_read) = true;
                found.is_read_late |= n.kind == op::load && late.contains(each);
                found.only_by_range &= root.is(op::element, ir::indexing::range);
                found.has_plain_access &= is_plain && root.memory == reached.memory;
            });
        });
    }

    /// What items may tell each other through global memory, in an order that the way back could not keep.
    std::optional<obstacle> unorderable() {
        std::optional<obstacle> found;
        for_each_array([&](std::size_t i, int memory) {
            const array_survey& use = arrays_[memory];
            if (use.is_read_late && !use.has_plain_access)
                found = {
                    fmt::format("a kernel that reads \"{}\" after it has written that atomically, or through a view",
                                own_.parameters[i].name),
                    {}};
            if (waits_ && use.is_written && use.is_read && (!use.only_by_range || use.is_read_late))
                found = {fmt::format("a kernel that both reads and writes \"{}\" beside a barrier or a group operation",
                                     own_.parameters[i].name),
                         {}};
        });
        return found;
    }

    std::vector<int> find_journals(std::vector<std::size_t>& parameters) {
        std::vector<int> memories;
        for_each_array([&](std::size_t i, int memory) {
            if (arrays_[memory].is_read_late) parameters.push_back(i), memories.push_back(memory);
        });
        return memories;
    }

    std::optional<obstacle> find_paths(activity& paths) {
        std::vector<cell> sources, results;
        for_each_array([&](std::size_t i, int memory) {
            const cell first = paths.of(storage{.memory = memory});
            const std::size_t leaves = leaf_count(tree_.memory_at(memory).element);
            for (std::size_t leaf = 0; leaf <= leaves; ++leaf) {
                if (roles_[i].is_active && leaf < leaves) sources.push_back(first + leaf);
                if (arrays_[memory].is_written) results.push_back(first + leaf);
            }
        });
        return paths.trace(sources, results);
    }

    int add_array(const std::string& name, ir::type_ref element, int rank) {
        const int memory = into_.add_memory({.name = name, .element = element, .rank = rank});
        tree_.kernel.parameters.push_back({name, into_.array(memory)});
        return memory;
    }

    id update_first(ir::atomic_op what, int memory, id value) {
        return add_atomic(into_, what, into_.element(memory, into_.integer(0)), value);
    }

    void add_shadows(reverse_pass& pass, std::vector<adjoint_kernel::shadow>& shadows) {
        for_each_array([&](std::size_t i, int memory) {
            const std::vector<leaf> leaves = leaves_in(tree_.memory_at(memory).element);
            if (roles_[i].is_contended || !arrays_[memory].only_by_range) pass.contended.insert(memory);
            for (std::size_t k = 0; k < leaves.size(); ++k) {
                const cell each = pass.paths.of(storage{.memory = memory}) + k;
                if (!pass.paths.is_active(each)) continue;
                pass.shadows[each] =
                    add_array("d_" + own_.parameters[i].name, leaves[k].type, tree_.memory_at(memory).rank);
                shadows.push_back({i, k});
            }
        });
    }

    void open_journals(journaling_pass& pass, const std::vector<int>& journaled) {
        if (journaled.empty()) return;
        for (const int each : journaled) {
            const int old_elements = add_array("old_elements", tree_.memory_at(each).element, 1);
            pass.journals[each] = {each, old_elements, add_array("old_places", ir::long_type(), 1)};
            pass.rewritten.insert(each);
        }
        const int tickets = add_array("tickets", ir::int_type(), 1);
        const id length = into_.add({.kind = op::parameter, .type = ir::long_type()});
        tree_.kernel.parameters.push_back({"journal_length", length});
        const id first =
            into_.binary(op::multiply, update_first(ir::atomic_op::add, tickets, into_.integer(1)), length);
        for (auto& [array, each] : pass.journals) each.first = first, each.filled = into_.variable(into_.integer(0));
    }

    std::shared_ptr<ir::tree> finish(ir::block code, const repeater& pass, std::optional<obstacle>& refusal) {
        drop_dead_code(tree_, code, {});
        refusal = pass.unrepeatable_in(code);
        into_.current().insert(into_.current().end(), code.nodes.begin(), code.nodes.end());
        tree_.kernel.body = into_.close();
        for (ir::memory& each : tree_.memories) each.discards = false;
        for (const int each : pass.rewritten) tree_.memories[static_cast<std::size_t>(each)].read_only = false;
        return std::make_shared<ir::tree>(std::move(tree_));
    }

    recorder into_;
    ir::tree& tree_ = into_.built;
    const std::vector<array_role>& roles_;
    ir::function own_;
    ir::block plain_;
    std::map<int, array_survey> arrays_;
    bool waits_ = false;
};

}  // namespace

adjoint_kernel adjoint_of(const ir::tree& kernel, const std::vector<array_role>& roles) {
    adjoint_kernel made = kernel_reverser(kernel, roles).adjoint();
    if (!made.refusal && !made.journals.empty()) made.counting = kernel_reverser(kernel, roles).counting(made.refusal);
    return made;
}

}  // namespace quoth::detail::derivative
