// The language and the runtime.
#pragma once

#include <quoth/dsl/language.hpp>
#include <quoth/quotation.hpp>
#include <quoth/runtime/profiler.hpp>
#include <quoth/runtime/provider.hpp>
