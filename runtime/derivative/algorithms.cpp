// A call of an algorithm is recorded as an expression with the same derivative, which is never computed.
#include "runtime/algorithm/launch/parameters.hpp"
#include "runtime/algorithm/segments/sparse.hpp"
#include "runtime/arrays/run/runner.hpp"
#include "runtime/derivative/rules.hpp"

#include "dsl/recorder.hpp"

#include <quoth/algorithm/gather.hpp>
#include <quoth/algorithm/sort.hpp>

#include <fmt/format.h>

namespace quoth::detail::derivative {
namespace {

using call_kind = algorithms::meaning::work;

bool is_addition(const any_function& f, location where) {
    bool adds = false;
    trace_kernel({{}, {}, 1, f.parameters, where}, [&](const range_spec&, const ref* given) {
        recorder& into = recorder::active();
        const id result = into.read({f.result, f.call(f.object, given)});
        // Halves are added as floats.
        adds = f.known == known_function::plus || ir::is_sum_of(into.built, result, given[0].value, given[1].value);
    });
    return adds;
}

class call_recorder {
public:
    call_recorder(tape& onto, const algorithms::observed_call& call)
        : tape_(onto), call_(call), what_(call.meaning), where_(call.where) {
        for (const any_view& each : call.inputs) inputs_.push_back(arrays::graph_of(each, where_));
    }

    void record() {
        bool is_active =
            std::ranges::any_of(inputs_, [&](const any_expression& each) { return tape_.slot_of(each) != nullptr; });
        if (is_active && what_.is == call_kind::unknown && leaf_count(call_.result) != 0)
            tape_.note_download(call_.result, call_.result_on_host, 1, where_);
        if (what_.left_factor != nullptr)
            is_active = is_active || tape_.version_of(*what_.left_factor->arrays.values.memory);
        for_each_output([&](const any_strided& out) {
            tape_.forget(*out.memory);
            is_active = is_active || tape_.version_of(*out.memory);
        });
        if (!is_active || call_.outputs.empty() || call_.outputs[0].size() == 0) return;
        const bool combines = what_.op != nullptr && what_.is != call_kind::sort;
        if (call_.is_ordered) return block(fmt::format("{} with on(...)", call_.name));
        if (combines && !is_addition(*what_.op, where_))
            return block(fmt::format("{} with an operator that is no sum", call_.name));
        record_known();
    }

private:
    template <class Visit>
    void for_each_output(const Visit& visit) const {
        for (const typed_buffer& out : call_.outputs)
            for (const typed_buffer& each : algorithms::buffers_of(out))
                visit(layout_behind(each.elements, each.type, where_));
    }

    /// An integer is blocked only by the bits that one of the inputs has.
    void block(const std::string& what) {
        const bool has_bits = std::ranges::any_of(
            inputs_, [&](const any_expression& each) { return leaf_count(each->type) == 0 && tape_.slot_of(each); });
        for_each_output([&](const any_strided& out) {
            if (leaf_count(out.type) != 0 || has_bits)
                tape_.set_version(*out.memory, std::make_shared<slot>(obstacle{what, where_}, out.element));
        });
    }

    [[nodiscard]] any_expression flat_contents(const any_strided& out) const {
        return flattened(arrays::graph_of(out, where_));
    }
    [[nodiscard]] const typed_buffer& out() const { return call_.outputs[0]; }
    /// The input, in the type that the call computes in.
    [[nodiscard]] any_expression input(std::size_t i) const {
        return arrays::convert(inputs_[i], ir::computed_type(out().type), where_);
    }

    void write(const any_strided& target, const any_expression& value) {
        record_write(tape_, target,
                     tape_.slot_of(arrays::reshape(arrays::convert(value, target.type, where_), target.shape, where_)),
                     where_);
    }

