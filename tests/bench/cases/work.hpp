// One call of an algorithm, described so that Quoth and any peer can make it on their own copies of the arrays.
#pragma once

#include "../peers/library.hpp"

#include <array>
#include <functional>
#include <string>
#include <vector>

namespace bench {

/// After each: its inputs, and then its outputs. Indices, offsets and keys of runs are `int`s.
enum class task {
    add,               ///< a, b; c
    sum,               ///< in; the answer, which for bytes is a word
    max_element,       ///< in; the answer, an index
    count_if,          ///< in; the answer
    find_if,           ///< in, which is zeros up to `other`; the answer
    scan,              ///< in; out
    copy_if,           ///< in; out and the answer
    unique,            ///< The same.
    partition,         ///< The same.
    reduce_by_key,     ///< values, keys; totals, keys and the answer
    scan_by_key,       ///< values, keys; out
    histogram,         ///< in; `other` words
    gather,            ///< in, indices; out
    scatter,           ///< in, a permutation; out
    lower_bound,       ///< values, a table of `other`; positions
    merge,             ///< a, and b of `other`; out
    sort,              ///< in; out, which starts as a copy
    sort_by_key,       ///< keys, words; the same, which start as copies
    argsort,           ///< in; positions
    top_k,             ///< in; `other` values
    segmented_reduce,  ///< in, offsets, and for a peer the segment of each element; totals
    segmented_sort,    ///< The same; out, which starts as a copy
    sum_of_rows,       ///< A matrix of `extents`; out
    sum_of_columns,    ///< The same.
    transpose,         ///< The same.
    matmul,            ///< a, b; c. `extents` are m, k and n.
    sparse_product,    ///< values, offsets, columns, x; y
    fft,               ///< in; out. It is over all `extents` that are not 1.
    rfft,              ///< The same.
    random_uniform,    ///< ; out
    random_normal,     ///< The same.
};

enum class element { u8, u32, u64, real, wide_real, record, half, complex, wide_complex };

/// Of values, or of the lengths of runs, segments and rows: `constant` are all `other`, and `skewed` obey a power law.
enum class pattern { uniform, sorted, constant, skewed };

struct work {
    task what;
    element type;
    std::size_t n = 0, other = 0;
    pattern data = pattern::uniform;
    std::array<int, 3> extents{1, 1, 1};
    int batches = 1;
    bool a_is_turned = false, b_is_turned = false;
};

/// In a peer's memory, but for the answer: 16 bytes of the host's.
struct peer_arrays {
    std::array<void*, 4> inputs{};
    std::array<void*, 2> outputs{};
    std::size_t segments = 0;
    void* answer = nullptr;

    template <class T>
    [[nodiscard]] T* in(std::size_t i = 0) const {
        return static_cast<T*>(inputs.at(i));
    }
    template <class T>
    [[nodiscard]] T* out(std::size_t i = 0) const {
        return static_cast<T*>(outputs.at(i));
    }
    template <class T>
    void answer_with(const T& x) const {
        *static_cast<T*>(answer) = x;
    }
};

/// One way for a peer to do the work. `run` waits.
struct route {
    std::string name;
    std::function<void()> run;
    bool is_on_one_thread = false;
};
using routes = std::vector<route>;

// Each has none for the tasks of the others.
routes nvidia_streams(const work& asked, const peer_arrays& at);
routes nvidia_sorts(const work& asked, const peer_arrays& at);
routes nvidia_matrices(const work& asked, const peer_arrays& at);
routes host_streams(const work& asked, const peer_arrays& at);
routes host_sorts(const work& asked, const peer_arrays& at);
routes host_matrices(const work& asked, const peer_arrays& at);
routes host_random(const work& asked, const peer_arrays& at);

using byte = std::uint8_t;
using long_word = std::uint64_t;

template <class T>
constexpr element element_of() {
    if constexpr (std::is_integral_v<T>)
        return sizeof(T) == 1 ? element::u8 : sizeof(T) == 4 ? element::u32 : element::u64;
    if constexpr (std::is_floating_point_v<T>) return sizeof(T) == 4 ? element::real : element::wide_real;
    if constexpr (std::is_same_v<T, summary>) return element::record;
    return sizeof(T) == 2 ? element::half : sizeof(T) == 8 ? element::complex : element::wide_complex;
}

/// Some types, for which a task is compiled.
template <class... Types>
struct among {
    static std::vector<element> all() { return {element_of<Types>()...}; }

    /// What `f` makes of a `T{}` of that type.
    template <class F>
    static auto pick(element type, const F& f) {
        std::common_type_t<decltype(f(Types{}))...> result{};
        static_cast<void>(((type == element_of<Types>() && (result = f(Types{}), true)) || ...));
        return result;
    }
};
using numbers = among<byte, word, float, double>;
using summed = among<byte, word, float, double, summary>;
using moved = among<byte, word, long_word, summary>;
using totalled = among<word, float, double>;
using sorted = among<byte, word, long_word, float, double, summary>;
using searched = among<word, long_word, float>;
using reals = among<float, double>;
using fields = among<float, double, std::complex<float>, std::complex<double>>;

/// What `sum` gives.
template <class T>
using total_t = std::conditional_t<sizeof(T) == 1, word, T>;
/// The operator of sums and scans.
template <class T>
using adder_t = std::conditional_t<std::is_same_v<T, summary>, merge_summaries, std::plus<>>;
template <class T>
total_t<T> empty_total() {
    if constexpr (std::is_same_v<T, summary>)
        return empty_summary;
    else
        return 0;
}

/// What tests and comparisons look at: a number itself, and the sum of a summary.
template <class X>
QUOTH_BENCH_ANYWHERE auto key_of(const X& x) {
    if constexpr (requires { x.sum; })
        return x.sum + 0U;
    else
        return x;
}
struct has_odd_key {
    template <class X>
    QUOTH_BENCH_ANYWHERE auto operator()(const X& x) const {
        return (key_of(x) & 1U) != 0U;
    }
};
struct same_key {
    template <class X>
    QUOTH_BENCH_ANYWHERE auto operator()(const X& a, const X& b) const {
        return key_of(a) == key_of(b);
    }
};
struct lesser_key {
    template <class X>
    QUOTH_BENCH_ANYWHERE auto operator()(const X& a, const X& b) const {
        return key_of(a) < key_of(b);
    }
};

}  // namespace bench
