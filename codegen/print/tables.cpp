#include "codegen/print/tables.hpp"

#include "codegen/print/lines.hpp"
#include "codegen/print/statements.hpp"

#include <quoth/codegen/detail/literals.hpp>

#include <fmt/format.h>

#include <utility>

namespace quoth::detail::codegen {
namespace {

bool holds_triple(ir::type_ref type) {
    if (type->is_scalar() || type->is_vector()) return type->is_vector() && type->count == 3;
    if (type->element != nullptr) return holds_triple(type->element);
    return std::ranges::any_of(type->fields, [](const ir::field& each) { return holds_triple(each.type); });
}

std::string initialiser(const type_declarations& types, ir::type_ref type, const std::byte* bytes) {
    if (type->is_scalar()) return constant_expression(type, bytes);
    std::string parts;
    for (const std::size_t i : ir::parts_by_offset(type))
        parts += fmt::format("{}{}{}", parts.empty() ? "" : ", ", types.follows_padding(type, i) ? "{0}, " : "",
                             initialiser(types, type->part(i), bytes + type->offset_of(i)));
    if (type->is_vector()) return fmt::format("({})({})", type->name, parts);
    return type->kind == ir::type_kind::array ? "{{" + parts + "}}" : "{" + parts + "}";
}

std::string listed(const type_declarations& types, std::string row, ir::type_ref element,
                   const std::vector<std::byte>& contents) {
    std::string text;
    for (std::size_t at = 0; at < contents.size(); at += element->size) {
        const std::string value = initialiser(types, element, contents.data() + at);
        if (row.size() + value.size() + 3 > line_width) text += std::exchange(row, "   ") + "\n";
        row += (row.back() == '{' ? "" : " ") + value + (at + element->size < contents.size() ? "," : "}");
    }
    return text + row;
}

}  // namespace

std::string table_source(program_context& context, int memory, const target& device) {
    const ir::memory& m = context.tree.memory_at(memory);
    const std::string declared = array_declaration(context, context.names, memory);
    if (!device.quirks.misplaces_triples || !holds_triple(m.element))
        return listed(context.types, declared + " = {", m.element, m.contents) + ";";

    std::string& name = context.memory_names[static_cast<std::size_t>(memory)];
    const std::string head = fmt::format("constant union {{ uchar {0}_bytes[{1}]; {2}; }} {0} = {{{{", name,
                                         m.contents.size(), declared.substr(declared.find(' ') + 1));
    name += "." + name;
    return listed(context.types, head, ir::integer_type(1, false), m.contents) + "};";
}

}  // namespace quoth::detail::codegen