    /// Writes `finish(member of value, its buffer)` to each buffer of the first output.
    template <class Finish>
    void write_each(const any_expression& value, const Finish& finish) {
        const any_expression whole = arrays::convert(value, out().type, where_);
        for (std::size_t i = 0; i < algorithms::buffers_of(out()).size(); ++i) {
            const typed_buffer& each = algorithms::buffers_of(out())[i];
            const any_strided target = layout_behind(each.elements, each.type, where_);
            write(target,
                  finish(out().members.empty() ? whole
                                               : arrays::member_of(whole, out().type->offset_of(i), each.type, where_),
                         target));
        }
    }
    void write(const any_expression& value) {
        write_each(value, [](const any_expression& x, const any_strided&) { return x; });
    }

    /// A node of zeros that stands for `of`.
    any_expression node_for(const slot_ptr& of, ir::type_ref type, const dims& shape) {
        any_expression made = zeros(inputs_[0]->owner, type, shape, where_);
        tape_.attach(made, of);
        return made;
    }

    struct checked_indices {
        any_expression is_within, harmless;
    };
    [[nodiscard]] checked_indices check(const any_expression& indices, std::int64_t count) const {
        const observing hidden;
        const any_expression wide = arrays::convert(flattened(indices), ir::long_type(), where_);
        const any_expression is_within =
            combined(op::less, arrays::convert(wide, ir::ulong_type(), where_), whole_number_of(count));
        return {is_within, only_where(is_within, wide)};
    }

    /// An element whose index is outside keeps its value.
    void gather(const any_expression& from, const any_expression& indices) {
        if (from->size() == 0) return;
        const checked_indices at = check(indices, from->size());
        write_each(arrays::take(flattened(from), at.harmless, 0, where_),
                   [&](const any_expression& x, const any_strided& target) {
                       return only_where(at.is_within, x, flat_contents(target));
                   });
    }

    any_expression sums_at(const any_expression& indices) {
        const any_expression terms = flattened(input(0));
        const dims shape{static_cast<std::int64_t>(out().size())};
        const slot_ptr from = tape_.slot_of(terms);
        if (!from || from->blocked) return node_for(from, terms->type, shape);
        const checked_indices at = check(indices, shape[0]);
        const auto back = [from, is_within = tape_.keep(at.is_within), harmless = tape_.keep(at.harmless)](slot& sums) {
            for (std::size_t i = 0; i < sums.leaves(); ++i)
                if (const flow g = sums.take(i); g.value)
                    from->add(
                        i, {only_where(is_within, arrays::take(g.value, harmless, 0, sums.where)), voids::unselected});
        };
        return node_for(tape_.record(from->owner, terms->type, shape, where_, back), terms->type, shape);
    }

    /// For each place of the output, the last element that goes there, or -1.
    [[nodiscard]] any_expression last_arrivals() const {
        const observing hidden;
        const provider p(inputs_[0]->owner);
        const buffer<std::int64_t> last = p.filled(std::int64_t{-1}, whole_number(out().size(), where_));
        static constexpr auto later = [](const val<std::int64_t>&, const val<std::int64_t>& second) { return second; };
        const any_function replacing = erase_operator<std::int64_t>(later);
        algorithms::scatter(iota_view(p, call_.inputs[0].size(), ir::long_type()), call_.inputs[1],
                            erase_input(last).flat(), &replacing, {where_});
        return arrays::graph_of(arrays::layout_of(erase_input(last), where_), where_);
    }

    [[nodiscard]] any_expression sorting_order() const {
        const observing hidden;
        const any_expression keys = arrays::graph_of(view_of(out().flat()), where_);
        arrays::runner work(keys->owner, where_);
        const any_strided order = work.copy_of(positions(keys->owner, keys->shape, where_));
        algorithms::sort_by_key({arrays::reach_of(work.copy_of(keys)), keys->type},
                                {arrays::reach_of(order), order.type}, *what_.op, {where_});
        return arrays::graph_of(order, where_);
    }

