#include "runtime/arrays/plan/formula.hpp"

#include <bit>

namespace quoth::detail::arrays {
namespace {

/// Unrolling stops before a kernel has about this many terms.
constexpr std::int64_t most_unrolled_terms = 1024;
/// A row of up to this many elements is read by one item at little loss.
constexpr std::int64_t tiny_row = 4;

/// The reductions that share a state have one name for it.
reduction step_of(reduction what) {
    if (what == reduction::mean) return reduction::sum;
    return what == reduction::stddev ? reduction::variance : what;
}

std::int64_t modulo(std::int64_t x, std::int64_t n) { return (x % n + n) % n; }

bool may_fail(const mapping& f, ir::type_ref result) {
    const bool divides = f.operation == ir::op::divide || f.operation == ir::op::remainder;
    return f.is == mapping::form::recorded || (divides && result->lane()->is_integer());
}

}  // namespace

formula::formula(const snapshot& of, const dims& variable_of, variable_set shared_out, bool fixes)
    : graph(of), parallel(shared_out), fixes_sizes(fixes), variables(std::max<std::size_t>(roles, ir::max_rank)) {
    const dims& shape = graph.shape();
    index_list at(shape.size());
    for (int id = 0; id < static_cast<int>(variables.size()); ++id) {
        dims own;
        for (std::size_t d = 0; d < shape.size(); ++d) own.push_back(variable_of[d] == id ? shape[d] : 1);
        variables[static_cast<std::size_t>(id)].extent = own.product();
        const index_list digits = indices_.unflatten(indices_.variable(id, own.product()), own);
        for (std::size_t d = 0; d < shape.size(); ++d) at[d].add(digits[d]);
    }
    const auto unrolled =
        static_cast<std::size_t>(std::ranges::find(variable_of, unrolled_dimension) - variable_of.begin());
    has_fixed_sizes = unrolled < shape.size();
    copies_ = has_fixed_sizes ? shape[unrolled] : 1;
    for (std::int64_t k = 0; k < copies_; ++k) {
        if (unrolled < shape.size()) at[unrolled] = {k};
        store_roots(at);
    }
}

void formula::store_roots(const index_list& at) {
    for (const int root : graph.roots) {
        if (const any_strided* into = graph.target) {
            const int address = indices_.term_of(indices_.address(at, into->strides, into->first));
            stores.push_back(
                {graph.target_array, address, broadcast_value(root, at), -1, static_cast<int>(into->member)});
        } else if (graph.is_result(root)) {
            const int address = indices_.term_of(indices_.flatten(at, graph.shape()));
            stores.push_back({array_for_result(root), address, value(root, at), root});
        } else {
            index_list rest;
            const std::optional<std::size_t> axis = std::get<reducing>(graph[root].get().is).axis;
            for (std::size_t d = 0; axis && d < at.size(); ++d)
                if (d != *axis) rest.push_back(at[d]);
            value(root, rest);
        }
    }
}

int formula::array_for_result(int entry) {
    if (std::ranges::count(results, entry) == 0) results.push_back(entry);
    return static_cast<int>(graph.arrays.size()) +
           static_cast<int>(std::ranges::find(results, entry) - results.begin());
}

bool formula::try_to_save(int entry) {
    std::vector<use> own;
    std::ranges::copy_if(uses, std::back_inserter(own), [&](const use& each) { return each.entry == entry; });
    const auto count = static_cast<std::int64_t>(own.size());
    affine row = indices_.variable(inner, variable(inner).extent);
    row.add(indices_.variable(outer, variable(outer).extent), variable(inner).extent);
    if (rounds_of(parallel) * static_cast<double>(count) != static_cast<double>(graph[entry].get().size()))
        return false;
    for (std::int64_t k = 0; k < count; ++k) {
        affine wanted{k};
        wanted.add(row, count);
        if (std::ranges::count(own, wanted, &use::position) != 1) return false;
    }
    for (const use& each : own)
        stores.push_back({array_for_result(entry), indices_.term_of(each.position), each.value, entry});
    return true;
}

double formula::rounds_of(variable_set set) const {
    double rounds = 1;
    for (; set != 0; set &= set - 1) rounds *= static_cast<double>(variable(std::countr_zero(set)).extent);
    return rounds;
}

variable_set formula::with_outer_loops(variable_set set) const {
    variable_set all = set;
    for (; set != 0; set &= set - 1) all |= variable(std::countr_zero(set)).within;
    return all;
}

double formula::evaluations_of(int index) const {
    return rounds_of(parallel | with_outer_loops(terms[index].variables));
}

std::optional<std::int64_t> formula::start_of_slice(int address) const {
    const auto is_outer = [](const term& t) { return t.kind == term_kind::variable && t.id == outer; };
    const term& at = terms[address];
    if (is_outer(at)) return 0;
    if (at.kind == term_kind::affine && at.inputs.size() == 1 && at.numbers[0] == 1 && is_outer(terms[at.inputs[0]]))
        return at.numbers[1];
    return std::nullopt;
}

std::vector<int> formula::roots() const {
    std::vector<int> all;
    for (const access& each : stores) all.insert(all.end(), {each.value, each.address});
    return all;
}

int formula::variable_for(std::int64_t extent, variable_set used) {
    const variable_set around = with_outer_loops(used) & ~parallel;
    for (int id = 0; id < static_cast<int>(variables.size()); ++id)
        if (variable(id).extent == extent && variable(id).within == around && ((parallel | around) & only(id)) == 0)
            return id;
    is_too_large = is_too_large || variables.size() == most_variables;
    if (!is_too_large) variables.push_back({extent, around});
    return static_cast<int>(variables.size()) - 1;
}

int formula::function_for(const mapping& f) {
    std::string key;
    append_identity(key, f);
    const auto known = static_cast<std::size_t>(std::ranges::find(function_keys_, key) - function_keys_.begin());
    if (known == functions.size()) {
        function_keys_.push_back(std::move(key));
        functions.push_back(f);
    }
    return static_cast<int>(known);
}

int formula::value(int entry, const index_list& at) {
    std::vector<int> key;
    for (const affine& each : at) key.push_back(indices_.term_of(each));
    key.push_back(entry);
    if (const auto known = values_.find(key); known != values_.end()) return known->second;
    const site here{entry, graph[entry].get(), graph[entry].inputs, at};
    return values_[key] = std::visit([&](const auto& is) { return this->lower(here, is); }, here.of.is);
}

int formula::broadcast_value(int entry, const index_list& at) {
    const dims& shape = graph[entry].get().shape;
    index_list own(shape.size());
    for (std::size_t back = 1; back <= shape.size(); ++back)
        if (shape[shape.size() - back] != 1) own[shape.size() - back] = at[at.size() - back];
    return value(entry, own);
}

int formula::is_below(const affine& x, std::int64_t size) {
    return terms.add({term_kind::below, ir::boolean_type(), {indices_.term_of(x)}, 0, {size}});
}

int formula::lower(const site& here, const stored& held) {
    const any_strided& view = held.at;
    const int array = graph[here.entry].array;
    if (held.as_whole) {
        const int all = terms.add({term_kind::argument, view.type, {}, here.entry});
        loads.push_back({array, -1, all, here.entry});
        return all;
    }
    const int address = indices_.term_of(indices_.address(here.at, view.strides, view.first));
    const int element = terms.add({term_kind::load, view.element, {address}, array});
    loads.push_back({array, address, element, here.entry});
    if (view.type == view.element) return element;
    const int member = function_for({.is = mapping::form::member, .member = view.member});
    return terms.add({term_kind::apply, view.type, {element}, member});
}

int formula::lower(const site& here, const host_number&) {
    return terms.add({term_kind::argument, here.of.type, {}, here.entry});
}

int formula::lower(const site& here, const counting&) {
    return terms.add({term_kind::index, here.of.type, {indices_.term_of(here.at[0])}});
}

int formula::lower(const site& here, const mapping& f) {
    term made{.kind = term_kind::apply, .type = here.of.type, .may_fail = may_fail(f, here.of.type)};
    for (const int each : here.inputs) made.inputs.push_back(broadcast_value(each, here.at));
    if (f.is == mapping::form::choice) {
        made.kind = term_kind::choose;
        made.speculates = true;
    } else {
        made.id = function_for(f);
    }
    const int result = terms.add(std::move(made));
    lines.emplace(result, here.of.where);
    uses.push_back({here.entry, result});
    return result;
}

int formula::lower(const site& here, const selection& view) {
    index_list own;
    for (std::size_t d = 0; d < view.from.size(); ++d) {
        affine& index = own.emplace_back(affine{view.start[d]});
        if (view.from[d] != selection::no_axis)
            index.add(here.at[static_cast<std::size_t>(view.from[d])], view.step[d]);
    }
    return value(here.inputs[0], own);
}

int formula::lower(const site& here, const reshaping&) {
    const affine flat = indices_.flatten(here.at, here.of.shape);
    return value(here.inputs[0], indices_.unflatten(flat, graph[here.inputs[0]].get().shape));
}

int formula::lower(const site& here, const shifting& shift) {
    const std::int64_t n = here.of.shape[shift.axis];
    index_list own = here.at;
    affine& index = own[shift.axis];
    if (shift.beyond == edge::clamp || shift.beyond == edge::zero) {
        const affine moved = index.plus(-std::clamp(shift.by, -n, n));
        index = n == 1 ? affine{} : indices_.bounded(term_kind::clamped, moved, n - 1);
        const int element = value(here.inputs[0], own);
        if (shift.beyond == edge::clamp) return element;
        const few<int> inputs{is_below(moved, n), element, terms.add({term_kind::zero, here.of.type})};
        return terms.add({.kind = term_kind::choose, .type = here.of.type, .inputs = inputs, .speculates = true});
    }
    if (n > 1) {
        const std::int64_t top = shift.beyond == edge::mirror ? 2 * n - 2 : 2 * n - 1;
        const std::int64_t period = shift.beyond == edge::wrap ? n : shift.beyond == edge::mirror ? top : 2 * n;
        index = indices_.bounded(term_kind::wrapped, index.plus(modulo(-(shift.by % period), period)), period);
        if (shift.beyond != edge::wrap) index = indices_.bounded(term_kind::folded, index, top);
    }
    return value(here.inputs[0], own);
}

int formula::lower(const site& here, const taking& take) {
    const auto first = here.at.begin() + static_cast<std::ptrdiff_t>(take.axis);
    const auto last = first + static_cast<std::ptrdiff_t>(graph[here.inputs[1]].get().shape.size());
    const int given = value(here.inputs[1], {first, last});
    const std::int64_t highest = graph[here.inputs[0]].get().shape[take.axis] - 1;
    const int index =
        terms.add({.kind = term_kind::gathered, .inputs = {given}, .numbers = {highest}, .may_fail = true});
    lines.emplace(index, here.of.where);
    index_list own(here.at.begin(), first);
    own.push_back(indices_.affine_of(index));
    own.insert(own.end(), last, here.at.end());
    return value(here.inputs[0], own);
}

// Each side is read within its own bounds, so that a term may be moved out of the branch.
int formula::lower(const site& here, const joining& join) {
    const affine& index = here.at[join.axis];
    const std::int64_t split = graph[here.inputs[0]].get().shape[join.axis];
    const auto side = [&](std::size_t which) {
        index_list own = here.at;
        const std::int64_t highest = graph[here.inputs[which]].get().shape[join.axis] - 1;
        own[join.axis] = highest == 0
                             ? affine{}
                             : indices_.bounded(term_kind::clamped, index.plus(which == 0 ? 0 : -split), highest);
        return value(here.inputs[which], own);
    };
    if (index.factors.empty()) return side(index.offset < split ? 0 : 1);
    return terms.add({term_kind::choose, here.of.type, {is_below(index, split), side(0), side(1)}});
}

int formula::state_at(const site& here, const reducing& r, const affine& position) {
    index_list own(here.at.begin() + (r.chunk != 0 ? 1 : 0), here.at.end());
    if (r.axis)
        own.insert(own.begin() + static_cast<std::ptrdiff_t>(*r.axis), position);
    else
        own = indices_.unflatten(position, graph[here.inputs[0]].get().shape);
    const int element = value(here.inputs[0], own);
    if (r.takes_states || r.state == terms[element].type) return element;
    term made{.kind = term_kind::lift, .type = r.state, .inputs = {element}, .what = step_of(r.what)};
    if (made.what != reduction::variance) made.inputs.push_back(indices_.term_of(position));
    return terms.add(std::move(made));
}

int formula::lower(const site& here, const reducing& r) {
    const node& input = graph[here.inputs[0]].get();
    const std::int64_t length = r.axis ? input.shape[*r.axis] : input.size();
    const variable_set used = indices_.variables_of(here.at);
    const bool is_nested = (used & ~parallel) != 0 || here.of.is_outer_product();
    const bool unrolls = r.chunk == 0 && fixes_sizes && length <= (is_nested ? short_reduction : tiny_row) &&
                         copies_ * length * weight_of(input, most_unrolled_terms) <= most_unrolled_terms;
    use found{here.entry, 0, -1, indices_.flatten(here.at, here.of.shape)};
    if (length == 1 || unrolls) {
        has_fixed_sizes = has_fixed_sizes || length > 1;
        copies_ *= length;
        found.value = state_at(here, r, {});
        for (std::int64_t k = 1; k < length; ++k)
            found.value = terms.add({.kind = term_kind::combine,
                                     .type = r.state,
                                     .inputs = {found.value, state_at(here, r, {k})},
                                     .what = step_of(r.what)});
        copies_ /= length;
    } else {
        const std::int64_t extent = r.chunk != 0 ? r.chunk : length;
        const int id = variable_for(extent, used);
        affine position = indices_.variable(id, extent), count{length};
        if (r.chunk != 0) {
            position.add(here.at[0], r.chunk);
            count.add(here.at[0], -r.chunk);
            count = indices_.bounded(term_kind::clamped, count, r.chunk);
        }
        const few<int> inputs{state_at(here, r, position), indices_.term_of(count)};
        found.value = found.state = terms.add({term_kind::reduce, r.state, inputs, id, {}, step_of(r.what)});
    }
    if (r.chunk == 0 && (r.state != here.of.type || r.what == reduction::mean))
        found.value =
            terms.add({term_kind::finish, here.of.type, {found.value, indices_.term_of({r.count})}, 0, {}, r.what});
    uses.push_back(found);
    return found.value;
}

int formula::lower(const site& here, const nothing_reduced& r) {
    const int state = terms.add({.kind = term_kind::identity, .type = r.state, .what = step_of(r.what)});
    return terms.add({term_kind::finish, here.of.type, {state, indices_.term_of({})}, 0, {}, r.what});
}

int formula::lower(const site&, const delegated&) {
    throw std::logic_error("quoth: an algorithm's result is fused before it is computed");
}

}  // namespace quoth::detail::arrays
