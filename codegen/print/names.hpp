#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

namespace quoth::detail::codegen {

/// Hands out names that are valid OpenCL C and distinct within one scope.
class name_table {
public:
    /// A table for a scope inside that of `outer`, which must outlive it.
    explicit name_table(const name_table* outer = nullptr) : outer_(outer) {}

    /// Keeps `name` from being handed out.
    void reserve(const std::string& name) { taken_.insert(name); }
    /// A name like `wanted`.
    std::string claim(std::string_view wanted);
    /// The next of "t1", "t2", ... for the prefix "t".
    std::string next(const std::string& prefix);
    /// Makes a name available again, at the end of its block.
    void release(const std::string& name) { taken_.erase(name); }

private:
    [[nodiscard]] bool is_taken(const std::string& name) const {
        return taken_.contains(name) || (outer_ != nullptr && outer_->is_taken(name));
    }

    const name_table* outer_;
    std::unordered_set<std::string> taken_;
    std::unordered_map<std::string, int> counts_;
};

}  // namespace quoth::detail::codegen
