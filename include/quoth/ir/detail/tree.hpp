#pragma once

#include <quoth/ir/detail/attribute.hpp>
#include <quoth/ir/detail/builtin.hpp>
#include <quoth/ir/detail/op.hpp>
#include <quoth/ir/detail/type.hpp>
#include <quoth/ir/error.hpp>

#include <array>
#include <string>
#include <vector>

namespace quoth::detail::ir {

/// Nodes in the order that they run. A node may use earlier nodes of its own block and of those around it.
struct block {
    std::vector<id> nodes;
    id result = none;
};

struct node {
    op kind = op::constant;
    std::uint8_t detail = 0;  ///< An enumerator that narrows `kind` down: see `as`.
    bool place = false;       ///< It names storage of `type`, not a value.
    bool effect = false;      ///< It is a statement: it runs exactly where it stands.
    int memory = none;
    type_ref type = nullptr;  ///< Null if it gives nothing.
    ir::attribute attribute{};
    const char* name = nullptr;  ///< Lives as long as the process: see `permanent`.
    location where{};
    std::vector<id> operands{};
    std::vector<block> blocks{};

    template <class Enum>
    [[nodiscard]] Enum as() const {
        return static_cast<Enum>(detail);
    }
    template <class Enum>
    [[nodiscard]] bool is(op wanted, Enum which) const {
        return kind == wanted && as<Enum>() == which;
    }

    // Each is only for the operations that have this `attribute`.
    [[nodiscard]] std::uint64_t bits() const { return attribute.word_; }
    [[nodiscard]] std::int64_t signed_value() const { return static_cast<std::int64_t>(bits()); }
    [[nodiscard]] std::size_t dimension() const { return attribute.word_; }
    [[nodiscard]] std::size_t part() const { return attribute.word_; }
    [[nodiscard]] std::vector<std::size_t> lanes() const;
    [[nodiscard]] std::size_t callee() const { return attribute.word_; }
    [[nodiscard]] std::size_t text() const { return attribute.word_; }
    [[nodiscard]] std::uint64_t unrolling() const { return attribute.word_; }
    [[nodiscard]] std::memory_order order() const { return static_cast<std::memory_order>(attribute.word_); }
    [[nodiscard]] bool uninitialised() const { return attribute.word_ != 0; }
};

template <class Enum>
constexpr std::uint8_t detail_of(Enum which) {
    return static_cast<std::uint8_t>(which);
}

enum class sizing : std::uint8_t {
    passed,        ///< A parameter, whose caller knows its shape.
    fixed,         ///< By `extents`.
    per_subgroup,  ///< One element for each subgroup of the group.
    view,          ///< The bytes of `base`.
};

/// An array: a parameter, a declaration, or another array's bytes seen as a different type.
struct memory {
    std::string name;
    type_ref element = nullptr;
    int rank = 1;
    ir::space space = space::global;
    ir::sizing sizing = sizing::passed;
    bool read_only = false;
    bool discards = false;     ///< An `out_array`.
    bool of_function = false;  ///< A device function's parameter or private array. All others are the kernel's.
    int base = none;
    std::vector<std::int64_t> extents{};
    std::vector<std::byte> contents{};  ///< Of a constant array, with zeros for padding.

    [[nodiscard]] std::int64_t fixed_size() const;
};

struct parameter {
    std::string name;
    id node = none;          ///< A `parameter`, `reference` or `array` leaf.
    std::string position{};  ///< Of a kernel's, among the lambda's parameters: "2", or "1, member 3" in a bundle.
};

struct function {
    std::string name;
    std::vector<parameter> parameters{};
    block body{};
    type_ref result = nullptr;
    bool effect = false;     ///< A call changes something that the caller can see, or waits for other items.
    std::string imported{};  ///< Its OpenCL C, if it has that instead of a body.
};

/// Nodes that never move, in runs long enough for a pass to stream through. A `std::deque`'s hold only five.
class node_store {
public:
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] const node& operator[](std::size_t i) const { return runs_[i / run_length][i % run_length]; }
    [[nodiscard]] node& operator[](std::size_t i) { return runs_[i / run_length][i % run_length]; }

    void push_back(node added) {
        if (size_ / run_length == runs_.size()) runs_.emplace_back().reserve(run_length);
        runs_[size_++ / run_length].push_back(std::move(added));
    }
    void truncate(std::size_t kept) {
        while (size_ > kept) runs_[--size_ / run_length].pop_back();
    }

private:
    static constexpr std::size_t run_length = 256;
    std::vector<std::vector<node>> runs_;
    std::size_t size_ = 0;
};

/// One kernel, with all that it uses. A function comes before its callers.
struct tree {
    node_store nodes;
    std::vector<memory> memories;
    std::vector<function> functions;
    std::vector<std::string> texts;
    function kernel;
    int rank = 1;
    std::array<std::size_t, 3> required_group{};  ///< Row-major; zeros if the launch chooses.
    location where;

    [[nodiscard]] const node& operator[](id index) const { return nodes[static_cast<std::size_t>(index)]; }
    [[nodiscard]] node& operator[](id index) { return nodes[static_cast<std::size_t>(index)]; }
    [[nodiscard]] const memory& memory_at(int index) const { return memories[static_cast<std::size_t>(index)]; }

    /// The array whose bytes `index` names: itself, unless it is a view.
    [[nodiscard]] int storage_of(int index) const;
    /// What a declared array needs for its elements, and for any view that may be taken of it.
    [[nodiscard]] std::size_t alignment_of(int index) const;
    /// The `variable`, `reference` or `element` of which `place` is a part.
    [[nodiscard]] id root_of(id place) const;
    [[nodiscard]] space space_of(id place) const;
    [[nodiscard]] id counter_of(const node& loop) const;
    /// The items in the required group, or 0.
    [[nodiscard]] std::size_t required_items() const;
    /// Whether the node, its blocks aside, must be reached by all items of a group or subgroup together.
    [[nodiscard]] static bool is_collective(const node& n) { return n.kind == op::barrier || n.kind == op::subgroup; }

    /// Calls `visit(id)` for each node of `body` in order, and for those nested in it right after it.
    template <class Visit>
    void walk(const block& body, const Visit& visit) const {
        for (const id each : body.nodes) {
            visit(each);
            for (const block& inner : (*this)[each].blocks) walk(inner, visit);
        }
    }
};

/// One value for each node of a tree.
template <class T>
class node_map {
public:
    explicit node_map(const tree& of, const T& initial = T{}) : values_(of.nodes.size(), slot{initial}) {}
    T& operator[](id index) { return values_[static_cast<std::size_t>(index)].value; }
    const T& operator[](id index) const { return values_[static_cast<std::size_t>(index)].value; }

private:
    struct slot {  // Keeps `std::vector<bool>` away.
        T value;
    };
    std::vector<slot> values_;
};

/// "a", "b", "c", ... for a parameter that the user has not named.
std::string default_name(std::size_t position);

/// A copy of `text` that is never freed. For names drawn from a small set.
const char* permanent(const std::string& text);

}  // namespace quoth::detail::ir
