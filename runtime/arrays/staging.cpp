// A strided view that has gaps goes to a kernel, or an algorithm's output, through a dense buffer.
#include "runtime/arrays/building.hpp"
#include "runtime/arrays/run/memory.hpp"
#include "runtime/arrays/run/runner.hpp"

namespace quoth::detail::arrays {
namespace {

class staged_view final : public staging {
public:
    explicit staged_view(any_strided view) : view_(std::move(view)) {}

    [[nodiscard]] const any_strided& view() const { return view_; }

    void gather(submission& commands, const any_buffer& dense) const override {
        commands.before_using(reach_of(view_), false);
        move(commands, view_, stand_in(dense));
    }

    void scatter(submission& commands, const any_buffer& dense) const override {
        commands.before_using(reach_of(view_), true);
        move(commands, stand_in(dense), view_);
    }

    [[nodiscard]] bool meets(const any_buffer& other) const override {
        const auto* staged = static_cast<const staged_view*>(other.memory->stands_for.get());
        return may_meet(view_, staged != nullptr ? staged->view_ : bytes_of(other));
    }

    [[nodiscard]] bool equals(const staging& other) const override {
        return same_elements(view_, static_cast<const staged_view&>(other).view_);
    }

private:
    [[nodiscard]] any_strided stand_in(const any_buffer& dense) const {
        return dense_layout(dense.memory, view_.type, view_.shape);
    }

    static void move(submission& commands, const any_strided& from, const any_strided& to) {
        runner work(from.memory->owner, commands.where);
        usable(reach_of(from), commands.where);
        usable(reach_of(to), commands.where);
        work.store(linked({from.type, from.shape, work.owner, commands.where, stored{from}}), to, &commands);
    }

    any_strided view_;
};

}  // namespace

const any_strided* view_behind(const any_buffer& dense) {
    return dense.memory->stands_for ? &static_cast<const staged_view&>(*dense.memory->stands_for).view() : nullptr;
}

any_buffer passed(const any_strided& view, location where) {
    any_buffer reach = reach_of(view);
    usable(reach, where);
    if (is_dense(view) || view.shape.product() == 0) return reach;
    any_buffer dense = reach_of(intermediate(view.memory->owner, view.type, view.shape, where));
    dense.memory->stands_for = std::make_unique<staged_view>(view);
    return dense;
}

}  // namespace quoth::detail::arrays
