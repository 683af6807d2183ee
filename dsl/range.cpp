#include "dsl/recorder.hpp"

#include <quoth/dsl/array.hpp>

#include <fmt/format.h>

namespace quoth::detail {

void whole_number::refuse(const char* what) const {
    fail(failure::argument, fmt::format("{} is {}", what, value), where, "Pass a number from 0 to 2^63 - 1.");
}

void range_spec::set_size(std::initializer_list<whole_number> sizes) {
    const auto dimensions = static_cast<std::size_t>(rank);
    const whole_number* given = sizes.begin();
    for (std::size_t d = 0; d < dimensions; ++d) size.at(d) = given[d].checked("the size of a range");
    if (sizes.size() > dimensions) set_group(sizes);
}

// The group's sizes are the last of `sizes`.
void range_spec::set_group(std::initializer_list<whole_number> sizes) {
    const whole_number* given = sizes.end() - rank;
    for (std::size_t d = 0; d < static_cast<std::size_t>(rank); ++d) {
        if (given[d].value <= 0)
            fail(failure::argument, fmt::format("the size of a group is {}", given[d].value), given[d].where,
                 "Pass a positive size, or none to let Quoth choose.");
        group.at(d) = static_cast<std::size_t>(given[d].value);
    }
}

void require_symbolic(const range_spec& range, location where) {
    const recorder& into = recorder::active(where);
    if (range.trace != into.serial())
        into.refuse("this range is not the kernel's own", "Use the range that is the lambda's first parameter.");
}

ref record_query(const range_spec& of, ir::query what, whole_number dimension, ir::type_ref type) {
    require_symbolic(of, dimension.where);
    recorder& into = recorder::active();
    if (dimension.value < 0 || dimension.value >= of.rank)
        into.refuse(fmt::format("a _{}D range has no dimension {}", of.rank, dimension.value),
                    "Dimensions count from 0, which is the row.");
    return into.value(into.ask(what, static_cast<int>(dimension.value), type));
}

void record_required_group(const range_spec& of, std::initializer_list<whole_number> sizes) {
    require_symbolic(of, sizes.begin()->where);
    recorder& into = recorder::active();
    range_spec wanted = of;
    wanted.set_group(sizes);
    if (into.built.required_group[0] != 0 && into.built.required_group != wanted.group)
        into.refuse("require_local_size is called with two different sizes", "A kernel has one: keep either call.");
    into.built.required_group = wanted.group;
}

}  // namespace quoth::detail
