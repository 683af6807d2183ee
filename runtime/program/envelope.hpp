#pragma once

#include <quoth/runtime/program.hpp>

#include <optional>

namespace quoth::detail {

/// A driver's binary with what must not be lost beside it. Drivers crash on a damaged binary, and some forget their
/// kernels' signatures in one.
struct envelope {
    std::string key;  ///< What it was built from and for.
    std::string log;
    std::vector<kernel_description> kernels;
    std::string binary;
};

/// "quoth-program 1\n", a CRC-32 of the rest as a field, then the fields; each is its size in decimal, a newline, its
/// bytes and a newline.
std::string seal(const envelope& contents);
/// Nothing if `bytes` are damaged, or of another version.
std::optional<envelope> unseal(std::string_view bytes);
/// Whether `bytes` start as `seal` starts them, even if that start is cut short or has a damaged byte.
bool looks_sealed(std::string_view bytes);

}  // namespace quoth::detail
