#include "codegen/print/statements.hpp"

#include "codegen/analysis/loop_steps.hpp"
#include "codegen/lower/helpers.hpp"
#include "codegen/print/lines.hpp"

#include <quoth/codegen/detail/literals.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace quoth::detail::codegen {
namespace {

using ir::id;
using ir::op;

/// An `else if` whose condition needs statements nests. A chain that would reach past this depth is kept flat instead.
constexpr std::size_t deepest_arm = 12;

class statement_printer {
public:
    statement_printer(program_context& context, name_table& names)
        : context_(context), tree_(context.tree), plan_(context.plan), names_(names), print_(context) {}

    std::string run(const ir::block& body) && {
        statements(body);
        if (body.result != ir::none) line("return " + print_.assigned(body.result) + ";");
        return std::move(text_);
    }

private:
    void line(std::string_view content) { append_wrapped(text_, 4 * depth_, content); }

    void open(const std::string& header) {
        line(header + " {");
        ++depth_;
    }
    /// Closes a brace, and opens the next with `header` unless that is empty.
    void close(const std::string& header = {}) {
        --depth_;
        header.empty() ? line("}") : open("} " + header);
    }

    const std::string& give_name(id each, std::string name) { return context_.node_names[each] = std::move(name); }

    /// Prints the block's statements, then `finish`, while its names are still in scope.
    template <class Finish>
    void scope(const ir::block& body, const Finish& finish) {
        statements(body);
        finish();
        release_names(body);
    }
    void scope(const ir::block& body) {
        scope(body, [] {});
    }

    void statements(const ir::block& body) {
        for (const id each : body.nodes)
            if (!plan_.in_place(each)) statement(each);
    }

    void statement(id each) {
        const ir::node& n = tree_[each];
        switch (n.kind) {
            case op::branch: return branch(n);
            case op::count_loop: return count_loop(n);
            case op::while_loop: return while_loop(n);
            case op::choose:
                if (n.effect || !plan_.is_expression(n.blocks[0]) || !plan_.is_expression(n.blocks[1]))
                    return choice(each);
                [[fallthrough]];
            default: line(simple_statement(each) + ";");
        }
    }

    /// The type of a constant or counter. The frame's 64-bit ids come from functions that return `size_t`.
    std::string declared_type(const ir::node& n) {
        const bool from_frame = (n.kind == op::named || n.kind == op::counter) && n.name != nullptr;
        return from_frame && n.type == ir::ulong_type() ? "size_t" : context_.types.value_name(n.type);
    }

    std::string simple_statement(id each) {
        const ir::node& n = tree_[each];
        switch (n.kind) {
            case op::variable: {
                const std::string type = context_.types.value_name(n.type);
                const bool zeros = tree_[n.operands[0]].kind == op::zero && plan_.in_place(n.operands[0]);
                const std::string first = !zeros ? value_for(n.operands[0]) : n.type->is_vector() ? "0" : "{0}";
                const std::string name = n.name != nullptr ? names_.claim(n.name) : names_.next("v");
                return fmt::format("{} {} = {}", type, give_name(each, name), first);
            }
            case op::named: {
                const ir::node& value = tree_[n.operands[0]];
                const bool converts = value.kind == op::convert && plan_.in_place(n.operands[0]);
                const std::string definition = print_(converts ? value.operands[0] : n.operands[0]);
                return fmt::format("const {} {} = {}", declared_type(n), give_name(each, names_.claim(n.name)),
                                   definition);
            }
            case op::declare:
                return array_declaration(context_, names_, n.memory) + (n.uninitialised() ? "" : " = {0}");
            case op::advance:
                return context_.memory_names[static_cast<std::size_t>(n.memory)] + " += " + print_(n.operands[0]);
            case op::store: return store(each);
            case op::break_: return "break";
            case op::continue_: return "continue";
            case op::return_: return n.operands.empty() ? "return" : "return " + print_.assigned(n.operands[0]);
            case op::barrier: return "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)";
            case op::fence: return "mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)";
            case op::print: {
                std::string call = "printf(" + string_literal(tree_.texts[n.text()]);
                for (const id operand : n.operands) call += ", " + print_(operand);
                return call + ")";
            }
            default: {
                std::string definition = print_.definition(each);
                if (!plan_.is_used(each)) return definition;
                const std::string type = declared_type(n);
                return fmt::format("const {} {} = {}", type, give_name(each, names_.next("t")), definition);
            }
        }
    }

    std::string value_for(id each) {
        return tree_[each].type->is_integer() ? print_.loose(each) : print_.assigned(each);
    }

