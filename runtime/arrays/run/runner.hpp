#pragma once

#include "runtime/arrays/plan/planner.hpp"
#include "runtime/launch/kernel_state.hpp"

namespace quoth::detail::arrays {

/// A plan with its kernel, as the provider remembers it.
struct ready_plan {
    arrays::plan plan;
    std::shared_ptr<kernel_state> kernel{};
};

/// Computes nodes, on the default queue, for one call of the user's. It holds the lock of their graphs.
class runner {
public:
    /// With a `transcript`, nothing runs or is allocated, and the source of each kernel is added to that.
    runner(std::shared_ptr<provider_state> of, location at, std::string* into = nullptr)
        : owner(std::move(of)), where(at), transcript(into), guard_(owner->graph_lock) {}

    const std::shared_ptr<provider_state> owner;
    const location where;
    std::string* const transcript;

    /// Makes each node `stored`.
    void compute(std::vector<any_expression> nodes);
    /// The elements as a buffer, which must not be written: the node's own memory if it can be, or else a copy.
    typed_buffer dense(const any_expression& value);
    /// The elements in new memory.
    any_strided copy_of(const any_expression& value);

    /// Computes what the kernel for `roots` needs first. Then asks `ready` whether to launch that, and returns its
    /// answer. `commands` are those of the launch, if they are not the default queue's.
    bool run(std::span<const any_expression> roots, const any_strided* target,
             callback<bool(const snapshot&, const plan&)> ready, submission* commands = nullptr);
    /// `run`, for a target that nothing reads.
    void store(const any_expression& value, const any_strided& target, submission* commands = nullptr);

    [[nodiscard]] any_strided allocate(ir::type_ref type, const dims& shape) const;

private:
    std::shared_ptr<const ready_plan> plan_for(const snapshot& graph, int largest_group);
    void launch(const ready_plan& ready, const snapshot& graph, submission* commands);

    graph_guard guard_;
    observing hidden_;
};

/// Runs the algorithm of a `delegated` node.
any_strided run_delegated(runner& work, const node& of);

}  // namespace quoth::detail::arrays
