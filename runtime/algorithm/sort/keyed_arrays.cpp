#include "runtime/algorithm/sort/keyed_arrays.hpp"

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

sort_buffers::sort_buffers(job& work, const typed_buffer& keys, const std::optional<typed_buffer>& values)
    : input_(keys, values), output_(work.scratch(keys.type, keys.size()), std::nullopt) {
    if (values) std::get<1>(output_) = work.scratch(values->type, values->size());
}

ir::type_ref sort_buffers::element_type() const {
    const std::optional<typed_buffer>& with = values();
    return with ? pair_type(keys().type, with->type) : keys().type;
}

given_t<sort_input> sort_buffers::input(std::size_t first, std::size_t count) const {
    const std::optional<typed_buffer>& with = values();
    return {keys().slice(first, count), with ? std::optional(with->slice(first, count)) : std::nullopt};
}

void sort_buffers::end_pass() {
    std::swap(input_, output_);
    in_spare_ = !in_spare_;
}

void sort_buffers::settle(job& work) const {
    if (!in_spare_) return;
    const auto& [spare_keys, spare_values] = input_;
    const auto& [own_keys, own_values] = output_;
    work.copy(any_region::of(spare_keys.elements), any_region::of(own_keys.elements));
    if (spare_values && own_values)
        work.copy(any_region::of(spare_values->elements), any_region::of(own_values->elements));
}

}  // namespace quoth::detail::algorithms
