#pragma once

#include "dsl/call_log.hpp"
#include "dsl/handle_log.hpp"

#include <quoth/dsl/detail/recording.hpp>
#include <quoth/ir/detail/builder.hpp>

#include <exception>
#include <memory_resource>
#include <string>
#include <unordered_map>

namespace quoth::detail {

inline constexpr std::size_t max_operations = std::size_t{1} << 20;
/// Drivers refuse brackets nested 257 deep; the rest is left for expressions.
inline constexpr std::size_t max_nesting = 200;

/// Builds the tree of the quotation that this thread is tracing, and knows which of its values are in scope.
class recorder : public ir::builder {
public:
    /// Becomes this thread's recorder until it is destroyed. One that was active waits, for a `quote` inside another.
    explicit recorder(location where);
    recorder(const recorder&) = delete;
    recorder& operator=(const recorder&) = delete;
    ~recorder();

    /// This thread's recorder, or null.
    static recorder* find();
    /// This thread's recorder, ready for another operation at `where`.
    static recorder& active(location where = {});

    [[noreturn]] void refuse(std::string_view what, std::string_view remedy) const;
    /// Notes a mistake that was seen where nothing may be thrown. The next operation throws it.
    void defer(std::string what, location where, std::string remedy);
    void defer_changed_handle();
    /// Prints what is probably a mistake, once for each line of the user's.
    static void warn(std::string_view what, location where, std::string_view remedy);

    [[nodiscard]] std::uint32_t serial() const { return serial_; }
    /// The last line of the user's that an operation has given.
    [[nodiscard]] location latest() const { return latest_; }
    [[nodiscard]] ref value(ir::id node) const { return {serial_, node}; }
    [[nodiscard]] ref element_of(ir::id place, ir::id node) const { return {serial_, node, place}; }
    using builder::element;

    ir::id read(const operand& from);
    ir::id read(const operand& from, ir::type_ref as);
    /// A whole value, such as any `record_` function returns.
    ir::id read(ref whole);
    ir::id place(const operand& of);
    int memory_of(ref array);

    /// `nest`, for a body that runs the user's code: its values go out of scope, and it may throw.
    template <class Fill>
    ir::block enclose(const Fill& fill) {
        const std::size_t outer = enter();
        try {
            ir::id result = ir::none;
            if constexpr (std::is_void_v<decltype(fill())>)
                fill();
            else
                result = fill();
            return leave(result);
        } catch (...) {
            abandon(outer);
            throw;
        }
    }
    /// Opens a block, and returns the depth outside it.
    std::size_t enter();
    ir::block leave(ir::id result = ir::none);
    /// Closes the blocks that an exception has left. If the user catches it, the trace is refused.
    void abandon(std::size_t outer);
    /// Removes the nodes from `first` on from the current block, to be put under a guard.
    std::vector<ir::id> take_from(std::size_t first);
    /// Adds or grows a node with blocks, unless they nest too deeply.
    ir::id add_nesting(ir::node made);
    void check_nesting(ir::id holder, const ir::block& inner);

    /// The function being traced: the kernel, or a device function.
    struct frame {
        const void* identity = nullptr;
        ir::type_ref result = nullptr;
        ir::id first_node = 0;
        int loops = 0;
    };
    std::vector<frame> frames{{}};
    std::unordered_map<std::string, std::size_t> functions_by_fingerprint;
    call_log calls;
    handle_log handles;
    /// What goes under a guard with a node, although it is no operand: with a load through the result of an assignment,
    /// the value that was assigned; with what an optional or a variant holds, the check that it does.
    std::unordered_map<ir::id, ir::id> companions;
    /// Holds what must last as long as the trace, and needs no destructor.
    std::pmr::monotonic_buffer_resource arena;

    /// Forgets the nodes from `first` on, which nothing refers to.
    void roll_back(ir::id first);

private:
    struct node_state {
        bool out_of_scope = false;
        std::uint8_t height = 0;
    };
    node_state& state(ir::id node);
    void check_scope(ref at, ir::id node);
    ir::id part(ir::id whole, std::uint32_t offset, ir::type_ref wanted);

    recorder* waiting_;
    std::uint32_t serial_;
    location latest_;
    std::vector<node_state> states_;
    std::size_t rolled_back_ = 0;
    struct mistake {
        std::string what;
        location where;
        std::string remedy;
    };
    std::optional<mistake> deferred_;
};

/// `value`, converted as C++ converts it, complex numbers, tuples, optionals and variants included.
ir::id convert_any(recorder& into, ir::id value, ir::type_ref to);
/// `left / right`, of one complex type.
ir::id complex_quotient(recorder& into, ir::id left, ir::id right);
/// Arithmetic on complex numbers, and comparison of them and of other aggregates.
ir::id aggregate_binary(recorder& into, ir::op kind, ir::id left, ir::id right);

}  // namespace quoth::detail
