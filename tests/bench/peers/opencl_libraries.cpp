#include "opencl_libraries.hpp"

#include <boost/compute/algorithm/copy_if.hpp>
#include <boost/compute/algorithm/inclusive_scan.hpp>
#include <boost/compute/algorithm/reduce.hpp>
#include <boost/compute/algorithm/sort.hpp>
#include <boost/compute/algorithm/transform.hpp>
#include <boost/compute/function.hpp>
#if QUOTH_BENCH_CLBLAST
#include <clblast_c.h>
#endif
#if QUOTH_BENCH_CLFFT
#include <clFFT.h>
#endif

namespace bench {
namespace {

namespace compute = boost::compute;

template <class T>
compute::buffer_iterator<T> at(cl_mem memory, std::size_t index = 0) {
    return compute::make_buffer_iterator<T>(compute::buffer(memory), index);
}

[[maybe_unused]] void check(int status, const char* library) {
    if (status != 0) throw std::runtime_error(library + (" failed: " + std::to_string(status)));
}

}  // namespace

void boost_compute::add(cl_mem a, cl_mem b, cl_mem c, std::size_t n) const {
    compute::command_queue queue(queue_);
    compute::transform(at<float>(a), at<float>(a, n), at<float>(b), at<float>(c), compute::plus<float>(), queue);
}

float boost_compute::sum(cl_mem in, std::size_t n) const {
    compute::command_queue queue(queue_);
    float total = 0;
    compute::reduce(at<float>(in), at<float>(in, n), &total, queue);
    return total;
}

void boost_compute::scan(cl_mem in, cl_mem out, std::size_t n) const {
    compute::command_queue queue(queue_);
    compute::inclusive_scan(at<cl_uint>(in), at<cl_uint>(in, n), at<cl_uint>(out), queue);
}

std::size_t boost_compute::copy_odd(cl_mem in, cl_mem out, std::size_t n) const {
    compute::command_queue queue(queue_);
    const auto is_odd =
        compute::make_function_from_source<bool(cl_uint)>("is_odd", "bool is_odd(uint x) { return x & 1; }");
    return compute::copy_if(at<cl_uint>(in), at<cl_uint>(in, n), at<cl_uint>(out), is_odd, queue).get_index();
}

void boost_compute::sort(cl_mem keys, std::size_t n) const {
    compute::command_queue queue(queue_);
    compute::sort(at<cl_uint>(keys), at<cl_uint>(keys, n), queue);
}

void clblast_multiply([[maybe_unused]] cl_command_queue queue, [[maybe_unused]] cl_mem a, [[maybe_unused]] cl_mem b,
                      [[maybe_unused]] cl_mem c, [[maybe_unused]] std::size_t side) {
#if QUOTH_BENCH_CLBLAST
    check(CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, side, side, side, 1, a, 0, side,
                       b, 0, side, 0, c, 0, side, &queue, nullptr),
          "CLBlast");
#endif
}

std::function<void()> clfft_plan([[maybe_unused]] cl_command_queue queue, [[maybe_unused]] cl_mem in,
                                 [[maybe_unused]] cl_mem out, [[maybe_unused]] std::size_t rows,
                                 [[maybe_unused]] std::size_t length) {
#if QUOTH_BENCH_CLFFT
    clfftSetupData setup;
    clfftInitSetupData(&setup);
    check(clfftSetup(&setup), "clFFT");
    clfftPlanHandle plan = 0;
    check(clfftCreateDefaultPlan(&plan, compute::command_queue(queue).get_context(), CLFFT_1D, &length), "clFFT");
    clfftSetResultLocation(plan, CLFFT_OUTOFPLACE);
    clfftSetPlanBatchSize(plan, rows);
    clfftSetPlanDistance(plan, length, length);
    check(clfftBakePlan(plan, 1, &queue, nullptr, nullptr), "clFFT");
    const std::shared_ptr<void> teardown(nullptr, [](void*) { clfftTeardown(); });
    return [teardown, plan, queue, in, out]() mutable {
        check(clfftEnqueueTransform(plan, CLFFT_FORWARD, 1, &queue, 0, nullptr, nullptr, &in, &out, nullptr), "clFFT");
    };
#else
    return {};
#endif
}

}  // namespace bench
