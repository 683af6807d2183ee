// What `#include` needs from the runtime.
#pragma once

#include "runtime/program/build.hpp"

#include <filesystem>
#include <optional>
#include <vector>

namespace quoth::detail {

struct inclusions {
    std::vector<std::filesystem::path> paths;
    std::string contents;  ///< The names and the bytes of all, for a cache's key.

    bool operator==(const inclusions&) const = default;
};

/// Every file that a program might include, at any depth, from its folders or the working directory. Nothing if that
/// cannot be told without the driver's preprocessor, as for `#include MACRO` or an `-I` among the options.
std::optional<inclusions> included_files(const build_request& request);

/// Include folders as drivers can take them. PoCL takes neither spaces nor quotes in an option, so a folder with such
/// a name is passed as a link, which lasts as long as this object.
class include_options {
public:
    include_options(const std::vector<std::filesystem::path>& folders, location where);
    include_options(const include_options&) = delete;
    include_options& operator=(const include_options&) = delete;
    ~include_options();

    std::string text;

    /// `log` with each link's name replaced by its folder's.
    [[nodiscard]] std::string with_real_names(std::string log) const;

private:
    std::filesystem::path temporary_;
    std::vector<std::pair<std::string, std::string>> links_;
};

}  // namespace quoth::detail
