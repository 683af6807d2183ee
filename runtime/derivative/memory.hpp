// Reads and writes of memory, on a tape.
#pragma once

#include "runtime/derivative/tape.hpp"

namespace quoth::detail::derivative {

/// The view behind a stand-in, or else the buffer's own elements.
any_strided layout_behind(const any_buffer& elements, ir::type_ref type, location where);
bool covers_its_memory(const any_strided& view);

/// The version of the memory, as `view` sees it: blocked if that is as another type, and null if nothing in it counts.
slot_ptr version_for(const tape& of, const any_strided& view, location where);
/// A version for the memory of `view`, with nothing behind it.
slot_ptr new_version(const any_strided& view, location where);

/// Where a view lies in its memory's version. It does not keep the memory.
class footing {
public:
    explicit footing(const any_strided& view);
    /// `covers` says that it has each element of its memory, or a member of each.
    footing(const any_strided& view, bool covers);

    /// Which of the version's leaves is one of the view's.
    [[nodiscard]] std::size_t leaf(std::size_t own) const { return first_leaf_ + own; }
    /// The view of a leaf's adjoint in the memory of `version`.
    [[nodiscard]] any_strided in(slot& version, std::size_t own) const;
    void add_to(slot& version, std::size_t own, flow more) const;

private:
    [[nodiscard]] std::optional<arrays::selection> as_selection_from(const dims& all) const;

    any_strided view_;
    std::size_t first_leaf_ = 0;
    bool covers_;
};

slot_ptr record_read(tape& onto, const any_strided& view, location where);
/// `value` broadcasts to the view, and is null for a constant.
void record_write(tape& onto, const any_strided& view, const slot_ptr& value, location where);

}  // namespace quoth::detail::derivative
