#include "support.hpp"

#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#include <stb/stb_image.h>
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>
#include <sstream>
#include <stdexcept>

namespace example {
namespace {

std::string contents(const std::string& path) {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
    std::string bytes, block(1 << 16, '\0');
    while (const std::size_t count = file ? std::fread(block.data(), 1, block.size(), file.get()) : 0)
        bytes.append(block, 0, count);
    if (!file || std::ferror(file.get()) != 0)
        throw std::runtime_error(
            fmt::format("\"{}\" cannot be read: {}.\nCheck its path.", path, std::strerror(errno)));
    return bytes;
}

void save(const std::string& path, const std::string& bytes) {
    // A link, a pipe or a device such as /dev/stdout is written through, not replaced.
    const auto existing = std::filesystem::symlink_status(path);
    const bool direct = exists(existing) && !is_regular_file(existing);
    const std::string target = direct ? path : path + ".partial";
    std::ofstream out(target, std::ios::binary);
    if (out << bytes << std::flush && (direct || std::rename(target.c_str(), path.c_str()) == 0)) return;
    const std::string cause = std::strerror(errno);
    if (!direct) std::remove(target.c_str());
    throw std::runtime_error(
        fmt::format("\"{}\" cannot be written: {}.\nChoose a file in a folder that exists and has room.", path, cause));
}

}  // namespace

image read_image(const std::string& path) {
    const std::string file = contents(path);
    image loaded;
    int channels = 0;
    const std::unique_ptr<stbi_uc, void (*)(void*)> bytes(
        stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(file.data()), static_cast<int>(file.size()),
                              &loaded.cols, &loaded.rows, &channels, 4),
        stbi_image_free);
    if (!bytes)
        throw std::runtime_error(fmt::format("\"{}\" cannot be read as an image: it is damaged, too large or in "
                                             "another format.\nPass a whole PNG or JPEG file.",
                                             path));
    loaded.pixels.resize(static_cast<std::size_t>(loaded.rows) * static_cast<std::size_t>(loaded.cols));
    std::memcpy(loaded.pixels.data(), bytes.get(), 4 * loaded.pixels.size());
    return loaded;
}

void write_png(const std::string& path, const image& picture) {
    const bool colour = std::ranges::any_of(picture.pixels, [](auto p) { return p.x != p.y || p.x != p.z; });
    const bool opacity = std::ranges::any_of(picture.pixels, [](auto p) { return p.w != 255; });
    std::vector<std::uint8_t> samples;
    for (const quoth::uchar4 pixel : picture.pixels) {
        samples.push_back(pixel.x);
        if (colour) samples.insert(samples.end(), {pixel.y, pixel.z});
        if (opacity) samples.push_back(pixel.w);
    }
    std::string file;
    const auto append = [](void* to, void* bytes, int size) {
        static_cast<std::string*>(to)->append(static_cast<char*>(bytes), static_cast<std::size_t>(size));
    };
    const int channels = (colour ? 3 : 1) + (opacity ? 1 : 0);
    if (stbi_write_png_to_func(append, &file, picture.cols, picture.rows, channels, samples.data(), 0) == 0)
        throw std::runtime_error(fmt::format("There is no memory to encode \"{}\".\nMake it smaller.", path));
    save(path, file);
}

std::vector<double> read_numbers(const std::string& path) {
    const std::string text = contents(path);
    std::istringstream lines(text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0));
    std::vector<double> numbers;
    int line_number = 1;
    for (std::string line; std::getline(lines, line); ++line_number) {
        line.erase(line.find_last_not_of(" \t\r") + 1);
        if (line.empty()) continue;
        char* stop = nullptr;
        numbers.push_back(std::strtod(line.c_str(), &stop));
        if (stop != line.c_str() + line.size() || !std::isfinite(numbers.back()))
            throw std::runtime_error(fmt::format(
                "{}:{}: this is not one finite number.\nPass UTF-8 text with a number such as -1.5 on each line.", path,
                line_number));
    }
    return numbers;
}

void write_numbers(const std::string& path, const std::vector<double>& numbers, int per_line) {
    if (path.empty()) return;
    std::string text;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        char digits[32];
        text.append(digits, std::to_chars(digits, std::end(digits), numbers[i]).ptr);
        text += (i + 1) % static_cast<std::size_t>(per_line) == 0 ? '\n' : ' ';
    }
    save(path, text);
}

}  // namespace example
