// From a tree to OpenCL C. Everything here is a pure function.
#pragma once

#include <quoth/codegen/detail/facts.hpp>
#include <quoth/codegen/detail/target.hpp>

#include <memory>
#include <string>
#include <vector>

namespace quoth::detail::codegen {

/// A traced kernel, simplified and analysed: what every program of it is generated from.
struct analysed_kernel {
    ir::tree tree;
    codegen::facts facts;
};

/// Raises a `trace_error` for a barrier, or a group or subgroup operation, that only some items would reach.
analysed_kernel digest(ir::tree traced);

/// What the host passes for one argument of a generated kernel.
struct binding {
    enum class source : std::uint8_t {
        value,
        array,
        offset,  ///< Of an array in its buffer, in elements.
        extent,
        lbound,
        range_size,
        range_offset,
        totals,  ///< Local memory, with one `type` for each subgroup.
        faults,  ///< A `fault_record`.
    };
    source from = source::value;
    int parameter = 0;
    int dimension = 0;
    ir::type_ref type = nullptr;
    std::string name;  ///< In the source.

    /// Whether it is a parameter of the lambda, and not one that lowering adds.
    [[nodiscard]] bool is_users() const { return from == source::value || from == source::array; }
};

/// A test in a checked kernel.
struct check_site {
    enum class test : std::uint8_t { flat_index, index, division, user };
    test tests = test::user;
    std::string text;  ///< The array's name, or the user's message.
    int dimension = 0;
    location where;
};

/// Where the first item to fail a test describes the failure. It starts as zeros.
struct fault_record {
    std::int64_t claimed, site, value, first, count;
    std::array<std::int64_t, 3> item;  ///< In OpenCL's order.
    std::int64_t loops_cut;            ///< Set if the driver has ended a loop early.
};

struct program {
    std::string source;
    std::string entry;  ///< The kernel's name in the source.
    std::vector<binding> bindings;
    std::vector<check_site> sites;
};

/// Raises a `device_error` for what the target would compute wrongly.
program generate(const analysed_kernel& kernel, const target& device = {}, const variant& form = {});

/// A kernel for one group of `items`, with one array of as many `int`s. Each item tries every operation between lanes,
/// and stores 1 if all were right.
std::shared_ptr<const analysed_kernel> subgroup_check_kernel(int items);

/// `wanted`, or something close to it that OpenCL C takes as a name.
std::string identifier(std::string_view wanted);

}  // namespace quoth::detail::codegen
