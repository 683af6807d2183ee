// What `gradient` and its kin do on the host.
#include "runtime/arrays/run/runner.hpp"
#include "runtime/derivative/recording.hpp"
#include "runtime/derivative/rules.hpp"

#include <quoth/arrays/detail/gradient.hpp>

#include <fmt/format.h>

namespace quoth::detail::derivative {
namespace {

tape* open_tape() {
    return this_threads_observer != nullptr ? &static_cast<recording*>(this_threads_observer)->tape : nullptr;
}

/// An argument as it was on entry.
struct origin {
    slot_ptr version;     ///< The argument's own, unless it is in memory.
    any_expression like;  ///< Its elements, if a gradient needs them for its tags.
    std::optional<any_strided> view{};
    bool covers = true;
};

origin enter(tape& onto, differentiated& argument, location where) {
    const observing hidden;
    const any_expression value = argument.memory ? arrays::graph_of(*argument.memory, where) : argument.value;
    origin made{std::make_shared<slot>(value->owner, value->type, value->shape, where),
                has_alternatives(value->type) ? value : nullptr};
    if (leaf_count(value->type) == 0 || value->size() == 0) return made;
    if (!argument.memory) {
        onto.attach(argument.value = twin_of(value, where), made.version);
        return made;
    }
    const any_strided& view = *argument.memory;
    if (!onto.version_of(*view.memory)) onto.set_version(*view.memory, new_version(view, where));
    made.version = version_for(onto, view, where);
    if (made.version->blocked) refuse(*made.version->blocked, failure::argument);
    made.view = moved_to(nullptr, view);
    made.covers = covers_its_memory(view);
    return made;
}

any_expression gradient_at(const origin& of, location where) {
    slot& version = *of.version;
    if (!of.view) return version.take_whole(of.like).value;
    const footing part(*of.view, of.covers);
    std::vector<any_expression> leaves;
    for (std::size_t i = 0; i < leaf_count(of.view->type); ++i) {
        if (!of.covers) {
            leaves.push_back(arrays::graph_of(part.in(version, i), where));
            continue;
        }
        // Another argument may have the same memory.
        const flow all = version.take_or_zeros(i);
        version.add(i, all);
        leaves.push_back(arrays::reshape(all.value, of.view->shape, where));
    }
    return from_leaves(of.view->type, std::move(leaves), of.like);
}

std::vector<any_expression> there_and_back(std::span<differentiated> arguments, callback<any_expression()> f,
                                           location where) {
    recording recorded;
    std::vector<origin> origins;
    for (differentiated& each : arguments) origins.push_back(enter(recorded.tape, each, where));
    std::vector<any_expression> results;
    {
        const observing shown(&recorded);
        results.push_back(f());
    }
    if (const slot_ptr result = recorded.tape.slot_of(results[0])) {
        if (result->blocked)
            refuse({result->blocked->what, result->blocked->where.line() != 0 ? result->blocked->where : where},
                   failure::trace);
        result->add(0, {combined(op::add, zeros(result->owner, ir::computed_type(result->type), {}, where),
                                 number_for(result->type, 1))});
        recorded.tape.go_back();
    }
    for (const origin& each : origins) results.push_back(gradient_at(each, where));
    return results;
}

}  // namespace

std::vector<any_expression> differentiate(std::span<differentiated> arguments, callback<any_expression()> f,
                                          location where) {
    if (open_tape() != nullptr)
        fail(failure::trace, "there is no derivative of a gradient that is taken on the host", where,
             "Take it outside the other, or in the rule of a custom_gradient. Inside a kernel, derivatives nest.");
    try {
        return there_and_back(arguments, f, where);
    } catch (const memory_error& e) {
        if (std::string_view(e.what()).find(" release") < std::string_view(e.what()).find('\n'))
            throw;  // A misuse, and no shortage.
        fail(failure::memory, "gradient has run out of memory for what its way back needs", where,
             fmt::format("Put stretches of the work in checkpoint, which runs them again instead. The cause:\n{}",
                         e.what()),
             e.code());
    }
}

any_expression constant(const any_expression& x, location where) {
    return open_tape() != nullptr && open_tape()->slot_of(x) ? twin_of(x, where) : x;
}

any_expression with_rule(const any_expression& y, std::span<const any_expression> xs, own_rule rule, location where) {
    tape* onto = open_tape();
    if (onto == nullptr) return y;
    any_expression result = twin_of(y, where);
    std::vector<slot_ptr> inputs;
    for (const any_expression& each : xs) inputs.push_back(leaf_count(each->type) != 0 ? onto->slot_of(each) : nullptr);
    if (const auto blocked = std::ranges::find_if(inputs, [](const slot_ptr& each) { return each && each->blocked; });
        blocked != inputs.end())
        return onto->attach(result, *blocked), result;
    if (std::ranges::count(inputs, nullptr) == std::ssize(inputs) || leaf_count(y->type) == 0) return result;
    onto->attach(result, onto->record(y->owner, y->type, y->shape, where, [=, apply = std::move(rule)](slot& own) {
        const std::vector<any_expression> found = apply(own.take_whole(y).value);
        for (std::size_t k = 0; k < inputs.size(); ++k) {
            if (!inputs[k]) continue;
            if (arrays::broadcast(found[k]->shape, inputs[k]->shape) != inputs[k]->shape)
                arrays::refuse(
                    "custom_gradient",
                    fmt::format("its rule gives an array of {} for argument {}, which is {}",
                                arrays::describe(found[k]->shape), k + 1, arrays::describe(inputs[k]->shape)),
                    where, "Return each gradient in the shape of its argument.");
            inputs[k]->add_whole({broadcast_to(found[k], inputs[k]->shape), voids::unselected});
        }
    }));
    return result;
}

void run_checkpoint(callback<void()> f) {
    tape* onto = open_tape();
    if (onto == nullptr) return f();
    onto->enter_checkpoint();
    try {
        f();
    } catch (...) {
        onto->leave_checkpoint();
        throw;
    }
    onto->leave_checkpoint();
}

}  // namespace quoth::detail::derivative
