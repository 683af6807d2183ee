// The disk cache, between processes.
#include "shim.hpp"
#include "workspace.hpp"

#include "runtime/device/state.hpp"
#include "runtime/program/envelope.hpp"

#include <csignal>
#include <future>
#include <iostream>

namespace {

/// Loads k.cl, and prints its answer and where it came from.
constexpr auto load_and_run = [] {
    const auto setting = [](const char* name) { return std::string(std::getenv(name) ? std::getenv(name) : ""); };
    if (!setting("DRIVER").empty()) shim::disguise(0, CL_DRIVER_VERSION, setting("DRIVER") + '\0');
    if (!setting("NAME").empty()) shim::disguise(0, CL_DEVICE_NAME, setting("NAME") + '\0');
    if (setting("MISHAP") == "killed") shim::in_cache_write = shim::mishap::killed;
    if (setting("MISHAP") == "full") shim::in_cache_write = shim::mishap::full_disk;
    const provider p(default_device());
    const auto load = [&] { return p.load_file("k.cl", {.include_dirs = {"far"}, .flags = setting("FLAGS")}); };
    std::optional<program> loaded;
    const bool compiled = shim::calls_of([&] { loaded = load(); }).contains("clCreateProgramWithSource");
    const auto k = loaded->kernel<_1D, array<int>>("k");
    ints answer(1);
    k.kernel(_1D(1), answer);
    CHECK(k.kernel.info().from_cache == !compiled);
    std::cout << answer[0] << (k.kernel.info().from_cache ? " cached" : " built");
};

struct cached_file : workspace {
    // With a space, the folder would be passed as a new link each time, and PoCL's own cache would never help.
    cached_file() : workspace("quoth-test-") {
        save("k.cl", "#include \"outer.h\"\nkernel void k(global int* a) { a[0] = ANSWER; }\n");
        save("far/outer.h", "#ifndef ANSWER\n#include \"inner.h\"\n#endif\n");
        save("far/inner.h", "#define ANSWER 1\n");
    }

    [[nodiscard]] outcome attempt(words environment) const {
        environment.insert(environment.begin(), "QUOTH_CACHE=cache");
        return child(environment, load_and_run);
    }
    [[nodiscard]] std::string load(const words& environment = {}) const { return attempt(environment).succeeded(); }
};

}  // namespace

