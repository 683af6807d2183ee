// The Sobel gradient. Each pixel is needed by nine items, so a group first stages its tile in local memory.
#include "pixels.hpp"
#include "support/support.hpp"

using namespace quoth;
using namespace example;

namespace {

constexpr int side = 16, with_border = side + 2;

void gradient(_2D r, val<float> gain, array<const uchar4, 2> in, out_array<uchar4, 2> out) {
    r.require_local_size(side, side);
    const auto y = r.local_id(0), x = r.local_id(1);

    local_array<float, 2> tile(with_border, with_border);
    for (auto k : loop(y * side + x, with_border * with_border, side * side)) {
        const auto row = clamp(r.group_id(0) * side + k / with_border - 1, 0, in.ubound(0));
        const auto col = clamp(r.group_id(1) * side + k % with_border - 1, 0, in.ubound(1));
        tile[k] = luma(in(row, col)) / 1000.0F;
    }
    barrier();

    if_(r.inside(), [&] {
        const auto row = [&](int dy) { return tile(y + dy, x) + 2 * tile(y + dy, x + 1) + tile(y + dy, x + 2); };
        const auto col = [&](int dx) { return tile(y, x + dx) + 2 * tile(y + 1, x + dx) + tile(y + 2, x + dx); };
        const auto slope = length(make<float2>(col(2) - col(0), row(2) - row(0))) / 8;
        const auto level = saturate_cast<std::uint8_t>(gain * slope + 0.5F);
        out[r] = make<uchar4>(level, level, level, in[r].w);
    });
}

}  // namespace

int main(int argc, char** argv) try {
    std::string input, output;
    float gain = 4;
    parse(argc, argv, "Draws a picture's edges: how fast its brightness changes at each pixel.",
          {{"IN", input, "A PNG or JPEG file"},
           {"OUT", output, "The PNG file to write"},
           {"--gain", gain, "The grey level for a slope of one level a pixel", 0, 255}});

    image picture = read_image(input);
    const provider p;
    const auto in = p.upload(picture.pixels, picture.rows, picture.cols);
    const auto out = p.alloc<uchar4>(picture.rows, picture.cols);
    // The range is padded, because the items beyond the edge help to fill their group's tile.
    p.compile(quote("gradient", {"gain", "in", "out"}, gradient))
        .kernel(_2D(picture.rows, picture.cols).padded(), gain, in, out);
    out.read(picture.pixels);
    write_png(output, picture);
} catch (const std::exception& e) {
    return failed(e);
}
