// What a gradient's function has done, as steps that pass adjoints back. A step holds the values that it needs as
// expressions, so those are copied just if they are overwritten.
#pragma once

#include "runtime/derivative/segment.hpp"
#include "runtime/derivative/slot.hpp"

namespace quoth::detail::derivative {

class tape {
public:
    /// Null for a constant.
    [[nodiscard]] slot_ptr slot_of(const any_expression& node) const;
    void attach(const any_expression& node, slot_ptr to);

    /// A new slot, whose adjoint `back` passes on unless it is 0.
    slot_ptr record(const std::shared_ptr<provider_state>& owner, ir::type_ref type, const dims& shape, location where,
                    std::function<void(slot&)> back);
    void add_step(std::function<void()> back) { steps_.push_back(std::move(back)); }
    /// What a step must hold in place of `value`.
    any_expression keep(const any_expression& value);
    /// Runs the steps from the last, and lets go of each.
    void go_back();

    /// The slot of all that an allocation holds now; null for a constant.
    [[nodiscard]] slot_ptr version_of(const allocation& memory) const;
    void set_version(const allocation& memory, slot_ptr now);

    void enter_checkpoint();
    void leave_checkpoint();
    /// Null outside any checkpoint.
    [[nodiscard]] segment* checkpoint() { return segment_ ? &*segment_ : nullptr; }
    /// For a write that no checkpoint can repeat.
    void forget(const allocation& memory);

    /// Notes that reals which depend on an argument have reached the host. `host` may be null.
    void note_download(ir::type_ref type, const void* host, std::size_t count, location where);
    /// What stands in the way of reals that are uploaded now, if anything.
    [[nodiscard]] const std::optional<obstacle>& round_trip() const { return round_trip_; }
    /// The same for a host value, if it is one of those that were downloaded.
    [[nodiscard]] std::optional<obstacle> round_trip_of(ir::type_ref type, const void* bytes) const;

private:
    void end_segment();

    /// A key cannot be used again while it is held.
    std::unordered_map<const arrays::node*, std::pair<std::weak_ptr<arrays::node>, slot_ptr>> slots_;
    std::size_t slots_at_last_pruning_ = 0;
    std::unordered_map<std::shared_ptr<memory_watch>, std::pair<const allocation*, slot_ptr>> versions_;
    std::vector<std::function<void()>> steps_;

    std::optional<segment> segment_;
    bool needs_segment_ = false;
    int checkpoints_ = 0;

    std::optional<obstacle> round_trip_;
    std::vector<std::pair<float, location>> downloaded_;
};

}  // namespace quoth::detail::derivative
