// The programs of earlier runs. Nothing here fails: any trouble with the folder only costs a build.
#pragma once

#include "runtime/program/envelope.hpp"

#include <filesystem>

namespace quoth::detail::disk_cache {

/// `QUOTH_CACHE`, or else "quoth" under the XDG cache folder. Empty if the cache is off.
std::filesystem::path folder();
/// In bytes: `QUOTH_CACHE_LIMIT` MiB, or 256.
std::uintmax_t limit();

std::optional<envelope> find(const std::string& key);
/// Whether `store` could succeed, so that fetching a binary for it is worth the time.
bool is_writable();
void store(const envelope& entry);

struct entry_file {
    std::filesystem::path path;
    std::uintmax_t bytes = 0;
    std::filesystem::file_time_type used;
};
/// The cache's own files, and nothing else that the folder holds.
std::vector<entry_file> entries();

}  // namespace quoth::detail::disk_cache

namespace quoth::detail {

/// A file's bytes, until there are `enough`; nothing, with `errno` set, if it cannot be read.
std::optional<std::string> read_file(const std::filesystem::path& path, std::size_t enough = std::size_t{1} << 30);

}  // namespace quoth::detail
