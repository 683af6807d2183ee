// A quotation's kernel: plans its launches, and keeps a program for each form that they take.
#include "runtime/launch/footprint.hpp"
#include "runtime/launch/forms.hpp"
#include "runtime/launch/groups.hpp"
#include "runtime/launch/requirements.hpp"

#include <fmt/format.h>

#include <bit>
#include <map>

namespace quoth::detail {
namespace {

using codegen::variant;
using bound_to = codegen::binding::source;

/// The binary digits of each extent.
using size_class = std::array<int, 3>;

size_class size_class_of(const range_spec& range) {
    size_class digits{};
    for (std::size_t d = 0; d < static_cast<std::size_t>(range.rank); ++d)
        digits[d] = static_cast<int>(std::bit_width(range.size[d]));
    return digits;
}

parameter_kind kind_of_array(const ir::memory& m) {
    if (m.space == ir::space::image) return parameter_kind::texture;
    if (m.space == ir::space::local) return parameter_kind::local_array;
    return m.discards ? parameter_kind::out_array : parameter_kind::array;
}

class generated_kernel : public kernel_state {
public:
    generated_kernel(provider_state& on, std::shared_ptr<const codegen::analysed_kernel> kernel, build_options chosen,
                     bool eager, location where)
        : kernel_state(on, kernel->tree.kernel.name),
          facts_(kernel->facts),
          forms_(*this, *kernel, chosen, eager),
          is_algorithms_(!eager) {
        analysed = std::move(kernel);
        options = std::move(chosen);
        takes_lower_bounds = true;
        describe_parameters();
        check_requirements(*analysed, on.device, where);
        if (eager) latest = &program_for(forms_.general(), where);
    }

    launch_plan plan(const range_spec& asked, const resolved_list& arguments, location where) override {
        launch_plan made{.range = asked};
        range_spec& range = made.range;
        group_limits limits{analysed->tree.required_group,
                            facts_.cooperative,
                            provider.device.described.max_group_size,
                            facts_.local_bytes + local_argument_bytes(*this, arguments),
                            facts_.local_bytes_per_subgroup,
                            facts_.private_bytes};
        const launch_shape preferred = preferred_for(asked);
        if (preferred.width == 1) range.group = preferred.group;
        settle_group(*this, range, limits, where);
        if (items_in(range.size, range.rank) == 0) return made;
        while (true) {
            made.grid = grid_of(range);
            std::array<std::size_t, 3> items = range.size;
            if (range.padded)
                std::reverse_copy(made.grid.global.begin(), made.grid.global.begin() + range.rank, items.begin());
            check_footprint(*this, facts_, range, items, arguments, where);
            const bool group_given = asked.group[0] != 0 || preferred.width == 1;
            made.program =
                &program_for(forms_.choose(made, group_given, preferred, limits.max_items, arguments), where);
            if (items_in(made.grid.local, static_cast<int>(made.grid.rank)) <= made.program->max_group) break;
            // Its registers allow less than the device does.
            limits.max_items = made.program->max_group;
            if (is_algorithms_ && (asked.group[0] != 0 || limits.required[0] != 0))
                throw group_too_large{limits.max_items};
            range = asked;
            settle_group(*this, range, limits, where);
        }
        require_countable(*this, made.grid, where);
        made.needs_staging = made.program->reports_faults;
        latest.store(made.program, std::memory_order_release);
        return made;
    }

    [[nodiscard]] std::vector<launch_shape> shapes_for(const range_spec& range, location where) const override {
        if (facts_.cooperative || facts_.observes_groups || analysed->tree.required_items() != 0 || range.padded)
            return kernel_state::shapes_for(range, where);
        if (range.group[0] != 0) refuse("the range to tune has a group already", where, "Leave the group's size out.");
        std::vector<launch_shape> all = forms_.shapes();
        std::erase_if(all, [&](const launch_shape& each) {
            return items_in(each.group, range.rank) * facts_.private_bytes > private_budget(provider.device);
        });
        return all;
    }

    void prefer(const range_spec& range, const launch_shape& shape) override {
        const std::lock_guard guard(lock_);
        preferred_[size_class_of(range)] = shape;
        is_tuned_ = true;
    }

