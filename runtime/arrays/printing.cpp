#include "runtime/arrays/graph/node.hpp"

#include <quoth/ir/detail/small_real.hpp>

#include <cstring>
#include <ostream>

namespace quoth::detail::arrays {
namespace {

/// Of an array with more elements than the first, so many are shown at each end of each axis.
constexpr std::int64_t most_in_full = 1000, shown_at_edge = 3;

template <class T>
T loaded(const std::byte* bytes, std::size_t size = sizeof(T)) {
    T value{};
    std::memcpy(&value, bytes, size);
    return value;
}

void print_scalar(std::ostream& out, ir::type_ref type, const std::byte* bytes) {
    const auto bits = loaded<std::uint64_t>(bytes, type->size);
    const auto spare = 64 - 8 * type->size;
    if (type->is_boolean())
        out << (bits != 0 ? "true" : "false");
    else if (type->is_small_real())
        out << ir::value_of_small_real(static_cast<std::uint16_t>(bits), ir::exponent_bits_of(type));
    else if (type->is_floating())
        out << (type->size == sizeof(float) ? loaded<float>(bytes) : loaded<double>(bytes));
    else if (type->is_signed)
        out << (static_cast<std::int64_t>(bits << spare) >> spare);
    else
        out << bits;
}

void print_element(std::ostream& out, ir::type_ref type, const std::byte* bytes) {
    if (type->is_scalar()) return print_scalar(out, type, bytes);
    if (type->is_optional() || type->is_variant()) {
        const std::size_t tag = ir::tag_of(type, bytes);
        if (type->is_optional() && tag == 0) return static_cast<void>(out << "none");
        const ir::type_ref held = type->is_variant() ? type->alternative(tag) : type->part(ir::payload_field);
        return print_element(out, held, bytes + type->offset_of(ir::payload_field));
    }
    out << '(';
    for (std::size_t i = 0; i < type->count && type->role != ir::record_role::empty; ++i) {
        if (i != 0) out << ", ";
        print_element(out, type->part(i), bytes + type->offset_of(i));
    }
    out << ')';
}

void print_axis(std::ostream& out, const node& array, std::size_t axis, const std::byte* bytes, std::streamsize width) {
    if (axis == array.shape.size()) {
        out.width(array.type->is_scalar() ? width : 0);
        return print_element(out, array.type, bytes);
    }
    const std::size_t below = array.shape.size() - 1 - axis;
    const std::string between = "," + (below == 0 ? " " : std::string(below, '\n') + std::string(axis + 1, ' '));
    const std::int64_t extent = array.shape[axis];
    const std::int64_t stride = dense_strides(array.shape)[axis] * static_cast<std::int64_t>(array.type->size);
    out << '[';
    for (std::int64_t i = 0; i < extent; ++i) {
        if (i != 0) out << between;
        if (i == shown_at_edge && array.size() > most_in_full && extent > 2 * shown_at_edge) {
            out << "..." << between;
            i = extent - shown_at_edge;
        }
        print_axis(out, array, axis + 1, bytes + i * stride, width);
    }
    out << ']';
}

}  // namespace

void print(std::ostream& out, const any_expression& from, location where) {
    const observing hidden;  // Text does not come back.
    if (from->size() == 0) return static_cast<void>(out << "[]");
    std::vector<std::byte> bytes;
    const auto room = [&](std::size_t count) -> void* { return bytes.resize(count * from->type->size), bytes.data(); };
    read(from, room, where.line() != 0 ? where : from->where);
    print_axis(out, *from, 0, bytes.data(), out.width(0));
}

}  // namespace quoth::detail::arrays
