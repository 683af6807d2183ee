// The Mandelbrot set with smooth colours, in double precision where the device has it. The kernel is in fractal.hpp.
#include "fractal.hpp"

using namespace quoth;
using namespace example;

int main(int argc, char** argv) try {
    view v{.output = "mandelbrot.png", .x = -0.65};
    parse(argc, argv, "Draws the Mandelbrot set. Try -x -0.7436 -y 0.1318 --span 0.002.", v.options());

    const provider p;
    with_precision(p, [&]<class Real>() {
        using complex = val<std::complex<Real>>;
        draw<Real>(p, v, [](complex point) { return std::pair{complex(std::complex<Real>()), point}; });
    });
} catch (const std::exception& e) {
    return failed(e);
}
