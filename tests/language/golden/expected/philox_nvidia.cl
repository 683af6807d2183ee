ulong multiply_wide(uint a, uint b)
{
    ulong product;
    asm("mul.wide.u32 %0, %1, %2;" : "=l"(product) : "r"(a), "r"(b));
    return product;
}

float atomic_add_global_float(volatile global float* p, float x)
{
    if (fabs(x) >= 0x1p-100f) {
        float old;
        asm volatile("atom.global.add.f32 %0, [%1], %2;" : "=f"(old) : "l"(p), "f"(x) : "memory");
        return old;
    }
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
    uint v1 = a.x;
    uint v2 = a.y;
    uint v3 = a.z;
    uint v4 = a.w;
    #pragma unroll
    for (uint k = 0; k < 10; ++k) {
        const ulong t1 = multiply_wide(v3, 0xcd9e8d57U);
        const uint t2 = v1;
        v1 = (uint)(t1 >> 32) ^ v2 ^ (b.x + k * 0x9e3779b9U);
        const ulong t3 = multiply_wide(t2, 0xd2511f53U);
        v3 = (uint)(t3 >> 32) ^ v4 ^ (b.y + k * 0xbb67ae85U);
        v2 = (uint)t1;
        v4 = (uint)t3;
    }
    return (uint4)(v1, v2, v3, v4);
}

kernel void estimate_pi(ulong seed, global float* total, int n)
{
    const int i = get_global_id(0);
    uint4 v1 = (uint4)(0U, 0U, (uint)(ulong)i, (uint)((ulong)i >> 32));
    uint4 v2 = 0;
    int v3 = 0;
    const uint2 t1 = (uint2)((uint)seed, (uint)(seed >> 32));
    if (v3 == 0) {
        v2 = philox4x32(v1, t1);
        ++v1.x;
        v1.y += v1.x == 0;
        v3 = 4;
    }
    const uint t2 = v2.x;
    v2 = v2.yzwx;
    --v3;
    if (v3 == 0) {
        v2 = philox4x32(v1, t1);
        ++v1.x;
        v1.y += v1.x == 0;
        v3 = 4;
    }
    const uint t3 = v2.x;
    v2 = v2.yzwx;
    --v3;
    const float t4 = (t2 >> 8) * 5.9604645e-08f;
    const float t5 = (t3 >> 8) * 5.9604645e-08f;
    if (t4 * t4 + t5 * t5 < 1.0f) atomic_add_global_float(&total[0], 4.0f / n);
}
