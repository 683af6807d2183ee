// Existing OpenCL C.
#pragma once

#include <quoth/runtime/kernel.hpp>

namespace quoth {
namespace detail {
struct loaded_state;

/// A type of which only the size and the alignment are known.
ir::type_ref opaque_type(std::size_t size, std::size_t align);

/// Describes the types of a loaded kernel's signature.
struct loaded_types {
    template <class T>
    static ir::type_ref of() {
        if constexpr (opaque<T>)
            return opaque_type(sizeof(T), alignof(T));
        else
            return type_of<T>();
    }
};

template <class Param>
void add_loaded_parameter(parameter_list& to) {
    if constexpr (std::is_same_v<Param, sampler>)
        to.add({parameter_kind::sampler, type_of<std::uint8_t>()}, {});
    else
        to.add<Param, loaded_types>({});
}

}  // namespace detail

/// A macro for existing OpenCL C: `{"Real", "float"}`, `{"TILE", 16}` or `{"DEBUG"}`.
struct define {
    /// A macro that stands for `text`, which is one line of whole tokens.
    define(std::string macro, std::string text = "1") : name(std::move(macro)), value(std::move(text)) {}
    /// A macro that stands for a number, with its type and every bit.
    template <detail::number T>
    define(std::string macro, T number) : name(std::move(macro)), value(literal(detail::type_of<T>(), &number)) {}

    std::string name;   ///< An identifier.
    std::string value;  ///< What replaces it.

private:
    static std::string literal(detail::ir::type_ref type, const void* bytes);
};

/// How existing OpenCL C is built.
struct load_options {
    std::vector<define> defines = {};            ///< Macros.
    std::vector<std::string> include_dirs = {};  ///< Searched after a file's own folder.
    bool fast_math = false;                      ///< As in `build_options`.
    std::string flags = {};                      ///< More options for the driver's compiler.
};

/// OpenCL C's name for a number or a vector, such as "uint" or "float4".
template <class T>
std::string type_name() {
    static_assert(detail::scalar<T> || detail::vector_type<T>, "only scalars and vectors have a name in OpenCL C");
    return std::is_same_v<T, bool> ? "uchar" : detail::type_of<T>()->name;
}

/// A parameter of a loaded kernel, as the driver describes it.
struct parameter_description {
    std::string name;         ///< Empty if the driver does not say.
    std::string space;        ///< "global", "constant" or "local" for a pointer; empty for a value.
    std::string type;         ///< Of the value, or of what is pointed to.
    bool read_only = false;   ///< Whether what is pointed to is const, or an image is only read.
    std::string access = {};  ///< Of an image: "read_only", "write_only" or "read_write". Empty if that is not known.
};

/// A kernel of a loaded program.
struct kernel_description {
    std::string name;                               ///< As in the source.
    std::vector<parameter_description> parameters;  ///< In order.
};

/// Existing OpenCL C, built for a provider.
class program {
public:
    /// @private
    explicit program(std::shared_ptr<const detail::loaded_state> state) : state_(std::move(state)) {}
    /// @private
    [[nodiscard]] const detail::loaded_state& state() const { return *state_; }

    /// Handles for the kernel `name`. `val<T>`, `array<T>`, `local_array<T>`, `texture`, `out_texture` and `sampler`
    /// must agree with its parameters. A `T` that is trivially copyable needs no QUOTH_STRUCT: then only its size is
    /// checked.
    template <class Range, class... Params>
    compiled<Range, Params...> kernel(std::string_view name,
                                      detail::location where = detail::location::current()) const {
        static_assert(detail::range_rank<Range> != 0, "a kernel's signature starts with its range: _1D, _2D or _3D");
        detail::parameter_list leaves;
        (detail::add_loaded_parameter<Params>(leaves), ...);
        return detail::with_handles<Range, Params...>(find(name, leaves.types, where));
    }

    /// Its kernels, in the driver's order.
    [[nodiscard]] const std::vector<kernel_description>& kernels() const;
    /// What the driver said while it built the program.
    [[nodiscard]] const std::string& build_log() const;
    /// The program, for `provider::load_binary`.
    [[nodiscard]] std::vector<unsigned char> binary(detail::location where = detail::location::current()) const;

private:
    [[nodiscard]] detail::any_kernel find(std::string_view name, const std::vector<detail::parameter_type>& parameters,
                                          detail::location where) const;

    detail::lasting_ptr<const detail::loaded_state> state_;
};

}  // namespace quoth
