// For programs that also use OpenCL directly. This is the only public header that includes OpenCL's own. To configure
// CLHPP differently, define its macros or include it first.
#pragma once

#ifndef CL_HPP_TARGET_OPENCL_VERSION
#define CL_HPP_TARGET_OPENCL_VERSION 120
#endif
#ifndef CL_HPP_MINIMUM_OPENCL_VERSION
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#endif
#include <CL/opencl.hpp>

#include <quoth/quoth.hpp>

namespace quoth {
namespace detail {

cl::Buffer native_buffer(const any_buffer& of, location where);
any_buffer adopt_buffer(const provider& owner, cl_mem memory, std::size_t element_size, location where);

}  // namespace detail

/// The kernel of a quotation, for a host program in any language.
struct exported_source {
    /// One argument of the kernel.
    struct argument {
        std::string name;   ///< As in the source.
        std::string type;   ///< Of the value or of the array's elements.
        std::size_t bytes;  ///< The size of that type.
        /// "value", "global", "local" or "image" for the parameter itself; "extent" for the size of one of its
        /// dimensions; "range" for the size of one of the range's; "totals" for local memory with an element for each
        /// item.
        std::string role;
        int parameter;  ///< Which of the lambda's parameters it belongs to, from 0 after the range; each member of a
                        ///< bundle counts.
        int dimension;  ///< Row-major, for an extent or a range.
    };
    std::string name;                 ///< Of the kernel, in the source.
    std::string source;               ///< OpenCL C 1.2, to launch on exactly the range, with its dimensions reversed.
    std::vector<argument> arguments;  ///< In order.
};

/// The plain form of a quotation, with a description of its arguments.
exported_source export_source(const detail::any_quotation& quoted);

/// Crossing between Quoth's handles and CLHPP's. Both sides share ownership.
namespace opencl {

cl::Device native(const device& of);       ///< The device.
cl::Context native(const provider& of);    ///< The provider's context.
cl::CommandQueue native(const queue& of);  ///< The queue.
cl::Event native(const event& of);         ///< The event; null for a default-constructed one.
cl::Program native(const program& of);     ///< The loaded program.

/// The buffer's memory; null if it is empty. A slice becomes a sub-buffer, so its start must be aligned for one.
template <class T, int Rank>
cl::Buffer native(const buffer<T, Rank>& of, detail::location where = detail::location::current()) {
    return detail::native_buffer(of.erased(), where);
}

/// The image's memory.
template <class Pixel, int Rank>
auto native(const image_buffer<Pixel, Rank>& of, detail::location where = detail::location::current()) {
    return std::conditional_t<Rank == 2, cl::Image2D, cl::Image3D>(detail::native_buffer(of.erased(), where)(), true);
}

/// A provider on an existing context, with an in-order `queue` of it as its default.
provider adopt(const cl::Context& context, const cl::Device& device, const cl::CommandQueue& queue,
               detail::location where = detail::location::current());

/// An existing event of the provider's context, to wait for with `on`.
event adopt(const provider& owner, const cl::Event& existing, detail::location where = detail::location::current());

/// A flat buffer on existing memory of the provider's context.
template <class T>
buffer<T> adopt(const provider& owner, const cl::Buffer& memory, detail::location where = detail::location::current()) {
    return buffer<T>(detail::adopt_buffer(owner, memory(), sizeof(T), where));
}

}  // namespace opencl
}  // namespace quoth
