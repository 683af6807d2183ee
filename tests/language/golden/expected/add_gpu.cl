__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void add(global const float* restrict a, global const float* restrict b, global float* restrict c, int n)
{
    const size_t first = get_group_id(0) * 1024 + get_local_id(0);
    if (first + 768 < n) {
        #pragma unroll
        for (int k = 0; k < 4; ++k) {
            const size_t i = first + k * 256;
            c[i] = a[i] + b[i];
        }
    } else {
        for (size_t i = first; i < n; i += 256) c[i] = a[i] + b[i];
    }
}
