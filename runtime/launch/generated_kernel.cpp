// A quotation's kernel: chooses, for each launch, the program that suits it.
#include "runtime/launch/footprint.hpp"
#include "runtime/launch/groups.hpp"

#include <fmt/core.h>

namespace quoth::detail {
namespace {

using codegen::surplus;
using codegen::variant;
using codegen::widening;
using bound_to = codegen::binding::source;

/// A launch with fewer items and elements than this is over before a program of its own could pay for its build.
constexpr std::size_t worth_specialising = 4096;
/// Four loads in flight for each item fill an H100's memory bus; more gain nothing.
constexpr int gpu_width = 4, gpu_group = 256;
/// So does one element of this size, and several only crowd the registers and the cache.
constexpr std::size_t wide_gpu_element = 16;
/// Long enough for a CPU's vector loop to dominate, and short enough to share among its cores.
constexpr int cpu_block = 4096;
/// A shorter row is not worth a loop.
constexpr std::size_t shortest_cpu_row = 64;
/// NVIDIA's limit, and far past what is sensible anywhere.
constexpr std::size_t most_private_bytes = 512 << 10;

class generated_kernel : public kernel_state {
public:
    generated_kernel(provider_state& on, std::shared_ptr<const codegen::analysed_kernel> kernel, build_options options,
                     bool eager, location where)
        : kernel_state(on, kernel->tree.kernel.name),
          kernel_(std::move(kernel)),
          facts_(kernel_->facts),
          options_(std::move(options)),
          eager_(eager) {
        options_.checked = options_.checked || checks_everything();
        // llvmpipe vectorises across items by itself, and rations the rounds of loops.
        options_.widen = options_.widen && !on.device.target.llvmpipe;
        takes_lower_bounds = true;
        describe_parameters();
        check_features(where);
        if (eager) latest = &program_for(general_form(), where);
    }

