// A function of elements goes back through its derivative in the language, so it fuses as the function did.
#include "dsl/derivative/dead_code.hpp"
#include "dsl/derivative/function.hpp"
#include "runtime/arrays/kernel/arithmetic.hpp"
#include "runtime/derivative/rules.hpp"

#include <cstring>

namespace quoth::detail::derivative {
namespace {

/// All that the derivative of a mapping depends on. Its arguments are the leaves of the result's adjoint, and then the
/// mapping's inputs.
struct mapping_form {
    arrays::mapping f;
    ir::type_ref result;
    std::size_t seeds;
    std::vector<parameter_type> arguments;
    location where;
};

/// What one leaf of one input gets.
struct pullback {
    std::size_t input, leaf;
    std::vector<std::size_t> used{};
    /// For an adjoint without voids, and with. They are null if the one argument that is used passes as it is.
    std::array<std::shared_ptr<const recorded_function>, 2> functions{};
};

struct pullbacks {
    std::optional<obstacle> refusal;
    std::vector<pullback> all;
};

class pullback_tracer {
public:
    pullback_tracer(const mapping_form& form, std::size_t input, std::size_t leaf) : form_(form), made{input, leaf} {
        while (made.used.size() < form.arguments.size()) made.used.push_back(made.used.size());
        trace(false);
        made.used = reached_;
        if (refusal || is_zero || is_identity_) return;
        made.functions = {trace(false), trace(true)};
    }

private:
    const mapping_form& form_;
    std::vector<std::size_t> reached_;
    bool is_identity_ = false;

public:
    pullback made;
    std::optional<obstacle> refusal;
    bool is_zero = false;

private:
    std::shared_ptr<const recorded_function> trace(bool has_voids) {
        std::vector<parameter_type> parameters;
        parameters.reserve(made.used.size());
        for (const std::size_t each : made.used) parameters.push_back(form_.arguments[each]);
        const ir::type_ref type = leaves_in(form_.arguments[form_.seeds + made.input].type)[made.leaf].type;
        const auto body = [&](const ref* given) {
            recorder& into = recorder::active();
            ids arguments;
            for (std::size_t i = 0; i < form_.arguments.size(); ++i)
                arguments.push_back(std::ranges::count(made.used, i) != 0 ? into.read(*given++)
                                                                          : into.zero(form_.arguments[i].type));
            const id found = pull_back(into, arguments, has_voids);
            is_zero = found == ir::none;
            return into.value(is_zero ? into.zero(type) : found);
        };
        return std::make_shared<const recorded_function>(parameters, type, body, form_.where);
    }

