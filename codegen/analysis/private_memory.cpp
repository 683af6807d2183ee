// What a driver keeps for each item: arrays, large variables and temporaries. PoCL inlines each call,
// and gives each value that outlives a barrier a slot of its own for every item, with no reuse.
#include "codegen/analysis/passes.hpp"

#include <algorithm>
#include <utility>

namespace quoth::detail::codegen {
namespace {

using ir::id;
using ir::op;

/// A larger value is kept in memory, not in registers.
constexpr std::size_t largest_in_registers = 64;
/// Past any limit, and so that sums cannot overflow.
constexpr std::size_t absurd_bytes = std::size_t{1} << 40;

class private_survey {
public:
    explicit private_survey(const ir::tree& kernel) : tree_(kernel), moments_(kernel) {}

    std::size_t run() {
        for (const ir::function& f : tree_.functions) functions_.push_back(survey(f));
        return survey(tree_.kernel).bytes;
    }

private:
    struct function_need {
        std::size_t bytes = 0;
        bool waits = false;
    };
    /// When a value was made, or a variable last written.
    struct moment {
        std::size_t barriers = 0, statements = 0;
        bool is_counted = false;
    };

    function_need survey(const ir::function& f) {
        bytes_ = 0;
        const std::size_t before = barriers_;
        survey(f.body);
        return {bytes_, barriers_ != before};
    }

    void add(std::size_t bytes) { bytes_ = std::min(bytes_ + bytes, absurd_bytes); }
    void count_once(id each) {
        if (!std::exchange(moments_[each].is_counted, true)) add(tree_[each].type->size);
    }

    [[nodiscard]] bool waits(const ir::node& n) const {
        return n.kind == op::barrier || (n.kind == op::call && functions_[n.callee()].waits);
    }

    void survey(const ir::block& body) {
        for (const id each : body.nodes) {
            const ir::node& n = tree_[each];
            for (const id operand : n.operands) use(operand, n);
            // A loop's barrier also comes before the next round.
            if (ir::is_loop(n.kind)) tree_.walk({{each}}, [&](id inner) { barriers_ += waits(tree_[inner]) ? 1 : 0; });
            for (const ir::block& inner : n.blocks) survey(inner);
            barriers_ += waits(n) ? 1 : 0;
            statements_ += n.effect ? 1 : 0;
            moments_[each] = {barriers_, statements_};
            make(each);
        }
        if (body.result != ir::none) use(body.result, {});
    }

    void make(id each) {
        const ir::node& n = tree_[each];
        if (n.kind == op::call) add(functions_[n.callee()].bytes);
        if (n.kind == op::declare) {
            const ir::memory& m = tree_.memory_at(n.memory);
            add(static_cast<std::size_t>(m.fixed_size()) * m.element->size);
        }
        if (n.type == nullptr) return;
        const bool is_built = n.kind == op::compose || n.kind == op::call || n.kind == op::choose ||
                              n.kind == op::reinterpret || n.kind == op::parameter;
        if (n.kind == op::variable ? n.type->is_aggregate() : is_built && n.type->size > largest_in_registers)
            count_once(each);
    }

    void use(id used, const ir::node& by) {
        const ir::node& n = tree_[used];
        if (n.place) return use_place(tree_.root_of(used), by);
        if (n.type == nullptr || (ir::is_leaf(n.kind) && n.kind != op::counter)) return;
        const moment& made = moments_[used];
        const bool is_copied = n.kind == op::load && n.type->size > largest_in_registers &&
                               (made.statements != statements_ || (by.kind != op::store && by.kind != op::variable));
        if (is_copied || made.barriers != barriers_) count_once(used);
    }

    /// Each value that a scalar variable has at a barrier counts.
    void use_place(id root, const ir::node& by) {
        if (tree_[root].kind != op::variable || tree_[root].type->is_aggregate()) return;
        if (moments_[root].barriers != barriers_) count_once(root);
        if (by.kind != op::load) moments_[root] = {barriers_, statements_};
    }

    const ir::tree& tree_;
    ir::node_map<moment> moments_;
    std::vector<function_need> functions_;
    std::size_t bytes_ = 0, barriers_ = 0, statements_ = 0;
};

}  // namespace

std::size_t private_bytes_of(const ir::tree& kernel) { return private_survey(kernel).run(); }

}  // namespace quoth::detail::codegen
