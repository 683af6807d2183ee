// What the algorithms need of the runtime beyond its public interface, without their types.
#pragma once

#include <quoth/runtime/provider.hpp>

namespace quoth::detail {

/// The shapes that the algorithms can take. A provider has the one that suits its device.
enum class device_kind { cpu, gpu, nvidia };

/// Makes a provider's algorithms take another device's shape, so that tests without a GPU cover the GPU's code.
void imitate(const provider& p, device_kind kind);

/// The parameters of an algorithm's kernel, each with its argument.
struct argument_list {
    argument_list();

    /// `by_position` says that element i of the buffer is read only for element i of the view that it is part of.
    void add_array(const any_buffer& buffer, ir::type_ref element, bool read_only, bool by_position = false);
    void add_value(const void* bytes, ir::type_ref type);

    std::vector<parameter_type> types;
    std::vector<argument> values;
    std::uint64_t positional = 0;  ///< A bit for each parameter.
};

/// How an output may lie relative to an input.
enum class aliasing { none, same_elements };

/// The commands of one call of an algorithm, which run in order, with their scratch memory and their kernels.
class sequence {
public:
    sequence(const char* algorithm, std::shared_ptr<provider_state> owner, const on* order, location where);
    sequence(const sequence&) = delete;
    sequence& operator=(const sequence&) = delete;
    ~sequence();

    [[nodiscard]] const quoth::device& device() const;
    [[nodiscard]] device_kind kind() const;

    [[noreturn]] void refuse(std::string_view what, std::string_view remedy) const;
    /// Refuses buffers that are released or belong to another provider.
    void admit(const argument_list& buffers) const;
    void admit(const any_buffer& buffer) const;
    /// Refuses an output that overlaps an input more than is `allowed`.
    void separate(const argument_list& inputs, const any_buffer& output, aliasing allowed) const;

    /// Makes what `body` does part of what tells this call's kernels from those of other calls with the same types.
    /// It is traced, since a lambda's result may depend on captured or global values.
    void identify(std::span<const parameter_type> parameters, kernel_body body);

    /// Makes NVIDIA's compiler fit the next launch's items into this many registers, so that more groups share a core.
    /// 0 leaves the choice to it.
    void limit_registers(int count);

    /// Launches the kernel that `body` traces to. That is traced and built only if `tag`, `constants` and all that was
    /// identified are new to the provider.
    void launch(const char* name, const void* tag, std::initializer_list<int> constants, const range_spec& range,
                const argument_list& arguments, kernel_body body);

    /// Memory from the provider's pool, with unspecified contents.
    any_buffer scratch(std::size_t element_size, std::size_t count);
    /// One element from the pool, which kernels should only write, and which is quick to `read`.
    any_buffer result(std::size_t element_size);
    /// Pooled 64-bit words, none of which has `stamp` in its top 14 bits. All that is written to them must have it.
    any_buffer stamped_words(std::size_t count, std::uint32_t& stamp);
    /// A null `value` is all zeros.
    void fill(const any_buffer& buffer, const void* value);
    void copy(const any_region& from, const any_region& into);
    /// Waits for the commands so far, and copies out a `result`.
    void read(const any_buffer& from, void* host);
    event finish();
    /// Ends a call that has read its result.
    void wait();

private:
    struct state;
    std::unique_ptr<state> state_;
};

}  // namespace quoth::detail
