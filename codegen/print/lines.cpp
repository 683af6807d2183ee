#include "codegen/print/lines.hpp"

#include <algorithm>
#include <array>
#include <vector>

namespace quoth::detail::codegen {
namespace {

/// Deep nesting leaves at least this much of a line, however wide that makes it.
constexpr std::size_t least_room = 60;

/// A space at which a line may end. The cheapest is the one between the largest parts.
struct gap {
    std::size_t position;
    std::size_t cost;
};

std::vector<gap> gaps_in(std::string_view statement) {
    constexpr std::array<std::string_view, 12> loosest_first{";",  ",",  " :", " ?", " ||", " &&",
                                                             " |", " ^", " +", " -", " *",  " /"};
    std::vector<gap> gaps;
    std::size_t depth = 0;
    bool quoted = false;
    for (std::size_t i = 0; i < statement.size(); ++i) {
        const char c = statement[i];
        if (c == '"') quoted = !quoted;
        if (c == '\\') ++i;
        if (quoted) continue;
        if (c == '(' || c == '[' || c == '{') ++depth;
        if (c == ')' || c == ']' || c == '}') depth -= depth > 0 ? 1 : 0;
        if (c != ' ') continue;
        const auto sign =
            std::ranges::find_if(loosest_first, [&](auto each) { return statement.substr(0, i).ends_with(each); });
        if (sign != loosest_first.end())
            gaps.push_back({i, depth * loosest_first.size() + static_cast<std::size_t>(sign - loosest_first.begin())});
    }
    return gaps;
}

}  // namespace

void append_wrapped(std::string& text, std::size_t indent, std::string_view statement) {
    // The rest of a header must not line up with its body.
    const std::size_t continued = indent + (statement.ends_with('{') ? 8 : 4);
    const auto room = [&] { return std::max(line_width, indent + least_room) - indent; };
    std::size_t start = 0;
    const std::vector<gap> gaps = statement.size() > room() ? gaps_in(statement) : std::vector<gap>{};
    for (auto next = gaps.begin(); next != gaps.end() && statement.size() - start > room(); ++next) {
        for (auto later = next + 1; later != gaps.end() && later->position - start <= room(); ++later)
            if (later->cost <= next->cost || next->position - start < room() / 3) next = later;
        text.append(indent, ' ').append(statement.substr(start, next->position - start)) += '\n';
        start = next->position + 1;
        indent = continued;
    }
    text.append(indent, ' ').append(statement.substr(start)) += '\n';
}

}  // namespace quoth::detail::codegen
