#include "codegen/analysis/passes.hpp"

#include <quoth/codegen/detail/facts.hpp>
#include <quoth/ir/detail/small_real.hpp>

#include <algorithm>
#include <set>

namespace quoth::detail::codegen {
namespace {

using ir::id;
using ir::op;

std::size_t smaller_size(std::size_t a, std::size_t b) { return a == 0 || b == 0 ? a + b : std::min(a, b); }

class surveyor {
public:
    explicit surveyor(const ir::tree& kernel) : tree_(kernel), uses_(kernel.memories.size()) {}

    facts run() {
        // Callees come first, so what one does with its parameters is known by the time of its calls.
        for (const ir::function& f : tree_.functions) survey(f, false);
        survey(tree_.kernel, true);
        for (const ir::parameter& each : tree_.kernel.parameters) {
            const int memory = tree_[each.node].memory;
            found_.arrays.push_back(memory == ir::none ? array_use{} : use_of(memory));
        }
        for (const int memory : reached_) count_bytes(tree_.memory_at(memory));
        found_.observes_groups = found_.observes_groups || tree_.required_items() != 0;
        found_.private_bytes = std::max(private_bytes_of(tree_), found_.declared_private_bytes);
        survey_elements_by_range();
        return found_;
    }

private:
    void survey_elements_by_range() {
        bool any_narrow = false, all_plain = !found_.uses_ids && !hands_on_elements_;
        for (std::size_t i = 0; i < found_.arrays.size(); ++i) {
            const array_use& use = found_.arrays[i];
            if (!use.by_range) continue;
            const ir::type_ref element = tree_[tree_.kernel.parameters[i].node].type;
            if (use.read) found_.read_by_range += element->size;
            any_narrow |= element->size < 4;
            all_plain &= use.only_by_range && use.always_by_range && element->is_scalar() && !element->is_boolean() &&
                         element->size <= 4;
        }
        found_.packable = any_narrow && all_plain;
    }

    array_use& use_of(int memory) { return uses_[static_cast<std::size_t>(tree_.storage_of(memory))]; }

    void count_bytes(const ir::memory& m) {
        const std::size_t bytes = static_cast<std::size_t>(m.fixed_size()) * m.element->size;
        found_.cooperative = found_.cooperative || m.space == ir::space::local;
        if (m.sizing == ir::sizing::per_subgroup) found_.local_bytes_per_subgroup += bytes;
        if (m.sizing != ir::sizing::fixed) return;
        (m.space == ir::space::local      ? found_.local_bytes
         : m.space == ir::space::constant ? found_.constant_bytes
                                          : found_.declared_private_bytes) += bytes;
    }

    void survey(const ir::function& f, bool is_kernel) {
        may_have_left_ = false;
        in_kernel_ = is_kernel;
        survey(f.body, true);
    }

    /// `always` says that every item that starts the function gets to the start of `body`.
    void survey(const ir::block& body, bool always) {
        for (const id each : body.nodes) {
            const ir::node& n = tree_[each];
            survey(n, always && !may_have_left_);
            for (const ir::block& inner : n.blocks) {
                const bool first_test = (n.kind == op::branch || n.kind == op::while_loop) && &inner == n.blocks.data();
                survey(inner, always && (first_test || surely_runs(n)));
            }
        }
    }

    [[nodiscard]] bool surely_runs(const ir::node& n) const {
        if (n.kind != op::count_loop) return false;
        const auto constant = [&](id operand) { return tree_[operand].kind == op::constant; };
        const auto value = [&](std::size_t i) { return tree_[n.operands[i]].signed_value(); };
        bool jumps = false;
        tree_.walk(n.blocks[0], [&](id each) {
            jumps = jumps || tree_[each].kind == op::break_ || tree_[each].kind == op::continue_;
        });
        return !jumps && std::ranges::all_of(n.operands, constant) &&
               (value(2) > 0 ? value(0) < value(1) : value(0) > value(1));
    }

    void survey(ir::type_ref type) {
        found_.needs_double |= ir::contains(type, ir::floating_type(8));
        for (const int exponent_bits : {ir::half_exponent_bits, ir::bfloat16_exponent_bits})
            found_.has_small_reals |= ir::contains(type, ir::small_real_type(exponent_bits));
    }

    void survey(const ir::node& n, bool always) {
        if (n.type != nullptr && types_.insert(n.type).second) survey(n.type);
        if (n.memory != ir::none) reach(n);
        if (n.kind != op::member && n.kind != op::subscript)
            for (const id operand : n.operands)
                if (tree_[operand].place) access(n, operand, always);
        switch (n.kind) {
            case op::query: return ask(n);
            case op::call: return call(n, always);
            case op::variable: found_.declared_private_bytes += n.type->is_aggregate() ? n.type->size : 0; return;
            case op::count_loop:
            case op::while_loop: ++found_.loops; return;
            case op::return_: may_have_left_ = true; return;
            case op::subgroup:
                found_.uses_subgroups = true;
                if (n.is(op::subgroup, ir::subgroup_op::ballot) || n.is(op::subgroup, ir::subgroup_op::match))
                    found_.has_narrow_masks |= n.type == ir::uint_type();
                if (ir::multiplies_matrices(n.as<ir::subgroup_op>())) found_.needs_matrix_units = true;
                [[fallthrough]];
            case op::barrier: found_.cooperative = true; [[fallthrough]];
            case op::fence: found_.orders_memory = true; return;
            case op::atomic:
                found_.needs_atomics64 = found_.needs_atomics64 || tree_[n.operands[0]].type->size == 8;
                found_.orders_memory = found_.orders_memory || ir::can_signal(n.as<ir::atomic_op>());
                return;
            case op::print: found_.prints = true; return;
            default: return;
        }
    }

