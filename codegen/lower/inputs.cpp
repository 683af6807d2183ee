#include "codegen/lower/inputs.hpp"

#include <fmt/format.h>

namespace quoth::detail::codegen {

using ir::id;
using ir::op;
using ir::query;

std::string function_inputs::axis_name(int rank, int dimension, std::string_view prefix, std::string_view suffix,
                                       std::string_view lone) {
    constexpr std::array axes{"col", "row", "plane"};
    if (rank == 1) return std::string(lone);
    if (rank > 3) return fmt::format("{}dim{}{}", prefix, dimension, suffix == "s" ? "" : suffix);
    return fmt::format("{}{}{}", prefix, axes.at(static_cast<std::size_t>(rank - 1 - dimension)), suffix);
}

std::string function_inputs::name_of(input of) const {
    const ir::memory* m = of.memory == ir::none ? nullptr : &out_.built.memory_at(of.memory);
    switch (of.what) {
        case input::kind::array: return m->name;
        case input::kind::offset: return m->name + "_offset";
        case input::kind::extent: return m->name + axis_name(m->rank, of.dimension, "_", "s", "_size");
        case input::kind::lbound: return m->name + axis_name(m->rank, of.dimension, "_first_", "", "_first");
        case input::kind::range_size: return axis_name(rank(), of.dimension, "", "s", "n");
        case input::kind::range_offset: return axis_name(rank(), of.dimension, "first_", "", "first_id");
        case input::kind::global_id: return axis_name(rank(), of.dimension, "", "", "i");
        case input::kind::inside: break;
    }
    return "inside";
}

// An id that the kernel asks for as an `int` has been checked to fit one.
ir::type_ref function_inputs::id_type(int dimension) const {
    const auto d = static_cast<std::size_t>(dimension);
    if (kernel_.facts.narrow_id.at(d)) return ir::int_type();
    return kernel_.facts.wide_id.at(d) || form_.shifted ? ir::long_type() : ir::ulong_type();
}

id function_inputs::work_item(const char* function, int dimension) {
    return out_.intrinsic(function, ir::ulong_type(), {out_.integer(rank() - 1 - dimension)});
}

id function_inputs::in_prologue(const ir::block& made) {
    prologue_.insert(prologue_.end(), made.nodes.begin(), made.nodes.end());
    return made.result;
}

id function_inputs::parameter(input wanted) {
    if (const auto found = needed_.find(wanted); found != needed_.end()) return found->second;
    const id leaf = in_prologue(out_.nest([&] {
        if (wanted.what == input::kind::array) return out_.array(wanted.memory);
        const bool long_always = wanted.what == input::kind::offset || wanted.what == input::kind::range_offset;
        const ir::type_ref type = wanted.what == input::kind::global_id ? id_type(wanted.dimension)
                                  : wanted.what == input::kind::inside  ? ir::boolean_type()
                                  : long_always                         ? ir::long_type()
                                                                        : size_type();
        return out_.add({.kind = op::parameter, .type = type});
    }));
    return needed_[wanted] = leaf;
}

void function_inputs::touch(int memory) {
    const int storage = out_.built.storage_of(memory);
    const ir::memory& m = out_.built.memory_at(storage);
    if (!m.of_function && m.space != ir::space::constant) parameter({storage, input::kind::array});
}

id function_inputs::get(input wanted) {
    switch (wanted.what) {
        case input::kind::array: return touch(wanted.memory), out_.array(wanted.memory);
        case input::kind::extent: return extent(wanted.memory, wanted.dimension);
        case input::kind::lbound: {
            const ir::memory& m = out_.built.memory_at(wanted.memory);
            const bool based = form_.based && m.sizing == ir::sizing::passed && m.space == ir::space::global;
            return based ? parameter(wanted) : out_.zero(size_type());
        }
        case input::kind::global_id:
            return is_kernel_ ? ids.global.at(static_cast<std::size_t>(wanted.dimension)) : parameter(wanted);
        case input::kind::inside: return is_kernel_ ? ids.inside : parameter(wanted);
        default: return parameter(wanted);
    }
}

id function_inputs::extent(int memory, int dimension) {
    const ir::memory& m = out_.built.memory_at(memory);
    if (m.sizing == ir::sizing::fixed) return out_.integer(size_type(), m.extents[static_cast<std::size_t>(dimension)]);
    if (m.sizing == ir::sizing::passed) return parameter({memory, input::kind::extent, dimension});
    if (m.sizing == ir::sizing::per_subgroup) return out_.convert(answer(query::group_items, 0), size_type());
    const auto whole = static_cast<std::int64_t>(out_.built.memory_at(m.base).element->size);
    const auto part = static_cast<std::int64_t>(m.element->size);
    const id count = answer(ir::array_query::size, m.base, 0);
    if (part % whole == 0) return out_.binary(op::divide, count, out_.integer(part / whole));
    const id bytes = out_.binary(op::multiply, out_.convert(count, ir::long_type()), out_.integer(whole));
    return out_.binary(op::divide, bytes, out_.integer(part));
}

id function_inputs::answer(ir::array_query what, int memory, int dimension) {
    switch (what) {
        case ir::array_query::extent: return extent(memory, dimension);
        case ir::array_query::lbound: return get({memory, input::kind::lbound, dimension});
        case ir::array_query::ubound: {
            const id last = out_.binary(op::subtract, extent(memory, dimension), out_.integer(1));
            return out_.binary(op::add, get({memory, input::kind::lbound, dimension}), last);
        }
        case ir::array_query::size: break;
    }
    id size = extent(memory, 0);
    for (int d = 1; d < out_.built.memory_at(memory).rank; ++d)
        size = out_.binary(op::multiply, size, extent(memory, d));
    return size;
}

id function_inputs::answer(query what, int dimension) {
    if (what == query::global_id) return get({ir::none, input::kind::global_id, dimension});
    if (what == query::global_size) return get({ir::none, input::kind::range_size, dimension});
    if (what == query::inside) return get({ir::none, input::kind::inside});
    const auto key = std::pair(what, dimension);
    if (!answers_.contains(key))
        answers_.emplace(key, in_prologue(out_.nest([&] { return compute(what, dimension); })));
    return answers_.at(key);
}

id function_inputs::compute(query what, int dimension) {
    const auto d = static_cast<std::size_t>(dimension);
    const auto from_driver = [&](const char* function, const char* prefix, const char* suffix, const char* lone,
                                 bool narrow = true) {
        const id value = out_.convert(work_item(function, dimension), narrow ? ir::int_type() : ir::long_type());
        return out_.named(ir::permanent(axis_name(rank(), dimension, prefix, suffix, lone)), value);
    };
    const int lanes = device_.subgroup_size;
    // As unsigned, the division is a shift.
    const auto item_by_lanes = [&](op kind_of_division, const char* name) {
        const id item = out_.convert(answer(query::item_in_group, 0), ir::uint_type());
        return out_.named(name, out_.convert(out_.binary(kind_of_division, item, out_.integer(lanes)), ir::int_type()));
    };
    switch (what) {
        case query::local_id: return from_driver("get_local_id", "local_", "", "item");
        case query::local_size:
            if (kernel_.tree.required_items() != 0)
                return out_.integer(static_cast<std::int64_t>(kernel_.tree.required_group.at(d)));
            return from_driver("get_local_size", "local_", "s", "items");
        case query::group_id:
            return from_driver("get_group_id", "group_", "", "group", kernel_.facts.narrow_groups.at(d));
        case query::num_groups:
            return from_driver("get_num_groups", "group_", "s", "groups", kernel_.facts.narrow_groups.at(d));
        case query::item_in_group:
        case query::group_items: {
            const bool counts = what == query::group_items;
            id total = answer(counts ? query::local_size : query::local_id, 0);
            for (int next = 1; next < rank(); ++next) {
                total = out_.binary(op::multiply, total, answer(query::local_size, next));
                if (!counts) total = out_.binary(op::add, total, answer(query::local_id, next));
            }
            return rank() == 1 ? total : out_.named(counts ? "items" : "item", total);
        }
        case query::lane_id: return lanes == 1 ? out_.integer(0) : item_by_lanes(op::remainder, "lane");
        case query::subgroup_id:
            return lanes == 1 ? answer(query::item_in_group, 0) : item_by_lanes(op::divide, "subgroup");
        case query::subgroup_lanes:
            if (form_.partial_subgroups) {
                const id before = out_.binary(op::multiply, answer(query::subgroup_id, 0), out_.integer(lanes));
                const id left = out_.binary(op::subtract, answer(query::group_items, 0), before);
                return out_.named("lanes", out_.call(ir::builtin::min, ir::int_type(), {left, out_.integer(lanes)}));
            }
            [[fallthrough]];
        default: return out_.integer(lanes);
    }
}

}  // namespace quoth::detail::codegen
