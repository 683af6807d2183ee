#pragma once

#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

namespace quoth::detail {

/// A device function is traced at every call, since the host values that it reads may have changed. Where functions
/// call the next twice, that doubles with each level; so this log finds the costly calls that need no tracing.
///
/// That is one that repeats an earlier call of the same body, where the body has made just the same calls before, and
/// this call gave the same function as that earlier one then.
class call_log {
public:
    /// A call, as its caller sees it: the type and name of the function, and what its arguments are.
    using signature = std::string;

    /// The function that the next call will give, if that need not be traced.
    std::optional<std::size_t> repeat(const signature& call);
    /// Around the tracing of a call.
    void enter(const signature& call);
    void leave(std::size_t callee);
    /// How many calls have been traced.
    [[nodiscard]] std::size_t traced() const { return traced_; }

private:
    /// Stands for a call and for all that its body has called so far.
    using course = std::size_t;
    struct outcome {
        std::size_t callee;
        bool is_repeatable;
    };
    struct frame {
        signature call;
        course so_far;
        std::size_t traced_before;
        std::map<signature, std::size_t> callees{};
    };

    course extended(course before, const signature& call, std::size_t callee);

    std::vector<frame> frames_;
    std::map<std::tuple<course, signature, std::size_t>, course> courses_;
    std::map<std::pair<course, signature>, outcome> outcomes_;
    std::size_t traced_ = 0;
};

}  // namespace quoth::detail
