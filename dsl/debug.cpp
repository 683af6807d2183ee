#include "dsl/recorder.hpp"

#include <quoth/dsl/debug.hpp>

#include <fmt/format.h>

namespace quoth::detail {
namespace {

/// Turns a format of `{}` fields into one for OpenCL's `printf`, with a scalar for each conversion.
class printf_call {
public:
    explicit printf_call(recorder& into) : into_(into) {}

    std::string format;
    std::vector<ir::id> scalars;

    void add_text(char c) {
        if (c == '%') format += c;
        format += c;
    }

    /// `spec` is what follows the colon.
    void add_value(ir::id value, std::string_view spec) {
        const ir::type_ref type = ir::computed_type(into_.type_of(value));
        if (type->is_scalar()) return add_scalar(value, type, spec);
        if (type->is_optional() || type->is_variant())
            into_.refuse("print is given an optional or a variant", "Print what it holds, under an if_ or in a match.");
        if (type->role == ir::record_role::empty) return static_cast<void>(format += "()");
        for (std::size_t i = 0; i < type->count; ++i) {
            format += i == 0 ? "(" : ", ";
            add_value(into_.member(value, i), spec);
        }
        format += ")";
    }

private:
    // Whatever C leaves undefined in a conversion is refused, and so is a width that could fill the driver's buffer.
    void add_scalar(ir::id value, ir::type_ref type, std::string_view spec) {
        const ir::type_ref passed = ir::common_type(type, type);
        std::string_view rest = spec;
        const auto take = [&](std::string_view allowed, std::size_t most = 1) {
            const std::string_view taken = rest.substr(0, std::min(rest.find_first_not_of(allowed), most));
            rest.remove_prefix(taken.size());
            return taken;
        };
        constexpr std::string_view digits = "0123456789";
        const bool sign = !take("+ ").empty(), alternate = !take("#").empty();
        take("0");
        take(digits, 2);
        const bool lone_point = type->is_floating() && !take(".").empty() && take(digits, 2).empty();
        const std::string_view layout = spec.substr(0, spec.size() - rest.size());
        const std::string_view letter = take(type->is_floating() ? "aAeEfFgG" : "doxX");
        const char usual = type->is_floating() ? 'g' : passed->is_signed ? 'd' : 'u';
        const char conversion = letter.empty() || letter == "d" ? usual : letter[0];
        const bool flags_apply =
            type->is_floating() || !((sign && conversion != 'd') || (alternate && conversion == usual));
        if (!rest.empty() || lone_point || !flags_apply)
            into_.refuse(
                fmt::format("print cannot show a value of type {} as {{:{}}}", type->name, spec),
                "Write a sign, #, 0, a width and a precision of up to 99, and a type, as in {:+8.3f} or {:#06x}.");
        // PoCL prints a double at a float's precision without the `l`.
        format += fmt::format("%{}{}{}", layout, passed->size == 8 ? "l" : "", conversion);
        scalars.push_back(into_.convert(value, passed));
    }

    recorder& into_;
};

}  // namespace

void record_print(located_text format, std::initializer_list<operand> values) {
    recorder& into = recorder::active(format.where);
    const auto refuse = [&](std::string_view why) {
        into.refuse(fmt::format("the format of print has {}", why),
                    "Write one {} for each value, and {{ or }} for a brace.");
    };
    printf_call call(into);
    const operand* next = values.begin();
    for (std::string_view rest = format.text; !rest.empty(); rest.remove_prefix(1)) {
        if (rest.starts_with("{{") || rest.starts_with("}}")) {
            rest.remove_prefix(1);
        } else if (rest[0] == '{' || rest[0] == '}') {
            const std::size_t end = rest.find('}');
            if (!rest.starts_with("{}") && !(rest.starts_with("{:") && end != std::string_view::npos))
                refuse("a stray brace");
            if (next == values.end()) refuse("more fields than values");
            call.add_value(into.read(*next++), end > 1 ? rest.substr(2, end - 2) : "");
            rest.remove_prefix(end);
            continue;
        }
        if (rest[0] == '\0') refuse("a null character");
        call.add_text(rest[0]);
    }
    if (next != values.end()) refuse("fewer fields than values");
    into.add({.kind = ir::op::print, .attribute = into.add_text(call.format), .operands = std::move(call.scalars)});
}

void record_check(const condition& test, std::string_view message) {
    recorder& into = recorder::active(test.where);
    into.add({.kind = ir::op::check,
              .attribute = into.add_text(std::string(message)),
              .where = test.where,
              .operands = {into.read(test.value)}});
}

}  // namespace quoth::detail
