// PNG and JPEG files as 8-bit RGBA pixels. Include it from one file of a program.
#pragma once

#include <quoth/dsl/vec.hpp>

#define STB_IMAGE_IMPLEMENTATION
#define STBI_FAILURE_USERMSG
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#include <stb/stb_image.h>
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

struct image {
    int rows = 0, cols = 0;
    std::vector<quoth::uchar4> pixels;
};

/// Grey, colour or with alpha, of 8 or 16 bits.
inline image read_image(const std::string& path) {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
    if (!file)
        throw std::runtime_error(
            fmt::format("\"{}\" cannot be opened: {}.\nCheck its path.", path, std::strerror(errno)));
    image loaded;
    int channels = 0;
    const std::unique_ptr<stbi_uc, void (*)(void*)> bytes(
        stbi_load_from_file(file.get(), &loaded.cols, &loaded.rows, &channels, 4), stbi_image_free);
    if (!bytes)
        throw std::runtime_error(fmt::format("\"{}\" cannot be read as an image: {}.\nPass a whole PNG or JPEG file.",
                                             path, stbi_failure_reason()));
    loaded.pixels.resize(static_cast<std::size_t>(loaded.rows) * static_cast<std::size_t>(loaded.cols));
    std::memcpy(loaded.pixels.data(), bytes.get(), 4 * loaded.pixels.size());
    return loaded;
}

/// A file that is already at `path` is replaced only by a complete one.
inline void write_png(const std::string& path, const image& picture) {
    const std::string partial = path + ".partial";
    std::ofstream out(partial, std::ios::binary);
    const auto append = [](void* stream, void* bytes, int size) {
        static_cast<std::ofstream*>(stream)->write(static_cast<char*>(bytes), size);
    };
    const bool encoded =
        out && stbi_write_png_to_func(append, &out, picture.cols, picture.rows, 4, picture.pixels.data(), 0) != 0;
    if (encoded && out.flush() && std::rename(partial.c_str(), path.c_str()) == 0) return;
    const std::string cause = std::strerror(errno);
    std::remove(partial.c_str());
    throw std::runtime_error(
        fmt::format("\"{}\" cannot be written: {}.\nChoose a file in a folder that exists and has room.", path, cause));
}
