#include "runtime/algorithm/matmul/unit_sums.hpp"

#include <bit>

namespace quoth::detail::algorithms {
namespace {

/// A run of results, which starts at a multiple of its length.
void store_run(const any_array& c, const position& at, int length, callback<any_val(int)> result) {
    const ir::type_ref type = c.type();
    const ir::type_ref word = type->is_small_real() ? ir::uint_type() : type->is_scalar() ? type : type->part(0);
    const auto in_unit = static_cast<unsigned>(std::min(fitting(type, 16, 8), length));
    const std::size_t words = in_unit * type->size / word->size;
    const ir::type_ref unit = words == 1 ? word : ir::vector_type(word, words);
    const auto bits = [&](int k) { return cast(bit_cast(cast(result(k), type), type_of<std::uint16_t>()), word); };
    for (int first = 0; first < length; first += static_cast<int>(in_unit)) {
        const auto word_at = [&](int k) {
            if (type->is_small_real()) return bits(2 * k) | bits(2 * k + 1) << 16;
            return type->is_scalar() ? result(first + k) : result(first).part(static_cast<std::size_t>(k));
        };
        c.as(unit)[(at + first) >> std::countr_zero(in_unit)] = words == 1 ? word_at(0) : composed(unit, word_at);
    }
}

}  // namespace

unit_sums::unit_sums(const fragment_form& form, const strip_form& of_a, const strip_form& of_b)
    : form_(form),
      of_a_(of_a),
      of_b_(of_b),
      sums_(ir::vector_type(form.of_doubles() ? form.word() : form.sum(), 4), of_a.panels,
            2 * of_b.panels * form.planes()) {}

void unit_sums::multiply(words left, words right) const {
    const int planes = form_.planes();
    const auto what = form_.of_doubles()                 ? ir::subgroup_op::matrix_product
                      : form_.element == type_of<half>() ? ir::subgroup_op::half_product
                                                         : ir::subgroup_op::bfloat16_product;
    const auto multiply_one = [&](int i, int j, int plane_of_a, int plane_of_b) {
        const any_val a = composed(ir::vector_type(form_.word(), 4), [&](int k) { return left(i, k, plane_of_a); });
        const any_val b = composed(ir::vector_type(form_.word(), 2), [&](int k) { return right(j, k, plane_of_b); });
        const int column = j * planes + (plane_of_a ^ plane_of_b);
        const any_val sum = sums_(i, column), signed_a = plane_of_a + plane_of_b == 2 ? -a : a;
        sums_(i, column) =
            any_val(sum.type(),
                    record_subgroup(what, {signed_a.as_operand(), b.as_operand(), sum.as_operand()}, sum.type(), {}));
    };
    for (int pair = 0; pair < planes * planes; ++pair)
        for (int i = 0; i < of_a_.panels; ++i)
            for (int j = 0; j < 2 * of_b_.panels; ++j) multiply_one(i, j, pair / 2, pair % 2);
}

void unit_sums::add_to(const val<int>& band, const val<int>& matrix, const val<int>& column,
                       const any_val& term) const {
    const int planes = form_.planes();
    const val<int> first = ((band >> 1) * 2 * of_b_.panels + matrix) * planes;
    for (int plane = 0; plane < planes; ++plane)
        sums_.as(sums_.type()->element)[(first + plane) * 4 + (band & 1) * 2 + column] +=
            planes == 1 ? term : term.part(static_cast<std::size_t>(plane));
}

any_val unit_sums::result(int band, int k) const {
    const auto part = [&](int plane) {
        return sums_(band / 2, k / 2 * form_.planes() + plane).part(static_cast<std::size_t>(band % 2 * 2 + k % 2));
    };
    return form_.planes() == 1 ? part(0) : composed(form_.sum(), part);
}

void unit_sums::store(const any_array& c, const corner& at, const val<int>& lane, bool in_runs) const {
    const int run = of_b_.run;
    for (int band = 0; band < 2 * of_a_.panels; ++band)
        for (int matrix = 0; matrix < 2 * of_b_.panels; matrix += run / 2) {
            const position row = at.top + band * 8 + (lane >> 2),
                           col = at.left + of_b_.column_of(matrix, (lane & 3) * 2);
            const position place = (at.plane * at.m + row) * at.n + col;
            const auto of_run = [&](int k) { return result(band, 2 * matrix + k); };
            if_((row < at.m) & (col < at.n), [&] {
                if (in_runs) return store_run(c, place, run, of_run);
                for (int k = 0; k < run; ++k) if_(col + k < at.n, [&] { c[place + k] = of_run(k); });
            });
        }
}

bool has_whole_runs(const typed_buffer& c, std::size_t n, const strip_form& of_b) {
    const auto run = static_cast<std::size_t>(of_b.run);
    return n % run == 0 && c.elements.offset % run == 0;
}

std::pair<position, position> tile_in_bands(const _3D& r) {
    constexpr int band = 16;
    const position top = r.group_id<std::int64_t>(1) & -band, height = min(r.num_groups<std::int64_t>(1) - top, band);
    const position within =
        (r.group_id<std::int64_t>(1) - top) * r.num_groups<std::int64_t>(2) + r.group_id<std::int64_t>(2);
    const position across = quotient(within, height, true);
    return {top + within - across * height, across};
}

}  // namespace quoth::detail::algorithms
