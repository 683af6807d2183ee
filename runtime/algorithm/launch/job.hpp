#pragma once

#include "runtime/algorithm/launch/observed_call.hpp"
#include "runtime/algorithm/launch/parameters.hpp"
#include "runtime/algorithm/launch/strategy.hpp"

namespace quoth::detail {
class observer;
}

namespace quoth::detail::algorithms {

/// How an output may lie relative to an input.
enum class aliasing { none, same_elements };

/// What a launch is called, and where it runs.
template <int Rank>
struct launch_site {
    const char* name;
    basic_range<Rank> range;
    /// The most that an item may have, so that more groups share a core; 0 leaves the choice to the compiler.
    int registers = 0;
};

/// One call of an algorithm: its commands, which run in order, with their scratch memory and their kernels.
class job {
public:
    job(const char* algorithm, std::shared_ptr<provider_state> owner, const call_site& site);
    /// On the provider of `in`, which it accepts.
    job(const char* algorithm, const any_view& in, const call_site& site);
    job(const job&) = delete;
    job& operator=(const job&) = delete;
    ~job();

    /// Its largest group is less than the real one's once `fit` has found a kernel that takes no more.
    [[nodiscard]] const quoth::device& device() const;
    [[nodiscard]] const algorithms::strategy& strategy() const;
    [[nodiscard]] location where() const;

    // The checks, which come before any command.
    [[noreturn]] void refuse(std::string_view what, std::string_view remedy) const;
    /// Refuses a buffer that is released or belongs to another provider.
    void accept(const any_buffer& elements) const;
    /// The same for each buffer of a view. It traces the view's functions.
    void accept(const any_view& in);
    /// Traces `f`, since what it does may depend on captured or global values.
    operation accept(const any_function& f);
    /// Accepts a buffer that the call writes. A strided view's stand-in gets its elements now, and `finish` takes them
    /// back.
    void claim(const any_buffer& out);
    /// The same, and refuses zipped buffers that overlap.
    void claim(const typed_buffer& out);
    /// Claims an output, and refuses it if it overlaps an input more than is `allowed`.
    void separate(const any_view& in, const typed_buffer& out, aliasing allowed = aliasing::none);
    /// The same for two outputs.
    void separate(const typed_buffer& one, const typed_buffer& other);
    /// Whether any buffer of `in` shares memory with `out`.
    [[nodiscard]] bool overlaps(const any_view& in, const typed_buffer& out) const;
    /// Refuses an output that has not the shape of an input or, if their ranks differ, its size.
    void match(const shape& in, const shape& out) const;
    void require_room(std::size_t results, std::size_t room) const;
    void require_value_for_each_key(std::size_t keys, std::size_t values) const;
    /// Refuses an output of integers that cannot hold `highest`.
    void require_range(const typed_buffer& out, std::size_t highest) const;

    /// The observer that the call hides its own steps from, if there is one.
    [[nodiscard]] observer* watcher() const;
    /// Tells that what the inputs and outputs so far mean. Without it, the outputs have no derivative.
    void explain(const meaning& what);
    /// The same for work that is no call of the user's.
    void explain(const meaning& what, std::vector<any_view> inputs, const typed_buffer& out);

    /// Memory from the provider's pool, with unspecified contents.
    typed_buffer scratch(ir::type_ref type, std::size_t count);
    template <class T>
    buffer<T> scratch(std::size_t count) {
        return buffer<T>(scratch(type_of<T>(), count).elements);
    }
    /// The same with the size and type of `other`, and zipped if that is.
    typed_buffer scratch_like(const typed_buffer& other);
    /// Memory that `compute` has filled, unless the pool still has it. Its `name`, type and count decide what it holds.
    typed_buffer table(const std::string& name, ir::type_ref type, std::size_t count,
                       callback<void(const typed_buffer&)> compute);
    /// One element from the pool, which kernels should only write, and which is quick to `read`.
    typed_buffer result(ir::type_ref type);
    static constexpr int generation_bits = 14;
    /// Pooled words, none of which has `generation` in its top bits. All that is written to them must have it.
    buffer<std::uint64_t> status_words(std::size_t count, std::uint32_t& generation);

    /// From here on nothing runs, and the source of each kernel is added to `sources`.
    void transcribe(std::string& sources);

    /// Runs `method`, which sizes its groups by `device()`. Only a kernel that is built tells its own limit; if that is
    /// too low, `method` runs again from the start, so it must leave its input fit for that until its last new kernel.
    void fit(callback<void()> method);
    /// The same for a method that cannot: it is run first with nothing launched.
    void fit_beforehand(callback<void()> method);

    /// Launches `kernel`, which is traced and built only if it and its origin are new to the provider. See
    /// parameters.hpp for what it may take.
    template <int Rank, class... Params>
    void launch(const std::type_identity_t<launch_site<Rank>>& site,
                void (*kernel)(const basic_range<Rank>&, Params...), const given_t<Params>&... given) {
        kernel_call call;
        call.add_constant(kernel);
        (parameter_for<Params>::bind(call, given), ...);
        const auto trace = [&](const range_spec& range, const ref* first) {
            symbolic_arguments from(first, call);
            called_in_order<Rank, Params...>{kernel, basic_range<Rank>(range),
                                             parameter_for<Params>::receive(given, from)...};
        };
        run(site.name, site.range.spec(), site.registers, call, trace);
    }
    /// A null `value` is all zeros.
    void fill(const any_buffer& out, const void* value);
    void fill(const typed_buffer& out, const void* value);
    void copy(const any_region& from, const any_region& into);
    /// Between a buffer and one that is `scratch_like` it.
    void copy(const typed_buffer& from, const typed_buffer& into);
    /// Waits for the commands so far, and copies out a `result`.
    void read(const typed_buffer& from, void* host);
    /// The same, for a result that is a `std::int64_t`.
    std::size_t read_count(const typed_buffer& from);

    event finish();
    /// Ends a call that has read its result.
    void wait();

private:
    /// Only between braces does C++ evaluate arguments from left to right.
    template <int Rank, class... Params>
    struct called_in_order {
        called_in_order(void (*kernel)(const basic_range<Rank>&, Params...), const basic_range<Rank>& r,
                        Params... received) {
            kernel(r, received...);
        }
    };

    void run(const char* name, const range_spec& range, int registers, kernel_call& call, kernel_body trace);
    void separate_member(const any_view& in, const any_buffer& output, aliasing allowed);
    const std::string& recording_of(const any_function& f);

    struct state;
    std::unique_ptr<state> state_;
};

/// `count` as a kernel's argument.
inline std::int64_t wide(std::size_t count) { return static_cast<std::int64_t>(count); }

/// `count` groups of `items`.
inline _1D groups_of(int items, std::size_t count) { return _1D(count * static_cast<std::size_t>(items), items); }

}  // namespace quoth::detail::algorithms
