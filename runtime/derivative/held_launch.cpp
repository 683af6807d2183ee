#include "runtime/derivative/held_launch.hpp"

#include "runtime/arrays/run/runner.hpp"

#include <quoth/quotation.hpp>

#include <fmt/format.h>

#include <deque>

namespace quoth::detail::derivative {
namespace {

argument buffer_argument(const any_buffer& elements) { return {argument::kind::buffer, {.buffer = &elements}}; }

any_buffer in_shape(const any_strided& dense, const shape& extents) {
    any_buffer all = arrays::reach_of(dense);
    all.shape = extents;
    return all;
}

/// One launch of an adjoint kernel.
class way_back {
public:
    way_back(const held_launch& launch, const adjoint_program& back)
        : launch_(launch), back_(back), where_(launch.where), work_(launch.owner, where_) {}

    void run() {
        const std::vector<any_buffer> own = own_arrays();
        std::vector<argument> given = launch_.with(own);
        for (const adjoint_kernel::shadow& each : back_.form.shadows)
            given.push_back(hold(shadow_of(launch_.arguments[each.parameter], each)));
        if (back_.counting) add_journals(given);
        launch_.run(*back_.kernel, given);
        for (const std::function<void()>& each : afterwards_) each();
    }

private:
    argument hold(any_buffer elements) { return buffer_argument(held_.emplace_back(std::move(elements))); }
    any_strided cleared(ir::type_ref type, const dims& shape) {
        return work_.copy_of(zeros(launch_.owner, type, shape, where_));
    }

    /// An array that is only asked for its size needs no elements.
    std::vector<any_buffer> own_arrays() {
        std::vector<any_buffer> all(launch_.arguments.size());
        for (std::size_t i = 0; i < all.size(); ++i) {
            const held_argument& each = launch_.arguments[i];
            if (each.is != argument::kind::buffer) continue;
            if (each.elements || each.image.memory) {
                all[i] = launch_.buffer_of(i, std::ranges::count(back_.form.journals, i) != 0);
                continue;
            }
            if (!nothing_) nothing_ = work_.allocate(ir::int_type(), {1}).memory;
            all[i] = {nothing_, 0, each.type->size, each.shape};
        }
        return all;
    }

    any_buffer shadow_of(const held_argument& of, const adjoint_kernel::shadow& which) {
        const slot_ptr& version = of.after ? of.after : of.before;
        if (!version || version->blocked || !of.part)
            return in_shape(cleared(leaves_in(of.type)[which.leaf].type, arrays::dims_of(of.shape)), of.shape);
        const any_strided part = of.part->in(*version, which.leaf);
        if (!of.has_gaps) return in_shape(part, of.shape);
        // Several views of one buffer may be read, and each then adds its share.
        const bool is_written = launch_.kernel->parameters[which.parameter].written || is_aliased_by_written(of);
        const any_strided dense =
            is_written ? work_.copy_of(arrays::graph_of(part, where_)) : cleared(part.type, part.shape);
        afterwards_.emplace_back([=, where = where_] {
            const any_expression found = arrays::graph_of(dense, where);
            arrays::assign(part, is_written ? found : combined(op::add, arrays::graph_of(part, where), found), where);
        });
        return in_shape(dense, of.shape);
    }

    [[nodiscard]] bool is_aliased_by_written(const held_argument& of) const {
        for (std::size_t i = 0; i < launch_.arguments.size(); ++i)
            if (launch_.kernel->parameters[i].written && &launch_.arguments[launch_.arguments[i].same_as] == &of)
                return true;
        return false;
    }

