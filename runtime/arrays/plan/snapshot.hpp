#pragma once

#include "runtime/arrays/graph/node.hpp"

namespace quoth::detail::arrays {

/// The graph beneath some nodes, as a list. It is good while the lock is held and nothing is computed.
struct snapshot {
    struct entry {
        const any_expression* handle;
        few<int> inputs{};
        int array = -1;         ///< Among `arrays`, if it is stored.
        long uses = 0;          ///< Within the snapshot.
        bool wanted = false;    ///< Something else may ask for its value later.
        bool outlives = false;  ///< Something else may still hold it, once the roots are computed.

        [[nodiscard]] node& get() const { return **handle; }
    };

    /// The roots that have the first one's shape are computed into memory of their own, or the only one into `into`.
    /// Any other is a reduction of that shape, which may share the pass.
    snapshot(std::span<const any_expression> of, const any_strided* into);

    const entry& operator[](int index) const { return entries[static_cast<std::size_t>(index)]; }
    [[nodiscard]] int size() const { return static_cast<int>(entries.size()); }
    /// What is computed.
    [[nodiscard]] const dims& shape() const {
        return target != nullptr ? target->shape : (*this)[roots[0]].get().shape;
    }
    /// Whether it is a root that gets memory of its own.
    [[nodiscard]] bool is_result(int index) const;
    /// The index of a node, or -1.
    [[nodiscard]] int find(const node& wanted) const;

    /// Appends all that a plan depends on: not which memory it is, nor what the host numbers are.
    void append_key(std::string& key) const;

    boost::container::small_vector<entry, 16> entries;  ///< Each after its inputs.
    few<int> roots;
    const any_strided* target;
    int target_array = -1;
    /// A view of each different allocation and type of element.
    boost::container::small_vector<const any_strided*, 8> arrays;

private:
    int add(const any_expression& handle);
    int array_for(const any_strided& view);
    void append_layout(std::string& key, const any_strided& view, int array) const;
};

}  // namespace quoth::detail::arrays
