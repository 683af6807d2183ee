#pragma once

#include "runtime/derivative/tape.hpp"

namespace quoth::detail::derivative {

/// Puts all that it observes on a tape.
class recording final : public observer {
public:
    derivative::tape tape;

    void launching(const observed_launch& launch) override;
    void calling(const algorithms::observed_call& call) override;
    void copying(const any_region& from, const any_region& to, location where) override;
    std::function<void(const any_strided&)> assigning(const any_expression& value, location where) override;
    void added(const any_expression& node) override;
    void downloaded(const any_region& from, const void* host, location where) override;
    void downloaded(const any_expression& from, const void* host, location where) override;
    void uploaded(const any_region& to, location where) override;
    void filled(const any_region& to, const void* value, location where) override;
    [[nodiscard]] bool follows(const any_expression& node) const override { return tape.slot_of(node) != nullptr; }

private:
    void overwrite(const any_region& box, const std::optional<obstacle>& suspicion, location where);
};

}  // namespace quoth::detail::derivative
