// A group on the host. Each statement is done by all items that reach it before the next begins, which gives the same
// result as any other order unless there is a race; and a race is noticed.
#include "program.hpp"

#include <map>
#include <optional>

namespace cooperation {
namespace {

/// Which items take part.
using mask = std::vector<bool>;

bool is_empty(const mask& items) { return std::ranges::count(items, true) == 0; }

class shared_cell {
public:
    std::optional<word> value;

    /// Items may share a cell between two barriers only if all load it, or all do the same atomic operation.
    void note(kind access, std::size_t item) {
        for (const auto& [earlier, by] : accesses_)
            if (by != item && (earlier != access || access == kind::store)) throw not_defined{};
        if (access != kind::store && !value) throw not_defined{};
        accesses_.emplace_back(access, item);
    }
    void pass_barrier() { accesses_.clear(); }

private:
    std::vector<std::pair<kind, std::size_t>> accesses_;
};

class group_model {
public:
    group_model(group_state& group, std::size_t subgroup_size)
        : group_(group), items_(group.row.size()), lanes_(subgroup_size), own_(items_), returned_(items_) {
        for (auto& cells : shared_) cells.resize(items_);
        for (std::size_t i = 0; i < items_; ++i) shared_[global_row][i].value = group.row[i];
    }

    void run(const node& program) {
        execute(program, mask(items_, true));
        for (std::size_t i = 0; i < items_; ++i) group_.row[i] = shared_[global_row][i].value.value_or(0);
    }

private:
    template <class Visit>
    void for_items(const mask& on, const Visit& visit) const {
        for (std::size_t i = 0; i < items_; ++i)
            if (on[i]) visit(i);
    }

    template <class Compute>
    words each(const mask& on, const Compute& compute) const {
        words result(items_);
        for_items(on, [&](std::size_t i) { result[i] = static_cast<word>(compute(i)); });
        return result;
    }

    /// Takes the items for which `test` holds out of `from`, and returns them.
    mask split(mask& from, const words& test) const {
        mask taken(items_);
        for_items(mask(from), [&](std::size_t i) { taken[i] = test[i] != 0, from[i] = test[i] == 0; });
        return taken;
    }

    void join(mask& into, const mask& added) const {
        for_items(added, [&](std::size_t i) { into[i] = true; });
    }

    shared_cell& cell(const node& access, word index, std::size_t item) {
        shared_cell& found = shared_.at(access.slot)[index % items_];
        found.note(access.is, item);
        return found;
    }

    words evaluate(const node& e, const mask& on) {
        if (is_empty(on)) return words(items_);
        if (e.is == kind::cond) return evaluate_cond(e, on);
        if (e.is == kind::call) return evaluate_call(e, on);
        const words a = !e.children.empty() ? evaluate(e.children[0], on) : words();
        const words b = e.children.size() > 1 ? evaluate(e.children[1], on) : words();
        return each(on, [&](std::size_t i) -> std::size_t {
            switch (e.is) {
                case kind::constant: return e.constant;
                case kind::item: return i;
                case kind::argument: return group_.argument;
                case kind::input: return group_.input.at(e.slot);
                case kind::local: return locals_.at(e.slot)[i];
                case kind::own_cell: return own_[i].at(a[i] % private_cells);
                case kind::load: return cell(e, a[i], i).value.value_or(0);
                case kind::add: return a[i] + b[i];
                case kind::multiply: return std::size_t{a[i]} * b[i];
                case kind::xor_: return a[i] ^ b[i];
                case kind::less: return a[i] < b[i] ? 1 : 0;
                case kind::bit: return a[i] >> e.constant & 1U;
                default: return collective(e, a, i);
            }
        });
    }

    [[nodiscard]] word collective(const node& e, const words& x, std::size_t item) const {
        const std::size_t lane = item % lanes_, first = item - lane, end = std::min(first + lanes_, items_);
        const auto fold = [&](word total, std::size_t from, std::size_t to) {
            for (std::size_t i = from; i < to; ++i) total = then(total, x[i]);
            return total;
        };
        switch (e.is) {
            case kind::group_reduce: return fold(x[0], 1, items_);
            case kind::group_inclusive_scan: return fold(x[0], 1, item + 1);
            case kind::group_exclusive_scan: return fold(e.constant, 0, item);
            case kind::group_broadcast: return x[e.constant % items_];
            case kind::group_any: return std::ranges::count(x, 0U) < std::ssize(x) ? 1 : 0;
            case kind::group_all: return std::ranges::count(x, 0U) == 0 ? 1 : 0;
            case kind::subgroup_reduce: return fold(x[first], first + 1, end);
            case kind::subgroup_inclusive_scan: return fold(x[first], first + 1, item + 1);
            case kind::subgroup_shuffle: return x[first + (lane & e.constant)];
            case kind::subgroup_shuffle_up: return x[lane >= e.constant ? item - e.constant : item];
            default: {
                std::uint64_t ballot = 0;
                for (std::size_t i = first; i < end; ++i) ballot |= std::uint64_t{x[i] != 0} << (i - first);
                return static_cast<word>(ballot ^ ballot >> 32);
            }
        }
    }

    words evaluate_cond(const node& e, mask on) {
        const mask taken = split(on, evaluate(e.children[0], on));
        const words first = evaluate(e.children[1], taken), second = evaluate(e.children[2], on);
        return each(mask(items_, true), [&](std::size_t i) { return taken[i] ? first[i] : second[i]; });
    }

    words evaluate_call(const node& e, const mask& on) {
        locals_[parameter_slot(e)] = evaluate(e.children[0], on);
        words callers = std::exchange(returned_, words(items_));
        const mask at_end = execute(e.children[1], on);
        set(returned_, evaluate(e.children[2], at_end), at_end);
        return std::exchange(returned_, std::move(callers));
    }

    void set(words& target, const words& values, const mask& on) const {
        target.resize(items_);
        for_items(on, [&](std::size_t i) { target[i] = values[i]; });
    }

    /// Returns the items that go on to the next statement.
    mask execute(const node& s, mask on) {
        if (is_empty(on)) return on;
        switch (s.is) {
            case kind::block:
                for (const node& part : s.children) on = execute(part, on);
                return on;
            case kind::branch: return execute_branch(s, on);
            case kind::loop:
            case kind::while_: return execute_loop(s, on);
            case kind::break_: return join(broken_, on), mask(items_);
            case kind::continue_: return join(continued_, on), mask(items_);
            case kind::return_:
                if (!s.children.empty()) set(returned_, evaluate(s.children[0], on), on);
                return mask(items_);
            case kind::barrier:
                for (auto& cells : shared_)
                    for (shared_cell& one : cells) one.pass_barrier();
                return on;
            default: return execute_write(s, on), on;
        }
    }

    void execute_write(const node& s, const mask& on) {
        const words a = evaluate(s.children[0], on), b = s.children.size() > 1 ? evaluate(s.children[1], on) : words();
        if (s.is == kind::variable || s.is == kind::snapshot || s.is == kind::assign)
            return set(locals_[s.slot], a, on);
        for_items(on, [&](std::size_t i) {
            if (s.is == kind::emit) {
                group_.output[i] = group_.output[i] * 31 + a[i];
            } else if (s.is == kind::store_own) {
                own_[i].at(a[i] % private_cells) = b[i];
            } else {
                std::optional<word>& held = cell(s, a[i], i).value;
                const word old = held.value_or(0);
                held = s.is == kind::store ? b[i] : s.is == kind::atomic_add ? old + b[i] : std::max(old, b[i]);
            }
        });
    }

    mask execute_branch(const node& s, mask undecided) {
        mask onward(items_);
        for (std::size_t arm = 0; arm + 1 < s.children.size(); arm += 2)
            join(onward, execute(s.children[arm + 1], split(undecided, evaluate(s.children[arm], undecided))));
        join(onward, s.children.size() % 2 == 1 ? execute(s.children.back(), undecided) : undecided);
        return onward;
    }

    mask execute_loop(const node& s, mask looping) {
        const words bound = s.is == kind::loop ? evaluate(s.children[0], looping) : words();
        mask outer_broken = std::exchange(broken_, mask(items_)), outer_continued = continued_;
        for (word round = 0; round < most_rounds; ++round) {
            const auto in_bounds = [&](std::size_t i) { return round < bound[i] % (most_rounds + 1); };
            const mask going =
                split(looping, s.is == kind::loop ? each(looping, in_bounds) : evaluate(s.children[0], looping));
            join(broken_, looping);
            locals_[s.slot] = words(items_, round);
            continued_ = mask(items_);
            looping = execute(s.children[1], going);
            join(looping, continued_);
        }
        join(looping, std::exchange(broken_, std::move(outer_broken)));
        continued_ = std::move(outer_continued);
        return looping;
    }

    group_state& group_;
    std::size_t items_, lanes_;
    std::array<std::vector<shared_cell>, shared_arrays> shared_;
    std::vector<std::array<word, private_cells>> own_;
    std::map<std::size_t, words> locals_;
    words returned_;
    mask broken_, continued_;  ///< Of the innermost loop.
};

}  // namespace

void run_model(const node& program, group_state& group, std::size_t subgroup_size) {
    group_model(group, subgroup_size).run(program);
}

}  // namespace cooperation
