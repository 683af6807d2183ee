#include "runtime/program/includes.hpp"

#include "runtime/program/disk_cache.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <set>

namespace quoth::detail {
namespace {

namespace fs = std::filesystem;

bool is_plain(const std::string& path) {
    return std::ranges::all_of(path, [](char c) {
        return (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z') ||
               std::string_view("/._-+").find(c) != std::string_view::npos;
    });
}

/// Adds the name after each `include` in `text`, whether or not a condition or a comment hides it.
bool add_included_names(std::string_view text, std::vector<std::string>& names) {
    constexpr std::string_view word = "include";
    for (std::size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
        const std::size_t before = at == 0 ? at : text.find_last_not_of(" \t\\\r\n", at - 1);
        const auto follows = [&](std::string_view mark) { return text.substr(0, before + 1).ends_with(mark); };
        if (before >= at || !(follows("#") || follows("%:") || follows("*/") || follows("__has_"))) continue;
        const std::size_t open = std::min(text.find_first_not_of(" \t", at + word.size()), text.size() - 1);
        const std::size_t close = text.find(text[open] == '<' ? '>' : '"', open + 1);
        if ((text[open] != '"' && text[open] != '<') || close == std::string_view::npos) return false;
        names.emplace_back(text.substr(open + 1, close - open - 1));
    }
    return true;
}

}  // namespace

std::optional<inclusions> included_files(const build_request& request) {
    for (const char* option : {" -I", "-include", "-imacros", "-isystem", "-iquote"})
        if (request.options.find(option) != std::string::npos) return std::nullopt;
    std::string found;
    std::set<fs::path> seen;
    std::vector<std::pair<std::string, fs::path>> pending{{request.preamble + request.source, "."}};
    while (!pending.empty()) {
        const auto [text, own_folder] = std::move(pending.back());
        pending.pop_back();
        std::vector<std::string> names;
        if (!add_included_names(text, names)) return std::nullopt;
        std::vector<fs::path> searched{own_folder, "."};
        searched.insert(searched.end(), request.include_dirs.begin(), request.include_dirs.end());
        for (const std::string& name : names)
            for (const fs::path& folder : searched) {
                std::error_code missing;
                const fs::path path = fs::canonical(folder / name, missing);
                if (missing || !fs::is_regular_file(path, missing)) continue;
                found += fmt::format("{} is {}\n", (folder / name).string(), path.string());
                if (!seen.insert(path).second) continue;
                std::string bytes = read_file(path).value_or("");
                found += fmt::format("{}\n{}", bytes.size(), bytes);
                pending.emplace_back(std::move(bytes), (folder / name).parent_path());
            }
    }
    return inclusions{{seen.begin(), seen.end()}, std::move(found)};
}

include_options::include_options(const std::vector<fs::path>& folders, location where) {
    for (const fs::path& folder : folders) {
        std::string passed = folder.string();
        if (!is_plain(passed)) {
            std::error_code failed;
            if (temporary_.empty()) {
                std::string name = (fs::temp_directory_path(failed) / "quoth-XXXXXX").string();
                if (failed || !is_plain(name)) name = "/tmp/quoth-XXXXXX";
                if (mkdtemp(name.data()) != nullptr) temporary_ = name;
            }
            passed = (temporary_ / fmt::format("{}.dir", links_.size())).string();
            if (!temporary_.empty()) fs::create_directory_symlink(folder, passed, failed);
            if (temporary_.empty() || failed)
                fail(failure::build, fmt::format("no link could be made to the include folder {}", folder.string()),
                     where, "Point TMPDIR at a writable folder, or use an include folder with no space in its path.");
            links_.emplace_back(passed, folder.string());
        }
        text += " -I " + passed;
    }
}

include_options::~include_options() {
    std::error_code ignored;
    for (const auto& each : links_) fs::remove(each.first, ignored);
    if (!temporary_.empty()) fs::remove(temporary_, ignored);
}

std::string include_options::with_real_names(std::string log) const {
    for (const auto& [link, folder] : links_)
        for (std::size_t at = log.find(link); at != std::string::npos; at = log.find(link, at + folder.size()))
            log.replace(at, link.size(), folder);
    return log;
}

}  // namespace quoth::detail
