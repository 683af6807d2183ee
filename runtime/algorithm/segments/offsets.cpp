#include "runtime/algorithm/input/computed.hpp"
#include "runtime/algorithm/reduce.hpp"
#include "runtime/algorithm/segments/segments.hpp"
#include "runtime/algorithm/steps/gathering.hpp"
#include "runtime/algorithm/transform.hpp"

#include <fmt/format.h>

namespace quoth::detail::algorithms {
namespace {

/// What is found out about all offsets. Where there are several findings, the largest of each part holds.
enum finding { longest, first_offset, last_offset };

/// A wrong offset counts as a length above this, and the earliest as the largest.
constexpr std::int64_t wrong_length = std::int64_t{1} << 62;

any_val length_before(const element_index& i, const reader& offsets, const position& n) {
    const val<std::uint64_t> own = cast<std::uint64_t>(offsets[i.flat]);
    return cond(is_wrong_offset(offsets, i.flat, n), INT64_MAX - i.flat,
                cast<std::int64_t>(own - cast<std::uint64_t>(offsets[max(i.flat - 1, 0)])));
}

any_val longer(const any_val& a, const any_val& b) { return max(cast<std::int64_t>(a), cast<std::int64_t>(b)); }
any_val larger_findings(const any_val& a, const any_val& b) { return max(cast<long4>(a), cast<long4>(b)); }

void survey_offsets(const _1D& r, sweep pass, const reader& lengths, const reader& offsets, const position& count,
                    const std::optional<status_board>& posts, const any_array& findings) {
    var<std::int64_t> most;
    pass.elements(r, lengths, count, [&](const any_val& length) { most = cast<std::int64_t>(longer(most, length)); });
    combine_all(r, pass.group, most, operation(longer), posts, [&](const position& slot, const any_val& total) {
        findings[slot] = make<long4>(cast<std::int64_t>(total), cast<std::int64_t>(offsets[0]),
                                     cast<std::int64_t>(offsets[count - 1]), 0);
    });
}

void find_out(job& work, const any_view& offsets, std::size_t n, const typed_buffer& result) {
    const any_view lengths = computed(ir::long_type(), flat_shape(offsets.size()), length_before, offsets, wide(n));
    const sweep_plan plan = plan_sweep(work, lengths, work.strategy().gpu.group);
    const auto posts = board_to_gather(work, plan.pass.group, plan.groups, lengths.type());
    const bool is_one_launch = posts || plan.groups == 1;
    const typed_buffer findings = is_one_launch ? result : work.scratch(result.type, plan.groups);
    work.launch({"check_offsets", plan.range()}, survey_offsets, plan.pass, lengths, offsets, wide(offsets.size()),
                posts, findings);
    if (!is_one_launch)
        reduce_rows(work, view_of(findings), result, std::nullopt,
                    operation(larger_findings, operation::order::commutes));
}

any_val multiple_of(const element_index& i, const position& length) { return i.flat * length; }

[[noreturn]] void refuse_offset(job& work, const any_view& offsets, std::size_t i, std::size_t n) {
    const std::int64_t own = integer_at(work, offsets, i);
    const std::string why = own < 0 || own > wide(n) ? fmt::format("but there are {} elements", n)
                                                     : fmt::format("after {}", integer_at(work, offsets, i - 1));
    work.refuse(fmt::format("offset {} is {}, {}", i, own, why),
                "Offsets never decrease, and lie from 0 to the number of elements.");
}

}  // namespace

val<bool> is_wrong_offset(const reader& offsets, const position& i, const position& n) {
    const val<std::uint64_t> own = cast<std::uint64_t>(offsets[i]);
    return (own > cast<std::uint64_t>(n)) | (own < cast<std::uint64_t>(offsets[max(i - 1, 0)]));
}

segments checked_segments(job& work, const any_view& offsets, std::size_t n) {
    if (offsets.size() == 0) work.refuse("there are no offsets", "Pass one more than there are segments.");
    const typed_buffer result = work.result(type_of<long4>());
    work.fit([&] { find_out(work, offsets, n, result); });
    std::array<std::int64_t, 4> found{};
    work.read(result, found.data());
    if (found[longest] > wrong_length)
        refuse_offset(work, offsets, static_cast<std::size_t>(INT64_MAX - found[longest]), n);
    return {offsets, static_cast<std::size_t>(found[first_offset]),
            static_cast<std::size_t>(found[last_offset] - found[first_offset]),
            static_cast<std::size_t>(found[longest])};
}

segments rows_as_segments(std::size_t rows, std::size_t length) {
    return {computed(type_of<std::int64_t>(), flat_shape(rows + 1), multiple_of, wide(length)), 0, rows * length,
            length};
}

}  // namespace quoth::detail::algorithms
