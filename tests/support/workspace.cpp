#include "workspace.hpp"

#include <sys/wait.h>

#include <fstream>
#include <iostream>

namespace {

constexpr std::string_view child_started = "the child has started\n";

std::vector<void (*)()>& child_bodies() {
    static std::vector<void (*)()> all;
    return all;
}

std::string shell_word(const std::string& text) {
    std::string word = "'";
    for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
    return word + "' ";
}

}  // namespace

// Only workspace::child selects this.
TEST_CASE("a child process" * doctest::skip()) {
    const char* number = std::getenv("QUOTH_TEST_CHILD");
    REQUIRE(number != nullptr);
    std::cout << child_started << std::flush;
    child_bodies().at(std::stoul(number))();
}

std::size_t enrol_child(void (*body)()) {
    child_bodies().push_back(body);
    return child_bodies().size() - 1;
}

std::string outcome::succeeded() const {
    CHECK_MESSAGE(status == 0, output);
    return output;
}

std::string outcome::failed() const {
    CHECK_MESSAGE((status > 0 && status < 124), "status ", status, ": ", output);
    return output;
}

workspace::workspace(const std::string& name) {
    std::string pattern = fs::temp_directory_path() / (name + "XXXXXX");
    REQUIRE(mkdtemp(pattern.data()) != nullptr);
    path = pattern;
}

workspace::~workspace() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
}

std::string workspace::save(const fs::path& name, std::string_view bytes) const {
    fs::create_directories((path / name).parent_path());
    std::ofstream(path / name, std::ios::binary) << bytes;
    return path / name;
}

std::string workspace::read(const fs::path& name) const {
    std::ifstream in(path / name, std::ios::binary);
    REQUIRE_MESSAGE(in.is_open(), name);
    return {std::istreambuf_iterator<char>(in), {}};
}

std::vector<fs::path> workspace::files_in(const fs::path& folder) const {
    std::error_code missing;
    return {fs::directory_iterator(path / folder, missing), {}};
}

outcome workspace::run(const words& command, const words& environment) const {
    std::string line = "cd " + shell_word(path) + "&& timeout --kill-after=5 120 env ";
    for (const words& list : {environment, command})
        for (const std::string& each : list) line += shell_word(each);
    FILE* pipe = popen((line + "2>&1 </dev/null").c_str(), "r");
    if (pipe == nullptr) return {-1, "no shell could be started"};
    outcome result;
    for (int c = 0; (c = std::fgetc(pipe)) != EOF;) result.output += static_cast<char>(c);
    const int status = pclose(pipe);
    result.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    return result;
}

outcome workspace::run_child(std::size_t number, words environment) const {
    environment.push_back("QUOTH_TEST_CHILD=" + std::to_string(number));
    outcome result =
        run({fs::read_symlink("/proc/self/exe"), "--test-case=a child process", "--no-skip", "--minimal"}, environment);
    const std::size_t mark = result.output.find(child_started);
    if (mark == std::string::npos) return {-1, "the child did not start: " + result.output};
    result.output.erase(mark, child_started.size());
    return result;
}

void says(const std::string& text, const words& parts, std::source_location where) {
    for (const std::string& part : parts)
        CHECK_MESSAGE(has(text, part), "line ", where.line(), ": \"", part, "\" is not in: ", text);
}

std::size_t occurrences(std::string_view text, std::string_view part) {
    std::size_t count = 0;
    for (std::size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) ++count;
    return count;
}

const quotation<_1D, array<int>>& increment() {
    static const auto made = quote("increment", [](_1D r, array<int> a) { a[r] += 1; });
    return made;
}
