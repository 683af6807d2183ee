// `kernel.tune`, `quoth tune` with its file, and `quoth selftest`.
#include "runtime/algorithm/tuning/file.hpp"
#include "runtime/algorithm/tuning/settings.hpp"
#include "runtime/device/state.hpp"
#include "workspace.hpp"

#include <quoth/algorithm/reduce.hpp>

#include <iostream>
#include <regex>

namespace {

/// A file for the default device that has only `values`.
std::string tuning_text(const workspace& w, const std::string& values) {
    const detail::device_state& own = default_device().state();
    detail::algorithms::write_tuning(w.path / "whole.ini", own, detail::algorithms::built_in_tuning(own.can));
    const std::string whole = w.read("whole.ini");
    return whole.substr(0, whole.find("[values]")) + "[values]\n" + values;
}

/// What a process prints whose two providers reduce with the tuning in `file`.
std::string reduce_bytes_under(const workspace& w, const std::string& file) {
    const auto body = [] {
        for (const provider& p : {provider(default_device()), provider(default_device())}) {
            CHECK(reduce(p.filled(1, 100'000), 0) == 100'000);
            const auto all = detail::algorithms::settings_for(p.state()->device.can);
            std::cout << '<'
                      << std::ranges::find(all, "reduce_bytes", &detail::algorithms::setting::name)
                             ->of(detail::algorithms::tuning_of(*p.state()))
                      << '>';
        }
    };
    return w.child({"QUOTH_TUNING=" + file, "XDG_CONFIG_HOME=" + w.path.string()}, body).succeeded();
}

std::string fewest_reduce_bytes() { return default_device().state().can.runs_items_in_turn ? "4" : "8"; }

}  // namespace

TEST_CASE("tuning a launch leaves its data alone, and later launches are right") {
    const provider p = default_provider();
    const auto data = p.upload(counting(30'000), 100, 300);
    const auto twice = p.compile(quote([](_2D r, array<int, 2> a) { a[r] *= 2; })).kernel;
    const launch_tuning found = twice.tune(auto_range, data);
    CHECK(data.to_host() == counting(30'000));
    CHECK(found.group[0] * found.group[1] >= 1);
    CHECK(found.seconds > 0);
    CHECK(found.seconds <= found.seconds_before);
    twice(auto_range, data);
    CHECK(std::ranges::equal(data.to_host(), counting(30'000), [](int got, int was) { return got == 2 * was; }));
    const auto smaller = p.filled(1, 99, 257);
    twice(auto_range, smaller);
    CHECK(smaller.to_host() == ints(smaller.size(), 2));
}

TEST_CASE("a launch that tuning could change, or cannot repeat, is refused") {
    const provider p = default_provider();
    const auto data = p.zeros<int>(64);
    ints on_host(64);
    const auto add = p.compile(increment()).kernel;
    refuses([&] { add.tune(_1D(64, 16), data); }, {"has a group already", "tuning.cpp"});
    refuses([&] { add.tune(_1D(64), on_host); }, {"host containers"});
    refuses([&] { p.compile(quote([](_1D r, array<int> a) { a[r] = r.local_id(); })).kernel.tune(_1D(64), data); },
            {"depend on the size of its group"});
    CHECK(add.tune(_1D(0), data).seconds == 0);
}

TEST_CASE("a tuning file counts however an editor has saved it") {
    const workspace w;
    const std::string few = fewest_reduce_bytes(), wanted = "<" + few + "><" + few + ">";
    const std::string text = tuning_text(w, "; by hand\n  reduce_bytes = " + few + "  ");
    CHECK(reduce_bytes_under(w, w.save("plain.ini", text)) == wanted);
    CHECK(reduce_bytes_under(
              w, w.save("windows.ini", "\xEF\xBB\xBF" + std::regex_replace(text, std::regex("\n"), "\r\n"))) == wanted);
    CHECK(reduce_bytes_under(w, "off") != wanted);
}

TEST_CASE("a damaged or foreign tuning file is ignored, with one warning") {
    const workspace w;
    const std::string built_in = reduce_bytes_under(w, "off"),
                      text = tuning_text(w, "reduce_bytes=" + fewest_reduce_bytes() + "\n");
    const auto changed = [&](const char* from, const char* to) {
        return std::regex_replace(text, std::regex(from), to);
    };
    for (const auto& [bytes, reason] : std::vector<std::pair<std::string, std::string>>{
             {changed("tuning 1", "tuning 2"), "its format is \"quoth-tuning 2\""},
             {changed("device=", "device=Acme "), "its device is \"Acme "},
             {text + "colour=3\n", "\"colour\" is no setting"},
             {tuning_text(w, "reduce_bytes=7\n"), "reduce_bytes is \"7\""},
             {text + "[val", "is damaged"},
             {"", "its format is \"\""},
             {std::string("\xFF\xFE"
                          "f\0o\0",
                          6),
              "not UTF-8"},
             {std::string(1 << 20, ';'), "longer than 64 KiB"}}) {
        std::string said = reduce_bytes_under(w, w.save("bad.ini", bytes));
        says(said, {"bad.ini is ignored", reason, built_in.substr(built_in.size() / 2)});
        CHECK(occurrences(said, "is ignored") == 1);
    }
    says(reduce_bytes_under(w, "missing.ini"), {"missing.ini is ignored", "cannot be read"});
}

#ifdef QUOTH_COMMAND
TEST_CASE("quoth tune saves a file that later processes find, and overwrites no other") {
    const workspace w;
    const words own_folder{"QUOTH_TUNING=", "XDG_CONFIG_HOME=" + w.path.string()};
    says(w.run({QUOTH_COMMAND, "tune", "--seconds", "1"}, own_folder).succeeded(),
         {"tuning reduce: reduce_bytes", "before", "after", "Saved in"});
    REQUIRE(w.files_in("quoth").size() == 1);
    const fs::path file = w.files_in("quoth")[0];
    says(w.read(file), {"format=quoth-tuning 1", default_device().name});
    w.save(file, tuning_text(w, "reduce_bytes=" + fewest_reduce_bytes()));
    says(reduce_bytes_under(w, ""), {"<" + fewest_reduce_bytes() + ">"});

    w.save("notes.txt", "mine");
    says(w.run({QUOTH_COMMAND, "tune"}, {"QUOTH_TUNING=notes.txt"}).failed(), {"notes.txt is left as it is"});
    CHECK(w.read("notes.txt") == "mine");
    says(w.run({QUOTH_COMMAND, "tune"}, {"QUOTH_TUNING=off"}).failed(), {"no file to keep the tuning in"});
}

TEST_CASE("quoth selftest reports on a device, and its status tells") {
    const workspace w;
    says(w.run({QUOTH_COMMAND, "selftest"}).succeeded(),
         {default_device().name, default_device().driver, "sort_by_key", "checks passed"});
    if (default_device().platform != "Portable Computing Language") return;
    const std::string broken = w.run({QUOTH_COMMAND, "selftest"}, {"POCL_EXTRA_BUILD_FLAGS=-Dkernel=broken"}).failed();
    says(broken, {"FAILED", "checks failed"});
}
#endif
