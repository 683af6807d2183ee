#include "support.hpp"

bool has(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

bool lacks(bool device::*feature) {
    const bool missing = !(default_provider().device().*feature);
    if (missing)
        report_skipped(feature == &device::has_double       ? "the device has no doubles"
                       : feature == &device::has_subnormals ? "the device has no subnormal floats"
                                                            : "the device has no 64-bit atomics");
    return missing;
}

bool lacks_pocl() {
    const bool is_missing = devices({.platform = "Portable Computing Language"}).empty();
    if (is_missing) report_skipped("this test needs PoCL");
    return is_missing;
}

bool on_llvmpipe() { return default_device().platform == "rusticl" && default_device().type == device_type::cpu; }

std::uint64_t setting(const char* name, std::uint64_t otherwise) {
    const char* text = std::getenv(name);
    return text != nullptr ? std::stoull(text) : otherwise;
}
