// The sorts that sort.hpp leaves to the library.
#include <quoth/algorithm/sort.hpp>

namespace quoth::detail {

template void radix_sort(job&, sort_arrays<std::int32_t, no_value>&, bool);
template void radix_sort(job&, sort_arrays<std::uint32_t, no_value>&, bool);
template void radix_sort(job&, sort_arrays<std::int64_t, no_value>&, bool);
template void radix_sort(job&, sort_arrays<std::uint64_t, no_value>&, bool);
template void radix_sort(job&, sort_arrays<float, no_value>&, bool);
template void radix_sort(job&, sort_arrays<double, no_value>&, bool);

}  // namespace quoth::detail
