#include "runtime/arrays/run/runner.hpp"
#include "runtime/derivative/held_launch.hpp"
#include "runtime/derivative/rules.hpp"

#include <fmt/format.h>

namespace quoth::detail::derivative {
namespace {

/// Whether a second run on the same arguments gives the same results, but for rounding, and does nothing else.
bool is_repeatable(const ir::tree& kernel) {
    for (std::size_t i = 0; i < kernel.nodes.size(); ++i) {
        const ir::node& n = kernel.nodes[i];
        const bool adds_reals =
            (n.is(op::atomic, ir::atomic_op::add) || n.is(op::atomic, ir::atomic_op::sub)) && n.type->is_floating();
        if (n.kind == op::print || (n.kind == op::atomic && !adds_reals)) return false;
    }
    return true;
}

class launch_recorder {
public:
    launch_recorder(tape& onto, const observed_launch& launch)
        : tape_(onto),
          launch_(launch),
          parameters_(launch.kernel.parameters),
          traced_(launch.kernel.analysed.get()),
          where_(launch.where),
          views_(launch.given.size()) {
        const bool keeps_groups =
            traced_ == nullptr || traced_->facts.cooperative || traced_->facts.observes_groups || launch.asked.padded;
        held_ = {launch.owner, launch.kernel.shared_from_this(), keeps_groups ? launch.planned : launch.asked, where_};
        for (std::size_t i = 0; i < views_.size(); ++i) held_.arguments.push_back(describe(i));
    }

    void record() {
        std::optional<obstacle> found = inherited_obstacle();
        const bool is_fed =
            found || any_argument([&](std::size_t i) { return parameters_[i].read && held_.arguments[i].before; });
        if (is_fed && any_argument([&](std::size_t i) { return is_host(i) && parameters_[i].written && has_reals(i); }))
            tape_.note_download(nullptr, nullptr, 0, where_);
        if (is_fed || any_argument([&](std::size_t i) {
                return held_.arguments[i].before && parameters_[i].written && !covers(i);
            })) {
            if (!found) found = own_obstacle();
            if (!found) found = record_way_back();
            if (found) block(*found);
        } else {
            for (std::size_t i = 0; i < views_.size(); ++i)
                if (views_[i] && parameters_[i].written && covers(i)) tape_.set_version(*views_[i]->memory, nullptr);
        }
        if (segment* open = tape_.checkpoint()) repeat_in(*open);
    }

private:
    template <class Test>
    [[nodiscard]] bool any_argument(const Test& holds) const {
        for (std::size_t i = 0; i < views_.size(); ++i)
            if (holds(i)) return true;
        return false;
    }
    [[nodiscard]] bool is_host(std::size_t i) const { return launch_.given[i].is == argument::kind::host; }
    /// For all that is known of a loaded kernel's.
    [[nodiscard]] bool has_reals(std::size_t i) const {
        return parameters_[i].type.type == nullptr || leaf_count(parameters_[i].type.type) != 0;
    }

    held_argument describe(std::size_t i) {
        const argument& given = launch_.given[i];
        const resolved& found = launch_.arguments[i];
        held_argument made{
            .is = argument::kind::buffer, .local_count = found.count, .type = parameters_[i].type.type, .same_as = i};
        if (given.is != argument::kind::buffer && !is_host(i)) {
            made.is = given.is == argument::kind::local ? given.is : argument::kind::bytes;
            if (made.is == argument::kind::bytes && made.type != nullptr && given.is != argument::kind::sampler)
                made.bytes.assign(static_cast<const char*>(found.bytes()), made.type->size);
            return made;
        }
        made.shape = *found.shape;
        if (is_host(i)) return made;
        const any_buffer& elements = *given.value.buffer;
        if (elements.memory->is_image) made.image = elements;
        made.has_gaps = arrays::view_behind(elements) != nullptr;
        const bool is_typed = traced_ != nullptr && !elements.memory->is_image;
        const any_strided& view = views_[i].emplace(
            is_typed || made.has_gaps ? layout_behind(elements, made.type, where_) : arrays::bytes_of(elements));
        made.before = is_typed ? version_for(tape_, view, where_) : tape_.version_of(*view.memory);
        if (is_typed) made.part.emplace(view);
        return made;
    }

