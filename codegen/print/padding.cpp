#include "codegen/print/padding.hpp"

#include <algorithm>

namespace quoth::detail::codegen {

std::size_t gap_before(ir::type_ref whole, std::size_t index) {
    if (whole->kind != ir::type_kind::record) return 0;
    const std::size_t start = whole->offset_of(index);
    std::size_t end = 0;
    for (const ir::field& each : whole->fields)
        if (each.offset < start) end = std::max(end, each.offset + each.type->size);
    return start - end;
}

bool has_movable_padding(ir::type_ref record) {
    if (record->kind != ir::type_kind::record || ir::is_packed(record)) return false;
    std::vector<std::size_t> backwards = ir::parts_by_offset(record);
    std::ranges::reverse(backwards);
    std::size_t next = record->size, strictest = 1;
    bool has_gap = false;
    for (const std::size_t i : backwards) {
        const ir::field& first = record->fields[i];
        has_gap = has_gap || first.offset + first.type->size != next;
        if (has_gap && first.offset % strictest != 0) return true;
        strictest = std::max(strictest, first.type->align);
        next = first.offset;
    }
    return false;
}

}  // namespace quoth::detail::codegen
