// Writes a program with Quoth's public operators and statements.
#include "program.hpp"

#include <map>
#include <optional>

namespace cooperation {
namespace {

/// Traces the kernel's part of one program, or one function.
class tracer {
public:
    explicit tracer(const group_arrays& group) : group_(group) {}

    void run_program(const node& program) {
        if (uses_own_cells(program)) own_.emplace_back(private_cells);
        run(program);
    }

private:
    static bool uses_own_cells(const node& n) {
        return n.is == kind::own_cell || n.is == kind::store_own || std::ranges::any_of(n.children, uses_own_cells);
    }

    [[nodiscard]] val<word> item() const {
        return group_.range.local_id(0) * group_.range.local_size(1) + group_.range.local_id(1);
    }

    basic_element<word> cell(const node& access) {
        const node& index = access.children[0];
        const val<word> within = index.is == kind::item ? item() : value(index) % group_.items;
        return group_.shared.at(access.slot)[access.slot == global_row ? group_.place * group_.items + within : within];
    }

    val<word> value(const node& e) {
        switch (e.is) {
            case kind::constant: return e.constant;
            case kind::item: return item();
            case kind::argument: return group_.argument;
            case kind::input: return group_.input[group_.place * inputs + static_cast<word>(e.slot)];
            case kind::local: return values_.contains(e.slot) ? values_.at(e.slot) : variables_.at(e.slot);
            case kind::load: return cell(e);
            case kind::call: return call(e);
            default: return applied(e, value(e.children[0]));
        }
    }

    val<word> applied(const node& e, const val<word>& x) {
        const auto combine = [](const val<word>& a, const val<word>& b) { return then(a, b); };
        const auto child = [&](std::size_t i) { return [this, &e, i] { return value(e.children[i]); }; };
        switch (e.is) {
            case kind::own_cell: return own_.front()[x % private_cells];
            case kind::add: return x + value(e.children[1]);
            case kind::multiply: return x * value(e.children[1]);
            case kind::xor_: return x ^ value(e.children[1]);
            case kind::less: return x < value(e.children[1]);
            case kind::bit: return x >> e.constant & 1U;
            case kind::cond: return cond(x, child(1), child(2));
            case kind::group_reduce: return group_reduce(x, combine);
            case kind::group_inclusive_scan: return group_inclusive_scan(x, combine);
            case kind::group_exclusive_scan: return group_exclusive_scan(x, e.constant, combine);
            case kind::group_broadcast: return group_broadcast(x, e.constant % group_.items);
            case kind::group_any: return group_any(x);
            case kind::group_all: return group_all(x);
            case kind::subgroup_reduce: return subgroup_reduce(x, combine);
            case kind::subgroup_inclusive_scan: return subgroup_inclusive_scan(x, combine);
            case kind::subgroup_shuffle: return subgroup_shuffle(x, group_.range.lane_id() & e.constant);
            case kind::subgroup_shuffle_up: return subgroup_shuffle_up(x, e.constant);
            default: {
                const val<std::uint64_t> ballot = subgroup_ballot(x);
                return cast<word>(ballot ^ ballot >> 32);
            }
        }
    }

    val<word> call(const node& e) {
        const auto body = [&](var<word>& passed, val<word> parameter, val<word> argument, val<word> position) {
            const group_arrays inside{group_.range,  group_.items,  argument, group_.input,
                                      group_.shared, group_.output, position};
            tracer callee(inside);
            callee.name(e.slot, passed);
            callee.values_.emplace(parameter_slot(e), parameter);
            callee.run(e.children[1]);
            return callee.value(e.children[2]);
        };
        const val<word> parameter = value(e.children[0]);
        return device_function("part", body)(variables_.at(e.slot), parameter, group_.argument, group_.place);
    }

    /// Makes local `slot` another name for `variable`.
    void name(std::size_t slot, var<word>& variable) { variables_.emplace(slot, variable); }

    void run_arms(if_chain chain, const node& s, std::size_t arm) {
        const std::vector<node>& parts = s.children;
        if (arm + 1 < parts.size())
            run_arms(if_chain(chain).else_if(value(parts[arm]), [&] { run(parts[arm + 1]); }), s, arm + 2);
        else if (arm < parts.size())
            if_chain(chain).else_([&] { run(parts[arm]); });
    }

    void write(const node& s) {
        auto target = place(s.is == kind::store_own ? own_.front()[value(s.children[0]) % private_cells] : cell(s));
        const val<word> x = value(s.children[1]);
        if (s.is == kind::atomic_add)
            atomic_add(target, x);
        else if (s.is == kind::atomic_max)
            atomic_max(target, x);
        else
            target = x;
    }

    void run(const node& s) {
        const std::vector<node>& parts = s.children;
        switch (s.is) {
            case kind::block:
                for (const node& each : parts) run(each);
                return;
            case kind::variable: return name(s.slot, declared_.emplace(s.slot, value(parts[0])).first->second);
            case kind::snapshot: values_.emplace(s.slot, value(parts[0])); return;
            case kind::assign: variables_.at(s.slot) = value(parts[0]); return;
            case kind::emit: {
                const val<word> x = value(parts[0]);
                auto output = place(group_.output[group_.place * group_.items + item()]);
                output = output * 31U + x;
                return;
            }
            case kind::barrier: return barrier();
            case kind::branch: return run_arms(if_(value(parts[0]), [&] { run(parts[1]); }), s, 2);
            case kind::loop:
                for (auto k : loop(value(parts[0]) % (most_rounds + 1))) {
                    values_.emplace(s.slot, k);
                    run(parts[1]);
                }
                return;
            case kind::while_: {
                var<word> rounds;
                return while_([&] { return rounds++ < most_rounds && value(parts[0]); }, [&] { run(parts[1]); });
            }
            case kind::break_: return break_();
            case kind::continue_: return continue_();
            case kind::return_: return parts.empty() ? return_() : return_(value(parts[0]));
            default: return write(s);
        }
    }

    const group_arrays& group_;
    std::vector<private_array<word>> own_;  ///< One, if the program uses it.
    std::map<std::size_t, val<word>> values_;
    std::map<std::size_t, var<word>> declared_;
    std::map<std::size_t, var<word>&> variables_;
};

}  // namespace

void trace(const node& program, const group_arrays& group) { tracer(group).run_program(program); }

}  // namespace cooperation
