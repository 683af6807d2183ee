// What generated and loaded kernels have in common, on the way from arguments to one enqueue.
#pragma once

#include "runtime/launch/submission.hpp"
#include "runtime/program/build.hpp"

#include <quoth/codegen/detail/codegen.hpp>

#include <boost/container/small_vector.hpp>

#include <map>

namespace quoth::detail {

/// An argument, checked and in the device's terms.
struct resolved {
    const void* value = nullptr;  ///< Null for a number, which is in `bits`.
    std::uint64_t bits = 0;
    cl_mem memory = nullptr;         ///< Null for an empty array.
    const void* storage = nullptr;   ///< Equal for arrays that may overlap.
    std::size_t storage_offset = 0;  ///< Of `memory` in `storage`, in bytes.
    std::size_t offset = 0;          ///< In elements.
    std::size_t count = 0;
    const detail::shape* shape = nullptr;

    [[nodiscard]] const void* bytes() const { return value != nullptr ? value : &bits; }
};
using resolved_list = boost::container::small_vector<resolved, 12>;

/// One of a kernel's programs.
struct kernel_program {
    build_result built;
    std::string entry;
    codegen::variant form;
    std::vector<codegen::binding> bindings;
    std::vector<codegen::check_site> sites;
    bool reports_faults = false;
    std::size_t max_group = 0, local_bytes = 0, private_bytes = 0;
    std::array<std::size_t, 3> required_group{};  ///< In OpenCL's order.

    std::mutex lock;  ///< Held from the first argument that is set on `shared` to the enqueue.
    cl::Kernel shared;
    std::vector<std::optional<std::uint64_t>> numbers;  ///< Those that `shared` has, by slot.

    void open(const device_state& device, location where);
    /// Sets a number of at most 8 bytes, unless the kernel has it already: PoCL allocates for each that is set.
    cl_int set_number(cl_kernel on, cl_uint slot, std::size_t size, std::uint64_t bits);
};

/// The arguments of `clEnqueueNDRangeKernel`.
struct grid {
    cl_uint rank = 1;
    std::array<std::size_t, 3> global{}, local{}, offset{};
    bool shifted = false;
};

struct launch_plan {
    kernel_program* program = nullptr;  ///< Null if the range is empty.
    range_spec range;                   ///< With its group, once that is chosen.
    detail::grid grid;
    /// Whether the launch is more than one enqueue, so that its arguments are set anew for each run.
    bool needs_staging = false;
};

/// A choice that Quoth otherwise makes by itself. The default leaves it to Quoth.
struct launch_shape {
    std::array<std::size_t, 3> group{};  ///< Row-major. A widened launch's group is one row.
    int width = 0;
};

/// A kernel's last plan. It suits any launch on the same range whose arrays lie alike, whatever their buffers.
class plan_memo {
public:
    /// Sets `plan` if the last one suits.
    bool recall(const range_spec& range, const resolved_list& arguments, launch_plan& plan);
    void keep(const range_spec& range, const resolved_list& arguments, const launch_plan& plan);

private:
    struct placement {
        std::size_t count, offset, storage_offset;
        std::size_t first_sharer;  ///< The first argument with the same storage.
        detail::shape shape;
    };

    std::mutex lock_;
    range_spec range_;
    std::vector<placement> placements_;
    launch_plan plan_;
};

struct kernel_parameter {
    parameter_type type;
    std::string name;
    bool read = true, written = true;
    bool only_by_range = false;
    std::size_t alignment = 1;
    std::string position{};  ///< Empty for its index, counted from 1.
};

class kernel_state : public std::enable_shared_from_this<kernel_state> {
public:
    kernel_state(provider_state& on, std::string called) : provider(on), name(std::move(called)) {}
    kernel_state(const kernel_state&) = delete;
    kernel_state& operator=(const kernel_state&) = delete;
    virtual ~kernel_state() = default;

    provider_state& provider;
    const std::string name;
    std::vector<kernel_parameter> parameters;
    bool takes_lower_bounds = false;
    bool takes_stand_ins = false;
    std::atomic<kernel_program*> latest = nullptr;
    plan_memo last_plan;
    /// What a quotation's kernel is generated from. A loaded one has neither.
    std::shared_ptr<const codegen::analysed_kernel> analysed;
    build_options options;
    /// The kernels of its derivatives, guarded by the provider's `graph_lock`.
    std::map<std::string, std::shared_ptr<const void>> derived;

    /// Checks a launch, and chooses its program and its groups.
    virtual launch_plan plan(const range_spec& range, const resolved_list& arguments, location where) = 0;
    /// Sets the arguments of a launch that needs no staging.
    virtual void set_arguments(cl_kernel on, const launch_plan& plan, const resolved_list& arguments,
                               location where) const = 0;
    /// Sets the arguments and enqueues, with whatever commands go before and after.
    virtual void run_staged(submission& commands, const launch_plan& plan, const resolved_list& arguments) const = 0;

    /// The shapes that give the same results as Quoth's own choice for a range. It refuses a launch that has none.
    [[nodiscard]] virtual std::vector<launch_shape> shapes_for(const range_spec& range, location where) const;
    /// Has later plans for ranges of about this size take `shape`.
    virtual void prefer(const range_spec& /*range*/, const launch_shape& /*shape*/) {}

    /// `plan`, unless the last one suits.
    launch_plan recalled_plan(const range_spec& range, const resolved_list& arguments, location where);
    /// The whole launch, on the program's shared `cl_kernel`.
    void run(submission& commands, const launch_plan& plan, const resolved_list& arguments) const;
    void enqueue(submission& commands, cl_kernel kernel, const grid& items) const {
        commands.enqueue(name, "launching a kernel", [&](cl_command_queue queue, auto... events) {
            return clEnqueueNDRangeKernel(queue, kernel, items.rank, items.shifted ? items.offset.data() : nullptr,
                                          items.global.data(), items.local.data(), events...);
        });
    }

    [[noreturn]] void refuse(std::string_view what, location where, std::string_view remedy) const;
    [[noreturn]] void refuse(std::size_t argument, std::string_view what, location where,
                             std::string_view remedy) const;
};

/// What an `observer` is told.
struct observed_launch {
    const std::shared_ptr<provider_state>& owner;
    kernel_state& kernel;
    const range_spec &asked, &planned;
    std::span<const argument> given;
    const resolved_list& arguments;
    bool is_ordered;
    location where;
};

/// A whole launch, as `any_kernel` makes it.
event launch_kernel(const std::shared_ptr<provider_state>& owner, kernel_state& kernel, const range_spec& range,
                    std::span<const argument> given, const on* order, location where);

/// "512 x 256", for a range or a group.
inline std::string describe(const std::array<std::size_t, 3>& sizes, int rank) {
    return describe({sizes.data(), static_cast<std::size_t>(rank)});
}

/// Whether two arrays of a launch share any byte.
bool overlap(const resolved& a, std::size_t a_size, const resolved& b, std::size_t b_size);

/// Thrown to an algorithm whose kernel, once built, takes fewer items than it has planned for.
struct group_too_large {
    std::size_t most_items;
};

/// A kernel of `provider`, which must outlive it. Unless `eager`, it is an algorithm's: its general program is built
/// only when it is needed, and a plan may throw `group_too_large`.
std::shared_ptr<kernel_state> make_generated_kernel(provider_state& provider,
                                                    std::shared_ptr<const codegen::analysed_kernel> kernel,
                                                    build_options options, bool eager, location where);

}  // namespace quoth::detail
