#include "runtime/algorithm/sort/keyed_arrays.hpp"

#include "runtime/algorithm/input/computed.hpp"

namespace quoth::detail::algorithms {

ir::type_ref sort_input::element_type() const { return values ? pair_type(keys.type(), values->type()) : keys.type(); }

any_val sort_input::operator[](const position& i) const {
    const any_val key = keys[i];
    return values ? pair_of(key, (*values)[i]) : key;
}

any_val sort_input::key_of(const any_val& element) const { return values ? element.first() : element; }

void sort_output::store(const position& i, const any_val& element) const {
    keys[i] = values ? element.first() : element;
    if (values) (*values)[i] = element.second();
}

sort_input sort_output::as_input() const {
    return {reader(keys), values ? std::optional(reader(*values)) : std::nullopt, keys.size()};
}

ir::type_ref keyed_views::element_type() const { return values ? pair_type(keys.type(), values->type()) : keys.type(); }

keyed_views keyed_views::part(std::size_t first, std::size_t count) const {
    return {part_of(keys, first, count), values ? std::optional(part_of(*values, first, count)) : std::nullopt};
}

keyed_views keyed_buffers::views() const {
    return {view_of(keys), values ? std::optional(view_of(*values)) : std::nullopt};
}

keyed_buffers keyed_buffers::spare(job& work) const {
    return {work.scratch_like(keys), values ? std::optional(work.scratch_like(*values)) : std::nullopt};
}

void sort_buffers::end_pass() {
    input_ = output().views();
    in_spare_ = !in_spare_;
}

void sort_buffers::settle(job& work) const {
    if (!in_spare_) return;
    work.copy(spare_.keys, target_.keys);
    if (spare_.values && target_.values) work.copy(*spare_.values, *target_.values);
}

}  // namespace quoth::detail::algorithms
