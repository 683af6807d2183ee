// Each error has the shapes and the user's line, and comes before anything is written.
#include "arrays.hpp"

#include <fmt/format.h>

namespace {

/// `action` is on the line of the call.
template <class Error = argument_error>
void refused(const std::function<void()>& action, words parts,
             std::source_location where = std::source_location::current()) {
    parts.push_back(fmt::format("mistakes.cpp:{}", where.line()));
    refuses<Error>(action, parts, where);
}

}  // namespace

TEST_CASE("shapes that do not agree are refused") {
    const provider p = default_provider();
    const auto a = numbered(p, 2, 3), b = numbered(p, 4, 5);
    auto c = numbered(p, 2, 3);
    refused([&] { a + b; }, {"2 x 3", "4 x 5"});
    refused([&] { static_cast<void>(a == b); }, {"2 x 3", "4 x 5"});
    refused([&] { max(a, b); }, {"2 x 3", "4 x 5"});
    refused([&] { cond(a > 0, a, b); }, {"2 x 3", "4 x 5"});
    refused([&] { elementwise(std::plus{}, a, b); }, {"2 x 3", "4 x 5"});
    refused([&] { matmul(a, b); }, {"2 x 3", "4 x 5"});
    refused([&] { concatenate(0, a, b); }, {"2 x 3", "4 x 5"});
    refused([&] { reshaped(a, 4, 2); }, {"2 x 3", "4 x 2"});
    refused([&] { reshaped(a, -1, -1); }, {"2 x 3"});
    refused([&] { c = b + 1; }, {"2 x 3", "4 x 5"});
    refused([&] { c += b; }, {"2 x 3", "4 x 5"});
    refused([&] { c(cut(1)) += a; }, {"2 x 3", "1 x 3"});
    CHECK(c.to_host() == counting(6));
}

TEST_CASE("axes, indices and steps are checked") {
    const auto a = numbered(default_provider(), 2, 3);
    refused([&] { a(2); }, {"2 x 3", "index 2"});
    refused([&] { (a + 1)(0, -4); }, {"2 x 3", "index -4"});
    refused([&] { a(SIZE_MAX); }, {"2 x 3"});
    refused([&] { a(every, every(0)); }, {"2 x 3", "step"});
    refused([&] { sum(a, 2); }, {"2 x 3", "axis 2"});
    refused([&] { cumsum(a, -3); }, {"2 x 3", "axis -3"});
    refused([&] { shifted(a, 2, 1); }, {"2 x 3", "axis 2"});
    refused([&] { take(a, a, 5); }, {"2 x 3", "axis 5"});
    refused([&] { fft(a, {0, 2}); }, {"2 x 3", "axis 2"});
    refused([&] { transposed(a, {1, 1}); }, {"2 x 3"});
    refused([&] { static_cast<void>((a + 1).extent(2)); }, {"2 x 3", "axis 2"});
    refused([&] { argmin(a(cut(2)), 0); }, {"0 x 3"});
    refused([&] { take(a(cut(2)), a); }, {"0 x 3"});
}

TEST_CASE("arrays of two providers do not mix") {
    const auto a = numbered(default_provider(), 2, 3);
    const auto b = numbered(fresh_provider(), 3);
    refused([&] { a + b; }, {"2 x 3", "of 3", "provider"});
    refused([&] { a() = b; }, {"2 x 3", "of 3", "provider"});
    refused([&] { eval(a, b); }, {"2 x 3", "of 3", "provider"});
    CHECK(a.to_host() == counting(6));
}

TEST_CASE("an array that does not fit in memory is refused, though a part of it can be had") {
    const auto x = default_provider().filled(1.0F, 1 << 22);
    const auto outer = x(every, new_axis) * x;
    refused<memory_error>([&] { eval(outer); }, {"4194304 x 4194304"});
    refused<memory_error>([&] { static_cast<void>(outer.to_host()); }, {"4194304 x 4194304"});
    refused([&] { outer(every, every, new_axis) * x; }, {"2^61"});
    CHECK(outer(5, cut(0, 2)).to_host() == floats{1, 1});
}

TEST_CASE("empty and released operands are refused") {
    const expression<int> nothing;
    const buffer<int> no_memory;
    auto gone = default_provider().zeros<int>(3);
    const auto view = gone(cut(1));
    gone.release();
    refused([&] { nothing + 1; }, {"no value"});
    refused([&] { no_memory + 1; }, {"no memory"});
    refused<memory_error>([&] { gone + 1; }, {"after its release"});
    refused<memory_error>([&] { view + 1; }, {"after its release"});
    refused<memory_error>([&] { view = 1; }, {"after its release"});
}

TEST_CASE("checked mode finds an index of take and a division, unless cond guards them") {
    const outcome checked = workspace().child({"QUOTH_CHECK=1"}, [] {
        const provider p = default_provider();
        const auto x = numbered(p, 3), at = p.upload(ints{0, 3});
        refused<kernel_error>([&] { static_cast<void>(take(x, at).to_host()); }, {"take"});
        refused<kernel_error>([&] { static_cast<void>((1 / x).to_host()); }, {"zero"});
        CHECK(cond(at < 3, take(x, at), -1).to_host() == ints{0, -1});
        CHECK(sum(cond(x != 0, 2 / x, 0)).value() == 3);
    });
    static_cast<void>(checked.succeeded());
}
