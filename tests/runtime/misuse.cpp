// Handles that have been moved from, children of a fork, and the slips that tracing can only warn of.
#include "workspace.hpp"

#include <quoth/algorithm.hpp>

#include <sys/wait.h>
#include <unistd.h>

namespace {

template <class Handle>
void move_from(Handle& handle) {
    const Handle taken = std::move(handle);
}

/// Whether a forked child that runs `body` and then exits ends well. One that hangs is killed.
bool child_succeeds(const std::function<bool()>& body) {
    std::fflush(nullptr);
    if (fork() == 0) {
        alarm(30);
        std::exit(body() ? 0 : 1);
    }
    int status = -1;
    wait(&status);
    return status == 0;
}

}  // namespace

TEST_CASE("a handle that has been moved from still works, or says so") {
    provider p = default_provider();
    auto quoted = increment();
    auto handles = p.compile(quoted);
    auto data = p.zeros<int>(1);
    auto host = p.pinned<int>(1);
    auto doubled = mapped([](auto x) { return x * 2; }, data);
    program loaded = p.load_source("kernel void k(global int* a) { a[0] += 10; }");
    on order(p.queue());
    std::apply([](auto&... each) { (move_from(each), ...); },
               std::tie(p, quoted, handles, host, doubled, loaded, order));

    p.compile(quoted).kernel(_1D(1), data);
    handles.kernel(_1D(1), data, order).wait();
    handles.prepare(_1D(1), data);
    handles.run();
    loaded.kernel<_1D, array<int>>("k").kernel(_1D(1), data);
    data.read(host);
    CHECK(host[0] == 13);
    CHECK(reduce(doubled, 0) == 26);

    ints tied(1);
    auto mirror = p.mirror(tied);
    auto box = data.region({0}, {1});
    event done = data.fill(0, order);
    std::apply([](auto&... each) { (move_from(each), ...); }, std::tie(data, mirror, box, done));
    refuses([&] { (void)data.to_host(); }, {"moved from"});
    refuses([&] { reduce(data, 0); }, {"moved from"});
    refuses([&] { handles.kernel(_1D(1), data); }, {"moved from"});
    refuses([&] { mirror.to_device(); }, {"moved from"});
    refuses([&] { box.fill(1); }, {"moved from"});
    CHECK(done.done());
}

TEST_CASE("a forked child is refused each use of the device, and ends without touching it") {
    const auto body = [] {
        static const provider p(default_device());
        static const auto data = p.filled(3, 100);
        static const auto host = p.pinned<int>(4);
        static const auto add = p.compile(increment());
        add.prepare(_1D(100), data);
        const event gate = p.make_event(), pending = add.run(on(p.make_queue(), {gate}));
        const std::vector<std::function<void()>> uses{
            [] { const provider own; },   [] { p.alloc<int>(1); },      [] { p.finish(); },
            [] { p.queue().finish(); },   [] { (void)p.make_queue(); }, [] { p.load_source("kernel void k() {}"); },
            [] { (void)data.to_host(); }, [] { reduce(data, 0); },      [] { add.run(); },
            [&] { pending.wait(); }};
        for (const auto& use : uses)
            CHECK(child_succeeds([&] { return has(message_of<device_error>(use), "forked"); }));
        CHECK(child_succeeds([] { return true; }));
        p.queue().finish();
        gate.signal();
        pending.wait();
        CHECK(reduce(data, 0) == 400);
    };
    if (on_llvmpipe()) return report_skipped("Mesa's own exit handler hangs in a forked child");
    // Such a child abandons all that holds the driver's handles, which a sanitizer would call leaks.
    CHECK(workspace().child({"LSAN_OPTIONS=detect_leaks=0"}, body).succeeded().empty());
}

TEST_CASE("a child that is forked before the first use has a device of its own") {
    const auto body = [] {
        CHECK(child_succeeds([] { return provider(default_device()).filled(4, 8).to_host() == ints(8, 4); }));
    };
    CHECK(workspace().child({}, body).succeeded().empty());
}

TEST_CASE("a native return in a branch, and a host arm that is narrowed, are each warned of once") {
    const auto body = [] {
        for (const bool flag : {true, false, false})
            quote([&](_1D r, val<std::uint8_t> byte, array<int> a) {
                if_(r.global_id() >= a.size(), [&] { return; });  // NOLINT(*-redundant-control-flow)
                a[0] = flag ? byte : -1;
                a[1] = flag ? byte : 255;
            });
    };
    const std::string said = workspace().child({}, body).succeeded();
    says(said, {"return_()", "-1 does not fit a symbolic uchar", "write cond"});
    CHECK(occurrences(said, "(misuse.cpp:") == 2);
}
