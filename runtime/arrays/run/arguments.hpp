#pragma once

#include "runtime/arrays/kernel/program.hpp"
#include "runtime/arrays/plan/snapshot.hpp"

namespace quoth::detail::arrays {

/// The arguments of a program's kernel. They refer to the host numbers of the graph.
class program_arguments {
public:
    /// `results` are the arrays after the snapshot's, and `items` is the size of a slice.
    program_arguments(const program& code, const snapshot& graph, std::span<const any_strided> results,
                      std::size_t items);
    program_arguments(const program_arguments&) = delete;
    program_arguments& operator=(const program_arguments&) = delete;
    ~program_arguments() = default;

    [[nodiscard]] std::span<const argument> all() const { return {all_.data(), all_.size()}; }

private:
    boost::container::small_vector<any_buffer, 8> buffers_;
    boost::container::small_vector<argument, 16> all_;
};

}  // namespace quoth::detail::arrays
