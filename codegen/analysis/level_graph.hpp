#pragma once

#include <quoth/ir/error.hpp>

#include <cstdint>
#include <vector>

namespace quoth::detail::codegen {

/// Among whom a value is the same. It is a scale: the greater, the fewer.
enum class scope : std::uint8_t { group, subgroup, item };

struct level {
    scope same_in = scope::group;
    location cause{};  ///< For control: the statement that made it differ.
};

/// Levels, each of which is at least as high as those that flow into it. One can rise only twice, so settling them
/// takes time in proportion to the graph, whatever cycles it has.
class level_graph {
public:
    using cell = std::size_t;
    /// Never rises.
    static constexpr cell uniform = 0;

    level_graph() { add(); }

    /// If `cause` is known, it is what the cell blames when it rises.
    cell add(level first = {}, location cause = {});
    /// One that is the higher of the two.
    cell join(cell a, cell b);
    void flow(cell from, cell to);
    /// Has `settle` call `rule` at first, and again after any of `inputs` has risen. It may raise others.
    void watch(const std::vector<cell>& inputs, std::function<void()> rule);

    void raise(cell which, const level& to);
    void settle();
    [[nodiscard]] const level& operator[](cell which) const { return cells_[which].now; }

private:
    struct entry {
        level now;
        location cause;
        std::vector<cell> targets{};
        std::vector<std::size_t> rules{};
    };
    struct watcher {
        std::function<void()> rule;
        bool is_due = true;
    };

    std::vector<entry> cells_;
    std::vector<watcher> rules_;
    std::vector<cell> risen_;
    std::vector<std::size_t> due_;
};

}  // namespace quoth::detail::codegen
