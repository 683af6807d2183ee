// Each algorithm reads a view with any strides as it reads a dense copy of the same elements.
#include "shapes.hpp"

#include "runtime/algorithm/input/strided.hpp"
#include "runtime/device/state.hpp"

#include <quoth/algorithm.hpp>

namespace {

using detail::algorithms::layout;

template <int Rank>
detail::view<int, Rank> strided(const buffer<int>& memory, const layout& lying) {
    return detail::view<int, Rank>(detail::algorithms::strided_view(detail::erase_input(memory), lying, {}));
}

/// The elements of a view, in order.
ints gathered(const ints& memory, const layout& lying) {
    ints all;
    for (std::size_t i = 0; i < lying.extents.size(); ++i) {
        std::int64_t at = lying.first;
        std::size_t rest = i;
        for (auto d = static_cast<std::size_t>(lying.extents.rank); d-- > 0; rest /= lying.extents.extents.at(d))
            at += static_cast<std::int64_t>(rest % lying.extents.extents.at(d)) * lying.strides.at(d);
        all.push_back(memory.at(static_cast<std::size_t>(at)));
    }
    return all;
}

}  // namespace

TEST_CASE("a view of three dimensions may have any strides") {
    const provider p = default_provider();
    const ints host = noise(4000, -99, 99);
    const auto memory = p.upload(host);
    std::mt19937 engine(12);
    for (int round = 0; round < 12; ++round) {
        CAPTURE(round);
        const std::array<std::int64_t, 6> choices{0, 1, -1, 6, -30, 90};
        layout lying{.extents = {3}, .first = 2000};
        for (std::size_t d = 0; d < 3; ++d) {
            lying.extents.extents.at(d) = 1 + engine() % 6;
            lying.strides.at(d) = choices.at(engine() % choices.size());
        }
        const auto out = p.alloc<int>(lying.extents.size());
        copy(strided<3>(memory, lying), out);
        CHECK(out.to_host() == gathered(host, lying));
    }
}

TEST_CASE("algorithms read a transposed, reversed matrix as they read its copy") {
    constexpr std::size_t rows = 37, cols = 64;
    const ints host = noise(2 * rows * cols, -9, 9);
    const layout lying{{2, {rows, cols}}, {-1, 2 * rows}, rows - 1};
    for_each_shape([&](const provider& p) {
        const auto view = strided<2>(p.upload(host), lying);
        const auto dense = p.upload(gathered(host, lying), rows, cols);
        const auto agree = [&](const auto& out, const auto& call) {
            call(dense, out);
            const auto wanted = out.to_host();
            out.fill({});
            call(view, out);
            return out.to_host() == wanted;
        };
        const auto right = p.upload(noise(cols * 5, -9, 9), cols, 5);
        CHECK(agree(p.alloc<int>(rows * cols), [](auto in, auto out) { inclusive_scan(in, out); }));
        CHECK(agree(p.alloc<int>(cols), [](auto in, auto out) { reduce_axis(in, out, 0, 0); }));
        CHECK(agree(p.alloc<int>(rows), [](auto in, auto out) { reduce_axis(in, out, 1, 0); }));
        CHECK(agree(p.alloc<int>(cols, rows), [](auto in, auto out) { transpose(in, out); }));
        CHECK(agree(p.alloc<float>(rows, 5), [&](auto in, auto out) { matmul(in, right, out); }));
        CHECK(agree(p.alloc<std::complex<float>>(rows, cols), [](auto in, auto out) { fft(in, out); }));
    });
}

TEST_CASE("other extents and strides take no other kernel") {
    const provider p(default_provider().device());
    const auto memory = p.upload(counting(600));
    const auto sum_rows_of_transposed = [&](std::size_t rows, std::size_t cols) {
        const auto sums = p.alloc<int>(rows);
        reduce_axis(strided<2>(memory, {{2, {rows, cols}}, {1, static_cast<std::int64_t>(rows)}}), sums, 1, 0);
        return sums.to_host();
    };
    CHECK(sum_rows_of_transposed(2, 3) == ints{6, 9});
    const std::size_t programs = p.state()->programs.size();
    CHECK(sum_rows_of_transposed(3, 2) == ints{3, 5, 7});
    CHECK(p.state()->programs.size() == programs);
}

TEST_CASE("a strided view that leaves its buffer, or that its output overlaps, is refused") {
    const auto memory = default_provider().zeros<int>(10);
    CHECK(has(message_of<argument_error>([&] { strided<1>(memory, {{1, {4}}, {-2}, 5}); }), "from element -1 to 5"));
    CHECK(has(message_of<argument_error>([&] { strided<1>(memory, {{1, {6}}, {2}}); }), "to 10 of a buffer of 10"));
    CHECK(has(message_of<argument_error>([&] { copy(strided<1>(memory, {{1, {10}}, {-1}, 9}), memory); }), "overlaps"));
}
