#pragma once

#include "dsl/derivative/activity.hpp"
#include "dsl/derivative/plain_form.hpp"

namespace quoth::detail::derivative {

/// A function that has been traced in the kernel that is being recorded, and is not yet part of it. One derivative may
/// be taken, which adds its code.
class traced_call {
public:
    /// `body` gets a stand-in for each of `arguments`.
    traced_call(recorder& into, ids arguments, callback<id(const ref*)> body);

    struct outcome {
        id value = ir::none;
        std::vector<ids> leaves{};  ///< Of the result's tangent, or of each argument's gradient.
        std::optional<obstacle> refusal{};
    };

    /// There are `tangents` for each argument.
    outcome forwards(const std::vector<changes>& tangents);
    /// By the arguments that are `wanted`. If the result's integers `count`, bits of reals in them are an obstacle.
    outcome backwards(const changes& seed, const std::vector<bool>& wanted, bool integers_count = false);

    [[nodiscard]] ir::type_ref result_type() const { return into_.type_of(plain_.result); }

private:
    std::optional<obstacle> find_paths(activity& paths, const std::vector<bool>& wanted, bool integers_count) const;
    void add_code(ir::block code, const outcome& found) const;

    recorder& into_;
    ids arguments_, stand_ins_;
    ir::block plain_;
};

}  // namespace quoth::detail::derivative
