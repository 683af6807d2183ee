#pragma once

#include "codegen/print/names.hpp"

#include <quoth/codegen/detail/target.hpp>
#include <quoth/ir/detail/tree.hpp>

#include <map>
#include <set>

namespace quoth::detail::codegen {

/// Names the types of a program, and declares those that it uses with the layout that they have on the host.
class type_declarations {
public:
    type_declarations(name_table& names, const target& device, const ir::tree& program)
        : names_(names), device_(device), program_(program) {}

    /// How a value of the type is spelled.
    std::string value_name(ir::type_ref type);
    /// How it is spelled in memory, where a `bool` is a byte.
    std::string stored_name(ir::type_ref type) { return type->is_boolean() ? "uchar" : value_name(type); }
    /// How it is spelled when it names bytes that were stored as another type.
    std::string alias_name(ir::type_ref type);
    [[nodiscard]] std::string pointer_name(ir::space space, bool read_only, const std::string& element) const;
    /// What goes before the type of a member or an element.
    [[nodiscard]] const char* qualifier() const { return device_.quirks.drops_overwritten_stores ? "volatile " : ""; }
    const std::string& field_name(ir::type_ref record, std::size_t index);
    /// Whether padding is declared as a member before this part, so that an initialiser must give it a value.
    [[nodiscard]] bool follows_padding(ir::type_ref whole, std::size_t index) const;

    [[nodiscard]] std::string source() const;

private:
    struct declared {
        std::string name;
        std::vector<std::string> fields;
        std::vector<std::string> gaps;  ///< For the padding before each field, and then for that at the end.
    };
    const declared& declare(ir::type_ref type);
    [[nodiscard]] bool declares_all_padding(ir::type_ref record) const;
    [[nodiscard]] std::string member_type(ir::type_ref type) const;
    [[nodiscard]] std::string record_source(ir::type_ref type, std::size_t align) const;
    [[nodiscard]] std::string overlay_source(ir::type_ref type) const;

    name_table& names_;
    const target& device_;
    const ir::tree& program_;
    std::map<ir::type_ref, declared> declared_;
    std::vector<ir::type_ref> order_;
    std::set<ir::type_ref> placed_by_host_;  ///< Those inside others, or behind a view.
    std::vector<std::pair<ir::type_ref, std::string>> aliases_;
};

}  // namespace quoth::detail::codegen
