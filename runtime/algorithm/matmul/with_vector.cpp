// A matrix times a vector on a CPU, in lines of its reals. A complex product needs no shuffle of the matrix: one sum
// takes the terms with the vector's real parts and one those with its imaginary parts, and they are joined at the end.
#include "runtime/algorithm/matmul/methods.hpp"
#include "runtime/algorithm/steps/elements.hpp"
#include "runtime/algorithm/steps/lines.hpp"

namespace quoth::detail::algorithms {
namespace {

/// They share each load of the vector or of the sums, and keep as many streams of memory in flight.
constexpr int rows_at_once = 4;
constexpr int bytes_of_strip = 8192;

/// How floats or doubles, real or complex, fill a line.
class element_lines {
public:
    explicit element_lines(ir::type_ref element)
        : element_(element),
          parts_(element->is_scalar() ? 1 : 2),
          line_(line_of(parts_ == 1 ? element : element->part(0))) {}

    [[nodiscard]] ir::type_ref line() const { return line_; }
    [[nodiscard]] int parts() const { return parts_; }
    [[nodiscard]] int elements() const { return static_cast<int>(line_->count) / parts_; }

    [[nodiscard]] any_val load(const any_const_array& all, const position& at) const {
        return load_line(all, at * parts_, line_);
    }
    /// With each element's real part in both of its lanes, or its imaginary one.
    [[nodiscard]] any_val spread(const any_val& line, int part) const {
        return parts_ == 1 ? line : shuffled(line, line, [&](int k) { return (k & ~1) + part; });
    }
    [[nodiscard]] any_val part_of(const any_val& x, int part) const {
        return parts_ == 1 ? x : x.part(static_cast<std::size_t>(part));
    }
    /// `sum(0)`, plus i times `sum(1)` if they are complex.
    [[nodiscard]] any_val joined(callback<any_val(int)> sum) const {
        if (parts_ == 1) return sum(0);
        const any_val z = sum(1);
        return sum(0) + shuffled(z, -z, [&](int k) { return k % 2 == 0 ? 2 * elements() + k + 1 : k - 1; });
    }
    [[nodiscard]] any_val total(const any_val& line) const { return total_of_line(line, element_); }

private:
    ir::type_ref element_;
    int parts_;
    ir::type_ref line_;
};

/// The range of both kernels is (stretches of the vector, shares of the result). The last share may be a little longer.
struct vector_product {
    using parts = bundle<any_const_array, any_const_array, any_array, position, position, position>;
    any_const_array matrix, vector;
    any_array out;
    position results, stretch, share;
};

struct own_part {
    own_part(const _2D& r, const vector_product& of)
        : begin(r.group_id<std::int64_t>(0) * of.stretch),
          end(min(begin + of.stretch, of.vector.size())),
          first(r.group_id<std::int64_t>(1) * of.share),
          last(cond(r.group_id(1) + 1 == r.num_groups(1), of.results, first + of.share) - 1),
          start_of_results(r.group_id<std::int64_t>(0) * of.results) {
        r.require_local_size(1, 1);
    }
    position begin, end;   ///< In the vector.
    position first, last;  ///< Of the results.
    position start_of_results;
};

/// Each result is a row times the vector. Rows past the last repeat it.
void dot_rows(const _2D& r, const vector_product& of) {
    const own_part own(r, of);
    const element_lines form(of.out.type());
    const int each = form.elements();
    const position whole = own.end - (own.end - own.begin) % each;
    for (auto top : loop(own.first, own.last + 1, rows_at_once).unroll(1)) {
        const auto row = [&](int y) { return min(top + y, own.last); };
        const any_private_array sums(form.line(), rows_at_once, form.parts());
        for (auto k : loop(own.begin, whole, each).unroll(2)) {
            const any_val x = form.load(of.vector, k);
            for (int y = 0; y < rows_at_once; ++y) {
                const any_val a = form.load(of.matrix, row(y) * of.vector.size() + k);
                for (int part = 0; part < form.parts(); ++part) sums(y, part) += a * form.spread(x, part);
            }
        }
        for (int y = 0; y < rows_at_once; ++y) {
            any_var total = form.total(form.joined([&](int part) { return any_val(sums(y, part)); }));
            for (auto k : loop(whole, own.end).unroll(1))
                total = add_product_to(total, of.matrix[row(y) * of.vector.size() + k], of.vector[k], {});
            of.out[own.start_of_results + row(y)] = total;
        }
    }
}

/// The result is a sum of rows, each times an element of the vector. There is at least a line of results.
void add_rows(const _2D& r, const vector_product& of) {
    const own_part own(r, of);
    const element_lines form(of.out.type());
    const int each = form.elements();
    const position lines = (own.last - own.first) / each + 1;
    // The last line of all may overlap the one before it. A share is never that line alone.
    const auto column_of = [&](const position& line) { return min(own.first + line * each, of.results - each); };
    const any_private_array sums(form.line(), bytes_of_strip / static_cast<int>(form.line()->size) + 1);
    const auto add_some = [&](const position& top, int rows) {
        std::vector<any_val> x;
        x.reserve(static_cast<std::size_t>(rows));
        for (int y = 0; y < rows; ++y) x.emplace_back(of.vector[top + y]);
        for (auto line : loop(lines).unroll(1)) {
            const auto with_part = [&](int part) {
                any_var sum = part == 0 ? any_val(sums[line]) : zero_of(form.line());
                for (int y = 0; const any_val& factor : x)
                    sum +=
                        form.load(of.matrix, (top + y++) * of.results + column_of(line)) * form.part_of(factor, part);
                return any_val(sum);
            };
            sums[line] = form.joined(with_part);
        }
    };
    const position whole = own.end - (own.end - own.begin) % rows_at_once;
    for (auto top : loop(own.begin, whole, rows_at_once).unroll(1)) add_some(top, rows_at_once);
    for (auto top : loop(whole, own.end).unroll(1)) add_some(top, 1);
    for (auto line : loop(lines).unroll(1))
        store_line(of.out, (own.start_of_results + column_of(line)) * form.parts(), sums[line]);
}

const factor& matrix_of(const product& of) { return of.b.outer_size == 1 ? of.a : of.b; }

}  // namespace

bool can_multiply_with_vector(const job& work, const product& of, ir::type_ref result) {
    constexpr std::size_t shortest_row = 64;
    const ir::type_ref real = result->is_scalar() ? result : result->part(0);
    return !work.strategy().cooperates && (real == type_of<float>() || real == type_of<double>()) && of.batches == 1 &&
           (of.a.outer_size == 1) != (of.b.outer_size == 1) && matrix_of(of).cols() * result->size >= shortest_row &&
           of.a.elements.source().stored() && of.b.elements.source().stored();
}

void matmul_with_vector(job& work, const product& of, const typed_buffer& c) {
    const factor& matrix = matrix_of(of);
    const factor& vector = &matrix == &of.a ? of.b : of.a;
    const std::size_t results = matrix.outer_size, k = matrix.inner_size, cores = work.device().cores;
    // These keep the chains of additions short.
    const std::size_t longest = matrix.inner_is_last ? 16384 : 512;
    const stretches inner{divide_up(k, longest), divide_up(k, divide_up(k, longest))};
    // A strip of columns is cut only where it must be, since a short run of a row is slow to fetch.
    const std::size_t wanted = divide_up(cores * (matrix.inner_is_last ? 4 : 1), inner.count),
                      shares = matrix.inner_is_last
                                   ? wanted
                                   : std::max(wanted, divide_up(results * c.type->size, bytes_of_strip));
    const int unit = matrix.inner_is_last ? rows_at_once : element_lines(c.type).elements();
    const std::size_t share = divide_up(divide_up(results, shares), unit) * static_cast<std::size_t>(unit);
    const std::size_t in_units = std::max<std::size_t>(results - results % static_cast<std::size_t>(unit), 1);
    with_stretches(work, c, c.type, inner, [&](const typed_buffer& out) {
        work.launch({"matmul", _2D(inner.count, divide_up(in_units, share))},
                    matrix.inner_is_last ? dot_rows : add_rows,
                    {matrix.elements.source().stored().value().flat(), vector.elements.source().stored().value().flat(),
                     out, wide(results), wide(inner.length), wide(share)});
    });
}

}  // namespace quoth::detail::algorithms
