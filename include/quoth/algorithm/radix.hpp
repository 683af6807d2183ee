// What the sorts share: the order of numbers as unsigned bits, and the arrays that a pass moves.
#pragma once

#include <quoth/algorithm/job.hpp>

namespace quoth::detail {

/// The type of the values of a sort that has only keys.
enum class no_value : std::uint8_t {};

template <class K>
using radix_bits = std::conditional_t<sizeof(K) == 8, std::uint64_t, std::uint32_t>;

/// `ordered_bits` of a float that is no NaN: its sign and magnitude, as an offset from the middle.
template <std::floating_point K>
val<radix_bits<K>> bits_of_number(const val<K>& key, bool descending) {
    using bits = radix_bits<K>;
    constexpr int top = std::numeric_limits<bits>::digits - 1;
    const val<bits> raw = quoth::bit_cast<bits>(key), negative = cast<std::make_signed_t<bits>>(raw) >> top;
    const val<bits> flipped = raw ^ (negative | bits{1} << top);
    return descending ? negative - flipped : flipped - negative;
}

/// Undoes `bits_of_number`. A zero is positive.
template <std::floating_point K>
val<K> number_of_bits(const val<radix_bits<K>>& ordered, bool descending) {
    using bits = radix_bits<K>;
    constexpr bits sign = bits{1} << (8 * sizeof(K) - 1);
    const val<bits> upward = descending ? bits{0} - ordered : ordered;
    return quoth::bit_cast<K>(cond(upward >= sign, upward ^ sign, bits{0} - upward));
}

/// Bits that rise with the key, or fall with it. -0.0 has those of 0.0, and every NaN has the highest.
template <class K>
val<radix_bits<K>> ordered_bits(const val<K>& key, bool descending) {
    using bits = radix_bits<K>;
    constexpr bits sign = bits{1} << (8 * sizeof(K) - 1), all = sign | (sign - 1);
    if constexpr (std::is_floating_point_v<K>) {
        return cond(isnan(key), all, bits_of_number(key, descending));
    } else {
        using number =
            typename std::conditional_t<std::is_enum_v<K>, std::underlying_type<K>, std::type_identity<K>>::type;
        const bits flip = (std::is_signed_v<number> ? sign : 0) ^ (descending ? all : 0);
        const val<bits> raw = cast<unsigned_of_size<sizeof(K)>>(key);
        return flip == 0 ? raw : raw ^ flip;
    }
}

/// Whether a float is -0.0 or a NaN, and so may equal one with other bits.
template <std::floating_point K>
val<bool> has_twin(const val<K>& key) {
    return (quoth::bit_cast<radix_bits<K>>(key) == std::bit_cast<radix_bits<K>>(-K{0})) | isnan(key);
}

/// The digit of one pass, of keys in the form in which the pass holds them.
template <class K>
struct digit_of {
    val<int> shift;
    int bins;
    bool descending;
    bool holds_bits = false;  ///< Floats are held as their ordered bits, which loses nothing if none has a twin.

    val<int> operator()(const val<K>& held) const { return cast<int>(bits(held) >> shift) & (bins - 1); }

    /// Orders keys by this digit and the lower ones.
    val<radix_bits<K>> so_far(const val<K>& held) const {
        const int width = std::numeric_limits<radix_bits<K>>::digits - std::countr_zero(static_cast<unsigned>(bins));
        return bits(held) << (width - shift);
    }

    val<K> hold(const val<K>& key) const {
        if constexpr (std::is_floating_point_v<K>)
            if (holds_bits) return quoth::bit_cast<K>(bits_of_number(key, descending));
        return key;
    }

    val<K> release(const val<K>& held) const {
        if constexpr (std::is_floating_point_v<K>)
            if (holds_bits) return number_of_bits<K>(bits(held), descending);
        return held;
    }

private:
    val<radix_bits<K>> bits(const val<K>& held) const {
        if constexpr (std::is_floating_point_v<K>)
            if (holds_bits) return quoth::bit_cast<radix_bits<K>>(held);
        return ordered_bits(held, descending);
    }
};

/// Keys and values as one array of elements.
template <class K, class V>
struct paired {
    static constexpr bool has_values = !std::is_same_v<std::remove_const_t<V>, no_value>;
    using key = std::remove_const_t<K>;
    using element = std::conditional_t<has_values, std::pair<key, std::remove_const_t<V>>, key>;
    array<K> keys;
    array<V> values;

    val<element> operator[](const position& i) const {
        if constexpr (has_values)
            return make<element>(keys[i], values[i]);
        else
            return keys[i];
    }
    void store(const position& i, const val<element>& x) const {
        keys[i] = key_of(x);
        if constexpr (has_values) values[i] = x.second;
    }
    static val<key> key_of(const val<element>& x) {
        if constexpr (has_values)
            return x.first;
        else
            return x;
    }
};

/// Keys with their values, if they have any, and the spare memory that passes move them to and from.
template <class K, class V>
struct sort_arrays {
    static constexpr bool has_values = !std::is_same_v<V, no_value>;

    sort_arrays(job& work, buffer<K> given_keys, buffer<V> given_values)
        : keys(std::move(given_keys)),
          other_keys(work.scratch<K>(keys.size())),
          values(has_values ? std::move(given_values) : work.scratch<V>(1)),
          other_values(work.scratch<V>(has_values ? keys.size() : 1)) {}

    void swap() {
        std::swap(keys, other_keys);
        std::swap(values, other_values);
        swapped = !swapped;
    }

    /// Brings the result to the caller's buffers.
    void settle(job& work) const {
        if (!swapped) return;
        work.copy(keys.erased_region(), other_keys.erased_region());
        if (has_values) work.copy(values.erased_region(), other_values.erased_region());
    }

    buffer<K> keys, other_keys;
    buffer<V> values, other_values;
    bool swapped = false;
};

}  // namespace quoth::detail
