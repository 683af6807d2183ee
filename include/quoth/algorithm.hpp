// The algorithms. Each is a function object, takes buffers or views, and takes `on(...)` as a last argument.
#pragma once

#include <quoth/algorithm/reduce.hpp>
