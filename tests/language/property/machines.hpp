#pragma once

#include "program.hpp"

#include <map>
#include <memory>

namespace property {

/// Thrown instead of doing what C++ leaves undefined.
struct not_defined {};

/// What one run reads and writes.
struct memory {
    std::array<std::array<int, elements>, 2> numbers;
    std::array<std::array<record, elements>, 2> records;
};

/// Runs a program with C++'s own operators and statements. It knows nothing of Quoth.
class native_machine {
public:
    /// If `aliased`, the second array of each type is the first.
    native_machine(memory& data, bool aliased) : data_(data), aliased_(aliased) {}

    enum class flow { onward, broken, continued, returned };
    flow run(const node& statement);

    template <class T>
    T value(const node& expression) {
        return std::get<T>(evaluate(expression));
    }
    template <class T>
    T& place(const node& at) {
        return *static_cast<T*>(address(at));
    }

private:
    scalar evaluate(const node& expression);
    void* address(const node& at);
    flow run_branch(const node& statement);

    memory& data_;
    bool aliased_;
    std::map<std::size_t, record> locals_;  ///< A scalar lives in the member of its type.
};

/// Writes a program with Quoth's public operators and statements, in the kernel that is being quoted.
class tracing_machine {
public:
    /// The run's elements start at `first`.
    tracing_machine(std::array<array<int>, 2> numbers, std::array<array<record>, 2> records, const val<int>& first)
        : numbers_(numbers), records_(records), first_(first) {}

    void run(const node& statement);

    template <class T>
    val<T> value(const node& expression) {
        return std::any_cast<val<T>>(evaluate(expression));
    }
    template <class T>
    var<T>& place(const node& at) {
        return *static_cast<var<T>*>(address(at));
    }
    val<record> read_record(const node& at);

private:
    std::any evaluate(const node& expression);
    void* address(const node& at);
    template <class T>
    val<T> read(const node& at);
    template <class T>
    void declare(const node& statement, const val<T>& first_value);
    template <class T>
    void* keep(var<T>* named);
    val<int> index(const node& element) { return first_ + (value<int>(element.children[0]) & (elements - 1)); }
    void run_arms(if_chain chain, const node& statement, std::size_t arm);

    std::array<array<int>, 2> numbers_;
    std::array<array<record>, 2> records_;
    val<int> first_;
    std::map<std::size_t, void*> variables_;
    std::map<std::size_t, std::any> snapshots_;
    std::vector<std::shared_ptr<void>> kept_;
};

/// The operation that is `native` on one machine and `traced` on the other, which must agree on the result's type.
template <class... Operands, class Native, class Traced>
operation operation_of(operation::form is, Native, Traced) {
    using result = std::invoke_result_t<Native, native_machine&, const node*>;
    static_assert(std::is_same_v<value_t<std::invoke_result_t<Traced, tracing_machine&, const node*>>, result>);
    return {is,
            id_of<result>,
            {id_of<Operands>...},
            [](native_machine& m, const node& n) { return scalar(Native{}(m, n.children.data())); },
            [](tracing_machine& m, const node& n) { return std::any(val<result>(Traced{}(m, n.children.data()))); }};
}

}  // namespace property
