#pragma once

#include "dsl/derivative/activity.hpp"
#include "dsl/derivative/plain_form.hpp"

namespace quoth::detail::derivative {

/// Adds copies of code in plain form. Only the first has its effects on what other items, or the host, can see.
class repeater {
public:
    repeater(recorder& target, activity& found) : into(target), tree(target.built), paths(found) {}
    repeater(const repeater&) = delete;
    repeater& operator=(const repeater&) = delete;
    virtual ~repeater() = default;

    recorder& into;
    const ir::tree& tree;
    activity& paths;
    renaming names;
    bool is_first = true;
    /// Arrays whose stores are repeated all the same.
    std::set<int> rewritten;

    void repeat(const ir::block& body);
    virtual void repeat(id node);

    /// The copy of a node. That of a place is made anew, since its variable may have been replaced.
    id now(id old);
    /// The copy of `old`, with no blocks, and not added.
    ir::node translated(id old);
    /// Adds a branch or a loop like `old`, in which `fill` stands for each side or body.
    void repeat_control(id old, callback<void(const ir::block&)> fill);
    /// The same element of another array.
    id element_in(int memory, id old_element);
    /// `if_true` where the route is taken, and elsewhere `otherwise`. Either may be `none`.
    change along(const route& taken, change if_true, change otherwise);

    /// Sets `memory` to a new array of zeros for each active leaf of a private one.
    void declare_shadows(int memory);
    std::map<cell, int> shadows;

    /// What is left in `body` of something that could not be repeated.
    [[nodiscard]] std::optional<obstacle> unrepeatable_in(const ir::block& body) const;

protected:
    /// Adds what a node of no language stands for.
    virtual void expand(const ir::node&) {}

private:
    id again(id old);
    id unrepeatable(const ir::node& n, const char* what);
};

/// Adds a relaxed one, and returns the old value.
id add_atomic(ir::builder& into, ir::atomic_op what, id place, id value);

/// The private arrays that `body` reaches, and does not declare.
std::vector<int> captured_arrays(const ir::tree& within, const ir::block& body);

}  // namespace quoth::detail::derivative
