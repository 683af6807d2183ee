#include "programs.hpp"

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#include <stb/stb_image_write.h>

#include <complex>
#include <map>
#include <set>

using example::image;

namespace {

/// Saves a picture of waves, edges and noise with 1 to 4 channels, as a PNG or a JPEG, and returns what the file holds.
image picture(const std::string& name, int rows, int cols, int channels) {
    std::minstd_rand noise(static_cast<unsigned>(rows + channels));
    std::vector<std::uint8_t> samples;
    for (int row = 0; row < rows; ++row)
        for (int col = 0; col < cols; ++col)
            for (int c = 0; c < channels; ++c)
                samples.push_back(static_cast<std::uint8_t>(90 + 60 * std::sin(0.2 * row + c) + 80 * (col / 9 % 2) +
                                                            static_cast<double>(noise() % 25)));
    const std::string path = scratch(name);
    if (name.ends_with(".jpg")) {
        REQUIRE(stbi_write_jpg(path.c_str(), cols, rows, channels, samples.data(), 90));
    } else {
        REQUIRE(stbi_write_png(path.c_str(), cols, rows, channels, samples.data(), 0));
    }
    return example::read_image(path);
}

/// A channel of a pixel. Beyond the edge, the picture goes on with the edge's colour.
double at(const image& picture, int row, int col, int channel) {
    const int index = std::clamp(row, 0, picture.rows - 1) * picture.cols + std::clamp(col, 0, picture.cols - 1);
    return picture.pixels[static_cast<std::size_t>(index)][static_cast<std::size_t>(channel)];
}

/// The mean of the pixels that `visit` passes to its argument, weighted also by their opacity.
template <class Visit>
double mean(int channel, Visit visit) {
    double colour = 0, opacity = 0, total = 0;
    visit([&](double weight, const image& from, int row, int col) {
        colour += weight * at(from, row, col, 3) * at(from, row, col, channel);
        opacity += weight * at(from, row, col, 3);
        total += weight;
    });
    return channel == 3 ? opacity / total : colour / opacity;
}

/// How many levels out.png is from `expected(row, col, channel)` at worst. Rounding alone accounts for 0.5.
template <class Expected>
double worst_level(const image& input, Expected expected) {
    const image result = example::read_image(scratch("out.png"));
    REQUIRE(std::pair(result.rows, result.cols) == std::pair(input.rows, input.cols));
    doubles found, wanted;
    for (int row = 0; row < input.rows; ++row)
        for (int col = 0; col < input.cols; ++col)
            for (int channel = 0; channel < 4; ++channel) {
                found.push_back(at(result, row, col, channel));
                wanted.push_back(expected(row, col, channel));
            }
    return largest_difference(found, wanted);
}

/// Calls `check(name, picture)` for grey, colour and opacity, both formats, and a single pixel.
template <class Check>
void for_each_kind(Check check) {
    check("grey.png", picture("grey.png", 17, 50, 1));
    check("colour.jpg", picture("colour.jpg", 37, 21, 3));
    check("opacity.png", picture("opacity.png", 33, 35, 4));
    check("dot.png", picture("dot.png", 1, 1, 2));
}

std::array<std::uint32_t, 4> host_philox(std::array<std::uint32_t, 4> x, std::uint32_t key0, std::uint32_t key1) {
    for (int round = 0; round < 10; ++round, key0 += 0x9e3779b9, key1 += 0xbb67ae85) {
        const std::uint64_t a = 0xd2511f53ULL * x[0], b = 0xcd9e8d57ULL * x[2];
        x = {static_cast<std::uint32_t>(b >> 32) ^ x[1] ^ key0, static_cast<std::uint32_t>(b),
             static_cast<std::uint32_t>(a >> 32) ^ x[3] ^ key1, static_cast<std::uint32_t>(a)};
    }
    return x;
}

/// Checks each pixel's count against the host's, but for those where moving the point by `blur` changes the count.
template <class Start>
void check_fractal(const std::string& program, double x, double blur, Start start) {
    constexpr int width = 101, height = 135, limit = 60;
    run(fmt::format("{} out.png --width {} --height {} --span 3 -x {} -y 0.1 --iterations {} --counts counts", program,
                    width, height, x, limit));
    const auto count_at = [&](std::complex<double> point) {
        auto [z, c] = start(point);
        int count = 0;
        for (; count < limit && std::norm(z) <= 65536; ++count) z = z * z + c;
        return count;
    };
    const doubles counts = numbers_in("counts");
    const image drawn = example::read_image(scratch("out.png"));
    REQUIRE(counts.size() == width * height);
    REQUIRE(drawn.pixels.size() == counts.size());
    int compared = 0, wrong = 0, wrongly_coloured = 0;
    std::set<double> reds;
    for (std::size_t i = 0; i < counts.size(); ++i) {
        const int row = static_cast<int>(i) / width, col = static_cast<int>(i) % width;
        const std::complex point(x + (col + 0.5 - width / 2.0) * 3 / width,
                                 0.1 - (row + 0.5 - height / 2.0) * 3 / width);
        const int count = count_at(point);
        if (count_at(point + blur) != count || count_at(point - blur) != count) continue;
        ++compared;
        wrong += counts[i] != count;
        wrongly_coloured += (drawn.pixels[i] == uchar4{0, 0, 0, 255}) != (count == limit);
        if (count == 6) reds.insert(at(drawn, row, col, 0));
    }
    CHECK(compared > 0.99 * width * height);
    CHECK(wrong == 0);
    CHECK(wrongly_coloured == 0);
    CHECK_MESSAGE(reds.size() > 1, "one count has many shades");
}

}  // namespace

