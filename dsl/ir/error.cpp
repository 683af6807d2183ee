#include <quoth/ir/error.hpp>

#include <fmt/format.h>

#include <mutex>
#include <utility>

namespace quoth {
namespace {

struct handler_slot {
    std::mutex lock;
    error_handler handler;
};

// Never destroyed: errors may be raised while globals are torn down.
handler_slot& installed() {
    static auto* const slot = new handler_slot;
    return *slot;
}

template <class Error>
[[noreturn]] void show_and_throw(std::string_view name, const std::string& text, int code) {
    const Error raised(fmt::format("{}: {}", name, text), code);
    std::unique_lock guard(installed().lock);
    const error_handler handler = installed().handler;
    guard.unlock();
    if (handler) handler(raised);
    throw Error(raised);
}

}  // namespace

error_handler set_error_handler(error_handler handler) {
    const std::lock_guard guard(installed().lock);
    return std::exchange(installed().handler, std::move(handler));
}

std::string detail::describe(location where) {
    const std::string_view path = where.file_name();
    return fmt::format("{}:{}", path.substr(path.find_last_of("/\\") + 1), where.line());
}

void detail::fail(failure kind, std::string_view what, location where, std::string_view remedy, int code) {
    const std::string text = where.line() == 0 ? fmt::format("{}.\n{}", what, remedy)
                                               : fmt::format("{} ({}).\n{}", what, describe(where), remedy);
    switch (kind) {
        case failure::trace: show_and_throw<trace_error>("trace_error", text, code);
        case failure::device: show_and_throw<device_error>("device_error", text, code);
        case failure::build: show_and_throw<build_error>("build_error", text, code);
        case failure::argument: show_and_throw<argument_error>("argument_error", text, code);
        case failure::memory: show_and_throw<memory_error>("memory_error", text, code);
        case failure::kernel: break;
    }
    show_and_throw<kernel_error>("kernel_error", text, code);
}

}  // namespace quoth