TEST_CASE("a second process finds a quotation's program in the user's own folder") {
    const workspace w;
    const auto compile = [&] {
        return w
            .child({"QUOTH_CACHE=", "XDG_CACHE_HOME=" + w.path.string(), "POCL_KERNEL_CACHE=0"},
                   [] {
                       const auto add = provider(default_device()).compile(increment()).kernel;
                       ints a{1};
                       add(_1D(1), a);
                       std::cout << a[0] << (add.info().from_cache ? " cached" : " built");
                   })
            .succeeded();
    };
    CHECK(compile() == "2 built");
    CHECK(compile() == "2 cached");
    CHECK(fs::status(w.path / "quoth").permissions() == fs::perms::owner_all);
    REQUIRE(w.files_in("quoth").size() == 1);
    CHECK(fs::status(w.files_in("quoth")[0]).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
}

TEST_CASE("no stale program is served") {
    const cached_file f;
    CHECK(f.load() == "1 built");
    CHECK(f.load() == "1 cached");
    CHECK(f.load({"DRIVER=99.0"}) == "1 built");
    CHECK(f.load({"NAME=another device"}) == "1 built");
    CHECK(f.load({"FLAGS=-DANSWER=2"}) == "2 built");

    const auto written = fs::last_write_time(f.path / "far/inner.h");
    fs::last_write_time(f.save("far/inner.h", "#define ANSWER 3\n"), written);
    CHECK(f.load() == "3 built");
    f.save("outer.h", "#define ANSWER 4\n");
    CHECK(f.load() == "4 built");
    // What a macro names cannot be known, so such a program is never kept.
    f.save("outer.h", "#define WHICH \"inner.h\"\n#include WHICH\n");
    CHECK(f.load() == "3 built");
    f.save("far/inner.h", "#define ANSWER 1\n");
    CHECK(f.load() == "1 built");
}

TEST_CASE("a damaged entry, or one that others may write, only costs a build") {
    const cached_file f;
    CHECK(f.load() == "1 built");
    const fs::path entry = f.files_in("cache").at(0);
    const std::string whole = f.read(entry);
    std::string flipped = whole;
    flipped[whole.size() - 100] ^= 4;
    for (const std::string& damaged : {std::string(), whole.substr(0, whole.size() / 2), flipped}) {
        f.save(entry, damaged);
        CHECK(f.load() == "1 built");
    }
    fs::permissions(entry, fs::perms::others_write, fs::perm_options::add);
    CHECK(f.load() == "1 built");
    CHECK(f.load() == "1 cached");
}

TEST_CASE("a kill in mid-write, a full disk or an unusable folder only costs a build") {
    const cached_file f;
    CHECK(f.load({"QUOTH_CACHE=k.cl/cache"}) == "1 built");
    CHECK(f.load({"QUOTH_CACHE=/proc"}) == "1 built");
    CHECK(f.load({"QUOTH_CACHE=off"}) == "1 built");
    CHECK(!fs::exists(f.path / "off"));
    CHECK(f.load({"MISHAP=full"}) == "1 built");
    CHECK(f.files_in("cache").empty());
    CHECK(f.attempt({"MISHAP=killed"}).status == 128 + SIGKILL);
    CHECK(f.files_in("cache").size() == 1);
    CHECK(f.load() == "1 built");
    CHECK(f.load() == "1 cached");
}

TEST_CASE("eight processes fill one cache at once") {
    const cached_file f;
    std::vector<std::future<outcome>> all(8);
    for (auto& each : all) each = std::async(std::launch::async, [&] { return f.attempt({}); });
    for (auto& each : all) CHECK(each.get().succeeded().starts_with("1 "));
    CHECK(f.files_in("cache").size() == 1);
    CHECK(f.load() == "1 cached");
}

TEST_CASE("a build that loses a race in PoCL's own cache is tried again, and one with an error is not") {
    if (!default_device().state().quirks.races_in_its_cache) return;
    const auto body = [] {
        const provider p(default_device());
        const auto builds_with = [&](const std::string& log, const std::string& source) {
            shim::replace_logs(log + "Device cpu failed to build the program\n");
            shim::fail("clBuildProgram", 0, CL_BUILD_PROGRAM_FAILURE);
            return p.load_source(source);
        };
        ints answer(1);
        builds_with("", "kernel void k(global int* a) { *a = 7; }").kernel<_1D, array<int>>("k").kernel(_1D(1), answer);
        CHECK(answer[0] == 7);
        CHECK_THROWS_AS(builds_with("error: no\n", "kernel void k(global int* a) { *a = 8; }"), build_error);
    };
    CHECK(workspace().child({"QUOTH_CACHE=off"}, body).succeeded().empty());
}

TEST_CASE("the cap removes what was used longest ago, and no file of anyone else") {
    const cached_file f;
    const std::string large(600 << 10, 'x');
    for (const auto& [name, hours] : {std::pair{"old.quoth", 2}, {"recent.quoth", 1}, {"notes.txt", 3}})
        fs::last_write_time(f.save(fs::path("cache") / name, large),
                            fs::file_time_type::clock::now() - std::chrono::hours(hours));
    CHECK(f.load({"QUOTH_CACHE_LIMIT=1"}) == "1 built");
    CHECK(!fs::exists(f.path / "cache/old.quoth"));
    CHECK(f.files_in("cache").size() == 3);
}

TEST_CASE("an entry that is changed at random is refused, or read back as it was") {
    const detail::envelope entry{"key\n1\n", "log", {{"k", {{"a", "global", "int", true}}}}, std::string("\0\n5\n", 4)};
    const std::string whole = detail::seal(entry);
    REQUIRE(detail::seal(detail::unseal(whole).value()) == whole);
    std::mt19937 random(1);
    for (int round = 0; round < 20'000; ++round) {
        std::string bytes = whole;
        for (int edits = 1 + round % 3; edits > 0; --edits) {
            const std::size_t at = random() % bytes.size(), erased = random() % 3,
                              added = random() % 2 * (random() % 25);
            bytes.replace(at, erased, added, "0199\n-x\xFF"[random() % 8]);
        }
        if (const auto read = detail::unseal(bytes)) REQUIRE(detail::seal(*read) == whole);
    }
}
