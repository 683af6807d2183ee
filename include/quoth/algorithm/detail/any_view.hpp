// An algorithm's input, without its types.
#pragma once

#include <quoth/algorithm/detail/any_function.hpp>

namespace quoth::detail {

class view_source;

/// A handle on a `view_source`, which never changes.
class any_view {
public:
    explicit any_view(std::shared_ptr<const view_source> source) : source_(std::move(source)) {}

    [[nodiscard]] const view_source& source() const { return *source_; }
    /// Of rank 0 for a view that is the same at every position.
    [[nodiscard]] const detail::shape& shape() const;
    [[nodiscard]] std::size_t size() const { return shape().size(); }
    [[nodiscard]] ir::type_ref type() const;

private:
    lasting_ptr<const view_source> source_;
};

any_view view_of(const typed_buffer& elements);
any_view iota_view(const provider& p, std::size_t count, ir::type_ref type);
/// `owned` keeps the function object of `f` alive, unless the caller does.
any_view mapped_view(const any_function& f, std::shared_ptr<const void> owned, std::initializer_list<any_view> inputs,
                     location where);

// Tuples, with a member from each of several. These refuse members that differ in their shape or their provider.
any_view zipped_view(ir::type_ref tuple, std::initializer_list<any_view> members, location where);
typed_buffer zipped_buffer(ir::type_ref tuple, std::initializer_list<typed_buffer> members, location where);

// These are the same at every position: a copy of a host value, a buffer's only element, and all of a buffer.
any_view value_view(const typed_value& x);
any_view only_element_view(const typed_buffer& one, location where);
any_view whole_view(const typed_buffer& all);

}  // namespace quoth::detail
