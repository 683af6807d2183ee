#include "runtime/arrays/kernel/passes.hpp"

namespace quoth::detail::arrays {

any_val pass_steps::begin(scope& row) const {
    for (std::size_t i = 0; i < loop.reductions.size(); ++i)
        row.hoist({reduction_at(i).inputs.data(), 1}, loop.variable);
    return row.value(loop.count);
}

states pass_steps::identities() const {
    states all;
    for (const int each : loop.reductions) all.push_back(identity_of(terms_[each].what, terms_[each].type));
    return all;
}

states pass_steps::of(scope& element) const {
    states all;
    for (const int each : loop.reductions) all.push_back(element.value(terms_[each].inputs[0]));
    return all;
}

states pass_steps::combine(const states& a, const states& b, order of_elements) const {
    states all;
    for (std::size_t i = 0; i < a.size(); ++i) all.push_back(combined(reduction_at(i).what, a[i], b[i], of_elements));
    return all;
}

states pass_steps::only_if(const val<bool>& which, const states& a) const {
    const states otherwise = identities();
    states all;
    for (std::size_t i = 0; i < a.size(); ++i) all.push_back(either(which, a[i], otherwise[i]));
    return all;
}

states pass_steps::fold(int count, callback<states(int)> element) const {
    std::vector<states> level;
    level.reserve(static_cast<std::size_t>(count));
    for (int k = 0; k < count; ++k) level.push_back(element(k));
    while (level.size() > 1) {
        std::vector<states> above;
        for (std::size_t k = 0; k < level.size(); k += 2)
            above.push_back(k + 1 < level.size() ? combine(level[k], level[k + 1]) : level[k]);
        level = std::move(above);
    }
    return level[0];
}

void pass_steps::end(scope& row, const states& totals) const {
    for (std::size_t i = 0; i < totals.size(); ++i) row.set(loop.reductions[i], totals[i]);
}

running_states::running_states(const pass_steps& steps) : steps_(steps) {
    for (const any_val& each : steps.identities()) all_.emplace_back(each);
}

void running_states::set(const states& next) {
    for (std::size_t i = 0; i < next.size(); ++i) all_[i] = next[i];
}

states sweep(scope& row, const pass_steps& steps, const any_val& first, int step, int batch) {
    const any_val count = steps.begin(row);
    const auto states_at = [&](const any_val& position) {
        scope element = row.at(steps.loop.variable, position);
        return steps.of(element);
    };
    running_states totals(steps);
    if (batch == 1) {
        repeat(first, count, step, [&](const any_val& k) { totals.absorb(states_at(k)); });
        return totals.get();
    }
    any_var next = row.index(first);
    const auto whole_batch = [&] {
        totals.absorb(steps.fold(batch, [&](int k) { return states_at(next + k * step); }));
        next += batch * step;
    };
    while_([&] { return next + (batch - 1) * step < count; }, whole_batch);
    if_(next < count, [&] {
        totals.absorb(steps.fold(batch - 1, [&](int k) {
            const any_val position = next + k * step;
            return k == 0 ? states_at(position)
                          : steps.only_if(position < count, states_at(least(position, count - 1)));
        }));
    });
    return totals.get();
}

kept_values::kept_values(const program& code, bool in_local_memory) : code_(code) {
    for (const pass& each : code.passes)
        for (const int index : covers(each.variable) ? each.keeps : std::vector<int>()) {
            const term& t = code.terms[index];
            if (!in_local_memory)
                arrays_.emplace(index, any_private_array(t.type, code.schedule.kept));
            else if (t.kind != term_kind::load)
                arrays_.emplace(index, any_local_array(t.type, code.schedule.kept));
        }
}

scope kept_values::restored(const scope& row, int variable, const any_val& position, const any_val& slot,
                            const pass* until) const {
    scope element = row.at(variable, position);
    for (const pass& earlier : code_.passes) {
        if (&earlier == until) break;
        for (const int index : earlier.keeps)
            if (earlier.variable == variable && arrays_.contains(index))
                element.set(index, any_val(arrays_.at(index)[slot]));
    }
    return element;
}

void kept_values::keep(scope& element, const pass& of, const any_val& slot) const {
    for (const int index : of.keeps)
        if (arrays_.contains(index)) arrays_.at(index)[slot] = element.value(index);
}

}  // namespace quoth::detail::arrays
