#include "codegen/lower/math/straight_math.hpp"

#include "codegen/lower/math/texts.hpp"

#include <fmt/format.h>

#include <cctype>
#include <map>

namespace quoth::detail::codegen {
namespace math {
namespace {

struct by_precision {
    std::string_view name, in_float, in_double;
};

constexpr by_precision vocabulary[] = {
    {"real", "float", "double"},
    {"word", "int", "long"},
    {"as_real", "as_float", "as_double"},
    {"as_word", "as_int", "as_long"},
    {"as_unsigned_word", "as_uint", "as_ulong"},
    {"RINT", "__builtin_rintf", "__builtin_rint"},  // One instruction, which PoCL's `rint` is not.
    {"FRACTION_BITS", "23", "52"},
    {"SIGN_BIT", "31", "63"},
    {"BIAS", "127.0f", "1023.0"},
    {"ROUNDER", "0x1.8p23f", "0x1.8p52"},  // The last bits of its sum with a whole number are that number's.
    {"LEAST_NORMAL", "FLT_MIN", "DBL_MIN"},
    {"EXP_LIMIT", "110.0f", "750.0"},
    {"SQUARE_LIMIT", "0x1p50f", "0x1p450"},
    {"RESCALE", "0x1p90f", "0x1p600"},
    {"ROOT_OF_HALF", "M_SQRT1_2_F", "M_SQRT1_2"},
    {"LOG2_E", "M_LOG2E_F", "M_LOG2E"},
    {"LN2", "M_LN2_F", "M_LN2"},
    {"LN10", "M_LN10_F", "M_LN10"},
    {"PI", "M_PI_F", "M_PI"},
    // What rounding took from those three.
    {"LN2_LOW", "(-0x1.05c61p-29f)", "0x1.abc9e3b39803fp-56"},
    {"LN10_LOW", "(-0x1.12aabap-25f)", "(-0x1.f48ad494ea3e9p-53)"},
    {"PI_LOW", "(-0x1.777a5cp-24f)", "0x1.1a62633145c07p-53"},
};

constexpr std::string_view float_ending = "_in_float", double_ending = "_in_double";

bool is_in_word(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

std::string horners_rule(const std::string& name, std::string_view coefficients) {
    std::string text = fmt::format("real {}(real x)\n{{\n", name);
    for (const char* step = "    real sum = {};\n"; !coefficients.empty(); step = "    sum = fma(sum, x, {});\n") {
        const std::size_t end = std::min(coefficients.find(' '), coefficients.size());
        text += fmt::format(fmt::runtime(step), coefficients.substr(0, end));
        coefficients.remove_prefix(std::min(end + 1, coefficients.size()));
    }
    return text + "    return sum;\n}\n";
}

/// The text without the comment that opens it.
std::string_view past_comment(std::string_view text) {
    while (text.starts_with("//")) text.remove_prefix(text.find('\n') + 1);
    return text;
}

/// By names that have an ending.
std::map<std::string, std::string> read_definitions() {
    std::map<std::string, std::string> all;
    for (std::string_view text : {exponentials(), logarithms(), circular_functions(), special_functions()})
        while (text.size() > 1) {
            const std::size_t end = std::min(text.find("\n\n"), text.size() - 1);
            const std::string_view definition = past_comment(text.substr(1, end));
            const std::string_view head = definition.substr(0, definition.find_first_of("(["));
            const std::string name(head.substr(head.rfind(' ') + 1));
            for (const std::string_view ending : {float_ending, double_ending})
                all.emplace(name.find("_in_") == std::string::npos ? name + std::string(ending) : name, definition);
            text.remove_prefix(end + 1);
        }
    for (const polynomial& each : polynomials())
        for (const auto& [ending, numbers] :
             {std::pair{float_ending, each.in_float}, {double_ending, each.in_double}}) {
            const std::string name = std::string(each.name) + std::string(ending);
            if (!numbers.empty()) all.emplace(name, horners_rule(name, numbers));
        }
    return all;
}

const std::map<std::string, std::string>& definitions() {
    static const auto& all = *new auto(read_definitions());  // Kernels may be built while the process ends.
    return all;
}

/// The length of the name or number that `text` starts with, or else 1.
std::size_t token_length(std::string_view text) {
    const bool is_number = std::isdigit(static_cast<unsigned char>(text[0])) != 0;
    const char exponent = text.starts_with("0x") ? 'p' : 'e';
    std::size_t n = 0;
    while (n < text.size() &&
           (is_in_word(text[n]) || (is_number && (text[n] == '.' || (text[n] == '-' && text[n - 1] == exponent)))))
        ++n;
    return std::max<std::size_t>(n, 1);
}

/// A real literal that ends in `l` stays a double.
std::string literal_in(std::string_view number, bool in_float) {
    if (number.ends_with('l')) return std::string(number.substr(0, number.size() - 1));
    const bool is_real = number.find_first_of(number.starts_with("0x") ? "p" : ".e") != std::string_view::npos;
    return std::string(number) + (is_real && in_float ? "f" : "");
}

const char* define(helper_set& helpers, const std::string& name) {
    if (const char* known = helpers.find(name)) return known;
    const bool in_float = name.ends_with(float_ending);
    std::string source;
    for (std::string_view text = definitions().at(name); !text.empty();) {
        const std::string token(text.substr(0, token_length(text)));
        text.remove_prefix(token.size());
        const std::string callee =
            definitions().contains(token) ? token : token + std::string(in_float ? float_ending : double_ending);
        const auto* word = std::ranges::find(vocabulary, token, &by_precision::name);
        if (word != std::end(vocabulary))
            source += in_float ? word->in_float : word->in_double;
        else if (definitions().contains(callee))
            source += callee == name ? callee : define(helpers, callee);
        else
            source += std::isdigit(static_cast<unsigned char>(token[0])) != 0 ? literal_in(token, in_float) : token;
    }
    if (source.starts_with("constant")) return helpers.use(name, source);
    // Under `fast_math`, regrouping would cancel the corrections.
    source.insert(source.find("{\n") + 2, "#pragma clang fp reassociate(off)\n");
    return helpers.use(name, "static inline __attribute__((always_inline))\n" + source);
}

}  // namespace
}  // namespace math

const char* use_straight_math(helper_set& helpers, std::string_view function, ir::type_ref real) {
    const std::string name = fmt::format("{}_in_{}", function, real->name);
    return math::definitions().contains(name) ? math::define(helpers, name) : nullptr;
}

}  // namespace quoth::detail::codegen
