float atomic_add_global_float(volatile global float* p, float x)
{
    volatile global uint* bits = (volatile global uint*)p;
    uint seen = atomic_add(bits, 0);
    while (true) {
        const uint expected = seen;
        const float old = as_float(expected);
        const uint desired = as_uint(old + x);
        if (desired == expected) return old;
        seen = atomic_cmpxchg(bits, expected, desired);
        if (seen == expected) return old;
    }
}

uint4 philox4x32(uint4 a, uint2 b)
{
    uint4 v1 = a;
    uint2 v2 = b;
    #pragma unroll
    for (int k = 0; k < 10; ++k) {
        v1 = (uint4)(mul_hi(v1.z, 0xcd9e8d57U) ^ v1.y ^ v2.x, v1.z * 0xcd9e8d57U,
            mul_hi(v1.x, 0xd2511f53U) ^ v1.w ^ v2.y, v1.x * 0xd2511f53U);
        v2 += (uint2)(0x9e3779b9U, 0xbb67ae85U);
    }
    return v1;
}

kernel void estimate_pi(ulong seed, global float* total, int n)
{
    const int i = get_global_id(0);
    ulong2 v1 = (ulong2)(0UL, (ulong)i);
    uint4 v2 = 0;
    int v3 = 0;
    const uint2 t1 = as_uint2(seed);
    if (v3 == 0) {
        v2 = philox4x32(as_uint4(v1), t1);
        ++v1.x;
        v3 = 4;
    }
    const uint t2 = v2.x;
    v2 = v2.yzwx;
    --v3;
    if (v3 == 0) {
        v2 = philox4x32(as_uint4(v1), t1);
        ++v1.x;
        v3 = 4;
    }
    const uint t3 = v2.x;
    v2 = v2.yzwx;
    --v3;
    const float t4 = (t2 >> 8) * 5.9604645e-08f;
    const float t5 = (t3 >> 8) * 5.9604645e-08f;
    if (t4 * t4 + t5 * t5 < 1.0f) atomic_add_global_float(&total[0], 4.0f / n);
}
