float half_to_float(ushort bits)
{
    return vload_half(0, (const half*)&bits);
}

ushort float_to_half(float x)
{
    ushort bits;
    vstore_half_rte(x, 0, (half*)&bits);
    return bits;
}

__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void add(global const ushort* restrict a, global const ushort* restrict b, global ushort* restrict c, int n)
{
    const size_t pack = get_global_id(0);
    const size_t first = pack * 4;
    if (first + 4 <= n) {
        ushort4 v1 = ((global const ushort4*)a)[pack];
        ushort4 v2 = ((global const ushort4*)b)[pack];
        ushort4 v3 = 0;
        #pragma unroll
        for (int k = 0; k < 4; ++k) {
            ((ushort*)&v3)[k] = float_to_half(half_to_float(((ushort*)&v1)[k]) + half_to_float(((ushort*)&v2)[k]));
        }
        ((global ushort4*)c)[pack] = v3;
    } else {
        for (size_t i = first; i < n; ++i) {
            c[i] = float_to_half(half_to_float(a[i]) + half_to_float(b[i]));
        }
    }
}
