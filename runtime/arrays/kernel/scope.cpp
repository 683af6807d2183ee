#include "runtime/arrays/kernel/scope.hpp"

namespace quoth::detail::arrays {
namespace {

any_val unsigned_like(const any_val& x) { return cast(x, ir::integer_type(x.type()->size, false)); }

any_val quotient_of(const any_val& x, const any_val& multiplier, const any_val& shift) {
    const any_val n = unsigned_like(x);
    return cast((builtin_of(builtins::mul_hi_entry, n, unsigned_like(multiplier)) + n) >> shift, x.type());
}

/// An index of any integer type, from 0 to `highest`.
any_val gathered(const any_val& given, const any_val& highest, location where) {
    const std::size_t bytes = std::max(given.type()->size, highest.type()->size);
    const any_val x = cast(given, ir::integer_type(bytes, given.type()->is_signed)), top = cast(highest, x.type());
    const any_val within = least(x.type()->is_signed ? greatest(x, 0) : x, top);
    record_check({within == x, where}, "an index of take is outside the array");
    return cast(within, highest.type());
}

}  // namespace

scope::scope(const program& of, const ref* arguments, const _1D* range)
    : code(of),
      arguments_(arguments),
      range_(range),
      known_(static_cast<std::size_t>(of.terms.size())),
      expected_(known_.size()) {
    std::vector<int> users(known_.size());
    for (int index = 0; index < code.terms.size(); ++index)
        for (const int each : code.terms[index].inputs) ++users[static_cast<std::size_t>(each)];
    users_ = std::make_shared<const std::vector<int>>(std::move(users));
    expect(terms_of(code.row_stores));
    expect(terms_of(code.spread_stores));
    for (const pass& each : code.passes) expect(each.reductions);
}

void scope::expect(std::span<const int> roots) {
    code.terms.walk(roots, [&](int index) {
        if (expected_[static_cast<std::size_t>(index)]) return false;
        expected_[static_cast<std::size_t>(index)] = true;
        const term& t = code.terms[index];
        if (t.kind == term_kind::choose) expect({t.inputs.data(), 1});
        return t.kind != term_kind::choose;
    });
}

bool scope::can_compute_early(int index, variable_set with) const {
    const term& t = code.terms[index];
    return (t.variables & ~with) == 0 && (!t.may_fail || expected_[static_cast<std::size_t>(index)]);
}

scope scope::at(int variable, const any_val& x) const {
    scope inside = *this;
    inside.bound_ |= only(variable);
    const any_val counter = index(x);
    for (int i = 0; i < code.terms.size(); ++i) {
        const term& t = code.terms[i];
        if ((t.variables & only(variable)) != 0) inside.known_[static_cast<std::size_t>(i)].reset();
        if (t.kind == term_kind::variable && t.id == variable) inside.set(i, counter);
    }
    return inside;
}

void scope::hoist(std::span<const int> roots, int variable) {
    code.terms.walk(roots, [&](int index) {
        if (!can_compute_early(index, bound_ & ~only(variable))) return true;
        value(index);
        return false;
    });
}

any_val scope::value(int index) {
    const term& t = code.terms[index];
    if (!is_known(index)) set(index, t.type != nullptr ? compute(index) : compute_index(index));
    return {t.type != nullptr ? t.type : code.index, *known_[static_cast<std::size_t>(index)]};
}

any_val scope::compute_index(int index) {
    const term& t = code.terms[index];
    if (t.kind == term_kind::constant) return this->index(t.id);
    if (t.kind == term_kind::argument) return {code.index, arguments_[t.id]};
    const any_val a = value(t.inputs.at(0)), b = value(t.inputs.at(1));
    switch (t.kind) {
        case term_kind::sum: return a + b;
        case term_kind::difference: return a - b;
        case term_kind::multiple: return a * b;
        case term_kind::quotient:
            if (t.inputs.size() == 3) return quotient_of(a, b, value(t.inputs[2]));
            return this->index(operate(ir::op::divide, unsigned_like(a), unsigned_like(b)));
        case term_kind::clamped: return least(greatest(a, 0), b);
        case term_kind::wrapped: return either(a < b, a, a - b);
        case term_kind::folded: return least(a, b - a);
        default: return gathered(a, b, code.lines[static_cast<std::size_t>(index)]);
    }
}

any_element scope::element(int array, int address) {
    const any_array all(code.inputs[static_cast<std::size_t>(array)].type.type, arguments_[array]);
    return address < 0 ? all[*range_] : all[value(address)];
}

any_val scope::compute(int index) {
    const term& t = code.terms[index];
    if (t.kind == term_kind::apply) return apply(index);
    if (t.kind == term_kind::choose) return choose(t);
    if (t.kind == term_kind::reduce) return reduce(t);
    if (t.kind == term_kind::load) return element(t.id, t.inputs.empty() ? -1 : t.inputs[0]);
    std::vector<any_val> in;
    for (const int each : t.inputs) in.push_back(value(each));
    switch (t.kind) {
        case term_kind::argument: return {t.type, arguments_[t.id]};
        case term_kind::index: return cast(in[0], t.type);
        case term_kind::below: return unsigned_like(in[0]) < unsigned_like(in[1]);
        case term_kind::identity: return identity_of(t.what, t.type);
        case term_kind::lift: return state_of(t.what, t.type, in[0], in.size() > 1 ? &in[1] : nullptr);
        case term_kind::combine: return combined(t.what, in[0], in[1], order::ascending);
        case term_kind::finish: return result_of(t.what, in[0], in[1]);
        default: return zero_of(t.type);
    }
}

any_val scope::apply(int index) {
    const term& t = code.terms[index];
    const mapping& f = code.functions[static_cast<std::size_t>(t.id)];
    std::vector<any_val> in;
    for (const int each : t.inputs) in.push_back(value(each));
    return mapped_by(f, t.type, in, code.lines[static_cast<std::size_t>(index)]);
}

// What a side shares with anything else comes first, or a chain of choices would double at each link. So do its loads,
// which are then in flight together.
any_val scope::choose(const term& t) {
    const val<bool> which(value(t.inputs[0]).handle());
    if (t.speculates) {
        std::vector<bool> of_first(known_.size());
        code.terms.walk({&t.inputs[1], 1}, [&](int index) { return of_first[static_cast<std::size_t>(index)] = true; });
        for (const std::size_t side : {2U, 1U})
            code.terms.walk({&t.inputs[side], 1}, [&](int index) {
                const auto at = static_cast<std::size_t>(index);
                const bool of_both = side == 2 && of_first[at] && (code.terms[index].variables & ~bound_) == 0;
                const bool pays = (*users_)[at] > 1 || code.terms[index].kind == term_kind::load;
                if (of_both || (pays && can_compute_early(index, bound_))) value(index);
                return !is_known(index) && code.terms[index].kind != term_kind::reduce;
            });
    }
    const auto side = [&](std::size_t input) {
        return [this, &t, input] {
            scope guarded = *this;
            guarded.expect({&t.inputs[input], 1});
            return guarded.value(t.inputs[input]);
        };
    };
    return cond(which, side(1), side(2));
}

any_val scope::reduce(const term& t) {
    expect({t.inputs.data(), 1});
    hoist({t.inputs.data(), 1}, t.id);
    any_var total = identity_of(t.what, t.type);
    repeat(0, value(t.inputs[1]), 1, [&](const any_val& k) {
        const any_val next = at(t.id, k).value(t.inputs[0]);
        total = combined(t.what, total, next, order::ascending);
    });
    return total;
}

void scope::load_for(std::span<const store> stores) {
    code.terms.walk(terms_of(stores), [&](int index) {
        if (code.terms[index].kind == term_kind::load && can_compute_early(index, bound_)) value(index);
        return !is_known(index);
    });
}

void scope::prepare(std::span<const store> stores) {
    for (const int each : terms_of(stores))
        if (each >= 0) value(each);
}

void scope::write(std::span<const store> stores) {
    prepare(stores);
    for (const store& each : stores) {
        const any_val x = value(each.value);
        any_element(x.type(), element(each.array, each.address).handle().at(static_cast<std::size_t>(each.member))) = x;
    }
}

}  // namespace quoth::detail::arrays