    std::string store(id each) {
        const ir::node& n = tree_[each];
        const std::string target = print_(n.operands[0]);
        const id operation = plan_.compound(each);
        if (operation == ir::none || !plan_.in_place(operation) || !plan_.in_place(n.operands[1]))
            return target + " = " + value_for(n.operands[1]);
        const op kind = tree_[operation].kind;
        const ir::node& change = tree_[tree_[operation].operands[1]];
        const bool by_one = change.kind == op::constant && change.type->is_integer() && change.bits() == 1;
        if (by_one && (kind == op::add || kind == op::subtract)) return (kind == op::add ? "++" : "--") + target;
        return fmt::format("{} {}= {}", target, expression_printer::sign(kind),
                           print_.compound_operand(operation, tree_[n.operands[0]].type));
    }

    /// The body's only statement if it is a simple one that declares nothing, or `none`.
    [[nodiscard]] id lone_statement(const ir::block& body) const {
        id found = ir::none;
        for (const id each : body.nodes) {
            if (plan_.in_place(each)) continue;
            const op kind = tree_[each].kind;
            const bool bare_call = ir::is_call(kind) && !plan_.is_used(each);
            const bool simple = bare_call || kind == op::store || ir::is_jump(kind) || ir::is_interaction(kind);
            if (found != ir::none || !simple) return ir::none;
            found = each;
        }
        return found;
    }

    /// `header` and a body, on one line if that is short.
    void controlled(const std::string& header, const ir::block& body) {
        const id lone = lone_statement(body);
        if (lone != ir::none) {
            const std::string joined = header + " " + simple_statement(lone) + ";";
            if (4 * depth_ + joined.size() <= 100) return line(joined), release_names(body);
        }
        open(header);
        scope(body);
        close();
    }

    void release_names(const ir::block& body) {
        for (const id each : body.nodes)
            if (tree_[each].kind == op::named || tree_[each].kind == op::counter)
                names_.release(context_.node_names[each]);
    }

    void choice(id each) {
        const ir::node& n = tree_[each];
        const bool used = plan_.is_used(each);
        const std::string test = print_(n.operands[0]), type = context_.types.value_name(n.type);
        const std::string name = used ? give_name(each, names_.next("t")) : "";
        const auto side = [&](const ir::block& body) {
            scope(body, [&] {
                if (used)
                    line(name + " = " + value_for(body.result) + ";");
                else if (tree_[body.result].effect && plan_.in_place(body.result))
                    line(print_(body.result) + ";");
            });
        };
        if (used) line(type + " " + name + ";");
        open("if (" + test + ")");
        side(n.blocks[0]);
        if (used || std::ranges::any_of(n.blocks[1].nodes, [&](id inner) { return tree_[inner].effect; })) {
            close("else");
            side(n.blocks[1]);
        }
        close();
    }

    void branch(const ir::node& n) {
        const std::vector<ir::block>& parts = n.blocks;
        std::size_t nested = 0;
        for (std::size_t arm = 2; arm + 1 < parts.size(); arm += 2) nested += plan_.is_expression(parts[arm]) ? 0 : 1;
        if (nested > 0 && depth_ + nested > deepest_arm) return flat_branch(parts);
        statements(parts[0]);
        const std::string first = "if (" + print_(parts[0].result) + ")";
        if (parts.size() == 2) return controlled(first, parts[1]);
        open(first);
        scope(parts[1]);
        for (std::size_t arm = 2; arm < parts.size(); arm += 2) {
            if (arm + 1 == parts.size()) {
                close("else");
            } else if (plan_.is_expression(parts[arm])) {
                close("else if (" + print_(parts[arm].result) + ")");
            } else {
                close("else");
                statements(parts[arm]);
                open("if (" + print_(parts[arm].result) + ")");
            }
            scope(parts[std::min(arm + 1, parts.size() - 1)]);
        }
        for (std::size_t level = 0; level <= nested; ++level) close();
    }

    /// Finds the number of the arm first, and then runs it.
    void flat_branch(const std::vector<ir::block>& parts) {
        const std::string taken = names_.claim("arm");
        const std::size_t arms = parts.size() / 2;
        line("int " + taken + " = 0;");
        for (std::size_t arm = 0; arm < arms; ++arm) {
            open("if (" + taken + " == 0)");
            const ir::block& test = parts[2 * arm];
            scope(test, [&] { line(fmt::format("if ({}) {} = {};", print_(test.result), taken, arm + 1)); });
            close();
        }
        for (std::size_t arm = 0; arm < arms; ++arm)
            controlled(fmt::format("if ({} == {})", taken, arm + 1), parts[2 * arm + 1]);
        if (parts.size() % 2 == 1) controlled("if (" + taken + " == 0)", parts.back());
    }

    void forbid_vectorising() {
        if (context_.keeps_loops_scalar) line("#pragma clang loop vectorize(disable) interleave(disable)");
    }

    void while_loop(const ir::node& n) {
        forbid_vectorising();
        const ir::block& test = n.blocks[0];
        if (plan_.is_expression(test)) return controlled("while (" + print_(test.result) + ")", n.blocks[1]);
        open("while (true)");
        statements(test);
        line("if (" + print_.negated(test.result) + ") break;");
        scope(n.blocks[1]);
        close();
    }

