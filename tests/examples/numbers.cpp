#include "programs.hpp"

#include <complex>
#include <numbers>

using std::numbers::pi;

TEST_CASE("demo shows a kernel, and checks it") {
    const std::string out = run("demo").out;
    CHECK(has(out, "kernel void add("));
    CHECK(has(out, "kernel void elementwise("));
    CHECK(has(out, "c = a + b   agrees with the host"));
    CHECK(has(out, "the lambda  agrees with the host"));
    CHECK(has(out, "sum(c)      agrees with the host"));
    CHECK(has(complaint("QUOTH_DEVICE=nonesuch demo"), default_device().name));
}

TEST_CASE("matrix_add and reduce print the right numbers") {
    CHECK(run("matrix_add").out.ends_with("}\n11 22 33 44 55 66 \n"));
    constexpr std::int64_t n = 1'000'000;
    CHECK(run("reduce").out == fmt::format("sum {}\nlargest {}\nsum of squares {}\nexclusive or {}\n", n * (n + 1) / 2,
                                           n, n * (n + 1) * (2 * n + 1) / 6, n));
}

TEST_CASE("each program explains itself, without a device") {
    for (const std::string name : {"image_blend",
                                   "image_adjust",
                                   "image_blur",
                                   "image_gradient",
                                   "image_noise",
                                   "mandelbrot",
                                   "julia",
                                   "black_scholes",
                                   "mersenne_twister",
                                   "monte_carlo_pi",
                                   "spectrum",
                                   "conjugate_gradients",
                                   "prefix_sum",
                                   "tiled_transpose",
                                   "tiled_matmul",
                                   "bitonic_sort",
                                   "radix2_fft",
                                   "nbody",
                                   "bouncing_balls",
                                   "cavity",
                                   "kmeans",
                                   "ripple",
                                   "molecular_dynamics"}) {
        CHECK(has(run("QUOTH_DEVICE=nonesuch " + name + " --help").out, "Usage: " + name));
        CHECK(has(complaint(name + " --nonesuch"), "--help"));
    }
}

TEST_CASE("black_scholes gives Hull's prices, and the host's for the whole book") {
    constexpr std::size_t n = 1003;
    const outcome said = run(fmt::format("black_scholes --count {} --output book", n));
    CHECK(std::abs(said.number("call") - 4.759422) < 2e-5);
    CHECK(std::abs(said.number("put") - 0.808599) < 2e-5);

    for (const auto& [greek, closed_form] : {std::pair("delta", 0.779131),
                                             {"gamma", 0.049963},
                                             {"vega", 8.813415},
                                             {"theta", -4.559092},
                                             {"rho", 13.982046}})
        CHECK_MESSAGE(std::abs(said.number(greek) - closed_form) < 2e-5, greek);

    const doubles book = numbers_in("book");
    REQUIRE(book.size() == 5 * n);
    doubles wanted = book;
    const auto below = [](double x) { return (1 + std::erf(x / std::sqrt(2))) / 2; };
    for (std::size_t i = 0; i < n; ++i) {
        const double s = book[i], k = book[n + i], t = book[2 * n + i];
        const double d1 = (std::log(s / k) + (0.1 + 0.02) * t) / (0.2 * std::sqrt(t)), d2 = d1 - 0.2 * std::sqrt(t);
        wanted[3 * n + i] = s * below(d1) - k * std::exp(-0.1 * t) * below(d2);
        wanted[4 * n + i] = k * std::exp(-0.1 * t) * below(-d2) - s * below(-d1);
    }
    CHECK(largest_difference(book, wanted) < 5e-5);
}

TEST_CASE("each stream of mersenne_twister is std::mt19937") {
    CHECK(run("mersenne_twister --streams 3").number("first stream:") == 4123659995);
    constexpr unsigned streams = 2003, count = 630;
    run(fmt::format("mersenne_twister --streams {} --count {} --seed 7 --output words", streams, count));
    doubles wanted(std::size_t{streams} * count);
    for (unsigned stream = 0; stream < streams; ++stream) {
        std::mt19937 engine(7 + stream);
        for (unsigned k = 0; k < count; ++k) wanted[k * streams + stream] = static_cast<double>(engine());
    }
    CHECK(largest_difference(numbers_in("words"), wanted) == 0);
}

