#include "data.hpp"

#include <quoth/algorithm.hpp>

namespace bench {
namespace {

using namespace quoth;

template <class T>
auto adder() {
    if constexpr (std::is_same_v<T, summary>)
        return commutative([](val<summary> a, val<summary> b) {
            return make<summary>(a.count + b.count, a.sum + b.sum, min(a.low, b.low), max(a.high, b.high));
        });
    else
        return std::plus<>{};
}

template <class T>
call sums(trial& with) {
    const auto in = with.input(values<T>(with.asked.n, with.asked.data));
    if (with.asked.what == task::sum)
        return [&with, in] { with.answer_with(reduce(in, empty_total<T>(), adder<T>()), loose); };
    return [in, out = with.output<T>(in.size(), loose)] { inclusive_scan(in, out, adder<T>()); };
}

template <class T>
call of_numbers(trial& with) {
    const auto in = with.input(values<T>(with.asked.n, with.asked.data));
    if (with.asked.what == task::max_element) return [&with, in] { with.answer_with(max_element(in)); };
    const auto b = with.input(values<T>(in.size(), pattern::uniform, 1));
    return [in, b, out = with.output<T>(in.size())] { copy(mapped(std::plus<>{}, in, b), out); };
}

template <class T>
call selections(trial& with) {
    const work& asked = with.asked;
    const auto in = with.input(values<T>(asked.n, asked.data));
    if (asked.what == task::count_if) return [&with, in] { with.answer_with(count_if(in, has_odd_key{})); };
    if (asked.what == task::find_if) {
        in.slice(0, asked.other).fill(T{});
        return [&with, in] { with.answer_with(find_if(in, has_odd_key{})); };
    }
    const auto out = with.output<T>(asked.n);
    switch (asked.what) {
        case task::copy_if: return [=, &with] { with.answer_with(copy_if(in, out, has_odd_key{})); };
        case task::unique: return [=, &with] { with.answer_with(unique(in, out, same_key{})); };
        case task::partition: return [=, &with] { with.answer_with(partition(in, out, has_odd_key{})); };
        case task::gather: return [=, at = with.input(indices(asked.n, asked.n, asked.data))] { gather(in, at, out); };
        default: return [=, at = with.input(permutation(asked.n, asked.data))] { scatter(in, at, out); };
    }
}

template <class T>
call totals(trial& with) {
    const work& asked = with.asked;
    const auto in = with.input(values<T>(asked.n));
    const auto offsets = offsets_of(asked.n, asked.other, asked.data);
    with.segments = offsets.size() - 1;
    if (asked.what == task::segmented_reduce) with.input(offsets);
    const auto keys = with.input(segment_of_each(offsets, asked.n));
    const auto out = with.output<T>(asked.what == task::segmented_reduce ? with.segments : asked.n, loose);
    if (asked.what == task::segmented_reduce) return [=] { segmented_reduce(in, offsets, out, 0); };
    if (asked.what == task::scan_by_key) return [=] { inclusive_scan_by_key(keys, in, out); };
    return [=, &with, firsts = with.output<int>(asked.n)] { with.answer_with(reduce_by_key(keys, in, firsts, out)); };
}

call counts(trial& with) {
    const work& asked = with.asked;
    const auto out = with.output<word>(asked.other);
    if (asked.type == element::u8)
        return [out, in = with.input(values<byte>(asked.n, asked.data))] { histogram(in, out); };
    return [out, in = with.input(indices(asked.n, asked.other, asked.data))] { histogram(in, out); };
}

}  // namespace

call our_streams(trial& with) {
    const element type = with.asked.type;
    switch (with.asked.what) {
        case task::add:
        case task::max_element: return numbers::pick(type, [&]<class T>(T) { return of_numbers<T>(with); });
        case task::sum:
        case task::scan: return summed::pick(type, [&]<class T>(T) { return sums<T>(with); });
        case task::count_if:
        case task::find_if:
        case task::copy_if:
        case task::unique:
        case task::partition:
        case task::gather:
        case task::scatter: return moved::pick(type, [&]<class T>(T) { return selections<T>(with); });
        case task::reduce_by_key:
        case task::scan_by_key:
        case task::segmented_reduce: return totalled::pick(type, [&]<class T>(T) { return totals<T>(with); });
        case task::histogram: return counts(with);
        default: return {};
    }
}

}  // namespace bench
