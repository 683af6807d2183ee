// The seam between the typed templates and the recorder, which is compiled once.
#pragma once

#include <quoth/ir/detail/op.hpp>
#include <quoth/ir/detail/type.hpp>
#include <quoth/ir/error.hpp>

#include <initializer_list>
#include <span>
#include <type_traits>

namespace quoth::detail {

/// What a symbolic object holds: a value, a place, or both for an element. A part of a struct is the struct's `ref`
/// with an offset, so that members cost nothing until they are used.
struct ref {
    std::uint32_t trace = 0;
    ir::id value = ir::none;
    ir::id place = ir::none;
    std::uint32_t offset = 0;
    ir::id assigned = ir::none;  ///< For the result of `+=` and its kin, the value that was stored.

    [[nodiscard]] ref at(std::size_t bytes) const {
        return {trace, value, place, offset + static_cast<std::uint32_t>(bytes), assigned};
    }
};

/// A symbolic object or, if `host` is set, a host value.
struct operand {
    ir::type_ref type = nullptr;
    ref symbolic{};
    const void* host = nullptr;
};

/// A point in the trace.
struct mark {
    std::size_t position = 0;
};

/// A borrowed callable.
template <class Signature>
class callback;

template <class Result, class... Args>
class callback<Result(Args...)> {
public:
    template <class F>
        requires(!std::is_same_v<F, callback>)
    callback(const F& borrowed)
        : object_(&borrowed),
          call_([](const void* object, Args... args) -> Result { return (*static_cast<const F*>(object))(args...); }) {}

    Result operator()(Args... args) const { return call_(object_, args...); }

private:
    const void* object_;
    Result (*call_)(const void*, Args...);
};

mark here();

/// The value that `from` has now. Records nothing unless it is a variable.
ref snapshot(ref from, ir::type_ref type);
ref record_conversion(const operand& from, ir::type_ref to);
ref record_saturation(const operand& from, ir::type_ref to);
ref record_reinterpretation(const operand& from, ir::type_ref to);
ref record_unary(ir::op kind, const operand& from);
ref record_binary(ir::op kind, const operand& left, const operand& right, location where = {});
ref record_composition(ir::type_ref type, std::span<const operand> parts);
inline ref record_composition(ir::type_ref type, std::initializer_list<operand> parts) {
    return record_composition(type, std::span(parts.begin(), parts.size()));
}
/// `value`, under a name in the source that lasts as long as the process.
ref record_name(const char* name, const operand& value);
ref record_zero(ir::type_ref type);
/// The variant that holds `value` as its alternative `index`.
ref record_alternative(ir::type_ref variant, std::size_t index, const operand& value);
ref record_swizzle(const operand& from, std::initializer_list<int> lanes);
/// Part `index` of `whole`, with its value as of now and, if `whole` has one, its place.
ref record_subscript(const operand& whole, const operand& index, location where);

/// The place of `variable`, with its value as of now.
ref record_load(const operand& variable);
ref record_variable(const operand& first_value);
/// Starts as the host's `first_value`, or as zero if that is null.
ref record_variable(ir::type_ref type, const void* first_value = nullptr);
/// Stores `value`, converted, and returns the place with its new value.
ref record_store(const operand& target, const operand& value);

/// Memory that lasts until the trace ends.
void* allocate_for_trace(std::size_t bytes);

struct update {
    ref before;  ///< The old value.
    ref after;   ///< The place.
};
update record_update(ir::op kind, const operand& target, const operand& change, location where);

}  // namespace quoth::detail
