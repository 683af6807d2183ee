#include <quoth/codegen/detail/literals.hpp>

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace quoth::detail::codegen {
namespace {

// `NAN` has whatever bits the driver likes, and NVIDIA's `INFINITY` is no constant expression.
template <class Real>
std::string real_literal(Real value, std::uint64_t bits, bool constant_expression) {
    constexpr bool single = sizeof(Real) == 4;
    const char* sign = std::signbit(value) ? "-" : "";
    if (std::isinf(value) && constant_expression) return fmt::format("{}__builtin_inf{}()", sign, single ? "f" : "");
    if (std::isinf(value)) return fmt::format("{}{}", sign, single ? "INFINITY" : "HUGE_VAL");
    if (std::isnan(value) && !constant_expression)
        return fmt::format("as_{}({:#x}{})", single ? "float" : "double", bits, single ? "U" : "UL");
    if (std::isnan(value)) {
        constexpr std::uint64_t quiet = std::uint64_t{1} << (std::numeric_limits<Real>::digits - 2);
        return fmt::format("{}__builtin_nan{}{}(\"{:#x}\")", sign, (bits & quiet) != 0 ? "" : "s", single ? "f" : "",
                           bits & (quiet - 1));
    }
    std::string text = fmt::format("{}", value);
    if (text.find_first_of(".e") == std::string::npos) text += ".0";
    return single ? text + 'f' : text;
}

std::string literal(ir::type_ref type, std::uint64_t bits, bool constant_expression) {
    if (type->is_boolean()) return bits != 0 ? "true" : "false";
    if (type->is_floating())
        return type->size == 4
                   ? real_literal(std::bit_cast<float>(static_cast<std::uint32_t>(bits)), bits, constant_expression)
                   : real_literal(std::bit_cast<double>(bits), bits, constant_expression);
    const auto spare = 64 - 8 * type->size;
    const char* length = type->size == 8 ? "L" : "";
    if (!type->is_signed && type->size >= 4)
        return bits < 0x10000 ? fmt::format("{}U{}", bits, length) : fmt::format("{:#x}U{}", bits, length);
    if (!type->is_signed) return std::to_string(bits);
    // The lowest value has no literal: its magnitude does not fit the type.
    if (type->size >= 4 && bits << spare == std::uint64_t{1} << 63) return type->size == 4 ? "INT_MIN" : "LONG_MIN";
    return fmt::format("{}{}", static_cast<std::int64_t>(bits << spare) >> spare, length);
}

}  // namespace

std::string scalar_literal(ir::type_ref type, std::uint64_t bits) { return literal(type, bits, false); }

std::string constant_expression(ir::type_ref scalar, const std::byte* bytes) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, bytes, scalar->size);
    return literal(scalar, bits, true);
}

std::string string_literal(std::string_view text) {
    std::string quoted = "\"";
    for (const char c : text) {
        const bool starts_trigraph = c == '?' && quoted.back() == '?';
        if (c == '\n')
            quoted += "\\n";
        else if (c == '"' || c == '\\' || starts_trigraph)
            quoted += {'\\', c};
        else if (c < ' ' || c > '~')
            quoted += fmt::format("\\{:03o}", static_cast<unsigned char>(c));
        else
            quoted += c;
    }
    return quoted + '"';
}

}  // namespace quoth::detail::codegen
