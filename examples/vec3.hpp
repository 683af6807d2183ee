// An ordinary vector class. With `float` it runs on the host, and with `var<float>` in a kernel.
#pragma once

#include <quoth/quoth.hpp>

#include <cmath>

namespace example {

template <class T>
struct vec3 {
    T x, y, z;

    [[nodiscard]] T length() const {
        using std::sqrt;
        return sqrt(dot(*this, *this));
    }
    [[nodiscard]] vec3 unit() const { return 1.0F / length() * *this; }

    friend T dot(const vec3& a, const vec3& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
    friend vec3 cross(const vec3& a, const vec3& b) {
        return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
    }
    friend vec3 operator+(const vec3& a, const vec3& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
    friend vec3 operator-(const vec3& a, const vec3& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
    friend vec3 operator*(const vec3& a, const vec3& b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
    friend vec3 operator*(const T& k, const vec3& a) { return {k * a.x, k * a.y, k * a.z}; }
};

}  // namespace example

QUOTH_TEMPLATE_STRUCT(example::vec3, x, y, z);
