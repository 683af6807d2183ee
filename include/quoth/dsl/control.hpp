#pragma once

#include <quoth/dsl/conditions.hpp>
#include <quoth/dsl/range.hpp>

namespace quoth {
namespace detail {

ref record_branch(const condition& test, callback<void()> body);
void record_else_if(ref branch, const condition& test, callback<void()> body);
void record_else(ref branch, callback<void()> body);
void record_while(callback<ref()> test, callback<void()> body, location where);
void record_jump(ir::op kind, location where);
void record_return(const operand& value, location where);
void record_empty_return(location where);

template <class Body>
void run_body(Body& body) {
    static_assert(std::is_void_v<std::invoke_result_t<Body&>>,
                  "the body of if_ or while_ returns nothing: assign to a var, or write cond or return_");
    body();
}

/// A loop's bounds, read once, in the type that it counts in.
struct loop_bounds {
    ref first, last, step;
    location where;
    std::uint64_t unroll = ir::unroll_by_driver;
};
loop_bounds record_bounds(const operand& first, const operand& last, const operand& step, ir::type_ref type,
                          location where);

/// One recording of a loop's body, which the native `for` runs exactly once.
class loop_pass {
public:
    loop_pass(const loop_bounds& bounds, ir::type_ref type);
    loop_pass(const loop_pass&) = delete;
    loop_pass& operator=(const loop_pass&) = delete;
    ~loop_pass();

    void operator++();
    bool operator!=(std::nullptr_t) const { return !finished_; }

protected:
    [[nodiscard]] ref counter() const { return counter_; }

private:
    loop_bounds bounds_;
    ref counter_;
    std::size_t depth_ = 0;
    int exceptions_;
    bool finished_ = false;
};

template <class T>
struct typed_loop_pass : loop_pass {
    explicit typed_loop_pass(const loop_bounds& bounds) : loop_pass(bounds, type_of<T>()) {}
    val<T> operator*() const { return val<T>(counter()); }
};

}  // namespace detail

/// What `if_` returns, to chain further arms to.
class if_chain {
public:
    /// @private
    explicit if_chain(detail::ref branch) : branch_(branch) {}

    /// Runs `body` if no earlier arm ran and `test` holds. `test` is evaluated only then.
    template <std::invocable Body>
    if_chain else_if(detail::condition test, Body&& body) && {
        detail::record_else_if(branch_, test, [&] { detail::run_body(body); });
        return *this;
    }
    /// Runs `body` if no earlier arm ran.
    template <std::invocable Body>
    void else_(Body&& body) && {
        detail::record_else(branch_, [&] { detail::run_body(body); });
    }

private:
    detail::ref branch_;
};

/// Runs `body` on the device if `test` holds: `if_(c, [&] { ... }).else_if(d, [&] { ... }).else_([&] { ... });`.
template <std::invocable Body>
if_chain if_(detail::condition test, Body&& body) {
    return if_chain(detail::record_branch(test, [&] { detail::run_body(body); }));
}

/// Repeats `body` on the device while `test()` holds.
template <class Test, std::invocable Body>
void while_(Test&& test, Body&& body, detail::location where = detail::location::current()) {
    if constexpr (std::is_invocable_v<Test&>)
        detail::record_while([&] { return detail::truth_of(test()); }, [&] { detail::run_body(body); }, where);
    else
        static_assert(detail::never<Test>, "while_ evaluates its condition each time round: pass it as a lambda");
}

/// What `loop` returns, for a range-based `for`.
template <class T>
class loop_range {
public:
    /// @private
    explicit loop_range(const detail::loop_bounds& bounds) : bounds_(bounds) {}

    /// The same loop, which the driver is asked to unroll `times` times.
    [[nodiscard]] loop_range unroll(detail::whole_number times) const {
        loop_range changed = *this;
        changed.bounds_.unroll = times.checked("the factor of unroll");
        return changed;
    }
    /// The same loop, which the driver is asked to unroll completely.
    [[nodiscard]] loop_range unroll() const {
        loop_range changed = *this;
        changed.bounds_.unroll = detail::ir::unroll_fully;
        return changed;
    }

    /// @private
    [[nodiscard]] detail::typed_loop_pass<T> begin() const { return detail::typed_loop_pass<T>(bounds_); }
    /// @private
    [[nodiscard]] std::nullptr_t end() const { return nullptr; }

private:
    detail::loop_bounds bounds_;
};

/// A loop on the device, from `first` up to `last` or, with a negative step, down to it; `last` is left out. The bounds
/// are read once, and the variable has their common type: `for (auto k : loop(0, n, 2)) { ... }`.
template <value_like First, value_like Last, value_like Step = int>
auto loop(const First& first, const Last& last, const Step& step = 1,
          detail::location where = detail::location::current()) {
    using namespace detail;
    if constexpr (integer_like<value_t<First>> && integer_like<value_t<Last>> && integer_like<value_t<Step>>) {
        using counted = common_t<value_t<First>, value_t<Last>>;
        return loop_range<counted>(
            record_bounds(operand_of(first), operand_of(last), operand_of(step), type_of<counted>(), where));
    } else {
        static_assert(never<First>, "the bounds and the step of a loop are integers: count, and scale the counter");
    }
}

/// A loop on the device from 0 to `count - 1`.
template <value_like Count>
auto loop(const Count& count, detail::location where = detail::location::current()) {
    return quoth::loop(value_t<Count>{}, count, 1, where);
}

/// Leaves the innermost `loop` or `while_`.
inline void break_(detail::location where = detail::location::current()) {
    detail::record_jump(detail::ir::op::break_, where);
}

/// Goes on with the next round of the innermost `loop` or `while_`.
inline void continue_(detail::location where = detail::location::current()) {
    detail::record_jump(detail::ir::op::continue_, where);
}

/// Ends the work-item or, in a `device_function` that returns nothing, the call.
inline void return_(detail::location where = detail::location::current()) {
    detail::record_jump(detail::ir::op::return_, where);
}

/// Returns `value` early from a `device_function`.
template <value_like X>
void return_(const X& value, detail::location where = detail::location::current()) {
    detail::record_return(detail::operand_of(value), where);
}

/// Returns early from a `device_function` whose result is an optional, with no value in that.
inline void return_(std::nullopt_t, detail::location where = detail::location::current()) {
    detail::record_empty_return(where);
}

}  // namespace quoth
