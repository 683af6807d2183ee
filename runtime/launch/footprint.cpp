#include "runtime/launch/footprint.hpp"

#include <fmt/format.h>

namespace quoth::detail {
namespace {

/// Whether `count` numbers from `first` lie within `room` numbers from `lowest`.
bool within(std::int64_t first, std::size_t count, std::int64_t lowest, std::size_t room) {
    const std::size_t skipped = static_cast<std::size_t>(first) - static_cast<std::size_t>(lowest);
    return first >= lowest && skipped <= room && count <= room - skipped;
}

bool fit_int(std::int64_t first, std::size_t count) { return within(first, count, INT32_MIN, std::size_t{1} << 32); }

std::string with_start(std::string extents, const std::int64_t* first, int rank) {
    if (std::all_of(first, first + rank, [](std::int64_t each) { return each == 0; })) return extents;
    for (int d = 0; d < rank; ++d) extents += fmt::format("{}{}", d == 0 ? " from (" : ", ", first[d]);
    return extents + ")";
}

void check_array(const kernel_state& kernel, std::size_t i, const codegen::array_use& use, const resolved& array,
                 const range_spec& range, const std::array<std::size_t, 3>& items, location where) {
    const std::size_t element_size = kernel.parameters[i].type.type->size;
    const auto too_small = [&](const std::string& has) {
        kernel.refuse(i,
                      fmt::format("the range is {}{} but the array is {}",
                                  with_start(describe(items, range.rank), range.offset.data(), range.rank),
                                  items != range.size ? " with its padding" : "", has),
                      where,
                      items != range.size ? "Guard the access with r.inside()."
                                          : "Pass an array at least as large as the range.");
    };
    const shape local{1, {array.count}};
    const shape& bounds = array.shape != nullptr ? *array.shape : local;
    for (std::size_t d = 0; use.always_by_range && d < static_cast<std::size_t>(range.rank); ++d)
        if (!within(range.offset[d], items[d], bounds.lbounds[d], bounds.extents[d]))
            too_small(with_start(describe(bounds), bounds.lbounds.data(), range.rank));
    if (use.always_by_id != 0) {
        const std::size_t count = array.count * element_size / use.always_by_id;
        if (!within(range.offset[0], items[0], 0, count))
            too_small(use.always_by_id == element_size ? std::to_string(count)
                                                       : fmt::format("{} of {} bytes each", count, use.always_by_id));
    }
    if (use.view_alignment > 1 && array.count != 0 && array.offset * element_size % use.view_alignment != 0)
        kernel.refuse(i,
                      fmt::format("the slice starts at byte {}, but as<T>() needs it aligned to {}",
                                  array.offset * element_size, use.view_alignment),
                      where, "Start the slice at such a multiple, or copy it to a buffer of its own.");

    bool fits = use.narrow_size == 0 || array.count * element_size / use.narrow_size <= INT32_MAX;
    for (std::size_t d = 0; use.narrow_queries && d < static_cast<std::size_t>(bounds.rank); ++d)
        fits = fits && bounds.extents[d] <= INT32_MAX && fit_int(bounds.lbounds[d], bounds.extents[d]);
    if (!fits)
        kernel.refuse(
            i,
            fmt::format("the array has {} elements, and its size or bounds do not fit the int that the kernel asks for",
                        array.count),
            where, "Ask for a.size<std::int64_t>(), and the like.");
}

}  // namespace

void check_footprint(const kernel_state& kernel, const codegen::facts& facts, const range_spec& range,
                     const std::array<std::size_t, 3>& items, const resolved_list& arguments, location where) {
    for (std::size_t d = 0; d < static_cast<std::size_t>(range.rank); ++d) {
        const bool ids_fit = facts.narrow_id[d] ? fit_int(range.offset[d], items[d])
                                                : within(range.offset[d], items[d], INT64_MIN, SIZE_MAX);
        if (!ids_fit || (facts.narrow_size[d] && range.size[d] > INT32_MAX))
            kernel.refuse(
                fmt::format("the range is {}, and its ids or size do not fit the type that the kernel asks for",
                            with_start(describe(range.size, range.rank), range.offset.data(), range.rank)),
                where, "Ask for r.global_id<std::int64_t>() and the like, or index with a[r].");
    }
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        if (kernel.parameters[i].type.kind == parameter_kind::value) continue;
        check_array(kernel, i, facts.arrays[i], arguments[i], range, items, where);
    }
}

void report_fault(const std::string& kernel, const codegen::check_site& site, const codegen::fault_record& fault,
                  const range_spec& range) {
    using test = codegen::check_site::test;
    std::string item;
    const auto rank = static_cast<std::size_t>(range.rank);
    for (std::size_t d = 0; d < rank; ++d)
        item += fmt::format("{}{}", d == 0 ? "" : ", ", fault.item.at(rank - 1 - d) + range.offset.at(d));
    std::string what = "check failed: " + site.text, remedy = "Correct the kernel or its input.";
    if (site.tests == test::division) {
        what =
            fault.value != 0 ? "an integer is divided by zero" : "the lowest integer is divided by -1, which overflows";
        remedy = "Guard the division with if_ or cond.";
    } else if (site.tests != test::user) {
        what = fmt::format("index {} is out of bounds for {}{}, whose extent is {}{}", fault.value,
                           site.tests == test::index ? fmt::format("dimension {} of ", site.dimension) : "", site.text,
                           fault.count, fault.first != 0 ? fmt::format(" from {}", fault.first) : "");
        remedy = "Guard the access with if_ or cond, or pass a larger array.";
    }
    fail(failure::kernel,
         fmt::format("kernel \"{}\", work-item {}: {}", kernel, rank == 1 ? item : "(" + item + ")", what), site.where,
         remedy);
}

void report_cut_loops(const std::string& kernel, location where) {
    fail(failure::kernel,
         fmt::format("kernel \"{}\" has wrong results: llvmpipe ends an item's loops after 65,535 rounds in all",
                     kernel),
         where, "Share the work among more items or launches, or use another driver, such as PoCL.");
}

}  // namespace quoth::detail
