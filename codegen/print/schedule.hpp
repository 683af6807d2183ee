#pragma once

#include <quoth/ir/detail/tree.hpp>

namespace quoth::detail::codegen {

/// Decides which values of a pruned tree are printed where they are used, and which get a name. Pruning has put each
/// value next to its first use, so a value goes in place if it has one use and no statement stands between.
class schedule {
public:
    explicit schedule(const ir::tree& kernel);

    [[nodiscard]] bool in_place(ir::id each) const { return plans_[each].in_place; }
    [[nodiscard]] bool is_used(ir::id each) const { return plans_[each].uses > 0; }
    /// Whether `body` needs no statements, so that its result can stand in an expression.
    [[nodiscard]] bool is_expression(const ir::block& body) const;
    /// For a store that can be printed as `x op= y`, the node of `op`; otherwise `none`.
    [[nodiscard]] ir::id compound(ir::id store) const { return plans_[store].compound; }

private:
    struct plan {
        int direct_uses = 0;
        int uses = 0;  ///< How often it would be printed.
        int epoch = 0;
        int block = 0;
        bool leaves_epoch = false;
        bool leaves_block = false;
        bool absorbed = false;  ///< The load in a compound assignment.
        bool addressed = false;
        bool in_place = true;
        int size = 1;
        ir::id compound = ir::none;
    };

    void number(const ir::block& body, int part_of);
    void find_compound(ir::id store);
    void count(const ir::block& body);
    void use(ir::id used, int epoch, int block);
    void decide(const ir::block& body);
    [[nodiscard]] bool is_transparent(ir::id each) const;
    [[nodiscard]] bool converts_name(const ir::node& n) const;
    [[nodiscard]] bool can_move(ir::id each) const;
    [[nodiscard]] bool feeds_next_statement(const ir::block& body, std::size_t position) const;

    const ir::tree& tree_;
    ir::node_map<plan> plans_;
    int epoch_ = 0;
    int blocks_ = 0;
    std::vector<std::pair<int, int>> ends_;  ///< Each block's last epoch and its number, in the order of `count`.
    std::size_t next_end_ = 0;
};

}  // namespace quoth::detail::codegen
