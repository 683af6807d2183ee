// Contract: element i is the `std::tuple` of the members' elements i. The members have one shape. If all are buffers or
// strided views, which do not overlap, it can be written.
//
// Method and scratch: kernels read and write each member where it lies, so there is no copy.
#pragma once

#include <quoth/algorithm/views.hpp>

#include <tuple>

namespace quoth {
namespace detail {

template <class... Members>
class zipped_arrays {
public:
    using value_type = std::tuple<element_t<Members>...>;
    static constexpr int rank = std::max({view_t<Members>::rank...});
    using view_type = view<value_type, rank>;

    explicit zipped_arrays(const Members&... members) : members_(members...) {}

    [[nodiscard]] std::size_t size() const { return std::get<0>(members_).size(); }

    static constexpr bool has_read_only_member() { return (is_read_only<Members>() || ...); }

    [[nodiscard]] view_type view_of_members(location where) const {
        const auto zip = [&](const Members&... each) {
            return zipped_view(type_of<value_type>(), {detail::erase_view(each, where)...}, where);
        };
        return view_type(std::apply(zip, members_));
    }

    [[nodiscard]] typed_buffer erased_members(location where) const
        requires(output<Members> && ...)
    {
        static_assert((!zipped_output<Members> && ...), "what is written cannot be zipped twice: zip all at once");
        const auto zip = [&](const Members&... each) {
            return zipped_buffer(type_of<value_type>(), {detail::erase_output(each, where)...}, where);
        };
        return std::apply(zip, members_);
    }

private:
    std::tuple<Members...> members_;
};

struct zipped_function {
    template <input First, input... Rest>
    zipped_arrays<First, Rest...> operator()(const First& first, const Rest&... rest) const {
        return zipped_arrays<First, Rest...>(first, rest...);
    }
};

}  // namespace detail

/// `zipped(a, b, ...)` is several buffers as one of tuples, for an algorithm to read or write.
inline constexpr detail::zipped_function zipped{};

}  // namespace quoth
