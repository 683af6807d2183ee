#pragma once

#include <quoth/ir/builder.hpp>

namespace quoth::detail::codegen {

/// The base of passes that make a new tree from an old one. By itself it copies, and in doing so folds constants and
/// drops the arms that a constant condition rules out.
class rewriter {
public:
    explicit rewriter(const ir::tree& original);
    rewriter(const rewriter&) = delete;
    rewriter& operator=(const rewriter&) = delete;
    virtual ~rewriter() = default;

    const ir::tree& from;
    ir::builder out;

    /// The new node for an old one that has been rewritten.
    [[nodiscard]] ir::id mapped(ir::id old) const { return old == ir::none ? ir::none : mapping_[old]; }
    /// `old` with its operands mapped and no blocks.
    [[nodiscard]] ir::node translated(ir::id old) const;
    /// Rewrites the nodes of `body` into the open block, and returns the new result.
    ir::id splice(const ir::block& body);
    ir::block rewrite_block(const ir::block& body);

    /// Rewrites every function, and gives up the new tree.
    ir::tree rewrite_all();

protected:
    /// Whether the pass has come to the kernel's own body.
    bool in_kernel = false;

    /// Adds what stands for `old`, and returns the node that has its value.
    virtual ir::id rewrite(ir::id old) { return copy(old); }
    ir::id copy(ir::id old);
    /// `old` with the given body, which is a rewriting of its own.
    [[nodiscard]] ir::function with_body(const ir::function& old, ir::block body) const;

private:
    void copy_branch(const ir::node& old);
    ir::id append(const ir::block& body);

    ir::node_map<ir::id> mapping_;
};

}  // namespace quoth::detail::codegen