TEST_CASE("image_blend mixes by weight and opacity, and reports the brightness") {
    for_each_kind([](const std::string& name, const image& a) {
        const image b = picture("b.png", a.rows, a.cols, 2);
        const outcome said = run("image_blend " + name + " b.png out.png --weight 0.25");
        CHECK(worst_level(a, [&](int row, int col, int channel) {
                  return mean(channel, [&](auto add) { add(0.75, a, row, col), add(0.25, b, row, col); });
              }) < 0.51);
        double total = 0;
        for (const uchar4 pixel : a.pixels) total += 0.299 * pixel.x + 0.587 * pixel.y + 0.114 * pixel.z;
        CHECK(std::abs(said.number("brightness: A") - total / (a.rows * a.cols)) < 0.0051);
    });
}

TEST_CASE("image_blend stretches the second picture") {
    const image a = picture("a.png", 30, 44, 3), b = picture("b.jpg", 47, 19, 3);
    run("image_blend a.png b.jpg out.png --weight 1");
    CHECK(worst_level(a, [&](int row, int col, int channel) {
              const double y = (row + 0.5) * b.rows / a.rows - 0.5, x = (col + 0.5) * b.cols / a.cols - 0.5;
              return mean(channel, [&](auto add) {
                  for (const double i : {std::floor(y), std::floor(y) + 1})
                      for (const double j : {std::floor(x), std::floor(x) + 1})
                          add((1 - std::abs(y - i)) * (1 - std::abs(x - j)), b, int(i), int(j));
              });
          }) < 0.51);
}

TEST_CASE("image_adjust applies levels and gamma, and keeps opacity") {
    for_each_kind([](const std::string& name, const image& in) {
        run("image_adjust " + name + " out.png --black 50 --white 200 --gamma 2.2");
        CHECK(worst_level(in, [&](int row, int col, int channel) {
                  const double level = at(in, row, col, channel);
                  return channel == 3 ? level : 255 * std::pow(std::clamp((level - 50) / 150, 0.0, 1.0), 1 / 2.2);
              }) < 0.51);
    });
    CHECK(has(complaint("image_adjust grey.png out.png --black 9 --white 9"), "--black must be below --white"));
}

TEST_CASE("image_blur agrees with a direct convolution") {
    const auto check_blur = [](const std::string& name, const image& in, double sigma) {
        run(fmt::format("image_blur {} out.png --sigma {}", name, sigma));
        const int reach = static_cast<int>(4.5 * sigma) + 1, vertical_reach = in.rows == 1 ? 0 : reach;
        CHECK(worst_level(in, [&](int row, int col, int channel) {
                  return mean(channel, [&](auto add) {
                      for (int dy = -vertical_reach; dy <= vertical_reach; ++dy)
                          for (int dx = -reach; dx <= reach; ++dx)
                              add(std::exp(-(dx * dx + dy * dy) / (2 * sigma * sigma)), in, row + dy, col + dx);
                  });
              }) < 0.7);
    };
    for_each_kind([&](const std::string& name, const image& in) { check_blur(name, in, 1.5); });
    check_blur("line.png", picture("line.png", 1, 100, 3), 300);
}

TEST_CASE("image_gradient is Sobel's") {
    for_each_kind([](const std::string& name, const image& in) {
        run("image_gradient " + name + " out.png --gain 7");
        CHECK(worst_level(in, [&](int row, int col, int channel) {
                  std::complex<double> slope;
                  for (int dy = -1; dy <= 1; ++dy)
                      for (int dx = -1; dx <= 1; ++dx) {
                          const auto part = [&](int c) { return at(in, row + dy, col + dx, c); };
                          slope += (0.299 * part(0) + 0.587 * part(1) + 0.114 * part(2)) / 8 *
                                   std::complex<double>(dx * (2 - dy * dy), dy * (2 - dx * dx));
                      }
                  return channel == 3 ? at(in, row, col, 3) : std::min(7 * std::abs(slope), 255.0);
              }) < 0.51);
    });
}

