// What the sorts move: keys, with their values if they have any.
#pragma once

#include "runtime/algorithm/launch/job.hpp"

namespace quoth::detail::algorithms {

/// Inside a kernel, what a pass reads. An element is a key, or a pair of a key and its value.
struct sort_input {
    using parts = bundle<any_const_array, std::optional<any_const_array>>;
    any_const_array keys;
    std::optional<any_const_array> values;

    [[nodiscard]] position size() const { return keys.size(); }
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
};

/// The caller's buffers and a spare of each, between which the passes move the elements.
class sort_buffers {
public:
    sort_buffers(job& work, const typed_buffer& keys, const std::optional<typed_buffer>& values);

    [[nodiscard]] std::size_t size() const { return keys().size(); }
    [[nodiscard]] ir::type_ref element_type() const;
    /// Where the elements are now.
    [[nodiscard]] const typed_buffer& keys() const { return std::get<0>(input_); }
    [[nodiscard]] const std::optional<typed_buffer>& values() const { return std::get<1>(input_); }

    [[nodiscard]] const given_t<sort_input>& input() const { return input_; }
    [[nodiscard]] given_t<sort_input> input(std::size_t first, std::size_t count) const;
    [[nodiscard]] const given_t<sort_output>& output() const { return output_; }

    /// Makes the output of a pass the input of the next.
    void end_pass();
    /// Brings the elements to the caller's buffers.
    void settle(job& work) const;

private:
    given_t<sort_input> input_;
    given_t<sort_output> output_;
    bool in_spare_ = false;
};

}  // namespace quoth::detail::algorithms
