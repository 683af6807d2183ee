#pragma once

#include "codegen/print/conversions.hpp"
#include "codegen/print/declarations.hpp"
#include "codegen/print/schedule.hpp"

namespace quoth::detail::codegen {

/// What the printers of one program share.
struct program_context {
    const ir::tree& tree;
    const schedule& plan;
    name_table& names;
    type_declarations& types;
    ir::node_map<std::string> node_names;
    std::vector<std::string> memory_names;
    std::vector<std::string> function_names;
    bool keeps_loops_scalar = false;
};

/// Prints values and places with no more brackets and casts than C needs, or than a reader does.
class expression_printer {
public:
    explicit expression_printer(program_context& context)
        : context_(context), tree_(context.tree), implicit_(context.tree, context.plan) {}

    /// The node's name if it has one, or else its definition.
    std::string operator()(ir::id each) { return print(each).text; }
    std::string definition(ir::id each) { return define(each).text; }
    /// `each` where C converts to its type by itself: on the right of an assignment.
    std::string assigned(ir::id each) { return print(implicit_.before_widening(each)).text; }
    /// The right side of `x op= y`, for the node of `op`.
    std::string compound_operand(ir::id operation, ir::type_ref left);
    /// `a < b` and the like, for texts and nodes of one type.
    std::string compared(const std::string& left, ir::op kind, ir::id right);
    std::string negated(ir::id condition);
    /// With exactly its type, for overloaded functions.
    std::string exact(ir::id each);
    /// Without the suffix of a small constant.
    std::string loose(ir::id each) { return relaxed(each).text; }

    static const char* sign(ir::op kind) { return operator_for(kind).sign; }

private:
    /// A scale, from the loosest to the tightest.
    enum class binding_power {
        choice,
        either,
        both,
        bit_or,
        bit_xor,
        bit_and,
        equality,
        order,
        shift,
        sum,
        product,
        prefix,
        postfix
    };
    struct fragment {
        std::string text;
        binding_power power = binding_power::postfix;
    };
    struct binary_operator {
        const char* sign;
        binding_power power;
    };
    static binary_operator operator_for(ir::op kind);
    static bool is_bitwise(binding_power power);
    static std::string within(const fragment& inner, binding_power least);
    static std::string operand_text(const fragment& inner, binding_power outer, bool on_right);

    fragment print(ir::id each);
    fragment define(ir::id each);
    fragment relaxed(ir::id each);
    std::string index(ir::id each);
    fragment exact_fragment(ir::id each);
    fragment binary(const ir::node& n);
    fragment vector_operand(ir::id each);
    fragment prefix(const char* text, ir::id operand);
    fragment conversion(const ir::node& n);
    fragment reinterpretation(const ir::node& n);
    fragment composition(const ir::node& n);
    fragment part(const ir::node& n);
    fragment choice(const ir::node& n);
    fragment array(int memory);
    std::string lanes_pointer(ir::id vector);
    std::string address(ir::id place);
    std::string arguments(const ir::node& n);

    program_context& context_;
    const ir::tree& tree_;
    implicit_conversions implicit_;
};

}  // namespace quoth::detail::codegen
