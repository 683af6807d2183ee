// What all tests share.
#pragma once

#include "skip.hpp"

#include <quoth/quoth.hpp>

#include <doctest/doctest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <random>
#include <string>
#include <vector>

using namespace quoth;
using ints = std::vector<int>;
using floats = std::vector<float>;

/// Runs a kernel of one array on `items` work-items, and returns the array.
template <class T, class Kernel>
std::vector<T> after(std::vector<T> data, Kernel body, std::size_t items = 1) {
    default_provider().compile(quote(body)).kernel(_1D(items), data);
    return data;
}

template <class T = int>
std::vector<T> counting(std::size_t n, T first = 0) {
    std::vector<T> values(n);
    std::iota(values.begin(), values.end(), first);
    return values;
}

/// The message of the `Error` that `action` throws; empty if it throws nothing.
template <class Error, class Action>
std::string message_of(Action action) {
    try {
        action();
    } catch (const Error& e) {
        return e.what();
    }
    return "";
}

bool has(std::string_view text, std::string_view part);

/// Whether a test has to be skipped for want of a feature; it reports that.
bool lacks(bool device::*feature);

/// The same for want of PoCL.
bool lacks_pocl();

/// Whether the default device is Rusticl's CPU, which has lower limits than the others.
bool on_llvmpipe();

/// The number in an environment variable, if that is set.
std::uint64_t setting(const char* name, std::uint64_t otherwise);
