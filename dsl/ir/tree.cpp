#include <quoth/ir/detail/tree.hpp>

#include <algorithm>
#include <mutex>
#include <unordered_set>

namespace quoth::detail::ir {

attribute attribute::lanes(std::initializer_list<int> indices) {
    std::uint64_t packed = 0;
    for (std::size_t i = 0; i < indices.size(); ++i)
        packed |= static_cast<std::uint64_t>(indices.begin()[i]) << (i * bits_per_lane);
    return attribute(packed);
}

std::vector<std::size_t> node::lanes() const {
    constexpr std::size_t width = ir::attribute::bits_per_lane;
    constexpr std::uint64_t one_lane = (std::uint64_t{1} << width) - 1;
    std::vector<std::size_t> indices(type->count);
    for (std::size_t i = 0; i < indices.size(); ++i) indices[i] = (attribute.word_ >> (i * width)) & one_lane;
    return indices;
}

std::int64_t memory::fixed_size() const {
    std::int64_t size = 1;
    for (const std::int64_t extent : extents) size *= extent;
    return size;
}

int tree::storage_of(int index) const {
    return memory_at(index).sizing == sizing::view ? memory_at(index).base : index;
}

std::size_t tree::alignment_of(int index) const {
    const memory& m = memory_at(index);
    std::size_t align = m.element->align;
    for (const memory& view : memories)
        if (view.base == index || (view.sizing == sizing::view && view.of_function && view.space == m.space))
            align = std::max(align, view.element->align);
    return align;
}

id tree::root_of(id place) const {
    while ((*this)[place].kind == op::member || (*this)[place].kind == op::subscript)
        place = (*this)[place].operands[0];
    return place;
}

space tree::space_of(id place) const {
    const node& root = (*this)[root_of(place)];
    if (root.kind == op::element) return memory_at(root.memory).space;
    return root.kind == op::reference ? root.as<space>() : space::private_;
}

id tree::counter_of(const node& loop) const {
    return *std::ranges::find(loop.blocks[0].nodes, op::counter, [&](id each) { return (*this)[each].kind; });
}

std::size_t tree::required_items() const {
    std::size_t items = 1;
    for (std::size_t d = 0; d < static_cast<std::size_t>(rank); ++d) items *= required_group.at(d);
    return items;
}

std::string default_name(std::size_t position) {
    constexpr std::string_view letters = "abcdefgh";  // `i` is the item's id.
    return position < letters.size() ? std::string(1, letters[position]) : "arg" + std::to_string(position + 1);
}

const char* permanent(const std::string& text) {
    static auto* const lock = new std::mutex;
    static auto* const known = new std::unordered_set<std::string>;
    const std::lock_guard guard(*lock);
    return known->insert(text).first->c_str();
}

}  // namespace quoth::detail::ir
