// Each mistake that `quote`, `compile` or a checked launch refuses, with its message; and the limits.
#include "probe.hpp"

#include <deque>
#include <optional>
#include <thread>

namespace {

using body_type = std::function<void(_1D, array<int>)>;

std::string refusal(const body_type& body) {
    return message_of<trace_error>([&] { quote([&](_1D r, array<int> a) { body(r, a); }); });
}

/// Checks that `message` has `words`, a place in the statement around `line`, and a remedy on a line of its own.
void check_message(const std::string& message, const char* words, int line) {
    INFO(message);
    CHECK(has(message, words));
    const std::size_t place = message.find("(mistakes.cpp:");
    REQUIRE(place != std::string::npos);
    CHECK(std::abs(std::stoi(message.substr(place + 14)) - line) <= 6);
    CHECK(has(message, ").\n"));
}

// The statements may use the range `r` and the array `a`.
#define BODY(...) [&]([[maybe_unused]] _1D r, [[maybe_unused]] array<int> a) { __VA_ARGS__; }
#define REFUSED(words, ...) check_message(refusal(BODY(__VA_ARGS__)), words, __LINE__)
#define ACCEPTED(...) CHECK(refusal(BODY(__VA_ARGS__)) == "")

void nest(int levels, const std::function<void(const std::function<void()>&)>& wrap,
          const std::function<void()>& core) {
    levels == 0 ? core() : wrap([&] { nest(levels - 1, wrap, core); });
}

/// What compiling says on a device that lacks `feature`: the default one, with that struck from its description.
template <class Body>
std::string refusal_without(bool device::*feature, Body body,
                            std::source_location where = std::source_location::current()) {
    const provider p = default_provider();
    bool& offered = const_cast<device&>(p.device()).*feature;
    const bool before = std::exchange(offered, false);
    std::string message = message_of<device_error>([&] { (void)p.compile(quote("needy", body), {}, where); });
    offered = before;
    return message;
}

}  // namespace

TEST_CASE("native jumps out of a loop, and misplaced ones of Quoth's") {
    REFUSED(
        "break_()", for (auto k
                         : loop(3)) {
            a[k] = 1;
            break;
        });
    REFUSED(
        "return_()", for (auto k
                          : loop(3)) {
            a[k] = 1;
            return;
        });
    REFUSED("break_ is not in the body of a loop", if_(a[r] > 0, [] { break_(); }));
    REFUSED("continue_ is not in the body of a loop", continue_());
    REFUSED("break_ is not in", for (auto k : loop(3)) device_function("f", [](val<int>) { break_(); })(k));
    REFUSED("return_ has a value outside", return_(1));
    REFUSED("return_ has no value", device_function("f", [] { return return_(), val<int>(1); })());
    REFUSED("the step of a loop is 0", loop(0, 5, 0));
}

TEST_CASE("a value used where it does not exist") {
    std::optional<val<int>> kept;
    REFUSED("outside the block", if_(a[0] > 0, [&] { kept.emplace(a[1]); }); a[r] = *kept);
    REFUSED("outside the block", for (auto k : loop(3)) kept.emplace(k); a[r] = *kept);
    REFUSED("outside the quotation", a[r] = *kept);
    REFUSED("captures a symbolic value", auto x = a[0]; device_function("f", [&] { return x + 1; })());
    REFUSED("not the kernel's own", a[_1D(4)] = 1);
    check_message(message_of<trace_error>([] { barrier(); }), "outside any quotation", __LINE__);
    ACCEPTED(std::thread([] { CHECK(has(message_of<trace_error>([] { barrier(); }), "on the thread")); }).join());
}

TEST_CASE("branches and conditions that cannot be put in order") {
    REFUSED("between an if_ and its else_", auto chain = if_(a[0] > 0, [] {}); a[1] = 1; if_chain(chain).else_([] {}));
    REFUSED("does not follow its if_", auto chain = if_(a[0] > 0, [] {}); if_chain(chain).else_([] {});
            if_chain(chain).else_([] {}));
    REFUSED("as a lambda", cond(a[0] > 0, (a[1] = 1, 2), (a[2] = 1, 3)));
}

