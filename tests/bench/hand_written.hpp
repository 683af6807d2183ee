// Timing a quotation beside OpenCL C that is written and tuned by hand.
#pragma once

#include "bench.hpp"

#include <quoth/opencl.hpp>

#include <algorithm>
#include <cmath>
#include <random>

namespace bench {

/// The forms of a hand-written kernel, of which the fastest stands beside Quoth.
class hand_written {
public:
    static constexpr double goal = 1.03;

    /// The twins take the options of `ours`, so that both round alike, and are timed in runs of `launches`.
    hand_written(const quoth::kernel_info& ours, int launches) : options_(ours.options), launches_(launches) {}

    template <class... Args>
    cl::Kernel build(const char* source, const std::string& defines, const Args&... args) const {
        cl::Program program(quoth::opencl::native(p_), source);
        if (program.build((options_ + " " + defines).c_str()) != CL_SUCCESS)
            throw std::runtime_error(program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(quoth::opencl::native(p_.device())));
        cl::Kernel kernel(program, "twin");
        cl_uint slot = 0;
        (kernel.setArg(slot++, args), ...);
        return kernel;
    }

    /// Leaves out a form that the driver will not launch, such as one whose group is too large.
    void add(const std::string& form, const cl::Kernel& kernel, const cl::NDRange& range, const cl::NDRange& group) {
        const auto launch = [=, this] { return queue_.enqueueNDRangeKernel(kernel, cl::NullRange, range, group); };
        p_.finish();
        if (launch() != CL_SUCCESS || queue_.finish() != CL_SUCCESS) return;
        forms_.push_back({"by hand, " + form, [launch, this] {
                              for (int k = 0; k < launches_; ++k) launch();
                              queue_.finish();
                          }});
    }

    /// The floats of `result` must come out the same from both sides, within `tolerance`, after `reset`.
    void compare(
        const std::string& work, const quoth::prepared_launch& launch, const cl::Buffer& result, float tolerance,
        const std::function<void()>& reset = [] {}) const {
        const std::vector<double> seconds = time_in_turns(forms_);
        const auto& best = forms_.at(static_cast<std::size_t>(std::ranges::min_element(seconds) - seconds.begin()));
        const contender ours{"Quoth", [&] {
                                 for (int k = 0; k < launches_; ++k) launch();
                                 p_.finish();
                             }};
        const auto outcome = [&](const contender& side, float stale) {
            const auto numbers = quoth::opencl::adopt<float>(p_, result);
            numbers.fill(stale);
            reset();
            p_.finish();
            side.run();
            return numbers.to_host();
        };
        bench::compare(work, ours, best, goal, [&] {
            return std::ranges::equal(outcome(ours, -1000), outcome(best, 1000),
                                      [&](float a, float b) { return std::abs(a - b) <= tolerance; });
        });
    }

private:
    quoth::provider p_ = shared_provider();
    cl::CommandQueue queue_{quoth::opencl::native(p_), quoth::opencl::native(p_.device())};
    std::string options_;
    int launches_;
    std::vector<contender> forms_;
};

inline std::vector<float> random_floats(std::size_t count, float low, float high) {
    static std::minstd_rand engine;
    std::vector<float> numbers(count);
    for (float& number : numbers) number = std::uniform_real_distribution(low, high)(engine);
    return numbers;
}

}  // namespace bench