    void reach(const ir::node& n) {
        const ir::memory& m = tree_.memory_at(n.memory);
        array_use& use = use_of(n.memory);
        reached_.insert(tree_.storage_of(n.memory));
        if (m.space == ir::space::image) {
            found_.needs_images = true;
            found_.needs_3d_image_writes |= m.rank == 3 && !m.read_only;
            use.read |= n.kind == op::sample;
        }
        if (m.sizing == ir::sizing::view) {
            use.view_alignment = std::max(use.view_alignment, m.element->align);
            use.only_by_range = false;
        }
        if (n.kind == op::element && n.as<ir::indexing>() == ir::indexing::range) {
            use.by_range = true;
            found_.widest_by_range = std::max(found_.widest_by_range, m.element->size);
            // An array that the kernel declares does not have the range's shape, and an image has no flat index.
            found_.uses_ids = found_.uses_ids || m.space != ir::space::global;
        } else if (n.kind == op::element) {
            use.only_by_range = false;
        }
        if (n.kind != op::array_query || n.type->size == 8) return;
        if (n.as<ir::array_query>() == ir::array_query::size || m.sizing == ir::sizing::view)
            use.narrow_size = smaller_size(use.narrow_size, m.element->size);
        else
            use.narrow_queries = true;
    }

    void access(const ir::node& by, id place, bool always) {
        const ir::node& root = tree_[tree_.root_of(place)];
        if (root.kind != op::element) return;
        const ir::memory& m = tree_.memory_at(root.memory);
        array_use& use = use_of(root.memory);
        if (root.as<ir::indexing>() == ir::indexing::range &&
            (!in_kernel_ || (by.kind != op::load && by.kind != op::store)))
            hands_on_elements_ = true;
        use.read = use.read || by.kind != op::store;
        use.written = use.written || by.kind != op::load;
        // A function that reaches one of the kernel's arrays by capture may itself be called under a guard.
        if (!always || !(in_kernel_ || m.of_function)) return;
        const bool by_range = root.as<ir::indexing>() == ir::indexing::range;
        if (by_range && m.sizing != ir::sizing::view)
            use.always_by_range = true;
        else if (by_range || (root.as<ir::indexing>() == ir::indexing::flat && is_only_id(root.operands[0])))
            use.always_by_id = std::max(use.always_by_id, m.element->size);
    }

    [[nodiscard]] bool is_only_id(id index) const {
        return tree_.rank == 1 && tree_[index].is(op::query, ir::query::global_id);
    }

    void ask(const ir::node& n) {
        const bool narrow = n.type->size < 8;
        switch (n.as<ir::query>()) {
            case ir::query::global_id:
                found_.uses_ids = true;
                (narrow ? found_.narrow_id : found_.wide_id).at(n.dimension()) = true;
                return;
            case ir::query::global_size:
                found_.uses_ids = true;
                found_.narrow_size.at(n.dimension()) |= narrow;
                return;
            case ir::query::inside: found_.asks_inside = true; return;
            case ir::query::subgroup_size: return;
            case ir::query::group_id:
            case ir::query::num_groups: found_.narrow_groups.at(n.dimension()) |= narrow; [[fallthrough]];
            default: found_.observes_groups = true;
        }
    }

    void call(const ir::node& n, bool always) {
        const ir::function& callee = tree_.functions[n.callee()];
        if (!callee.imported.empty()) found_.observes_groups = found_.orders_memory = true;  // For all we know.
        for (std::size_t i = 0; i < n.operands.size(); ++i) {
            if (tree_[n.operands[i]].kind != op::array) continue;
            const ir::memory& given = tree_.memory_at(tree_[n.operands[i]].memory);
            const array_use inside = callee.imported.empty()
                                         ? use_of(tree_[callee.parameters[i].node].memory)
                                         : array_use{.read = true, .written = !given.read_only, .only_by_range = false};
            merge(use_of(tree_[n.operands[i]].memory), inside, given, always && (in_kernel_ || given.of_function));
        }
    }

    static void merge(array_use& use, const array_use& inside, const ir::memory& given, bool always) {
        use.read |= inside.read;
        use.written |= inside.written;
        use.by_range |= inside.by_range;
        use.only_by_range &= inside.only_by_range;
        use.narrow_queries |= inside.narrow_queries;
        use.narrow_size = smaller_size(use.narrow_size, inside.narrow_size);
        use.view_alignment = std::max(use.view_alignment, inside.view_alignment);
        if (!always) return;
        use.always_by_id = std::max(use.always_by_id, inside.always_by_id);
        if (inside.always_by_range && given.sizing == ir::sizing::view)
            use.always_by_id = std::max(use.always_by_id, given.element->size);
        else
            use.always_by_range |= inside.always_by_range;
    }

    const ir::tree& tree_;
    std::vector<array_use> uses_;
    std::set<int> reached_;
    std::set<ir::type_ref> types_;
    facts found_;
    bool may_have_left_ = false;
    bool in_kernel_ = false;
    bool hands_on_elements_ = false;  ///< A function or an atomic reaches some `a[r]`.
};

}  // namespace

facts analyse(const ir::tree& kernel) { return surveyor(kernel).run(); }

}  // namespace quoth::detail::codegen
