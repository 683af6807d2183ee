#include "runtime/cli/names.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace quoth::detail::cli {
namespace {

/// C++'s keywords, and the names that the header itself depends on.
constexpr std::string_view reserved =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class"
    " co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue decltype"
    " default delete do double dynamic_cast else enum explicit export extern false float for friend goto if inline int"
    " long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register"
    " reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch template this"
    " thread_local throw true try typedef typeid typename typeof union unsigned using virtual void volatile wchar_t"
    " while xor xor_eq assert errno linux unix quoth quoth_program std Range on where ";

constexpr std::string_view declared_globally =
#include "runtime/cli/global_names.inc"
    ;

bool lists(std::string_view words, const std::string& name) {
    return words.find(" " + name + " ") != std::string_view::npos;
}

}  // namespace

std::string identifier(std::string wanted) {
    std::ranges::replace_if(
        wanted, [](char c) { return (c < '0' || c > '9') && ((c | 32) < 'a' || (c | 32) > 'z'); }, '_');
    if (wanted.empty() || (wanted[0] >= '0' && wanted[0] <= '9')) wanted.insert(0, "cl_");
    return lists(reserved, wanted) ? wanted + "_" : wanted;
}

std::string global_identifier(const std::string& wanted) {
    const std::string name = identifier(wanted);
    return lists(declared_globally, name) ? name + "_" : name;
}

std::string scope::claim(const std::string& wanted) {
    const std::string base = identifier(wanted), stem = base.ends_with('_') ? base : base + "_";
    std::string name = base;
    for (int count = 2; !taken_.insert(name).second; ++count) name = stem + std::to_string(count);
    return name;
}

std::string unless_macro(std::string_view keyword, const std::string& name, const std::string& spare) {
    return fmt::format("#ifndef {1}\n{0} {1}\n#else\n{0} {2}\n#endif\n", keyword, name, spare);
}

}  // namespace quoth::detail::cli