    /// Whether the launch replaces all of an argument's memory, whatever the data.
    [[nodiscard]] bool covers(std::size_t i) const {
        if (traced_ == nullptr || !views_[i] || !covers_its_memory(*views_[i]) || !views_[i]->type->is_scalar())
            return false;
        const auto shares_memory = [&](std::size_t other) {
            return other != i && views_[other] && views_[other]->memory->watch == views_[i]->memory->watch;
        };
        const codegen::array_use& use = traced_->facts.arrays[i];
        const range_spec& range = launch_.asked;
        const shape& extents = held_.arguments[i].shape;
        for (std::size_t d = 0; d < static_cast<std::size_t>(range.rank); ++d)
            if (range.size.at(d) != extents.extents.at(d) || range.offset.at(d) != extents.lbounds.at(d)) return false;
        return use.always_by_range && !use.read && !held_.arguments[i].image.memory && !any_argument(shares_memory);
    }

    [[nodiscard]] std::optional<obstacle> inherited_obstacle() const {
        for (std::size_t i = 0; i < views_.size(); ++i) {
            const held_argument& each = held_.arguments[i];
            if (each.before && each.before->blocked && parameters_[i].read) return each.before->blocked;
            if (is_host(i) && parameters_[i].read && has_reals(i) && tape_.round_trip()) return tape_.round_trip();
            if (!each.bytes.empty())
                if (std::optional<obstacle> found = tape_.round_trip_of(each.type, each.bytes.data())) return found;
        }
        return std::nullopt;
    }

    [[nodiscard]] obstacle named(std::string_view what) const {
        return {fmt::format(fmt::runtime(what), launch_.kernel.name), where_};
    }

    std::optional<obstacle> own_obstacle() {
        if (traced_ == nullptr) return named("the loaded kernel \"{}\"");
        if (launch_.is_ordered) return named("kernel \"{}\" launched with on(...)");
        if (any_argument([&](std::size_t i) { return held_.arguments[i].image.memory && held_.arguments[i].before; }))
            return named("what kernel \"{}\" reads from an image");
        for (std::size_t i = 0; i < views_.size(); ++i)
            roles_.push_back({i, held_.arguments[i].before && !held_.arguments[i].before->blocked, false});
        for (std::size_t i = 0; i < views_.size(); ++i)
            for (std::size_t other = i; other-- > 0;) {
                const bool writes = parameters_[i].written || parameters_[other].written;
                if (is_host(i) && is_host(other) && writes &&
                    launch_.arguments[i].storage == launch_.arguments[other].storage)
                    return named("kernel \"{}\" on host containers that overlap");
                if (!views_[i] || !views_[other] || !arrays::may_meet(*views_[i], *views_[other])) continue;
                if (arrays::same_elements(*views_[i], *views_[other]) &&
                    held_.arguments[i].shape.lbounds == held_.arguments[other].shape.lbounds)
                    held_.arguments[i].same_as = roles_[i].same_as = other;
                else if (writes)
                    return named("kernel \"{}\" on arguments that overlap in part, one of which it writes");
                else
                    roles_[i].is_contended = roles_[other].is_contended = true;
            }
        return std::nullopt;
    }

    [[nodiscard]] any_expression elements_of(std::size_t i) const {
        const observing hidden;
        if (views_[i]) return arrays::graph_of(*views_[i], where_);
        const host_span host = launch_.given[i].value.host->current();
        const any_strided copy = arrays::runner(held_.owner, where_)
                                     .allocate(held_.arguments[i].type, {static_cast<std::int64_t>(host.count)});
        any_region::of(arrays::reach_of(copy)).write(host, nullptr, where_);
        return arrays::graph_of(copy, where_);
    }

