// Random programs, as plain trees. `native_machine` runs one as C++, and `tracing_machine` writes it in Quoth.
#pragma once

#include "support.hpp"

#include <any>
#include <variant>

namespace property {

template <class... Reals>
using integer_or = std::variant<bool, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, int, unsigned,
                                std::int64_t, std::uint64_t, half, bfloat16, Reals...>;
#ifdef PROPERTY_WITHOUT_DOUBLES
using scalar = integer_or<float>;
#else
using scalar = integer_or<float, double>;
#endif

/// The index of an alternative of `scalar`, or `record_type`.
using type_id = std::size_t;
inline constexpr type_id scalar_types = std::variant_size_v<scalar>, record_type = scalar_types;
using widest_real = std::variant_alternative_t<scalar_types - 1, scalar>;
template <class T>
inline constexpr type_id id_of = scalar(T{}).index();
struct record;
template <>
inline constexpr type_id id_of<record> = record_type;

/// Calls `use(T{})` with the scalar type that `type` stands for.
template <type_id First = 0, class Use>
decltype(auto) with_type(type_id type, const Use& use) {
    if constexpr (First + 1 < scalar_types)
        if (type != First) return with_type<First + 1>(type, use);
    return use(std::variant_alternative_t<First, scalar>{});
}

struct inner_record {
    std::int16_t i16;
    float f32;
};

/// Runs as `duo<unsigned>` on the host, and as `duo<var<unsigned>>` on the device.
template <class T>
struct duo {
    T low, high;

    void stir(T by) {
        low ^= high;
        high += by * low;
    }
    friend duo operator+(duo a, const duo& b) {
        a.low += b.high, a.high -= b.low;
        return a;
    }
};

using choice = std::variant<std::int8_t, inner_record, std::optional<half>, std::uint64_t>;

/// Has one member of each scalar type, two that can be subscripted, the three kinds that have operations of their own,
/// and padding.
struct record {
    bool flag;
    widest_real f64;
    std::int8_t i8;
    inner_record inner;
    std::uint16_t u16;
    std::int64_t i64;
    int i32;
    std::uint8_t u8;
    std::uint64_t u64;
    unsigned u32;
    std::array<int, 2> list;
    quoth::int2 lanes;
    half f16;
    std::optional<int> maybe;
    choice which;
    bfloat16 b16;
    duo<unsigned> pair;
};

/// The member of type `T`, of a native or a symbolic record.
template <class T, class Record>
auto&& member(Record&& r) {
    // clang-format off
    if constexpr (std::is_same_v<T, bool>) return std::forward<Record>(r).flag;
    else if constexpr (std::is_same_v<T, std::int8_t>) return std::forward<Record>(r).i8;
    else if constexpr (std::is_same_v<T, std::uint8_t>) return std::forward<Record>(r).u8;
    else if constexpr (std::is_same_v<T, std::int16_t>) return std::forward<Record>(r).inner.i16;
    else if constexpr (std::is_same_v<T, std::uint16_t>) return std::forward<Record>(r).u16;
    else if constexpr (std::is_same_v<T, int>) return std::forward<Record>(r).i32;
    else if constexpr (std::is_same_v<T, unsigned>) return std::forward<Record>(r).u32;
    else if constexpr (std::is_same_v<T, std::int64_t>) return std::forward<Record>(r).i64;
    else if constexpr (std::is_same_v<T, std::uint64_t>) return std::forward<Record>(r).u64;
    else if constexpr (std::is_same_v<T, half>) return std::forward<Record>(r).f16;
    else if constexpr (std::is_same_v<T, bfloat16>) return std::forward<Record>(r).b16;
    else if constexpr (std::is_same_v<T, float>) return std::forward<Record>(r).inner.f32;
    else return std::forward<Record>(r).f64;
    // clang-format on
}

/// A run has this many elements to itself, in each of two arrays of ints and two of records. A power of two.
inline constexpr int elements = 4;

enum class kind {
    constant,
    read,   ///< Child: a place.
    apply,  ///< The operation, on the children.
    // Places.
    local,    ///< Number `slot`.
    element,  ///< Of array `slot`, 0 or 1. Child: an int, which is taken modulo `elements`.
    member,   ///< Child: a place of a record.
    part,     ///< Of `list` or, if `slot` is 1, `lanes`. Children: a place of a record; an int, taken modulo 2.
    // Statements; an expression is one too.
    block,
    variable,  ///< Declares local `slot`. Child: its first value.
    snapshot,  ///< The same, immutable.
    copy,      ///< Children: two places of records.
    branch,    ///< Children: a condition and a block for each arm, then a block for `else` if there is one.
    loop,      ///< Counts in local `slot`. Children: three ints, of which `loop_bounds` makes the bounds, and a block.
    while_,    ///< Children: a condition and a block. It stops after `most_rounds`.
    break_,
    continue_,
    return_,
};

inline constexpr int most_rounds = 3;

/// First, last and step, from any three ints, native or symbolic. The step is odd, so never 0.
template <class Int>
std::array<Int, 3> loop_bounds(const Int& first, const Int& last, const Int& step) {
    return {first % 3, last % 5, step % 4 | 1};
}

class native_machine;
class tracing_machine;
struct node;

/// One operator on one combination of types.
struct operation {
    enum class form { plain, shift, update, shift_update, assignment };
    form is = form::plain;  ///< From `update` on, the first operand is a place.
    type_id result = 0;
    std::vector<type_id> operands;  ///< One of `record_type` is a place.
    scalar (*native)(native_machine&, const node&) = nullptr;
    std::any (*traced)(tracing_machine&, const node&) = nullptr;  ///< Gives a `val`.
};

const std::vector<operation>& operations();
/// Those on the optional, the variant and the template in a record.
const std::vector<operation>& record_operations();

struct node {
    kind is = kind::block;
    type_id type = 0;
    std::vector<node> children = {};
    std::size_t slot = 0;
    scalar constant = {};
    const operation* applied = nullptr;

    [[nodiscard]] bool writes() const;
};

using engine = std::mt19937_64;

scalar random_scalar(engine& random, type_id type);
node random_program(engine& random, bool with_loops);

}  // namespace property

QUOTH_STRUCT(property::inner_record, i16, f32);
QUOTH_TEMPLATE_STRUCT(property::duo, low, high);
QUOTH_STRUCT(property::record, flag, f64, i8, inner, u16, i64, i32, u8, u64, u32, list, lanes, f16, maybe, which, b16,
             pair);