    launch_plan plan(const range_spec& asked, const resolved_list& arguments, location where) override {
        launch_plan made{.range = asked};
        range_spec& range = made.range;
        group_limits limits{kernel_->tree.required_group,
                            facts_.cooperative,
                            provider.device.described.max_group_size,
                            facts_.local_bytes + local_argument_bytes(*this, arguments),
                            facts_.local_bytes_per_subgroup,
                            facts_.private_bytes};
        settle_group(*this, range, limits, where);
        if (items_in(range.size, range.rank) == 0) return made;
        while (true) {
            made.grid = grid_of(range);
            std::array<std::size_t, 3> items = range.size;
            if (range.padded)
                std::reverse_copy(made.grid.global.begin(), made.grid.global.begin() + range.rank, items.begin());
            check_footprint(*this, facts_, range, items, arguments, where);
            made.program = &program_for(choose_form(made, asked.group[0] != 0, arguments), where);
            if (items_in(made.grid.local, static_cast<int>(made.grid.rank)) <= made.program->max_group ||
                made.program->form.group != 0)
                break;
            // Its registers allow less than the device does.
            limits.max_items = made.program->max_group;
            range = asked;
            settle_group(*this, range, limits, where);
        }
        made.needs_staging = made.program->reports_faults;
        latest.store(made.program, std::memory_order_release);
        return made;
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
    void describe_parameters() {
        const ir::tree& tree = kernel_->tree;
        for (const ir::parameter& each : tree.kernel.parameters) {
            const ir::node& leaf = tree[each.node];
            const codegen::array_use& use = facts_.arrays[parameters.size()];
            parameter_type type{parameter_kind::value, leaf.type};
            if (leaf.memory != ir::none) {
                const ir::memory& m = tree.memory_at(leaf.memory);
                const auto kind = m.space == ir::space::local ? parameter_kind::local_array
                                  : m.discards                ? parameter_kind::out_array
                                                              : parameter_kind::array;
                type = {kind, leaf.type, m.rank, m.read_only};
            }
            parameters.push_back({type, each.name, use.read, use.written, use.only_by_range,
                                  std::max(use.view_alignment, leaf.type->align)});
        }
    }

    void require(bool holds, std::string_view needs, std::string_view remedy, location where) const {
        if (!holds)
            fail(failure::device,
                 fmt::format("kernel \"{}\" needs {}, which {} lacks", name, needs, provider.device.described.name),
                 where, remedy);
    }

    void require_room(std::size_t bytes, std::size_t room, std::string_view what, location where) const {
        if (bytes > room)
            fail(failure::device,
                 fmt::format("kernel \"{}\" needs {} of {}, but the limit on {} is {}", name,
                             byte_size(static_cast<double>(bytes)), what, provider.device.described.name,
                             byte_size(static_cast<double>(room))),
                 where, "Make it smaller, or keep the data in a buffer.");
    }

    void check_features(location where) const {
        const device& on = provider.device.described;
        require(
            on.has_double || !facts_.needs_double, "double (cl_khr_fp64)",
            "Use float, also in literals (0.5f) and as the arguments of math functions, or choose with with_precision.",
            where);
        require(on.has_atomics64 || !facts_.needs_atomics64,
                "64-bit atomics (cl_khr_int64_base_atomics and _extended_atomics)", "Use atomics of 32 bits.", where);
        const std::size_t items = items_in(kernel_->tree.required_group, kernel_->tree.rank);
        require(items <= on.max_group_size, fmt::format("groups of {} items", items),
                fmt::format("Require at most {}.", on.max_group_size), where);
        const auto lanes = static_cast<std::size_t>(on.subgroup_size);
        require_room(facts_.local_bytes +
                         (std::max<std::size_t>(items, 1) + lanes - 1) / lanes * facts_.local_bytes_per_subgroup,
                     on.local_memory, "local memory", where);
        require_room(facts_.private_bytes,
                     std::min(most_private_bytes, private_budget(provider.device) / std::max<std::size_t>(items, 1)),
                     "private memory", where);
        require_room(facts_.constant_bytes, provider.device.constant_memory, "constant memory", where);
    }

    [[nodiscard]] variant general_form() const {
        const std::size_t items = kernel_->tree.required_items();
        return {.surplus = facts_.cooperative ? surplus::run : surplus::skipped,
                .partial_subgroups = has_partial_subgroups(items),
                .checked = options_.checked,
                .contract = options_.contract};
    }

    [[nodiscard]] bool has_partial_subgroups(std::size_t items) const {
        return facts_.uses_subgroups && items % static_cast<std::size_t>(provider.device.described.subgroup_size) != 0;
    }

    [[nodiscard]] bool are_disjoint(const resolved_list& arguments) const {
        for (std::size_t a = 0; a < arguments.size(); ++a)
            for (std::size_t b = 0; b < a && arguments[a].storage != nullptr; ++b)
                if ((parameters[a].written || parameters[b].written) &&
                    overlap(arguments[a], parameters[a].type.type->size, arguments[b], parameters[b].type.type->size))
                    return false;
        return true;
    }

    /// Whether `a[r]` is the same as `a[i]` for a flat id, for every array.
    [[nodiscard]] bool is_flat(const range_spec& range, const resolved_list& arguments) const {
        for (std::size_t i = 0; i < arguments.size(); ++i) {
            const shape* of = arguments[i].shape;
            if (of == nullptr || !facts_.arrays[i].by_range) continue;
            for (std::size_t d = 0; d < static_cast<std::size_t>(range.rank); ++d)
                if (of->lbounds[d] != range.offset[d] || (d != 0 && of->extents[d] != range.size[d])) return false;
        }
        return range.rank > 1 && !facts_.uses_ids;
    }

    /// May also change the plan's grid.
    variant choose_form(launch_plan& plan, bool group_given, const resolved_list& arguments) const {
        const range_spec& range = plan.range;
        const std::size_t items = items_in(range.size, range.rank);
        variant form = general_form();
        if (range.padded) form.surplus = surplus::run;
        form.shifted = range.offset != std::array<std::int64_t, 3>{};
        form.partial_subgroups = has_partial_subgroups(items_in(range.group, range.rank));
        std::size_t largest = items;
        bool sliced = false;
        for (const resolved& each : arguments) {
            if (each.shape == nullptr) continue;
            largest = std::max(largest, each.count);
            sliced = sliced || each.offset != 0;
            for (std::size_t d = 0; d < static_cast<std::size_t>(each.shape->rank); ++d) {
                const std::int64_t lowest = each.shape->lbounds[d];
                form.based = form.based || lowest != 0;
                form.wide = form.wide || lowest < INT32_MIN / 2 || lowest > INT32_MAX / 2 ||
                            each.shape->extents[d] > INT32_MAX / 2;
            }
        }
        form.wide = form.wide || largest > INT32_MAX - cpu_block || std::ranges::max(range.size) > INT32_MAX / 2;
        for (const std::int64_t first : range.offset)
            form.wide = form.wide || first < INT32_MIN / 4 || first > INT32_MAX / 4;
        // An algorithm's kernel keeps one program for all sizes and slices.
        form.sliced = sliced || !eager_;
        if (options_.checked || (largest < worth_specialising && eager_)) return form;

        form.disjoint = are_disjoint(arguments);
        if (facts_.cooperative) return form;
        const bool widens =
            options_.widen && facts_.widenable() && !group_given && !range.padded && widen(plan, form, arguments);
        if (!widens && eager_ && items_in(plan.grid.global, range.rank) == items) form.surplus = surplus::none;
        return form;
    }

    bool widen(launch_plan& plan, variant& form, const resolved_list& arguments) const {
        const device_state& device = provider.device;
        const range_spec& range = plan.range;
        const bool flat = is_flat(range, arguments);
        const std::size_t items = items_in(range.size, range.rank),
                          row = flat ? items : range.size.at(static_cast<std::size_t>(range.rank - 1));
        const int group = device.is_cpu ? 1 : gpu_group, width = device.is_cpu ? cpu_block : gpu_width;
        const auto tile = static_cast<std::size_t>(group) * static_cast<std::size_t>(width);
        // A GPU must still have several groups for each of its cores.
        const bool pays = device.is_cpu
                              ? items >= worth_specialising && row >= shortest_cpu_row
                              : items >= 2 * tile * device.described.cores && (row % tile == 0 || row >= 4 * tile) &&
                                    facts_.widest_by_range < wide_gpu_element;
        if (!(pays || (!eager_ && (flat || range.rank == 1))) ||
            static_cast<std::size_t>(group) > device.described.max_group_size ||
            items / row * ((row + tile - 1) / tile) > INT32_MAX)
            return false;
        form.widening = device.is_cpu ? widening::blocked : widening::strided;
        form.width = width;
        form.group = group;
        form.flat = flat;
        form.shifted = form.shifted && !flat;
        form.surplus = row % tile == 0 && eager_ ? surplus::none : surplus::skipped;
        plan.grid = {flat ? 1U : static_cast<cl_uint>(range.rank), {}, {static_cast<std::size_t>(group), 1, 1}};
        std::reverse_copy(range.size.begin(), range.size.begin() + range.rank, plan.grid.global.begin());
        plan.grid.global[0] = (row + tile - 1) / tile * static_cast<std::size_t>(group);
        return true;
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
        codegen::program text = codegen::generate(*kernel_, provider.device.target, form);
        std::size_t argument_bytes = 0;
        for (const codegen::binding& each : text.bindings)
            argument_bytes += std::max(each.from == bound_to::value ? each.type->size : 0, sizeof(cl_mem));
        require_room(argument_bytes, provider.device.argument_bytes, "arguments", where);
        auto made = std::make_unique<kernel_program>();
        const std::string options =
            standard_options(provider.device, options_.fast_math, options_.flags, where) + " -w";
        made->built = build(provider, {text.entry, {}, std::move(text.source), options, {}, true}, where);
        made->entry = std::move(text.entry);
        made->form = form;
        made->bindings = std::move(text.bindings);
        made->reports_faults =
            form.checked || std::ranges::count(made->bindings, bound_to::faults, &codegen::binding::from) != 0;
        made->sites = std::move(text.sites);
        made->open(provider.device, where);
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

    std::shared_ptr<const codegen::analysed_kernel> kernel_;
    const codegen::facts& facts_;
    build_options options_;
    bool eager_;
    std::mutex lock_;
    std::vector<std::unique_ptr<kernel_program>> programs_;
};

}  // namespace

std::shared_ptr<kernel_state> make_generated_kernel(provider_state& provider,
                                                    std::shared_ptr<const codegen::analysed_kernel> kernel,
                                                    build_options options, bool eager, location where) {
    return std::make_shared<generated_kernel>(provider, std::move(kernel), std::move(options), eager, where);
}

}  // namespace quoth::detail

quoth::detail::any_kernel quoth::provider::build(const detail::any_quotation& quoted, const build_options& options,
                                                 location where) const {
    return {state_, detail::make_generated_kernel(*state_, quoted.kernel(), options, true, where)};
}
