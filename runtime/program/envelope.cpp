#include "runtime/program/envelope.hpp"

#include <boost/crc.hpp>

#include <charconv>

namespace quoth::detail {
namespace {

constexpr std::string_view magic = "quoth-program ", version = "1\n";

std::string checksum(std::string_view bytes) {
    boost::crc_32_type crc;
    crc.process_bytes(bytes.data(), bytes.size());
    return std::to_string(crc.checksum());
}

void put(std::string& out, std::string_view field) {
    ((out += std::to_string(field.size())) += '\n').append(field) += '\n';
}

class reader {
public:
    explicit reader(std::string_view bytes) : rest(bytes) {}

    std::string_view rest;
    bool sound = true;

    std::string field() {
        const std::size_t size = number(rest.substr(0, rest.find('\n'))), start = rest.find('\n') + 1;
        sound = sound && start != 0 && size < rest.size() - start && rest[start + size] == '\n';
        if (!sound) return {};
        std::string text(rest.substr(start, size));
        rest.remove_prefix(start + size + 1);
        return text;
    }

    std::size_t count() { return number(field()); }

private:
    std::size_t number(std::string_view digits) {
        std::size_t value = 0;
        const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), value);
        sound = sound && parsed.ec == std::errc{} && parsed.ptr == digits.data() + digits.size();
        return value;
    }
};

/// Empty, "const", or an image's access.
std::string qualifier_of(const parameter_description& of) {
    return !of.access.empty() ? of.access : of.read_only ? "const" : "";
}

parameter_description read_parameter(reader& in) {
    parameter_description made{in.field(), in.field(), in.field()};
    const std::string qualifier = in.field();
    made.read_only = qualifier == "const" || qualifier == "read_only";
    if (qualifier != "const") made.access = qualifier;
    return made;
}

}  // namespace

std::string seal(const envelope& contents) {
    std::string body;
    put(body, contents.key);
    put(body, contents.log);
    put(body, std::to_string(contents.kernels.size()));
    for (const kernel_description& kernel : contents.kernels) {
        put(body, kernel.name);
        put(body, std::to_string(kernel.parameters.size()));
        for (const parameter_description& each : kernel.parameters)
            for (const std::string& field : {each.name, each.space, each.type, qualifier_of(each)}) put(body, field);
    }
    put(body, contents.binary);
    std::string sealed = std::string(magic).append(version);
    put(sealed, checksum(body));
    return sealed + body;
}

std::optional<envelope> unseal(std::string_view bytes) {
    if (!bytes.starts_with(std::string(magic).append(version))) return std::nullopt;
    reader in(bytes.substr(magic.size() + version.size()));
    if (const std::string expected = in.field(); expected != checksum(in.rest)) return std::nullopt;
    envelope contents{in.field(), in.field()};
    for (std::size_t kernels = in.count(); kernels > 0 && in.sound; --kernels) {
        kernel_description& kernel = contents.kernels.emplace_back(kernel_description{in.field()});
        for (std::size_t parameters = in.count(); parameters > 0 && in.sound; --parameters)
            kernel.parameters.push_back(read_parameter(in));
    }
    contents.binary = in.field();
    return in.sound && in.rest.empty() ? std::optional(std::move(contents)) : std::nullopt;
}

bool looks_sealed(std::string_view bytes) {
    std::size_t differences = 0;
    for (std::size_t i = 0; i < std::min(bytes.size(), magic.size()); ++i)
        differences += bytes[i] != magic[i] ? 1U : 0U;
    return differences <= 1;
}

}  // namespace quoth::detail
