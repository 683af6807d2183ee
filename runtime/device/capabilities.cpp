#include "runtime/device/capabilities.hpp"

#include <quoth/ir/error.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace quoth::detail {
namespace {

/// Whatever the locale.
std::string in_lower_case(std::string_view text) {
    std::string lowered(text);
    for (char& c : lowered)
        if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    return lowered;
}

}  // namespace

capabilities without(capabilities can, std::string_view list) {
    for (std::size_t start = 0, end = 0; start < list.size(); start = end + 1) {
        end = std::min(list.find_first_of(", \t\r\n", start), list.size());
        const std::string_view given = list.substr(start, end - start);
        const std::string word = in_lower_case(given);
        if (word == "subgroups") {
            can.subgroup_size = 1;
            can.unchecked_widths = 0;
        } else if (word == "progress") {
            can.groups_progress = false;
        } else if (word == "matrix_units") {
            can.matrix_units = false;
        } else if (!word.empty()) {
            fail(failure::device, fmt::format("QUOTH_WITHOUT names \"{}\", which is no capability", given), {},
                 "List any of subgroups, progress and matrix_units, with commas between them.");
        }
    }
    // A matrix is shared out over the lanes of a subgroup.
    if (can.subgroup_size == 1) can.matrix_units = false;
    if (!can.matrix_units) can.fast_matrix_units = can.double_matrix_units = false;
    return can;
}

int asked_width(std::string_view text) {
    if (text.empty()) return 0;
    for (const int width : {1, 4, 8, 16, 32, 64})
        if (text == std::to_string(width)) return width;
    fail(failure::device, fmt::format("QUOTH_SUBGROUP is \"{}\", which is no width of a subgroup", text), {},
         "Set it to 1, 4, 8, 16, 32 or 64.");
}

}  // namespace quoth::detail
