#include "array_programs.hpp"

#include <quoth/derivative.hpp>

namespace bench {
namespace {

using namespace quoth;
using inputs = std::vector<buffer<float>>;
using matrix = buffer<float, 2>;
using vector = buffer<float>;

constexpr int batch = 8192, features = 784, hidden = 1024, outputs = 256;
constexpr int points = 1 << 18, dimensions = 16, components = 32;

expression<float> first_gradient(const auto& value_and_gradients) {
    return reshaped(std::get<1>(std::apply([](const auto&... each) { return eval(each...); }, value_and_gradients)),
                    -1);
}

expression<float> network(const inputs& in) {
    const matrix x = in[0].reshape(batch, features), wanted = in[1].reshape(batch, outputs);
    const auto loss = [&](const matrix& w, const vector& b, const matrix& v, const vector& c) {
        const auto gap = matmul(tanh(matmul(x, w) / features - b), v) / hidden + c - wanted;
        return mean(gap * gap);
    };
    return first_gradient(
        gradient(loss, in[2].reshape(features, hidden), in[3], in[4].reshape(hidden, outputs), in[5]));
}

expression<float> mixture(const inputs& in) {
    const matrix x = in[0].reshape(points, dimensions);
    const auto likelihood = [&](const matrix& means, const matrix& log_scales, const vector& log_weights) {
        const auto z = (x(every, new_axis) - means) * exp(-log_scales);
        const auto logs = log_weights - sum(log_scales, 1) - 0.5F * sum(z * z, 2);
        const auto top = no_gradient(amax(logs, 1, keep));
        return mean(top + log(sum(exp(logs - top), 1, keep)));
    };
    return first_gradient(
        gradient(likelihood, in[1].reshape(components, dimensions), in[2].reshape(components, dimensions), in[3]));
}

}  // namespace

std::vector<array_program> gradient_programs() {
    return {{"network",
             {{batch, features}, {batch, outputs}, {features, hidden}, {hidden}, {hidden, outputs}, {outputs}},
             1.1,
             network},
            {"mixture",
             {{points, dimensions}, {components, dimensions}, {components, dimensions}, {components}},
             1.1,
             mixture}};
}

}  // namespace bench
