#include "matrices.hpp"

using namespace quoth;

int main() {
    auto [p, a, b, c, u, v, labels] = matrices();
    c = a + b;
    c = 2 * a + 1;
    auto e = exp(a - amax(a, 1, keep));
    b = e / sum(e, 1, keep);
    c = (a - mean(a, 0)) / stddev(a, 0);
    u(cut(1, -1)) = 0.5F * (u(cut(0, -2)) + u(cut(2)));
    auto gap = a(every, new_axis) - b;
    labels = argmin(sum(gap * gap, 2), 1);
    c = take(a, labels);
    v += 0.1F * u;
    c = cond(a > 0, a, 0.01F * a);
    c = a + transposed(b);
    u = matmul(a, v) + 1;
    c = sqrt(a * a + b * b);
    v = shifted(u, 0, 1, edge::wrap) - u;
    a(0) = linspace(p, 0.0F, 1.0F, 64);
    c = cumsum(a, 1);
    b = clamp(b, 0.0F, 1.0F);
    u = -tanh(v);
    return static_cast<int>(mean(pow(a - b, 2.0F)).value());
}
