// The widening pass. With one element an item, a GPU has too few bytes in flight to fill its memory bus, and a CPU's
// driver cannot vectorise across a guard.
#include "codegen/lower/frame.hpp"

namespace quoth::detail::codegen {
namespace {

using ir::id;
using ir::op;

/// In nodes. A CPU keeps more loads in flight if a short body is unrolled, but a long one runs out of registers.
constexpr std::size_t longest_short_body = 80;

bool is_loaded(const ir::tree& within, id value, int depth = 4) {
    const ir::node& n = within[value];
    return n.kind == op::load ||
           (depth > 0 && std::ranges::any_of(n.operands, [&](id each) { return is_loaded(within, each, depth - 1); }));
}

/// Whether it stores at an index that it has read, which vectors do a lane at a time, and calls nothing to repay that.
bool only_scatters(const ir::tree& within, const ir::block& body) {
    bool scatters = false, calls = false;
    within.walk(body, [&](id each) {
        const ir::node& n = within[each];
        scatters = scatters || (n.kind == op::store && is_loaded(within, n.operands[0]));
        calls = calls || ir::is_call(n.kind);
    });
    return scatters && !calls;
}

class frame {
public:
    frame(ir::builder& out, function_inputs& inputs, packed_elements& packed, const variant& form,
          const std::function<void()>& body)
        : out_(out), inputs_(inputs), packed_(packed), form_(form), body_(body), last_(inputs.rank() - 1) {}

    void add_plain() {
        id inside = ir::none, outside = ir::none;
        const auto join = [&](id& all, id test, bool conjoin) {
            all = all == ir::none ? test : conjoin ? out_.both(all, test) : out_.either(all, test);
        };
        for (int d = 0; d <= last_; ++d) name_id(d, inputs_.work_item("get_global_id", d));
        for (int d = 0; d <= last_ && form_.surplus != surplus::none; ++d) {
            if (form_.surplus == surplus::skipped)
                join(outside, out_.binary(op::greater_equal, position(d), size(d)), false);
            else if (inputs_.asks_inside())
                join(inside, out_.binary(op::less, position(d), size(d)), true);
        }
        if (outside != ir::none) out_.when(outside, [&] { out_.statement(op::return_); });
        inputs_.ids.inside = inside != ir::none ? inside : out_.boolean(true);
        body_();
    }

    void add_widened() {
        for (int d = 0; d < last_; ++d) name_id(d, inputs_.work_item("get_global_id", d));
        inputs_.ids.inside = out_.boolean(true);
        if (form_.widening == widening::strided)
            add_strided();
        else if (form_.widening == widening::packed)
            add_packed();
        else
            add_blocked();
    }

private:
    [[nodiscard]] const char* name_of_id(int d) const {
        return ir::permanent(inputs_.name_of({ir::none, input::kind::global_id, d}));
    }
    id& global_id(int d) { return inputs_.ids.global.at(static_cast<std::size_t>(d)); }
    id size(int d) { return inputs_.get({ir::none, input::kind::range_size, d}); }
    id times(id x, int n) { return out_.binary(op::multiply, x, out_.integer(n)); }

    id shifted(int d, id from_zero) {
        if (!form_.shifted) return from_zero;
        return out_.binary(op::add, from_zero, inputs_.get({ir::none, input::kind::range_offset, d}));
    }

    void name_id(int d, id from_zero) {
        global_id(d) = out_.named(name_of_id(d), out_.convert(shifted(d, from_zero), inputs_.id_type(d)));
    }

    /// Whether ids count from 0 and have room for those of surplus items.
    [[nodiscard]] bool ids_are_positions() const { return !form_.shifted && !form_.wide; }
    id position(int d) { return ids_are_positions() ? global_id(d) : inputs_.work_item("get_global_id", d); }
    [[nodiscard]] ir::type_ref position_type() const {
        return ids_are_positions() ? inputs_.id_type(last_) : ir::ulong_type();
    }

