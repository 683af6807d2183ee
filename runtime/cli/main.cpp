#include "runtime/cli/commands.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <CLI/Validators.hpp>

#include <iostream>
#include <system_error>

using namespace quoth::detail::cli;

namespace {

CLI::App* with_device(CLI::App* command, std::string& device) {
    command->add_option("--device", device, "gpu, cpu, an index or a pattern, as in QUOTH_DEVICE");
    return command;
}

void build_in_child(const source_options& source) {
    go_on_in_child("built " + source.file, "Look for a recursive function, which OpenCL C forbids, and write it as a "
                                           "loop. Otherwise try another --device.");
}

CLI::App* with_source(CLI::App* command, source_options& source) {
    command->add_option("FILE", source.file, "The OpenCL C file")->required();
    command->add_option("-D,--define", source.defines, "A macro: NAME or NAME=VALUE")->allow_extra_args(false);
    command->add_option("-I,--include", source.include_dirs, "A folder to include from")->allow_extra_args(false);
    command->add_option("--flags", source.flags, "More options for the driver's compiler");
    return with_device(command, source.device);
}

}  // namespace

int main(int argc, char** argv) try {
    source_options source;
    bind_options binding;
    tune_options tuning;
    CLI::App app("Quoth's devices, their tuning and the program cache, and checks and typed handles for OpenCL C.",
                 "quoth");
    app.require_subcommand(1);
    app.failure_message(CLI::FailureMessage::help);

    app.add_subcommand("devices", "List the devices, and mark the default")->callback(list_devices);

    CLI::App* tune = with_device(
        app.add_subcommand("tune", "Find and save the fastest shapes of the algorithms on a device"), tuning.device);
    tune->add_option("--seconds", tuning.seconds, "When to stop trying")
        ->check(CLI::Range(1, 86400))
        ->capture_default_str();
    tune->callback([&] { tune_device(tuning); });

    with_device(app.add_subcommand("selftest", "Check the language and the algorithms on a device"), source.device)
        ->callback([&] {
            go_on_in_child("ran the last check above", "Please report this with all of that text.");
            test_device(source.device);
        });

    CLI::App* cache = app.add_subcommand("cache", "Show the cache of built programs");
    const CLI::App* clear = cache->add_subcommand("clear", "Empty it");
    cache->callback([&] { show_cache(clear->parsed()); });

    with_source(app.add_subcommand("check", "Build a file, and print the driver's log"), source)->callback([&] {
        build_in_child(source);
        check_file(source);
    });

    CLI::App* bind =
        with_source(app.add_subcommand("bind", "Write a header with a typed handle for each kernel"), source);
    CLI::Option* output = bind->add_option("-o,--output", binding.output, "The header; by default it is printed");
    bind->add_option("--namespace", binding.space, "Of the handles; by default sum_cl for sum.cl");
    bind->add_option("--depfile", binding.depfile, "Write a Make rule with what the header depends on")->needs(output);
    bind->callback([&] {
        build_in_child(source);
        bind_file(source, binding);
    });

    CLI11_PARSE(app, argc, argv);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
        throw std::system_error(errno, std::generic_category(), "quoth cannot write its output");
} catch (const std::exception& e) {
    std::cerr << e.what() << '\n';
    return 1;
}
