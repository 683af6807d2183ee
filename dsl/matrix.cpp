// The layouts are those of PTX's `mma.m16n8k8` for TF32: four neighbouring lanes share a row, or a column of `right`.
#include "dsl/recorder.hpp"

#include <quoth/dsl/language.hpp>

namespace quoth::detail {
namespace {

struct coordinates {
    val<int> row, col;
};

coordinates coordinates_of(const range_spec& range, matrix_role role, bool on_tensor_cores, const operand& index) {
    const val<int> k(record_conversion(index, ir::int_type()));
    if (!on_tensor_cores) return {k >> 3, k & 7};
    const val<int> lane(record_query(range, ir::query::lane_id, 0, ir::int_type()));
    const val<int> quad = lane >> 2, place = lane & 3;
    if (role == matrix_role::left) return {quad + (k & 1) * 8, place + (k >> 1) * 4};
    if (role == matrix_role::right) return {place + k * 4, quad};
    return {quad + (k >> 1) * 8, place * 2 + (k & 1)};
}

basic_element<float> element(const matrix_ref& of, const val<int>& k) {
    const ir::type_ref type = recorder::active().type_of(of.index.value);
    return array<float, 2>(of.storage)(val<int>(record_conversion({type, of.index}, ir::int_type())), k);
}

val<float> as_tf32(const val<float>& x) { return bit_cast<float>(bit_cast<std::uint32_t>(x) & 0xffffe000U); }

}  // namespace

ref record_matrix_row(const range_spec& range, matrix_role role, bool on_tensor_cores, const operand& k) {
    return ref_of(coordinates_of(range, role, on_tensor_cores, k).row);
}

ref record_matrix_col(const range_spec& range, matrix_role role, bool on_tensor_cores, const operand& k) {
    return ref_of(coordinates_of(range, role, on_tensor_cores, k).col);
}

void record_matrix_product(const matrix_ref& sum, const matrix_ref& left, const matrix_ref& right, location where) {
    if (left.on_tensor_cores != sum.on_tensor_cores || right.on_tensor_cores != sum.on_tensor_cores)
        recorder::active(where).refuse("only some of these matrices are laid out for tensor cores",
                                       "Make all three alike.");
    if (!sum.on_tensor_cores) {
        for (auto k : loop(128))
            for (auto inner : loop(8))
                element(sum, k) +=
                    as_tf32(element(left, (k & ~7) + inner)) * as_tf32(element(right, inner * 8 + (k & 7)));
        return;
    }
    const auto four = [](const matrix_ref& m) {
        return make<float4>(element(m, 0), element(m, 1), element(m, 2), element(m, 3));
    };
    const val<float4> a = four(left), c = four(sum);
    const val<float2> b = make<float2>(element(right, 0), element(right, 1));
    const val<float4> d(record_subgroup(ir::subgroup_op::matrix_product, {operand_of(a), operand_of(b), operand_of(c)},
                                        type_of<float4>(), where));
    for (int k = 0; k < 4; ++k) element(sum, k) = d[k];
}

}  // namespace quoth::detail
