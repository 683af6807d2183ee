// `kernel.tune`.
#include "runtime/launch/resolve.hpp"
#include "runtime/launch/staged_arrays.hpp"

#include <chrono>
#include <map>

namespace quoth::detail {
namespace {

/// Times a launch on copies of all the memory that it writes.
class rehearsal {
public:
    rehearsal(const std::shared_ptr<provider_state>& owner, const kernel_state& kernel, const resolved_list& arguments,
              location where)
        : owner_(owner), kernel_(kernel), arguments_(arguments), where_(where) {
        for (std::size_t i = 0; i < arguments.size(); ++i) {
            cl_mem memory = arguments[i].memory;
            if (memory == nullptr || !kernel.parameters[i].written || copies_.contains(memory)) continue;
            if (kernel.parameters[i].type.kind == parameter_kind::texture)
                kernel.refuse(i, "a launch that writes an image cannot be tuned", where, "Write to an array.");
            copies_[memory] = owner->create_buffer(bytes_in(memory), CL_MEM_READ_WRITE, nullptr, where);
        }
        for (resolved& each : arguments_)
            if (copies_.contains(each.memory)) each.memory = copies_[each.memory]();
    }

    /// Each run starts from the caller's data, which may decide how long it takes, or where it writes.
    [[nodiscard]] double seconds_of(const launch_plan& plan) const {
        submission restoring(owner_, nullptr, where_);
        for (const auto& [original, copy] : copies_)
            enqueue_copy(restoring, original, 0, copy(), 0, bytes_in(original));
        restoring.finish(true);
        const auto start = std::chrono::steady_clock::now();
        submission running(owner_, nullptr, where_);
        kernel_.run(running, plan, arguments_);
        running.finish(true);
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    }

private:
    static std::size_t bytes_in(cl_mem memory) { return cl::Buffer(memory, true).getInfo<CL_MEM_SIZE>(); }

    const std::shared_ptr<provider_state>& owner_;
    const kernel_state& kernel_;
    resolved_list arguments_;
    location where_;
    std::map<cl_mem, cl::Buffer> copies_;
};

struct timed_shape {
    launch_shape shape;
    launch_plan plan;
    std::vector<double> seconds{};

    [[nodiscard]] double median() const { return seconds[seconds.size() / 2]; }
};

/// The first of `all` unless another's median is below its best time.
const timed_shape& fastest_of(std::vector<timed_shape>& all, const rehearsal& trial) {
    constexpr int turns = 7;
    // A driver may finish a build at the first launch.
    for (const timed_shape& each : all) static_cast<void>(trial.seconds_of(each.plan));
    for (int turn = 0; turn < turns; ++turn)
        for (timed_shape& each : all) each.seconds.push_back(trial.seconds_of(each.plan));
    for (timed_shape& each : all) std::ranges::sort(each.seconds);
    const timed_shape& best = *std::ranges::min_element(all, {}, &timed_shape::median);
    return best.median() < all.front().seconds.front() ? best : all.front();
}

}  // namespace

launch_tuning any_kernel::tune_erased(const range_spec& range, std::initializer_list<argument> arguments,
                                      location where) const {
    kernel_state& kernel = *state_;
    resolved_launch call(kernel, range, arguments, where);
    if (call.uses_host)
        kernel.refuse("a launch on host containers cannot be tuned", where, "Upload them, and pass the buffers.");
    const staged_arrays views(kernel, arguments, call.arguments, where);
    std::vector<launch_shape> shapes = kernel.shapes_for(call.range, where);
    shapes.insert(shapes.begin(), launch_shape{});
    std::vector<timed_shape> all;
    for (const launch_shape& each : shapes) {
        kernel.prefer(call.range, each);
        all.push_back({each, kernel.plan(call.range, call.arguments, where)});
    }
    kernel.prefer(call.range, {});
    if (all.front().plan.program == nullptr) return {};

    submission gathering(owner_, nullptr, where);
    views.gather(gathering);
    gathering.finish(true);
    const timed_shape& best = fastest_of(all, rehearsal(owner_, kernel, call.arguments, where));
    kernel.prefer(call.range, best.shape);
    kernel.last_plan.keep(call.range, call.arguments, best.plan);
    kernel.latest = best.plan.program;

    launch_tuning found{{}, best.plan.program->form.width, best.median(), all.front().median()};
    const grid& items = best.plan.grid;
    for (std::size_t d = 0, rank = static_cast<std::size_t>(range.rank); d < rank; ++d)
        found.group.at(rank - 1 - d) = d < items.rank ? items.local.at(d) : 1;
    return found;
}

}  // namespace quoth::detail