    void set_arguments(cl_kernel on, const launch_plan& plan, const resolved_list& arguments,
                       location where) const override {
        cl_uint slot = 0;
        for (const codegen::binding& each : plan.program->bindings) {
            if (each.from != bound_to::faults)
                check(set_argument(on, slot, each, plan, arguments), "setting an argument", where);
            ++slot;
        }
    }

    // A failed index is replaced by 0, so even an empty array needs an element.
    void run_staged(submission& commands, const launch_plan& plan, const resolved_list& arguments) const override {
        codegen::fault_record clean{};
        const cl::Buffer faults = provider.create_buffer(sizeof clean, CL_MEM_COPY_HOST_PTR, &clean, commands.where);
        resolved_list safe = arguments;
        for (std::size_t i = 0; i < safe.size(); ++i)
            if (safe[i].shape != nullptr && safe[i].count == 0) {
                safe[i].memory = commands.borrow_scratch(parameters[i].type.type->size)->native();
                safe[i].offset = 0;
            }
        kernel_program& program = *plan.program;
        {
            const std::lock_guard guard(program.lock);
            set_arguments(program.shared(), plan, safe, commands.where);
            for (cl_uint slot = 0; slot < program.bindings.size(); ++slot)
                if (program.bindings[slot].from == bound_to::faults)
                    check(clSetKernelArg(program.shared(), slot, sizeof(cl_mem), &faults()), "setting an argument",
                          commands.where);
            enqueue(commands, program.shared(), plan.grid);
        }
        commands.add_verdict([faults, reader = provider.service_queue(commands.where), sites = program.sites,
                              kernel = name, range = plan.range, where = commands.where] {
            codegen::fault_record fault{};
            check(clEnqueueReadBuffer(reader(), faults(), CL_TRUE, 0, sizeof fault, &fault, 0, nullptr, nullptr),
                  "reading a check's result", where);
            if (fault.loops_cut != 0) report_cut_loops(kernel, where);
            if (fault.claimed != 0) report_fault(kernel, sites.at(static_cast<std::size_t>(fault.site)), fault, range);
        });
    }

private:
    launch_shape preferred_for(const range_spec& range) {
        if (!is_tuned_ || range.group[0] != 0 || range.padded) return {};
        const std::lock_guard guard(lock_);
        const auto found = preferred_.find(size_class_of(range));
        return found != preferred_.end() ? found->second : launch_shape{};
    }

    void describe_parameters() {
        const ir::tree& tree = analysed->tree;
        for (const ir::parameter& each : tree.kernel.parameters) {
            const ir::node& leaf = tree[each.node];
            const codegen::array_use& use = facts_.arrays[parameters.size()];
            parameter_type type{parameter_kind::value, leaf.type};
            if (leaf.memory != ir::none) {
                const ir::memory& m = tree.memory_at(leaf.memory);
                type = {kind_of_array(m), leaf.type, m.rank, m.read_only};
            }
            parameters.push_back({type, each.name, use.read, use.written, use.only_by_range,
                                  std::max(use.view_alignment, leaf.type->align), each.position});
        }
    }

    kernel_program& program_for(const variant& form, location where) {
        if (kernel_program* last = latest.load(std::memory_order_acquire); last != nullptr && last->form == form)
            return *last;
        const auto find = [&]() -> kernel_program* {
            const auto found = std::ranges::find(programs_, form, [](const auto& each) { return each->form; });
            return found != programs_.end() ? found->get() : nullptr;
        };
        std::unique_lock guard(lock_);
        if (kernel_program* known = find()) return *known;
        guard.unlock();
        std::unique_ptr<kernel_program> made = build_program(form, where);
        guard.lock();
        kernel_program* raced = find();
        return raced != nullptr ? *raced : *programs_.emplace_back(std::move(made));
    }

