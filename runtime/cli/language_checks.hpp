#pragma once

#include <quoth/runtime/provider.hpp>

namespace quoth::detail::cli {

/// A small kernel, of a kind that some driver gets wrong, against the same C++ on the host.
struct language_check {
    std::string_view name;
    bool (*passes)(const provider& p);
};

const std::vector<language_check>& all_language_checks();

}  // namespace quoth::detail::cli
