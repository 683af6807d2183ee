// One call of an algorithm: the typed side of `sequence`.
#pragma once

#include <quoth/algorithm/tuning.hpp>
#include <quoth/algorithm/views.hpp>

namespace quoth::detail {

// In a kernel, a buffer is an array, a view is a reader, and anything else is a value.

template <class X>
void gather(argument_list& into, const X& x) {
    if constexpr (view<X>)
        x.gather(into);
    else if constexpr (buffer_like<X>)
        into.add_array(x.erased(), type_of<typename X::value_type>(),
                       !std::is_same_v<X, buffer<typename X::value_type, X::rank>>);
    else
        into.add_value(&x, type_of<X>());
}

template <class T, int Rank>
array<T, Rank> receive_argument(const buffer<T, Rank>&, const ref*& next) {
    return array<T, Rank>(*next++);
}
template <view X>
auto receive_argument(const X& x, const ref*& next) {
    return reader<decltype(x.receive(next))>{x.receive(next)};
}
template <storable X>
val<X> receive_argument(const X&, const ref*& next) {
    return val<X>(*next++);
}

/// The same elements, as one dimension that counts from 0.
template <class T, int Rank>
buffer<T> flat(const buffer<T, Rank>& shaped) {
    return buffer<T>(flattened(shaped.erased()));
}

/// Stands where the user passed no `on(...)`.
struct unordered {};

template <class X>
concept ordering = std::is_same_v<X, on> || std::is_same_v<X, unordered>;

/// Stands for the `init` of a reduction or a scan that has none.
enum class no_init : std::uint8_t {};

class job : public sequence {
public:
    using sequence::sequence;

    /// Checks an input, and returns it as a view.
    template <input In>
    view_t<In> accept(const In& in) {
        view_t<In> viewed = as_view(in);
        admit(arguments_of(viewed));
        viewed.identify(*this);
        return viewed;
    }

    /// The binary operator on `T`s that the user passed, or `Default` if `on(...)` or nothing came in its place.
    template <class Default, class T, class Op>
    auto accept_operator(const Op& op) {
        if constexpr (ordering<Op>) {
            return Default{};
        } else {
            auto callable = symbolic_functor(op);
            identify_function<val<T>, val<T>>(*this, callable);
            return callable;
        }
    }

    /// Checks that `out` overlaps no more of `in` than is `allowed`.
    template <class In, class T, int Rank>
    void separate(const In& in, const buffer<T, Rank>& out, aliasing allowed = aliasing::none) const {
        static_assert(!std::is_const_v<T>, "an algorithm's output cannot be a read-only buffer");
        sequence::separate(arguments_of(as_view(in)), out.erased(), allowed);
    }

    /// Checks that an output has the shape of an input or, if their ranks differ, its size.
    void match(const shape& in, const shape& out) const {
        if (!agree(in, out))
            refuse("the input is " + describe(in) + " but the output is " + describe(out), "Give them one shape.");
    }

    void require_room(std::size_t results, std::size_t room) const {
        if (results > room)
            refuse(
                "there are " + std::to_string(results) + " results but the output has room for " + std::to_string(room),
                "Pass a larger one.");
    }

    template <class T>
    buffer<T> scratch(std::size_t count) {
        return buffer<T>(sequence::scratch(sizeof(T), count));
    }

    /// Where a kernel leaves a value for `read` or `fetch`.
    template <class T>
    buffer<T> result() {
        return buffer<T>(sequence::result(sizeof(T)));
    }

    /// Launches `body(range, args...)`. It must depend on nothing but its type, `constants` and what was identified.
    template <int Rank, class Body, class... Args>
    void launch(const char* name, const basic_range<Rank>& range, std::initializer_list<int> constants,
                const Body& body, const Args&... args) {
        static const char tag = 0;
        const auto traced = [&](const range_spec& symbolic_range, const ref* next) {
            const std::tuple<basic_range<Rank>, decltype(detail::receive_argument(args, next))...> received{
                basic_range<Rank>(symbolic_range), detail::receive_argument(args, next)...};
            std::apply(body, received);
        };
        sequence::launch(name, &tag, constants, range.spec(), arguments_of(args...), traced);
    }

