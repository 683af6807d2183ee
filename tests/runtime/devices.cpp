#include "workspace.hpp"

#include <iostream>
#include <thread>

TEST_CASE("a device describes itself") {
    const device d = default_provider().device();
    CHECK(d == default_device());
    for (const std::string& text : {d.name, d.platform, d.vendor, d.driver}) CHECK(!text.empty());
    CHECK(d.type != device_type::any);
    CHECK(d.cores >= 1);
    CHECK(d.max_group_size >= 1);
    CHECK(d.local_memory >= 1024);
    CHECK((d.max_buffer > 0 && d.max_buffer <= d.memory));
    CHECK(d.has_double == (std::ranges::count(d.extensions, "cl_khr_fp64") == 1));
}

TEST_CASE("each filter keeps what matches, and nothing else") {
    const device d = default_device();
    const auto lists = [&](const device_filter& filter) { return std::ranges::count(devices(filter), d) == 1; };
    std::string shouted = d.platform.substr(0, 4) + "*";
    for (char& c : shouted) c = static_cast<char>(std::toupper(c));
    CHECK(lists({.platform = shouted}));
    CHECK(!lists({.platform = d.platform.substr(0, 4)}));
    CHECK(lists({.name = d.name}));
    CHECK(lists({.name = "?" + d.name.substr(1, 2) + "*"}));
    CHECK(!lists({.name = "no such*"}));
    CHECK(lists({.type = d.type}));
    CHECK(!lists({.type = d.type == device_type::cpu ? device_type::gpu : device_type::cpu}));
    CHECK(lists({.extensions = d.extensions}));
    CHECK(!lists({.extensions = {d.extensions.at(0), "cl_no_such_extension"}}));
}

TEST_CASE("asking for a device that is not there lists those that are") {
    const std::string name = default_device().name;
    refuses<device_error>([] { provider("No Such Vendor*"); }, {"No Such Vendor*", "devices.cpp", "Choose one", name});
    refuses<device_error>([] { provider("99"); }, {"\"99\"", name});
    refuses<device_error>([] { provider({.extensions = {"cl_magic"}}); }, {"extension cl_magic", name});
    if (devices({.type = device_type::gpu}).empty()) refuses<device_error>([] { provider("gpu"); }, {"gpu", name});
}

TEST_CASE("each provider has its own context, and the default one can be replaced") {
    const provider original = default_provider(), other(original.device());
    CHECK(default_provider() == original);
    CHECK(other != original);
    set_default_provider(other);
    CHECK(default_provider() == other);
    set_default_provider(original);
    CHECK(other.alloc<int>(1).provider() == other);
}

TEST_CASE("QUOTH_DEVICE takes a kind, an index or a pattern, in any letter case") {
    REQUIRE(!devices().empty());
    const workspace w;
    const auto chosen = [&](const std::string& wanted) {
        return w.child({"QUOTH_DEVICE=" + wanted}, [] {
            const provider p;
            CHECK(!p.is_fallback());
            std::cout << p.device().name;
        });
    };
    CHECK(chosen("CPU").succeeded() == devices({.type = device_type::cpu}).at(0).name);
    CHECK(chosen(std::to_string(devices().size() - 1)).succeeded() == devices().back().name);
    if (!lacks_pocl()) CHECK(chosen("pORTABLE*").succeeded() == devices({.platform = "Portable*"}).at(0).name);
    says(chosen("Acme*").failed(), {"device_error", "QUOTH_DEVICE=\"Acme*\"", devices().front().name});
}

TEST_CASE("the CPU is never taken in silence") {
    const std::string said = workspace()
                                 .child({"QUOTH_DEVICE="},
                                        [] {
                                            for (const provider& p : {provider(), provider()})
                                                CHECK(p.is_fallback() == (p.device().type == device_type::cpu));
                                        })
                                 .succeeded();
    CHECK(occurrences(said, "no GPU was found") == (devices().front().type == device_type::cpu ? 1 : 0));
}

TEST_CASE("without a driver, quoting works, and a provider says what to install") {
    const workspace w;
    says(w.child({"OCL_ICD_VENDORS=" + w.path.string(), "OCL_ICD_FILENAMES="},
                 [] {
                     CHECK(devices().empty());
                     CHECK(has(increment().source(), "kernel void increment"));
                     std::cout << message_of<device_error>([] { default_provider(); });
                 })
             .succeeded(),
         {"no OpenCL driver", "pocl-opencl-icd", "devices.cpp"});
}

TEST_CASE("a platform without a device adds nothing") {
    CHECK(workspace()
              .child({"POCL_DEVICES=none"}, [] { std::cout << devices({.platform = "Portable*"}).size(); })
              .succeeded() == "0");
}

TEST_CASE("threads that discover devices together all find them") {
    CHECK(workspace()
              .child({},
                     [] {
                         std::vector<std::size_t> found(8);
                         {
                             std::vector<std::jthread> threads;
                             threads.reserve(found.size());
                             for (std::size_t& each : found) threads.emplace_back([&each] { each = devices().size(); });
                         }
                         std::cout << std::ranges::min(found);
                     })
              .succeeded() == std::to_string(devices().size()));
}
