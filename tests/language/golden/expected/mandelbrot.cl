typedef struct {
    float re;
    float im;
} complex_float;

kernel void mandelbrot(float scale, int limit, global int* counts, int counts_cols)
{
    const int row = get_global_id(1);
    const int col = get_global_id(0);
    complex_float v1 = {0};
    int v2 = 0;
    const float t1 = col * scale - 2.0f;
    const float t2 = row * scale - 1.0f;
    while (v2 < limit && v1.re * v1.re + v1.im * v1.im < 4.0f) {
        v1 = (complex_float){v1.re * v1.re - v1.im * v1.im + t1, v1.re * v1.im + v1.im * v1.re + t2};
        ++v2;
    }
    counts[row * counts_cols + col] = v2;
}
