#pragma once

#include <functional>
#include <source_location>
#include <stdexcept>
#include <string>
#include <string_view>

namespace quoth {

/// The base of everything that Quoth throws. The message says what happened, where, and what to do.
class error : public std::runtime_error {
public:
    /// An error with its whole message and, if the driver gave one, its OpenCL status.
    explicit error(const std::string& message, int code = 0) : std::runtime_error(message), code_(code) {}

    /// The OpenCL status behind the error, or 0.
    [[nodiscard]] int code() const noexcept { return code_; }

private:
    int code_;
};

/// A lambda did something that a kernel cannot do.
class trace_error : public error {
public:
    using error::error;
};

/// No device matches, the device lacks a feature, or its driver failed.
class device_error : public error {
public:
    using error::error;
};

/// The driver refused a program. The message holds its log and the numbered source.
class build_error : public error {
public:
    using error::error;
};

/// A call was given a size, shape or value that it cannot take. Nothing was written.
class argument_error : public error {
public:
    using error::error;
};

/// Memory ran out, or a buffer was used after its release.
class memory_error : public error {
public:
    using error::error;
};

/// A kernel failed while it ran.
class kernel_error : public error {
public:
    using error::error;
};

/// A function that sees each error before it is thrown.
using error_handler = std::function<void(const error&)>;

/// Installs `handler` for the whole process, and returns the previous one. An empty handler does nothing.
error_handler set_error_handler(error_handler handler);

namespace detail {

/// A line of the user's code. A default-constructed one is unknown.
using location = std::source_location;

enum class failure { trace, device, build, argument, memory, kernel };

/// "solver.cpp:41".
std::string describe(location where);

/// Throws the error for `kind` as "kind: what (where).\nremedy", after showing it to the handler.
[[noreturn]] void fail(failure kind, std::string_view what, location where, std::string_view remedy, int code = 0);

}  // namespace detail
}  // namespace quoth
