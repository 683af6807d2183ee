// What the sorts move: keys, with their values if they have any.
#pragma once

#include "runtime/algorithm/launch/job.hpp"

namespace quoth::detail::algorithms {

/// Inside a kernel, what a pass reads. An element is a key, or a pair of a key and its value.
struct sort_input {
    using parts = bundle<reader, std::optional<reader>, position>;
    reader keys;
    std::optional<reader> values;
    position size;

    [[nodiscard]] ir::type_ref element_type() const;
    any_val operator[](const position& i) const;
    [[nodiscard]] any_val key_of(const any_val& element) const;
};

/// Inside a kernel, what a pass writes.
struct sort_output {
    using parts = bundle<any_array, std::optional<any_array>>;
    any_array keys;
    std::optional<any_array> values;

    void store(const position& i, const any_val& element) const;
    /// For a kernel that reads back what it has written.
    [[nodiscard]] sort_input as_input() const;
};

/// On the host, what a sort starts from.
struct keyed_views {
    any_view keys;
    std::optional<any_view> values{};

    [[nodiscard]] std::size_t size() const { return keys.size(); }
    [[nodiscard]] ir::type_ref element_type() const;
    [[nodiscard]] keyed_views part(std::size_t first, std::size_t count) const;
    [[nodiscard]] given_t<sort_input> given() const { return {keys, values, wide(size())}; }
};

/// On the host, where a pass leaves the elements. Both are flat.
struct keyed_buffers {
    typed_buffer keys;
    std::optional<typed_buffer> values{};

    [[nodiscard]] keyed_views views() const;
    [[nodiscard]] keyed_buffers spare(job& work) const;
    [[nodiscard]] given_t<sort_output> given() const { return {keys, values}; }
};

/// The first pass reads the source, which may be the target. The elements then go between a spare and the target.
class sort_buffers {
public:
    sort_buffers(job& work, keyed_views source, const keyed_buffers& target)
        : input_(std::move(source)), target_(target), spare_(target.spare(work)) {}

    /// Where the elements are now.
    [[nodiscard]] const keyed_views& input() const { return input_; }
    [[nodiscard]] const keyed_buffers& output() const { return in_spare_ ? target_ : spare_; }
    [[nodiscard]] const keyed_buffers& other() const { return in_spare_ ? spare_ : target_; }

    /// Makes the output of a pass the input of the next.
    void end_pass();
    /// Brings the elements to the target, after at least one pass.
    void settle(job& work) const;

private:
    keyed_views input_;
    keyed_buffers target_, spare_;
    bool in_spare_ = false;
};

}  // namespace quoth::detail::algorithms
