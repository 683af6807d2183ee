// Optionals and variants: their types, and what is done with them.
#include "dsl/recorder.hpp"

#include <quoth/dsl/variant.hpp>

#include <fmt/format.h>

namespace quoth::detail {
namespace {

using ir::id;
using ir::op;

struct sum_offsets {
    std::size_t held = 0, tag = 0, tag_bytes = 0;
};

/// The tag is the bytes that change it. `holding` is its value when the first alternative is held.
sum_offsets measure(const sum_layout& host, std::byte holding) {
    std::vector<std::byte> room(host.size + host.align);
    void* start = room.data();
    std::size_t space = room.size();
    auto* object = static_cast<std::byte*>(std::align(host.align, host.size, start, space));
    sum_offsets found;
    for (std::size_t at = 0; at < host.size; ++at) {
        object[at] = std::byte{1};
        if (host.tag_of(object) != 0 && found.tag_bytes++ == 0) found.tag = at;
        object[at] = std::byte{0};
    }
    object[found.tag] = holding;
    found.held = static_cast<std::size_t>(static_cast<const std::byte*>(host.held_by(object)) - object);
    return found;
}

id held_part(recorder& into, id sum, std::size_t index) {
    const id payload = into.member(sum, ir::payload_field);
    return into.type_of(sum)->is_variant() ? into.member(payload, index + 1) : payload;
}

id read_tag(recorder& into, const operand& sum) {
    return into.read({sum.type->part(ir::tag_field), sum.symbolic.at(sum.type->offset_of(ir::tag_field))});
}

id names_alternative(recorder& into, id tag, std::size_t index) {
    if (into.type_of(tag)->is_boolean()) return tag;
    return into.binary(op::equal, tag, into.integer(static_cast<std::int64_t>(index)));
}

ref held_unchecked(recorder& into, const operand& sum, std::size_t index) {
    const id place = sum.symbolic.place == ir::none ? ir::none : held_part(into, into.place(sum), index);
    return into.element_of(place,
                           sum.symbolic.value == ir::none ? into.load(place) : held_part(into, into.read(sum), index));
}

class matcher {
public:
    matcher(const operand& variant, callback<ref(std::size_t, ref)> arm)
        : into_(recorder::active()),
          variant_(variant),
          arm_(arm),
          tag_(read_tag(into_, variant)),
          last_(variant.type->alternatives() - 1) {}

    void run_arms() {
        if (last_ == 0) return static_cast<void>(run_arm(0));
        ir::node branch{.kind = op::branch};
        for (std::size_t i = 0; i <= last_; ++i) {
            if (i != last_) branch.blocks.push_back(into_.enclose([&] { return names_alternative(into_, tag_, i); }));
            branch.blocks.push_back(into_.enclose([&] { run_arm(i); }));
        }
        into_.add_nesting(std::move(branch));
    }

    id choose_from(std::size_t first) {
        if (first == last_) return into_.read(run_arm(first));
        const id test = names_alternative(into_, tag_, first);
        ir::block own = into_.enclose([&] { return into_.read(run_arm(first)); });
        ir::block others = into_.enclose([&] { return choose_from(first + 1); });
        const ir::type_ref type = into_.type_of(own.result);
        return into_.add_nesting(
            {.kind = op::choose, .type = type, .operands = {test}, .blocks = {std::move(own), std::move(others)}});
    }

private:
    ref run_arm(std::size_t index) { return arm_(index, held_unchecked(into_, variant_, index)); }

    recorder& into_;
    const operand& variant_;
    callback<ref(std::size_t, ref)> arm_;
    id tag_;
    std::size_t last_;
};

}  // namespace

ir::type_ref optional_type(ir::type_ref value, const sum_layout& host) {
    const sum_offsets at = measure(host, std::byte{1});
    return ir::record_type("optional_" + value->name,
                           {{"value", value, at.held}, {"has_value", ir::boolean_type(), at.tag}}, host.size,
                           host.align, ir::record_role::optional);
}

ir::type_ref variant_type(const std::vector<ir::type_ref>& alternatives, const sum_layout& host) {
    constexpr std::size_t most_in_name = 3;
    std::string name;
    std::vector<ir::field> members;
    for (const ir::type_ref each : alternatives) {
        if (members.size() < most_in_name) name += (name.empty() ? "" : "_or_") + each->name;
        members.push_back({each->is_aggregate() ? each->name : each->name + "_value", each});
    }
    const ir::type_ref payload = ir::overlay_type("any_of_" + name, std::move(members));
    const sum_offsets at = measure(host, std::byte{0});
    return ir::record_type("variant_" + name,
                           {{"as", payload, at.held}, {"index", ir::integer_type(at.tag_bytes, false), at.tag}},
                           host.size, host.align, ir::record_role::variant);
}

ir::type_ref empty_type(std::string name, std::size_t size, std::size_t align) {
    return ir::record_type(std::move(name), {{"unused", ir::integer_type(1, false), 0}}, size, align,
                           ir::record_role::empty);
}

ref record_alternative(ir::type_ref variant, std::size_t index, const operand& value) {
    recorder& into = recorder::active();
    return into.value(into.holding(variant, index, into.read(value)));
}

ref record_holds(const operand& sum, std::size_t index) {
    recorder& into = recorder::active();
    return into.value(names_alternative(into, read_tag(into, sum), index));
}

ref record_index(const operand& variant) {
    recorder& into = recorder::active();
    return into.value(into.convert(read_tag(into, variant), type_of<std::size_t>()));
}

ref record_held(const operand& sum, std::size_t index, location where) {
    recorder& into = recorder::active(where);
    const id holds = names_alternative(into, read_tag(into, sum), index);
    if (into.known(holds) == 1) return held_unchecked(into, sum, index);
    const std::string message = sum.type->is_optional()
                                    ? "the optional has no value"
                                    : fmt::format("the variant does not hold its alternative {}, {}", index,
                                                  sum.type->alternative(index)->name);
    const id check = into.add({.kind = op::check,
                               .detail = ir::detail_of(ir::check_origin::implied),
                               .attribute = into.add_text(message),
                               .where = into.latest(),
                               .operands = {holds}});
    const ref held = held_unchecked(into, sum, index);
    for (const id each : {held.value, held.place})
        if (each > check) into.companions[each] = check;
    return held;
}

ref record_value_or(const operand& optional, const operand& otherwise) {
    recorder& into = recorder::active();
    const id whole = into.read(optional), test = into.member(whole, ir::tag_field), fallback = into.read(otherwise);
    return into.value(into.choose(test, into.nest([&] { return held_part(into, whole, 0); }), {{}, fallback}));
}

ref record_match(const operand& variant, ir::type_ref result, callback<ref(std::size_t, ref)> arm) {
    matcher arms(variant, arm);
    if (result != nullptr) return recorder::active().value(arms.choose_from(0));
    arms.run_arms();
    return {};
}

}  // namespace quoth::detail
