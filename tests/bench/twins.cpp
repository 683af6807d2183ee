#include "twins.hpp"

#include <fmt/format.h>

#include <bit>

namespace bench {

using namespace quoth;

bool beside_nvidia() { return QUOTH_BENCH_NVIDIA != 0 && shared_provider().device().platform == "NVIDIA CUDA"; }

// What follows is never freed, since a driver may be gone before a global is destroyed.

library& peer() {
#if QUOTH_BENCH_NVIDIA
    static library* const chosen = (beside_nvidia() ? nvidia_library() : host_library()).release();
#else
    static library* const chosen = host_library().release();
#endif
    return *chosen;
}

std::span<std::byte> staging(int side, std::size_t bytes) {
    const std::size_t room = 4 * (elements() + 1);
    static auto* const both =
        new std::array{shared_provider().pinned<std::byte>(room), shared_provider().pinned<std::byte>(room)};
    return std::span(both->at(static_cast<std::size_t>(side))).first(bytes);
}

const twin<word>& words() {
    static const auto* const made = new twin<word>(elements() + 1, [](val<int> i) { return noise(i, 0); });
    return *made;
}

const twin<float>& fractions(int which) {
    static std::array<const twin<float>*, 2> made{};
    const twin<float>*& wanted = made.at(static_cast<std::size_t>(which));
    if (wanted == nullptr)
        wanted = new twin<float>(elements() + 1,
                                 [&](val<int> i) { return cast<float>(noise(i, which + 1) >> 40) * 0x1p-24F; });
    return *wanted;
}

int size_bits() { return beside_nvidia() ? 28 : 24; }

std::size_t elements(int fewer_bits) { return std::size_t{1} << (size_bits() - fewer_bits); }

std::string sized(std::string_view work, std::size_t n) { return fmt::format("{}, 2^{}", work, std::countr_zero(n)); }

double nvidia_goal(double goal) { return beside_nvidia() ? goal : no_goal; }

contender for_quoth(const std::function<void()>& run, const std::function<void()>& restore) {
    const auto waiting = [](const std::function<void()>& work) {
        return [work] { work(), shared_provider().finish(); };
    };
    return {"Quoth", waiting(run), restore ? waiting(restore) : restore};
}

contender for_peer(const char* name, const std::function<void()>& run, const std::function<void()>& restore) {
    return {beside_nvidia() ? name : "one host thread", run, restore};
}

void compare_twins(const std::string& work, const std::function<void()>& ours, const char* peer_name,
                   const std::function<void()>& theirs, double goal, const std::function<bool()>& correct) {
    compare(work, for_quoth(ours), for_peer(peer_name, theirs), nvidia_goal(goal), correct);
}

val<std::uint64_t> noise(const val<int>& i, int seed) {
    const val<uint4> bits = philox4x32(make<uint4>(i, 0, 0, 0), make<uint2>(seed, 1));
    return upsample(bits.x, bits.y);
}

}  // namespace bench
