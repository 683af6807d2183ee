// The language: all that a kernel's lambda may use.
#pragma once

#include <quoth/dsl/array.hpp>
#include <quoth/dsl/atomics.hpp>
#include <quoth/dsl/builtins.hpp>
#include <quoth/dsl/complex.hpp>
#include <quoth/dsl/control.hpp>
#include <quoth/dsl/debug.hpp>
#include <quoth/dsl/detail/std_refusals.hpp>
#include <quoth/dsl/functions.hpp>
#include <quoth/dsl/groups.hpp>
#include <quoth/dsl/matrix.hpp>
#include <quoth/dsl/operators.hpp>
#include <quoth/dsl/parts.hpp>
#include <quoth/dsl/random.hpp>
#include <quoth/dsl/struct.hpp>
#include <quoth/dsl/template_struct.hpp>
#include <quoth/dsl/texture.hpp>
#include <quoth/dsl/variant.hpp>