    // All of an item's accesses can be in flight at once only if no guard stands between them, so the guarded copy of
    // the body is left to the last group.
    void add_strided() {
        const id group = times(inputs_.work_item("get_group_id", last_), form_.group * form_.width);
        const id first = out_.named(
            "first",
            out_.convert(out_.binary(op::add, group, inputs_.work_item("get_local_id", last_)), position_type()));
        const auto whole = [&] {
            const auto each = [&](id k) {
                name_id(last_, out_.binary(op::add, first, times(k, form_.group)));
                body_();
            };
            out_.count(out_.integer(0), out_.integer(form_.width), each, ir::unroll_fully);
        };
        if (form_.surplus == surplus::none) return whole();
        const id furthest = out_.binary(op::add, first, out_.integer(std::int64_t{form_.width - 1} * form_.group));
        out_.when(out_.binary(op::less, furthest, size(last_)), whole,
                  [&] { add_run(first, size(last_), form_.group); });
    }

    void add_packed() {
        const id pack = out_.named("pack", inputs_.work_item("get_global_id", last_));
        const id first = out_.named("first", out_.convert(times(pack, form_.width), position_type()));
        const auto whole = [&] {
            packed_.for_each_lane(pack, form_.width, [&](id lane) {
                name_id(last_, out_.binary(op::add, first, lane));
                body_();
            });
        };
        if (form_.surplus == surplus::none) return whole();
        const id end = out_.binary(op::add, first, out_.integer(form_.width));
        out_.when(out_.binary(op::less_equal, end, size(last_)), whole, [&] { add_run(first, size(last_), 1); });
    }

    void add_blocked() {
        const ir::type_ref type = position_type();
        const id first =
            out_.named("first", out_.convert(times(inputs_.work_item("get_global_id", last_), form_.width), type));
        id end = out_.binary(op::add, first, out_.integer(form_.width));
        if (form_.surplus != surplus::none)
            end = out_.call(ir::builtin::min, type, {end, out_.convert(size(last_), type)});
        add_run(first, out_.named("end", end), 1);
    }

    void add_run(id first, id end, int step) {
        // A compiler cannot vectorise over an id that is cut down from a wider counter.
        const bool counts_ids = !form_.wide;
        const ir::type_ref type = counts_ids ? inputs_.id_type(last_) : position_type();
        const auto bound = [&](id position) {
            return out_.convert(counts_ids ? shifted(last_, position) : position, type);
        };
        const id from = bound(first), last = bound(end),
                 stride = out_.integer(ir::integer_type(type->size, true), step);
        const std::size_t nodes_before = out_.built.nodes.size();
        ir::block each = out_.nest([&] {
            const id counter =
                out_.add({.kind = op::counter, .type = type, .name = counts_ids ? name_of_id(last_) : "position"});
            if (counts_ids)
                global_id(last_) = counter;
            else
                name_id(last_, counter);
            body_();
        });
        // Structs of an odd size take registers of their own to be shuffled into vectors.
        const bool is_short = !inputs_.has_odd_elements() && form_.widening == widening::blocked &&
                              out_.built.nodes.size() - nodes_before <= longest_short_body;
        const std::uint64_t unrolling = !is_short                         ? ir::unroll_by_driver
                                        : only_scatters(out_.built, each) ? ir::unroll_scalars
                                                                          : ir::unroll_vectors;
        out_.add({.kind = op::count_loop,
                  .detail = ir::detail_of(ir::stepping::cannot_overflow),
                  .attribute = ir::attribute::unrolling(unrolling),
                  .operands = {from, last, stride},
                  .blocks = {std::move(each)}});
    }

    ir::builder& out_;
    function_inputs& inputs_;
    packed_elements& packed_;
    const variant& form_;
    const std::function<void()>& body_;
    int last_;
};

}  // namespace

void add_frame(ir::builder& out, function_inputs& inputs, packed_elements& packed, const variant& form,
               const std::function<void()>& body) {
    frame around(out, inputs, packed, form, body);
    if (form.widening == widening::none)
        around.add_plain();
    else
        around.add_widened();
}

}  // namespace quoth::detail::codegen
