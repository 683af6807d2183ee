#include "runtime/algorithm/sort/order_check.hpp"

namespace quoth::detail::algorithms {

order_check::order_check(const _1D& r) : r_(r) {
    if_(r.local_id() == 0, [&] { any_saw_disorder_[0] = 0; });
}

void order_check::compare(const digit& by, const any_val& earlier, const any_val& later) {
    saw_disorder_ |= by.so_far(later) < by.so_far(earlier);
}

void order_check::repair(const digit& by, const reader& keys, const position& first, const val<int>& count,
                         const any_array& out, callback<any_val()> place) const {
    if_(saw_disorder_, [&] { atomic_or(any_saw_disorder_[0], 1); });
    barrier();
    const val<int> bin = r_.local_id();
    if_(any_saw_disorder_[0] != 0 && bin < by.bins, [&] {
        any_var next = place();
        for (auto i : loop(count).unroll(1)) {
            const any_val key = keys[first + i];
            if_(by(key) == bin, [&] {
                out[next] = key;
                next += 1;
            });
        }
    });
}

}  // namespace quoth::detail::algorithms
