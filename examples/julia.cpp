// A Julia set, in single precision. The kernel is in fractal.hpp.
#include "fractal.hpp"

using namespace quoth;
using namespace example;

int main(int argc, char** argv) try {
    view v{.output = "julia.png"};
    float real = -0.8F, imaginary = 0.156F;
    auto options = v.options();
    options.emplace_back("--real", real, "The real part of c", -2, 2);
    options.emplace_back("--imaginary", imaginary, "The imaginary part of c", -2, 2);
    parse(argc, argv, "Draws the Julia set of z * z + c.", options);

    using complex = val<std::complex<float>>;
    draw<float>(provider(), v, [&](complex point) { return std::pair{point, complex(std::complex(real, imaginary))}; });
} catch (const std::exception& e) {
    return failed(e);
}
