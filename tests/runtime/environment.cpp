// QUOTH_DUMP, QUOTH_CHECK and QUOTH_TRACE.
#include "workspace.hpp"

#define BOOST_BIND_GLOBAL_PLACEHOLDERS
#include <boost/property_tree/json_parser.hpp>

#include <iostream>
#include <map>

TEST_CASE("QUOTH_DUMP saves what the driver is given") {
    const workspace w;
    const auto dumped = [&](const std::string& folder) {
        return w
            .child({"QUOTH_DUMP=" + folder},
                   [] { std::cout << provider(default_device()).compile(increment()).kernel.source(); })
            .succeeded();
    };
    const std::string source = dumped("new/folder");
    const auto files = w.files_in("new/folder");
    REQUIRE(files.size() == 1);
    CHECK(files[0].filename().string().starts_with("increment-"));
    CHECK(files[0].extension() == ".cl");
    CHECK(w.read(files[0]) == source);
    says(dumped(w.save("a file", "")), {"QUOTH_DUMP=", "cannot be written", "kernel void increment"});
}

TEST_CASE("QUOTH_CHECK lists what is left at exit") {
    const auto left = [](const std::string& setting) {
        return workspace()
            .child({setting},
                   [] {
                       const provider p(default_device());
                       static const auto freed_in_time = p.alloc<int>(1);
                       freed_in_time.label("tidy");
                       static const auto* const forgotten = new buffer<int>(p.alloc<int>(25));
                       forgotten->label("100% {lost} \"é\"");
                   })
            .succeeded();
    };
    const std::string report = left("QUOTH_CHECK=1");
    says(report, {"still allocated at exit", "100% {lost} \"é\": 100 bytes", "environment.cpp:"});
    CHECK(!has(report, "tidy"));
    CHECK(left("QUOTH_CHECK=0").empty());
}

TEST_CASE("QUOTH_TRACE is a timeline in JSON, whatever things are called") {
    static constexpr const char *name = "a \"b\" \\ %s */\n\té", *file = "caf\xE9 \"1\".cl";
    const workspace w;
    w.save(file, "kernel void idle() {}");
    CHECK(w.child({"QUOTH_TRACE=time line.json"},
                  [] {
                      static const provider p(default_device());
                      const auto data = p.upload(counting(64));
                      const auto twice = p.compile(quote(name, [](_1D r, array<int> a) { a[r] *= 2; })).kernel;
                      twice(_1D(64), data, on(p.make_queue())).wait();
                      p.load_file(file, {.flags = "-w"});
                      twice(_1D(64), data);
                  })
              .succeeded()
              .empty());

    boost::property_tree::ptree trace;
    boost::property_tree::read_json((w.path / "time line.json").string(), trace);
    struct span {
        int thread;
        double start, end;
    };
    std::map<std::string, std::vector<span>> spans;
    for (const auto& [key, entry] : trace) {
        if (entry.get<std::string>("ph") != "X") continue;
        const auto start = entry.get<double>("ts");
        spans[entry.get<std::string>("name")].push_back(
            {entry.get<int>("tid"), start, start + entry.get<double>("dur")});
    }
    REQUIRE(spans[name].size() == 2);
    REQUIRE(spans["write"].size() == 1);
    CHECK(spans[name][0].thread != spans[name][1].thread);
    CHECK(spans["write"][0].end <= spans[name][0].start);
    CHECK(spans[name][0].start < spans[name][0].end);
    CHECK(spans[name][0].end <= spans[name][1].start);
    CHECK(spans.lower_bound("build caf")->first.ends_with("\"1\".cl"));
}

TEST_CASE("in the timeline, a blocking read lies where it ran, and the commands of a queue follow each other") {
    const workspace w;
    const auto body = [] {
        const provider p(default_device());
        const auto data = p.zeros<int>(1 << 22);
        const auto add = p.compile(increment()).kernel;
        for (int round = 0; round < 3; ++round) {
            for (int i = 0; i < 20; ++i) add(auto_range, data);
            CHECK(data.slice(0, 1).to_host() == ints{20 * round + 20});
        }
        p.load_source("kernel void afterwards() {}");
    };
    CHECK(w.child({"QUOTH_TRACE=trace.json"}, body).succeeded().empty());

    boost::property_tree::ptree trace;
    boost::property_tree::read_json((w.path / "trace.json").string(), trace);
    constexpr double rounding = 0.002;
    double last_end = 0, last_build = 0;
    int commands = 0;
    for (const auto& [key, entry] : trace) {
        if (entry.get<std::string>("ph") != "X") continue;
        const auto start = entry.get<double>("ts");
        if (entry.get<int>("pid") == 0) {
            last_build = start;
            continue;
        }
        CHECK(start >= last_end - rounding);
        last_end = start + entry.get<double>("dur");
        ++commands;
    }
    CHECK(commands == 64);
    CHECK(last_end <= last_build);
}

TEST_CASE("a trace that cannot be written is a warning") {
    says(workspace()
             .child({"QUOTH_TRACE=no/such/folder.json"},
                    [] { CHECK(default_provider().filled(1, 1).to_host() == ints{1}); })
             .succeeded(),
         {"QUOTH_TRACE=no/such/folder.json cannot be written"});
}
