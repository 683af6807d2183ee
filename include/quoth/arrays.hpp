// Array expressions: `c = a + b`, `sum(x, 0)`. Element types follow C++; shapes, indexing and reductions follow NumPy.
#pragma once

#include <quoth/arrays/expression.hpp>
#include <quoth/arrays/functions.hpp>
#include <quoth/arrays/products.hpp>
#include <quoth/arrays/reductions.hpp>
#include <quoth/arrays/shapes.hpp>
