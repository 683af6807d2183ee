#pragma once

#include <quoth/runtime/detail/bundle_arguments.hpp>

namespace quoth {

/// How `provider::compile` builds a quotation.
struct build_options {
    bool checked = false;    ///< Test each `check`, index and integer division, as `QUOTH_CHECK=1` does.
    bool fast_math = false;  ///< Let the driver assume finite values and round division and square root loosely.
    bool contract = true;    ///< Let the driver fuse `a * b + c`.
    bool widen = true;       ///< Let one work-item take several of the range's items.
    std::string flags = {};  ///< More options for the driver's compiler.
};

/// What the driver made of a kernel's latest program.
struct kernel_info {
    std::string options;             ///< What the driver's compiler was given.
    std::size_t max_group_size = 0;  ///< The items in its largest group.
    std::size_t local_bytes = 0;     ///< For each group, without what a launch adds.
    std::size_t private_bytes = 0;   ///< For each item.
    bool from_cache = false;         ///< Whether it was found in memory or on disk, and not built.
};

/// What `kernel.tune` has found.
struct launch_tuning {
    std::array<std::size_t, 3> group{};  ///< The work-items of a group, along each of the range's dimensions.
    int width = 1;                       ///< How many of the range's items each of them takes.
    double seconds = 0;                  ///< Of one such launch, with its wait.
    double seconds_before = 0;           ///< Of the launch that Quoth would choose by itself.
};

namespace detail {

class kernel_state;
class launch_state;

/// A kernel without its types.
class any_kernel {
public:
    /// @private
    any_kernel(std::shared_ptr<provider_state> owner, std::shared_ptr<kernel_state> state);
    /// @private
    [[nodiscard]] const std::shared_ptr<kernel_state>& state() const { return state_; }

    /// The OpenCL C that the driver was given for the latest program.
    [[nodiscard]] std::string source() const;
    /// What the driver said while it built the latest program.
    [[nodiscard]] std::string build_log() const;
    /// The latest program, for `provider::load_binary`: a header with a checksum, then the driver's own binary.
    [[nodiscard]] std::vector<unsigned char> binary(location where = location::current()) const;
    /// The options and the resources of the latest program.
    [[nodiscard]] kernel_info info() const;

protected:
    event launch(const range_spec& range, std::initializer_list<argument> arguments, const on* order,
                 location where) const;
    [[nodiscard]] std::shared_ptr<launch_state> bind_erased(const range_spec& range,
                                                            std::initializer_list<argument> arguments,
                                                            location where) const;

    [[nodiscard]] launch_tuning tune_erased(const range_spec& range, std::initializer_list<argument> arguments,
                                            location where) const;

private:
    lasting_ptr<provider_state> owner_;
    lasting_ptr<kernel_state> state_;
};

using launch_slot = lasting_ptr<std::shared_ptr<launch_state>>;

template <class Params, class... Args>
consteval bool counts_match() {
    static_assert(std::tuple_size_v<Params> == sizeof...(Args),
                  "the number of arguments after the range is not that of the kernel's parameters");
    return true;
}

}  // namespace detail

/// A launch whose range and arguments are set. With buffers only, running it is one enqueue that does not wait.
class prepared_launch {
public:
    /// @private
    explicit prepared_launch(const detail::launch_slot& slot) : slot_(slot) {}

    /// Runs it on the default queue. Host containers are uploaded first, and are back when it returns.
    void operator()(detail::location where = detail::location::current()) const;
    /// Starts it on a queue, after some events.
    event operator()(const on& order, detail::location where = detail::location::current()) const;

private:
    detail::launch_slot slot_;
};

/// A kernel that is built for a provider. It may be launched from many threads at once.
template <class Range, class... Params>
class kernel_handle : public detail::any_kernel {
    using located = detail::located_range<Range>;

public:
    /// @private
    explicit kernel_handle(detail::any_kernel untyped) : any_kernel(std::move(untyped)) {}

