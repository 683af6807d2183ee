// Conjugate gradients on a sparse matrix. The dot products stay on the device, in buffers of one element, so the host
// only queues work; it waits once in a batch of iterations, to see whether to stop.
#include "support/support.hpp"

#include <quoth/algorithm/reduce.hpp>

#include <fmt/format.h>

#include <cmath>

using namespace quoth;
using namespace example;

namespace {

/// Compressed rows: row i has the entries from starts[i] up to starts[i + 1].
struct sparse_matrix {
    std::vector<int> starts{0}, columns;
    std::vector<double> values;
};

/// Minus the Laplacian on a square grid whose surroundings are held at zero.
sparse_matrix poisson(int side) {
    sparse_matrix a;
    for (int i = 0; i < side * side; ++i) {
        const auto add = [&](bool present, int column, double value) {
            if (!present) return;
            a.columns.push_back(column);
            a.values.push_back(value);
        };
        add(i >= side, i - side, -1);
        add(i % side > 0, i - 1, -1);
        add(true, i, 4);
        add(i % side < side - 1, i + 1, -1);
        add(i < side * (side - 1), i + side, -1);
        a.starts.push_back(static_cast<int>(a.values.size()));
    }
    return a;
}

using input_vector = array<const double>;

void multiply(_1D r, array<const int> starts, array<const int> columns, input_vector values, input_vector in,
              out_array<double> out) {
    var<double> sum = 0;
    for (auto k : loop(starts[r], starts[r.global_id() + 1])) sum += values[k] * in[columns[k]];
    out[r] = sum;
}

/// An iteration after the exact answer has been found would otherwise divide 0 by 0.
val<double> ratio(input_vector above, input_vector below) { return cond(below[0] > 0, above[0] / below[0], 0.0); }

void advance(_1D r, input_vector error, input_vector curvature, input_vector direction, input_vector image,
             array<double> x, array<double> residual) {
    const auto step = ratio(error, curvature);
    x[r] += step * direction[r];
    residual[r] -= step * image[r];
}

void turn(_1D r, input_vector new_error, input_vector old_error, input_vector residual, array<double> direction) {
    direction[r] = residual[r] + ratio(new_error, old_error) * direction[r];
}

}  // namespace

int main(int argc, char** argv) try {
    int side = 256, batch = 25, limit = 100'000;
    double tolerance = 1e-10;
    std::string output;
    parse(argc, argv, "Solves Poisson's equation on a square grid, with a source of 1 in every cell.",
          {{"--side", side, "The cells along each edge", 1, 16384},
           {"--tolerance", tolerance, "The residual to reach, as a share of the first", 1e-100, 1},
           {"--batch", batch, "The iterations between looks at the residual", 1, 1e6},
           {"--limit", limit, "Gives up after this many iterations", 1, 1e9},
           {"--output", output, "A text file for the solution"}});

    const provider p;
    const int n = side * side;
    const sparse_matrix a = poisson(side);
    const auto x = p.zeros<double>(n), residual = p.filled(1.0, n), direction = p.filled(1.0, n);
    const auto image = p.alloc<double>(n), curvature = p.alloc<double>(1);
    auto error = p.alloc<double>(1), new_error = p.alloc<double>(1);

    const auto apply_matrix =
        p.compile(quote("multiply", multiply))
            .kernel.bind(_1D(n), p.upload(a.starts), p.upload(a.columns), p.upload(a.values), direction, image);
    const auto step_along = p.compile(quote("advance", advance)).kernel;
    const auto next_direction = p.compile(quote("turn", turn)).kernel;
    const auto dot = [](auto u, auto v, auto into) { reduce_into(mapped(std::multiplies<>{}, u, v), into, 0.0); };

    dot(residual, residual, error);
    int iterations = 0;
    double left = 1;
    while (left > tolerance && iterations < limit) {
        for (const int pause = std::min(iterations + batch, limit); iterations < pause; ++iterations) {
            apply_matrix();
            dot(direction, image, curvature);
            step_along(_1D(n), error, curvature, direction, image, x, residual);
            dot(residual, residual, new_error);
            next_direction(_1D(n), new_error, error, residual, direction);
            std::swap(error, new_error);
        }
        left = std::sqrt(error.to_host()[0] / n);
        show_status(fmt::format("iteration {}, residual {:.1e}", iterations, left));
    }
    show_status("");

    fmt::print("{} unknowns, iterations {}, residual {:.2e}\n", n, iterations, left);
    if (left > tolerance) throw std::runtime_error("It has not converged.\nRaise --limit or --tolerance.");
    write_numbers(output, x.to_host(), side);
} catch (const std::exception& e) {
    return failed(e);
}