TEST_CASE("image_noise scales Philox's words to each level") {
    REQUIRE(host_philox({}, 0, 0) == std::array<std::uint32_t, 4>{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
    for_each_kind([](const std::string& name, const image& in) {
        run("image_noise " + name + " out.png --seed 77");
        CHECK(worst_level(in, [&](int row, int col, int channel) {
                  const auto words = host_philox({0, 0, static_cast<std::uint32_t>(row * in.cols + col), 0}, 77, 0);
                  const double level = at(in, row, col, channel), word = words[static_cast<std::size_t>(channel)];
                  return channel == 3 ? level : std::floor(word * (level + 1) / 0x1p32);
              }) == 0);
    });
}

TEST_CASE("kmeans ends where each colour is the mean of the pixels that are nearest to it") {
    const image in = picture("photo.png", 33, 35, 4);
    const outcome said = run("kmeans photo.png out.png --colours 5 --rounds 100");
    const image out = example::read_image(scratch("out.png"));
    REQUIRE(out.pixels.size() == in.pixels.size());
    using colour = std::array<double, 3>;
    const auto colour_of = [](const uchar4& pixel) { return colour{1.0 * pixel.x, 1.0 * pixel.y, 1.0 * pixel.z}; };
    const auto distance = [](const colour& a, const colour& b) {
        return std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
    };
    std::map<colour, std::vector<colour>> members;
    double squares = 0;
    for (std::size_t i = 0; i < in.pixels.size(); ++i) {
        REQUIRE(out.pixels[i].w == in.pixels[i].w);
        members[colour_of(out.pixels[i])].push_back(colour_of(in.pixels[i]));
        squares += std::pow(distance(colour_of(out.pixels[i]), colour_of(in.pixels[i])), 2);
    }
    CHECK(members.size() == 5);
    CHECK(std::abs(said.number("error") - std::sqrt(squares / 3 / 33 / 35)) < 0.01);
    for (const auto& [centre, own] : members) {
        colour middle{};
        for (const colour& each : own) {
            for (std::size_t c = 0; c < 3; ++c) middle.at(c) += each.at(c) / static_cast<double>(own.size());
            for (const auto& other : members) REQUIRE(distance(each, centre) <= distance(each, other.first));
        }
        CHECK(distance(middle, centre) < 1.5);
    }

    const image dot = picture("dot.png", 1, 1, 2);
    CHECK(run("kmeans dot.png out.png").number("error") == 0);
    CHECK(example::read_image(scratch("out.png")).pixels == dot.pixels);
}

TEST_CASE("a picture that cannot be read or written is named, and the old output is kept") {
    picture("good.png", 40, 40, 3);
    picture("good.jpg", 40, 40, 3);
    save("empty.png", "");
    save("words.png", "not a picture\n");
    save("cut.png", text_of("good.png").substr(0, 2000));
    save("cut.jpg", text_of("good.jpg").substr(0, 900));
    save("out.png", "old");
    for (const std::string name : {"empty.png", "words.png", "cut.png", "cut.jpg"}) {
        const std::string said = complaint("image_blend good.png " + name + " out.png");
        CHECK(has(said, '"' + name + "\" cannot be read as an image"));
        CHECK(has(said, "Pass a whole PNG or JPEG file"));
    }
    CHECK(has(complaint("image_blend missing.png good.png out.png"), "\"missing.png\" cannot be read: No such file"));
    CHECK(has(complaint("image_blend . good.png out.png"), "\".\" cannot be read: Is a directory"));
    CHECK(has(complaint("image_blend good.png good.png nowhere/out.png"), "\"nowhere/out.png\" cannot be written"));
    CHECK(has(complaint("image_blend good.png good.png"), "OUT is required"));
    for (const std::string weight : {"1.5", "nan", "half"})
        CHECK(has(complaint("image_blend good.png good.png out.png --weight " + weight), "not a number from 0 to 1"));
    CHECK(text_of("out.png") == "old");
}

TEST_CASE("mandelbrot counts as the host does") {
    check_fractal("mandelbrot", -0.6, default_device().has_double ? 1e-12 : 1e-5,
                  [](std::complex<double> point) { return std::pair(std::complex<double>(), point); });
}

TEST_CASE("julia counts as the host does") {
    check_fractal("julia --real -0.75 --imaginary 0.125", 0.2, 1e-5,
                  [](std::complex<double> point) { return std::pair(point, std::complex(-0.75, 0.125)); });
}
