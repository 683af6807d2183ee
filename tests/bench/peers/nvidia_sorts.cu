#include "nvidia.cuh"

#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>
#include <thrust/sequence.h>
#include <cub/cub.cuh>

#include <bit>

namespace bench {
namespace {

using cub::DeviceRadixSort;
using size = std::size_t;

struct with_segment {
    __host__ __device__ long_word operator()(word key, word segment) const { return long_word(segment) << 32 | key; }
};
struct without_segment {
    __host__ __device__ word operator()(long_word both) const { return word(both); }
};

template <class T>
routes plain_sort(const work& asked, const peer_arrays& at) {
    using D = device_t<T>;
    if constexpr (std::is_same_v<T, summary>)
        return {cub_route("CUB", [=](void* s, size& b) {
            return cub::DeviceMergeSort::StableSortKeys(s, b, at.out<D>(), int(asked.n), lesser_key{});
        })};
    else
        return {cub_route("CUB", [=](void* s, size& b) {
            return DeviceRadixSort::SortKeys(s, b, at.in<T>(), at.out<T>(), int(asked.n));
        })};
}

template <class T>
routes with_keys(const work& asked, const peer_arrays& at) {
    const int n = int(asked.n), other = int(asked.other);
    T *in = at.in<T>(), *table = at.in<T>(1);
    const auto pairs = [=](T* keys_out, word* values, word* values_out) {
        return [=](void* s, size& b) { return DeviceRadixSort::SortPairs(s, b, in, keys_out, values, values_out, n); };
    };
    switch (asked.what) {
        case task::lower_bound:
            return {{"Thrust",
                     [=] { thrust::lower_bound(thrust::device, table, table + other, in, in + n, at.out<int>()); }}};
        case task::merge:
            return {cub_route("CUB", [=](void* s, size& b) {
                return cub::DeviceMerge::MergeKeys(s, b, in, n, table, other, at.out<T>());
            })};
        case task::sort_by_key: return {cub_route("CUB", pairs(at.out<T>(), at.in<word>(1), at.out<word>(1)))};
        case task::argsort: {
            const auto keys = device_array<T>(asked.n);
            const auto order = device_array<word>(asked.n);
            thrust::sequence(thrust::device, order.get(), order.get() + n);
            return {cub_route("CUB", pairs(keys.get(), order.get(), at.out<word>()), [keys, order] {})};
        }
        default:
            return {cub_route("CUB's sort", [=, keys = device_array<T>(asked.n)](void* s, size& b) {
                check(DeviceRadixSort::SortKeysDescending(s, b, in, keys.get(), n));
                return cudaMemcpyAsync(at.out<T>(), keys.get(), asked.other * sizeof(T), cudaMemcpyDeviceToDevice);
            })};
    }
}

routes by_segments(const work& asked, const peer_arrays& at) {
    const int n = int(asked.n), segments = int(at.segments), bits = 32 + int(std::bit_width(at.segments));
    word *in = at.in<word>(), *out = at.out<word>();
    int* offsets = at.in<int>(1);
    const auto wide = device_array<long_word>(2 * asked.n);
    const auto as_one_sort = [=](void* s, size& b) {
        cub::DoubleBuffer<long_word> both(wide.get(), wide.get() + n);
        if (s != nullptr)
            check(cub::DeviceTransform::Transform(cuda::std::make_tuple(in, at.in<word>(2)), both.Current(), n,
                                                  with_segment{}));
        check(DeviceRadixSort::SortKeys(s, b, both, n, 0, bits));
        return cub::DeviceTransform::Transform(both.Current(), out, n, without_segment{});
    };
    return {cub_route("CUB, segmented",
                      [=](void* s, size& b) {
                          return cub::DeviceSegmentedSort::StableSortKeys(s, b, in, out, n, segments, offsets,
                                                                          offsets + 1);
                      }),
            cub_route("CUB, one sort of wider keys", as_one_sort)};
}

}  // namespace

routes nvidia_sorts(const work& asked, const peer_arrays& at) {
    switch (asked.what) {
        case task::sort: return sorted::pick(asked.type, [&]<class T>(T) { return plain_sort<T>(asked, at); });
        case task::lower_bound:
        case task::merge:
        case task::sort_by_key:
        case task::argsort:
        case task::top_k: return searched::pick(asked.type, [&]<class T>(T) { return with_keys<T>(asked, at); });
        case task::segmented_sort: return by_segments(asked, at);
        default: return {};
    }
}

}  // namespace bench
