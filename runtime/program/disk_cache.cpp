#include "runtime/program/disk_cache.hpp"

#include "runtime/device/driver.hpp"

#include <fmt/format.h>

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <memory>

namespace quoth::detail {

namespace fs = std::filesystem;

std::optional<std::string> read_file(const fs::path& path, std::size_t enough) {
    // Not a stream: libc++'s takes a failed read, as of a folder, for the end of the file.
    std::FILE* const file = std::fopen(path.c_str(), "rbe");
    if (file == nullptr) return std::nullopt;
    const auto close = [](std::FILE* open) { static_cast<void>(std::fclose(open)); };
    const std::unique_ptr<std::FILE, decltype(close)> owner(file, close);
    std::string bytes;
    for (std::array<char, 1 << 14> piece{}; std::feof(file) == 0 && bytes.size() < enough;) {
        bytes.append(piece.data(), std::fread(piece.data(), 1, piece.size(), file));
        if (std::ferror(file) != 0) return std::nullopt;
    }
    return bytes;
}

namespace disk_cache {
namespace {

constexpr std::string_view extension = ".quoth";

// An entry holds its whole key, so two keys with one hash only evict each other.
fs::path path_of(const std::string& key) {
    return folder() / fmt::format("{:016x}{}", std::hash<std::string>{}(key), extension);
}

// An entry is code that will run, so one that another user could have written is not loaded.
bool is_ours(const fs::path& path) {
    struct stat status {};
    return lstat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid() &&
           (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

void trim() {
    std::vector<entry_file> all = entries();
    std::ranges::sort(all, std::greater{}, &entry_file::used);
    const std::uintmax_t most = limit();
    std::uintmax_t total = 0;
    std::error_code ignored;
    for (const entry_file& each : all) {
        total += each.bytes;
        if (total > most) fs::remove(each.path, ignored);
    }
}

}  // namespace

fs::path folder() {
    if (const std::string chosen = environment("QUOTH_CACHE"); !chosen.empty()) return chosen == "off" ? "" : chosen;
    if (const fs::path shared = environment("XDG_CACHE_HOME"); shared.is_absolute()) return shared / "quoth";
    const fs::path home = environment("HOME");
    return home.empty() ? home : home / ".cache" / "quoth";
}

std::uintmax_t limit() {
    const std::string text = environment("QUOTH_CACHE_LIMIT");
    std::uint32_t mebibytes = 256;
    std::from_chars(text.data(), text.data() + text.size(), mebibytes);
    return std::uintmax_t{mebibytes} << 20;
}

std::optional<envelope> find(const std::string& key) {
    const fs::path path = path_of(key);
    if (folder().empty() || !is_ours(path)) return std::nullopt;
    std::optional<envelope> entry = unseal(read_file(path).value_or(""));
    if (!entry || entry->key != key) return std::nullopt;
    std::error_code ignored;
    fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
    return entry;
}

bool is_writable() {
    const fs::path place = folder();
    std::error_code ignored;
    if (!place.empty() && fs::create_directories(place, ignored)) fs::permissions(place, fs::perms::owner_all, ignored);
    return !place.empty() && access(place.c_str(), W_OK | X_OK) == 0;
}

// Readers see an entry whole or not at all. A file that a killed writer leaves is trimmed like any other.
void store(const envelope& entry) {
    const fs::path path = path_of(entry.key);
    std::string partial = (folder() / "partial-XXXXXX").string().append(extension);
    const int file = mkstemps(partial.data(), extension.size());
    if (file < 0) return;
    const std::string bytes = seal(entry);
    const bool written = write(file, bytes.data(), bytes.size()) == static_cast<ssize_t>(bytes.size());
    if (close(file) != 0 || !written || rename(partial.c_str(), path.c_str()) != 0) unlink(partial.c_str());
    trim();
}

std::vector<entry_file> entries() {
    std::vector<entry_file> all;
    std::error_code failed, gone;
    for (fs::directory_iterator each(folder(), failed), end; !failed && each != end; each.increment(failed)) {
        if (each->path().extension() != extension) continue;
        const entry_file found{each->path(), each->file_size(gone), each->last_write_time(failed)};
        if (!gone && !failed) all.push_back(found);
        failed.clear();
    }
    return all;
}

}  // namespace disk_cache
}  // namespace quoth::detail
