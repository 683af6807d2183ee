#pragma once

#include "dsl/derivative/repeater.hpp"

namespace quoth::detail::derivative {

/// Adds a copy of code in plain form, with each active value's tangent beside it.
class forward_pass : public repeater {
public:
    using repeater::repeat, repeater::repeater;

    /// Comes first, for the variables and arrays that `body` captures.
    void declare_captured(const ir::block& body);
    void repeat(id node) override;

    /// Of the cells of values.
    std::unordered_map<cell, change> tangents;
    changes tangents_of(id value);

private:
    void declare_variable(id variable, const changes& first);
    /// `none` if that leaf of the variable or element is not active.
    id tangent_place(id root, std::size_t leaf);
    changes through(id node);
    void store(id place, const changes& given);

    std::unordered_map<cell, id> variables_;
};

}  // namespace quoth::detail::derivative
