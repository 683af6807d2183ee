#include "runtime/arrays/graph/node.hpp"

#include <quoth/dsl/detail/any_values.hpp>

#include <boost/container/flat_set.hpp>

namespace quoth::detail::arrays {
namespace {

bool uses(const any_expression& user, const node& input) {
    return user && std::ranges::any_of(user->inputs, [&](const any_expression& each) { return each.get() == &input; });
}

/// A node, and a hash of the views through which it is reached.
using visited_set = boost::container::flat_set<std::pair<const node*, std::size_t>>;

void count_places(const node& at, std::size_t path, std::size_t enough, visited_set& visited) {
    if (std::holds_alternative<host_number>(at.is)) path = 0;
    if (visited.size() > enough || !visited.emplace(&at, path).second) return;
    if (!std::holds_alternative<mapping>(at.is) && !std::holds_alternative<reducing>(at.is))
        path = path * 31 + std::hash<const node*>{}(&at);
    for (const any_expression& each : at.inputs) count_places(*each, path, enough, visited);
}

}  // namespace

any_expression linked(node made) {
    if (made.inputs.empty() && made.owner) made.widest = made.size();
    for (const any_expression& each : made.inputs) {
        made.weight += each->weight;
        made.widest = std::max(made.widest, each->widest);
    }
    any_expression added = std::make_shared<node>(std::move(made));
    for (const any_expression& each : added->inputs)
        if (each->owner) append_pruned(each->users, added, [&](const auto& user) { return !uses(user.lock(), *each); });
    return added;
}

int weight_of(const node& root, int enough) {
    visited_set visited;
    count_places(root, 0, static_cast<std::size_t>(enough), visited);
    return static_cast<int>(visited.size());
}

std::vector<any_expression> users_of(const node& input) {
    std::vector<any_expression> all;
    for (const std::weak_ptr<node>& each : input.users)
        if (any_expression user = each.lock(); uses(user, input)) all.push_back(std::move(user));
    return all;
}

const char* name_of(reduction what) {
    constexpr std::array names{"sum",  "prod",     "amin",   "amax", "argmin", "argmax",
                               "mean", "variance", "stddev", "any",  "all"};
    return names.at(static_cast<std::size_t>(what));
}

ir::type_ref state_type(reduction what, ir::type_ref element, std::int64_t count) {
    if (what == reduction::argmin || what == reduction::argmax)
        return pair_type(element, count < narrow_limit ? ir::int_type() : ir::long_type());
    // A count, a mean, and the sum of the squared distances from that.
    return what == reduction::variance || what == reduction::stddev ? ir::array_type(element, 3) : element;
}

void append_identity(std::string& key, const mapping& f) {
    append_bytes(key, f.is, f.operation, static_cast<std::uint32_t>(f.member), f.object, f.call);
    if (!f.recorded) return;
    append_bytes(key, f.recorded->fingerprint().size());
    key += f.recorded->fingerprint();
}

}  // namespace quoth::detail::arrays