    id pull_back(recorder& into, const ids& arguments, bool has_voids) {
        const id x = arguments[form_.seeds + made.input];
        traced_call call(into, {x}, [&](const ref* stand_in) {
            std::vector<any_val> in;
            for (const id each : std::span(arguments).subspan(form_.seeds))
                in.emplace_back(into.type_of(each), each == x ? *stand_in : into.value(each));
            return into.read(arrays::mapped_by(form_.f, form_.result, in, {}).as_operand());
        });
        const ids seeds(arguments.begin(), arguments.begin() + static_cast<std::ptrdiff_t>(form_.seeds));
        const traced_call::outcome found =
            call.backwards(changes_of(seeds, has_voids || seeds.size() > 1), {true}, true);
        refusal = found.refusal;
        const id result = refusal ? ir::none : found.leaves[0][made.leaf];
        if (result == ir::none) return result;
        ir::block all{into.current()};
        drop_dead_code(into.built, all, {result});
        into.current() = all.nodes;
        reached_.clear();
        for (std::size_t i = 0; i < arguments.size(); ++i)
            if (form_.arguments[i].kind != parameter_kind::value || std::ranges::count(all.nodes, arguments[i]) != 0)
                reached_.push_back(i);
        is_identity_ = std::ranges::count(seeds, result) != 0;
        return result;
    }
};

mapping_form form_of(const arrays::node& added) {
    mapping_form form{std::get<arrays::mapping>(added.is), added.type, leaf_count(added.type), {}, added.where};
    for (const leaf& each : leaves_in(added.type)) form.arguments.push_back({parameter_kind::value, each.type});
    for (const any_expression& each : added.inputs) {
        const auto* held = std::get_if<arrays::stored>(&each->is);
        if (held != nullptr && held->as_whole)
            form.arguments.push_back({parameter_kind::array, each->type, held->as_whole->rank, true});
        else
            form.arguments.push_back({parameter_kind::value, each->type});
    }
    return form;
}

std::shared_ptr<const pullbacks> pullbacks_of(const tape& onto, const arrays::node& added) {
    const mapping_form form = form_of(added);
    std::string key = "pullbacks ";
    arrays::append_identity(key, form.f);
    arrays::append_bytes(key, form.result);
    for (const parameter_type& each : form.arguments) arrays::append_bytes(key, each.type, each.rank);
    for (const any_expression& each : added.inputs) key += onto.slot_of(each) ? 'y' : 'n';
    if (auto known = added.owner->array_plans.find(key)) return std::static_pointer_cast<const pullbacks>(known);
    auto made = std::make_shared<pullbacks>();
    for (std::size_t k = 0; k < added.inputs.size(); ++k)
        for (std::size_t i = 0; onto.slot_of(added.inputs[k]) && i < leaf_count(added.inputs[k]->type); ++i) {
            pullback_tracer traced(form, k, i);
            if (traced.refusal) made->refusal = traced.refusal;
            if (!traced.is_zero) made->all.push_back(std::move(traced.made));
        }
    added.owner->array_plans.insert(std::move(key), made);
    return made;
}

bool is_square(const arrays::node& added) {
    if (std::get<arrays::mapping>(added.is).is != arrays::mapping::form::power) return false;
    const auto* exponent = std::get_if<arrays::host_number>(&added.inputs[1]->is);
    return exponent != nullptr && exponent->bytes == std::get<arrays::host_number>(number_for(added.type, 2)->is).bytes;
}

voids voids_from(const arrays::mapping& f) {
    using form = arrays::mapping::form;
    return f.is == form::choice || f.is == form::recorded ? voids::unselected
           : f.is == form::fixed                          ? voids::some
                                                          : voids::none;
}

}  // namespace

slot_ptr record_mapping(tape& onto, const arrays::node& added) {
    if (added.type->is_boolean() || !added.owner) return nullptr;
    if (is_square(added)) return onto.slot_of(combined(op::multiply, added.inputs[0], added.inputs[0]));
    const std::shared_ptr<const pullbacks> found = pullbacks_of(onto, added);
    if (found->refusal) return std::make_shared<slot>(obstacle{found->refusal->what, added.where}, added.type);
    if (found->all.empty()) return nullptr;

    const std::size_t seeds = leaf_count(added.type);
    std::vector<any_expression> kept(seeds + added.inputs.size());
    std::vector<slot_ptr> inputs;
    for (const any_expression& each : added.inputs) inputs.push_back(onto.slot_of(each));
    for (const pullback& each : found->all)
        for (const std::size_t used : each.used)
            if (used >= seeds && !kept[used]) kept[used] = onto.keep(added.inputs[used - seeds]);
    const voids own = voids_from(std::get<arrays::mapping>(added.is));
    return onto.record(added.owner, added.type, added.shape, added.where, [=](slot& result) mutable {
        voids has = voids::none;
        for (std::size_t i = 0; i < seeds; ++i) {
            flow g = result.take_or_zeros(i);
            kept[i] = std::move(g.value);
            has = std::max(has, g.has);
        }
        for (const pullback& each : found->all) {
            std::vector<any_expression> arguments;
            arguments.reserve(each.used.size());
            for (const std::size_t used : each.used) arguments.push_back(kept[used]);
            slot& input = *inputs[each.input];
            const auto& f = each.functions.at(has == voids::none ? 0 : 1);
            any_expression g =
                f ? derived_mapping(f, leaves_in(input.type)[each.leaf].type, std::move(arguments)) : arguments[0];
            input.add(each.leaf, {summed_to(std::move(g), input.shape), std::max(has, own)});
        }
    });
}

}  // namespace quoth::detail::derivative
