// A block runs forwards and then backwards, with all its values still in scope. A branch or a loop in it runs again on
// the way back, on copies of the variables as they were before it, so nothing is ever undone.
#pragma once

#include "dsl/derivative/repeater.hpp"

namespace quoth::detail::derivative {

class reverse_pass : public repeater {
public:
    using repeater::repeater;

    /// `seed` comes between the two ways, and gives the results their adjoints with `add_to`.
    void run(const ir::block& body, callback<void()> seed);

    void add_to(id value, const changes& more);
    /// The adjoint of a value, which then has none.
    changes take(id value);

    /// Arrays in global memory of which other items may reach the same elements.
    std::set<int> contended;

private:
    /// What a block has added to a cell's adjoint. That of an outer block also has a variable, its home.
    struct share {
        change sum;
        bool replaces = false;  ///< What is at home no longer counts.
    };
    /// What a branch or a loop needs in order to run again.
    struct snapshot {
        footprint reach;
        std::map<storage, int> earlier{};  ///< A value for a variable, and a copy for an array.
        id rounds = ir::none;              ///< Of a `while_`.
    };

    void there_and_back(const ir::block& body, callback<void()> seed);
    std::map<id, snapshot> go_forwards(const ir::block& body);
    [[nodiscard]] bool has_active(const footprint& reach);

    void add_to(cell first, const changes& more);
    change total_of(cell each);
    void send_home(cell each);

    void reverse_value(id node);
    void reverse_load(id node);
    void reverse_store(id node);
    change take_stored(const route& to, std::size_t leaf, bool stays);

    void reverse_control(id node, const snapshot& before);
    std::map<cell, ir::type_ref> outer_cells(const footprint& reach);
    std::vector<cell> settle_accumulators(const footprint& reach);
    void reverse_inner(const ir::block& body);
    /// What it writes outside itself, and reaches in other ways than by adding to it.
    std::set<storage> overwritten_by(const footprint& reach);
    void reverse_loop(id node, const snapshot& before);

    std::map<id, id> accumulations_, repeated_loads_;
    std::set<id> accumulated_loads_;
    std::map<cell, share> shares_;
    std::map<cell, id> homes_;
    /// Of the variables that the present branch or loop only adds to, which leaves them as they are.
    std::map<cell, change> settled_;
};

}  // namespace quoth::detail::derivative
