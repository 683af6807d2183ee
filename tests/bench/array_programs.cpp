#include "array_programs.hpp"

#include <cmath>
#include <random>

using namespace quoth;

namespace bench {
namespace {

using vector = buffer<float>;
using matrix = buffer<float, 2>;
using shape = std::vector<int>;

template <int Rank>
buffer<float, Rank> in_shape(const vector& flat, const shape& extents) {
    return [&]<std::size_t... D>(std::index_sequence<D...>) {
        return flat.reshape(extents[D]...);
    }(std::make_index_sequence<Rank>{});
}

/// The result goes to new memory, as the peers' does.
template <class Result, int... Ranks>
array_program program(const char* name, const std::vector<shape>& shapes, double goal,
                      Result (*body)(buffer<float, Ranks>...)) {
    const auto run = [=]<std::size_t... I>(const std::vector<vector>& all, std::index_sequence<I...>) {
        return cast<float>(reshaped(eval(body(in_shape<Ranks>(all[I], shapes[I])...)), -1));
    };
    return {name, shapes, goal,
            [=](const std::vector<vector>& all) { return run(all, std::make_index_sequence<sizeof...(Ranks)>{}); }};
}

const cut low(0, -2), mid(1, -1), high(2);

auto affine(vector x) { return 2 * x + 1; }

auto softmax(matrix x) {
    auto e = exp(x - amax(x, 1, keep));
    return e / sum(e, 1, keep);
}

auto standardise(matrix x) { return (x - mean(x, 0)) / stddev(x, 0); }

auto jacobi(matrix u) { return 0.25F * (u(low, mid) + u(high, mid) + u(mid, low) + u(mid, high)); }

auto nearest(matrix points, matrix centres) {
    auto gap = points(every, new_axis) - centres;
    return argmin(sum(gap * gap, 2), 1);
}

auto forces(matrix at, vector mass) {
    auto gap = at - at(every, new_axis);
    auto near = rsqrt(sum(gap * gap, 2, keep) + 0.01F);
    return sum(gap * (near * near * near * mass(every, new_axis)), 1);
}

auto arc_distance(vector a, vector b, vector c, vector d) {
    auto h = pow(sin((c - a) / 2), 2.0F) + cos(a) * cos(c) * pow(sin((d - b) / 2), 2.0F);
    return 2 * atan2(sqrt(h), sqrt(1 - h));
}

auto compute(matrix a, matrix b) { return clamp(a, 0.2F, 0.8F) * 4 + b * 3 + 9; }

auto go_fast(matrix a) { return a + sum(tanh(reshaped(a, -1)(every(static_cast<int>(a.extent(0)) + 1)))); }

auto heat_3d(buffer<float, 3> u) {
    return u(mid, mid, mid) + 0.125F * (u(high, mid, mid) + u(low, mid, mid) + u(mid, high, mid) + u(mid, low, mid) +
                                        u(mid, mid, high) + u(mid, mid, low) - 6 * u(mid, mid, mid));
}

auto wave(matrix u, matrix old) {
    auto around = shifted(u, 0, 1) + shifted(u, 0, -1) + shifted(u, 1, 1) + shifted(u, 1, -1);
    return 2 * u - old + 0.25F * (around - 4 * u);
}

auto gesummv(matrix a, matrix b, vector x) { return 1.5F * matmul(a, x) + 1.2F * matmul(b, x); }

auto atax(matrix a, vector x) { return matmul(matmul(a, x), a); }

auto rank_two(matrix a, vector u, vector v) { return a + u(every, new_axis) * v + (1 - u)(every, new_axis) * (v * v); }

auto layer_norm(matrix x, vector gain, vector bias) {
    auto gap = x - mean(x, 1, keep);
    return gap / sqrt(mean(gap * gap, 1, keep) + 1e-5F) * gain + bias;
}

auto log_sum_exp(matrix x) {
    auto top = amax(x, 1);
    return top + log(sum(exp(x - top(every, new_axis)), 1));
}

auto cosine(matrix a, matrix b) { return sum(a * b, 1) / sqrt(sum(a * a, 1) * sum(b * b, 1)); }

auto black_scholes(vector spot, vector strike, vector years) {
    const auto normal = [](const expression<float>& x) { return 0.5F + 0.5F * erf(x * 0.70710678F); };
    auto time = years + 0.25F;
    auto root = 0.3F * sqrt(time);
    auto d = (log((spot + 1) / (strike + 1)) + 0.065F * time) / root;
    return (spot + 1) * normal(d) - (strike + 1) * exp(-0.02F * time) * normal(d - root);
}

auto symmetrise(matrix a) { return (a + transposed(a)) / 2; }

auto max_pool(matrix x) { return amax(amax(reshaped(x, x.extent(0) / 2, 2, x.extent(1) / 2, 2), 3), 1); }

auto mean_square(vector a, vector b) { return mean(pow(a - b, 2.0F)); }

auto covariance(matrix x) {
    auto gap = x - mean(x, 0);
    return matmul(transposed(gap), gap) / static_cast<float>(x.extent(0) - 1);
}

}  // namespace

std::vector<array_program> headline_programs(bool for_gpu) {
    const int rows = for_gpu ? 1 << 18 : 1 << 14, side = for_gpu ? 16384 : 4096;
    const int points = for_gpu ? 1 << 20 : 1 << 15, bodies = for_gpu ? 16384 : 2048;
    const double streaming = for_gpu ? 1.05 : 0.5, broadcasting = for_gpu ? 0.6 : 0.5;
    return {program("affine", {{rows * 1024}}, streaming, affine),
            program("softmax", {{rows, 1024}}, streaming, softmax),
            program("standardise", {{rows, 1024}}, streaming, standardise),
            program("jacobi", {{side, side}}, streaming, jacobi),
            program("nearest", {{points, 16}, {64, 16}}, broadcasting, nearest),
            program("forces", {{bodies, 3}, {bodies}}, broadcasting, forces)};
}

std::vector<array_program> seeded_programs(std::uint64_t seed) {
    std::mt19937_64 engine(seed);
    const auto between = [&](double least, double most) {
        return static_cast<int>(least * std::pow(most / least, static_cast<double>(engine() >> 11) * 0x1p-53));
    };
    const auto elements = [&] { return between(1 << 25, 1 << 27); };
    std::vector<array_program> all;
    const auto add = [&](const char* name, const std::vector<shape>& shapes, auto body) {
        all.push_back(program(name, shapes, 1.1, body));
    };
    int rows = 0, cols = 0;
    const auto next_matrix = [&](int widest = 20000) {
        cols = between(100, widest);
        rows = elements() / cols;
        return shape{rows, cols};
    };
    const auto next_square = [&] { return shape(2, static_cast<int>(std::sqrt(elements()))); };

    add("arc_distance", std::vector(4, shape{elements()}), arc_distance);
    add("compute", std::vector(2, next_matrix()), compute);
    add("go_fast", {next_square()}, go_fast);
    add("heat_3d", {shape(3, static_cast<int>(std::cbrt(elements())))}, heat_3d);
    add("wave", std::vector(2, next_matrix()), wave);
    add("gesummv", {next_matrix(), {rows, cols}, {cols}}, gesummv);
    add("atax", {next_matrix(), {cols}}, atax);
    add("rank_two", {next_matrix(), {rows}, {cols}}, rank_two);
    add("layer_norm", {next_matrix(), {cols}, {cols}}, layer_norm);
    add("log_sum_exp", {next_matrix()}, log_sum_exp);
    add("cosine", std::vector(2, next_matrix()), cosine);
    add("black_scholes", std::vector(3, shape{elements()}), black_scholes);
    add("symmetrise", {next_square()}, symmetrise);
    next_matrix();
    add("max_pool", {{rows & ~1, cols & ~1}}, max_pool);
    add("mean_square", std::vector(2, shape{elements()}), mean_square);
    add("covariance", {next_matrix(2000)}, covariance);
    return all;
}

}  // namespace bench
