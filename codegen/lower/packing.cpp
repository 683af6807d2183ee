#include "codegen/lower/packing.hpp"

namespace quoth::detail::codegen {

using ir::id;

void packed_elements::for_each_lane(id index, int lanes, const std::function<void(id)>& each) {
    std::vector<std::pair<id, id>> written;
    for (std::size_t position = 0; position < kernel_.facts.arrays.size(); ++position) {
        const array_use& use = kernel_.facts.arrays[position];
        if (!use.by_range) continue;
        const int memory = kernel_.tree[kernel_.tree.kernel.parameters[position].node].memory;
        ir::memory view = kernel_.tree.memory_at(memory);
        const ir::type_ref type = ir::vector_type(view.element, static_cast<std::size_t>(lanes));
        view.element = type, view.rank = 1, view.sizing = ir::sizing::view, view.base = memory;
        const id in_memory = out_.element(out_.add_memory(std::move(view)), index);
        // Every item reaches its element, so an array that is never read has all its lanes written.
        vectors_[memory] = out_.variable(use.read ? out_.load(in_memory) : out_.zero(type));
        if (use.written) written.emplace_back(in_memory, vectors_[memory]);
    }
    out_.count(
        out_.integer(0), out_.integer(lanes), [&](id lane) { each(lane_ = lane); }, ir::unroll_fully);
    for (const auto& [in_memory, vector] : written) out_.store(in_memory, out_.load(vector));
    vectors_.clear();
}

id packed_elements::place_of(int memory) {
    const auto found = vectors_.find(memory);
    return found != vectors_.end() ? out_.subscript(found->second, lane_) : ir::none;
}

}  // namespace quoth::detail::codegen
