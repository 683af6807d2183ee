#pragma once

#include <quoth/codegen/detail/codegen.hpp>
#include <quoth/ir/detail/builder.hpp>

#include <bit>
#include <map>

namespace quoth::detail::codegen {

/// Something that a function needs besides its own parameters. The host supplies the kernel's; a caller, a callee's.
struct input {
    /// A function's parameters come in this order.
    enum class kind : std::uint8_t { array, offset, extent, lbound, range_size, range_offset, global_id, inside };
    int memory = ir::none;
    kind what = kind::array;
    int dimension = 0;

    auto operator<=>(const input&) const = default;
};

/// This item's place in the range, as the kernel's frame has worked it out.
struct item_ids {
    std::array<ir::id, 3> global{ir::none, ir::none, ir::none};
    ir::id inside = ir::none;
};

/// Answers the queries of one function, and gathers the inputs that this takes.
class function_inputs {
public:
    function_inputs(ir::builder& out, const analysed_kernel& kernel, const target& device, const variant& form,
                    bool is_kernel)
        : out_(out), kernel_(kernel), device_(device), form_(form), is_kernel_(is_kernel) {}

    /// Set by the frame, in the kernel only.
    item_ids ids;

    ir::id get(input wanted);
    /// Notes that the function touches `memory`, which it may have to be handed.
    void touch(int memory);
    ir::id answer(ir::query what, int dimension);
    ir::id answer(ir::array_query what, int memory, int dimension);

    /// The type of sizes and bounds.
    [[nodiscard]] ir::type_ref size_type() const { return form_.wide ? ir::long_type() : ir::int_type(); }
    [[nodiscard]] ir::type_ref id_type(int dimension) const;
    [[nodiscard]] bool asks_inside() const { return kernel_.facts.asks_inside; }
    /// Whether the largest `a[r]` has a size that is no power of two.
    [[nodiscard]] bool has_odd_elements() const { return std::popcount(kernel_.facts.widest_by_range) > 1; }
    /// The dimensions of the launch, which are fewer than the range's if it is flat.
    [[nodiscard]] int rank() const { return form_.flat ? 1 : kernel_.tree.rank; }
    /// A call such as `get_global_id`, for a row-major dimension.
    ir::id work_item(const char* function, int dimension);
    /// "i", "row", "cols" and so on, between a prefix and a suffix; `lone` if there is one dimension.
    [[nodiscard]] static std::string axis_name(int rank, int dimension, std::string_view prefix,
                                               std::string_view suffix, std::string_view lone);

    /// The leaves that stand for the inputs, in a fixed order.
    [[nodiscard]] const std::map<input, ir::id>& needed() const { return needed_; }
    [[nodiscard]] std::string name_of(input of) const;
    /// The definitions that go before the function's body.
    [[nodiscard]] const std::vector<ir::id>& prologue() const { return prologue_; }

private:
    ir::id parameter(input wanted);
    ir::id extent(int memory, int dimension);
    ir::id compute(ir::query what, int dimension);
    ir::id in_prologue(const ir::block& made);

    ir::builder& out_;
    const analysed_kernel& kernel_;
    const target& device_;
    const variant& form_;
    bool is_kernel_;
    std::map<input, ir::id> needed_;
    std::map<std::pair<ir::query, int>, ir::id> answers_;
    std::vector<ir::id> prologue_;
};

}  // namespace quoth::detail::codegen
