// The order of numbers as unsigned bits, and the digits of those that a radix sort goes by.
#pragma once

#include <quoth/dsl/detail/any_values.hpp>

namespace quoth::detail::algorithms {

enum class sort_direction { ascending, descending };

/// How a pass holds floats between reading and writing them.
enum class key_form {
    as_given,
    ordered_bits,  ///< Cheaper to take digits of. It loses nothing if no key is ambiguous.
};

/// Whether a float is -0.0 or a NaN, and so sorts as equal to one with other bits.
val<bool> is_ambiguous(const any_val& key);

/// One digit of the keys' ordered bits. Those rise with the key, or fall with it; -0.0 has those of 0.0, and every NaN
/// has the highest.
struct digit {
    val<int> shift;
    int bins;
    sort_direction direction;
    key_form form = key_form::as_given;

    [[nodiscard]] digit of_form(key_form other) const { return {shift, bins, direction, other}; }

    val<int> operator()(const any_val& held) const;
    /// Orders keys by this digit and the lower ones.
    [[nodiscard]] any_val so_far(const any_val& held) const;

    [[nodiscard]] any_val hold(const any_val& key) const;
    [[nodiscard]] any_val release(const any_val& held) const;
    /// The key that comes after all others, as it is held.
    [[nodiscard]] any_val last_key(ir::type_ref type) const;
};

}  // namespace quoth::detail::algorithms
