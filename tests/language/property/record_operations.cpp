// Operations on the optional, the variant and the template in a record.
#include "machines.hpp"

namespace property {
namespace {

using form = operation::form;
using native = native_machine;
using traced = tracing_machine;

void list_for_optional(std::vector<operation>& all) {
    all.push_back(operation_of<record, int>(
        form::plain,
        [](native& m, const node* x) {
            const std::optional<int> held = m.place<record>(x[0]).maybe;
            return held.value_or(m.value<int>(x[1]));
        },
        [](traced& m, const node* x) {
            const auto held = m.read_record(x[0]).maybe;
            return held.value_or(m.value<int>(x[1]));
        }));
    all.push_back(operation_of<record, record>(
        form::plain,
        [](native& m, const node* x) {
            const std::optional<int> held = m.place<record>(x[0]).maybe;
            return held < m.place<record>(x[1]).maybe || (held && *held > 3);
        },
        [](traced& m, const node* x) {
            const auto held = m.read_record(x[0]).maybe;
            return held < m.read_record(x[1]).maybe || (held && *held > 3);
        }));
    all.push_back(operation_of<record, std::int16_t>(
        form::update,
        [](native& m, const node* x) {
            const std::int16_t k = m.value<std::int16_t>(x[1]);
            std::optional<int>& held = m.place<record>(x[0]).maybe;
            const int before = held ? *held : 1;
            held = k % 3 == 0 ? std::nullopt : std::optional<int>(held ? *held ^ k : k);
            return before;
        },
        [](traced& m, const node* x) {
            const val<std::int16_t> k = m.value<std::int16_t>(x[1]);
            var<std::optional<int>>& held = m.place<record>(x[0]).maybe;
            const val<int> before = cond(held, *held, 1);
            if_(k % 3 == 0, [&] { held = std::nullopt; }).else_if(held, [&] { *held ^= k; }).else_([&] { held = k; });
            return before;
        }));
}

template <class Given>
operation assigning_alternative() {
    return operation_of<record, Given>(
        form::update,
        [](native& m, const node* x) {
            const Given value = m.value<Given>(x[1]);
            choice& held = m.place<record>(x[0]).which;
            return std::uint64_t{std::exchange(held, value).index()};
        },
        [](traced& m, const node* x) {
            const val<Given> value = m.value<Given>(x[1]);
            var<choice>& held = m.place<record>(x[0]).which;
            const val<std::uint64_t> before = held.index();
            held = value;
            return before;
        });
}

void list_for_variant(std::vector<operation>& all) {
    all.push_back(assigning_alternative<std::int8_t>());
    all.push_back(assigning_alternative<std::uint64_t>());
    all.push_back(assigning_alternative<half>());
    // The second operand is evaluated by one arm alone, and may change the record.
    all.push_back(operation_of<record, float>(
        form::plain,
        [](native& m, const node* x) -> float {
            const choice held = m.place<record>(x[0]).which;
            if (const auto* inner = std::get_if<inner_record>(&held)) return m.value<float>(x[1]) + inner->f32;
            if (const auto* maybe = std::get_if<std::optional<half>>(&held)) return maybe->value_or(2);
            return held.index() == 0 ? std::get<0>(held) : static_cast<std::int8_t>(std::get<3>(held) >> 40);
        },
        [](traced& m, const node* x) {
            return match(
                m.read_record(x[0]).which, [](val<std::int8_t> k) { return k; },
                [&](val<inner_record> inner) { return m.value<float>(x[1]) + inner.f32; },
                [](val<std::optional<half>> maybe) { return maybe.value_or(2); },
                [](val<std::uint64_t> k) { return cast<std::int8_t>(k >> 40); });
        }));
    all.push_back(operation_of<record, record>(
        form::update,
        [](native& m, const node* x) {
            const inner_record given = m.place<record>(x[1]).inner;
            choice& held = m.place<record>(x[0]).which;
            if (auto* inner = std::get_if<inner_record>(&held))
                inner->i16 = given.i16;
            else if (held.index() == 0)
                held = given;
            return std::holds_alternative<inner_record>(held);
        },
        [](traced& m, const node* x) {
            const val<inner_record> given = m.read_record(x[1]).inner;
            var<choice>& held = m.place<record>(x[0]).which;
            match(
                held, [&](var<inner_record>& inner) { inner.i16 = given.i16; }, [&](val<std::int8_t>) { held = given; },
                [](auto) {});
            return holds<inner_record>(held);
        }));
}

template <class T>
duo<T> mixed(duo<T> a, T by) {
    const duo<T> before = a;
    a.stir(by);
    return before + a + before;
}

void list_for_template(std::vector<operation>& all) {
    using live = duo<var<unsigned>>;
    all.push_back(operation_of<record, unsigned>(
        form::plain,
        [](native& m, const node* x) {
            const duo<unsigned> held = m.place<record>(x[0]).pair;
            return mixed(held, m.value<unsigned>(x[1])).high;
        },
        [](traced& m, const node* x) {
            const live held = m.read_record(x[0]).pair;
            return mixed<var<unsigned>>(held, m.value<unsigned>(x[1])).high;
        }));
    all.push_back(operation_of<record, unsigned>(
        form::update,
        [](native& m, const node* x) {
            const unsigned by = m.value<unsigned>(x[1]);
            duo<unsigned>& held = m.place<record>(x[0]).pair;
            held = by % 2 == 0 ? mixed(held, by) : held + held;
            return held.low;
        },
        [](traced& m, const node* x) {
            const val<unsigned> by = m.value<unsigned>(x[1]);
            var<duo<unsigned>>& held = m.place<record>(x[0]).pair;
            held = cond(by % 2 == 0, mixed<var<unsigned>>(held, by), live(held) + live(held));
            return val<unsigned>(held.low);
        }));
}

}  // namespace

const std::vector<operation>& record_operations() {
    static const std::vector<operation> listed = [] {
        std::vector<operation> all;
        list_for_optional(all);
        list_for_variant(all);
        list_for_template(all);
        return all;
    }();
    return listed;
}

}  // namespace property
