#include "dsl/call_log.hpp"

namespace quoth::detail {
namespace {

/// A call is always traced unless that takes this many others, counted through all levels.
constexpr std::size_t costly_calls = 1000;

}  // namespace

call_log::course call_log::extended(course before, const signature& call, std::size_t callee) {
    return courses_.try_emplace({before, call, callee}, courses_.size() + 1).first->second;
}

std::optional<std::size_t> call_log::repeat(const signature& call) {
    if (frames_.empty()) return std::nullopt;
    frame& caller = frames_.back();
    const auto found = outcomes_.find({caller.so_far, call});
    if (found == outcomes_.end() || !found->second.is_repeatable) return std::nullopt;
    caller.so_far = extended(caller.so_far, call, found->second.callee);
    return found->second.callee;
}

void call_log::enter(const signature& call) { frames_.push_back({call, extended(0, call, 0), ++traced_}); }

void call_log::leave(std::size_t callee) {
    const frame done = std::move(frames_.back());
    frames_.pop_back();
    if (frames_.empty()) return;
    frame& caller = frames_.back();
    const auto earlier = caller.callees.find(done.call);
    const bool repeats = earlier != caller.callees.end() && earlier->second == callee;
    const outcome now{callee, repeats && traced_ - done.traced_before >= costly_calls};
    // One that has ever given another function is always traced.
    outcome& known = outcomes_.try_emplace({caller.so_far, done.call}, now).first->second;
    known.is_repeatable = known.is_repeatable && known.callee == callee;
    caller.callees[done.call] = callee;
    caller.so_far = extended(caller.so_far, done.call, callee);
}

}  // namespace quoth::detail
