__attribute__((reqd_work_group_size(1, 1, 1)))
kernel void add(global const float* restrict a, int a_cols, global const float* restrict b, int b_cols,
                global float* restrict c, int c_cols, int cols)
{
    const size_t row = get_global_id(1);
    const size_t first = get_global_id(0) * 4096;
    const size_t end = min(first + 4096, (ulong)cols);
    #pragma clang loop interleave_count(4)
    for (size_t col = first; col < end; ++col) {
        c[row * c_cols + col] = a[row * a_cols + col] + b[row * b_cols + col];
    }
}
