#pragma once

#include <quoth/ir/detail/builder.hpp>

namespace quoth::detail::ir {

/// The base of passes that make a new tree from an old one. By itself it copies, and in doing so folds constants and
/// drops the arms that a constant condition rules out.
class rewriter {
public:
    explicit rewriter(const tree& original);
    rewriter(const rewriter&) = delete;
    rewriter& operator=(const rewriter&) = delete;
    virtual ~rewriter() = default;

    const tree& from;
    builder out;

    /// The new node for an old one that has been rewritten.
    [[nodiscard]] id mapped(id old) const { return old == none ? none : mapping_[old]; }
    /// `old` with its operands mapped and no blocks.
    [[nodiscard]] node translated(id old) const;
    /// Rewrites the nodes of `body` into the open block, and returns the new result.
    id splice(const block& body);
    block rewrite_block(const block& body);

    /// Rewrites every function, and gives up the new tree.
    tree rewrite_all();

protected:
    /// Whether the pass has come to the kernel's own body.
    bool in_kernel = false;

    /// Adds what stands for `old`, and returns the node that has its value.
    virtual id rewrite(id old) { return copy(old); }
    id copy(id old);
    /// Has `made` stand for `old` from here on.
    void remap(id old, id made) { mapping_[old] = made; }
    /// `old` with the given body, which is a rewriting of its own.
    [[nodiscard]] function with_body(const function& old, block body) const;

private:
    void copy_branch(const node& old);
    id append(const block& body);

    node_map<id> mapping_;
};

}  // namespace quoth::detail::ir
