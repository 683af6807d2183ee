#pragma once

#include <quoth/dsl/values.hpp>

#include <concepts>

namespace quoth {
namespace detail {

/// A size, count or position given as any integer type, with the user's line.
struct whole_number {
    template <std::integral N>
    whole_number(N n, location at = location::current()) : value(static_cast<std::int64_t>(n)), where(at) {}

    /// The value, if it is not negative. `what` names it in the `argument_error` otherwise.
    [[nodiscard]] std::size_t checked(const char* what) const {
        if (value < 0) refuse(what);
        return static_cast<std::size_t>(value);
    }
    [[noreturn]] void refuse(const char* what) const;

    std::int64_t value;
    location where;
};

/// A launch's range, of any rank, row-major.
struct range_spec {
    int rank = 1;
    std::array<std::size_t, 3> size{1, 1, 1};
    std::array<std::size_t, 3> group{};  ///< Zeros if Quoth chooses.
    std::array<std::int64_t, 3> offset{};
    bool padded = false;
    bool automatic = false;
    std::uint32_t trace = 0;  ///< Of the quotation whose parameter this is, if it is one.

    void set_size(std::initializer_list<whole_number> sizes);
    void set_group(std::initializer_list<whole_number> sizes);
};

ref record_query(const range_spec& of, ir::query what, whole_number dimension, ir::type_ref type);
void record_required_group(const range_spec& of, std::initializer_list<whole_number> sizes);

template <class T>
concept id_type = std::is_same_v<T, int> || (std::integral<T> && sizeof(T) == 8);

}  // namespace detail

/// The work-items of a launch: concrete when launching, and symbolic as a kernel's first parameter. Like C++ arrays,
/// ranges are row-major: dimension 0 is the row, and the last dimension is the one along which neighbours run.
template <int Rank>
class basic_range {
    static_assert(Rank >= 1 && Rank <= 3, "a range has 1, 2 or 3 dimensions");
    using number = detail::whole_number;

public:
    /// A size for each dimension, then optionally a group size for each.
    template <std::integral... Rest>
    explicit basic_range(number first, Rest... rest) {
        static_assert(1 + sizeof...(Rest) == Rank || 1 + sizeof...(Rest) == std::size_t{2} * Rank,
                      "a range takes a size for each dimension, then optionally a group size for each");
        spec_.rank = Rank;
        spec_.set_size({first, number(rest, first.where)...});
    }
    /// @private
    explicit basic_range(const detail::range_spec& spec) : spec_(spec) {}
    /// @private
    [[nodiscard]] const detail::range_spec& spec() const { return spec_; }

    /// This range, in groups of the given size.
    template <std::integral... Rest>
    [[nodiscard]] basic_range local(number first, Rest... rest) const {
        static_assert(1 + sizeof...(Rest) == Rank, "local takes a group size for each dimension of the range");
        basic_range changed = *this;
        changed.spec_.set_group({first, number(rest, first.where)...});
        return changed;
    }
    /// This range, with ids that start at the given values, which may be negative.
    template <std::integral... Offsets>
    [[nodiscard]] basic_range offset(Offsets... first_ids) const {
        static_assert(sizeof...(Offsets) == Rank, "offset takes a first id for each dimension of the range");
        basic_range changed = *this;
        changed.spec_.offset = {static_cast<std::int64_t>(first_ids)...};
        return changed;
    }
    /// This range, rounded up to whole groups. The extra items run too; `inside()` tells them apart.
    [[nodiscard]] basic_range padded() const {
        basic_range changed = *this;
        changed.spec_.padded = true;
        return changed;
    }

    /// This item's position in dimension `d`. `T` is `int` or a 64-bit integer.
    template <detail::id_type T = int>
    [[nodiscard]] val<T> global_id(number d = 0) const {
        return ask<T>(detail::ir::query::global_id, d);
    }
    /// The size asked for in dimension `d`, without padding.
    template <detail::id_type T = int>
    [[nodiscard]] val<T> global_size(number d = 0) const {
        return ask<T>(detail::ir::query::global_size, d);
    }
    /// This item's position in its group.
    template <detail::id_type T = int>
    [[nodiscard]] val<T> local_id(number d = 0) const {
        return ask<T>(detail::ir::query::local_id, d);
    }
    /// The size of a group.
    template <detail::id_type T = int>
    [[nodiscard]] val<T> local_size(number d = 0) const {
        return ask<T>(detail::ir::query::local_size, d);
    }
    /// The position of this item's group.
    template <detail::id_type T = int>
    [[nodiscard]] val<T> group_id(number d = 0) const {
        return ask<T>(detail::ir::query::group_id, d);
    }
    /// The number of groups.
    template <detail::id_type T = int>
    [[nodiscard]] val<T> num_groups(number d = 0) const {
        return ask<T>(detail::ir::query::num_groups, d);
    }
    /// All global ids, for `auto [row, col] = r.ids();`.
    template <detail::id_type T = int>
    [[nodiscard]] std::array<val<T>, Rank> ids() const {
        return [this]<int... D>(std::integer_sequence<int, D...>) {
            return std::array<val<T>, Rank>{this->template global_id<T>(D)...};
        }(std::make_integer_sequence<int, Rank>{});
    }
    /// Whether this item is within the size asked for, and not padding.
    template <class Delay = bool>
    [[nodiscard]] val<Delay> inside() const {
        return ask<Delay>(detail::ir::query::inside, 0);
    }
    /// This item's position in its subgroup.
    template <detail::id_type T = int>
    [[nodiscard]] val<T> lane_id() const {
        return ask<T>(detail::ir::query::lane_id, 0);
    }
    /// The position of this item's subgroup in the group.
    template <detail::id_type T = int>
    [[nodiscard]] val<T> subgroup_id() const {
        return ask<T>(detail::ir::query::subgroup_id, 0);
    }
    /// The size of a whole subgroup, which is the device's `subgroup_size`.
    template <detail::id_type T = int>
    [[nodiscard]] val<T> subgroup_size() const {
        return ask<T>(detail::ir::query::subgroup_size, 0);
    }
    /// Fixes the size of a group for every launch, which makes `local_size` a constant.
    template <std::integral... Rest>
    void require_local_size(number first, Rest... rest) const {
        static_assert(1 + sizeof...(Rest) == Rank, "require_local_size takes a size for each dimension of the range");
        detail::record_required_group(spec_, {first, number(rest, first.where)...});
    }

private:
    template <class T>
    [[nodiscard]] val<T> ask(detail::ir::query what, number d) const {
        return val<T>(detail::record_query(spec_, what, d, detail::type_of<T>()));
    }

    detail::range_spec spec_;
};

using _1D = basic_range<1>;  ///< A range of one dimension.
using _2D = basic_range<2>;  ///< A range of rows and columns.
using _3D = basic_range<3>;  ///< A range of planes, rows and columns.

namespace detail {
template <class T>
inline constexpr int range_rank = 0;
template <int Rank>
inline constexpr int range_rank<basic_range<Rank>> = Rank;
}  // namespace detail

}  // namespace quoth
