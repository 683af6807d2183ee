#include "workspace.hpp"

TEST_CASE("adjacent_sums") {
    const std::string printed = workspace().run({EXAMPLES "/adjacent_sums"}).succeeded();
    std::string expected;
    for (int i = 0; i < 511; ++i)
        expected += std::to_string(i) + " + " + std::to_string(i + 1) + " = " + std::to_string(2 * i + 1) + "\n";
    CHECK(printed.ends_with(expected));
    CHECK(occurrences(printed, " + ") == 511);
}

TEST_CASE("load_kernel") {
    const workspace w;
    says(w.run({EXAMPLES "/load_kernel"}).succeeded(),
         {devices({.sort_by = device_order::cores}).at(0).name, "1000000 of 1000000 sums are right", "accumulate"});
    says(w.run({EXAMPLES "/load_kernel", "absent.cl"}).failed(), {"absent.cl", "cannot be read"});
}

TEST_CASE("pipeline") {
    says(workspace().run({EXAMPLES "/pipeline"}).succeeded(), {"one queue: agrees", "two queues: agrees"});
}
