#include "runtime/arrays/plan/spelling.hpp"

#include <bit>
#include <numeric>
#include <set>

namespace quoth::detail::arrays {
namespace {

using source = kernel_input::source;

/// In a kernel that is shaped by its sizes, a stride or a distance up to this is a constant.
constexpr std::int64_t largest_fixed_number = 128;

bool needs_64_bits(const formula& found) {
    const auto is_large = [](std::int64_t n) { return std::abs(n) >= narrow_limit; };
    bool large = found.rounds_of(found.parallel | only(spread)) >= narrow_limit;
    for (const formula::loop_variable& each : found.variables) large = large || is_large(each.extent);
    for (const snapshot::entry& each : found.graph.entries)
        large = large || std::ranges::any_of(each.get().shape, is_large);
    for (const any_strided* each : found.graph.arrays)
        large = large || is_large(static_cast<std::int64_t>(each->memory->bytes / each->element->size));
    for (const int each : found.results) large = large || is_large(found.graph[each].get().size());
    found.terms.walk(found.roots(), [&](int index) {
        return !(large = large || std::ranges::any_of(found.terms[index].numbers, is_large));
    });
    return large;
}

class speller {
public:
    speller(const formula& found, const spelling_options& options)
        : found_(found), options_(options), spelled_(static_cast<std::size_t>(found.terms.size()), -1) {
        made_.index = needs_64_bits(found) ? ir::long_type() : ir::int_type();
        made_.functions = found.functions;
    }

    program run() {
        std::vector<int> values;
        values.reserve(found_.stores.size());
        for (const formula::access& each : found_.stores) values.push_back(spelled(each.value));
        for (std::size_t i = 0; i < values.size(); ++i) {
            const formula::access& each = found_.stores[i];
            if (each.array < 0) {
                made_.row_stores.push_back({-1, -1, values[i]});
                continue;
            }
            const auto [array, address] = place(each.array, each.address, true);
            const bool of_row = found_.is_of_row(each.address);
            (of_row ? made_.row_stores : made_.spread_stores).push_back({array, address, values[i], each.member});
        }
        for (int id = 0; id < roles; ++id)
            if ((options_.extents & only(id)) != 0)
                made_.extents.at(static_cast<std::size_t>(id)) =
                    spelled_number(found_.variable(id).extent, id == outer ? "rows" : "length");
        if ((options_.extents & only(middle)) != 0) find_turned_loads();
        made_.lines.resize(static_cast<std::size_t>(made_.terms.size()));
        for (const auto& [index, line] : found_.lines)
            if (const int now = spelled_[static_cast<std::size_t>(index)]; now >= 0)
                made_.lines[static_cast<std::size_t>(now)] = line;
        return std::move(made_);
    }

private:
    void find_turned_loads() {
        const auto is_next_along = [&](int address, int variable) {
            return stride_along(found_.terms, address, variable) == 1;
        };
        made_.along_results = is_next_along(found_.stores[0].address, middle) ? middle : inner;
        const int across = made_.along_results == middle ? inner : middle;
        found_.terms.walk(found_.roots(), [&](int index) {
            const term& t = found_.terms[index];
            const bool is_plain_load = t.kind == term_kind::load && !t.may_fail && found_.is_of_row(index);
            if (is_plain_load && is_next_along(t.inputs[0], across) && (t.variables & only(made_.along_results)) != 0)
                made_.turned_loads.push_back(spelled(index));
            return !is_plain_load;
        });
    }

    int add(term_kind kind, few<int> inputs) { return made_.terms.add({kind, nullptr, std::move(inputs)}); }
    int constant(std::int64_t n) { return made_.terms.add({.kind = term_kind::constant, .id = static_cast<int>(n)}); }

    int add_input(const kernel_input& input) {
        made_.inputs.push_back(input);
        return static_cast<int>(made_.inputs.size()) - 1;
    }

    int size(std::int64_t n, const char* name) {
        const int slot = add_input({source::size, {parameter_kind::value, made_.index}, name, 0, n});
        return made_.terms.add({.kind = term_kind::argument, .id = slot});
    }

    [[nodiscard]] bool is_fixed(std::int64_t n) const {
        return found_.has_fixed_sizes && std::abs(n) <= largest_fixed_number;
    }

