// The path tracer's geometry and materials, written once for the host and the device.
#pragma once

#include "vec3.hpp"

#include <numbers>

namespace example {

template <class T>
struct ray {
    vec3<T> origin, direction;
};

/// What a surface does with a ray: it adds its glow, and tints whatever comes from the new direction.
template <class T>
struct bounce {
    vec3<T> direction, tint, glow;
};

struct matte {
    vec3<float> colour;
};
struct patterned {};  ///< Matte, with the colour of the scene's texture.
struct metal {
    vec3<float> colour;
    float roughness;
};
struct glass {
    float index;
};
struct lamp {
    vec3<float> glow;
};
using material = std::variant<matte, patterned, metal, glass, lamp>;

struct ball {
    vec3<float> centre;
    float radius;
    material surface;
};

struct hit {
    float distance;
    vec3<float> normal;
    material surface;
};

}  // namespace example

QUOTH_TEMPLATE_STRUCT(example::ray, origin, direction);
QUOTH_TEMPLATE_STRUCT(example::bounce, direction, tint, glow);
QUOTH_STRUCT(example::matte, colour);
QUOTH_STRUCT(example::patterned);
QUOTH_STRUCT(example::metal, colour, roughness);
QUOTH_STRUCT(example::glass, index);
QUOTH_STRUCT(example::lamp, glow);
QUOTH_STRUCT(example::ball, centre, radius, surface);
QUOTH_STRUCT(example::hit, distance, normal, surface);

namespace example {

/// A ray that leaves a surface must not find it again at once.
inline constexpr float least_distance = 1e-3F;
inline constexpr float far_away = 1e4F;
inline constexpr int most_bounces = 8;
/// The floor's texture repeats this often in a unit of length.
inline constexpr float tiles_per_unit = 0.4F;

// `?:` cannot be overloaded, so code for both sides chooses through these.
template <class T>
T either(bool test, const T& a, const T& b) {
    return test ? a : b;
}
template <class T>
T either(const quoth::val<bool>& test, const T& a, const T& b) {
    return cond(test, a, b);
}

/// Random numbers in [0, 1), the same on both sides.
template <class T, class Word>
struct dice {
    Word state;

    T roll() {
        state += 0x9e3779b9U;
        Word bits = (state ^ state >> 16U) * 0x85ebca6bU;
        bits = (bits ^ bits >> 13U) * 0xc2b2ae35U;
        return T(bits >> 8U) * 0x1p-24F;
    }
    vec3<T> direction() {
        using std::cos, std::sin, std::sqrt;
        const T height = 1.0F - 2.0F * roll(), angle = 2 * std::numbers::pi_v<float> * roll();
        const T radius = sqrt(1.0F - height * height);
        return {radius * cos(angle), height, radius * sin(angle)};
    }
};

/// The ray through a point of the picture, whose height runs from -1 to 1.
template <class T>
ray<T> from_camera(const T& right, const T& up) {
    const vec3<float> eye{0, 3.1F, 7.2F}, ahead = (vec3<float>{0, 0.4F, 0} - eye).unit();
    const vec3<float> across = cross(ahead, {0, 1, 0}).unit(), above = cross(across, ahead);
    const auto as_t = [](const vec3<float>& v) { return vec3<T>{v.x, v.y, v.z}; };
    return {as_t(eye), (as_t(3.0F * ahead) + right * as_t(across) + up * as_t(above)).unit()};
}

template <class T>
vec3<T> sky(const vec3<T>& direction) {
    using std::fmax;
    const T low = 1.0F - fmax(direction.y, 0.0F);
    return vec3<T>{0.10F, 0.17F, 0.33F} + low * low * low * vec3<T>{0.75F, 0.36F, 0.10F};
}

template <class T>
T distance_to_floor(const ray<T>& r) {
    const T distance = -r.origin.y / r.direction.y;
    return either<T>(distance > least_distance, distance, far_away);
}

template <class T>
T distance_to_ball(const ray<T>& r, const vec3<T>& centre, const T& radius) {
    using std::fmax, std::sqrt;
    const vec3<T> to_centre = centre - r.origin;
    const T closest = dot(to_centre, r.direction);
    const vec3<T> aside = to_centre - closest * r.direction;
    const T squared = radius * radius - dot(aside, aside), within = sqrt(fmax(squared, 0.0F));
    const T distance = either<T>(closest - within > least_distance, closest - within, closest + within);
    return either<T>(squared > 0.0F && distance > least_distance, distance, far_away);
}

/// Where a ray meets a surface, and the chances that decide where it goes.
template <class T>
struct meeting {
    vec3<T> incoming, normal, any_direction;
    T chance;

    [[nodiscard]] vec3<T> mirrored() const { return incoming - 2.0F * dot(incoming, normal) * normal; }

    [[nodiscard]] bounce<T> off_matte(const vec3<T>& colour) const {
        return {(1.001F * normal + any_direction).unit(), colour, {}};
    }
    [[nodiscard]] bounce<T> off_metal(const vec3<T>& colour, const T& roughness) const {
        return {(mirrored() + roughness * any_direction).unit(), colour, {}};
    }
    [[nodiscard]] bounce<T> off_lamp(const vec3<T>& glow) const { return {normal, {}, glow}; }
    /// Snell's law, and Schlick's estimate of the share that is reflected.
    [[nodiscard]] bounce<T> off_glass(const T& index) const {
        using std::fmax, std::sqrt;
        const auto enters = dot(incoming, normal) < 0.0F;
        const vec3<T> facing = either<T>(enters, 1.0F, -1.0F) * normal;
        const T ratio = either<T>(enters, 1.0F / index, index), cosine = -dot(incoming, facing);
        const T squared = 1.0F - ratio * ratio * (1.0F - cosine * cosine), grazing = 1.0F - cosine;
        const T contrast = (index - 1.0F) / (index + 1.0F), head_on = contrast * contrast;
        const T reflected = head_on + (1.0F - head_on) * grazing * grazing * grazing * grazing * grazing;
        const vec3<T> bent = ratio * incoming + (ratio * cosine - sqrt(fmax(squared, 0.0F))) * facing;
        return {either<vec3<T>>(squared < 0.0F || chance < reflected, mirrored(), bent).unit(), {1.0F, 1.0F, 1.0F}, {}};
    }
};

}  // namespace example
