// The source as text: users' words stay words, and the same lambda always gives the same characters.
#include "probe.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <future>
#include <locale>

namespace {

/// What a kernel of one work-item prints. Its `int` is 42, and its `float` 2.5.
std::string printed(const std::function<void(val<int>, val<float>)>& body) {
    const provider p = default_provider();
    const auto kernel = p.compile(quote([&](_1D, val<int> n, val<float> x) { body(n, x); })).kernel;
    std::FILE* const file = std::tmpfile();
    REQUIRE(file != nullptr);
    std::fflush(stdout);
    const int terminal = dup(STDOUT_FILENO);
    dup2(fileno(file), STDOUT_FILENO);
    kernel(_1D(1), 42, 2.5f);
    p.finish();
    std::fflush(stdout);
    dup2(terminal, STDOUT_FILENO);
    close(terminal);
    std::rewind(file);
    std::string text;
    for (int c = 0; (c = std::fgetc(file)) != EOF;) text += static_cast<char>(c);
    std::fclose(file);
    return text;
}

/// Random text, mostly of what means something to a format, to `printf` or to a C compiler.
std::string noise(std::mt19937& random) {
    constexpr std::array pieces{"{}", "{}", "{:", "{:", "}",  "}", "{",  "{{", "}}", "%", "%n",
                                "%s", "\"", "\\", "\n", "*/", "?", "?/", "é",  "+",  " ", "#",
                                "0",  "7",  ".",  "f",  "x",  "d", "e",  "\t", "\r", "l"};
    std::string text;
    for (auto count = random() % 7; count > 0; --count) text += pieces.at(random() % pieces.size());
    return text;
}

/// The conversions in a C string literal's contents; -1 if it ends early or has any that `print` should not make.
int conversions_in(std::string_view literal) {
    int count = 0;
    for (std::size_t i = 0; i < literal.size(); ++i) {
        if (literal[i] == '"' || literal[i] < ' ' || literal.substr(i).starts_with("??")) return -1;
        if (literal[i] == '\\' || literal.substr(i).starts_with("%%")) {
            if (++i == literal.size()) return -1;
        } else if (literal[i] == '%') {
            i = literal.find_first_not_of("+ #.0123456789", i + 1);
            if (i == std::string_view::npos || !has("dxefg", literal.substr(i, 1))) return -1;
            ++count;
        }
    }
    return count;
}

std::string sample_source() {
    const auto twice = device_function("twice", [](val<float> x) { return x * 2.5f; });
    return quote([&](_1D r, array<std::pair<int, float>> a) {
               const constant_array<float> weights{1234567.5f, 0.25f};
               for (auto k : loop(1'000'000)) a[r].second += twice(weights[k % 2]) + 1e-3f;
           })
        .source();
}

}  // namespace

TEST_CASE("print shows numbers, vectors and tuples") {
    CHECK(printed([](val<int> n, val<float> x) {
              print("{} {} {} {}\n", -n, x, n > 0, cast<std::uint64_t>(n) << 58);
              print("[{:+8.3f}] [{:06x}] [{:4}]\n", x, n, cast<std::int8_t>(n));
              print("{} {}\n", make<float2>(x, 1), make<std::pair<int, int2>>(n, int2{1, 2}));
              print("100% {{\"sure\"}} \\n */ é ?\?/\n");
          }) == "-42 2.5 1 12105675798371893248\n[  +2.500] [00002a] [  42]\n(2.5, 1) (42, (1, 2))\n"
                "100% {\"sure\"} \\n */ é ?\?/\n");
}

TEST_CASE("print shows a double at its own precision" * doctest::test_suite("64 bits")) {
    if (lacks(&device::has_double)) return;
    CHECK(printed([](val<int> n, val<float>) { print("{:.9f}\n", n + 1e-9); }) == "42.000000001\n");
}

TEST_CASE("any format is refused, or becomes one harmless printf") {
    std::mt19937 random(1);
    int accepted = 0, refused = 0;
    for (int round = 0; round < 20'000; ++round) {
        const std::string format = noise(random);
        INFO(format);
        std::string source;
        const std::string message = message_of<trace_error>([&] {
            source = quote([&](_1D, val<int> n, val<float> x) {
                         round % 2 == 0 ? print(format, n) : print(format, x);
                     }).source();
        });
        ++(message.empty() ? accepted : refused);
        if (!message.empty()) {
            REQUIRE(has(message, "print"));
            continue;
        }
        const std::string head = "kernel void lambda(int a, float b)\n{\n    printf(\"",
                          tail = round % 2 == 0 ? "\", a);\n}\n" : "\", b);\n}\n";
        REQUIRE((source.starts_with(head) && source.ends_with(tail)));
        REQUIRE(conversions_in(source.substr(head.size(), source.size() - head.size() - tail.size())) == 1);
    }
    CHECK(accepted > 1000);
    CHECK(refused > 1000);
}