    template <class T>
    void fill(const buffer<T>& out, const T& value) {
        sequence::fill(out.erased(), &value);
    }

    /// The one element of `result`, after the commands so far.
    template <class T>
    T read(const buffer<T>& result) {
        alignas(T) std::array<std::byte, sizeof(T)> bytes{};
        sequence::read(result.erased(), bytes.data());
        return *std::launder(reinterpret_cast<const T*>(bytes.data()));
    }

    /// The same, at the end of the call.
    template <class T>
    T fetch(const buffer<T>& result) {
        const T value = read(result);
        wait();
        return value;
    }

private:
    template <class... Args>
    static argument_list arguments_of(const Args&... args) {
        argument_list list;
        (detail::gather(list, args), ...);
        return list;
    }
};

template <class... Tail>
const on* order_among(const Tail&... tail) {
    const on* found = nullptr;
    const auto look = [&]<class X>([[maybe_unused]] const X& x) {
        if constexpr (std::is_same_v<X, on>) found = &x;
    };
    (look(tail), ...);
    return found;
}

/// Ends a call that has no result: with its event if `on(...)` is among the `Tail` of its arguments.
template <class... Tail>
auto conclude(job& work) {
    if constexpr ((std::is_same_v<Tail, on> || ...))
        return work.finish();
    else
        work.finish();
}

template <input In>
std::shared_ptr<provider_state> owner_of(const In& in, location where) {
    return as_view(in).owner(where);
}

/// `count` as a kernel's argument.
inline std::int64_t wide(std::size_t count) { return static_cast<std::int64_t>(count); }

/// `count` groups of `items`.
inline _1D groups_of(int items, std::size_t count) { return _1D(count * static_cast<std::size_t>(items), items); }

/// 0 to `count - 1`, in a loop that the driver unrolls, so that private arrays indexed by it stay in registers.
inline loop_range<int> unrolled(int count) { return loop(count).unroll(); }

/// The 64-bit id of this item's group.
inline position group_of(const _1D& r) { return r.group_id<std::int64_t>(); }

/// The items of a group, turned so that a subgroup's elements share a cache line in a view with this `lead`.
inline val<int> aligned_item(const _1D& r, int group, const val<int>& lead) {
    if (group < 32) return r.local_id();
    return r.local_id() - lead + cond(r.local_id() < lead, group, 0);
}

/// Whether a GPU's tiles have room for elements of these types. Larger ones take the CPU's shape, in small blocks.
template <class... Ts>
bool uses_tiles(const sequence& work) {
    return work.kind() != device_kind::cpu && ((sizeof(Ts) <= 64) && ...);
}

/// The elements that one item takes where there are no tiles.
inline int block_size(const sequence& work) { return work.kind() == device_kind::cpu ? any_cpu_tuning.block : 256; }

/// Fills `x` with `count` elements of `in`, `step` apart from `first`.
template <class T, class In>
void fetch(const array<T>& x, int count, const In& in, const position& first, int step) {
    for (auto k : unrolled(count)) x[k] = in[first + k * step];
}

/// The same where some may be past the end, which get the last of the `n` elements. Clamping their positions instead
/// would take two registers for each.
template <class T, class In>
void fetch_near_end(const array<T>& x, int count, const In& in, const position& first, int step, const position& n) {
    const val<T> last = in[n - 1];
    const val<int> left = min(n - first, count * step);
    for (auto k : unrolled(count)) {
        x[k] = last;
        if_(k * step < left, [&] { x[k] = in[first + k * step]; });
    }
}

/// `op(before, x)` if there is anything `before`; otherwise `x`.
template <class T, class Op>
val<T> after_any(const val<bool>& exists, const val<T>& before, const val<T>& x, const Op& op) {
    return cond(
        exists, [&] { return val<T>(op(before, x)); }, [&] { return x; });
}

/// `value(first)` to `value(first + count - 1)`, combined in order as a balanced tree.
template <class T, class Value, class Op>
val<T> fold_tree(int first, int count, const Value& value, const Op& op) {
    if (count == 1) return value(first);
    const val<T> left = fold_tree<T>(first, count / 2, value, op);
    return op(left, fold_tree<T>(first + count / 2, count - count / 2, value, op));
}

}  // namespace quoth::detail
