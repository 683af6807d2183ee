#include "dsl/recorder.hpp"

#include <quoth/dsl/functions.hpp>
#include <quoth/ir/detail/fingerprint.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace quoth::detail {
namespace {

using ir::id;
using ir::op;
using passing = call_argument::passing;

/// A C++ compiler copies a member of a packed struct for a const reference, too.
bool is_in_packed(const ir::tree& within, id place) {
    const ir::node& n = within[place];
    if (n.kind != op::member && n.kind != op::subscript) return false;
    return ir::is_packed(within[n.operands[0]].type) || is_in_packed(within, n.operands[0]);
}

/// Whether a call may change the variable behind a const reference.
bool may_change(recorder& into, const operand& variable, std::span<const call_argument> arguments) {
    if (variable.symbolic.place == ir::none) return false;
    const id place = into.place(variable), root = into.built.root_of(place);
    if (is_in_packed(into.built, place)) return false;
    return into[root].kind != op::variable || std::ranges::any_of(arguments, [&](const call_argument& each) {
               return each.how == passing::place && into.built.root_of(into.place(each.given)) == root;
           });
}

/// Decides for each `const_place` whether it is a value or a place.
std::vector<call_argument> settled(recorder& into, std::span<const call_argument> arguments, bool may_share) {
    std::vector<call_argument> made(arguments.begin(), arguments.end());
    for (call_argument& each : made)
        if (each.how == passing::const_place)
            each.how = may_share && may_change(into, each.given, arguments) ? passing::place : passing::value;
    return made;
}

std::vector<id> read_arguments(recorder& into, std::span<const call_argument> arguments) {
    std::vector<id> values;
    for (const call_argument& each : arguments) {
        if (each.how == passing::value) values.push_back(into.read(each.given));
        if (each.how == passing::place) values.push_back(into.place(each.given));
        if (each.how == passing::array) values.push_back(into.read(each.given.symbolic));
    }
    return values;
}

/// Unlike that of any other call if a host argument cannot be compared.
call_log::signature signature_of(const recorder& into, const std::string& name, const void* type,
                                 std::span<const call_argument> arguments, const std::vector<id>& given) {
    std::string text = name;
    const auto append = [&](std::span<const std::byte> bytes) {
        text.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    };
    const auto append_value = [&](auto value) { append(std::as_bytes(std::span(&value, 1))); };
    append_value(type);
    for (const id each : given) {
        const ir::node& n = into[each];
        append_value(n.place);
        if (n.place) append_value(into.built.space_of(each));
        if (n.kind == op::array) append_value(into.built.memory_at(n.memory).space);
    }
    for (const call_argument& each : arguments)
        if (each.how == passing::host) each.bytes ? append(*each.bytes) : append_value(into.calls.traced());
    return text;
}

/// The callee's side of an argument. OpenCL C 1.2 has no generic pointers, so it takes the argument's address space.
id declare_parameter(recorder& into, const call_argument& argument, id given, const std::string& name) {
    if (argument.how == passing::value) return into.add({.kind = op::parameter, .type = argument.given.type});
    if (argument.how == passing::place)
        return into.add(
            {.kind = op::reference, .detail = ir::detail_of(into.built.space_of(given)), .type = argument.given.type});
    const ir::memory& passed = into.built.memory_at(into[given].memory);
    return into.array(into.add_memory({.name = name,
                                       .element = passed.element,
                                       .rank = passed.rank,
                                       .space = passed.space,
                                       .read_only = argument.read_only,
                                       .of_function = true}));
}

bool changes_caller(const ir::tree& within, const ir::block& body) {
    const auto is_own = [&](id place) {
        const ir::node& root = within[within.root_of(place)];
        if (root.kind != op::element) return root.kind == op::variable;
        const ir::memory& storage = within.memory_at(within.storage_of(root.memory));
        return storage.of_function && storage.sizing == ir::sizing::fixed;
    };
    bool changes = false;
    within.walk(body, [&](id each) {
        const ir::node& n = within[each];
        const bool calls = n.effect && ir::is_call(n.kind);
        const bool interacts = ir::is_interaction(n.kind) && !n.is(op::check, ir::check_origin::implied);
        changes = changes || calls || interacts || (n.kind == op::store && !is_own(n.operands[0]));
    });
    return changes;
}

ref add_call(recorder& into, std::size_t callee, std::vector<id> arguments) {
    const ir::function& called = into.built.functions[callee];
    return into.value(into.add({.kind = op::call,
                                .effect = called.effect,
                                .type = called.result,
                                .attribute = ir::attribute::callee(callee),
                                .operands = std::move(arguments)}));
}

/// The index of the function with this fingerprint, which is `made` if there was none.
std::size_t keep_once(recorder& into, std::string fingerprint, ir::function made) {
    const auto [kept, is_new] =
        into.functions_by_fingerprint.try_emplace(std::move(fingerprint), into.built.functions.size());
    if (is_new) into.built.functions.push_back(std::move(made));
    return kept->second;
}

}  // namespace