TEST_CASE("monte_carlo_pi is within its error") {
    const outcome first = run("monte_carlo_pi --millions 4"), second = run("monte_carlo_pi --millions 4 --seed 2");
    const double error = std::sqrt(pi * (4 - pi) / 4e6);
    CHECK(std::abs(first.number("standard error") - error) < 2e-6);
    CHECK(std::abs(first.number("pi") - pi) < 4 * error);
    CHECK(std::abs(second.number("pi") - pi) < 4 * error);
    CHECK(first.number("pi") != second.number("pi"));
}

TEST_CASE("spectrum agrees with a direct transform") {
    CHECK(run("spectrum").out == "440.0 Hz, amplitude 1.00\n554.0 Hz, amplitude 0.50\n659.0 Hz, amplitude 0.25\n");
    const example::image plot = example::read_image(scratch("spectrum.png"));
    const auto lit = [&](int row, int hertz) {
        const int index = row * plot.cols + hertz * plot.cols / 2000;
        return plot.pixels[static_cast<std::size_t>(index)].z == 250;
    };
    CHECK(lit(plot.rows / 10, 440));
    CHECK(!lit(plot.rows / 2, 1000));

    constexpr int n = 301;
    doubles samples, wanted;
    std::string text = "\xEF\xBB\xBF";
    for (int k = 0; k < n; ++k) {
        samples.push_back(3 * std::cos(2 * pi * 40 * k / n) + (k * k % 7) / 7.0);
        text += fmt::format("{:+}{}", samples.back(), k % 2 == 0 ? " \n\n" : "\r\n");
    }
    for (int bin = 0; bin <= n / 2; ++bin) {
        std::complex<double> sum;
        for (int k = 0; const double sample : samples) {
            sum += sample * std::pow(std::sin(pi * k / n), 2) * std::polar(1.0, -2 * pi * bin * k / n);
            ++k;
        }
        wanted.push_back(std::abs(sum) * 4 / n);
    }
    save("samples", text);
    CHECK(run("spectrum --input samples --rate 602 --tones 1 --output lines").out == "80.0 Hz, amplitude 3.00\n");
    CHECK(largest_difference(numbers_in("lines"), wanted) < 1e-5);

    for (const std::string line : {"volts", "1,5", "0.1 2", "nan"}) {
        save("samples", "1\n2\n" + line);
        CHECK(has(complaint("spectrum --input samples"), "samples:3: this is not one finite number"));
    }
    save("samples", "");
    CHECK(has(complaint("spectrum --input samples"), "has 0 samples"));
}

TEST_CASE("conjugate_gradients leaves a small residual, and reads back only between batches") {
    if (lacks(&device::has_double)) return;
    constexpr int side = 37;
    const outcome said = run(fmt::format("QUOTH_TRACE=trace conjugate_gradients --side {} --output x", side));
    const doubles x = numbers_in("x");
    REQUIRE(x.size() == side * side);
    const auto at = [&](int i, int j) {
        const int index = i * side + j;
        return std::min(i, j) < 0 || std::max(i, j) >= side ? 0 : x[static_cast<std::size_t>(index)];
    };
    doubles product;
    for (int i = 0; i < side; ++i)
        for (int j = 0; j < side; ++j)
            product.push_back(4 * at(i, j) - at(i - 1, j) - at(i + 1, j) - at(i, j - 1) - at(i, j + 1));
    CHECK(largest_difference(product, doubles(x.size(), 1)) < 1e-9);

    const std::string trace = text_of("trace");
    const auto commands = [&](const std::string& name) {
        int count = 0;
        for (std::size_t from = 0; (from = trace.find('"' + name + '"', from + 1)) != std::string::npos;) ++count;
        return count;
    };
    CHECK(commands("reduce_segments") == said.number("iterations"));
    constexpr int to_make_matrix = 4;
    CHECK(commands("read") <= said.number("iterations") / 25 + 1 + to_make_matrix);

    run("conjugate_gradients --side 1 --output x");
    CHECK(numbers_in("x") == doubles{0.25});
    CHECK(has(complaint("conjugate_gradients --side 37 --limit 3"), "has not converged"));
}

TEST_CASE("the algorithms that are written by hand agree with the library's") {
    for (const auto& [command, elements] : {std::pair{"prefix_sum --size 70001", 70001},
                                            {"prefix_sum --size 1", 1},
                                            {"tiled_transpose --rows 67 --cols 130", 67 * 130},
                                            {"tiled_matmul --rows 33 --inner 50 --cols 19", 33 * 19},
                                            {"bitonic_sort --size 5001", 5001},
                                            {"radix2_fft --log2-size 10", 1024},
                                            {"radix2_fft --log2-size 1", 2}})
        CHECK(has(run(command).out, fmt::format("\n0 of {} elements differ", elements)));
}