    /// Prepares and runs. With `on(...)` as a last argument, it returns an `event` without waiting.
    template <class... Args>
    auto operator()(located range, Args&&... args) const {
        using last = std::remove_cvref_t<std::tuple_element_t<sizeof...(Args), std::tuple<void*, Args...>>>;
        if constexpr (sizeof...(Args) == sizeof...(Params) + 1 && std::is_same_v<last, on>) {
            return ordered(range, std::forward_as_tuple(std::forward<Args>(args)...),
                           std::index_sequence_for<Params...>{});
        } else if constexpr (sizeof...(Args) == sizeof...(Params)) {
            with_arguments<false>([&](erased_list all) { launch(range.spec, all, nullptr, range.where); }, range.where,
                                  std::forward<Args>(args)...);
        } else {
            static_assert(detail::counts_match<std::tuple<Params...>, Args...>());
        }
    }

    /// A prepared launch that is independent of any other.
    template <class... Args>
    [[nodiscard]] prepared_launch bind(located range, Args&&... args) const {
        return prepared_launch(
            std::make_shared<std::shared_ptr<detail::launch_state>>(state_for(range, std::forward<Args>(args)...)));
    }

    /// Times this launch in groups of several sizes and at several widths, on copies of the buffers that it writes, and
    /// waits. Later launches whose extents have as many binary digits take the best. It refuses a kernel that can tell
    /// the size of its group.
    template <class... Args>
    launch_tuning tune(located range, Args&&... args) const {
        if constexpr (sizeof...(Args) == sizeof...(Params))
            return with_arguments<false>([&](erased_list all) { return tune_erased(range.spec, all, range.where); },
                                         range.where, std::forward<Args>(args)...);
        else
            static_assert(detail::counts_match<std::tuple<Params...>, Args...>());
        return {};
    }

    /// @private
    template <class... Args>
    [[nodiscard]] std::shared_ptr<detail::launch_state> state_for(const located& range, Args&&... args) const {
        if constexpr (sizeof...(Args) == sizeof...(Params))
            return with_arguments<true>([&](erased_list all) { return bind_erased(range.spec, all, range.where); },
                                        range.where, std::forward<Args>(args)...);
        else
            static_assert(detail::counts_match<std::tuple<Params...>, Args...>());
        return nullptr;
    }

private:
    using erased_list = std::initializer_list<detail::argument>;

    template <bool Kept, class Use, class... Args>
    static auto with_arguments(const Use& use, [[maybe_unused]] detail::location where, Args&&... args) {
        if constexpr ((detail::bundle_like<Params> || ...))
            return std::apply([&](const auto&... each) { return use(erased_list{each...}); },
                              std::tuple_cat(detail::leaf_arguments<Params, Kept>(std::forward<Args>(args), where)...));
        else
            return use(erased_list{detail::make_argument<Params, Kept>(std::forward<Args>(args), where)...});
    }

    template <class All, std::size_t... I>
    event ordered(const located& range, All given, std::index_sequence<I...>) const {
        const on& order = std::get<sizeof...(I)>(given);
        return with_arguments<true>([&](erased_list all) { return launch(range.spec, all, &order, range.where); },
                                    range.where, std::forward<std::tuple_element_t<I, All>>(std::get<I>(given))...);
    }
};

/// Sets the range and the arguments for its `run`.
template <class Range, class... Params>
class preparer {
public:
    /// @private
    preparer(kernel_handle<Range, Params...> kernel, const detail::launch_slot& slot)
        : kernel_(std::move(kernel)), slot_(slot) {}

    /// Checks and sets them. If that fails, nothing is prepared. A host container must outlive its runs.
    template <class... Args>
    void operator()(detail::located_range<Range> range, Args&&... args) const {
        slot_->reset();
        *slot_ = kernel_.state_for(range, std::forward<Args>(args)...);
    }

private:
    kernel_handle<Range, Params...> kernel_;
    detail::launch_slot slot_;
};

/// The three handles of a kernel: `auto [kernel, prepare, run] = p.compile(q);`.
template <class Range, class... Params>
struct compiled {
    kernel_handle<Range, Params...> kernel;  ///< Prepares and runs in one call.
    preparer<Range, Params...> prepare;      ///< Sets the range and the arguments of `run`.
    prepared_launch run;                     ///< Runs what was prepared, as often as it is called.
};

namespace detail {

launch_slot empty_slot();

template <class Range, class... Params>
compiled<Range, Params...> with_handles(any_kernel untyped) {
    const kernel_handle<Range, Params...> kernel(std::move(untyped));
    const launch_slot slot = empty_slot();
    return {kernel, {kernel, slot}, prepared_launch(slot)};
}

}  // namespace detail
}  // namespace quoth
