// Random array programs, with assignments, launches and checkpoints, against dual numbers on the host. QUOTH_PROGRAMS
// says how many, and QUOTH_SEED the first.
#include "derivative.hpp"

#include <quoth/algorithm/scan.hpp>

namespace {

struct duals {
    int rows, cols;
    std::vector<dual> all{};

    template <class F>
    static duals of(int rows, int cols, F element) {
        duals made{rows, cols};
        for (int i = 0; i < rows * cols; ++i) made.all.push_back(element(i / cols, i % cols));
        return made;
    }
    /// It broadcasts.
    dual& operator()(int i, int j) {
        return all.at(static_cast<std::size_t>(i % rows) * static_cast<std::size_t>(cols) +
                      static_cast<std::size_t>(j % cols));
    }
};

/// One array, on both sides.
struct both {
    expression<double, 2> device;
    duals host;
};

class random_program {
public:
    explicit random_program(std::uint64_t seed) : engine_(seed), rows(2 + below(3)), cols(2 + below(4)) {}

    /// Runs on both sides at once, and returns the result on the device.
    expression<double, 0> run(std::array<buffer<double, 2>, 2> memory, std::array<duals, 2> mirror) {
        memory_ = std::move(memory), mirror_ = std::move(mirror);
        for (int stretch = 0; stretch < 3; ++stretch) {
            const auto steps = [&] {
                for (int left = 1 + below(2); left > 0; --left)
                    below(2) == 0 ? write() : values_.push_back(compute(operand()));
            };
            below(2) == 0 ? checkpoint(steps) : steps();
        }
        both last = combine(values_.empty() ? stored(0) : values_.back(), combine(stored(0), stored(1)));
        for (std::size_t i = 0; i < last.host.all.size(); ++i)
            result = result + sin(last.host.all[i] + dual{static_cast<double>(i % 13)});
        values_.clear();
        return weighed(last.device);
    }

private:
    int below(int n) { return static_cast<int>(engine_() % static_cast<unsigned>(n)); }
    std::mt19937_64 engine_;

public:
    const int rows, cols;
    dual result;

private:
    both stored(std::size_t which) { return {memory_.at(which), mirror_.at(which)}; }
    both operand() {
        const auto which = static_cast<std::size_t>(below(2 + static_cast<int>(values_.size())));
        return which < 2 ? stored(which) : values_[which - 2];
    }

    template <class F>
    both mapped_pair(both& a, both& b, F f) {
        return {f(a.device, b.device), duals::of(std::max(a.host.rows, b.host.rows), std::max(a.host.cols, b.host.cols),
                                                 [&](int i, int j) { return f(a.host(i, j), b.host(i, j)); })};
    }

    both combine(both a, both b) {
        switch (below(4)) {
            case 0: return mapped_pair(a, b, [](const auto& x, const auto& y) { return sin(x) - y; });
            case 1: return mapped_pair(a, b, [](const auto& x, const auto& y) { return tanh(x * y); });
            case 2: return mapped_pair(a, b, [](const auto& x, const auto& y) { return max(x, sin(y + x + x)); });
            default: break;
        }
        return {cond(a.device > 0.613, sqrt(a.device), b.device),
                duals::of(std::max(a.host.rows, b.host.rows), std::max(a.host.cols, b.host.cols), [&](int i, int j) {
                    return a.host(i, j).value > 0.613 ? sqrt(a.host(i, j)) : b.host(i, j);
                })};
    }

    /// `count(i, j)` terms along a row or a column.
    static dual fold(int count, const auto& term, const auto& op) {
        dual total = term(0);
        for (int k = 1; k < count; ++k) total = op(total, term(k));
        return total;
    }

