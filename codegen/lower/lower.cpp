#include "codegen/lower/lower.hpp"

#include "codegen/analysis/loop_steps.hpp"
#include "codegen/analysis/passes.hpp"
#include "codegen/lower/checker.hpp"
#include "codegen/lower/frame.hpp"
#include "codegen/lower/primitives.hpp"
#include "codegen/lower/small_reals.hpp"

#include <quoth/ir/detail/rewriter.hpp>

#include <optional>
#include <unordered_map>

namespace quoth::detail::codegen {
namespace {

using ir::id;
using ir::op;
using source = binding::source;

/// For the inputs that the host supplies. The kernel's frame works out the others.
source source_of(input::kind what) {
    switch (what) {
        case input::kind::offset: return source::offset;
        case input::kind::extent: return source::extent;
        case input::kind::lbound: return source::lbound;
        case input::kind::range_size: return source::range_size;
        case input::kind::range_offset: return source::range_offset;
        default: return source::array;
    }
}

class lowering : public ir::rewriter {
public:
    lowering(const analysed_kernel& kernel, const target& device, const spellings& dialect, const variant& form,
             helper_set helpers)
        : rewriter(kernel.tree), kernel_(kernel), context_{out, result_.helpers, device, dialect, form} {
        result_.helpers = std::move(helpers);
        if (form.checked) checker_.emplace(out, result_.helpers);
    }

    lowered_kernel run() && {
        for (const ir::function& f : from.functions) lower_function(f);
        lower_kernel();
        if (checker_) result_.sites = std::move(checker_->sites);
        result_.tree = std::move(out.built);
        prune(result_.tree);
        return std::move(result_);
    }

private:
    [[nodiscard]] const variant& form() const { return context_.form; }

    [[nodiscard]] ir::block after_prologue(ir::block body) const {
        body.nodes.insert(body.nodes.begin(), inputs_->prologue().begin(), inputs_->prologue().end());
        return body;
    }

    void lower_function(const ir::function& f) {
        inputs_.emplace(out, kernel_, context_.device, form(), false);
        ir::function made = with_body(f, after_prologue(rewrite_block(f.body)));
        made.effect = made.effect || form().checked;
        callee_inputs_.emplace_back();
        for (const auto& [each, leaf] : inputs_->needed()) {
            made.parameters.push_back({inputs_->name_of(each), leaf});
            callee_inputs_.back().push_back(each);
        }
        out.built.functions.push_back(std::move(made));
    }

    void lower_kernel() {
        inputs_.emplace(out, kernel_, context_.device, form(), true);
        in_kernel = true;
        ir::block body = out.nest([&] {
            for (std::size_t i = 0; i < from.kernel.parameters.size(); ++i) declare_parameter(i);
            if (checker_) out.add({.kind = op::declare, .memory = checker_->failed});
            add_frame(out, *inputs_, packed_, form(), [&] { splice(from.kernel.body); });
        });
        out.built.kernel = {.name = from.kernel.name, .body = after_prologue(std::move(body))};
        bind_parameters();
    }

    void declare_parameter(std::size_t position) {
        const id old = from.kernel.parameters[position].node;
        const int memory = from[old].memory;
        parameters_.emplace(old, out.add(translated(old)));
        const array_use& use = kernel_.facts.arrays[position];
        if (memory == ir::none || from.memory_at(memory).space != ir::space::global) return;
        if (form().sliced && (use.read || use.written))
            out.add({.kind = op::advance, .memory = memory, .operands = {inputs_->get({memory, input::kind::offset})}});
        // `restrict` lets a compiler move accesses across a barrier, which is harmless only if none is a write.
        if (form().disjoint && !(use.written && kernel_.facts.orders_memory)) result_.restricted.push_back(memory);
    }

    void bind(source what, int position, int dimension, std::string name, id leaf) {
        result_.bindings.push_back({what, position, dimension, out.type_of(leaf)});
        out.built.kernel.parameters.push_back({std::move(name), leaf});
    }

    void bind_inputs(int memory, int position) {
        for (const auto& [each, leaf] : inputs_->needed())
            if (each.memory == memory && each.what != input::kind::array)
                bind(source_of(each.what), position, each.dimension, inputs_->name_of(each), leaf);
    }

    void bind_parameters() {
        int position = 0;
        for (const ir::parameter& each : from.kernel.parameters) {
            const int memory = from[each.node].memory;
            bind(memory == ir::none ? source::value : source::array, position, 0, each.name, parameters_.at(each.node));
            if (memory != ir::none) bind_inputs(memory, position);
            ++position;
        }
        bind_inputs(ir::none, 0);
        for (const auto& [each, leaf] : inputs_->needed())
            if (each.what == input::kind::array) bind_own_array(each.memory, leaf);
    }

    void bind_own_array(int memory, id leaf) {
        ir::memory& m = out.built.memories[static_cast<std::size_t>(memory)];
        if (m.sizing == ir::sizing::per_subgroup && from.required_items() != 0) {
            const int lanes = context_.device.subgroup_size;
            m.sizing = ir::sizing::fixed;
            m.extents = {(static_cast<std::int64_t>(from.required_items()) + lanes - 1) / lanes};
        }
        if (m.sizing == ir::sizing::per_subgroup) bind(source::totals, 0, 0, m.name, leaf);
        if (checker_ && memory == checker_->faults) bind(source::faults, 0, 0, m.name, leaf);
        if (m.sizing == ir::sizing::fixed && m.space == ir::space::local) result_.local_arrays.push_back(memory);
    }

