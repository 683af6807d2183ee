#include "runtime/algorithm/steps/gathering.hpp"

#include "runtime/algorithm/steps/elements.hpp"

#include <utility>

namespace quoth::detail::algorithms {

given_t<std::optional<status_board>> board_to_gather(job& work, int group, std::size_t groups, ir::type_ref total) {
    if (!work.strategy().looks_back || groups == 1 || group == 1 || std::cmp_greater(groups, 2 * group))
        return std::nullopt;
    const posting form{static_cast<int>(total->size)};
    std::uint32_t generation = 0;
    const buffer<std::uint64_t> words = work.status_words(groups * static_cast<std::size_t>(form.words()), generation);
    return given_t<status_board>{words, generation, form, form.words()};
}

void combine_items(const _1D& r, const any_val& own, const position& holders, any_operator op, element_visitor take) {
    const any_val upto = group_inclusive_scan(own, op);
    if_(r.local_id() == min(holders, r.local_size()) - 1, [&] { take(upto); });
}

void gather_totals(const _1D& r, const status_board& posts, const any_val& any_total, any_operator op,
                   element_visitor take) {
    const position groups = r.num_groups<std::int64_t>();
    barrier();
    if_(group_of(r) == groups - 1, [&] {
        any_var sum = any_total, seen = any_total;
        for (auto slot : loop(position(r.local_id()), groups, r.local_size()).unroll(1)) {
            var<std::uint32_t> state = status_board::empty;
            while_([&] { return state == status_board::empty; }, [&] { posts.peek(slot, state, seen); });
            sum = after_any(slot >= r.local_size(), sum, seen, op);
        }
        combine_items(r, sum, groups, op, take);
    });
}

void combine_all(const _1D& r, int group, const any_val& own, any_operator op, const std::optional<status_board>& posts,
                 callback<void(const position& slot, const any_val& total)> take) {
    if (group == 1) return take(group_of(r), own);
    combine_items(r, own, group, op, [&](const any_val& total) {
        posts ? posts->post(group_of(r), status_board::own_total, total) : take(group_of(r), total);
    });
    if (posts) gather_totals(r, *posts, own, op, [&](const any_val& total) { take(0, total); });
}

}  // namespace quoth::detail::algorithms
