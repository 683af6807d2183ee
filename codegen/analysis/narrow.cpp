// `a[i].x` is traced as a load of all of `a[i]`. Reading the rest would be slow, and a race if another item writes it.
#include "codegen/analysis/passes.hpp"

#include <quoth/ir/detail/rewriter.hpp>

#include <map>

namespace quoth::detail::codegen {
namespace {

using ir::id;
using ir::op;

/// Up to this size, a struct whose members are all used is loaded at once.
constexpr std::size_t widest_load = 16;

class narrower : public ir::rewriter {
public:
    explicit narrower(const ir::tree& kernel) : rewriter(kernel), part_of_(kernel, -1), loaded_late_(kernel, false) {
        for (const ir::function& f : kernel.functions) survey(f.body);
        survey(kernel.kernel.body);
    }

private:
    /// A loaded value, or a part of one, and how it is used.
    struct part {
        int epoch = 0;   ///< Of the load.
        int writes = 0;  ///< Likewise, of what memory held then.
        bool whole = false;
        std::map<std::size_t, int> members{};
        id place = ir::none, value = ir::none;  ///< New nodes. The value is `none` if only its parts are loaded.
    };

    part& at(int index) { return parts_[static_cast<std::size_t>(index)]; }

    int new_part(int epoch, int writes) {
        parts_.push_back({epoch, writes});
        return static_cast<int>(parts_.size()) - 1;
    }

    void use_whole(id used) {
        if (used != ir::none && part_of_[used] >= 0) at(part_of_[used]).whole = true;
    }

    void survey(const ir::block& body) {
        for (const id each : body.nodes) {
            const ir::node& n = from[each];
            const int base = n.operands.empty() ? -1 : part_of_[n.operands[0]];
            if (n.kind == op::load) {
                if (!n.type->is_scalar() && from.space_of(n.operands[0]) != ir::space::image)
                    part_of_[each] = new_part(epoch_, writes_);
            } else if (n.kind == op::member && base >= 0 && from[n.operands[0]].type->is_overlay() &&
                       at(base).writes == writes_) {
                // An alternative is loaded only on the path that wants it.
                part_of_[each] = new_part(epoch_, writes_);
                loaded_late_[each] = true;
            } else if (n.kind == op::member && base >= 0) {
                if (!at(base).members.contains(n.part())) {
                    const int made = new_part(at(base).epoch, at(base).writes);
                    at(base).members.emplace(n.part(), made);
                }
                part_of_[each] = at(base).members[n.part()];
            } else if (n.kind == op::subscript && base >= 0 && at(base).epoch == epoch_) {
                // Nothing was written since the load, so this part can be loaded here instead.
                use_whole(n.operands[1]);
            } else {
                for (const id operand : n.operands) use_whole(operand);
            }
            survey_blocks(n);
            if (n.effect) ++epoch_;
            if (n.effect && n.blocks.empty() && n.kind != op::variable && n.kind != op::check) writes_ = ++all_writes_;
        }
        use_whole(body.result);
    }

    // What one arm writes, the next does not see. A loop's body may see what it writes itself.
    void survey_blocks(const ir::node& n) {
        const int before = all_writes_;
        if (ir::is_loop(n.kind)) writes_ = ++all_writes_;
        for (std::size_t i = 0; i < n.blocks.size(); ++i) {
            if (n.effect) ++epoch_;
            const int at_start = writes_;
            survey(n.blocks[i]);
            if (n.kind == op::choose || (n.kind == op::branch && i % 2 == 1)) writes_ = at_start;
        }
        if (all_writes_ != before) writes_ = ++all_writes_;
    }

    static bool is_loaded_at_once(const part& p, ir::type_ref type) {
        if (p.whole || type->is_scalar()) return true;
        if (type->is_vector()) return p.members.size() > 1;
        return p.members.size() == type->count && type->count > 1 && type->size <= widest_load;
    }

    void load(int index, id place) {
        at(index).place = place;
        if (is_loaded_at_once(at(index), out.type_of(place))) {
            at(index).value = out.load(place);
            return;
        }
        for (const auto& [member, child] : at(index).members) load(child, out.member(place, member));
    }

    id rewrite(id old) override {
        const ir::node& n = from[old];
        if (n.kind == op::load && part_of_[old] >= 0) {
            load(part_of_[old], mapped(n.operands[0]));
            return at(part_of_[old]).value;
        }
        const bool extracts = (n.kind == op::member || n.kind == op::subscript) && part_of_[n.operands[0]] >= 0;
        if (!extracts || mapped(n.operands[0]) != ir::none) return copy(old);
        if (loaded_late_[old]) load(part_of_[old], out.member(at(part_of_[n.operands[0]]).place, n.part()));
        if (n.kind == op::member) return at(part_of_[old]).value;
        return out.load(out.subscript(at(part_of_[n.operands[0]]).place, mapped(n.operands[1]), n.where));
    }

    std::vector<part> parts_;
    ir::node_map<int> part_of_;
    ir::node_map<bool> loaded_late_;
    int epoch_ = 0;
    int writes_ = 0;  ///< The same at two points only if nothing is written on the way from one to the other.
    int all_writes_ = 0;
};

}  // namespace

ir::tree narrow_loads(const ir::tree& kernel) { return narrower(kernel).rewrite_all(); }

}  // namespace quoth::detail::codegen