    id rewrite(id old) override {
        const ir::node& n = from[old];
        if (const auto found = parameters_.find(old); found != parameters_.end()) return found->second;
        const auto dimension = [&] { return static_cast<int>(n.dimension()); };
        if ((n.kind == op::load || n.kind == op::store) && from.space_of(n.operands[0]) == ir::space::image)
            return lower_pixel_access(n);
        switch (n.kind) {
            case op::sample:
                return lower_image_read(context_, inputs_->get({n.memory}), mapped(n.operands[0]),
                                        ir::sampling::unpacked(n.detail));
            case op::query: return out.convert(inputs_->answer(n.as<ir::query>(), dimension()), n.type);
            case op::array_query:
                return out.convert(inputs_->answer(n.as<ir::array_query>(), n.memory, dimension()), n.type);
            case op::array: return inputs_->get({n.memory});
            case op::element: return lower_element(translated(old));
            case op::mark:
            case op::vouch: return mapped(n.operands[0]);
            case op::builtin: return lower_builtin(context_, translated(old));
            case op::multiply: return lower_product(context_, translated(old));
            case op::saturate: return lower_saturation(context_, translated(old));
            case op::compose: return lower_composition(translated(old));
            case op::call: return lower_call(translated(old));
            case op::count_loop:
            case op::while_loop: return lower_loop(old);
            case op::return_:
                if (!in_kernel || form().widening == widening::none) return copy(old);
                return out.add({.kind = op::continue_});
            case op::fence: return lower_fence(context_, translated(old));
            case op::subgroup: return lower_subgroup_op(context_, translated(old));
            default: return checker_ ? lower_checked(old) : lower_unchecked(old);
        }
    }

    id lower_unchecked(id old) {
        if (from[old].kind == op::check) return ir::none;
        return from[old].kind == op::atomic ? lower_atomic(context_, translated(old)) : copy(old);
    }

    id lower_checked(id old) {
        ir::node made = translated(old);
        if (made.kind == op::check) {
            checker_->check(*inputs_, {.text = from.texts[made.text()], .where = made.where}, made.operands[0],
                            {ir::none, ir::none, ir::none});
            return ir::none;
        }
        if (made.kind == op::store || made.kind == op::atomic) return guard_write(std::move(made));
        if ((made.kind == op::divide || made.kind == op::remainder) && made.type->lane()->is_integer()) {
            made.operands[1] = checker_->check_division(*inputs_, made);
        } else if (made.kind == op::subscript) {
            const ir::type_ref whole = out.type_of(made.operands[0]);
            const check_site site{check_site::test::flat_index, whole->is_vector() ? "a vec" : "a std::array", 0,
                                  made.where};
            const id count = out.integer(static_cast<std::int64_t>(whole->count));
            made.operands[1] = checker_->check_index(*inputs_, site, made.operands[1], out.integer(0), count).from_zero;
        } else {
            return copy(old);
        }
        return out.add(std::move(made));
    }

    // Other items may be waiting for an atomic or a local store, so those are left out only if their own index is bad.
    id guard_write(ir::node write) {
        const id root = out.built.root_of(write.operands[0]);
        const bool stores = write.kind == op::store;
        id allowed = valid_.contains(root) ? valid_.at(root) : out.boolean(true);
        if (stores && out.built.space_of(root) == ir::space::global)
            allowed = out.unary(op::logical_not, checker_->has_failed(*inputs_));
        const auto perform = [&] { return stores ? out.add(write) : lower_atomic(context_, write); };
        if (out.known(allowed) == 1) return perform();
        if (write.type == nullptr) return out.when(allowed, [&] { perform(); }), ir::none;
        ir::block performed = out.nest(perform);
        return out.choose(allowed, std::move(performed), out.nest([&] { return out.zero(write.type); }));
    }

