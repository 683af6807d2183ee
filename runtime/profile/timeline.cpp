// `QUOTH_TRACE`: the Trace Event Format of Chrome and Perfetto. A provider is a process, and a queue a thread.
#include "runtime/profile/timeline.hpp"

#define BOOST_BIND_GLOBAL_PLACEHOLDERS  // Or Boost 1.74 prints a note about its own use of them.
#include <fmt/format.h>
#include <boost/locale/encoding_utf.hpp>
#include <boost/property_tree/json_parser.hpp>

#include <atomic>
#include <fstream>
#include <set>
#include <utility>

namespace quoth::detail {
namespace {

std::string json_string(const std::string& text) {
    return '"' + boost::property_tree::json_parser::create_escapes(boost::locale::conv::utf_to_utf<char>(text)) + '"';
}

class trace_file {
public:
    explicit trace_file(const std::string& path) : out_(path) {
        if (!out_) fmt::print(stderr, "quoth: QUOTH_TRACE={} cannot be written, so there will be no trace\n", path);
        out_ << "[";
        name("process", 0, 0, "host");
    }

    void name(std::string_view what, int process, int thread, const std::string& text) {
        write(fmt::format(R"({{"ph":"M","name":"{}_name","pid":{},"tid":{},"args":{{"name":{}}}}})", what, process,
                          thread, json_string(text)));
    }

    void span(int process, const command_log::timed_command& command) {
        using microseconds = std::chrono::duration<double, std::micro>;
        write(fmt::format(R"({{"ph":"X","name":{},"pid":{},"tid":{},"ts":{:.3f},"dur":{:.3f}}})",
                          json_string(command.name), process, command.queue,
                          microseconds(command.start - origin_).count(), microseconds(command.duration).count()));
    }

    void close() {
        const std::lock_guard guard(lock_);
        out_ << "\n]\n";
        out_.close();
    }

private:
    void write(const std::string& entry) {
        const std::lock_guard guard(lock_);
        out_ << (std::exchange(empty_, false) ? "\n" : ",\n") << entry;
    }

    std::mutex lock_;
    std::ofstream out_;
    bool empty_ = true;
    command_log::clock::time_point origin_ = command_log::clock::now();
};

trace_file* the_file() {
    static trace_file* const file =
        environment("QUOTH_TRACE").empty() ? nullptr : new trace_file(environment("QUOTH_TRACE"));
    return file;
}

class traced_provider : public command_log {
public:
    explicit traced_provider(const std::string& device) {
        static std::atomic<int> providers = 0;
        process_ = ++providers;
        the_file()->name("process", process_, 0, device);
    }

private:
    void record(const timed_command& command) override {
        if (queues_.insert(command.queue).second)
            the_file()->name("thread", process_, command.queue, fmt::format("queue {}", command.queue));
        the_file()->span(process_, command);
    }

    int process_;
    std::set<int> queues_;
};

}  // namespace

std::shared_ptr<command_log> timeline_log(const device_state& device) {
    return the_file() != nullptr ? make_state<traced_provider>(device.described.name) : nullptr;
}

void add_to_timeline(const std::string& name, command_log::clock::time_point start) {
    if (the_file() != nullptr) the_file()->span(0, {name, 0, start, command_log::clock::now() - start});
}

void close_timeline() {
    if (the_file() != nullptr) the_file()->close();
}

}  // namespace quoth::detail
