kernel void add(global const float* a, int a_cols, global const float* b, int b_cols, global float* c, int c_cols)
{
    const size_t row = get_global_id(1);
    const size_t col = get_global_id(0);
    c[row * c_cols + col] = a[row * a_cols + col] + b[row * b_cols + col];
}
