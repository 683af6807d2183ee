// This file compiles as it stands. With any one of its cases defined, the first error must hold the words after
// "says:".
#include <quoth/algorithm.hpp>
#include <quoth/arrays.hpp>

#include <vector>

using namespace quoth;

struct unlisted {
    int n;
};
struct with_pointer {
    float* data;
};
struct with_virtual {
    virtual int size() const { return n; }
    int n;
};
struct with_destructor {
    ~with_destructor() { n = 0; }
    int n;
};
struct two_members {
    int a, b;
};
struct constructed {
    constructed() : a(1), b(2) {}
    int a, b;
};

template <class T>
struct counted {
    T value;
    int count;
};
QUOTH_TEMPLATE_STRUCT(counted, value, count);

struct particles {
    array<float> position;
    array<const float> velocity;
    val<float> dt;
};

#if defined(CASE_pointer_member)  // says: a pointer or reference cannot cross
QUOTH_STRUCT(with_pointer, data);
#elif defined(CASE_virtual_function)            // says: virtual function
QUOTH_STRUCT(with_virtual, n);
#elif defined(CASE_destructor)                  // says: destructor
QUOTH_STRUCT(with_destructor, n);
#elif defined(CASE_member_left_out)             // says: left out of QUOTH_STRUCT
QUOTH_STRUCT(two_members, a);
#elif defined(CASE_member_left_out_of_a_class)  // says: only 1 name
QUOTH_STRUCT(constructed, a);
#elif defined(CASE_members_out_of_order)        // says: in the order
QUOTH_STRUCT(two_members, b, a);
#endif

void body([[maybe_unused]] _1D r, [[maybe_unused]] array<const float> in, [[maybe_unused]] array<float> out) {
#if defined(CASE_native_if)  // says: if_, while_ or cond
    if (in[r] > 0) out[r] = 1;
#elif defined(CASE_native_while)            // says: if_, while_ or cond
    while (in[r] > 0) out[r] = 1;
#elif defined(CASE_native_conditional)      // says: if_, while_ or cond
    out[r] = in[r] > 0 ? 1 : 2;
#elif defined(CASE_named_element)           // says: var<
    auto x = out[r];
    x = 1.0f;
#elif defined(CASE_named_element_updated)   // says: var<
    auto x = out[r];
    x += 1.0f;
#elif defined(CASE_read_only_array)         // says: read-only
    in[r] = 1.0f;
#elif defined(CASE_value_assigned)          // says: var<
    auto x = in[r] + 1;
    x = in[r] + 2;
#elif defined(CASE_host_variable_updated)   // says: var<
    float sum = 0;
    sum += in[r];
#elif defined(CASE_host_variable_assigned)  // says: to 'const float'
    [[maybe_unused]] const float x = in[r];
#elif defined(CASE_host_cast)               // says: cast<T>(x)
    out[r] = static_cast<int>(in[r]);
#elif defined(CASE_float_index)             // says: integer
    out[in[r]] = 1.0f;
#elif defined(CASE_float_remainder)         // says: integer
    out[r] = in[r] % 2;
#elif defined(CASE_float_bits)              // says: integer
    out[r] = in[r] & 1;
#elif defined(CASE_unlisted_struct)         // says: QUOTH_STRUCT
    var<unlisted> u;
#elif defined(CASE_pointer_value)           // says: a pointer or reference cannot cross
    var<int*> p;
#elif defined(CASE_long_double)             // says: no such type
    var<long double> x;
#elif defined(CASE_vector_width)            // says: 2, 3, 4, 8 or 16 lanes
    var<vec<float, 5>> v;
#elif defined(CASE_mixed_vectors)           // says: of one type
    var<float4>() + var<int4>();
#elif defined(CASE_ordered_complex)         // says: cannot be compared
    var<std::complex<float>>() < var<std::complex<float>>();
#elif defined(CASE_mask_as_condition)       // says: any(m)
    if_(var<float4>() > 0.0f, [] {});
#elif defined(CASE_unrelated_assignment)    // says: does not convert
    out[r] = var<float4>();
#elif defined(CASE_unrelated_sides)         // says: common type
    cond(in[r] > 0, var<float4>(), var<int2>());
#elif defined(CASE_while_without_lambda)    // says: pass it as a lambda
    while_(in[r] > 0, [] {});
#elif defined(CASE_body_with_result)        // says: returns nothing
    if_(in[r] > 0, [&] { return in[r]; });
#elif defined(CASE_float_loop)              // says: integers
    loop(0.0f, in[r]);
#elif defined(CASE_index_count)             // says: one index for each dimension
    out(1, 2) = 0;
#elif defined(CASE_range_index_rank)        // says: range's rank
    local_array<float, 2>(2, 2)[r] = 0;
#elif defined(CASE_builtin_domain)          // says: not defined for these types
    popcount(in[r]);
#elif defined(CASE_builtin_arity)           // says: number of arguments
    sqrt(in[r], in[r]);
#elif defined(CASE_bit_cast_size)           // says: same size
    bit_cast<double>(in[r]);
#elif defined(CASE_make_count)              // says: one value for each
    make<float4>(in[r], in[r]);
#elif defined(CASE_swizzle_lane)            // says: does not have
    swizzle<0, 2>(var<float2>());
#elif defined(CASE_narrow_atomic)           // says: 32 or 64 bits
    atomic_add(out.as<std::uint8_t>()[0], 1);
#elif defined(CASE_read_only_atomic)        // says: read-only
    atomic_add(in[0], 1);
#elif defined(CASE_reference_argument)      // says: exactly type T
    device_function("f", [](var<int>&) {})(out[r]);
#elif defined(CASE_function_arity)          // says: number of arguments
    device_function("f", [](val<int>) {})(1, 2);
#elif defined(CASE_std_function)            // says: write exp without std::
    out[r] = std::exp(in[r]);
#elif defined(CASE_std_function_of_two)     // says: write pow without std::
    out[r] = std::pow(2.0f, in[r]);
#elif defined(CASE_std_max)                 // says: write max without std::
    out[r] = std::max(in[0], in[1]);
#elif defined(CASE_std_max_of_mixed)        // says: write max without std::
    out[r] = std::max(in[r], 0.0f);
#elif defined(CASE_std_clamp)               // says: write clamp without std::
    out[r] = std::clamp(in[0], in[1], in[2]);
#elif defined(CASE_no_range)                // says: first parameter is its range
    quote([](array<int>) {});
#elif defined(CASE_auto_parameter)          // says: replace each auto
    quote([](_1D, auto) {});
#elif defined(CASE_host_parameter)          // says: val<T>
    quote([](_1D, int) {});
#elif defined(CASE_kernel_with_result)      // says: returns nothing
    quote([](_1D) { return 1; });
#endif
}

