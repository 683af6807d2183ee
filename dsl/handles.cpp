#include "dsl/recorder.hpp"

#include <algorithm>

namespace quoth::detail {

bool handle_log::leave() {
    bool rounds_agree = true;
    for (const change& each : open_.back().changes) {
        if (each.of->array == each.at_entry && !each.escaped) continue;
        each.of->array = ir::none;
        if (open_.back().repeats && each.was_read) rounds_agree = false;
    }
    open_.pop_back();
    return rounds_agree;
}

void handle_log::note_assignment(const history& of, std::size_t depth, std::size_t last_read) {
    for (; depth < open_.size(); ++depth)
        if (std::vector<change>& changes = open_[depth].changes; std::ranges::count(changes, of, &change::of) == 0)
            changes.push_back({of, of->array, last_read >= open_[depth].number});
}

void handle_log::note_jump() {
    for (auto block = open_.rbegin(); block != open_.rend(); ++block) {
        for (change& each : block->changes) each.escaped = each.escaped || each.of->array != each.at_entry;
        if (block->repeats) return;
    }
}

array_handle::array_handle(ref array)
    : array_(array), depth_(recorder::find() != nullptr ? recorder::find()->handles.depth() : 0) {}

array_handle& array_handle::operator=(const array_handle& other) {
    if (this == &other) return *this;
    const ref given = other.get();
    if (recorder* into = recorder::find()) {
        if (!history_) history_ = std::make_shared<history>(history{array_.value});
        depth_ = std::min(depth_, into->handles.depth());
        into->handles.note_assignment(history_, depth_, last_read_);
    }
    if (history_) history_->array = given.value;
    array_ = given;
    return *this;
}

ref array_handle::get() const {
    if (recorder* into = recorder::find()) {
        last_read_ = into->handles.blocks_opened();
        if (history_ && history_->array == ir::none) into->defer_changed_handle();
    }
    return array_;
}

}  // namespace quoth::detail