    void add_journals(std::vector<argument>& given) {
        const std::vector<any_buffer> own = own_arrays();
        std::vector<argument> counted = launch_.with(own);
        const any_strided most = cleared(ir::int_type(), {1});
        counted.push_back(hold(arrays::reach_of(most)));
        launch_.run(*back_.counting, counted);
        const std::int64_t length = std::max(buffer<int>(arrays::reach_of(most)).to_host()[0], 1);
        dims entries{length};
        for (std::size_t d = 0; d < 3; ++d)
            entries[0] *= static_cast<std::int64_t>(launch_.range.size.at(d) +
                                                    (launch_.range.padded ? launch_.range.group.at(d) : 0));
        for (const std::size_t each : back_.form.journals)
            for (const ir::type_ref type : {launch_.arguments[each].type, ir::long_type()})
                given.push_back(hold(arrays::reach_of(work_.allocate(type, entries))));
        given.push_back(hold(arrays::reach_of(cleared(ir::int_type(), {1}))));
        given.push_back({argument::kind::signed_number, {.signed_number = length}});
    }

    const held_launch& launch_;
    const adjoint_program& back_;
    location where_;
    arrays::runner work_;
    std::deque<any_buffer> held_;
    std::shared_ptr<allocation> nothing_;
    std::vector<std::function<void()>> afterwards_;
};

}  // namespace

std::vector<argument> held_launch::with(const std::vector<any_buffer>& arrays) const {
    std::vector<argument> all;
    for (const held_argument& each : arguments)
        if (each.is == argument::kind::buffer)
            all.push_back(buffer_argument(arrays[all.size()]));
        else if (each.is == argument::kind::local)
            all.push_back({each.is, {.unsigned_number = each.local_count}});
        else
            all.push_back({each.is, {.bytes = each.bytes.data()}});
    return all;
}

any_buffer held_launch::buffer_of(std::size_t i, bool is_written) const {
    const held_argument& held = arguments[i];
    if (held.image.memory) return held.image;
    arrays::runner work(owner, where);
    any_buffer all = is_written ? arrays::reach_of(work.copy_of(held.elements)) : work.dense(held.elements).elements;
    all.shape = held.shape;
    return all;
}

void held_launch::run(kernel_state& some, const std::vector<argument>& given) const try {
    launch_kernel(owner, some, range, given, nullptr, where);
} catch (const group_too_large& found) {
    fail(failure::device,
         fmt::format("the derivative of kernel \"{}\" runs in groups of at most {} items", kernel->name,
                     found.most_items),
         where, "Launch the kernel in smaller groups.");
}

std::shared_ptr<const adjoint_program> adjoint_program_for(kernel_state& kernel, const std::vector<array_role>& roles,
                                                           location where) {
    std::string key;
    for (const array_role& each : roles) arrays::append_bytes(key, each.same_as, each.is_active, each.is_contended);
    const arrays::graph_guard guard(kernel.provider.graph_lock);
    std::shared_ptr<const void>& known = kernel.derived[key];
    if (known) return std::static_pointer_cast<const adjoint_program>(known);
    auto made = std::make_shared<adjoint_program>(adjoint_program{adjoint_of(kernel.analysed->tree, roles)});
    const auto kernel_of = [&](std::shared_ptr<ir::tree>& tree) {
        return tree && !made->form.refusal
                   ? make_generated_kernel(kernel.provider, any_quotation(std::move(tree)).kernel(), kernel.options,
                                           false, where)
                   : nullptr;
    };
    made->kernel = kernel_of(made->form.tree);
    made->counting = kernel_of(made->form.counting);
    known = made;
    return made;
}

bool needs_elements(const adjoint_program& back, std::size_t parameter) {
    return back.kernel->parameters[parameter].read || (back.counting && back.counting->parameters[parameter].read);
}

void run_back(const held_launch& launch, const adjoint_program& back) {
    if (std::ranges::all_of(launch.arguments,
                            [](const held_argument& each) { return !each.after || each.after->is_zero(); }))
        return;
    if (!back.form.shadows.empty()) way_back(launch, back).run();
    for (const held_argument& each : launch.arguments)
        if (each.before && each.after) each.before->absorb(*each.after);
}

}  // namespace quoth::detail::derivative
