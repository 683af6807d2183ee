#include "runtime/algorithm/steps/wide_sums.hpp"

#include "runtime/algorithm/transform.hpp"

namespace quoth::detail::algorithms {

void with_wide_sums(job& work, const accumulation& asked, callback<std::size_t(const accumulation&)> method) {
    const ir::type_ref type = asked.out.type;
    if (!type->is_small_real() || asked.op.known() != known_function::plus || asked.out.size() == 0)
        return work.fit([&] { method(asked); });
    accumulation wide{work.scratch(type_of<float>(), asked.out.size()), std::nullopt, operation::plus()};
    float init = 0;
    if (asked.init) {
        init =
            ir::value_of_small_real(*static_cast<const std::uint16_t*>(asked.init->bytes), ir::exponent_bits_of(type));
        wide.init = erase_value(init);
    }
    std::size_t count = 0;
    work.fit([&] { count = method(wide); });
    copy_elements(work, view_of(wide.out.slice(0, count)), asked.out.slice(0, count));
}

}  // namespace quoth::detail::algorithms
