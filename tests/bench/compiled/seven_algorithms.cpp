#include "particles.hpp"

int main() {
    const workspace data;
    quoth::transform(data.particles, data.energies, [](auto each) { return each.mass * each.speed * each.speed / 2; });
    quoth::sort_by_key(data.energies, data.particles);
    quoth::exclusive_scan(data.counts, data.counts, 0);
    quoth::copy_if(data.particles, data.kept, [](auto each) { return each.speed > 1.0F; });
    quoth::matmul(data.matrix, data.matrix, data.product);
    quoth::fft(data.energies, data.spectrum);
    const particle fastest =
        quoth::reduce(data.particles, particle{}, [](auto a, auto b) { return cond(b.speed > a.speed, b, a); });
    return data.is_empty() ? 1 : fastest.id;
}
