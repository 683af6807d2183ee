#pragma once

#include <quoth/algorithm/detail/any_function.hpp>

#include <string>
#include <vector>

namespace quoth::detail::algorithms {

enum class access {
    write,
    read,
    read_in_step,    ///< Element i is read only for element i of the view that it is part of.
    read_as_it_was,  ///< By an expression, which has a copy of whatever a call has claimed to write.
};

/// One launch of an algorithm's kernel: its arguments, and everything else that the kernel is traced from. It refers
/// to what it is given.
struct kernel_call {
    kernel_call();

    void add_array(const any_buffer& elements, ir::type_ref type, access use);
    void add_value(const typed_value& x);
    /// The same for a number that the call must keep, since nothing else does.
    void add_kept_value(std::int64_t x);
    void add_function(const any_function& f);
    /// Something that is fixed in the kernel.
    template <class T>
    void add_constant(const T& x) {
        static_assert(std::has_unique_object_representations_v<T>, "a constant is compared by its bytes: no padding");
        origin.append(reinterpret_cast<const char*>(&x), sizeof(T));  // NOLINT(*-sizeof-expression)
    }

    std::vector<parameter_type> types;
    std::vector<argument> values;
    std::vector<access> uses;
    /// With what the `changeable` functions record, this says what the kernel traces to.
    std::string origin;
    std::vector<const any_function*> changeable;
    /// What a view has worked out while it was bound, and takes again inside the kernel.
    std::vector<std::shared_ptr<const void>> notes;
};

/// Inside the kernel: its symbolic arguments, to be taken in the order in which they were added.
class symbolic_arguments {
public:
    symbolic_arguments(const ref* first, const kernel_call& of) : next_(first), next_note_(of.notes.data()) {}
    ref take() { return *next_++; }
    template <class Note>
    const Note& take_note() {
        return *static_cast<const Note*>(next_note_++->get());
    }

private:
    const ref* next_;
    const std::shared_ptr<const void>* next_note_;
};

}  // namespace quoth::detail::algorithms
