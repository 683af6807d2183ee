#include "machines.hpp"

namespace property {

scalar native_machine::evaluate(const node& expression) {
    if (expression.is == kind::constant) return expression.constant;
    if (expression.is == kind::apply) return expression.applied->native(*this, expression);
    return with_type(expression.type, [&]<class T>(T) { return scalar(place<T>(expression.children[0])); });
}

void* native_machine::address(const node& at) {
    if (at.is == kind::element) {
        const auto index = static_cast<std::size_t>(value<int>(at.children[0]) & (elements - 1));
        const std::size_t which = aliased_ ? 0 : at.slot;
        if (at.type == record_type) return &data_.records[which][index];
        return &data_.numbers[which][index];
    }
    if (at.is == kind::part) {
        const auto index = static_cast<std::size_t>(value<int>(at.children[1]) & 1);
        auto& holder = place<record>(at.children[0]);
        return at.slot == 0 ? &holder.list[index] : &holder.lanes[index];
    }
    record& whole = at.is == kind::member ? place<record>(at.children[0]) : locals_[at.slot];
    if (at.type == record_type) return &whole;
    return with_type(at.type, [&]<class T>(T) -> void* { return &member<T>(whole); });
}

native_machine::flow native_machine::run_branch(const node& statement) {
    const std::vector<node>& parts = statement.children;
    for (std::size_t arm = 0; arm + 1 < parts.size(); arm += 2)
        if (value<bool>(parts[arm])) return run(parts[arm + 1]);
    return parts.size() % 2 == 1 ? run(parts.back()) : flow::onward;
}

native_machine::flow native_machine::run(const node& statement) {
    const std::vector<node>& parts = statement.children;
    flow latest = flow::onward;
    const auto goes_round = [&] {
        latest = run(parts.back());
        return latest == flow::onward || latest == flow::continued;
    };
    switch (statement.is) {
        case kind::block:
            for (std::size_t i = 0; i < parts.size() && latest == flow::onward; ++i) latest = run(parts[i]);
            return latest;
        case kind::variable:
        case kind::snapshot:
            if (statement.type == record_type)
                locals_[statement.slot] = place<record>(parts[0]);
            else
                with_type(statement.type, [&]<class T>(T) { member<T>(locals_[statement.slot]) = value<T>(parts[0]); });
            break;
        case kind::copy: {
            const record copied = place<record>(parts[1]);
            place<record>(parts[0]) = copied;
            break;
        }
        case kind::branch: return run_branch(statement);
        case kind::loop: {
            const std::array given{value<int>(parts[0]), value<int>(parts[1]), value<int>(parts[2])};
            const auto [first, last, step] = loop_bounds(given[0], given[1], given[2]);
            for (int k = first; step > 0 ? k < last : k > last; k += step) {
                locals_[statement.slot].i32 = k;
                if (!goes_round()) break;
            }
            break;
        }
        case kind::while_:
            for (int rounds = 0; rounds < most_rounds && value<bool>(parts[0]); ++rounds)
                if (!goes_round()) break;
            break;
        case kind::break_: return flow::broken;
        case kind::continue_: return flow::continued;
        case kind::return_: return flow::returned;
        default: evaluate(statement);
    }
    return latest == flow::returned ? latest : flow::onward;
}

template <class T>
void* tracing_machine::keep(var<T>* named) {
    return kept_.emplace_back(named).get();
}

val<record> tracing_machine::read_record(const node& at) {
    if (at.is == kind::element) return records_.at(at.slot)[index(at)];
    return snapshots_.contains(at.slot) ? std::any_cast<val<record>>(snapshots_[at.slot])
                                        : val<record>(place<record>(at));
}

template <class T>
val<T> tracing_machine::read(const node& at) {
    if (at.is == kind::part) {
        const val<int> k = value<int>(at.children[1]) & 1;
        const val<record> holder = read_record(at.children[0]);
        return at.slot == 0 ? holder.list[k] : holder.lanes[k];
    }
    if (at.is == kind::member) return member<T>(read_record(at.children[0]));
    if (at.is == kind::element) return numbers_.at(at.slot)[index(at)];
    return snapshots_.contains(at.slot) ? std::any_cast<val<T>>(snapshots_[at.slot]) : val<T>(place<T>(at));
}

std::any tracing_machine::evaluate(const node& expression) {
    if (expression.is == kind::apply) return expression.applied->traced(*this, expression);
    return with_type(expression.type, [&]<class T>(T) -> std::any {
        if (expression.is == kind::constant) return val<T>(std::get<T>(expression.constant));
        return read<T>(expression.children[0]);
    });
}

void* tracing_machine::address(const node& at) {
    if (at.is == kind::local) return variables_.at(at.slot);
    if (at.is == kind::part) {
        const val<int> k = value<int>(at.children[1]) & 1;
        var<record>& holder = place<record>(at.children[0]);
        return keep(new var<int>(at.slot == 0 ? quoth::place(holder.list[k]) : quoth::place(holder.lanes[k])));
    }
    if (at.is == kind::member)
        return with_type(at.type, [&]<class T>(T) -> void* { return &member<T>(place<record>(at.children[0])); });
    if (at.type == record_type) return keep(new var<record>(quoth::place(records_.at(at.slot)[index(at)])));
    return keep(new var<int>(quoth::place(numbers_.at(at.slot)[index(at)])));
}

template <class T>
void tracing_machine::declare(const node& statement, const val<T>& first_value) {
    if (statement.is == kind::variable)
        variables_[statement.slot] = keep(new var<T>(first_value));
    else
        snapshots_[statement.slot] = first_value;
}

void tracing_machine::run_arms(if_chain chain, const node& statement, std::size_t arm) {
    const std::vector<node>& parts = statement.children;
    if (arm + 1 < parts.size())
        run_arms(if_chain(chain).else_if(value<bool>(parts[arm]), [&] { run(parts[arm + 1]); }), statement, arm + 2);
    else if (arm < parts.size())
        if_chain(chain).else_([&] { run(parts[arm]); });
}

void tracing_machine::run(const node& statement) {
    const std::vector<node>& parts = statement.children;
    switch (statement.is) {
        case kind::block:
            for (const node& each : parts) run(each);
            return;
        case kind::variable:
        case kind::snapshot:
            if (statement.type == record_type) return declare(statement, read_record(parts[0]));
            return with_type(statement.type, [&]<class T>(T) { declare(statement, value<T>(parts[0])); });
        case kind::copy: {
            const val<record> copied = read_record(parts[1]);
            place<record>(parts[0]) = copied;
            return;
        }
        case kind::branch: return run_arms(if_(value<bool>(parts[0]), [&] { run(parts[1]); }), statement, 2);
        case kind::loop: {
            const std::array given{value<int>(parts[0]), value<int>(parts[1]), value<int>(parts[2])};
            const auto [first, last, step] = loop_bounds(given[0], given[1], given[2]);
            for (auto k : loop(first, last, step)) {
                snapshots_[statement.slot] = k;
                run(parts[3]);
            }
            return;
        }
        case kind::while_: {
            var<int> rounds;
            return while_([&] { return rounds++ < most_rounds && value<bool>(parts[0]); }, [&] { run(parts[1]); });
        }
        case kind::break_: return break_();
        case kind::continue_: return continue_();
        case kind::return_: return return_();
        default: evaluate(statement);
    }
}

}  // namespace property
