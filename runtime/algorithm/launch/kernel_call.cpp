#include "runtime/algorithm/launch/kernel_call.hpp"

namespace quoth::detail::algorithms {

kernel_call::kernel_call() {
    constexpr std::size_t usual_arguments = 12, usual_origin = 256;
    types.reserve(usual_arguments);
    values.reserve(usual_arguments);
    uses.reserve(usual_arguments);
    origin.reserve(usual_origin);
}

void kernel_call::add_array(const any_buffer& elements, ir::type_ref type, access use) {
    const bool read_only = use != access::write;
    types.push_back({parameter_kind::array, type, elements.shape.rank, read_only});
    values.push_back({argument::kind::buffer, {.buffer = &elements}});
    uses.push_back(use);
    add_constant(type);
    add_constant(elements.shape.rank);
    add_constant(read_only);
}

void kernel_call::add_value(const typed_value& x) {
    types.push_back({parameter_kind::value, x.type});
    values.push_back({argument::kind::bytes, {.bytes = x.bytes}});
    uses.push_back(access::read);
    add_constant(x.type);
}

void kernel_call::add_kept_value(std::int64_t x) {
    add_value({nullptr, ir::long_type()});
    values.back() = {argument::kind::signed_number, {.signed_number = x}};
}

void kernel_call::add_function(const any_function& f) {
    add_constant(f.call);
    add_constant(f.result);
    for (const parameter_type& each : f.parameters) add_constant(each.type);
    if (!f.is_fixed) changeable.push_back(&f);
}

}  // namespace quoth::detail::algorithms
