#include "dsl/recorder.hpp"

#include <quoth/dsl/atomics.hpp>

namespace quoth::detail {
namespace {

using ir::atomic_op;
using ir::id;
using ir::op;

id shared_place(recorder& into, const operand& target) {
    const id place = into.place(target);
    if (into.built.space_of(place) == ir::space::private_)
        into.refuse("an atomic is applied to a variable or a private array, which no other item can see",
                    "Use plain arithmetic, or an element of a global or local array.");
    return place;
}

id add_atomic(recorder& into, atomic_op what, std::vector<id> operands, std::memory_order order, location where) {
    const ir::type_ref result = what == atomic_op::store ? nullptr : into.type_of(operands[0]);
    return into.add({.kind = op::atomic,
                     .detail = ir::detail_of(what),
                     .type = result,
                     .attribute = ir::attribute::order(order),
                     .where = where,
                     .operands = std::move(operands)});
}

}  // namespace

ref record_atomic(atomic_op what, const operand& target, std::initializer_list<operand> operands,
                  std::memory_order order, location where) {
    recorder& into = recorder::active(where);
    const bool acquires = order == std::memory_order_acquire || order == std::memory_order_consume;
    if (order == std::memory_order_acq_rel ||
        (what == atomic_op::store ? acquires : order == std::memory_order_release))
        into.refuse("this memory order does not apply to this atomic",
                    "A load is relaxed, acquire or seq_cst; a store is relaxed, release or seq_cst.");
    std::vector<id> values{shared_place(into, target)};
    for (const operand& each : operands) values.push_back(into.read(each));
    return into.value(add_atomic(into, what, std::move(values), order, where));
}

// Values are compared by their bits, or a NaN would never match itself.
ref record_atomic_update(const operand& target, callback<ref(ref)> change, location where) {
    recorder& into = recorder::active(where);
    const id place = shared_place(into, target);
    const ir::type_ref bits = ir::integer_type(target.type->size, false);
    const id seen = into.variable(add_atomic(into, atomic_op::load, {place}, std::memory_order_relaxed, where));
    ir::block attempt = into.enclose([&] {
        const id expected = into.load(seen);
        const id desired = into.read(change(into.value(expected)));
        const id found =
            add_atomic(into, atomic_op::compare_exchange, {place, expected, desired}, std::memory_order_relaxed, where);
        into.store(seen, found);
        const id got = into.reinterpret(found, bits);
        return into.binary(op::not_equal, got, into.reinterpret(expected, bits));
    });
    into.add_nesting({.kind = op::while_loop, .where = where, .blocks = {std::move(attempt), {}}});
    return into.value(into.load(seen));
}

void record_fence(std::memory_order order, location where) {
    recorder& into = recorder::active(where);
    if (order != std::memory_order_relaxed) into.add({.kind = op::fence, .attribute = ir::attribute::order(order)});
}

}  // namespace quoth::detail
