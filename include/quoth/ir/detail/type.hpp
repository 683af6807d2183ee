#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace quoth::detail::ir {

struct type;

/// Types are interned and never freed, so equal types have equal addresses.
using type_ref = const type*;

enum class type_kind { boolean, integer, floating, vector, array, record };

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

    [[nodiscard]] bool is_scalar() const { return is_boolean() || is_integer() || is_floating(); }
    [[nodiscard]] bool is_aggregate() const { return kind == type_kind::array || kind == type_kind::record; }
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
};

type_ref boolean_type();
type_ref integer_type(std::size_t bytes, bool is_signed);
type_ref floating_type(std::size_t bytes);
type_ref vector_type(type_ref lane, std::size_t lanes);
type_ref array_type(type_ref element, std::size_t count);
type_ref record_type(std::string name, std::vector<field> fields, std::size_t size, std::size_t align);

inline type_ref int_type() { return integer_type(4, true); }
inline type_ref uint_type() { return integer_type(4, false); }
inline type_ref long_type() { return integer_type(8, true); }
inline type_ref ulong_type() { return integer_type(8, false); }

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

/// Whether `whole` is `wanted`, or has it as a part at any depth.
bool contains(type_ref whole, type_ref wanted);

}  // namespace quoth::detail::ir