TEST_CASE("bad dimensions, sizes and names") {
    REFUSED("a _1D range has no dimension 1", (void)r.global_id(1));
    REFUSED("rank 1 has no dimension 2", (void)a.extent(2));
    REFUSED("two different sizes", r.require_local_size(4); r.require_local_size(8));
    REFUSED("a size of 0", local_array<int>(0));
    REFUSED("more than 1 GiB", private_array<int, 2>(1 << 20, 1 << 20));
    REFUSED("not the name of an OpenCL C function", a[0] = 1; import_function<void()>("f();", "")());
    check_message(message_of<trace_error>([] {
                      quote("k", {"a", "b"}, [](_1D, val<int>) {});
                  }),
                  "2 names for 1", __LINE__);
    check_message(message_of<trace_error>([] { quote([](_1D, local_array<int> l) { (void)l.as<int4>(); }); }),
                  "not aligned for int4", __LINE__);
    check_message(message_of<argument_error>([] { _1D(-1); }), "the size of a range is -1", __LINE__);
    check_message(message_of<argument_error>([] { _1D(4, 0); }), "the size of a group is 0", __LINE__);
}

TEST_CASE("recursion, and atomics that make no sense") {
    std::function<void()> again;
    const auto spiral = device_function("spiral", [&] { again(); });
    again = [&] { spiral(); };
    REFUSED("\"spiral\" calls itself", a[0] = 1; spiral());
    REFUSED("no other item can see", var<int> own; atomic_add(own, 1));
    REFUSED("memory order", atomic_load(a[0], std::memory_order_release));
    REFUSED("memory order", atomic_store(a[0], 1, std::memory_order_acquire));
}

TEST_CASE("formats that print cannot follow") {
    REFUSED("more fields than values", print("{} {}", a[0]));
    REFUSED("fewer fields than values", print("{}", a[0], a[1]));
    REFUSED("a stray brace", print("{x}", a[0]));
    REFUSED("a null character", print(std::string_view("a\0b", 3)));
    REFUSED("of type int as {:.2f}", print("{:.2f}", a[0]));
    REFUSED("of type int as {:9999999999}", print("{:9999999999}", a[0]));
    REFUSED("of type int as {:#d}", print("{:#d}", a[0]));
}

TEST_CASE("a barrier or group operation that only some items reach") {
    const char* const divergent = "only some items of a group";
    REFUSED(divergent, if_(r.local_id() == 0, [] { barrier(); }));
    REFUSED(divergent, if_(a[r] > 0, [] {}).else_([] { barrier(); }));
    REFUSED(divergent, if_(!r.inside(), [] { return_(); }); barrier());
    REFUSED(divergent, for (auto k : loop(r.global_id())) a[k] = group_reduce(k, std::plus<>{}));
    REFUSED(
        divergent, for (auto k
                        : loop(4)) {
            barrier();
            if_(a[r] == k, [] { break_(); });
        });
    REFUSED(
        divergent, for (auto k
                        : loop(4)) {
            if_(a[r] == k, [] { continue_(); });
            barrier();
        });
    REFUSED(divergent, var<int> n; while_([&] { return n < 9; },
                                          [&] {
                                              barrier();
                                              n += a[r];
                                          }));
    REFUSED(divergent, var<int> n; if_(a[r] > 0, [&] { n = 1; }); if_(n == 1, [] { barrier(); }));
    REFUSED(divergent, private_array<int> own(2); own[a[r]] = 1; if_(own[0] == 1, [] { barrier(); }));
    REFUSED(divergent, if_(atomic_add(a[0], 1) == 0, [] { barrier(); }));
    REFUSED(divergent, a[r] = a[r] > 0 && group_any(a[r] > 1));
    REFUSED(divergent, if_(r.subgroup_id() == 0, [] { barrier(); }));
    REFUSED(divergent, if_(a[r] > 0, [] { device_function("f", [] { barrier(); })(); }));
    REFUSED("only some items of a subgroup", if_(r.lane_id() == 0, [&] { a[r] = subgroup_shuffle(a[r], 0); }));
    REFUSED("uniform(x)", if_(a[r] > 0, [] { barrier(); }));
}

