#include "nvidia.cuh"

#include <thrust/execution_policy.h>
#include <thrust/find.h>
#include <thrust/gather.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/scatter.h>
#include <cub/cub.cuh>

namespace bench {
namespace {

using cub::DeviceReduce;
using size = std::size_t;

struct merge_aligned {
    __host__ __device__ aligned_summary operator()(const aligned_summary& a, const aligned_summary& b) const {
        return {merge_summaries{}(a, b)};
    }
};
template <class T>
using plus_t = std::conditional_t<std::is_same_v<T, summary>, merge_aligned, cuda::std::plus<>>;

struct one_if_odd {
    template <class T>
    __host__ __device__ int operator()(const T& x) const {
        return has_odd_key{}(x);
    }
};
template <class T>
struct index_if_odd {
    const T* in;
    int none;
    __host__ __device__ int operator()(int i) const { return has_odd_key{}(in[i]) ? i : none; }
};
template <class T>
struct element_at {
    const T* in;
    __host__ __device__ T operator()(int i) const { return in[i]; }
};

/// CUB's partition leaves the rest in reverse.
template <class T>
__global__ void reverse_rest(T* all, const int* passed, int n, int* answer) {
    const int first = *passed;
    if (blockIdx.x + threadIdx.x == 0) *answer = first;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < (n - first) / 2; i += gridDim.x * blockDim.x)
        cuda::std::swap(all[first + i], all[n - 1 - i]);
}

std::function<void()> answer_count(const peer_arrays& at) {
    return [at] { at.answer_with(size(*pinned_result<int>())); };
}

template <class T>
routes sums(const work& asked, const peer_arrays& at) {
    using D = device_t<T>;
    using Total = device_t<total_t<T>>;
    const int n = int(asked.n);
    if (asked.what == task::scan)
        return {cub_route("CUB", [=](void* s, size& b) {
            return cub::DeviceScan::InclusiveScan(s, b, at.in<D>(), at.out<D>(), plus_t<T>{}, n);
        })};
    const Total empty{empty_total<T>()};
    return {cub_route(
        "CUB",
        [=](void* s, size& b) {
            return DeviceReduce::Reduce(s, b, at.in<D>(), pinned_result<Total>(), n, plus_t<T>{}, empty);
        },
        [at] { at.answer_with(*pinned_result<Total>()); })};
}

template <class T>
routes of_numbers(const work& asked, const peer_arrays& at) {
    const int n = int(asked.n);
    if (asked.what == task::add)
        return {{"CUB", [=] {
                     finish(cub::DeviceTransform::Transform(cuda::std::make_tuple(at.in<T>(), at.in<T>(1)), at.out<T>(),
                                                            n, cuda::std::plus<>{}));
                 }}};
    auto* index = pinned_result<std::int64_t>();
    return {cub_route(
        "CUB",
        [=](void* s, size& b) {
            return DeviceReduce::ArgMax(s, b, at.in<T>(), reinterpret_cast<T*>(index + 1), index, n);
        },
        [=] { at.answer_with(*index); })};
}

template <class T>
routes selections(const work& asked, const peer_arrays& at) {
    const int n = int(asked.n);
    T *in = at.in<T>(), *out = at.out<T>();
    int *count = pinned_result<int>(), *indices = at.in<int>(1);
    const auto counted = [&](auto launch) { return cub_route("CUB", launch, answer_count(at)); };
    switch (asked.what) {
        case task::count_if:
            return {counted([=](void* s, size& b) {
                return DeviceReduce::TransformReduce(s, b, in, count, n, cuda::std::plus<>{}, one_if_odd{}, 0);
            })};
        case task::find_if:
            return {{"Thrust",
                     [=] { at.answer_with(size(thrust::find_if(thrust::device, in, in + n, has_odd_key{}) - in)); }},
                    counted([=](void* s, size& b) {
                        return DeviceReduce::TransformReduce(s, b, thrust::counting_iterator(0), count, n,
                                                             cuda::minimum<>{}, index_if_odd<T>{in, n}, n);
                    })};
        case task::copy_if:
            return {counted(
                [=](void* s, size& b) { return cub::DeviceSelect::If(s, b, in, out, count, n, has_odd_key{}); })};
        case task::unique:
            // This call has no form that takes the test, and `==` is the same for all but a struct.
            if constexpr (std::is_integral_v<T>)
                return {counted([=](void* s, size& b) { return cub::DeviceSelect::Unique(s, b, in, out, count, n); })};
            else
                return {counted([=](void* s, size& b) {
                    return cub::DispatchSelectIf<T*, cub::NullType*, T*, int*, cub::NullType, same_key, std::int64_t,
                                                 cub::SelectImpl::Select>::Dispatch(s, b, in, nullptr, out, count, {},
                                                                                    {}, n, nullptr);
                })};
        case task::partition:
            return {cub_route(
                "CUB, then a reversal",
                [=, passed = device_array<int>(1)](void* s, size& b) {
                    const cudaError_t status = cub::DevicePartition::If(s, b, in, out, passed.get(), n, has_odd_key{});
                    if (s != nullptr) reverse_rest<<<std::min(n / 1024 + 1, 16384), 256>>>(out, passed.get(), n, count);
                    return status;
                },
                answer_count(at))};
        case task::gather:
            return {{"Thrust", [=] { thrust::gather(thrust::device, indices, indices + n, in, out); }},
                    {"CUB", [=] { finish(cub::DeviceTransform::Transform(indices, out, n, element_at<T>{in})); }}};
        default: return {{"Thrust", [=] { thrust::scatter(thrust::device, in, in + n, indices, out); }}};
    }
}

template <class T>
routes totals(const work& asked, const peer_arrays& at) {
    const int n = int(asked.n), segments = int(at.segments);
    T *in = at.in<T>(), *out = at.out<T>();
    int* marks = at.in<int>(1);
    const auto by_key = [=](int* keys, int* firsts) {
        return [=](void* s, size& b) {
            return DeviceReduce::ReduceByKey(s, b, keys, firsts, in, out, pinned_result<int>(), cuda::std::plus<>{}, n);
        };
    };
    if (asked.what == task::reduce_by_key) return {cub_route("CUB", by_key(marks, at.out<int>(1)), answer_count(at))};
    if (asked.what == task::scan_by_key)
        return {cub_route(
            "CUB", [=](void* s, size& b) { return cub::DeviceScan::InclusiveSumByKey(s, b, marks, in, out, n); })};
    const auto firsts = device_array<int>(at.segments);
    return {cub_route("CUB, segmented",
                      [=](void* s, size& b) {
                          return cub::DeviceSegmentedReduce::Sum(s, b, in, out, segments, marks, marks + 1);
                      }),
            cub_route("CUB, by key", by_key(at.in<int>(2), firsts.get()), [firsts] {})};
}

template <class T>
routes counts(const work& asked, const peer_arrays& at) {
    const auto with_levels = [=](auto top) {
        return cub_route("CUB", [=](void* s, size& b) {
            return cub::DeviceHistogram::HistogramEven(s, b, at.in<T>(), at.out<word>(), int(asked.other) + 1,
                                                       decltype(top){}, top, int(asked.n));
        });
    };
    // Levels of floats are faster, and exact for a power of two.
    if ((asked.other & (asked.other - 1)) == 0) return {with_levels(int(asked.other)), with_levels(float(asked.other))};
    return {with_levels(int(asked.other))};
}

}  // namespace

routes nvidia_streams(const work& asked, const peer_arrays& at) {
    switch (asked.what) {
        case task::add:
        case task::max_element: return numbers::pick(asked.type, [&]<class T>(T) { return of_numbers<T>(asked, at); });
        case task::sum:
        case task::scan: return summed::pick(asked.type, [&]<class T>(T) { return sums<T>(asked, at); });
        case task::count_if:
        case task::find_if:
        case task::copy_if:
        case task::unique:
        case task::partition:
        case task::gather:
        case task::scatter:
            return moved::pick(asked.type, [&]<class T>(T) { return selections<device_t<T>>(asked, at); });
        case task::reduce_by_key:
        case task::scan_by_key:
        case task::segmented_reduce:
            return totalled::pick(asked.type, [&]<class T>(T) { return totals<T>(asked, at); });
        case task::histogram: return asked.type == element::u8 ? counts<byte>(asked, at) : counts<int>(asked, at);
        default: return {};
    }
}

}  // namespace bench
