#include "runtime/derivative/tape.hpp"

#include <cstring>

namespace quoth::detail::derivative {
namespace {

/// Of a larger download, a host number would match some element by chance.
constexpr std::size_t most_remembered = 16;

/// As floats, since one may come back as either type.
std::vector<float> reals_at(ir::type_ref type, const void* bytes, std::size_t count) {
    std::vector<float> all;
    for (std::size_t i = 0; i < count && type->is_floating(); ++i) {
        double wide = 0;
        float narrow = 0;
        std::memcpy(type->size == 4 ? static_cast<void*>(&narrow) : &wide,
                    static_cast<const std::byte*>(bytes) + i * type->size, type->size);
        all.push_back(type->size == 4 ? narrow : static_cast<float>(wide));
    }
    return all;
}

}  // namespace

slot_ptr tape::slot_of(const any_expression& node) const {
    const auto found = slots_.find(node.get());
    return found != slots_.end() ? found->second.second : nullptr;
}

void tape::attach(const any_expression& node, slot_ptr to) {
    if (!to) return;
    if (slots_.size() > 2 * slots_at_last_pruning_ + 64) {
        std::erase_if(slots_, [](const auto& each) { return each.second.first.expired(); });
        slots_at_last_pruning_ = slots_.size();
    }
    slots_[node.get()] = {node, std::move(to)};
}

slot_ptr tape::record(const std::shared_ptr<provider_state>& owner, ir::type_ref type, const dims& shape,
                      location where, std::function<void(slot&)> back) {
    auto made = std::make_shared<slot>(owner, type, shape, where);
    add_step([made, pass_on = std::move(back)] {
        if (!made->is_zero()) pass_on(*made);
    });
    return made;
}

any_expression tape::keep(const any_expression& value) {
    any_expression kept = segment_ ? segment_->recipe_for(value) : value;
    needs_segment_ = needs_segment_ || kept != value;
    return kept;
}

void tape::go_back() {
    slots_.clear();
    versions_.clear();
    for (; !steps_.empty(); steps_.pop_back()) steps_.back()();
}

slot_ptr tape::version_of(const allocation& memory) const {
    const auto found = versions_.find(memory.watch);
    if (found == versions_.end()) return nullptr;
    if (found->second.first == &memory) return found->second.second;
    return std::make_shared<slot>(obstacle{"memory that is reached through two handles of the driver's", {}},
                                  ir::int_type());
}

void tape::set_version(const allocation& memory, slot_ptr now) {
    if (now)
        versions_[memory.watch] = {&memory, std::move(now)};
    else
        versions_.erase(memory.watch);
}

void tape::end_segment() {
    if (std::exchange(needs_segment_, false)) add_step(segment_.value().close());
    segment_.reset();
}

void tape::enter_checkpoint() {
    end_segment();
    ++checkpoints_;
    segment_.emplace();
}

void tape::leave_checkpoint() {
    end_segment();
    if (--checkpoints_ > 0) segment_.emplace();
}

void tape::forget(const allocation& memory) {
    if (segment_) segment_->forget(memory);
}

void tape::note_download(ir::type_ref type, const void* host, std::size_t count, location where) {
    round_trip_ = {"data that goes to the host and may come back", where};
    if (type != nullptr && host != nullptr && count <= most_remembered)
        for (const float each : reals_at(type, host, count)) downloaded_.emplace_back(each, where);
}

std::optional<obstacle> tape::round_trip_of(ir::type_ref type, const void* bytes) const {
    if (downloaded_.empty() || bytes == nullptr) return std::nullopt;
    for (const float each : reals_at(type, bytes, 1))
        for (const auto& [seen, where] : downloaded_)
            if (seen == each) return obstacle{"a number that goes to the host and comes back", where};
    return std::nullopt;
}

}  // namespace quoth::detail::derivative
