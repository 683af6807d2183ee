#include "codegen/print/program.hpp"

#include "codegen/print/lines.hpp"
#include "codegen/print/statements.hpp"
#include "codegen/print/tables.hpp"

#include <fmt/format.h>

#include <utility>

namespace quoth::detail::codegen {
namespace {

using ir::id;
using ir::op;

class program_printer {
public:
    program_printer(lowered_kernel kernel, const facts& known, const target& device, const variant& form)
        : kernel_(std::move(kernel)),
          tree_(kernel_.tree),
          facts_(known),
          device_(device),
          form_(form),
          plan_(tree_),
          types_(names_, device, tree_),
          context_{tree_, plan_, names_, types_, ir::node_map<std::string>(tree_),
                   std::vector<std::string>(tree_.memories.size()), std::vector<std::string>(tree_.functions.size()),
                   // A quotation with no loops may be given one over its items, which is sound and must vectorise.
                   device.quirks.misvectorises_loops && known.loops > 0} {}

    program run() && {
        for (const helper_set::helper& each : kernel_.helpers.all()) names_.reserve(each.name);
        for (const ir::function& f : tree_.functions)
            if (!f.imported.empty()) names_.reserve(f.name);
        const std::string entry = names_.claim(tree_.kernel.name);
        name_globals(tree_.kernel);

        std::string functions;
        for (const std::size_t index : called_) {
            const ir::function& f = tree_.functions[index];
            if (kernel_.inlined.contains(index)) functions += "static inline __attribute__((always_inline))\n";
            if (f.imported.empty())
                functions += function(f, types_.value_name(f.result) + " " + context_.function_names[index]) + "\n";
            else if (imported_.insert(f.imported).second)
                functions += f.imported + "\n";
        }
        functions += kernel_.attributes + attributes() + function(tree_.kernel, "kernel void " + entry);
        for (std::size_t i = 0; i < kernel_.bindings.size(); ++i)
            kernel_.bindings[i].name = name_of(tree_.kernel.parameters[i].node);

        std::string head = pragmas() + unfolding() + types_.source() + tables_;
        for (const helper_set::helper& each : kernel_.helpers.all()) head += each.source + "\n";
        return {head + functions, entry, std::move(kernel_.bindings), std::move(kernel_.sites)};
    }

private:
    /// Names the functions, tables and types that `f` reaches before any local name is handed out, in the order of use.
    void name_globals(const ir::function& f) {
        tree_.walk(f.body, [&](id each) {
            const ir::node& n = tree_[each];
            if (n.type != nullptr && n.type->is_aggregate() && n.kind != op::zero) types_.value_name(n.type);
            if (n.memory != ir::none && !ir::is_leaf(n.kind)) name_memory(n.memory);
            for (const id operand : n.operands)
                if (tree_[operand].kind == op::array) name_memory(tree_[operand].memory);
            if (n.kind != op::call || !context_.function_names[n.callee()].empty()) return;
            const ir::function& callee = tree_.functions[n.callee()];
            context_.function_names[n.callee()] = callee.imported.empty() ? names_.claim(callee.name) : callee.name;
            name_globals(callee);
            called_.push_back(n.callee());
        });
    }

    void name_memory(int memory) {
        const int storage = tree_.storage_of(memory);
        const ir::memory& m = tree_.memory_at(storage);
        if (storage != memory) types_.alias_name(tree_.memory_at(memory).element);
        if (m.contents.empty() || !context_.memory_names[static_cast<std::size_t>(storage)].empty()) return;
        tables_ += table_source(context_, storage, device_) + "\n\n";
    }

    std::string& name_of(id leaf) {
        const ir::node& n = tree_[leaf];
        return n.kind == op::array ? context_.memory_names[static_cast<std::size_t>(n.memory)]
                                   : context_.node_names[leaf];
    }

