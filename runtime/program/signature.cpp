// Drivers check only an argument's size, and their descriptions leave typedefs and structs closed. A small kernel,
// appended to the source, measures those.
#include "runtime/program/loaded.hpp"

#include <fmt/format.h>

namespace quoth::detail {
namespace {

const std::vector<ir::type_ref>& builtin_types() {
    static const auto* const all = [] {
        auto* types = new std::vector<ir::type_ref>{type_of<half>(), ir::floating_type(4), ir::floating_type(8)};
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
    if (type->is_aggregate()) return false;
    // Either may be how the other stores the bits of a real.
    const std::string lanes = type->is_vector() ? std::to_string(type->count) : "";
    if (type->lane()->is_small_real() && builtin == "ushort" + lanes) return true;
    if (type->lane() == type_of<std::uint16_t>() && builtin == "half" + lanes) return true;
    return builtin == stored_name(type) || (type->is_boolean() && builtin == "char");
}

bool is_atomic_name(const std::string& name) { return name.starts_with("atomic_") || name.starts_with("_Atomic("); }

/// OpenCL's shortest name for a scalar or a vector, or for what an atomic type holds.
std::string plain_name(const std::string& name) {
    if (name.starts_with("_Atomic(")) return plain_name(name.substr(8, name.size() - 9));
    if (name.starts_with("atomic_")) return name == "atomic_flag" ? "int" : name.substr(7);
    if (name.starts_with("unsigned ")) return "u" + name.substr(9);
    return name.starts_with("signed ") ? name.substr(7) : name;
}

/// Whether the type exists without a pragma.
bool can_name(const loaded_state& program, ir::type_ref type) {
    if (type->lane()->is_small_real()) return type->is_scalar();
    return program.owner->device.described.has_double || type->lane() != ir::floating_type(8);
}

/// They came with OpenCL C 2.0.
bool has_atomic_types(const loaded_state& program) {
    return program.request && program.request->options.find("-cl-std=CL1.") == std::string::npos;
}

/// The scalar that the type `name` holds if it is an atomic one; otherwise empty.
std::string value_of_atomic(const loaded_state& program, const std::string& name, std::size_t size, location where) {
    std::vector<std::string> held, tests;
    for (const ir::type_ref each : builtin_types())
        if (each->is_scalar() && each->size == size && can_name(program, each)) {
            held.push_back(each->name);
            tests.push_back(fmt::format("__builtin_types_compatible_p({}, atomic_{})", name, each->name));
        }
    const auto answers = tests.empty() ? std::nullopt : probe(program, tests, where);
    for (std::size_t i = 0; answers && i < held.size(); ++i)
        if ((*answers)[i] != 0) return held[i];
    return {};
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
        if (!each.type->is_aggregate() && !each.type->is_small_real())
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
    const bool is_opaque = type->kind == ir::type_kind::record && type->fields.empty();
    if (!found.builtin.empty() && !is_opaque && !(found.may_be_wrapped && type->is_aggregate()))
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
    if (cannot_be_passed(has.type)) return fmt::format("is {} in the source, which Quoth cannot pass", has.type);
    const bool is_texture = wanted.kind == parameter_kind::texture;
    if (image_rank(has.type) != (is_texture ? wanted.rank : 0) ||
        (has.type == "sampler_t") != (wanted.kind == parameter_kind::sampler))
        return fmt::format("is {} in the source", has.type);
    if (is_texture && !has.access.empty() && has.read_only != wanted.read_only)
        return fmt::format("is {} in the source", has.access);
    if (is_texture || wanted.kind == parameter_kind::sampler) return {};
    const bool value = wanted.kind == parameter_kind::value, local = wanted.kind == parameter_kind::local_array;
    if (has.space.empty() != value || (has.space == "local") != local)
        return has.space.empty() ? "is a value in the source" : fmt::format("is a {} pointer in the source", has.space);
    if (wanted.read_only && !has.read_only) return "is not const in the source, so the kernel may write it";
    const std::string why = type_mismatch(program, has.type, wanted.type, where);
    return why.empty() ? why : fmt::format("is {} in the source, which {}", has.type, why);
}

std::string spelled(const parameter_description& of) {
    const std::string type = of.type.empty() ? "?" : of.type;
    if (of.space.empty()) return (of.access.empty() ? "" : of.access + " ") + type + " " + of.name;
    return fmt::format("{} {}{}* {}", of.space, of.read_only && of.space != "constant" ? "const " : "", type, of.name);
}

const char* spelled(parameter_kind passed) {
    switch (passed) {
        case parameter_kind::value: return "val";
        case parameter_kind::array: return "array";
        case parameter_kind::out_array: return "out_array";
        case parameter_kind::texture: return "texture";
        case parameter_kind::sampler: return "sampler";
        case parameter_kind::local_array: break;
    }
    return "local_array";
}

std::string spelled(const parameter_type& of) {
    if (of.kind == parameter_kind::sampler) return spelled(of.kind);
    if (of.kind == parameter_kind::texture)
        return fmt::format("{}{} of rank {}", of.read_only ? "" : "out_", spelled(of.kind), of.rank);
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

int image_rank(const std::string& type) { return type == "image2d_t" ? 2 : type == "image3d_t" ? 3 : 0; }

bool cannot_be_passed(const std::string& type) {
    return (is_image_type(type) && image_rank(type) == 0) || type == "queue_t";
}

ir::type_ref opaque_type(std::size_t size, std::size_t align) {
    return ir::record_type(fmt::format("a type of {} bytes", size), {}, size, align);
}

resolved_type resolve_type(const loaded_state& program, const std::string& name, location where) {
    const std::vector<ir::type_ref>& all = builtin_types();
    const std::string plain = plain_name(name);
    if (const auto found = std::ranges::find(all, plain, &ir::type::name); found != all.end())
        return {plain, (*found)->size, (*found)->lane()->is_small_real() || is_atomic_name(name)};
    std::string which = "0";
    for (std::size_t i = 0; i < all.size(); ++i)
        if (can_name(program, all[i]))
            which += fmt::format(" + {} * __builtin_types_compatible_p({}, {})", i + 1, name, all[i]->name);
    const auto values = probe(program, {fmt::format("sizeof({})", name), which}, where);
    if (!values) return {};
    if ((*values)[1] == 0 && (*values)[0] >= 4 && has_atomic_types(program))
        if (const std::string held = value_of_atomic(program, name, (*values)[0], where); !held.empty())
            return {held, (*values)[0], true};
    if ((*values)[1] == 0 || (*values)[1] > all.size()) return {{}, (*values)[0]};
    const ir::type_ref same = all[(*values)[1] - 1];
    return {same->name, same->size, same->is_small_real()};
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
