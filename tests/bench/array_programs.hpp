#pragma once

#include <quoth/arrays.hpp>

#include <functional>

namespace bench {

/// An array program, which peers/arrays.py has under the same name.
struct array_program {
    std::string name;
    std::vector<std::vector<int>> shapes;  ///< Of its arguments, which are floats.
    double goal;
    /// Starts it, and returns its result, flat.
    std::function<quoth::expression<float>(const std::vector<quoth::buffer<float>>&)> run;
};

/// The six of the yardstick; smaller for a CPU.
std::vector<array_program> headline_programs(bool for_gpu);

/// Each finds a value with all its gradients, and returns the first of those.
std::vector<array_program> gradient_programs();

/// Others in the manner of NPBench, at sizes that are drawn from `seed`.
std::vector<array_program> seeded_programs(std::uint64_t seed);

}  // namespace bench
