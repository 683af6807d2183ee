// Drivers check only an argument's size, and their descriptions leave typedefs and structs closed. A small kernel,
// appended to the source, measures those.
#include "runtime/program/loaded.hpp"

#include <fmt/format.h>

namespace quoth::detail {
namespace {

const std::vector<ir::type_ref>& builtin_types() {
    static const auto* const all = [] {
        auto* types = new std::vector<ir::type_ref>{ir::floating_type(4), ir::floating_type(8)};
        for (std::size_t bytes = 1; bytes <= 8; bytes *= 2)
            for (const bool is_signed : {true, false}) types->push_back(ir::integer_type(bytes, is_signed));
        for (std::size_t scalar = 0, scalars = types->size(); scalar < scalars; ++scalar)
            for (const std::size_t lanes : {2U, 3U, 4U, 8U, 16U})
                types->push_back(ir::vector_type((*types)[scalar], lanes));
        return types;
    }();
    return *all;
}

/// The values of constant `expressions` in the program's source; nothing if they do not compile.
std::optional<std::vector<cl_ulong>> probe(const loaded_state& program, const std::vector<std::string>& expressions,
                                           location where) {
    if (!program.request) return std::nullopt;
    build_request request = *program.request;
    request.options += " -w";
    request.source += "\n\nkernel void quoth_probe(global ulong* quoth_out) {\n";
    for (std::size_t i = 0; i < expressions.size(); ++i)
        request.source += fmt::format("    quoth_out[{}] = {};\n", i, expressions[i]);
    request.source += "}\n";
    provider_state& on = *program.owner;
    const build_result built = try_build(on, request, where);
    if (!built.program) return std::nullopt;
    std::vector<cl_ulong> values(expressions.size());
    const std::size_t bytes = values.size() * sizeof(cl_ulong), one = 1;
    const cl::Kernel kernel = create_kernel(*built.program, "quoth_probe", where);
    const cl::Buffer out = on.create_buffer(bytes, CL_MEM_READ_WRITE, nullptr, where);
    const cl::CommandQueue queue = on.service_queue(where);
    const char* doing = "measuring a kernel's types";
    check(clSetKernelArg(kernel(), 0, sizeof(cl_mem), &out()), doing, where);
    check(clEnqueueNDRangeKernel(queue(), kernel(), 1, nullptr, &one, &one, 0, nullptr, nullptr), doing, where);
    check(clEnqueueReadBuffer(queue(), out(), CL_TRUE, 0, bytes, values.data(), 0, nullptr, nullptr), doing, where);
    return values;
}

std::string stored_name(ir::type_ref type) { return type->is_boolean() ? "uchar" : type->name; }

bool is_complex(ir::type_ref type) {
    return type->kind == ir::type_kind::record && type->part(0)->is_floating() && type == complex_type(type->part(0));
}

/// Whether host elements of `type` may stand for the scalar or vector `builtin`.
bool stands_for(ir::type_ref type, const std::string& builtin) {
    if (is_complex(type)) return builtin == type->part(0)->name + "2";
    return !type->is_aggregate() && (builtin == stored_name(type) || (type->is_boolean() && builtin == "char"));
}

struct member_test {
    std::string expression, complaint;
};

void add_member_tests(const std::string& root, const std::string& path, ir::type_ref type, std::size_t offset,
                      std::vector<member_test>& tests) {
    for (const ir::field& each : type->fields) {
        const std::string member = path + each.name, value = fmt::format("(({}*)0)->{}", root, member);
        std::string same = fmt::format("__builtin_offsetof({}, {}) == {} && sizeof({}) == {}", root, member,
                                       offset + each.offset, value, each.type->size);
        if (!each.type->is_aggregate())
            same += fmt::format(" && (__builtin_classify_type({}) == __builtin_classify_type(1.0f)) == {:d}", value,
                                each.type->is_floating());
        tests.push_back({same, fmt::format("has no member {} like the host's, of type {} at byte {}", member,
                                           stored_name(each.type), offset + each.offset)});
        if (each.type->kind == ir::type_kind::record && !is_complex(each.type))
            add_member_tests(root, member + ".", each.type, offset + each.offset, tests);
    }
}

/// Why the source's type `name` is not the host's `type`; empty if nothing shows that.
std::string type_mismatch(const loaded_state& program, const std::string& name, ir::type_ref type, location where) {
    if (name == "void") return {};
    if (name == "bool" && type->is_boolean()) return {};
    const resolved_type found = resolve_type(program, name, where);
    if (!found.builtin.empty())
        return stands_for(type, found.builtin) ? "" : found.builtin == name ? "is another type" : "is " + found.builtin;
    if (found.size == 0) return {};
    if (found.size != type->size)
        return fmt::format("has {} bytes, and the host's type has {}", found.size, type->size);
    if (!type->is_aggregate())
        return type->is_integer() && name.starts_with("enum ") ? "" : "is not a number or a vector";
    // Members are compared by name, so only if the source has them all.
    std::vector<member_test> tests;
    add_member_tests(name, "", type, 0, tests);
    std::vector<std::string> expressions;
    expressions.reserve(tests.size());
    for (const member_test& each : tests) expressions.push_back(each.expression);
    const auto passed = tests.empty() ? std::nullopt : probe(program, expressions, where);
    for (std::size_t i = 0; passed && i < tests.size(); ++i)
        if ((*passed)[i] == 0) return tests[i].complaint;
    return {};
}

std::string mismatch(const loaded_state& program, const parameter_description& has, const parameter_type& wanted,
                     location where) {
    if (has.type.empty()) return {};
    if (is_opaque(has.type)) return fmt::format("is {} in the source, which Quoth cannot pass", has.type);
    const bool value = wanted.kind == parameter_kind::value, local = wanted.kind == parameter_kind::local_array;
    if (has.space.empty() != value || (has.space == "local") != local)
        return has.space.empty() ? "is a value in the source" : fmt::format("is a {} pointer in the source", has.space);
    if (wanted.read_only && !has.read_only) return "is not const in the source, so the kernel may write it";
    const std::string why = type_mismatch(program, has.type, wanted.type, where);
    return why.empty() ? why : fmt::format("is {} in the source, which {}", has.type, why);
}

std::string spelled(const parameter_description& of) {
    const std::string type = of.type.empty() ? "?" : of.type;
    if (of.space.empty()) return type + " " + of.name;
    return fmt::format("{} {}{}* {}", of.space, of.read_only && of.space != "constant" ? "const " : "", type, of.name);
}

const char* spelled(parameter_kind passed) {
    switch (passed) {
        case parameter_kind::value: return "val";
        case parameter_kind::array: return "array";
        case parameter_kind::out_array: return "out_array";
        case parameter_kind::local_array: break;
    }
    return "local_array";
}

std::string spelled(const parameter_type& of) {
    return fmt::format("{}<{}{}>", spelled(of.kind), of.read_only ? "const " : "", of.type->name);
}

template <class Parameter>
std::string spelled(const std::vector<Parameter>& all) {
    std::string list;
    for (const Parameter& each : all) list += (list.empty() ? "" : ", ") + spelled(each);
    return list;
}

}  // namespace

std::string declaration_of(const kernel_description& kernel) {
    return fmt::format("{}({})", kernel.name, spelled(kernel.parameters));
}

bool is_opaque(const std::string& type) {
    const bool image = type.starts_with("image1d") || type.starts_with("image2d") || type.starts_with("image3d");
    return (image && type.ends_with("_t")) || type == "sampler_t";
}

resolved_type resolve_type(const loaded_state& program, const std::string& name, location where) {
    const std::vector<ir::type_ref>& all = builtin_types();
    // A half is only stored, as the bits that vload_half reads.
    const std::string plain = name == "half"                  ? "ushort"
                              : name.starts_with("unsigned ") ? "u" + name.substr(9)
                              : name.starts_with("signed ")   ? name.substr(7)
                                                              : name;
    if (const auto found = std::ranges::find(all, plain, &ir::type::name); found != all.end())
        return {plain, (*found)->size};
    std::string which = "0";
    for (std::size_t i = 0; i < all.size(); ++i)
        if (program.owner->device.described.has_double || all[i]->lane() != ir::floating_type(8))
            which += fmt::format(" + {} * __builtin_types_compatible_p({}, {})", i + 1, name, all[i]->name);
    const auto values = probe(program, {fmt::format("sizeof({})", name), which}, where);
    if (!values) return {};
    return {(*values)[1] != 0 && (*values)[1] <= all.size() ? all[(*values)[1] - 1]->name : "", (*values)[0]};
}

void check_signature(const loaded_state& program, const kernel_description& kernel,
                     const std::vector<parameter_type>& wanted, location where) {
    const auto refuse = [&](std::string_view why) {
        fail(failure::argument, fmt::format("kernel \"{}\": {}", kernel.name, why), where,
             fmt::format("Make the two agree:\n  source:    {}\n  signature: {}", declaration_of(kernel),
                         spelled(wanted)));
    };
    if (wanted.size() != kernel.parameters.size())
        refuse(fmt::format("the source has {} parameters, and the signature {} after its range",
                           kernel.parameters.size(), wanted.size()));
    for (std::size_t i = 0; i < wanted.size(); ++i)
        if (const std::string why = mismatch(program, kernel.parameters[i], wanted[i], where); !why.empty())
            refuse(fmt::format("parameter {} (\"{}\") {}", i + 1, kernel.parameters[i].name, why));
}

}  // namespace quoth::detail