TEST_CASE("random formats print on the device what fmt prints on the host") {
    std::mt19937 random(2);
    std::vector<std::string> formats;
    std::string expected;
    while (formats.size() < 100) {
        const std::string format = noise(random) + "|\n";
        if (!message_of<trace_error>([&] { quote([&](_1D, val<int> n) { print(format, n); }); }).empty()) continue;
        formats.push_back(format);
        expected += fmt::format(fmt::runtime(format), 42);
    }
    CHECK(printed([&](val<int> n, val<float>) {
              for (const std::string& each : formats) print(each, n);
          }) == expected);
}

TEST_CASE("any name for a kernel, a parameter or a function builds") {
    const std::vector<std::string> names{"half",
                                         "local",
                                         "kernel",
                                         "pipe",
                                         "M_PI",
                                         "min",
                                         "float4",
                                         "get_global_id",
                                         "i",
                                         "t1",
                                         "t1",
                                         "",
                                         "9 lives",
                                         "größe",
                                         "*/ \"%s\"\n#error",
                                         "__global",
                                         std::string(5000, 'x')};
    for (const std::string name : {"dot", "ctz", "a\"b\\\n*/ é"}) {
        const auto q = quote(name, {name, "half"}, [&](_1D r, val<int> first, array<int> a) {
            for (const std::string& each : names)
                a[r] += device_function(each, [](val<int> x) { return min(x, 2); })(first);
        });
        ints data{0};
        default_provider().compile(q).kernel(_1D(1), 1, data);
        CHECK(data[0] == 17);
        CHECK(q.name() == name);
    }

    using n = val<int>;
    const auto q = quote(
        "step", names,
        [](_1D r, n a, n b, n c, n d, n e, n f, n g, n h, n i, n j, n k, n l, n m, n o, n s, n t, array<int> out) {
            const auto shared = min(a + b + c + d + e + f + g + h, 1000);
            out[r] = shared * shared + i + j + k + l + m + o + s + t;
        });
    ints data{0};
    default_provider().compile(q).kernel(_1D(1), 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, data);
    CHECK(data[0] == 80);
    CHECK(!has(q.source(), "#error"));
}

TEST_CASE("the source is the same in any locale and on any thread") {
    struct continental : std::numpunct<char> {
        char do_decimal_point() const override { return ','; }
        char do_thousands_sep() const override { return '.'; }
        std::string do_grouping() const override { return "\3"; }
    };
    const std::string expected = sample_source();
    CHECK(has(expected, "1234567.5f"));
    const std::locale before = std::locale::global(std::locale(std::locale::classic(), new continental));
    std::vector<std::future<std::string>> sources;
    sources.reserve(8);
    for (int i = 0; i < 8; ++i) sources.push_back(std::async(std::launch::async, sample_source));
    for (auto& each : sources) CHECK(each.get() == expected);
    std::locale::global(before);
}

TEST_CASE("long statements are wrapped, but never inside a string") {
    const std::string words(200, ' ');
    const std::string source =
        quote([&](_1D, val<int> n, array<int> a) {
            const auto sum = [&] { return a[n + 100'000] + a[n + 200'000] + a[n + 300'000]; };
            if_(sum() > 1'000'000'000 && sum() < 2'000'000'000, [&] { print("\", + " + words + "{}", n); });
        }).source();
    CHECK(has(source, "&&\n            b[a + 100000]"));
    CHECK(has(source, "printf(\"\\\", + " + words + "%d\","));
}

TEST_CASE("contract = false keeps a product from being fused with a sum") {
    probe::run([](probe& t) { t.equal(t.given(1 + 0x1p-12f) * t.given(1 + 0x1p-12f) + t.given(-1.0f), 0x1p-11f); },
               {.contract = false});
}

TEST_CASE("sizes come from arguments, and a kernel with a barrier has no early return") {
    const auto q = quote([](_1D r, array<std::int64_t> a) {
        barrier();
        a[r] = r.global_size<std::int64_t>();
    });
    const auto kernel = default_provider().compile(q).kernel;
    std::vector<std::int64_t> sizes(8);
    kernel(_1D(5, 4).padded(), sizes);
    CHECK(sizes == std::vector<std::int64_t>(8, 5));
    CHECK(!has(kernel.source(), "get_global_size"));
    CHECK(!has(kernel.source(), "return"));
}

TEST_CASE("a host operand that changes nothing leaves no trace in a condition") {
    const auto source = quote([](_1D, array<int> a) { if_(a[0] > 0 || false, [&] { a[1] = 1; }); }).source();
    CHECK(has(source, "if (a[0] > 0)"));
}
