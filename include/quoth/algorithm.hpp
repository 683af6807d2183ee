// The algorithms. Each is a function object, takes buffers or views, and takes `on(...)` as a last argument.
#pragma once

#include <quoth/algorithm/argsort.hpp>
#include <quoth/algorithm/binary_search.hpp>
#include <quoth/algorithm/copy_if.hpp>
#include <quoth/algorithm/fft.hpp>
#include <quoth/algorithm/find.hpp>
#include <quoth/algorithm/gather.hpp>
#include <quoth/algorithm/histogram.hpp>
#include <quoth/algorithm/matmul.hpp>
#include <quoth/algorithm/merge.hpp>
#include <quoth/algorithm/partition.hpp>
#include <quoth/algorithm/permute.hpp>
#include <quoth/algorithm/random.hpp>
#include <quoth/algorithm/reduce.hpp>
#include <quoth/algorithm/reduce_axis.hpp>
#include <quoth/algorithm/reduce_by_key.hpp>
#include <quoth/algorithm/scan.hpp>
#include <quoth/algorithm/scan_by_key.hpp>
#include <quoth/algorithm/search.hpp>
#include <quoth/algorithm/segmented.hpp>
#include <quoth/algorithm/sort.hpp>
#include <quoth/algorithm/sparse.hpp>
#include <quoth/algorithm/transform.hpp>
#include <quoth/algorithm/zipped.hpp>
