#include <quoth/ir/detail/small_real.hpp>
#include <quoth/ir/detail/type.hpp>
#include <quoth/ir/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <mutex>
#include <numeric>
#include <unordered_map>

namespace quoth::detail::ir {
namespace {

type_ref intern(type described) {
    static auto* const lock = new std::mutex;
    static auto* const known = new std::unordered_map<std::string, type>;
    std::string key = fmt::format("{} {} {} {} {}", described.name, described.size, described.align,
                                  static_cast<int>(described.role), static_cast<const void*>(described.element));
    for (const field& each : described.fields)
        key += fmt::format(" {} {} {}", each.name, static_cast<const void*>(each.type), each.offset);
    const std::lock_guard guard(*lock);
    return &known->try_emplace(std::move(key), std::move(described)).first->second;
}

type_ref scalar(type_kind kind, const char* name, std::size_t bytes, bool is_signed) {
    return intern({.kind = kind, .name = name, .size = bytes, .align = bytes, .is_signed = is_signed});
}

void refuse_overlaps(const type& record) {
    const field* before = nullptr;
    for (const std::size_t i : parts_by_offset(&record)) {
        const field& next = record.fields[i];
        if (before != nullptr && before->offset + before->type->size > next.offset)
            fail(failure::trace,
                 fmt::format("the member {} of {} lies in the padding of {}, and OpenCL C has no such layout",
                             next.name, record.name, before->name),
                 {}, fmt::format("Remove [[no_unique_address]] from {}.", before->name));
        before = &next;
    }
}

type_ref promoted(type_ref scalar) {
    return !scalar->is_real() && scalar->size < 4 ? int_type() : computed_type(scalar);
}

/// Clang passes a union as its first member of the greatest alignment and size, and loses what lies in that one's
/// padding. These have none.
type_ref covering_words(std::size_t size, std::size_t align) {
    constexpr std::size_t widest_vector = 128;
    const std::size_t bytes = std::min(align, widest_vector);
    const type_ref word = bytes <= 8 ? integer_type(bytes, false) : vector_type(ulong_type(), bytes / 8);
    return size == bytes ? word : array_type(word, size / bytes);
}

}  // namespace

type_ref boolean_type() {
    static const type_ref known = scalar(type_kind::boolean, "bool", 1, false);
    return known;
}

type_ref integer_type(std::size_t bytes, bool is_signed) {
    static const auto known = [] {
        constexpr std::array names{"uchar", "char", "ushort", "short", "uint", "int", "ulong", "long"};
        std::array<type_ref, names.size()> types{};
        for (std::size_t i = 0; i < names.size(); ++i)
            types[i] = scalar(type_kind::integer, names[i], std::size_t{1} << i / 2, i % 2 == 1);
        return types;
    }();
    return known.at(2 * static_cast<std::size_t>(std::countr_zero(bytes)) + (is_signed ? 1 : 0));
}

type_ref floating_type(std::size_t bytes) {
    static const std::array known{scalar(type_kind::floating, "float", 4, true),
                                  scalar(type_kind::floating, "double", 8, true)};
    return known.at(bytes / 8);
}

type_ref small_real_type(int exponent_bits) {
    static const std::array known{scalar(type_kind::small_real, "half", 2, false),
                                  scalar(type_kind::small_real, "bfloat16", 2, false)};
    return known.at(exponent_bits == half_exponent_bits ? 0 : 1);
}

int exponent_bits_of(type_ref small_real) {
    return small_real == small_real_type(half_exponent_bits) ? half_exponent_bits : bfloat16_exponent_bits;
}

type_ref vector_type(type_ref lane, std::size_t lanes) {
    const std::size_t size = lane->size * std::bit_ceil(lanes);
    return intern({.kind = type_kind::vector,
                   .name = fmt::format("{}{}", lane->name, lanes),
                   .size = size,
                   .align = size,
                   .element = lane,
                   .count = lanes});
}

type_ref array_type(type_ref element, std::size_t count) {
    return intern({.kind = type_kind::array,
                   .name = fmt::format("{}_x{}", element->name, count),
                   .size = element->size * count,
                   .align = element->align,
                   .element = element,
                   .count = count});
}

type_ref record_type(std::string name, std::vector<field> fields, std::size_t size, std::size_t align,
                     record_role role) {
    const std::size_t count = fields.size();
    type made{.kind = type_kind::record,
              .name = std::move(name),
              .size = size,
              .align = align,
              .count = count,
              .fields = std::move(fields),
              .role = role};
    refuse_overlaps(made);
    return intern(std::move(made));
}

type_ref overlay_type(std::string name, std::vector<field> members) {
    type made{.kind = type_kind::overlay, .name = std::move(name), .count = 1, .fields = std::move(members)};
    for (const field& each : made.fields) {
        made.size = std::max(made.size, each.type->size);
        made.align = std::max(made.align, each.type->align);
    }
    made.size = (made.size + made.align - 1) / made.align * made.align;
    made.fields.insert(made.fields.begin(), {"words", covering_words(made.size, made.align)});
    return intern(std::move(made));
}

type_ref computed_type(type_ref stored) {
    return stored->lane()->is_small_real() ? shaped_like(stored, floating_type(4)) : stored;
}

type_ref shaped_like(type_ref shape, type_ref lane) {
    return shape->is_vector() ? vector_type(lane, shape->count) : lane;
}

type_ref truth_type(type_ref operand) {
    return operand->is_vector() ? shaped_like(operand, integer_type(operand->element->size, true)) : boolean_type();
}

type_ref common_type(type_ref a, type_ref b) {
    a = promoted(a);
    b = promoted(b);
    if (a->is_floating() != b->is_floating()) return a->is_floating() ? a : b;
    if (a->size != b->size) return a->size > b->size ? a : b;
    return a->is_signed ? b : a;
}

std::vector<std::size_t> parts_by_offset(type_ref whole) {
    std::vector<std::size_t> order(whole->count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t i) { return whole->offset_of(i); });
    return order;
}

bool is_packed(type_ref record) {
    return std::ranges::any_of(record->fields, [&](const field& each) {
        return each.offset % each.type->align != 0 || each.type->align > record->align;
    });
}

bool is_zero(type_ref type, const std::byte* bytes) {
    if (std::all_of(bytes, bytes + type->size, [](std::byte each) { return each == std::byte{}; })) return true;
    for (std::size_t i = 0; i < type->count; ++i)
        if (!is_zero(type->part(i), bytes + type->offset_of(i))) return false;
    return !type->is_scalar();
}

std::size_t tag_of(type_ref sum, const std::byte* bytes) {
    std::size_t tag = 0;
    std::memcpy(&tag, bytes + sum->offset_of(tag_field), sum->part(tag_field)->size);
    return tag;
}

void copy_value(type_ref type, const std::byte* from, std::byte* to) {
    if (type->is_scalar()) std::memcpy(to, from, type->size);
    if (type->role == record_role::empty || (type->is_optional() && tag_of(type, from) == 0)) return;
    for (std::size_t i = 0; i < type->count; ++i) {
        const type_ref part =
            type->is_variant() && i == payload_field ? type->alternative(tag_of(type, from)) : type->part(i);
        copy_value(part, from + type->offset_of(i), to + type->offset_of(i));
    }
}

bool contains(type_ref whole, type_ref wanted) {
    if (whole == wanted) return true;
    if (whole->element != nullptr) return contains(whole->element, wanted);
    return std::ranges::any_of(whole->fields, [&](const field& each) { return contains(each.type, wanted); });
}

}  // namespace quoth::detail::ir
