// Rather than keep a value from one loop over the items to the next, the driver computes it again, loads and all. The
// optimiser has forwarded stores to loads by then, so any load of memory that may change is at risk.
#include "codegen/analysis/passes.hpp"
#include "codegen/analysis/waits.hpp"
#include "codegen/targets/pocl.hpp"

#include <quoth/ir/detail/rewriter.hpp>

namespace quoth::detail::codegen {
namespace {

using ir::id;
using ir::op;

class load_pinning : public ir::rewriter {
public:
    explicit load_pinning(lowered_kernel& kernel) : rewriter(kernel.tree), kernel_(kernel), addressed_(from, false) {
        const auto note_addresses = [&](id each) {
            const ir::node& n = from[each];
            if (n.kind != op::subscript && !ir::is_call(n.kind)) return;
            for (const id operand : n.operands)
                if (from[operand].place) addressed_[from.root_of(operand)] = true;
        };
        for (const ir::function& f : from.functions) from.walk(f.body, note_addresses);
        from.walk(from.kernel.body, note_addresses);
    }

private:
    id rewrite(id old) override {
        if (!is_changeable_load(from[old])) return copy(old);
        const id place = from[old].operands[0];
        return read_by(from.space_of(place) == ir::space::private_ ? private_reader() : shared_reader(), mapped(place));
    }

    [[nodiscard]] bool is_changeable_load(const ir::node& n) const {
        if (n.kind != op::load) return false;
        const id root = from.root_of(n.operands[0]);
        if (from[root].kind == op::variable) return addressed_[root];
        const int memory = from[root].memory;
        if (memory == ir::none) return true;
        return from.memory_at(memory).space != ir::space::constant &&
               std::ranges::count(kernel_.restricted, from.storage_of(memory)) == 0;
    }

    /// A pointer to a member of a packed struct would claim an alignment that it lacks.
    [[nodiscard]] bool is_in_packed(id place) const {
        const ir::node& n = out[place];
        if (n.kind != op::member && n.kind != op::subscript) return false;
        return ir::is_packed(out.type_of(n.operands[0])) || is_in_packed(n.operands[0]);
    }

    id read_by(const char* reader, id place) {
        if (is_in_packed(place)) {
            ir::node part = out[place];
            part.operands[0] = read_by(reader, part.operands[0]);
            return out.add(std::move(part));
        }
        return out.intrinsic(reader, out.type_of(place), {place});
    }

    const char* shared_reader() {
        return kernel_.helpers.use("read_once", "#define read_once(p) (*(volatile __typeof__(*(p))*)(p))\n");
    }

    /// Of a private variable that is written once, the driver keeps one copy for the group and puts the written value
    /// in place of its loads, but misses one where two feed the same operation. So each read writes the value back.
    const char* private_reader() {
        shared_reader();
        return kernel_.helpers.use("read_private", "#define read_private(p) ({ \\\n"
                                                   "    __auto_type __at = (p); \\\n"
                                                   "    __auto_type __held = read_once(__at); \\\n"
                                                   "    *(volatile __typeof__(__held)*)__at = __held; \\\n"
                                                   "    __held; \\\n"
                                                   "})\n");
    }

    lowered_kernel& kernel_;
    ir::node_map<bool> addressed_;  ///< The variables that may stay in memory.
};

}  // namespace

void pin_loads(lowered_kernel& kernel, const compiler_quirks& quirks) {
    if (!quirks.repeats_loads_after_barriers) return;
    if (!wait_map(kernel.tree).effects_of(kernel.tree.kernel.body).waits) return;
    kernel.tree = load_pinning(kernel).rewrite_all();
    prune(kernel.tree);
}

}  // namespace quoth::detail::codegen