    /// Each extent of the result is the program's, or 1.
    both compute(both x) {
        duals& h = x.host;
        const int by = below(5) - 2, row = below(h.rows);
        switch (below(10)) {
            case 0:
                return {mean(x.device, 0, keep), duals::of(1, h.cols, [&](int, int j) {
                            return fold(
                                       h.rows, [&](int k) { return h(k, j); }, std::plus<>{}) /
                                   dual{1.0 * h.rows};
                        })};
            case 1:
                return {amax(x.device, 1, keep), duals::of(h.rows, 1, [&](int i, int) {
                            return fold(
                                h.cols, [&](int k) { return h(i, k); }, [](dual a, dual b) { return max(a, b); });
                        })};
            case 2:
                return {prod(x.device, 0, keep), duals::of(1, h.cols, [&](int, int j) {
                            return fold(
                                h.rows, [&](int k) { return h(k, j); }, std::multiplies<>{});
                        })};
            case 3:
                return {cumsum(x.device, 1), duals::of(h.rows, h.cols, [&](int i, int j) {
                            return fold(
                                j + 1, [&](int k) { return h(i, k); }, std::plus<>{});
                        })};
            case 4:
                return {x.device(cut(row, row + 1), every(-1)),
                        duals::of(1, h.cols, [&](int, int j) { return h(row, h.cols - 1 - j); })};
            case 5:
                return {shifted(x.device, 1, by, edge::clamp), duals::of(h.rows, h.cols, [&](int i, int j) {
                            return h(i, std::clamp(j - by, 0, h.cols - 1));
                        })};
            case 6:
                return {concatenate(1, x.device(every, every(2)), x.device(every, cut(1, h.cols, 2))),
                        duals::of(h.rows, h.cols, [&](int i, int j) {
                            return h(i, 2 * j < h.cols ? 2 * j : 2 * (j - (h.cols + 1) / 2) + 1);
                        })};
            case 7:
                return {tanh(matmul(transposed(x.device(every, cut(0, 1))), x.device)),
                        duals::of(1, h.cols, [&](int, int j) {
                            return tanh(fold(
                                h.rows, [&](int k) { return h(k, 0) * h(k, j); }, std::plus<>{}));
                        })};
            default: return combine(x, operand());
        }
    }

    void write() {
        static const auto stir =
            default_provider()
                .compile(quote([](_2D r, array<const double, 2> in, array<double, 2> out) {
                    if_(r.global_id(1) > 0, [&] { out[r] = sin(out[r] * in(0, r.global_id(1) - 1)) + in[r]; });
                }))
                .kernel;
        const auto which = static_cast<std::size_t>(below(2));
        duals &target = mirror_.at(which), &other = mirror_.at(1 - which);
        both x = compute(operand());
        const int row = below(rows);
        switch (below(5)) {
            case 0:
                memory_.at(which)() = x.device;
                target = duals::of(rows, cols, [&](int i, int j) { return x.host(i, j); });
                break;
            case 1:
                memory_.at(which)(row, every(-1)) *= x.device(0);
                for (int j = 0; j < cols; ++j) target(row, cols - 1 - j) = target(row, cols - 1 - j) * x.host(0, j);
                break;
            case 2:
                memory_.at(which)(every, cut(1)) = memory_.at(which)(every, cut(0, -1)) - x.device(every, cut(0, 1));
                target = duals::of(
                    rows, cols, [&](int i, int j) { return j == 0 ? target(i, 0) : target(i, j - 1) - x.host(i, 0); });
                break;
            case 3:
                inclusive_scan(memory_.at(which)(every, 0), memory_.at(1 - which)(every, 1));
                for (int i = 0; i < rows; ++i)
                    other(i, 1) = fold(
                        i + 1, [&](int k) { return target(k, 0); }, std::plus<>{});
                break;
            default:
                stir(auto_range, memory_.at(1 - which), memory_.at(which));
                target = duals::of(rows, cols, [&](int i, int j) {
                    return j == 0 ? target(i, 0) : sin(target(i, j) * other(0, j - 1)) + other(i, j);
                });
        }
    }

    std::array<buffer<double, 2>, 2> memory_;
    std::array<duals, 2> mirror_{};
    std::vector<both> values_;
};

void check_program(std::uint64_t seed) {
    INFO("QUOTH_SEED=", seed, " QUOTH_PROGRAMS=1");
    random_program drawn(seed);
    const std::size_t n = static_cast<std::size_t>(drawn.rows) * static_cast<std::size_t>(drawn.cols);
    const std::array at{samples(n, 1), samples(n, 2)}, along{samples(n, 3), samples(n, 4)};
    std::array mirror{duals{drawn.rows, drawn.cols}, duals{drawn.rows, drawn.cols}};
    for (std::size_t i = 0; i < 2 * n; ++i)
        mirror.at(i / n).all.push_back({at.at(i / n)[i % n], along.at(i / n)[i % n]});
    const provider p = default_provider();
    const auto [y, first, second] = gradient(
        [&](const auto& a, const auto& b) {
            return drawn.run({a, b}, mirror);
        },
        p.upload(at[0], drawn.rows, drawn.cols), p.upload(at[1], drawn.rows, drawn.cols));
    const double slope = std::inner_product(along[0].begin(), along[0].end(), first.to_host().begin(), 0.0) +
                         std::inner_product(along[1].begin(), along[1].end(), second.to_host().begin(), 0.0);
    check_close({y.value(), slope}, {drawn.result.value, drawn.result.change});
}

}  // namespace

TEST_CASE("random array programs have the gradients that dual numbers give") {
    if (lacks(&device::has_double) || lacks(&device::has_atomics64)) return;
    for (std::uint64_t i = 0; i < setting("QUOTH_PROGRAMS", 12); ++i) check_program(setting("QUOTH_SEED", 1) + i);
}
