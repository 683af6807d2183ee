kernel void stencil(global const float* u, int u_cols, global float* v, int v_cols)
{
    const int row = get_global_id(1);
    const int col = get_global_id(0);
    v[row * v_cols + col] = 0.25f * (u[(row - 1) * u_cols + col] + u[(row + 1) * u_cols + col] +
        u[row * u_cols + (col - 1)] + u[row * u_cols + (col + 1)]);
}
