#pragma once

#include <quoth/algorithm/detail/any_function.hpp>

#include <string>
#include <vector>

namespace quoth::detail::algorithms {

enum class access {
    write,
    read,
    read_in_step,  ///< Element i is read only for element i of the view that it is part of.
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
};

/// Inside the kernel: its symbolic arguments, to be taken in the order in which they were added.
class symbolic_arguments {
public:
    explicit symbolic_arguments(const ref* first) : next_(first) {}
    ref take() { return *next_++; }

private:
    const ref* next_;
};

}  // namespace quoth::detail::algorithms
