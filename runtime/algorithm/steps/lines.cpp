#include "runtime/algorithm/steps/lines.hpp"

#include <quoth/dsl/functions.hpp>

#include <fmt/format.h>

namespace quoth::detail::algorithms {
namespace {

/// `definition` has {0} for the name, {1} for the line's type, {2} for a lane's and {3} for their number.
ref call_on_line(const char* verb, const char* definition, ir::type_ref line,
                 std::initializer_list<call_argument> arguments, ir::type_ref result) {
    const std::string name = fmt::format("{}_{}", verb, line->name);
    return record_import(name,
                         fmt::format(fmt::runtime(definition), name, line->name, line->element->name, line->count),
                         arguments, result);
}

call_argument whole_array(const any_const_array& all) {
    return {call_argument::passing::array, {all.type(), all.handle()}};
}
call_argument by_value(const any_val& x) { return {call_argument::passing::value, {x.type(), read_whole(x)}}; }

}  // namespace

ir::type_ref line_of(ir::type_ref lane) { return ir::vector_type(lane, 32 / lane->size); }

any_val load_line(const any_const_array& all, const position& at, ir::type_ref line) {
    const char* definition =
        "{1} {0}(global const void* all, long at) {{ return vload{3}(0, (global const {2}*)all + at); }}";
    return {line, call_on_line("load", definition, line, {whole_array(all), by_value(at)}, line)};
}

void store_line(const any_array& all, const position& at, const any_val& line) {
    const char* definition = "void {0}(global void* all, long at, {1} x) {{ vstore{3}(x, 0, (global {2}*)all + at); }}";
    call_on_line("store", definition, line.type(), {whole_array(all), by_value(at), by_value(line)}, nullptr);
}

// PoCL leaves OpenCL's own `prefetch` out.
void fetch_ahead(const any_const_array& all, const position& at) {
    const char* definition = R"(void fetch_ahead(global const void* all, long byte)
{
#if defined(__x86_64__) || defined(__aarch64__)
    __builtin_prefetch((const void*)((size_t)all + byte), 0, 2);
#endif
})";
    const std::array arguments{whole_array(all), by_value(at * static_cast<int>(all.type()->size))};
    record_import("fetch_ahead", definition, arguments, nullptr);
}

// A vector that is made a lane at a time would be taken apart by the compiler, and put together at far greater cost.
any_val shuffled(const any_val& a, const any_val& b, callback<int(int)> from) {
    const ir::type_ref line = a.type();
    const std::size_t count = line->count;
    // No vector has room for two of the widest.
    if (count > 8)
        return composed(line, [&](int k) {
            const auto lane = static_cast<std::size_t>(from(k));
            return lane < count ? a.part(lane) : b.part(lane - count);
        });
    std::string lanes;
    for (int k = 0; k < static_cast<int>(count); ++k) lanes += fmt::format("{:x}", from(k));
    const std::string name = fmt::format("{}_lanes_{}", line->name, lanes);
    const std::string definition = fmt::format("{0} {1}({0} a, {0} b) {{ return (({2}{3})(a, b)).s{4}; }}", line->name,
                                               name, line->element->name, 2 * count, lanes);
    return {line, record_import(name, definition, std::array{by_value(a), by_value(b)}, line)};
}

any_val total_of_line(const any_val& line, ir::type_ref element) {
    const int parts = element->is_scalar() ? 1 : 2;
    any_var all = line;
    for (int half = static_cast<int>(line.type()->count) / 2; half >= parts; half /= 2)
        all += shuffled(all, all, [&](int k) { return k ^ half; });
    const auto lane = [&](int k) { return any_val(all).part(static_cast<std::size_t>(k)); };
    return parts == 1 ? lane(0) : composed(element, lane);
}

// Each round swaps the corners of squares twice as large. A line keeps its halves apart until the last, as AVX likes.
std::vector<any_val> transposed_lines(std::vector<any_val> rows) {
    const int lanes = static_cast<int>(rows.size());
    for (int side = 1; side < lanes; side *= 2) {
        std::vector<any_val> swapped;
        swapped.reserve(rows.size());
        for (int row = 0; row < lanes; ++row)
            swapped.push_back(
                shuffled(rows[static_cast<std::size_t>(row & ~side)], rows[static_cast<std::size_t>(row | side)],
                         [&](int k) { return ((k & side) != 0 ? lanes : 0) + (k & ~side) + (row & side); }));
        rows = std::move(swapped);
    }
    return rows;
}

}  // namespace quoth::detail::algorithms
