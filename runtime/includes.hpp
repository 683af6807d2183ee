// What `#include` needs from the runtime.
#pragma once

#include <quoth/ir/error.hpp>

#include <filesystem>
#include <optional>
#include <vector>

namespace quoth::detail {

/// The names and bytes of every file that `source` might include, at any depth, from `folders` or the working
/// directory. Nothing if that cannot be told without a preprocessor, as for `#include MACRO`.
std::optional<std::string> included_files(std::string_view source, const std::vector<std::filesystem::path>& folders);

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
