__attribute__((reqd_work_group_size(16, 16, 1)))
kernel void multiply(global const float* a, int a_cols, global const float* b, int b_cols, global float* c, int c_cols)
{
    local float tile[256];
    local float tile_2[256];
    const int local_row = get_local_id(1);
    const int local_col = get_local_id(0);
    const int row = get_global_id(1);
    const int col = get_global_id(0);
    float v1 = 0.0f;
    for (int k = 0; k < a_cols; k += 16) {
        tile[local_row * 16 + local_col] = a[row * a_cols + (k + local_col)];
        tile_2[local_row * 16 + local_col] = b[(k + local_row) * b_cols + col];
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        #pragma unroll
        for (int j = 0; j < 16; ++j) v1 += tile[local_row * 16 + j] * tile_2[j * 16 + local_col];
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    }
    c[row * c_cols + col] = v1;
}
