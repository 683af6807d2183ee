#include "codegen/analysis/passes.hpp"
#include "codegen/targets/mesa.hpp"

#include <quoth/ir/detail/rewriter.hpp>

#include <map>

namespace quoth::detail::codegen {
namespace {

using ir::id;
using ir::op;

/// An initialiser becomes a store for each byte, and 4 KiB of those take 20 s to build.
constexpr std::size_t longest_initialiser = 64;

class respelling : public ir::rewriter {
public:
    respelling(lowered_kernel& kernel, const compiler_quirks& quirks)
        : rewriter(kernel.tree), helpers_(kernel.helpers), quirks_(quirks) {
        if (!quirks.ignores_array_alignment) return;
        for (int memory = 0; memory < static_cast<int>(from.memories.size()); ++memory) align_by_type(memory);
    }

private:
    // The `aligned` attribute of an array is ignored, so it is declared as wider words, and reached through a view.
    void align_by_type(int memory) {
        const ir::memory& m = from.memory_at(memory);
        if (m.sizing != ir::sizing::fixed || m.space == ir::space::constant) return;
        const std::size_t word = std::min<std::size_t>(from.alignment_of(memory), 8);
        if (word <= m.element->align) return;
        ir::memory view = m;
        view.sizing = ir::sizing::view;
        view.base = memory;
        views_.emplace(memory, out.add_memory(std::move(view)));
        ir::memory& words = out.built.memories[static_cast<std::size_t>(memory)];
        words.element = ir::integer_type(word, false);
        words.extents = {static_cast<std::int64_t>((bytes_of(m) + word - 1) / word)};
    }

    static std::size_t bytes_of(const ir::memory& m) {
        return static_cast<std::size_t>(m.fixed_size()) * m.element->size;
    }

    id rewrite(id old) override {
        const ir::node& n = from[old];
        if (quirks_.stalls_on_long_initialisers && n.kind == op::declare) return declare(n.memory);
        if (quirks_.prints_both_percent_signs && n.kind == op::print) return print(translated(old));
        if (quirks_.crashes_on_constant_unions && n.kind == op::compose && n.type->is_overlay()) return fill_union(n);
        if (quirks_.misfolds_narrow_integers_to_reals && is_narrow_integer_to_real(n)) {
            const id whole = out.convert(mapped(n.operands[0]), ir::shaped_like(n.type, ir::int_type()));
            return out.convert(opaque(out, helpers_, whole), n.type);
        }
        if (quirks_.misfolds_widened_integers) {
            if (n.kind == op::convert) return converted(mapped(n.operands[0]), n.type);
            if (n.kind == op::choose && (is_byte(n.blocks[0].result) || is_byte(n.blocks[1].result)))
                return choose_in_ints(n);
        }
        if (quirks_.drops_overwritten_stores && n.kind == op::builtin && has_second_result(n))
            return call_with_variable(translated(old));
        ir::node made = translated(old);
        if (const auto view = views_.find(n.memory); view != views_.end()) {
            made.memory = view->second;
        } else if (needs_variable(n)) {
            made.operands[0] = out.load(out.variable(made.operands[0]));
        } else {
            return copy(old);
        }
        return out.add(std::move(made));
    }

    id fill_union(const ir::node& made) {
        const id whole = out.variable(out.zero(made.type));
        out.store(out.member(whole, made.part()), mapped(made.operands[0]));
        return out.load(whole);
    }

    [[nodiscard]] bool is_narrow_integer_to_real(const ir::node& n) const {
        return n.kind == op::convert && n.type->lane()->is_floating() && from[n.operands[0]].type->lane()->size < 4;
    }

    // The optimiser goes wrong where a constant meets an integer that was widened from 8 bits or to 64.
    id converted(id value, ir::type_ref to) {
        const ir::type_ref narrow = out.type_of(value)->lane(), wide = to->lane();
        const id result = out.convert(value, to);
        const bool misleads = wide->is_integer() && !narrow->is_floating() && narrow->size < wide->size &&
                              (narrow->size == 1 || wide->size == 8);
        return misleads && !out.known(result) ? opaque(out, helpers_, result) : result;
    }

