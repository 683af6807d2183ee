// The views that users can make.
#include "runtime/algorithm/input/view_source.hpp"

#include <fmt/format.h>

#include <bit>

namespace quoth::detail {
namespace algorithms {
namespace {

/// The driver merges the reads of all lanes into one.
any_val element_of_run(const any_array& elements, const element_index& i) {
    const std::size_t bytes = elements.type()->size,
                      words = static_cast<std::size_t>(i.run) * bytes / sizeof(std::uint32_t);
    const std::size_t byte = static_cast<std::size_t>(i.lane) * bytes;
    const position index = (i.flat - i.lane) >> std::countr_zero(static_cast<unsigned>(i.run));
    const any_val all = elements.as(words == 1 ? ir::uint_type() : ir::vector_type(ir::uint_type(), words))[index];
    const any_val bits =
        cast((words == 1 ? all : all.part(byte / 4)) >> static_cast<int>(byte % 4 * 8), ir::integer_type(bytes, false));
    return elements.type()->is_real() ? bit_cast(bits, elements.type()) : cast(bits, elements.type());
}

class elements_source final : public view_source {
public:
    explicit elements_source(const typed_buffer& all) : view_source(all.type, all.shape()), flat_(all.flat()) {}

    void bind(kernel_call& to, const detail::shape&) const override {
        to.add_constant(source_kind::elements);
        to.add_constant(reads_runs());
        to.add_array(flat_.elements, type, access::read_in_step);
    }
    element_source receive(symbolic_arguments& from, const detail::shape&) const override {
        const any_array elements(type, from.take());
        return [elements, in_runs = reads_runs()](const element_index& i) {
            const bool fills_word = static_cast<std::size_t>(i.run) * elements.type()->size >= sizeof(std::uint32_t);
            return in_runs && fills_word ? read_whole(element_of_run(elements, i)) : elements[i.flat].handle();
        };
    }
    std::shared_ptr<provider_state> owner(location where) const override { return flat_.elements.owner(where); }
    void describe(view_visitor& to) const override { to.elements(flat_); }
    int misalignment() const override { return misalignment_of(flat_); }
    std::size_t widest_read() const override { return type->size; }
    std::optional<typed_buffer> stored() const override { return flat_; }

private:
    [[nodiscard]] bool reads_runs() const {
        return type->is_scalar() && type->size <= 2 && flat_.elements.offset * type->size % sizeof(uint4) == 0;
    }
    typed_buffer flat_;
};

class iota_source final : public view_source {
public:
    iota_source(std::shared_ptr<provider_state> on, std::size_t count, ir::type_ref element)
        : view_source(element, {1, {count}}), owner_(std::move(on)) {}

    void bind(kernel_call& to, const detail::shape&) const override {
        to.add_constant(source_kind::iota);
        to.add_constant(type);
    }
    element_source receive(symbolic_arguments&, const detail::shape&) const override {
        return [this](const element_index& i) { return cast(i.flat, type).handle(); };
    }
    void describe(view_visitor& to) const override { to.iota(); }
    std::size_t widest_read() const override { return 0; }
    std::shared_ptr<provider_state> owner(location) const override { return owner_; }

private:
    std::shared_ptr<provider_state> owner_;
};

class mapped_source final : public view_source {
public:
    mapped_source(const any_function& f, std::shared_ptr<const void> owned, std::span<const any_view> inputs,
                  const detail::shape& extents, std::shared_ptr<provider_state> on)
        : view_source(f.result, extents),
          f_(f),
          owned_(std::move(owned)),
          inputs_(inputs.begin(), inputs.end()),
          owner_(std::move(on)) {}

    void bind(kernel_call& to, const detail::shape& walk) const override {
        to.add_constant(source_kind::mapped);
        to.add_function(f_);
        for (const any_view& each : inputs_) each.source().bind(to, walk);
    }
    element_source receive(symbolic_arguments& from, const detail::shape& walk) const override {
        std::vector<element_source> sources;
        sources.reserve(inputs_.size());
        for (const any_view& each : inputs_) sources.push_back(each.source().receive(from, walk));
        return [this, sources](const element_index& i) {
            std::vector<ref> arguments;
            arguments.reserve(sources.size());
            for (const element_source& each : sources) arguments.push_back(each(i));
            return f_.call(f_.object, arguments.data());
        };
    }
    std::shared_ptr<provider_state> owner(location) const override { return owner_; }
    void describe(view_visitor& to) const override { to.mapped(f_, inputs_); }
    int misalignment() const override {
        int worst = 0;
        for (const any_view& each : inputs_) worst = std::max(worst, each.source().misalignment());
        return worst;
    }
    std::size_t widest_read() const override {
        std::size_t widest = 0;
        for (const any_view& each : inputs_) widest = std::max(widest, each.source().widest_read());
        return widest;
    }

private:
    any_function f_;
    std::shared_ptr<const void> owned_;
    std::vector<any_view> inputs_;
    std::shared_ptr<provider_state> owner_;
};

class converted_source final : public view_source {
public:
    converted_source(const any_view& in, ir::type_ref to) : view_source(to, in.shape()), in_(in) {}

    void bind(kernel_call& to, const detail::shape& walk) const override {
        to.add_constant(source_kind::converted);
        to.add_constant(type);
        in_.source().bind(to, walk);
    }
    element_source receive(symbolic_arguments& from, const detail::shape& walk) const override {
        const reader in(in_.type(), in_.source().receive(from, walk));
        return [this, in](const element_index& i) { return cast(in.at(i), type).handle(); };
    }
    std::shared_ptr<provider_state> owner(location where) const override { return in_.source().owner(where); }
    int misalignment() const override { return in_.source().misalignment(); }
    std::size_t widest_read() const override { return in_.source().widest_read(); }

private:
    any_view in_;
};

/// A source that gives one argument of the kernel at every position.
class argument_source : public view_source {
public:
    explicit argument_source(ir::type_ref element) : view_source(element, {}) {}

    element_source receive(symbolic_arguments& from, const detail::shape&) const override {
        return [argument = from.take()](const element_index&) { return argument; };
    }
};

class value_source final : public argument_source {
public:
    explicit value_source(const typed_value& x)
        : argument_source(x.type), bytes_(static_cast<const char*>(x.bytes), x.type->size) {}

    void bind(kernel_call& to, const detail::shape&) const override {
        to.add_constant(source_kind::value);
        to.add_value({bytes_.data(), type});
    }
    void describe(view_visitor& to) const override { to.value({bytes_.data(), type}); }

private:
    std::string bytes_;
};

class whole_source final : public argument_source {
public:
    explicit whole_source(const typed_buffer& all) : argument_source(all.type), all_(all.elements) {}

    void bind(kernel_call& to, const detail::shape&) const override {
        to.add_constant(source_kind::whole);
        to.add_array(all_, type, access::read);
    }
    void describe(view_visitor& to) const override { to.whole({all_, type}); }

private:
    any_buffer all_;
};

class only_element_source final : public view_source {
public:
    explicit only_element_source(const typed_buffer& one) : view_source(one.type, {}), one_(one.flat().elements) {}

    void bind(kernel_call& to, const detail::shape&) const override {
        to.add_constant(source_kind::only_element);
        to.add_array(one_, type, access::read);
    }
    element_source receive(symbolic_arguments& from, const detail::shape&) const override {
        const any_const_array one(type, from.take());
        return [one](const element_index&) { return one[0].handle(); };
    }
    void describe(view_visitor& to) const override { to.elements({one_, type}); }

private:
    any_buffer one_;
};

any_view combined(std::string_view call, const any_function& f, std::shared_ptr<const void> owned,
                  std::span<const any_view> inputs, location where) {
    std::shared_ptr<provider_state> owner;
    shape extents;
    for (const any_view& each : inputs) {
        if (each.shape().rank == 0) continue;
        std::shared_ptr<provider_state> its_owner = each.source().owner(where);
        if (owner && owner != its_owner)
            fail(failure::argument, fmt::format("{}: its inputs belong to different providers", call), where,
                 "Make them all with one.");
        if (owner && !agree(extents, each.shape()))
            fail(failure::argument,
                 fmt::format("{}: one input is {} and another is {}", call, describe(extents), describe(each.shape())),
                 where,
                 call == "mapped" ? "Give them one shape, or pass a table with whole(b)." : "Give them one shape.");
        owner = std::move(its_owner);
        if (each.shape().rank > extents.rank) extents = each.shape();
    }
    return any_view(std::make_shared<mapped_source>(f, std::move(owned), inputs, extents, owner));
}

any_view tuples_of(ir::type_ref tuple, std::span<const any_view> members, location where) {
    const auto parameters = std::make_shared<std::vector<parameter_type>>();
    for (const any_view& each : members) parameters->push_back({parameter_kind::value, each.type()});
    const auto compose = [](const void* object, const ref* arguments) {
        const auto type = static_cast<ir::type_ref>(object);
        std::vector<operand> parts(type->count);
        for (std::size_t i = 0; i < parts.size(); ++i) parts[i] = {type->part(i), arguments[i]};
        return record_composition(type, parts);
    };
    return combined("zipped", {tuple, compose, *parameters, tuple, true}, parameters, members, where);
}

any_view view_of_members(const typed_buffer& zipped, location where) {
    std::vector<any_view> members;
    members.reserve(zipped.members.size());
    for (const typed_buffer& each : zipped.members) members.push_back(view_of(each));
    return tuples_of(zipped.type, members, where);
}

}  // namespace

any_view converted(const any_view& in, ir::type_ref to) {
    return in.type() == to ? in : any_view(std::make_shared<converted_source>(in, to));
}

}  // namespace algorithms

const shape& any_view::shape() const { return source_->shape; }

ir::type_ref any_view::type() const { return source_->type; }

any_view view_of(const typed_buffer& elements) {
    if (!elements.members.empty()) return algorithms::view_of_members(elements, {});
    return any_view(std::make_shared<algorithms::elements_source>(elements));
}

any_view iota_view(const provider& p, std::size_t count, ir::type_ref type) {
    return any_view(std::make_shared<algorithms::iota_source>(p.state(), count, type));
}

any_view mapped_view(const any_function& f, std::shared_ptr<const void> owned, std::initializer_list<any_view> inputs,
                     location where) {
    return algorithms::combined("mapped", f, std::move(owned), inputs, where);
}

any_view zipped_view(ir::type_ref tuple, std::initializer_list<any_view> members, location where) {
    return algorithms::tuples_of(tuple, members, where);
}

typed_buffer zipped_buffer(ir::type_ref tuple, std::initializer_list<typed_buffer> members, location where) {
    typed_buffer all{members.begin()->elements, tuple, members};
    algorithms::view_of_members(all, where);
    return all;
}

any_view value_view(const typed_value& x) { return any_view(std::make_shared<algorithms::value_source>(x)); }

any_view only_element_view(const typed_buffer& one, location where) {
    if (one.size() != 1)
        fail(failure::argument, fmt::format("broadcast: the buffer has {} elements", one.size()), where,
             "Pass a buffer of one element, or all of it with whole(b).");
    return any_view(std::make_shared<algorithms::only_element_source>(one));
}

any_view whole_view(const typed_buffer& all) { return any_view(std::make_shared<algorithms::whole_source>(all)); }

}  // namespace quoth::detail