    void top_k() {
        const typed_buffer& indices = call_.outputs[1];
        const std::int64_t length = inputs_[0]->shape.back(), rows = inputs_[0]->size() / length;
        const any_expression chosen = arrays::reshape(arrays::graph_of(view_of(indices), where_), {rows, -1}, where_);
        const any_expression starts =
            combined(op::multiply, positions_along(*chosen, 0, rows), whole_number_of(length));
        const any_expression sources =
            arrays::graph_of(arrays::runner(chosen->owner, where_).copy_of(combined(op::add, starts, chosen)), where_);
        write(arrays::take(flattened(inputs_[0]), sources, 0, where_));
    }

    [[nodiscard]] any_expression transform() const {
        const any_expression& x = inputs_[0];
        const dims shape = arrays::dims_of(out().shape());
        if (what_.is == call_kind::rfft)
            return arrays::half_spectrum(arrays::convert(x, out().type->part(0), where_), out().type, what_.axes,
                                         where_);
        if (what_.is == call_kind::irfft)
            return arrays::from_half_spectrum(arrays::convert(x, complex_type(out().type), where_), what_.axes,
                                              shape[arrays::axis_of(shape, what_.axes.back(), "irfft", where_)],
                                              where_);
        return arrays::spectrum(
            what_.is == call_kind::fft ? algorithms::direction::forward : algorithms::direction::inverse,
            shape.size() >= x->shape.size() ? arrays::reshape(input(0), shape, where_) : input(0), what_.axes, where_);
    }

    void record_known() {
        const auto running_sums = [&] { return arrays::cumulative_sum(flattened(input(0)), 0, where_); };
        const auto size = static_cast<std::int64_t>(out().size());
        switch (what_.is) {
            case call_kind::unknown: return block(call_.name);
            case call_kind::constant:
                return for_each_output([&](const any_strided& each) { record_write(tape_, each, nullptr, where_); });
            case call_kind::copy: return write(inputs_[0]);
            case call_kind::permute: return write(arrays::transpose(inputs_[0], what_.axes, where_));
            case call_kind::reduce:
                return write(arrays::reduce(
                    arrays::reduction::sum, input(0),
                    {what_.axes.empty() ? std::nullopt : std::optional<std::int64_t>(what_.axes[0])}, where_));
            case call_kind::inclusive_scan: return write(running_sums());
            case call_kind::exclusive_scan: return write(arrays::shift(running_sums(), 0, 1, edge::zero, where_));
            case call_kind::gather: return gather(inputs_[0], inputs_[1]);
            case call_kind::scatter:
                if (what_.op == nullptr) return gather(inputs_[0], last_arrivals());
                return write_each(sums_at(inputs_[1]), [&](const any_expression& x, const any_strided& target) {
                    return combined(op::add, arrays::convert(x, ir::computed_type(x->type), where_),
                                    flat_contents(target));
                });
            case call_kind::entries:
                return write(what_.axes.empty() ? sums_at(inputs_[1])
                                                : arrays::cut_along(flattened(inputs_[0]), 0,
                                                                    cut(what_.axes[0], what_.axes[0] + size), where_));
            case call_kind::sort:
                return for_each_output([&, order = sorting_order()](const any_strided& each) {
                    write(each, arrays::take(flat_contents(each), order, 0, where_));
                });
            case call_kind::top_k: return top_k();
            case call_kind::product: return write(arrays::product(input(0), input(1), where_));
            case call_kind::sparse_product: {
                dims shape = inputs_[0]->shape;
                shape[0] = static_cast<std::int64_t>(what_.left_factor->arrays.rows);
                return write(node_for(
                    record_sparse_product(tape_, what_.left_factor->arrays, what_.left_factor->type, input(0), where_),
                    ir::computed_type(out().type), shape));
            }
            default: return write(transform());
        }
    }

    tape& tape_;
    const algorithms::observed_call& call_;
    const algorithms::meaning& what_;
    location where_;
    std::vector<any_expression> inputs_;
};

}  // namespace

void record_call(tape& onto, const algorithms::observed_call& call) { call_recorder(onto, call).record(); }

}  // namespace quoth::detail::derivative
