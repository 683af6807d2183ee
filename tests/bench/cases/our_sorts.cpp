#include "data.hpp"

#include <quoth/algorithm.hpp>

namespace bench {
namespace {

using namespace quoth;

template <class T>
call plain_sort(trial& with) {
    const auto out = with.output<T>(with.input(values<T>(with.asked.n, with.asked.data)).size());
    with.copied = 1;
    return [out] { sort(out, std::conditional_t<std::is_same_v<T, summary>, lesser_key, std::less<>>{}); };
}

template <class T>
call with_keys(trial& with) {
    const work& asked = with.asked;
    const auto in = with.input(values<T>(asked.n, asked.data));
    if (asked.what == task::argsort) return [in, out = with.output<int>(asked.n)] { argsort(in, out); };
    if (asked.what == task::top_k)
        return [in, out = with.output<T>(asked.other), at = shared_provider().alloc<int>(asked.other)] {
            top_k(in, out, at);
        };
    if (asked.what == task::sort_by_key) {
        with.input(values<word>(asked.n, pattern::sorted));
        with.copied = 2;
        const auto keys = with.output<T>(asked.n);
        return [keys, out = with.output<word>(asked.n)] { sort_by_key(keys, out); };
    }
    const auto table = with.input(values<T>(asked.other, pattern::uniform, 1));
    sort(table);
    if (asked.what == task::lower_bound) return [=, out = with.output<int>(asked.n)] { lower_bound(table, in, out); };
    sort(in);
    return [=, out = with.output<T>(asked.n + asked.other)] { merge(in, table, out); };
}

call by_segments(trial& with) {
    const work& asked = with.asked;
    with.input(values<word>(asked.n));
    const auto offsets = with.input(offsets_of(asked.n, asked.other, asked.data));
    with.input(segment_of_each(offsets, asked.n));
    with.segments = offsets.size() - 1;
    with.copied = 1;
    return [offsets, out = with.output<word>(asked.n)] { segmented_sort(out, offsets); };
}

}  // namespace

call our_sorts(trial& with) {
    switch (with.asked.what) {
        case task::sort: return sorted::pick(with.asked.type, [&]<class T>(T) { return plain_sort<T>(with); });
        case task::lower_bound:
        case task::merge:
        case task::sort_by_key:
        case task::argsort:
        case task::top_k: return searched::pick(with.asked.type, [&]<class T>(T) { return with_keys<T>(with); });
        case task::segmented_sort: return by_segments(with);
        default: return {};
    }
}

}  // namespace bench
