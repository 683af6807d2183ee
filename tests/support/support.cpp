#include "support.hpp"

bool has(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }
