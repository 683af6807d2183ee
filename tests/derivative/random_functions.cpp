// Random functions: reverse against forward mode, and both against dual numbers on the host. QUOTH_PROGRAMS says how
// many, and QUOTH_SEED the first.
#include "derivative.hpp"

namespace {

constexpr int cells = 4;

enum class term {
    constant,
    variable,
    element,
    lane,
    counter,
    sine,
    bounded,
    guarded_root,
    add,
    subtract,
    multiply,
    ratio,
    least,
    most,
    choice,
    call
};
enum class act {
    assign,
    accumulate,
    store,
    add_to_element,
    set_lane,
    branch,
    count,
    count_down,
    repeat,
    break_if,
    continue_if,
    return_if
};

struct formula {
    term is;
    int index;
    double constant;
    std::vector<formula> in{};
};

struct statement {
    act is;
    int index, rounds;
    formula value, other;  ///< A test is `value < other`.
    std::vector<statement> body{}, otherwise{};
};

/// Its variables start as its two arguments and constants, and it returns `result` and a weighted sum of all.
struct routine {
    std::vector<statement> body;
    formula result;
};

struct program {
    routine callee, main;
};

class generator {
public:
    explicit generator(std::uint64_t seed) : engine_(seed) {}

    program next() {
        program made{{block(1, false, 8), draw(1)}, {}};
        may_call_ = true;
        made.main = {block(3, false, 300), draw(2)};
        return made;
    }

private:
    int below(int n) { return static_cast<int>(engine_() % static_cast<unsigned>(n)); }

    formula draw(int depth) {
        const int kinds = depth == 0 ? 5 : may_call_ && below(4) == 0 ? 16 : 15;
        formula made{below(3) == 0 ? term::variable : static_cast<term>(below(kinds)), below(cells),
                     (below(2000) - 999.5) / 777};
        const int inputs = made.is < term::sine ? 0 : made.is < term::add ? 1 : made.is == term::choice ? 4 : 2;
        for (int i = 0; i < inputs; ++i) made.in.push_back(draw(made.is == term::choice ? 0 : depth - 1));
        return made;
    }

    std::vector<statement> block(int depth, bool in_loop, int most_rounds) {
        std::vector<statement> all;
        for (int left = 1 + below(3); left > 0; --left) {
            auto kind = static_cast<act>(depth > 0 && below(2) == 0 ? 5 + below(4) : below(12));
            const bool nests = kind >= act::branch && kind <= act::repeat,
                       needs_loop = kind == act::break_if || kind == act::continue_if;
            if ((nests && depth == 0) || (needs_loop && !in_loop)) kind = act::assign;
            const int rounds =
                std::min(std::array{0, 1, 3, 7, 33, 70}.at(static_cast<std::size_t>(below(6))), most_rounds);
            statement& made = all.emplace_back(statement{kind, below(cells), rounds, draw(2), draw(0)});
            if (kind == act::branch)
                made.body = block(depth - 1, in_loop, most_rounds), made.otherwise = block(0, in_loop, most_rounds);
            if (kind > act::branch && kind <= act::repeat)
                made.body = block(depth - 1, true, most_rounds / std::max(rounds, 1));
        }
        return all;
    }

    std::mt19937_64 engine_;
    bool may_call_ = false;
};

template <class Machine>
auto value_of(Machine& m, const formula& f) -> decltype(m.number(0)) {
    const auto in = [&](std::size_t i) { return value_of(m, f.in[i]); };
    switch (f.is) {
        case term::constant: return m.number(f.constant);
        case term::variable:
        case term::element:
        case term::lane:
        case term::counter: return m.read(f.is, f.index);
        case term::sine: return sin(in(0));
        case term::bounded: return f.index % 2 == 0 ? tanh(in(0)) : atan(in(0));
        case term::choice:
            return m.choose(
                in(0), in(1) + m.number(0.013), [&] { return in(2); }, [&] { return in(3); });
        default: break;
    }
    const auto a = in(0);
    if (f.is == term::guarded_root) {
        const auto root = sqrt(a);
        return m.choose(
            m.number(0.1), a, [&] { return root; }, [&] { return a; });
    }
    const auto b = in(1);
    switch (f.is) {
        case term::add: return a + b;
        case term::subtract: return a - b;
        case term::multiply: return a * b;
        case term::ratio: return a / (m.number(1) + b * b);
        case term::least: return min(a, b + m.number(0.017));
        case term::most: return max(a, b + m.number(0.017));
        default: return m.call(a, b);
    }
}

template <class Machine>
auto total_of(Machine& m, const formula& result) {
    std::vector all{value_of(m, result)};
    for (int i = 0; i < cells; ++i)
        for (const term kind : {term::variable, term::element, term::lane})
            if ((result.index + i + static_cast<int>(kind)) % 3 != 0)
                all.push_back(all.back() + m.number(0.3 + 0.1 * i) * m.read(kind, i));
    return all.back();
}

class host {
public:
    host(const program& of, dual x, dual w, double& largest)
        : of_(of), state_{{{x, w, dual{0.3}, dual{-0.6}}, {}, {w, dual{0.2}, x, dual{}}}}, largest_(largest) {}

    dual run(const routine& r) { return run(r.body) == act::return_if ? returned_ : total_of(*this, r.result); }

    static dual number(double x) { return {x}; }
    dual read(term kind, int index) { return kind == term::counter ? dual{0.1 * counter_} : cell(kind, index); }
    static dual choose(dual a, dual b, const auto& first, const auto& second) {
        return a.value < b.value ? first() : second();
    }
    dual call(dual a, dual b) { return host(of_, a, b, largest_).run(of_.callee); }

private:
    dual& cell(term kind, int index) {
        return state_.at(static_cast<std::size_t>(kind) - 1)
            .at(static_cast<std::size_t>((kind == term::variable ? index : index + counter_) % cells));
    }

    /// Returns the jump that has ended it, if any.
    std::optional<act> run(const std::vector<statement>& body) {
        for (const statement& s : body)
            if (const std::optional<act> jump = run(s)) return jump;
        return std::nullopt;
    }

    std::optional<act> run(const statement& s) {
        if (s.is > act::branch && s.is <= act::repeat) return run_loop(s);
        const dual x = value_of(*this, s.value);
        largest_ = std::max({largest_, std::abs(x.value), std::abs(x.change)});
        if (s.is < act::branch) {
            dual& target = cell(s.is <= act::accumulate ? term::variable
                                : s.is == act::set_lane ? term::lane
                                                        : term::element,
                                s.index);
            target = s.is == act::accumulate || s.is == act::add_to_element ? target + dual{0.25} * x : x;
            return std::nullopt;
        }
        const bool holds = x.value + 0.011 < value_of(*this, s.other).value;
        if (s.is == act::branch) return run(holds ? s.body : s.otherwise);
        returned_ = x;
        return holds ? std::optional(s.is) : std::nullopt;
    }

    std::optional<act> run_loop(const statement& s) {
        const int outer = counter_;
        std::optional<act> jump;
        for (int k = 0; k < s.rounds && jump != act::break_if && jump != act::return_if; ++k) {
            counter_ = s.is == act::count_down ? 2 * (s.rounds - k) : k;
            jump = run(s.body);
        }
        counter_ = outer;
        return jump == act::return_if ? jump : std::nullopt;
    }

    const program& of_;
    std::array<std::array<dual, cells>, 3> state_;
    double& largest_;
    int counter_ = 0;
    dual returned_;
};

class tracer {
public:
    using real = val<double>;

    /// No compiler can know that `zero` is.
    static real call(const program& of, const routine& r, const real& x, const real& w, const val<int>& zero) {
        return device_function("routine", [&](real a, real b, val<int> unknown) {
            tracer own(of, a, b, unknown);
            own.run(r.body);
            return total_of(own, r.result);
        })(x, w, zero);
    }

    static real number(double x) { return x; }
    real read(term kind, int index) {
        if (kind == term::variable) return variables_.at(static_cast<std::size_t>(index));
        if (kind == term::counter) return 0.1 * counters_.back();
        return kind == term::lane ? real(lanes_[moved(index)]) : real(elements_[moved(index)]);
    }
    static real choose(const real& a, const real& b, const auto& first, const auto& second) {
        return cond(a < b, first, second);
    }
    real call(const real& a, const real& b) { return call(of_, of_.callee, a, b, counters_[0]); }

private:
    tracer(const program& of, const real& x, const real& w, const val<int>& zero)
        : of_(of), variables_{x, w, 0.3, -0.6}, lanes_(make<double4>(w, 0.2, x, 0.0)), counters_{zero} {}

    [[nodiscard]] val<int> moved(int index) const { return (index + counters_.back()) % cells; }

    void run(const std::vector<statement>& body) {
        for (const statement& s : body) s.is > act::branch&& s.is <= act::repeat ? run_loop(s) : run(s);
    }

    void run(const statement& s) {
        const real x = value_of(*this, s.value);
        var<double>& variable = variables_.at(static_cast<std::size_t>(s.index));
        const auto holds = [&] { return x + 0.011 < value_of(*this, s.other); };
        switch (s.is) {
            case act::assign: variable = x; break;
            case act::accumulate: variable += 0.25 * x; break;
            case act::store: elements_[moved(s.index)] = x; break;
            case act::add_to_element: elements_[moved(s.index)] += 0.25 * x; break;
            case act::set_lane: lanes_[moved(s.index)] = x; break;
            case act::branch: if_(holds(), [&] { run(s.body); }).else_([&] { run(s.otherwise); }); break;
            default:
                if_(holds(), [&] {
                    s.is == act::break_if ? break_() : s.is == act::continue_if ? continue_() : return_(x);
                });
        }
    }

    void run_loop(const statement& s) {
        const val<int> rounds = counters_[0] + s.rounds;
        const auto round = [&](const val<int>& k) {
            counters_.push_back(k);
            run(s.body);
            counters_.pop_back();
        };
        if (s.is != act::repeat) {
            for (auto k : s.is == act::count ? loop(rounds) : loop(2 * rounds, 0, -2)) round(k);
            return;
        }
        var<int> next = 0;
        while_([&] { return next < rounds; }, [&] { round(next++); });
    }

    const program& of_;
    std::array<var<double>, cells> variables_;
    private_array<double> elements_{cells};
    var<double4> lanes_;
    std::vector<val<int>> counters_;
};

constexpr double first_argument = 0.37, second_argument = -0.81;

struct trial {
    std::uint64_t seed;
    program drawn;
    dual by_first, by_second;
};

/// Nothing if it grows so much that rounding would decide the result.
std::optional<trial> tame_trial(std::uint64_t seed) {
    trial made{seed, generator(seed).next()};
    double largest = 0;
    made.by_first = host(made.drawn, {first_argument, 1}, {second_argument}, largest).run(made.drawn.main);
    made.by_second = host(made.drawn, {first_argument}, {second_argument, 1}, largest).run(made.drawn.main);
    return largest < 1e3 ? std::optional(made) : std::nullopt;
}

void check_batch(const std::vector<trial>& batch) {
    constexpr std::size_t each_has = 5;
    doubles start(batch.size() * each_has);
    start[0] = first_argument, start[1] = second_argument;
    const auto body = [&](_1D, array<double> out) {
        const val<double> x = out[0], w = out[1];
        const val<int> zero = cast<int>(out[2]);
        int next = 0;
        for (const trial& each : batch) {
            const auto f = [&](const val<double>& a, const val<double>& b) {
                return tracer::call(each.drawn, each.drawn.main, a, b, zero);
            };
            const auto [y, by_x, by_w] = gradient(f, x, w);
            const auto [again, along] = tangent(f, x, 1.0, w, 2.0);
            for (const val<double>& result : {y, again, by_x, by_w, along}) out[next++] = result;
        }
    };
    default_provider()
        .compile(quote(body), {.flags = setting("QUOTH_UNOPTIMISED", 0) != 0 ? "-cl-opt-disable" : ""})
        .kernel(_1D(1), start);
    for (std::size_t i = 0; i < batch.size(); ++i) {
        const trial& each = batch[i];
        INFO("QUOTH_SEED=", each.seed, " QUOTH_PROGRAMS=1");
        const double* got = &start[i * each_has];
        check_close({got, got + each_has}, {each.by_first.value, each.by_first.value, each.by_first.change,
                                            each.by_second.change, each.by_first.change + 2 * each.by_second.change});
        CHECK(is_close(got[2] + 2 * got[3], got[4]));
    }
}

}  // namespace

TEST_CASE("random functions have the derivatives that dual numbers give") {
    if (lacks(&device::has_double)) return;
    constexpr std::size_t in_a_kernel = 2;
    std::vector<trial> batch;
    std::uint64_t seed = setting("QUOTH_SEED", 1);
    for (std::uint64_t left = setting("QUOTH_PROGRAMS", 40); left > 0; ++seed) {
        if (std::optional<trial> next = tame_trial(seed)) batch.push_back(std::move(*next)), --left;
        if (batch.size() == in_a_kernel || left == 0) check_batch(std::exchange(batch, {}));
    }
}