    [[nodiscard]] std::unique_ptr<kernel_program> build_program(const variant& form, location where) const {
        codegen::program text = codegen::generate(*analysed, provider.device.target, form);
        std::size_t argument_bytes = 0;
        for (const codegen::binding& each : text.bindings)
            argument_bytes += std::max(each.from == bound_to::value ? each.type->size : 0, sizeof(cl_mem));
        require_room(name, provider.device, {argument_bytes, provider.device.argument_bytes, "arguments"}, where);
        auto made = std::make_unique<kernel_program>();
        std::string flags = facts_.uses_subgroups ? provider.device.subgroup_flags(options.flags) : options.flags;
        if (facts_.cooperative && provider.device.quirks.misoptimises_beside_barriers) flags += " -cl-opt-disable";
        const std::string all_flags = standard_options(provider.device, options.fast_math, flags, where) + " -w";
        made->built = build(provider, {text.entry, {}, std::move(text.source), all_flags, {}, true}, where);
        made->entry = std::move(text.entry);
        made->form = form;
        made->bindings = std::move(text.bindings);
        made->reports_faults =
            form.checked || std::ranges::count(made->bindings, bound_to::faults, &codegen::binding::from) != 0;
        made->sites = std::move(text.sites);
        made->open(provider.device, where);
        const std::size_t required = analysed->tree.required_items();
        if (facts_.uses_subgroups &&
            provider.device.has_narrowed(made->shared, required != 0 ? required : made->max_group))
            fail(failure::device,
                 fmt::format("the driver gives kernel \"{}\" subgroups of fewer than {} lanes", name,
                             provider.device.can.subgroup_size),
                 where, "Set QUOTH_SUBGROUP to a smaller width, or to 1.");
        made->local_bytes = std::max(made->local_bytes, facts_.local_bytes);
        // PoCL's answer is always 1,024.
        made->private_bytes =
            provider.device.is_cpu ? facts_.private_bytes : std::max(made->private_bytes, facts_.private_bytes);
        return made;
    }

    cl_int set_argument(cl_kernel on, cl_uint slot, const codegen::binding& to, const launch_plan& plan,
                        const resolved_list& arguments) const {
        const auto set_number = [&](auto number) {
            return plan.program->set_number(on, slot, to.type->size, static_cast<std::uint64_t>(number));
        };
        const auto set_local = [&](std::size_t count) {
            return clSetKernelArg(on, slot, std::max<std::size_t>(count, 1) * to.type->size, nullptr);
        };
        const auto d = static_cast<std::size_t>(to.dimension);
        const range_spec& range = plan.range;
        const auto lanes = static_cast<std::size_t>(provider.device.described.subgroup_size);
        if (to.from == bound_to::range_size)
            return set_number(plan.program->form.flat ? items_in(range.size, range.rank) : range.size[d]);
        if (to.from == bound_to::range_offset) return set_number(range.offset[d]);
        if (to.from == bound_to::totals) return set_local((items_in(range.group, range.rank) + lanes - 1) / lanes);
        const resolved& given = arguments[static_cast<std::size_t>(to.parameter)];
        switch (to.from) {
            case bound_to::value: return clSetKernelArg(on, slot, to.type->size, given.bytes());
            case bound_to::offset: return set_number(given.offset);
            case bound_to::extent: return set_number(given.shape != nullptr ? given.shape->extents[d] : given.count);
            case bound_to::lbound: return set_number(given.shape->lbounds[d]);
            default:
                return given.shape != nullptr ? clSetKernelArg(on, slot, sizeof(cl_mem), &given.memory)
                                              : set_local(given.count);
        }
    }

    const codegen::facts& facts_;
    form_chooser forms_;
    bool is_algorithms_;
    std::mutex lock_;
    std::vector<std::unique_ptr<kernel_program>> programs_;
    std::atomic<bool> is_tuned_ = false;
    std::map<size_class, launch_shape> preferred_;
};

}  // namespace

std::shared_ptr<kernel_state> make_generated_kernel(provider_state& provider,
                                                    std::shared_ptr<const codegen::analysed_kernel> kernel,
                                                    build_options options, bool eager, location where) {
    return make_state<generated_kernel>(provider, std::move(kernel), std::move(options), eager, where);
}

}  // namespace quoth::detail

quoth::detail::any_kernel quoth::provider::build(const detail::any_quotation& quoted, const build_options& options,
                                                 location where) const {
    return {state_, detail::make_generated_kernel(*state_, quoted.kernel(), options, true, where)};
}
