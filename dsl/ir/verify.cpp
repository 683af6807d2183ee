#include <quoth/ir/detail/builder.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace quoth::detail::ir {
namespace {

class typing {
public:
    typing(const tree& within, const node& made) : tree_(within), node_(made) {}

    [[nodiscard]] bool holds() const {
        if (is_binary(node_.kind)) return binary();
        switch (node_.kind) {
            case op::constant: return node_.type->is_scalar();
            case op::element: return element();
            case op::member: return count(1) && node_.part() < std::max(at(0).type->count, at(0).type->fields.size());
            case op::subscript: return count(2) && at(0).type->element == node_.type && integer(1);
            case op::load: return count(1) && place(0, node_.type);
            case op::store: return count(2) && place(0, at(1).type) && value(1, at(0).type);
            case op::negate:
            case op::bit_not: return count(1) && value(0, node_.type) && computable(node_.type);
            case op::logical_not: return count(1) && value(0, at(0).type) && node_.type == truth_type(at(0).type);
            case op::convert:
            case op::saturate: return count(1) && value(0, at(0).type) && convertible(at(0).type, node_.type);
            case op::reinterpret: return count(1) && value(0, at(0).type) && at(0).type->size == node_.type->size;
            case op::compose: return compose();
            case op::swizzle: return count(1) && at(0).type->is_vector() && at(0).type->element == node_.type->element;
            case op::vouch:
            case op::variable:
            case op::named: return count(1) && value(0, node_.type);
            case op::mark: return !node_.operands.empty() && value(0, node_.type);
            case op::check: return count(1) && value(0, boolean_type());
            case op::choose: return choose();
            case op::branch: return branch();
            case op::count_loop: return count(3) && integer(0) && value(1, at(0).type) && integer(2);
            case op::while_loop: return node_.blocks.size() == 2 && gives(node_.blocks[0], boolean_type());
            case op::atomic: return !node_.operands.empty() && at(0).place && at(0).type->is_scalar();
            default: return true;
        }
    }

private:
    [[nodiscard]] const node& at(std::size_t i) const { return tree_[node_.operands[i]]; }
    [[nodiscard]] bool count(std::size_t wanted) const { return node_.operands.size() == wanted; }
    [[nodiscard]] bool value(std::size_t i, type_ref type) const { return !at(i).place && at(i).type == type; }
    [[nodiscard]] bool place(std::size_t i, type_ref type) const { return at(i).place && at(i).type == type; }
    [[nodiscard]] bool integer(std::size_t i) const { return !at(i).place && at(i).type->is_integer(); }
    [[nodiscard]] bool gives(const block& body, type_ref type) const {
        return body.result != none && !tree_[body.result].place && tree_[body.result].type == type;
    }

    [[nodiscard]] bool computable(type_ref type) const {
        return type->lane()->is_integer() || (type->lane()->is_floating() && !needs_integers(node_.kind));
    }

    static bool convertible(type_ref from, type_ref to) {
        if (from->is_vector()) return to->is_vector() && from->count == to->count;
        return from->is_scalar() && (to->is_scalar() || (to->is_vector() && to->element == from));
    }

    [[nodiscard]] bool binary() const {
        if (!count(2) || at(0).place || !computable(at(0).type)) return false;
        const bool right_fits = value(1, at(0).type) || (is_shift(node_.kind) && integer(1));
        return right_fits && node_.type == (is_comparison(node_.kind) ? truth_type(at(0).type) : at(0).type);
    }

    [[nodiscard]] bool element() const {
        const int rank = tree_.memory_at(node_.memory).rank;
        if (node_.as<indexing>() == indexing::range) return count(0) && rank == tree_.rank;
        for (std::size_t i = 0; i < node_.operands.size(); ++i)
            if (!integer(i)) return false;
        return count(node_.as<indexing>() == indexing::flat ? 1 : static_cast<std::size_t>(rank));
    }

    [[nodiscard]] bool compose() const {
        if (!count(node_.type->count)) return false;
        if (node_.type->is_overlay()) return value(0, node_.type->part(node_.part()));
        for (std::size_t i = 0; i < node_.operands.size(); ++i)
            if (!value(i, node_.type->part(i))) return false;
        return true;
    }

    [[nodiscard]] bool choose() const {
        return count(1) && value(0, boolean_type()) && node_.blocks.size() == 2 &&
               std::ranges::all_of(node_.blocks, [&](const block& side) { return gives(side, node_.type); });
    }

    [[nodiscard]] bool branch() const {
        for (std::size_t i = 0; i + 1 < node_.blocks.size(); i += 2)
            if (!gives(node_.blocks[i], boolean_type())) return false;
        return node_.blocks.size() >= 2;
    }

    const tree& tree_;
    const node& node_;
};

}  // namespace

void verify(const tree& within, const node& made) {
    if (typing(within, made).holds()) return;
    fail(failure::trace, fmt::format("operation {} was given operands of the wrong type", static_cast<int>(made.kind)),
         within.where, "This is a fault in Quoth. Please report it with the lambda.");
}

}  // namespace quoth::detail::ir
