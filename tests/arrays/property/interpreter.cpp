// Runs the array programs that generator.py writes, one statement a line, and prints what they show.
//
// Ranks and types are known only at run time here. The library does not look at an expression's static rank, so the
// typed functions are called on expressions that all claim rank 1.
#include "runtime/arrays/graph/node.hpp"

#include <quoth/algorithm.hpp>
#include <quoth/arrays.hpp>

#include <iomanip>
#include <iostream>
#include <map>
#include <sstream>

using namespace quoth;
using namespace quoth::detail;

namespace {

template <class Use>
auto with_type(ir::type_ref type, const Use& use) {
    if (type == type_of<bool>()) return use(bool{});
    if (type == type_of<std::uint8_t>()) return use(std::uint8_t{});
    if (type == type_of<int>()) return use(int{});
    if (type == type_of<std::int64_t>()) return use(std::int64_t{});
    if (type == type_of<std::uint64_t>()) return use(std::uint64_t{});
    if (type == type_of<half>()) return use(half{});
    return type == type_of<float>() ? use(float{}) : use(double{});
}

const std::map<std::string, ir::type_ref> types{
    {"bool", type_of<bool>()},          {"uint8", type_of<std::uint8_t>()},   {"int32", type_of<int>()},
    {"int64", type_of<std::int64_t>()}, {"uint64", type_of<std::uint64_t>()}, {"float16", type_of<half>()},
    {"float32", type_of<float>()},      {"float64", type_of<double>()}};

const std::map<std::string, ir::op> operations{{"+", ir::op::add},    {"-", ir::op::subtract},  {"*", ir::op::multiply},
                                               {"/", ir::op::divide}, {"%", ir::op::remainder}, {"^", ir::op::bit_xor},
                                               {"<", ir::op::less},   {"==", ir::op::equal}};

template <ir::op Op>
ir::type_ref result_type(ir::type_ref left, ir::type_ref right) {
    return with_type(
        left, [&]<class A>(A) { return with_type(right, []<class B>(B) { return type_of<binary_t<Op, A, B>>(); }); });
}

template <class T>
any_expression call_named(const std::string& name, expression<T> x, arrays::reduced_axes axes) {
#define REDUCTION(what) \
    if (name == #what) return reduced<arrays::reduction::what, 1>(std::move(x), axes, {}).erased_graph();
    REDUCTION(sum)
    REDUCTION(prod)
    REDUCTION(amin)
    REDUCTION(amax)
    REDUCTION(argmin)
    REDUCTION(argmax)
    REDUCTION(mean)
    REDUCTION(variance)
    REDUCTION(stddev)
    REDUCTION(any)
    REDUCTION(all)
#undef REDUCTION
    if (name == "cumsum") return cumsum(std::move(x), *axes.axis).erased_graph();
    if (name == "abs") return abs(std::move(x)).erased_graph();
    if (name == "negate") return (-x).erased_graph();
    return elementwise([](auto v) { return cond(v > 2, v - 2, v + v); }, std::move(x)).erased_graph();
}

class interpreter {
public:
    void run(const std::string& line) {
        words_ = std::istringstream(line);
        const std::string verb = word();
        if (verb == "begin") return begin();
        if (verb == "show") return show(operand());
        if (verb == "assign") return assign();
        if (verb == "overwrite") return overwrite();
        if (verb == "release") return arrays::reach_of(view()).release({});
        if (verb == "drop") return static_cast<void>(values_.erase(word()));
        if (verb == "together") return together();
        const std::string name = word();
        values_[name] = make(verb);
    }

private:
    using value = std::variant<arrays::any_strided, any_expression>;

    std::string word() {
        std::string next;
        words_ >> next;
        return next;
    }
    std::int64_t number() { return std::stoll(word()); }
    std::optional<std::int64_t> number_or_none() {
        const std::string next = word();
        return next == "None" ? std::nullopt : std::optional(std::stoll(next));
    }
    arrays::dims numbers() {
        arrays::dims all;
        for (std::int64_t count = number(); count > 0; --count) all.push_back(number());
        return all;
    }

    /// `~name` gives the value away, as a temporary does.
    value named() {
        const std::string name = word();
        if (name[0] != '~') return values_.at(name);
        return std::move(values_.extract(name.substr(1)).mapped());
    }
    arrays::any_strided view() { return std::get<0>(named()); }
    any_expression operand() {
        value x = named();
        return x.index() == 0 ? arrays::graph_of(std::get<0>(x), {}) : std::move(std::get<1>(x));
    }

    void begin() {
        values_.clear();
        const std::string shape = word();
        provider_state& state = *p_.state();
        state.planned_for = shape == "own" ? state.device.can : capabilities{.runs_items_in_turn = shape == "cpu"};
        state.large_work = std::stod(word());
    }

    void show(const any_expression& x) {
        std::cout << x->type->name << ' ' << x->shape.size();
        for (const std::int64_t each : x->shape) std::cout << ' ' << each;
        with_type(x->type, [&]<class T>(T) {
            for (const T each : expression<T>(x).to_host()) std::cout << ' ' << std::setprecision(17) << +each;
        });
        std::cout << '\n';
    }

    void assign() {
        const arrays::any_strided target = view();
        arrays::assign(target, arrays::convert(operand(), target.type, {}), {});
    }

    /// The ways to write memory that are not assignments.
    void overwrite() {
        const arrays::any_strided target = view();
        const std::string how = word();
        if (how == "copy") {
            const any_view in = arrays::view_of(operand(), {});
            algorithms::copy("copy", in, {arrays::passed(target, {}), target.type}, {});
        } else if (how == "fill") {
            any_region::of(arrays::passed(target, {})).fill(nullptr, nullptr, {});
        } else {
            static const auto increment = p_.compile(quote([](_1D r, array<int> a) { a[r] += 1; }));
            increment.kernel(auto_range, strided<int>(target));
        }
    }

    void together() {
        any_expression both[] = {operand(), operand()};
        any_buffer results[2];
        arrays::evaluate(both, results, {});
        for (std::size_t i = 0; i < 2; ++i)
            show(both[i]->shape.empty() ? both[i]
                                        : arrays::graph_of(arrays::layout_of({results[i], both[i]->type}, {}), {}));
    }

    value upload() {
        const ir::type_ref type = types.at(word());
        const arrays::dims shape = numbers();
        return with_type(type, [&]<class T>(T) {
            std::vector<std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>> host;
            while (std::ssize(host) < shape.product()) host.emplace_back(static_cast<T>(std::stod(word())));
            return arrays::dense_layout(p_.upload(host).erased().memory, type, shape);
        });
    }

    value select() {
        value from = named();
        std::vector<arrays::subscript> all;
        for (std::string kind = word(); !kind.empty(); kind = word())
            all.push_back(kind == "at"    ? erase_subscript(number())
                          : kind == "new" ? erase_subscript(new_axis)
                                          : erase_subscript(cut{number_or_none(), number_or_none(), number()}));
        return std::visit([&](auto& x) { return value(arrays::select(std::move(x), all, {})); }, from);
    }

    value make(const std::string& verb) {
        if (verb == "upload") return upload();
        if (verb == "select") return select();
        if (verb == "number")
            return with_type(types.at(word()),
                             [&]<class T>(T) { return arrays::graph_of(erase_value(static_cast<T>(number()))); });
        if (verb == "transposed") {
            value from = named();
            const arrays::dims listed = numbers();
            const std::vector<int> axes(listed.begin(), listed.end());
            return std::visit([&](auto& x) { return value(arrays::transpose(std::move(x), axes, {})); }, from);
        }
        if (verb == "eval") {
            any_expression x = operand();
            any_buffer result;
            arrays::evaluate({&x, 1}, {&result, 1}, {});
            return arrays::layout_of({result, x->type}, {});
        }
        return compute(verb, operand());
    }

    any_expression compute(const std::string& verb, any_expression x) {
        if (verb == "hold") return x;
        if (verb == "cast") return arrays::convert(std::move(x), types.at(word()), {});
        if (verb == "reshaped") return arrays::reshape(std::move(x), numbers(), {});
        if (verb == "shifted") {
            const arrays::dims how = numbers();
            return arrays::shift(std::move(x), how[0], how[1], static_cast<edge>(how[2]), {});
        }
        if (verb == "call") {
            const std::string name = word();
            const arrays::reduced_axes axes{number_or_none(), number() != 0};
            return with_type(x->type, [&]<class T>(T) { return call_named(name, expression<T>(std::move(x)), axes); });
        }
        any_expression both[] = {std::move(x), operand()};
        if (verb == "take") return arrays::take(std::move(both[0]), std::move(both[1]), number(), {});
        if (verb == "concatenate") return arrays::concatenate(number(), both, {});
        if (verb == "cond") {
            any_expression all[] = {arrays::convert(operand(), type_of<bool>(), {}), std::move(both[0]),
                                    std::move(both[1])};
            return arrays::choose(all, {});
        }
        const ir::type_ref type = result_type<ir::op::add>(both[0]->type, both[1]->type);
        if (verb == "matmul")
            return arrays::product(arrays::convert(std::move(both[0]), type, {}),
                                   arrays::convert(std::move(both[1]), type, {}), {});
        const ir::op kind = operations.at(verb);
        return arrays::apply(kind, ir::is_comparison(kind) ? type_of<bool>() : type, both, {});
    }

    provider p_;
    std::map<std::string, value> values_;
    std::istringstream words_;
};

}  // namespace

int main() {
    if (!quoth::default_provider().device().has_double) return QUOTH_SKIPPED_STATUS;
    interpreter machine;
    for (std::string line; std::getline(std::cin, line);) {
        try {
            line == "end" ? static_cast<void>(std::cout << "end" << std::endl) : machine.run(line);
        } catch (const std::exception& e) {
            std::cout << "error in " << line.substr(0, 80) << ": " << e.what() << '\n';
        }
    }
}