    /// The number of rounds of a loop, which is also the count of its reductions.
    int spelled_number(std::int64_t n, const char* name) {
        if (n == 0) return constant(0);
        const auto [known, is_new] = numbers_.try_emplace({n, name}, 0);
        if (is_new) known->second = size(n, name);
        return known->second;
    }

    /// The parameter, and the address unless that is the item's own id.
    std::pair<int, int> place(int array, int address, bool written) {
        const std::optional<std::int64_t> start = options_.by_range ? found_.start_of_slice(address) : std::nullopt;
        const bool by_range = start.has_value();
        const source from = by_range ? source::slice : source::array;
        const std::int64_t first = start.value_or(0);
        const auto known = std::ranges::find_if(made_.inputs, [&](const kernel_input& each) {
            return each.from == from && each.id == array && each.value == first;
        });
        auto slot = static_cast<int>(known - made_.inputs.begin());
        if (known == made_.inputs.end()) {
            const snapshot& graph = found_.graph;
            const auto id = static_cast<std::size_t>(array);
            const ir::type_ref element = id < graph.arrays.size()
                                             ? graph.arrays[id]->element
                                             : graph[found_.results[id - graph.arrays.size()]].get().type;
            slot = add_input({from, {parameter_kind::array, element, 1, true}, nullptr, array, first});
        }
        if (written) made_.inputs[static_cast<std::size_t>(slot)].type.read_only = false;
        return {slot, by_range ? -1 : spelled(address)};
    }

    int spelled(int index) {
        int& known = spelled_[static_cast<std::size_t>(index)];
        if (known < 0) known = spell_anew(found_.terms[index]);
        return known;
    }

    int spell_anew(const term& old) {
        if (old.kind == term_kind::affine) return spell_affine(old);
        if (old.kind == term_kind::digit) return spell_digit(old);
        term made = old;
        made.inputs.clear();
        made.numbers.clear();
        if (old.kind == term_kind::load) {
            const auto [array, address] = place(old.id, old.inputs[0], false);
            made.id = array;
            if (address >= 0) made.inputs.push_back(address);
        } else if (old.kind == term_kind::argument) {
            const stored* whole = std::get_if<stored>(&found_.graph[old.id].get().is);
            made.id = whole != nullptr ? add_input({source::whole,
                                                    {parameter_kind::array, old.type, whole->as_whole->rank, true},
                                                    nullptr,
                                                    old.id})
                                       : add_input({source::number, {parameter_kind::value, old.type}, "k", old.id});
        } else {
            const bool counts = old.kind == term_kind::reduce || old.kind == term_kind::finish;
            for (const int each : old.inputs) {
                const term& input = found_.terms[each];
                const bool is_count = counts && input.kind == term_kind::affine && input.inputs.empty();
                made.inputs.push_back(is_count ? spelled_number(input.numbers[0], "length") : spelled(each));
            }
            for (const std::int64_t each : old.numbers) made.inputs.push_back(size(each, "bound"));
        }
        return made_.terms.add(std::move(made));
    }

    /// The multiples, with the outer loops' first. -1 if there are none.
    int spell_multiples(const term& old) {
        std::vector<std::size_t> order(old.inputs.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, {}, [&](std::size_t i) { return found_.terms[old.inputs[i]].variables; });
        int total = -1;
        for (const std::size_t i : order) {
            const std::int64_t factor = old.numbers[i];
            int part = spelled(old.inputs[i]);
            if (factor != 1)
                part = add(term_kind::multiple,
                           {part, factor == -1 || is_fixed(factor) ? constant(factor) : size(factor, "stride")});
            total = total < 0 ? part : add(term_kind::sum, {total, part});
        }
        return total;
    }

    int spell_affine(const term& old) {
        std::vector<std::int64_t> key(old.inputs.begin(), old.inputs.end());
        key.insert(key.end(), old.numbers.begin(), old.numbers.end() - 1);
        auto [family, is_new] = families_.try_emplace(std::move(key));
        if (is_new) family->second.push_back({0, spell_multiples(old)});
        const std::int64_t offset = old.numbers.back();
        const auto moved = [&](int from, int by) { return from < 0 ? by : add(term_kind::sum, {from, by}); };
        for (const auto& [start, from] : family->second) {
            if (start == offset) return from < 0 ? constant(0) : from;
            if (is_fixed(offset - start)) return moved(from, constant(offset - start));
        }
        const int result = moved(family->second[0].second, size(offset, "offset"));
        family->second.emplace_back(offset, result);
        return result;
    }

