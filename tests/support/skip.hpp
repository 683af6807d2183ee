#pragma once

#include <string>

/// Says that the running case, or a part of it, cannot be checked here. CTest then reports its test as skipped, unless
/// a case fails.
void report_skipped(const std::string& why);
