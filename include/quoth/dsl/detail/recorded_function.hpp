// A function of the language that is traced now, and becomes part of a kernel later.
#pragma once

#include <quoth/dsl/detail/trace.hpp>

namespace quoth::detail {

class recorded_function {
public:
    /// `body` takes a symbolic argument for each of `parameters`, and returns a value of type `result`.
    recorded_function(std::span<const parameter_type> parameters, ir::type_ref result, callback<ref(const ref*)> body,
                      location where);

    /// Equal for functions that do the same.
    [[nodiscard]] const std::string& fingerprint() const { return fingerprint_; }
    /// In nodes of its tree.
    [[nodiscard]] std::size_t size() const;

    /// Records it in the kernel that is being traced. Each argument is whole, and has the type of its parameter.
    ref replay(const ref* arguments) const;

private:
    std::shared_ptr<const ir::tree> tree_;
    std::string fingerprint_;
};

}  // namespace quoth::detail
