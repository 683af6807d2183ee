#include "runtime/cli/commands.hpp"
#include "runtime/cli/language_checks.hpp"
#include "runtime/cli/workloads.hpp"
#include "runtime/device/driver.hpp"

#include <fmt/format.h>

namespace quoth::detail::cli {
namespace {

/// Prints the name first, so that the report shows where a driver has crashed or hung.
bool report_check(std::string_view name, const std::function<std::string()>& fault_of) {
    fmt::print("{:<22}", name);
    std::fflush(stdout);
    std::string fault;
    try {
        fault = fault_of();
    } catch (const std::exception& e) {
        // A failed build goes on to list its source.
        fault = std::string_view(e.what()).substr(0, 1000);
    }
    fmt::print("{}\n", fault.empty() ? "ok" : "FAILED: " + fault);
    return fault.empty();
}

std::string fault_of(const workload_kind& kind, const provider& p) {
    for (const std::size_t elements : {1U, 1000U, 300'007U}) {
        const workload work = kind.make(p, elements);
        work.reset();
        work.run();
        if (!work.is_right()) return fmt::format("a wrong result for {} elements", elements);
    }
    return {};
}

}  // namespace

void test_device(const std::string& wanted) {
    const provider p = wanted.empty() ? provider() : provider(wanted);
    fmt::print("Quoth {} on {} ({})\n", QUOTH_VERSION, p.device().name, to_string(p.device().type));
    describe_device(p.device());
    for (const char* name : {"QUOTH_WITHOUT", "QUOTH_SUBGROUP", "QUOTH_TUNING", "QUOTH_CHECK"})
        if (!environment(name).empty()) fmt::print("     {}={}\n", name, environment(name));
    fmt::print("\n");
    int failed = 0;
    for (const language_check& each : all_language_checks())
        failed += report_check(each.name, [&] { return each.passes(p) ? "" : "a wrong result"; }) ? 0 : 1;
    for (const workload_kind& each : all_workloads())
        failed += report_check(each.name, [&] { return fault_of(each, p); }) ? 0 : 1;
    const std::size_t checks = all_language_checks().size() + all_workloads().size();
    if (failed == 0) return fmt::print("\nAll {} checks passed.\n", checks);
    std::fflush(stdout);
    fail(failure::device, fmt::format("{} of {} checks failed", failed, checks), {},
         "Please report this with all of the text above. QUOTH_SUBGROUP=1 or another driver may get round it.");
}

}  // namespace quoth::detail::cli