TEST_CASE("a barrier that all items reach is accepted") {
    ACCEPTED(if_(a[r.group_id()] > 0, [] { barrier(); }));
    ACCEPTED(if_(uniform(a[r]) > 0, [] { barrier(); }));
    ACCEPTED(if_(group_any(a[r] > 0), [] { barrier(); }));
    ACCEPTED(if_(group_broadcast(a[r], 0) > 0, [] { return_(); }); barrier());
    ACCEPTED(for (auto k
                  : loop(a.size())) {
        barrier();
        if_(a[r] == k, [] { continue_(); });
        a[r] = 1;
    });
    ACCEPTED(for (auto k : loop(4)) if_(a[r] == k, [] { break_(); }); barrier());
    ACCEPTED(if_(r.subgroup_id() == 0 && subgroup_any(a[r] > 0), [] { subgroup_barrier(); }));
}

TEST_CASE("what the device lacks is refused by name") {
    const auto doubles = [](_1D r, array<float> a) { a[r] *= 0.1; };
    const auto wide_atomics = [](_1D, array<std::int64_t> a) { atomic_add(a[0], 1); };
    check_message(refusal_without(&device::has_double, doubles), "\"needy\" needs double", __LINE__);
    check_message(refusal_without(&device::has_atomics64, wide_atomics), "\"needy\" needs 64-bit atomics", __LINE__);
    CHECK(refusal_without(&device::has_double, [](_1D r, array<float> a) { a[r] = 0.1; }) == "");
}

TEST_CASE("an exception, or a quote inside another, leaves the recorder sound") {
    const auto plain = [](_1D r, array<int> a) { if_(a[r] > 0, [&] { a[r] += 1; }); };
    const auto thrower = [](_1D r, array<int> a) {
        for (auto k : loop(3)) if_(a[r] > k, [] { device_function("f", [] { throw std::range_error("mine"); })(); });
    };
    const std::string expected = quote(plain).source();
    CHECK(message_of<std::range_error>([&] { quote(thrower); }) == "mine");
    CHECK(has(message_of<trace_error>([] { barrier(); }), "outside any quotation"));
    CHECK(quote(plain).source() == expected);

    const auto interrupted = quote([&](_1D r, array<int> a) {
        if_(a[r] > 0, [&] {
            CHECK(quote(plain).source() == expected);
            CHECK_THROWS_AS(quote(thrower), std::range_error);
            CHECK(has(message_of<trace_error>([&] { quote([&](_1D) { a[0] = 1; }); }), "outside the quotation"));
            a[r] += 1;
        });
    });
    CHECK(interrupted.source() == expected);
    CHECK(has(refusal(BODY(CHECK_THROWS(thrower(r, a)))), "was then caught"));
}

