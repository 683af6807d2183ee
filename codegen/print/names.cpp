#include "codegen/print/names.hpp"

#include <quoth/codegen/detail/codegen.hpp>

#include <algorithm>

namespace quoth::detail::codegen {
namespace {

/// Some drivers cut longer names, and PoCL makes a file's name of a kernel's.
constexpr std::size_t longest_name = 64;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }

std::unordered_set<std::string_view> reserved_words() {
    std::unordered_set<std::string_view> words{
#define QUOTH_BUILTIN(name, domain, signature) #name,
#include <quoth/ir/detail/builtins.def>
#undef QUOTH_BUILTIN
    };
    std::string_view rest =
        "asm auto barrier bool break case complex const constant continue ctz default defined do else enum event_t "
        "extern "
        "false for generic global goto id_in_row if imaginary inline intptr_t kernel linux local main mem_fence "
        "ndrange_t pipe "
        "prefetch printf private ptrdiff_t queue_t read_mem_fence read_only read_write register restrict return "
        "sampler_t shuffle shuffle2 signed size_t sizeof static struct switch true typedef typeof uintptr_t uniform "
        "union unix unsigned vec_step void volatile wait_group_events while write_mem_fence write_only ";
    for (; !rest.empty(); rest.remove_prefix(rest.find(' ') + 1)) words.insert(rest.substr(0, rest.find(' ')));
    return words;
}

bool is_type_name(std::string_view name) {
    constexpr std::array scalars{"bool", "char",  "uchar", "short", "ushort", "int", "uint",
                                 "long", "ulong", "half",  "float", "double", "quad"};
    return std::ranges::find(scalars, name.substr(0, name.find_last_not_of("0123456789") + 1)) != scalars.end();
}

/// Whether it belongs to a family of built-in names or of drivers' macros, such as `get_local_id` or `M_PI`.
bool is_reserved_family(std::string_view name) {
    constexpr std::array prefixes{
        "as_",        "async_work_group", "atom_",   "atomic_", "cl_",          "convert_",     "get_",
        "image1d",    "image2d",          "image3d", "llvm",    "memory_order", "memory_scope", "pocl_",
        "read_image", "sub_group_",       "vload",   "vstore",  "work_group_",  "write_image"};
    if (name.size() > 1 && std::ranges::none_of(name, is_lower)) return true;
    return name.starts_with("CL") || std::ranges::any_of(prefixes, [&](const char* p) { return name.starts_with(p); });
}

}  // namespace

std::string identifier(std::string_view wanted) {
    static const auto* const words = new std::unordered_set(reserved_words());
    std::string name;
    for (const char c : wanted.substr(0, longest_name)) {
        if (is_lower(c) || is_upper(c) || is_digit(c))
            name += c;
        else if (!name.empty() && name.back() != '_')
            name += '_';
    }
    if (name.ends_with('_') && !wanted.ends_with('_')) name.pop_back();
    if (name.empty()) return "unnamed";
    if (is_digit(name[0])) return "n" + name;
    return words->contains(name) || is_type_name(name) || is_reserved_family(name) ? name + "_" : name;
}

std::string name_table::claim(std::string_view wanted) {
    const std::string base = identifier(wanted);
    std::string name = base;
    const std::string stem = base.ends_with('_') ? base : base + "_";
    while (is_taken(name)) name = stem + std::to_string(++counts_[stem] + 1);
    reserve(name);
    return name;
}

std::string name_table::next(const std::string& prefix) {
    std::string name;
    do name = prefix + std::to_string(++counts_[prefix]);
    while (is_taken(name));
    reserve(name);
    return name;
}

}  // namespace quoth::detail::codegen
