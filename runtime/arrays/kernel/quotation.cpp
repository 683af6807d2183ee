#include "runtime/arrays/kernel/methods.hpp"

#include <quoth/ir/detail/tree.hpp>

namespace quoth::detail::arrays {

any_quotation quotation_of(const program& code, int rank, location where) {
    std::vector<parameter_type> types;
    std::vector<std::string> names;
    std::size_t arrays = 0;
    for (const kernel_input& each : code.inputs) {
        types.push_back(each.type);
        names.push_back(each.name != nullptr ? each.name : ir::default_name(arrays++));
    }
    const auto body = [&](const range_spec& range, const ref* arguments) {
        switch (code.schedule.by) {
            case method::items: return trace_items(code, range, arguments);
            case method::batches: return trace_batches(code, range, arguments);
            case method::teams: return trace_teams(code, range, arguments);
            case method::strips: return trace_strips(code, range, arguments);
            case method::tiles: return trace_tiles(code, range, arguments);
        }
    };
    return any_quotation(trace_kernel({code.name, names, rank, types, where}, body));
}

}  // namespace quoth::detail::arrays
