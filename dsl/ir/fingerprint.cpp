#include <quoth/ir/detail/fingerprint.hpp>

#include <algorithm>
#include <unordered_map>

namespace quoth::detail::ir {
namespace {

class serialiser {
public:
    serialiser(const tree& within, int first_own_memory) : tree_(within), first_own_memory_(first_own_memory) {}

    std::string bytes;

    void write(const function& f) {
        put_text(f.name);
        put_text(f.imported);
        put(f.result, f.parameters.size());
        write(f.body);
    }

private:
    template <class... Plain>
    void put(const Plain&... values) {
        (bytes.append(reinterpret_cast<const char*>(&values), sizeof(Plain)), ...);  // NOLINT(*-sizeof-expression)
    }

    void put_text(const std::string& text) {
        put(text.size());
        bytes += text;
    }

    void write(const block& body) {
        put(body.nodes.size());
        for (const id each : body.nodes) write(each);
        put(body.result == none ? none : numbers_.at(body.result));
    }

    void write(id index) {
        const node& n = tree_[index];
        numbers_.emplace(index, static_cast<id>(numbers_.size()));
        put(n.kind, n.detail, n.type, n.name, n.operands.size(), n.blocks.size());
        if (n.kind == op::print || n.kind == op::check)
            put_text(tree_.texts[n.text()]);
        else
            put(n.attribute);
        if (n.memory != none) write_memory(n.memory);
        for (const id operand : n.operands) put(numbers_.at(operand));
        for (const block& inner : n.blocks) write(inner);
    }

    void write_memory(int index) {
        const memory& m = tree_.memory_at(index);
        const bool own = index >= first_own_memory_ || m.sizing == sizing::per_subgroup;
        const auto seen = std::ranges::find(memories_, index);
        put(own, own ? seen - memories_.begin() : index);
        if (!own || seen != memories_.end()) return;
        memories_.push_back(index);
        put(m.element, m.rank, m.space, m.sizing, m.read_only);
        for (const std::int64_t extent : m.extents) put(extent);
        bytes.append(reinterpret_cast<const char*>(m.contents.data()), m.contents.size());
        if (m.base != none) write_memory(m.base);
    }

    const tree& tree_;
    int first_own_memory_;
    std::unordered_map<id, id> numbers_;
    std::vector<int> memories_;
};

}  // namespace

std::string fingerprint(const tree& within, const function& of, int first_own_memory) {
    serialiser out(within, first_own_memory);
    out.write(of);
    return std::move(out.bytes);
}

std::string fingerprint(const tree& of) {
    serialiser out(of, 0);
    for (const function& each : of.functions) out.write(each);
    out.write(of.kernel);
    return std::move(out.bytes);
}

}  // namespace quoth::detail::ir
