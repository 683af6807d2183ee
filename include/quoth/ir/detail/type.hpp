#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace quoth::detail::ir {

struct type;

/// Types are interned and never freed, so equal types have equal addresses.
using type_ref = const type*;

enum class type_kind {
    boolean,
    integer,
    floating,
    small_real,  ///< `half` or `bfloat16`, which is only stored and converted.
    vector,
    array,
    record,
    /// A union. Its first field is words that cover all of it, and is its only part to a pass that takes values apart.
    overlay,
};

/// What a record's fields mean.
enum class record_role {
    plain,
    empty,     ///< One byte, which means nothing.
    optional,  ///< A value, and whether it is there.
    variant,   ///< An overlay of the alternatives, and the index of the one that it holds.
};

// The fields of an optional or a variant.
inline constexpr std::size_t payload_field = 0, tag_field = 1;

struct field {
    std::string name;
    type_ref type = nullptr;
    std::size_t offset = 0;
};

/// A type of the language, with the layout that it has on the host.
struct type {
    type_kind kind = type_kind::boolean;
    std::string name;  ///< OpenCL's for scalars and vectors; a suggestion for the others.
    std::size_t size = 1;
    std::size_t align = 1;
    bool is_signed = false;
    type_ref element = nullptr;  ///< Of a vector or an array.
    std::size_t count = 0;       ///< Lanes, elements or fields.
    std::vector<field> fields;   ///< In the order that C++ names them, which need not be that of their offsets.
    record_role role = record_role::plain;

    [[nodiscard]] bool is_scalar() const { return is_boolean() || is_integer() || is_real(); }
    [[nodiscard]] bool is_aggregate() const { return !is_scalar() && !is_vector(); }
    [[nodiscard]] bool is_small_real() const { return kind == type_kind::small_real; }
    [[nodiscard]] bool is_real() const { return is_floating() || is_small_real(); }
    [[nodiscard]] bool is_overlay() const { return kind == type_kind::overlay; }
    [[nodiscard]] bool is_optional() const { return role == record_role::optional; }
    [[nodiscard]] bool is_variant() const { return role == record_role::variant; }
    [[nodiscard]] bool is_vector() const { return kind == type_kind::vector; }
    [[nodiscard]] bool is_integer() const { return kind == type_kind::integer; }
    [[nodiscard]] bool is_floating() const { return kind == type_kind::floating; }
    [[nodiscard]] bool is_boolean() const { return kind == type_kind::boolean; }

    /// The type of a vector's lanes; any other type itself.
    [[nodiscard]] type_ref lane() const { return is_vector() ? element : this; }
    [[nodiscard]] type_ref part(std::size_t index) const { return element != nullptr ? element : fields[index].type; }
    [[nodiscard]] std::size_t offset_of(std::size_t index) const {
        return element != nullptr ? index * element->size : fields[index].offset;
    }

    // Of a variant.
    [[nodiscard]] std::size_t alternatives() const { return part(payload_field)->fields.size() - 1; }
    [[nodiscard]] type_ref alternative(std::size_t index) const { return part(payload_field)->part(index + 1); }
};

type_ref boolean_type();
type_ref integer_type(std::size_t bytes, bool is_signed);
type_ref floating_type(std::size_t bytes);
type_ref small_real_type(int exponent_bits);
type_ref vector_type(type_ref lane, std::size_t lanes);
type_ref array_type(type_ref element, std::size_t count);
type_ref record_type(std::string name, std::vector<field> fields, std::size_t size, std::size_t align,
                     record_role role = record_role::plain);
/// The overlay of `members`, which get the fields after the words.
type_ref overlay_type(std::string name, std::vector<field> members);

inline type_ref int_type() { return integer_type(4, true); }
inline type_ref uint_type() { return integer_type(4, false); }
inline type_ref long_type() { return integer_type(8, true); }
inline type_ref ulong_type() { return integer_type(8, false); }

int exponent_bits_of(type_ref small_real);

/// `float`, or a vector of it, for a small real or a vector of one. Any other type itself.
type_ref computed_type(type_ref stored);

/// `lane`, or a vector of it if `shape` is a vector.
type_ref shaped_like(type_ref shape, type_ref lane);

/// What a comparison of two `operand`s gives: `bool`, or a vector of signed integers as wide as the lanes.
type_ref truth_type(type_ref operand);

/// The type in which C and C++ compute with two scalars: the usual arithmetic conversions.
type_ref common_type(type_ref a, type_ref b);

/// The indices of the parts of `whole`, in the order in which they lie in memory.
std::vector<std::size_t> parts_by_offset(type_ref whole);

/// Whether a member of the struct may lie off its own alignment.
bool is_packed(type_ref record);

/// Whether all parts of the value that the host stores at `bytes` are zeros. Padding does not count.
bool is_zero(type_ref type, const std::byte* bytes);

/// The tag of the optional or variant that the host stores at `bytes`.
std::size_t tag_of(type_ref sum, const std::byte* bytes);

/// Copies the bytes that make up a value: no padding, and nothing that an optional or a variant does not hold.
void copy_value(type_ref type, const std::byte* from, std::byte* to);

/// Whether `whole` is `wanted`, or has it as a part at any depth.
bool contains(type_ref whole, type_ref wanted);

}  // namespace quoth::detail::ir
