#include "runtime/arrays/kernel/program.hpp"

namespace quoth::detail::arrays {

int term_table::add(term made) {
    std::string key;
    append_bytes(key, made.kind, made.type, made.id, made.what, made.speculates, static_cast<int>(made.inputs.size()));
    for (const int each : made.inputs) append_bytes(key, each);
    for (const std::int64_t each : made.numbers) append_bytes(key, each);
    const auto [entry, is_new] = by_key_.try_emplace(key, size());
    if (!is_new) return entry->second;

    key_ += key;
    made.variables = made.kind == term_kind::variable ? only(made.id) : 0;
    for (const int each : made.inputs) {
        made.variables |= (*this)[each].variables;
        made.may_fail = made.may_fail || (*this)[each].may_fail;
    }
    if (made.kind == term_kind::reduce) made.variables &= ~only(made.id);
    all_.push_back(std::move(made));
    return entry->second;
}

void term_table::walk(std::span<const int> roots, callback<bool(int)> visit) const {
    std::vector<bool> seen(all_.size());
    std::vector<int> waiting(roots.rbegin(), roots.rend());
    while (!waiting.empty()) {
        const int next = waiting.back();
        waiting.pop_back();
        if (next < 0 || seen[static_cast<std::size_t>(next)]) continue;
        seen[static_cast<std::size_t>(next)] = true;
        if (visit(next)) waiting.insert(waiting.end(), (*this)[next].inputs.rbegin(), (*this)[next].inputs.rend());
    }
}

std::vector<int> terms_of(std::span<const store> stores) {
    std::vector<int> all;
    for (const store& each : stores) all.insert(all.end(), {each.value, each.address});
    return all;
}

// The passes follow from the terms and the stores.
std::string program::key() const {
    const arrays::schedule& s = schedule;
    std::string all = "arrays " + name;
    append_bytes(all, index, extents, s.by, s.across, s.alone, s.in_two_dimensions, s.team, s.group, s.subgroup,
                 s.batch, s.lanes, s.kept, s.kept_variable, inputs.size(), row_stores.size(), spread_stores.size(),
                 terms.size(), along_results, turned_loads.size());
    for (const int each : turned_loads) append_bytes(all, each);
    for (const kernel_input& each : inputs) append_bytes(all, each.from, each.type.type, each.type.rank);
    for (const std::vector<store>* stores : {&row_stores, &spread_stores})
        for (const store& each : *stores) append_bytes(all, each);
    return all + terms.key();
}

std::string program::functions_key() const {
    std::string all;
    for (const mapping& each : functions) append_identity(all, each);
    return all;
}

}  // namespace quoth::detail::arrays