void launch([[maybe_unused]] const preparer<_1D, array<const float>, array<float>>& prepare,
            [[maybe_unused]] std::vector<float>& floats, [[maybe_unused]] const std::vector<float>& constants,
            [[maybe_unused]] std::vector<int>& ints) {
#if defined(CASE_element_type)  // says: element type
    prepare(_1D(4), ints, floats);
#elif defined(CASE_argument_count)      // says: number of arguments
    prepare(_1D(4), floats);
#elif defined(CASE_range_rank)          // says: range's rank
    prepare(_2D(2, 2), floats, floats);
#elif defined(CASE_read_only_argument)  // says: read-only
    prepare(_1D(4), floats, constants);
#elif defined(CASE_temporary_argument)  // says: temporary
    prepare(_1D(4), floats, std::vector<float>(4));
#elif defined(CASE_scalar_for_array)    // says: a buffer, or a contiguous container
    prepare(_1D(4), floats, 1.0f);
#elif defined(CASE_none)
    prepare(_1D(4), constants, floats);
    quote(body);
#endif
}

void launch_bundle([[maybe_unused]] const kernel_handle<_1D, particles>& kernel, [[maybe_unused]] buffer<float> floats,
                   [[maybe_unused]] buffer<int> ints) {
#if defined(CASE_bundle_member)  // says: member 2 of the argument does not suit
    kernel(_1D(4), std::tuple(floats, ints, 1.0f));
#elif defined(CASE_bundle_value)             // says: member 3 of the argument does not suit
    kernel(_1D(4), std::tuple(floats, floats, floats));
#elif defined(CASE_bundle_size)              // says: as many members
    kernel(_1D(4), std::tie(floats, floats));
#elif defined(CASE_bundle_temporary)         // says: temporary
    (void)kernel.bind(_1D(4), std::tuple(std::vector<float>(4), floats, 1.0f));
#elif defined(CASE_bundle_with_host_member)  // says: plain structs of up to 32 of those
    struct mixed {
        array<float> data;
        int count;
    };
    quote([](_1D, mixed) {});
#elif defined(CASE_buffer_for_texture)       // says: takes an image_buffer
    floats.provider().compile(quote([](_2D, texture<float>) {})).kernel(auto_range, floats);
#elif defined(CASE_rgb_image)                // says: pad RGB to four
    floats.provider().alloc_image<uchar3>(2, 2);
#endif
}

void take_apart([[maybe_unused]] array<std::variant<int, float>> either,
                [[maybe_unused]] array<std::optional<int>> maybe, [[maybe_unused]] array<counted<float>> counts) {
#if defined(CASE_missing_arm)  // says: one arm for each alternative
    match(either[0], [](val<float>) {});
#elif defined(CASE_stray_arm)             // says: no alternative of the variant
    match(
        either[0], [](val<double>) {}, [](auto) {});
#elif defined(CASE_arms_that_differ)      // says: values of a common type
    match(
        either[0], [](val<int> k) { return k; }, [](val<float>) {});
#elif defined(CASE_no_such_alternative)   // says: not exactly one of the variant's alternatives
    holds<double>(either[0]);
#elif defined(CASE_named_optional)        // says: read-only
    auto x = maybe[0];
    *x = 1;
#elif defined(CASE_member_of_fixed_type)  // says: does not follow its parameters
    [[maybe_unused]] const counted<var<float>> x = counts[0];
#endif
}

void call_algorithms([[maybe_unused]] const buffer<float>& a) {
#if defined(CASE_host_function)  // says: as auto or val<T>
    transform(a, a, [](float x) { return x * 2; });
#elif defined(CASE_host_operator)    // says: as auto or val<T>
    reduce(a, 0.0f, commutative([](float x, float y) { return x + y; }));
#elif defined(CASE_host_predicate)   // says: as auto or val<T>
    copy_if(a, a, [](float x) { return x > 0; });
#elif defined(CASE_host_comparator)  // says: as auto or val<T>
    sort(a, [](float x, float y) { return x > y; });
#endif
}

void write_arrays([[maybe_unused]] const buffer<float>& a, [[maybe_unused]] const buffer<const float, 2>& fixed) {
#if defined(CASE_write_to_const_view)  // says: read-only
    fixed(0) = a;
#elif defined(CASE_update_of_temporary)  // says: read-only
    a* 2 += 1;
#elif defined(CASE_too_many_subscripts)  // says: more subscripts than
    a(0, 0);
#elif defined(CASE_array_as_subscript)   // says: write take
    a(a > 0);
#elif defined(CASE_value_of_many)        // says: is for rank 0
    static_cast<void>(sum(fixed, 0).value());
#elif defined(CASE_remainder_of_reals)   // says: fmod
    a % 2;
#endif
}
