#include "codegen/print/declarations.hpp"

#include "codegen/lower/helpers.hpp"
#include "codegen/print/padding.hpp"

#include <quoth/codegen/detail/codegen.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace quoth::detail::codegen {
namespace {

constexpr std::size_t widest_struct_load = 16;

std::size_t round_up(std::size_t n, std::size_t multiple) { return (n + multiple - 1) / multiple * multiple; }

}  // namespace

std::string type_declarations::value_name(ir::type_ref type) {
    if (type == nullptr) return "void";
    return type->is_aggregate() ? declare(type).name : type->name;
}

// Compilers assume that accesses of different types do not overlap, unless one is a `char` or a vector.
std::string type_declarations::alias_name(ir::type_ref type) {
    std::string plain = stored_name(type);
    placed_by_host_.insert(type);
    if (type->is_vector() || type->size == 1) return plain;
    const auto found = std::ranges::find(aliases_, type, &decltype(aliases_)::value_type::first);
    return found != aliases_.end() ? found->second : aliases_.emplace_back(type, names_.claim(plain + "_view")).second;
}

std::string type_declarations::pointer_name(ir::space space, bool read_only, const std::string& element) const {
    if (space == ir::space::constant) return "constant " + element + "*";
    return fmt::format("{}{}{}{}*", space == ir::space::private_ ? "" : std::string(keyword(space)) + " ",
                       read_only ? "const " : "", qualifier(), element);
}

const std::string& type_declarations::field_name(ir::type_ref record, std::size_t index) {
    return declare(record).fields[index];
}

const type_declarations::declared& type_declarations::declare(ir::type_ref type) {
    if (const auto found = declared_.find(type); found != declared_.end()) return found->second;
    for (std::size_t i = 0; i < (type->element != nullptr ? 1 : type->fields.size()); ++i) {
        value_name(type->part(i));
        placed_by_host_.insert(type->part(i));
    }
    declared made{names_.claim(type->name)};
    name_table members;
    for (const ir::field& each : type->fields) made.fields.push_back(members.claim(each.name));
    for (std::size_t i = 0; i < type->fields.size(); ++i)
        made.gaps.push_back(follows_padding(type, i) ? members.claim("padding") : "");
    made.gaps.push_back(members.claim("padding"));
    order_.push_back(type);
    return declared_.emplace(type, std::move(made)).first->second;
}

// Imported source that names the struct may initialise it by position.
bool type_declarations::declares_all_padding(ir::type_ref record) const {
    if (!device_.quirks.moves_padding_in_copies || !has_movable_padding(record)) return false;
    return std::ranges::none_of(program_.functions, [name = identifier(record->name)](const ir::function& f) {
        return f.imported.find(name) != std::string::npos;
    });
}

// An empty base class may put a gap before the first member, which no alignment can stand for.
bool type_declarations::follows_padding(ir::type_ref whole, std::size_t index) const {
    const std::size_t gap = gap_before(whole, index);
    return gap != 0 && (gap == whole->offset_of(index) || declares_all_padding(whole));
}

std::string type_declarations::member_type(ir::type_ref type) const {
    if (type->is_aggregate()) return declared_.at(type).name;
    return type->is_boolean() ? "uchar" : type->name;
}

// A member that is not where OpenCL would put it gets there by an alignment of its own, which leaves initialisers
// alone.
std::string type_declarations::record_source(ir::type_ref type, std::size_t align) const {
    const declared& names = declared_.at(type);
    const bool packed = ir::is_packed(type);
    std::size_t end = 0, natural_align = 1;
    std::string members;
    const auto pad = [&](const std::string& name, std::size_t up_to) {
        members += fmt::format("    uchar {}[{}];\n", name, up_to - end);
        end = up_to;
    };
    for (const std::size_t i : ir::parts_by_offset(type)) {
        const ir::field& each = type->fields[i];
        if (follows_padding(type, i)) pad(names.gaps[i], each.offset);
        std::size_t placed = packed ? 1 : each.type->align;
        const bool moved = round_up(end, placed) != each.offset;
        while (round_up(end, placed) < each.offset) placed *= 2;
        members += fmt::format("    {}{} {}{};\n", qualifier(), member_type(each.type), names.fields[i],
                               moved ? fmt::format(" __attribute__((aligned({})))", placed) : "");
        end = each.offset + each.type->size;
        natural_align = std::max(natural_align, placed);
    }
    if ((device_.quirks.omits_tail_padding || declares_all_padding(type)) && end < type->size)
        pad(names.gaps.back(), type->size);
    std::string attributes = packed ? "packed" : "";
    if (align > natural_align) attributes += fmt::format("{}aligned({})", packed ? ", " : "", align);
    return fmt::format("typedef struct {}{{\n{}}} {};\n\n",
                       attributes.empty() ? "" : fmt::format("__attribute__(({})) ", attributes), members, names.name);
}

std::string type_declarations::overlay_source(ir::type_ref type) const {
    const declared& names = declared_.at(type);
    std::string members;
    for (std::size_t i = 0; i < type->fields.size(); ++i)
        members += fmt::format("    {}{} {};\n", qualifier(), member_type(type->part(i)), names.fields[i]);
    return fmt::format("typedef union {{\n{}}} {};\n\n", members, names.name);
}

// For wide loads, a struct that only ever stands by itself or in arrays is aligned as far as its size allows.
std::string type_declarations::source() const {
    std::string text;
    for (const ir::type_ref type : order_) {
        const std::size_t widest = std::min(std::size_t{1} << std::countr_zero(type->size), widest_struct_load);
        const std::size_t align =
            device_.wide_loads && !placed_by_host_.contains(type) ? std::max(widest, type->align) : type->align;
        if (type->kind == ir::type_kind::record)
            text += record_source(type, align);
        else if (type->is_overlay())
            text += overlay_source(type);
        else
            text += fmt::format("typedef struct {}{{\n    {}{} at[{}];\n}} {};\n\n",
                                align > type->align ? fmt::format("__attribute__((aligned({}))) ", align) : "",
                                qualifier(), member_type(type->element), type->count, declared_.at(type).name);
    }
    for (const auto& [type, name] : aliases_)
        text += fmt::format("typedef {} __attribute__((may_alias)) {};\n\n", member_type(type), name);
    return text;
}

}  // namespace quoth::detail::codegen
