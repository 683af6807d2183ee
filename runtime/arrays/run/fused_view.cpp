// An expression as the input of an algorithm.
#include "runtime/arrays/run/fused_view.hpp"

#include "runtime/algorithm/input/view_source.hpp"
#include "runtime/arrays/kernel/scope.hpp"
#include "runtime/arrays/plan/cuts.hpp"
#include "runtime/arrays/run/arguments.hpp"

namespace quoth::detail::arrays {
namespace {

/// An algorithm's kernel holds many copies of its input's code, and has arguments of its own.
constexpr int heaviest_fused_input = 40;

struct element_plan {
    program code;
    std::string key = code.key() + code.functions_key();
};

std::shared_ptr<const element_plan> element_plan_for(provider_state& owner, const snapshot& graph, bool by_dimension) {
    std::string key = by_dimension ? "by dimension " : "flat ";
    graph.append_key(key);
    if (auto known = owner.array_plans.find(key)) return std::static_pointer_cast<const element_plan>(known);
    auto made = std::make_shared<element_plan>(element_plan{plan_element(graph, by_dimension)});
    owner.array_plans.insert(std::move(key), made);
    return made;
}

/// The graph as it is for one launch, which it keeps so by its lock.
struct frozen_graph {
    frozen_graph(const any_expression& value, const shape& walk)
        : guard(value->owner->graph_lock),
          graph({&value, 1}, nullptr),
          by_dimension(walk.rank <= spread && dims_of(walk) == value->shape),
          plan(element_plan_for(*value->owner, graph, by_dimension)),
          code(plan->code),
          arguments(code, graph, {}, 0) {}

    graph_guard guard;
    snapshot graph;
    bool by_dimension;
    std::shared_ptr<const element_plan> plan;
    const program& code;
    program_arguments arguments;
};

/// Its memory, if that is dense as it is, or else once it is `turned`.
std::optional<typed_buffer> as_buffer(const node& of, bool turned) {
    const std::size_t rank = of.shape.size();
    if (of.memory() == nullptr || (turned && rank < 2)) return std::nullopt;
    any_strided layout = *of.memory();
    if (turned) {
        if (is_dense(layout)) return std::nullopt;
        std::swap(layout.shape[rank - 2], layout.shape[rank - 1]);
        std::swap(layout.strides[rank - 2], layout.strides[rank - 1]);
    }
    if (!is_dense(layout)) return std::nullopt;
    return typed_buffer{reach_of(layout), of.type}.flat();
}

class expression_source final : public view_source {
public:
    explicit expression_source(const any_expression& of)
        : view_source(of->type, of->shape.empty() ? detail::shape{} : buffer_shape(of->shape)), value(of) {}

    void bind(algorithms::kernel_call& to, const detail::shape& walk) const override {
        const auto frozen = std::make_shared<const frozen_graph>(value, walk);
        to.add_constant(algorithms::source_kind::expression);
        to.add_constant(frozen->by_dimension);
        to.origin += frozen->plan->key;
        for (std::size_t i = 0; i < frozen->code.inputs.size(); ++i) {
            to.types.push_back(frozen->code.inputs[i].type);
            to.values.push_back(frozen->arguments.all()[i]);
            to.uses.push_back(algorithms::access::read_as_it_was);
        }
        to.notes.push_back(frozen);
    }

    algorithms::element_source receive(algorithms::symbolic_arguments& from, const detail::shape&) const override {
        const auto& frozen = from.take_note<frozen_graph>();
        std::vector<ref> arguments(frozen.code.inputs.size());
        for (ref& each : arguments) each = from.take();
        return [&frozen, arguments](const algorithms::element_index& index) {
            std::vector<scope> scopes{scope(frozen.code, arguments.data())};
            for (const algorithms::position& each : frozen.by_dimension ? index.along : std::vector{index.flat})
                scopes.push_back(scopes.back().at(static_cast<int>(scopes.size()) - 1, each));
            return read_whole(scopes.back().value(frozen.code.row_stores[0].value));
        };
    }

    std::shared_ptr<provider_state> owner(location) const override { return value->owner; }

    std::optional<typed_buffer> stored() const override {
        const graph_guard guard(value->owner->graph_lock);
        return as_buffer(*value, false);
    }
    std::optional<typed_buffer> stored_transposed() const override {
        const graph_guard guard(value->owner->graph_lock);
        const any_expression* turned = transposed_input(*value);
        return turned != nullptr ? as_buffer(**turned, false) : as_buffer(*value, true);
    }

    const any_expression value;
};

}  // namespace

const any_expression* transposed_input(const node& of) {
    const selection* view = std::get_if<selection>(&of.is);
    const std::size_t rank = of.shape.size();
    if (view == nullptr || rank < 2 || of.inputs[0]->shape.size() != rank) return nullptr;
    for (std::size_t d = 0; d < rank; ++d) {
        const std::size_t source = d + 2 < rank ? d : 2 * rank - 3 - d;
        if (std::cmp_not_equal(view->from[d], source) || view->step[d] != 1 ||
            of.inputs[0]->shape[d] != of.shape[source])
            return nullptr;
    }
    return of.inputs.data();
}

any_view fused_view(runner& work, const any_expression& value) {
    if (value->memory() != nullptr) return any_view(std::make_shared<expression_source>(value));
    const snapshot graph({&value, 1}, nullptr);
    const auto is_apart = [&](int index) {
        const payload& is = graph[index].get().is;
        return std::holds_alternative<reducing>(is) || std::holds_alternative<delegated>(is);
    };
    std::vector<any_expression> first;
    for (const int each : outermost(graph, is_apart)) first.push_back(*graph[each].handle);
    work.compute(std::move(first));
    if (weight_of(*value, heaviest_fused_input) > heaviest_fused_input) work.compute({value});
    return any_view(std::make_shared<expression_source>(value));
}

any_expression graph_behind(const any_view& view) {
    const auto* source = dynamic_cast<const expression_source*>(&view.source());
    return source != nullptr ? source->value : nullptr;
}

}  // namespace quoth::detail::arrays
