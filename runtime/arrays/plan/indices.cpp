#include "runtime/arrays/plan/indices.hpp"

namespace quoth::detail::arrays {
namespace {

affine once(int index) { return {0, {{index, 1}}}; }

}  // namespace

void affine::add(const affine& other, std::int64_t times) {
    offset += other.offset * times;
    for (const auto& [index, factor] : other.factors) {
        factors[index] += factor * times;
        if (factors[index] == 0) factors.erase(index);
    }
}

affine index_algebra::variable(int id, std::int64_t extent) {
    return extent == 1 ? affine{} : once(terms_.add({.kind = term_kind::variable, .id = id}));
}

affine index_algebra::bounded(term_kind how, const affine& x, std::int64_t size) {
    if (!x.factors.empty()) return once(terms_.add({.kind = how, .inputs = {term_of(x)}, .numbers = {size}}));
    if (how == term_kind::clamped) return {std::clamp<std::int64_t>(x.offset, 0, size)};
    return {how == term_kind::wrapped ? x.offset % size : std::min(x.offset, size - x.offset)};
}

affine index_algebra::digit(int of, std::int64_t divisor, std::int64_t modulus, std::int64_t total) {
    if (modulus == 1) return {};
    if (modulus == total) return affine_of(of);
    if (const affine whole = affine_of(of); whole.factors.empty()) return {whole.offset / divisor % modulus};
    return once(terms_.add({.kind = term_kind::digit, .inputs = {of}, .numbers = {divisor, modulus, total}}));
}

index_list index_algebra::unflatten(const affine& flat, const dims& shape) {
    const int whole = term_of(flat);
    const dims divisors = dense_strides(shape);
    index_list all;
    for (std::size_t d = 0; d < shape.size(); ++d) all.push_back(digit(whole, divisors[d], shape[d], shape.product()));
    return all;
}

bool index_algebra::join_two_digits(affine& x) {
    const auto before = x.factors;
    for (const auto& [low, factor] : before)
        for (const auto& [high, high_factor] : before) {
            const term &a = terms_[low], &b = terms_[high];
            if (a.kind != term_kind::digit || b.kind != term_kind::digit || a.inputs != b.inputs) continue;
            const std::int64_t divisor = a.numbers[0], modulus = a.numbers[1], total = a.numbers[2];
            if (b.numbers[0] != divisor * modulus || b.numbers[2] != total || high_factor != factor * modulus) continue;
            const affine both = digit(a.inputs[0], divisor, modulus * b.numbers[1], total);
            x.factors.erase(low);
            x.factors.erase(high);
            x.add(both, factor);
            return true;
        }
    return false;
}

affine index_algebra::address(const index_list& at, const dims& strides, std::int64_t first) {
    affine total{first};
    for (std::size_t d = 0; d < at.size(); ++d) total.add(at[d], strides[d]);
    while (join_two_digits(total)) {
    }
    return total;
}

int index_algebra::term_of(const affine& x) {
    if (x.offset == 0 && x.factors.size() == 1 && x.factors.begin()->second == 1) return x.factors.begin()->first;
    term made{.kind = term_kind::affine};
    for (const auto& [index, factor] : x.factors) {
        made.inputs.push_back(index);
        made.numbers.push_back(factor);
    }
    made.numbers.push_back(x.offset);
    return terms_.add(std::move(made));
}

affine index_algebra::affine_of(int index) const {
    const term& t = terms_[index];
    if (t.kind != term_kind::affine) return once(index);
    affine x{t.numbers.back()};
    for (std::size_t i = 0; i < t.inputs.size(); ++i) x.factors[t.inputs[i]] = t.numbers[i];
    return x;
}

variable_set index_algebra::variables_of(const index_list& at) const {
    variable_set all = 0;
    for (const affine& each : at)
        for (const auto& [index, factor] : each.factors) all |= terms_[index].variables;
    return all;
}

std::int64_t stride_along(const term_table& terms, int index, int variable) {
    const term& t = terms[index];
    if ((t.variables & only(variable)) == 0) return 0;
    if (t.kind == term_kind::variable) return 1;
    if (t.kind == term_kind::gathered) return 1 << 10;
    if (t.kind == term_kind::digit && t.numbers[0] != 1) return 0;
    if (t.kind != term_kind::affine) return stride_along(terms, t.inputs[0], variable);
    std::int64_t total = 0;
    for (std::size_t i = 0; i < t.inputs.size(); ++i)
        total += t.numbers[i] * stride_along(terms, t.inputs[i], variable);
    return std::abs(total);
}

}  // namespace quoth::detail::arrays
