// Quoth's side of a `work`, and its comparison with a peer.
#pragma once

#include "../twins.hpp"
#include "work.hpp"

#include <cstring>

namespace bench {

/// Part of a result. It must be exact unless it has reals.
struct checked_bytes {
    element type = element::u8;
    double tolerance = 0;  ///< Relative, in the Euclidean norm.
};

/// The arrays of one call, on Quoth's device, in the order of `task`.
struct trial {
    explicit trial(const work& of) : asked(of) {}

    template <class T>
    quoth::buffer<T> input(const quoth::buffer<T>& filled) {
        inputs.push_back(filled.template as<std::byte>());
        return filled;
    }
    template <class T>
    quoth::buffer<T> output(std::size_t count, double tolerance = 0) {
        auto made = shared_provider().zeros<T>(count);
        outputs.emplace_back(made.template as<std::byte>(), checked_bytes{element_of<T>(), tolerance});
        return made;
    }
    template <class T>
    void answer_with(const T& x, double tolerance = 0) {
        std::memcpy(answer.data(), &x, sizeof x);
        of_answer = {element_of<T>(), tolerance};
        has_answered = true;
    }

    const work& asked;
    std::vector<quoth::buffer<std::byte>> inputs;
    std::vector<std::pair<quoth::buffer<std::byte>, checked_bytes>> outputs;
    std::size_t segments = 0;
    std::size_t copied = 0;  ///< How many outputs start as copies of the inputs.
    alignas(16) std::array<std::byte, 16> answer{};
    checked_bytes of_answer;
    bool has_answered = false;  ///< Such a call has waited for its work.
};

// These fill in the arrays, and return the call; or nothing, for the tasks of the others.
using call = std::function<void()>;
call our_streams(trial& with);
call our_sorts(trial& with);
call our_matrices(trial& with);

std::string title_of(const work& asked);

struct outcome {
    double ours, theirs;
    std::string peer;
    bool is_right;
};

/// Times Quoth beside the fastest of the peer's routes, or of those on one thread.
outcome compare_work(const work& asked, bool beside_one_thread = false);

/// Whether `QUOTH_CASES`, a regular expression, is unset or found in the title.
bool is_wanted(const std::string& title);

}  // namespace bench