void require_same_array(ref given, ref now) {
    if (now.value != given.value)
        recorder::active().refuse("a device_function assigns or swaps its caller's array handle",
                                  "Do that in the caller, or make this a plain function, which is inlined.");
}

ref record_call(const std::string& name, function_identity identity, std::span<const call_argument> passed,
                ir::type_ref result, callback<ref(const ref*)> body) {
    recorder& into = recorder::active();
    if (std::ranges::count(into.frames, identity.object, &recorder::frame::identity) != 0)
        into.refuse(fmt::format("device_function \"{}\" calls itself, which OpenCL forbids", name),
                    "Write the recursion as a loop or a while_.");
    const std::vector<call_argument> arguments = settled(into, passed, true);
    std::vector<id> given = read_arguments(into, arguments);
    const call_log::signature signature = signature_of(into, name, identity.type, arguments, given);
    if (const auto known = into.calls.repeat(signature)) return add_call(into, *known, std::move(given));
    into.calls.enter(signature);
    const auto first_node = static_cast<id>(into.built.nodes.size());
    const std::size_t memories = into.built.memories.size(), functions = into.built.functions.size();

    ir::function made{.name = name, .result = result};
    into.frames.push_back({identity.object, result, first_node});
    made.body = into.enclose([&] {
        std::vector<ref> parameters(arguments.size());
        for (std::size_t i = 0; i < arguments.size(); ++i) {
            if (arguments[i].how == passing::host) continue;
            const std::string label = arguments[i].name.empty() ? ir::default_name(i) : std::string(arguments[i].name);
            const id leaf = declare_parameter(into, arguments[i], given[made.parameters.size()], label);
            made.parameters.push_back({label, leaf});
            parameters[i] = into[leaf].place ? into.element_of(leaf, ir::none) : into.value(leaf);
        }
        const ref returned = body(parameters.data());
        return result != nullptr ? into.read(returned) : ir::none;
    });
    into.frames.pop_back();
    made.effect = changes_caller(into.built, made.body);

    std::string fingerprint = ir::fingerprint(into.built, made, static_cast<int>(memories));
    const std::size_t callee = keep_once(into, std::move(fingerprint), std::move(made));
    into.calls.leave(callee);
    if (into.built.functions.size() == functions) {
        into.roll_back(first_node);
        into.built.memories.resize(memories);
    }
    return add_call(into, callee, std::move(given));
}

ref record_import(const std::string& name, const std::string& source, std::span<const call_argument> arguments,
                  ir::type_ref result) {
    recorder& into = recorder::active();
    const auto is_word = [](char c) {
        return c == '_' || (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z');
    };
    if (name.empty() || !std::ranges::all_of(name, is_word))
        into.refuse(fmt::format("\"{}\" is not the name of an OpenCL C function", name),
                    "Give import_function the name as the source spells it.");
    ir::function made{.name = name, .result = result, .effect = true, .imported = source + "\n"};
    std::string fingerprint = ir::fingerprint(into.built, made, 0);
    return add_call(into, keep_once(into, std::move(fingerprint), std::move(made)),
                    read_arguments(into, settled(into, arguments, false)));
}

}  // namespace quoth::detail