    [[nodiscard]] bool is_byte(id each) const {
        if (each == ir::none) return false;
        const ir::node& n = from[each];
        const bool is_test = ir::is_comparison(n.kind) || n.kind == op::logical_not || n.kind == op::constant ||
                             (n.kind == op::choose && n.type->is_boolean());
        return n.type->is_scalar() && n.type->size == 1 && !is_test;
    }

    // C's `?:` would widen the bytes by itself.
    id choose_in_ints(const ir::node& choice) {
        const auto side = [&](const ir::block& body) {
            return out.nest([&] { return converted(splice(body), ir::int_type()); });
        };
        ir::block if_true = side(choice.blocks[0]), if_false = side(choice.blocks[1]);
        return out.convert(out.choose(mapped(choice.operands[0]), std::move(if_true), std::move(if_false)),
                           choice.type);
    }

    /// As `sincos` has.
    [[nodiscard]] bool has_second_result(const ir::node& call) const { return from[call.operands.back()].place; }

    // Memory is volatile against dropped stores, and no built-in function takes a pointer to a volatile result.
    id call_with_variable(ir::node call) {
        const id place = call.operands.back(), variable = out.variable(out.zero(out.type_of(place)));
        call.operands.back() = variable;
        const id result = out.add(std::move(call));
        out.store(place, out.load(variable));
        return result;
    }

    /// Whether the compiler would crash on the node's first operand, unless that comes from a variable.
    [[nodiscard]] bool needs_variable(const ir::node& n) const {
        if (n.kind == op::reinterpret)
            return quirks_.crashes_on_reshaped_constants && n.type->count != from[n.operands[0]].type->count;
        if (n.kind != op::subscript || !quirks_.crashes_on_indexed_arguments) return false;
        id whole = n.operands[0];
        while (from[whole].kind == op::member) whole = from[whole].operands[0];
        return from[whole].kind == op::parameter;
    }

    id declare(int memory) {
        const ir::memory& m = out.built.memory_at(memory);
        const bool by_loop = bytes_of(m) > longest_initialiser;
        const id declared =
            out.add({.kind = op::declare, .memory = memory, .attribute = ir::attribute::uninitialised(by_loop)});
        if (by_loop)
            out.count(out.integer(0), out.integer(m.fixed_size()),
                      [&](id k) { out.store(out.element(memory, k), out.zero(m.element)); });
        return declared;
    }

    // `%%` is printed as it stands.
    id print(ir::node call) {
        std::string format = from.texts[call.text()];
        auto operand = call.operands.begin();
        for (std::size_t at = format.find('%'); at != std::string::npos; at = format.find('%', at + 2), ++operand) {
            if (format[at + 1] != '%') continue;
            format[at + 1] = 'c';
            operand = call.operands.insert(operand, out.integer('%'));
        }
        call.attribute = out.add_text(std::move(format));
        return out.add(std::move(call));
    }

    helper_set& helpers_;
    const compiler_quirks& quirks_;
    std::map<int, int> views_;
};

}  // namespace

void respell_miscompiled(lowered_kernel& kernel, const compiler_quirks& quirks) {
    const bool needed = quirks.ignores_array_alignment || quirks.stalls_on_long_initialisers ||
                        quirks.prints_both_percent_signs || quirks.misfolds_widened_integers ||
                        quirks.drops_overwritten_stores || quirks.crashes_on_reshaped_constants ||
                        quirks.crashes_on_indexed_arguments || quirks.crashes_on_constant_unions ||
                        quirks.misfolds_narrow_integers_to_reals;
    if (!needed) return;
    kernel.tree = respelling(kernel, quirks).rewrite_all();
    prune(kernel.tree);
}

}  // namespace quoth::detail::codegen
