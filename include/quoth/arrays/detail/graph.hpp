// What the typed headers hand to the graph of array expressions, which is built, planned and run inside the library.
// Each function checks its arguments, and names the user's line if it refuses them.
#pragma once

#include <quoth/algorithm/fft.hpp>
#include <quoth/algorithm/sparse.hpp>
#include <quoth/arrays/subscripts.hpp>

#include <iosfwd>

namespace quoth::detail::arrays {

/// A number for each of up to seven dimensions.
class dims {
public:
    dims() = default;
    dims(std::initializer_list<std::int64_t> all) {
        for (const std::int64_t each : all) push_back(each);
    }

    [[nodiscard]] std::size_t size() const { return rank_; }
    [[nodiscard]] bool empty() const { return rank_ == 0; }
    [[nodiscard]] const std::int64_t* begin() const { return all_.data(); }
    [[nodiscard]] const std::int64_t* end() const { return all_.data() + rank_; }
    [[nodiscard]] std::int64_t back() const { return all_[rank_ - 1]; }
    std::int64_t operator[](std::size_t d) const { return all_[d]; }
    std::int64_t& operator[](std::size_t d) { return all_[d]; }
    void push_back(std::int64_t next) { all_.at(rank_++) = next; }
    bool operator==(const dims&) const = default;

    [[nodiscard]] std::int64_t product() const {
        std::int64_t all = 1;
        for (const std::int64_t each : *this) all *= each;
        return all;
    }

private:
    std::array<std::int64_t, ir::max_rank> all_{};
    std::size_t rank_ = 0;
};

/// Elements of an allocation: the one at an index is number `first` plus the index times the strides.
struct any_strided {
    std::shared_ptr<allocation> memory;
    ir::type_ref element = nullptr;  ///< What the memory is counted in.
    ir::type_ref type = nullptr;     ///< The element, or its part that starts at byte `member`.
    std::size_t member = 0;
    std::int64_t first = 0;
    dims shape, strides;
};

struct subscript {
    enum class kind : std::uint8_t { index, range, new_axis };
    kind is;
    cut range;  ///< An index is its `first`.
};

any_strided layout_of(const typed_buffer& all, location where);
any_strided select(any_strided from, std::span<const subscript> subscripts, location where);
/// No `axes` reverse the dimensions.
any_strided transpose(any_strided from, std::span<const int> axes, location where);
any_strided member_of(any_strided from, std::size_t offset, ir::type_ref type);

// The leaves.
any_expression graph_of(any_strided elements, location where);
any_expression graph_of(const any_view& view, location where);
any_expression graph_of(const typed_value& number);
/// Refuses an expression that is empty.
const dims& shape_of(const any_expression& of, location where);
std::size_t extent_of(const dims& shape, whole_number axis);

// Element by element. These take the inputs from the span, and broadcast them.
any_expression apply(ir::op kind, ir::type_ref result, std::span<any_expression> inputs, location where);
/// `f` is traced now, unless it is fixed; then it must last for ever.
any_expression call(const any_function& f, std::span<any_expression> inputs, location where);
any_expression convert(any_expression from, ir::type_ref to, location where);
/// `inputs` are a `bool` and two of one type.
any_expression choose(std::span<any_expression, 3> inputs, location where);
/// Of two reals of one type. It multiplies where the exponent is a host number, and that is 2.
any_expression power(const any_function& pow, std::span<any_expression> inputs, location where);

// The same elements, elsewhere.
any_expression select(any_expression from, std::span<const subscript> subscripts, location where);
any_expression transpose(any_expression from, std::span<const int> axes, location where);
any_expression member_of(any_expression from, std::size_t offset, ir::type_ref type, location where);
any_expression reshape(any_expression from, dims shape, location where);
any_expression shift(any_expression from, std::int64_t axis, std::int64_t by, edge beyond, location where);
any_expression take(any_expression from, any_expression indices, std::int64_t axis, location where);
any_expression concatenate(std::int64_t axis, std::span<any_expression> parts, location where);
any_expression linspace(const provider& on, const typed_value& first, const typed_value& step, const typed_value& last,
                        std::size_t count, location where);

enum class reduction : std::uint8_t { sum, prod, amin, amax, argmin, argmax, mean, variance, stddev, any, all };

struct reduced_axes {
    std::optional<std::int64_t> axis;  ///< All of them, if there is none.
    bool keeps = false;
};

// These compute in the type of their inputs.
any_expression reduce(reduction what, any_expression from, reduced_axes axes, location where);
any_expression cumulative_sum(any_expression from, std::int64_t axis, location where);
any_expression product(any_expression a, any_expression b, location where);
any_expression sparse_product(algorithms::any_sparse a, any_expression b, location where);
any_expression spectrum(algorithms::direction way, any_expression from, std::span<const int> axes, location where);
any_expression half_spectrum(any_expression from, ir::type_ref complex, std::span<const int> axes, location where);
any_expression from_half_spectrum(any_expression from, std::span<const int> axes, std::optional<std::int64_t> length,
                                  location where);

// What runs kernels. `value` has the type of the target.
void assign(const any_strided& target, any_expression value, location where);
void assign(any_buffer& target, any_expression value, location where);
/// Computes them all, together where that saves a pass. Each that is not of rank 0 gets a buffer for the user.
void evaluate(std::span<any_expression> all, std::span<any_buffer> results, location where);
/// `room` gives the host memory for a number of elements, once they are computed.
void read(const any_expression& from, callback<void*(std::size_t)> room, location where);
void print(std::ostream& out, const any_expression& from, location where);
std::string source_of(const any_expression& from, location where);
/// For a variable that is assigned, as in a loop: computes it if its graph has grown long.
void limit_growth(const any_expression& variable);

// What kernels and algorithms take.
any_buffer passed(const any_strided& view, location where);
any_buffer passed(any_expression value, location where);
any_view view_of(any_expression value, location where);

}  // namespace quoth::detail::arrays
