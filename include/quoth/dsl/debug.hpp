#pragma once

#include <quoth/dsl/conditions.hpp>

#include <string_view>

namespace quoth {
namespace detail {

/// A text, with the user's line.
struct located_text {
    template <class Text>
        requires std::is_convertible_v<const Text&, std::string_view>
    located_text(const Text& given, location at = location::current()) : text(given), where(at) {}
    std::string_view text;
    location where;
};

void record_print(located_text format, std::initializer_list<operand> values);
void record_check(const condition& test, std::string_view message);

}  // namespace detail

/// Prints from the device, with a `{}` for each value and `{{` or `}}` for a brace. A field may hold flags, a width,
/// a precision and a type, as in `{:+8.3f}` or `{:08x}`.
template <value_like... Xs>
void print(detail::located_text format, const Xs&... values) {
    detail::record_print(format, {detail::operand_of(values)...});
}

/// In a checked kernel, makes the launch throw a `kernel_error` with `message` unless `test` holds. Otherwise nothing.
inline void check(const detail::condition& test, std::string_view message) { detail::record_check(test, message); }

}  // namespace quoth