    /// The condition and the increment of a `for` whose counter is `k`.
    std::string progress(const ir::node& loop, const std::string& k) {
        const loop_step step = step_of(tree_, loop);
        if (step.goes == loop_step::direction::nowhere) return "false;";
        const std::string test = loop_test(loop, step, k);
        return test + "; " + (step.distance ? constant_step(loop, step, k) : variable_step(loop, step, k));
    }

    std::string loop_test(const ir::node& loop, const loop_step& step, const std::string& k) {
        std::string below = print_.compared(k, op::less, loop.operands[1]);
        std::string above = print_.compared(k, op::greater, loop.operands[1]);
        if (step.goes == loop_step::direction::up) return below;
        if (step.goes == loop_step::direction::down) return above;
        return fmt::format("{0} > 0 ? {1} : {0} < 0 && {2}", print_(loop.operands[2]), below, above);
    }

    [[nodiscard]] std::string constant_step(const ir::node& loop, const loop_step& step, const std::string& k) const {
        const bool up = step.goes == loop_step::direction::up;
        if (step.distance == 1U) return (up ? "++" : "--") + k;
        if (!step.may_overflow) return fmt::format("{} {}= {}", k, up ? '+' : '-', *step.distance);
        const std::string distance = scalar_literal(tree_[loop.operands[0]].type, *step.distance);
        return fmt::format("{0} = {1}({0}, {2})", k, up ? "add_sat" : "sub_sat", distance);
    }

    std::string variable_step(const ir::node& loop, const loop_step& step, const std::string& k) {
        const ir::type_ref type = tree_[loop.operands[0]].type;
        const bool up = step.goes == loop_step::direction::up;
        const std::string by = print_(loop.operands[2]);
        if (!step.may_overflow) return up ? fmt::format("{} += {}", k, by) : fmt::format("{0} = {0} + {1}", k, by);
        if (type->is_signed) return fmt::format("{0} = add_sat({0}, {1})", k, by);
        // The step may be signed where the counter is not.
        const std::string raised = fmt::format("add_sat({}, ({}){})", k, type->name, by);
        if (up) return k + " = " + raised;
        return fmt::format("{0} = {1} > 0 ? {2} : sub_sat({0}, abs({1}))", k, by, raised);
    }

    void count_loop(const ir::node& n) {
        const id counter = tree_.counter_of(n);
        const std::string first = value_for(n.operands[0]);
        constexpr std::array usual{"k", "j", "m", "p", "q"};
        const bool unnamed = tree_[counter].name == nullptr;
        const char* wanted = unnamed ? usual.at(std::min(unnamed_counters_, usual.size() - 1)) : tree_[counter].name;
        unnamed_counters_ += unnamed ? 1 : 0;
        const std::string k = give_name(counter, names_.claim(wanted));
        if (n.unrolling() != ir::unroll_vectors && n.unrolling() != ir::unroll_scalars) forbid_vectorising();
        if (n.unrolling() == ir::unroll_vectors)
            line("#pragma clang loop interleave_count(4)");
        else if (n.unrolling() == ir::unroll_scalars)
            line("#pragma clang loop vectorize(disable) unroll_count(4)");
        else if (n.unrolling() == ir::unroll_fully)
            line("#pragma unroll");
        else if (n.unrolling() != ir::unroll_by_driver)
            line(fmt::format("#pragma unroll {}", n.unrolling()));
        controlled(fmt::format("for ({} {} = {}; {})", declared_type(tree_[counter]), k, first, progress(n, k)),
                   n.blocks[0]);
        unnamed_counters_ -= unnamed ? 1 : 0;
    }

    program_context& context_;
    const ir::tree& tree_;
    const schedule& plan_;
    name_table& names_;
    expression_printer print_;
    std::string text_;
    std::size_t depth_ = 1;
    std::size_t unnamed_counters_ = 0;  ///< Of the loops around this line.
};

}  // namespace

std::string print_body(program_context& context, name_table& names, const ir::block& body) {
    return statement_printer(context, names).run(body);
}

std::string array_declaration(program_context& context, name_table& names, int memory) {
    const ir::memory& m = context.tree.memory_at(memory);
    const std::size_t align = context.tree.alignment_of(memory);
    const std::string type =
        (m.space == ir::space::constant ? "" : context.types.qualifier()) + context.types.stored_name(m.element);
    const std::string& name = context.memory_names[static_cast<std::size_t>(memory)] = names.claim(m.name);
    return fmt::format("{}{} {}[{}]{}", m.space == ir::space::private_ ? "" : std::string(keyword(m.space)) + " ", type,
                       name, m.fixed_size(),
                       align > m.element->align ? fmt::format(" __attribute__((aligned({})))", align) : "");
}

}  // namespace quoth::detail::codegen