    // A division takes twenty instructions on a GPU, so a large kernel multiplies instead (Granlund and Montgomery,
    // 1994).
    int quotient(int of, std::int64_t divisor) {
        if (divisor == 1) return of;
        const auto [known, is_new] = quotients_.try_emplace({of, divisor}, 0);
        if (!is_new) return known->second;
        if (!found_.fixes_sizes || made_.index != ir::int_type())
            return known->second = add(term_kind::quotient, {of, size(divisor, "divisor")});
        const auto d = static_cast<std::uint64_t>(divisor);
        const auto shift = static_cast<int>(std::bit_width(d - 1));
        const auto multiplier = static_cast<std::uint32_t>((((std::uint64_t{1} << shift) - d) << 32) / d + 1);
        return known->second = add(term_kind::quotient, {of, size(static_cast<std::int32_t>(multiplier), "reciprocal"),
                                                         size(shift, "shift")});
    }

    int spell_digit(const term& old) {
        const std::int64_t divisor = old.numbers[0], modulus = old.numbers[1];
        const int whole = spelled(old.inputs[0]), upper = quotient(whole, divisor);
        if (divisor * modulus == old.numbers[2]) return upper;
        const int higher = quotient(whole, divisor * modulus);
        return add(term_kind::difference, {upper, add(term_kind::multiple, {higher, size(modulus, "extent")})});
    }

    const formula& found_;
    const spelling_options& options_;
    program made_;
    std::vector<int> spelled_;
    std::map<std::pair<std::int64_t, std::string_view>, int> numbers_;
    std::map<std::pair<int, std::int64_t>, int> quotients_;
    /// Indices that differ only by an offset, by their multiples: each offset that is an argument, with its term.
    std::map<std::vector<std::int64_t>, std::vector<std::pair<std::int64_t, int>>> families_;
};

/// A reduction of a whole row comes one pass after the latest that it depends on.
void find_passes(program& made, variable_set parallel) {
    std::vector<int> depth(static_cast<std::size_t>(made.terms.size()));
    std::map<std::array<int, 3>, std::vector<int>> by_loop;
    for (int index = 0; index < made.terms.size(); ++index) {
        const term& t = made.terms[index];
        int& own = depth[static_cast<std::size_t>(index)];
        for (const int each : t.inputs) own = std::max(own, depth[static_cast<std::size_t>(each)]);
        if (t.kind == term_kind::reduce && (t.variables & ~parallel) == 0)
            by_loop[{++own, t.id, t.inputs[1]}].push_back(index);
    }
    for (auto& [loop, reductions] : by_loop) made.passes.push_back({loop[1], loop[2], std::move(reductions)});
}

void find_keeps(program& made, variable_set parallel) {
    std::map<int, std::size_t> computed_in;
    const auto follow = [&](const std::vector<int>& roots, int variable, std::size_t number) {
        made.terms.walk(roots, [&](int index) {
            const term& t = made.terms[index];
            if ((t.variables & only(variable)) == 0 || t.type == nullptr) return false;
            if ((t.variables & ~parallel) != only(variable)) return true;
            const std::size_t first = computed_in.try_emplace(index, number).first->second;
            // What a branch guards is not computed for every element.
            if (first == number) return t.kind != term_kind::choose;
            if (std::ranges::count(made.passes[first].keeps, index) == 0) made.passes[first].keeps.push_back(index);
            return false;
        });
    };
    for (std::size_t number = 0; number < made.passes.size(); ++number) {
        std::vector<int> bodies;
        for (const int each : made.passes[number].reductions) bodies.push_back(made.terms[each].inputs[0]);
        follow(bodies, made.passes[number].variable, number);
    }
    follow(terms_of(made.spread_stores), spread, made.passes.size());
}

std::string kernel_name(const program& made) {
    std::set<reduction> seen;
    std::string name;
    for (int index = 0; index < made.terms.size(); ++index)
        if (const term& t = made.terms[index];
            (t.kind == term_kind::reduce || t.kind == term_kind::combine) && seen.insert(t.what).second)
            name += std::string(name_of(t.what)) + "_";
    return name.empty() ? "elementwise" : name + "fused";
}

}  // namespace

program spell(const formula& found, const spelling_options& options) {
    program made = speller(found, options).run();
    find_passes(made, found.parallel);
    find_keeps(made, found.parallel);
    made.name = kernel_name(made);
    return made;
}

}  // namespace quoth::detail::arrays
