// Conjugate gradients on a sparse matrix. The dot products stay on the device, as expressions, so the host only queues
// work; it waits once in a batch of iterations, to see whether to stop.
#include "support/support.hpp"

#include <quoth/arrays.hpp>

#include <fmt/format.h>

#include <cmath>

using namespace quoth;
using namespace example;

namespace {

/// Minus the Laplacian on a square grid whose surroundings are held at zero.
sparse_matrix<double> poisson(const provider& p, int side) {
    std::vector<int> rows, columns;
    std::vector<double> values;
    for (int i = 0; i < side * side; ++i) {
        const auto add = [&](bool present, int column, double value) {
            if (!present) return;
            rows.push_back(i);
            columns.push_back(column);
            values.push_back(value);
        };
        add(i >= side, i - side, -1);
        add(i % side > 0, i - 1, -1);
        add(true, i, 4);
        add(i % side < side - 1, i + 1, -1);
        add(i < side * (side - 1), i + side, -1);
    }
    return sparse_matrix<double>::from_triplets(side * side, side * side, p.upload(rows), p.upload(columns),
                                                p.upload(values));
}

using scalar = expression<double, 0>;

/// An iteration after the exact answer has been found would otherwise divide 0 by 0.
scalar ratio(const scalar& above, const scalar& below) { return cond(below > 0, above / below, 0.0); }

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
    const auto a = poisson(p, side);
    const auto x = p.zeros<double>(n), residual = p.filled(1.0, n), direction = p.filled(1.0, n);

    scalar error = eval(sum(residual * residual));
    int iterations = 0;
    double left = 1;
    while (left > tolerance && iterations < limit) {
        for (const int pause = std::min(iterations + batch, limit); iterations < pause; ++iterations) {
            const auto image = matmul(a, direction);
            const scalar step = eval(ratio(error, sum(direction * image)));
            x += step * direction;
            residual -= step * image;
            const scalar old_error = std::exchange(error, eval(sum(residual * residual)));
            direction = residual + ratio(error, old_error) * direction;
        }
        left = std::sqrt(error.value() / n);
        show_status(fmt::format("iteration {}, residual {:.1e}", iterations, left));
    }
    show_status("");

    fmt::print("{} unknowns, iterations {}, residual {:.2e}\n", n, iterations, left);
    if (left > tolerance) throw std::runtime_error("It has not converged.\nRaise --limit or --tolerance.");
    write_numbers(output, x.to_host(), side);
} catch (const std::exception& e) {
    return failed(e);
}
