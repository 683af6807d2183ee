#include <quoth/dsl/language.hpp>

namespace quoth::detail {
namespace {

using word = std::uint32_t;

// In scalars: with vectors, a CPU's compiler could not put items in the lanes of its own.
val<uint4> ten_rounds(const val<uint4>& counter, const val<uint2>& key) {
    constexpr std::uint64_t first_factor = 0xD2511F53, second_factor = 0xCD9E8D57;
    var<word> a = counter.x, b = counter.y, c = counter.z, d = counter.w;
    for (auto round : loop(10U).unroll()) {
        const val<std::uint64_t> left = a * first_factor, right = c * second_factor;
        a = cast<word>(right >> 32) ^ b ^ (key.x + round * 0x9E3779B9U);
        c = cast<word>(left >> 32) ^ d ^ (key.y + round * 0xBB67AE85U);
        b = cast<word>(right);
        d = cast<word>(left);
    }
    return make<uint4>(a, b, c, d);
}

val<uint4> philox_block(const val<uint4>& counter, const val<uint2>& key) {
    return device_function("philox4x32", ten_rounds)(counter, key);
}

val<std::uint64_t> widened(const operand& x) { return val<std::uint64_t>(record_conversion(x, ir::ulong_type())); }

val<word> low_of(const operand& x) { return cast<word>(widened(x)); }
val<word> high_of(const operand& x) { return cast<word>(widened(x) >> 32); }

template <class T>
ref variable(const val<T>& first_value) {
    return ref_of(var<T>(first_value));
}

template <class T>
ref normal_of(const philox_state& state) {
    const val<T> radius(state.uniform(type_of<T>()));
    const val<T> turn(state.uniform(type_of<T>()));
    return ref_of(sqrt(T{-2} * log(T{1} - radius)) * cospi(T{2} * turn));
}

}  // namespace

ref record_philox(const operand& counter, const operand& key) {
    return ref_of(philox_block(val<uint4>(record_conversion(counter, type_of<uint4>())),
                               val<uint2>(record_conversion(key, type_of<uint2>()))));
}

philox_state::philox_state(const operand& seed, const operand& stream)
    : key(ref_of(make<uint2>(low_of(seed), high_of(seed)))),
      counter(variable(make<uint4>(0U, 0U, low_of(stream), high_of(stream)))),
      words(variable<uint4>(uint4{})),
      left(variable<int>(0)) {}

philox_state::philox_state(const philox_state& other)
    : key(other.key),
      counter(variable<uint4>(var<uint4>(other.counter))),
      words(variable<uint4>(var<uint4>(other.words))),
      left(variable<int>(var<int>(other.left))) {}

ref philox_state::bits() const {
    var<uint4> position(counter);
    var<uint4> unused(words);
    var<int> count(left);
    if_(count == 0, [&] {
        unused = philox_block(position, val<uint2>(key));
        position.x += 1U;
        position.y += position.x == 0U;
        count = 4;
    });
    const val<word> next = unused.x;
    unused = swizzle<1, 2, 3, 0>(unused);
    count -= 1;
    return ref_of(next);
}

ref philox_state::uniform(ir::type_ref real) const {
    const val<word> high(bits());
    if (real == type_of<float>()) return ref_of(cast<float>(high >> 8) * 0x1p-24F);
    const val<word> low(bits());
    return ref_of(cast<double>((cast<std::uint64_t>(high) << 32 | low) >> 11) * 0x1p-53);
}

// Box and Muller's transform.
ref philox_state::normal(ir::type_ref real) const {
    return real == type_of<float>() ? normal_of<float>(*this) : normal_of<double>(*this);
}

}  // namespace quoth::detail