TEST_CASE("a kernel that is too large or too deep is refused") {
    REFUSED("about a million operations", while (true) a[0] += 1);
    REFUSED("nested more than 200 deep", nest(
                                             100'000, [&](const auto& inner) { if_(a[r] > 0, inner); }, [] {}));
    REFUSED("nested more than 200 deep", var<int> x; nest(
                201,
                [&](const auto& inner) {
                    cond(
                        x > 0, [&] { return inner(), 1; }, 2);
                },
                [] {}));
    // Each of these loops takes two passes to analyse.
    ACCEPTED(barrier(); nest(
                 200, [&](const auto& inner) { while_([&] { return a[r] > 0; }, inner); }, [] {}));
}

TEST_CASE("the deepest nesting, a long chain of cases and a long expression all build") {
    CHECK(after(ints{3, 299, 1, 5, 2}, [](_1D, array<int> a) {
              int level = 0;
              nest(
                  on_llvmpipe() ? 63 : 200, [&](const auto& inner) { if_(a[0] != 1000 + ++level, inner); },
                  [&] { a[0] = 4; });
              const val<int> key = a[1];
              if_chain chain = if_(key == 0, [] {});
              for (int i = 1; i < 300; ++i) chain = if_chain(chain).else_if(key == i, [&] { a[1] = -i; });
              const std::function<val<unsigned>(val<unsigned>, int)> doubled = [&](val<unsigned> x, int times) {
                  return times == 0 ? x : doubled(x + x + 1, times - 1);
              };
              a[2] = doubled(a[2], 60);
              std::deque<val<int>> sums{a[3]};
              for (int i = 0; i < 2000; ++i) sums.push_back(a[4] + sums.back());
              a[3] = sums.back();
          }) == ints{4, -299, -1, 4005, 2});
}

TEST_CASE("arms whose conditions need statements do not add to the depth") {
    const int depth = on_llvmpipe() ? 31 : 150;
    CHECK(after(ints{0, depth, 20, 0, 0}, [&](_1D, array<int> a) {
              var<int> tests;
              nest(
                  depth, [&](const auto& inner) { if_(a[0] != 0, [] {}).else_if(++tests <= a[1], inner); },
                  [&] { a[1] = -tests; });
              for (const int arms : {30, 15}) {
                  tests = 0;
                  if_chain chain = if_(a[0] != 0, [] {});
                  for (int i = 1; i <= arms; ++i)
                      chain = if_chain(chain).else_if(++tests == a[2], [&] { a[3] += 100 * i + tests; });
                  if_chain(chain).else_([&] { a[4] += tests; });
              }
          }) == ints{0, -depth, 20, 2020, 15});
}

TEST_CASE("no pass recurses as deep as an expression is long") {
    const auto q = quote([](_1D, array<int> a) {
        std::deque<val<int>> sums{a[0]};
        for (int i = 0; i < 200'000; ++i) sums.push_back(sums.back() ^ sums.front());
        a[0] = sums.back();
    });
    CHECK(occurrences(q.source(), "^") == 200'000);
}

TEST_CASE("a checked kernel names its first fault, which does no harm") {
    const provider p = default_provider();
    int line = 0;
    const auto q = quote("risky", {"what", "x", "data", "grid"},
                         [&](_1D r, val<int> what, val<int> x, array<int> data, array<int, 2> grid) {
                             const auto when = [&](int wanted, const auto& risk) {
                                 if_(what == wanted && r.global_id() == 2, risk);
                             };
                             line = __LINE__ + 1;
                             when(0, [&] { data[x] = 1; });
                             when(1, [&] { data[0] = grid(0, x); });
                             when(2, [&] { data[0] = INT32_MIN / x; });
                             when(3, [&] { check(x > 0, "x is \"100%\" */ bad\n{}"), data[0] = 1; });
                             when(4, [&] { data[0] = var<int4>()[x]; });
                             when(5, [&] { atomic_add(data[x], 1); });
                         });
    const auto kernel = p.compile(q, {.checked = true}).kernel;
    auto all = p.zeros<int>(16);
    auto grid = p.filled(7, 2, 3);
    const auto fault = [&](int what, int x, const char* words) {
        std::string message = message_of<kernel_error>([&] { kernel(_1D(4), what, x, all.slice(4, 8), grid); });
        check_message(message, words, line + what);
        CHECK(has(message, ":" + std::to_string(line + what) + ")"));
        CHECK(has(message, "kernel \"risky\", work-item 2"));
    };
    fault(0, 8, "index 8 is out of bounds for \"data\", whose extent is 8");
    fault(0, -1, "index -1 is out of bounds");
    fault(1, 3, "dimension 1 of \"grid\", whose extent is 3");
    fault(2, 0, "divided by zero");
    fault(2, -1, "overflows");
    fault(3, 0, "check failed: x is \"100%\" */ bad\n{}");
    fault(4, 4, "out of bounds for a vec");
    fault(5, 9, "index 9 is out of bounds");
    CHECK(all.to_host() == ints(16));
    kernel(_1D(4), 0, 7, all.slice(4, 8), grid);
    CHECK(all.to_host()[11] == 1);
}

TEST_CASE("an unchecked kernel pays nothing for its checks") {
    const auto source = [](bool with_check) {
        return quote([=](_1D r, array<int> a) {
                   const auto x = a[r] + 1;
                   if (with_check) check(x > a[0], "too small");
                   a[r] = x * 2;
               })
            .source();
    };
    CHECK(source(true) == source(false));
}
