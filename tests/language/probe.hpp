// Many checks in one kernel, since a build takes far longer than a launch.
#pragma once

#include "support.hpp"

#include <cstring>
#include <functional>

/// Feeds values to the kernel that is being quoted, and notes what its results must be.
class probe {
public:
    /// Quotes `body`, runs it on one work-item, and checks each result.
    static void run(const std::function<void(probe&)>& body, const build_options& options = {.contract = false}) {
        state shared;
        const auto quoted =
            quote("probe", {"in", "out"}, [&](_1D, array<const std::uint8_t> in, array<std::uint8_t> out) {
                probe own(shared, in, out);
                body(own);
            });
        default_provider().compile(quoted, options).kernel(_1D(1), shared.inputs, shared.outputs);
        REQUIRE(!shared.checks.empty());
        for (const auto& each : shared.checks) each();
    }

    /// `x`, read from a buffer, so that no compiler knows it.
    template <class T>
    val<T> given(const T& x) {
        const std::size_t index = append(state_.inputs, sizeof(T));
        std::memcpy(&state_.inputs[index * sizeof(T)], static_cast<const void*>(&x), sizeof(T));
        return in_.as<T>()[index];
    }

    /// `got` must have the type and the value of `wanted`.
    template <class T>
    void equal(const val<T>& got, const T& wanted, std::source_location where = std::source_location::current()) {
        expect(got, where, [wanted](const T& result) { CHECK(result == wanted); });
    }

    /// The same, up to a few roundings.
    template <class T>
    void near(const val<T>& got, const T& wanted, std::source_location where = std::source_location::current()) {
        expect(got, where, [wanted](const T& result) {
            const auto size = std::abs(wanted);
            CHECK(std::abs(result - wanted) <= 16 * std::numeric_limits<decltype(+size)>::epsilon() * size);
        });
    }

private:
    struct state {
        std::vector<std::uint8_t> inputs, outputs;
        std::vector<std::function<void()>> checks;
    };

    probe(state& shared, array<const std::uint8_t> in, array<std::uint8_t> out) : state_(shared), in_(in), out_(out) {}

    /// Makes room for one more element, never the first, so that a wrong size shows too. Returns its index.
    static std::size_t append(std::vector<std::uint8_t>& bytes, std::size_t size) {
        const std::size_t index = bytes.size() / size + 1;
        bytes.resize((index + 1) * size, 0xa5);
        return index;
    }

    template <class T, class Judge>
    void expect(const val<T>& got, std::source_location where, const Judge& judge) {
        const std::size_t index = append(state_.outputs, sizeof(T));
        out_.as<T>()[index] = got;
        state_.checks.emplace_back([&bytes = state_.outputs, index, where, judge] {
            T result{};
            std::memcpy(static_cast<void*>(&result), &bytes[index * sizeof(T)], sizeof(T));
            INFO(std::string(where.file_name()), ":", where.line());
            judge(result);
        });
    }

    state& state_;
    array<const std::uint8_t> in_;
    array<std::uint8_t> out_;
};

inline std::size_t occurrences(std::string_view text, std::string_view part) {
    std::size_t count = 0;
    for (std::size_t at = text.find(part); at != std::string_view::npos; at = text.find(part, at + 1)) ++count;
    return count;
}
