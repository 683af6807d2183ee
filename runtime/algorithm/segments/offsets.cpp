#include "runtime/algorithm/input/computed.hpp"
#include "runtime/algorithm/reduce.hpp"
#include "runtime/algorithm/segments/segments.hpp"
#include "runtime/algorithm/transform.hpp"

#include <fmt/format.h>

namespace quoth::detail::algorithms {
namespace {

// What is found out about all offsets is the largest of each of these, so those of which the least counts are negated.
enum finding { first_wrong, longest, lowest, highest };

any_val findings_at(const element_index& i, const reader& offsets, const position& n) {
    const val<std::uint64_t> own = cast<std::uint64_t>(offsets[i.flat]);
    const val<std::uint64_t> previous = cast<std::uint64_t>(offsets[max(i.flat - 1, 0)]);
    const val<bool> is_wrong = (own > cast<std::uint64_t>(n)) | (own < previous);
    return make<long4>(cond(is_wrong, -i.flat, INT64_MIN), cast<std::int64_t>(own - previous), cast<std::int64_t>(-own),
                       cast<std::int64_t>(own));
}

any_val larger_findings(const any_val& a, const any_val& b) { return max(cast<long4>(a), cast<long4>(b)); }

any_val multiple_of(const element_index& i, const position& length) { return i.flat * length; }

[[noreturn]] void refuse_offset(job& work, const any_view& offsets, std::size_t i, std::size_t n) {
    const std::int64_t own = integer_at(work, offsets, i);
    const std::string why = own < 0 || own > wide(n) ? fmt::format("but there are {} elements", n)
                                                     : fmt::format("after {}", integer_at(work, offsets, i - 1));
    work.refuse(fmt::format("offset {} is {}, {}", i, own, why),
                "Offsets never decrease, and lie from 0 to the number of elements.");
}

}  // namespace

segments checked_segments(job& work, const any_view& offsets, std::size_t n) {
    if (offsets.size() == 0) work.refuse("there are no offsets", "Pass one more than there are segments.");
    const typed_buffer result = work.result(type_of<long4>());
    const any_view each = computed(result.type, flat_shape(offsets.size()), findings_at, offsets, wide(n));
    work.fit(
        [&] { reduce_rows(work, each, result, std::nullopt, operation(larger_findings, operation::order::commutes)); });
    std::array<std::int64_t, 4> found{};
    work.read(result, found.data());
    if (found[first_wrong] != INT64_MIN) refuse_offset(work, offsets, static_cast<std::size_t>(-found[first_wrong]), n);
    return {offsets, static_cast<std::size_t>(-found[lowest]), static_cast<std::size_t>(found[highest] + found[lowest]),
            static_cast<std::size_t>(found[longest])};
}

segments rows_as_segments(std::size_t rows, std::size_t length) {
    return {computed(type_of<std::int64_t>(), flat_shape(rows + 1), multiple_of, wide(length)), 0, rows * length,
            length};
}

}  // namespace quoth::detail::algorithms
