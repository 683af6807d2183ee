#include "runtime/program/negations.hpp"

#include <fmt/format.h>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/split.hpp>

#include <set>
#include <vector>

namespace quoth::detail {
namespace {

/// An instruction's name, and then its operands.
std::vector<std::string> words_of(const std::string& line) {
    std::vector<std::string> words;
    boost::split(words, line, boost::is_any_of(" \t,;"));
    std::erase(words, "");
    return words;
}

/// The assembler sees through moves, and turns some choices into extremes.
bool may_feed_extreme(std::string_view name) {
    return name == "min.s32" || name == "max.s32" || name.starts_with("mov.") || name.starts_with("selp.");
}

}  // namespace

std::optional<std::string> with_safe_negations(std::string_view assembly) {
    constexpr std::string_view negation = "neg.s32";
    if (assembly.find(negation) == std::string_view::npos) return std::nullopt;
    std::vector<std::string> lines;
    boost::split(lines, assembly, boost::is_any_of("\n"));
    std::set<std::string> at_risk;
    for (const std::string& line : lines)
        if (const std::vector<std::string> words = words_of(line); !words.empty() && may_feed_extreme(words[0]))
            at_risk.insert(words.begin() + 1, words.end());

    bool has_changed = false;
    for (std::string& line : lines) {
        const std::vector<std::string> words = words_of(line);
        if (words.size() != 3 || words[0] != negation || !at_risk.contains(words[1])) continue;
        line = fmt::format("\tnot.b32 {0}, {1}; add.s32 {0}, {0}, 1;", words[1], words[2]);
        has_changed = true;
    }
    if (!has_changed) return std::nullopt;
    return fmt::format("{}", fmt::join(lines, "\n"));
}

}  // namespace quoth::detail
