#pragma once

#include <quoth/ir/detail/tree.hpp>

#include <algorithm>

namespace quoth::detail::codegen {

/// The OpenCL C functions that a lowered kernel calls besides the built-in ones, each after those that it needs.
class helper_set {
public:
    struct helper {
        const char* name;
        std::string source;
    };

    /// Adds the helper unless it is there, and returns its name for an `intrinsic` node.
    const char* use(const std::string& name, std::string source) {
        const char* kept = ir::permanent(name);
        if (std::ranges::find(all_, kept, &helper::name) == all_.end()) all_.push_back({kept, std::move(source)});
        return kept;
    }

    /// Its name if it is there, and otherwise null.
    [[nodiscard]] const char* find(std::string_view name) const {
        const auto found = std::ranges::find(all_, name, &helper::name);
        return found != all_.end() ? found->name : nullptr;
    }

    [[nodiscard]] const std::vector<helper>& all() const { return all_; }

private:
    std::vector<helper> all_;
};

/// "global", "local", "constant" or "private".
constexpr const char* keyword(ir::space space) {
    switch (space) {
        case ir::space::image:
        case ir::space::global: return "global";
        case ir::space::local: return "local";
        case ir::space::constant: return "constant";
        case ir::space::private_: break;
    }
    return "private";
}

}  // namespace quoth::detail::codegen