    id lower_element(ir::node element) {
        const int memory = element.memory;
        if (const id lane = packed_.place_of(memory); lane != ir::none) return lane;
        const bool by_range = element.as<ir::indexing>() == ir::indexing::range;
        const bool flat = element.as<ir::indexing>() == ir::indexing::flat || (by_range && form().flat);
        inputs_->touch(memory);
        for (int d = 0; by_range && d < inputs_->rank(); ++d)
            element.operands.push_back(inputs_->answer(ir::query::global_id, d));

        const bool of_image = from.memory_at(memory).space == ir::space::image;
        std::vector<id> coordinates;
        id index = ir::none, valid = out.boolean(true);
        for (int d = 0; d < static_cast<int>(element.operands.size()); ++d) {
            const id given = element.operands[static_cast<std::size_t>(d)];
            const id first = flat ? out.integer(0) : inputs_->answer(ir::array_query::lbound, memory, d);
            const auto count = [&] {
                return inputs_->answer(flat ? ir::array_query::size : ir::array_query::extent, memory, d);
            };
            id along = out.known(first) == 0 ? given : out.binary(op::subtract, given, first);
            if (checker_) {
                const auto test =
                    flat || element.operands.size() == 1 ? check_site::test::flat_index : check_site::test::index;
                const check_site site{test, "\"" + from.memory_at(memory).name + "\"", d, element.where};
                const checker::index safe = checker_->check_index(*inputs_, site, given, first, count());
                along = safe.from_zero;
                valid = out.known(valid) == 1 ? safe.valid : out.both(valid, safe.valid);
            }
            if (of_image)
                coordinates.insert(coordinates.begin(), out.convert(along, ir::int_type()));
            else
                index = d == 0 ? along : out.binary(op::add, out.binary(op::multiply, index, count()), along);
        }
        if (of_image) return as_vector(std::move(coordinates));
        const id place = out.element(memory, index);
        if (checker_) valid_.emplace(place, valid);
        return place;
    }

    id as_vector(std::vector<id> coordinates) {
        if (coordinates.size() == 3) coordinates.push_back(out.integer(0));
        const ir::type_ref type = ir::vector_type(ir::int_type(), coordinates.size());
        return out.compose(type, std::move(coordinates));
    }

    /// An image's element has been lowered to its coordinates.
    id lower_pixel_access(const ir::node& access) {
        const id image = inputs_->get({from[access.operands[0]].memory}), at = mapped(access.operands[0]);
        if (access.kind == op::load) return lower_image_read(context_, image, at, {});
        const auto write = [&] { lower_image_write(context_, image, at, mapped(access.operands[1])); };
        if (checker_)
            out.when(out.unary(op::logical_not, checker_->has_failed(*inputs_)), write);
        else
            write();
        return ir::none;
    }

    // A call keeps the compiler from making constant data of the whole.
    id lower_composition(ir::node whole) {
        for (id& part : whole.operands)
            if (const ir::type_ref type = out.type_of(part);
                context_.device.quirks.misplaces_triples && type->is_vector() && type->count == 3)
                part = out.intrinsic(ir::permanent("convert_" + type->name), type, {part});
        return out.add(std::move(whole));
    }

    id lower_call(ir::node call) {
        const ir::function& callee = out.built.functions[call.callee()];
        for (input each : callee_inputs_[call.callee()]) {
            for (std::size_t i = 0; i < from.functions[call.callee()].parameters.size(); ++i)
                if (each.memory != ir::none && out[callee.parameters[i].node].memory == each.memory) {
                    each.memory = out[call.operands[i]].memory;
                    break;
                }
            call.operands.push_back(inputs_->get(each));
        }
        call.effect = callee.effect;
        return out.add(std::move(call));
    }

    /// As a loop over a group's subgroups often does, once the sizes of both are known.
    [[nodiscard]] bool runs_once(const ir::node& loop, const ir::node& made) const {
        if (loop.kind != op::count_loop || out.known(made.operands[0]) != 0 || out.known(made.operands[1]) != 1 ||
            out.known(made.operands[2]) != 1)
            return false;
        bool jumps = false;
        from.walk(loop.blocks[0],
                  [&](id each) { jumps = jumps || from[each].kind == op::break_ || from[each].kind == op::continue_; });
        return !jumps;
    }

    id lower_loop(id old) {
        const ir::node& n = from[old];
        ir::node made = translated(old);
        if (runs_once(n, made)) {
            const id counter = from.counter_of(n);
            for (const id each : n.blocks[0].nodes) remap(each, each == counter ? made.operands[0] : rewrite(each));
            return ir::none;
        }
        if (n.kind == op::count_loop) made.detail = ir::detail_of(stepping_of(from, n, form().wide));
        for (const ir::block& inner : n.blocks)
            made.blocks.push_back(out.nest([&] {
                // A failed item reads wrong data, on which it might go round for ever.
                if (checker_ && !kernel_.facts.cooperative && &inner == &n.blocks.back())
                    out.when(checker_->has_failed(*inputs_), [&] { out.statement(op::break_); });
                return splice(inner);
            }));
        return out.add(std::move(made));
    }

    const analysed_kernel& kernel_;
    lowered_kernel result_;
    primitive_context context_;
    packed_elements packed_{out, kernel_};
    std::optional<checker> checker_;
    std::optional<function_inputs> inputs_;
    std::vector<std::vector<input>> callee_inputs_;
    std::unordered_map<id, id> parameters_;  ///< The kernel's own, which both copies of a widened body share.
    std::unordered_map<id, id> valid_;       ///< For each checked element, whether its index is in bounds.
};

}  // namespace

lowered_kernel lower(const analysed_kernel& kernel, const target& device, const spellings& dialect,
                     const variant& form) {
    helper_set helpers;
    if (!kernel.facts.has_small_reals) return lowering(kernel, device, dialect, form, helpers).run();
    const analysed_kernel in_bits{store_as_bits(kernel.tree, device.quirks, helpers), kernel.facts};
    return lowering(in_bits, device, dialect, form, std::move(helpers)).run();
}

}  // namespace quoth::detail::codegen