    std::optional<obstacle> record_way_back() {
        const std::shared_ptr<const adjoint_program> back = adjoint_program_for(launch_.kernel, roles_, where_);
        if (const std::optional<obstacle>& found = back->form.refusal)
            return obstacle{fmt::format("{}, in kernel \"{}\"", found->what, launch_.kernel.name),
                            found->where.line() != 0 ? found->where : where_};
        held_launch launch = held_;
        for (std::size_t i = 0; i < views_.size(); ++i) {
            held_argument& each = launch.arguments[i];
            if (each.is != argument::kind::buffer || !needs_elements(*back, i)) continue;
            if (each.image.memory) return named("kernel \"{}\", whose way back would read an image");
            each.elements = tape_.keep(elements_of(i));
        }
        for (const adjoint_kernel::shadow& each : back->form.shadows)
            if (any_argument(
                    [&](std::size_t i) { return parameters_[i].written && roles_[i].same_as == each.parameter; }))
                renew(launch, each.parameter);
        for (std::size_t i = 0; i < views_.size(); ++i)
            if (views_[i] && covers(i)) {
                tape_.set_version(*views_[i]->memory, launch.arguments[i].after);
                if (launch.arguments[i].before && launch.arguments[i].before->blocked)
                    launch.arguments[i].before = nullptr;
            }
        tape_.add_step([back, kept = std::move(launch)] { run_back(kept, *back); });
        return std::nullopt;
    }

    /// Gives the memory of an argument a new version, for all that share it.
    void renew(held_launch& launch, std::size_t written) {
        const slot_ptr& before = launch.arguments[written].before;
        if (!views_[written] || launch.arguments[written].after) return;
        const any_strided& view = *views_[written];
        if (before && before->blocked && !covers(written)) return tape_.set_version(*view.memory, before);
        const slot_ptr after = before && !before->blocked
                                   ? std::make_shared<slot>(before->owner, before->type, before->shape, where_)
                                   : new_version(view, where_);
        tape_.set_version(*view.memory, after);
        for (std::size_t i = 0; i < views_.size(); ++i)
            if (views_[i] && views_[i]->memory == view.memory && views_[i]->element == view.element)
                launch.arguments[i].after = after;
    }

    void block(const obstacle& found) {
        for (std::size_t i = 0; i < views_.size(); ++i)
            if (views_[i] && parameters_[i].written)
                tape_.set_version(*views_[i]->memory, std::make_shared<slot>(found, views_[i]->element));
    }

    void repeat_in(segment& open) {
        const bool can_repeat = traced_ != nullptr && !launch_.is_ordered && is_repeatable(traced_->tree) &&
                                !any_argument([&](std::size_t i) {
                                    return is_host(i) || held_.arguments[i].has_gaps || held_.arguments[i].image.memory;
                                });
        for (std::size_t i = 0; i < views_.size(); ++i)
            if (views_[i] && parameters_[i].written)
                can_repeat ? static_cast<void>(open.enrol(*views_[i], covers(i), where_))
                           : open.forget(*views_[i]->memory);
        if (!can_repeat) return;
        std::vector<std::pair<segment::scratch, std::size_t>> places(views_.size());
        for (std::size_t i = 0; i < views_.size(); ++i) {
            held_.arguments[i].before = nullptr;
            if (!views_[i]) continue;
            places[i] = {open.scratch_of(*views_[i]->memory), launch_.given[i].value.buffer->offset};
            if (!places[i].first) held_.arguments[i].elements = elements_of(i);
        }
        open.add_step([launch = std::move(held_), places] {
            std::vector<any_buffer> all(places.size());
            for (std::size_t i = 0; i < all.size(); ++i) {
                const held_argument& each = launch.arguments[i];
                if (each.elements) all[i] = launch.buffer_of(i, false);
                if (places[i].first) all[i] = {*places[i].first, places[i].second, each.type->size, each.shape};
            }
            launch.run(*launch.kernel, launch.with(all));
        });
    }

    tape& tape_;
    const observed_launch& launch_;
    const std::vector<kernel_parameter>& parameters_;
    const codegen::analysed_kernel* traced_;
    location where_;
    std::vector<std::optional<any_strided>> views_;
    held_launch held_;
    std::vector<array_role> roles_;
};

}  // namespace

void record_launch(tape& onto, const observed_launch& launch) { launch_recorder(onto, launch).record(); }

}  // namespace quoth::detail::derivative