    std::string parameter_type(const ir::node& n, bool of_kernel) {
        if (n.kind == op::parameter) return of_kernel ? types_.stored_name(n.type) : types_.value_name(n.type);
        if (n.kind == op::reference) return types_.pointer_name(n.as<ir::space>(), false, types_.stored_name(n.type));
        const ir::memory& m = tree_.memory_at(n.memory);
        if (m.space == ir::space::image)
            return fmt::format("{} image{}d_t", m.read_only ? "read_only" : "write_only", m.rank);
        const bool restricted = of_kernel && std::ranges::count(kernel_.restricted, n.memory) != 0;
        return types_.pointer_name(m.space, m.read_only, types_.stored_name(n.type)) + (restricted ? " restrict" : "");
    }

    std::string function(const ir::function& f, const std::string& head) {
        const bool is_kernel = &f == &tree_.kernel;
        name_table scope(&names_);
        // The user's names are handed out first, so that only ours are ever changed.
        for (const bool users : {true, false})
            for (std::size_t i = 0; i < f.parameters.size(); ++i)
                if (users == (!is_kernel || kernel_.bindings[i].is_users()))
                    name_of(f.parameters[i].node) = scope.claim(f.parameters[i].name);

        std::string text = head + "(";
        std::size_t line_start = 0;
        for (const ir::parameter& each : f.parameters) {
            const std::string declared = parameter_type(tree_[each.node], is_kernel) + " " + name_of(each.node);
            if (&each != f.parameters.data()) {
                const bool wraps = text.size() - line_start + declared.size() + 3 > line_width;
                if (wraps) line_start = text.size() + 2;
                text += wraps ? ",\n" + std::string(head.size() + 1, ' ') : ", ";
            }
            text += declared;
        }
        text += f.parameters.empty() ? "void)\n{\n" : ")\n{\n";
        if (is_kernel)
            for (const int memory : kernel_.local_arrays)
                text += "    " + array_declaration(context_, scope, memory) + ";\n";
        return text + print_body(context_, scope, f.body) + "}\n";
    }

    [[nodiscard]] std::string attributes() const {
        std::array<std::size_t, 3> group{static_cast<std::size_t>(form_.group), 1, 1};
        const auto rank = static_cast<std::size_t>(tree_.rank);
        if (tree_.required_items() != 0)
            for (std::size_t d = 0; d < rank; ++d) group.at(d) = tree_.required_group.at(rank - 1 - d);
        if (group[0] == 0) return {};
        if (form_.folded_group[0] != 0) group = {tree_.required_items(), 1, 1};
        return fmt::format("__attribute__((reqd_work_group_size({}, {}, {})))\n", group[0], group[1], group[2]);
    }

    /// Macros, so that imported functions see the same ids.
    [[nodiscard]] std::string unfolding() const {
        const auto [cols, rows, planes] = form_.folded_group;
        if (cols == 0) return {};
        return fmt::format(
            "// Each group is launched as one row, so that its subgroups are cut from it in order.\n"
            "size_t id_in_row(void) {{ return get_local_id(0); }}\n"
            "#define get_local_size(d) ((size_t)((d) == 0 ? {0} : (d) == 1 ? {1} : {2}))\n"
            "#define get_local_id(d) (id_in_row() / ((d) == 0 ? 1 : (d) == 1 ? {0} : {3}) % get_local_size(d))\n"
            "#define get_global_id(d) (get_group_id(d) * get_local_size(d) + get_local_id(d))\n\n",
            cols, rows, planes, cols * rows);
    }

    [[nodiscard]] std::string pragmas() const {
        std::string text;
        if (facts_.needs_double) text += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
        if (facts_.needs_atomics64)
            text += "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
                    "#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n";
        if (facts_.needs_3d_image_writes) text += "#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable\n";
        if (!form_.contract) text += "#pragma OPENCL FP_CONTRACT OFF\n";
        return text.empty() ? text : text + "\n";
    }

    lowered_kernel kernel_;
    const ir::tree& tree_;
    const facts& facts_;
    const target& device_;
    const variant& form_;
    schedule plan_;
    name_table names_;
    type_declarations types_;
    program_context context_;
    std::vector<std::size_t> called_;  ///< Each after those that it calls.
    std::set<std::string> imported_;
    std::string tables_;
};

}  // namespace

program print_program(lowered_kernel kernel, const facts& known, const target& device, const variant& form) {
    return program_printer(std::move(kernel), known, device, form).run();
}

}  // namespace quoth::detail::codegen
