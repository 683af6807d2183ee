constant float table[5] = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};

float4 pixel(global const uchar4* a, int b, int a_size)
{
    return convert_float4(a[clamp(b, 0, a_size - 1)]);
}

kernel void blur(global const uchar4* in, int in_size, global uchar4* out)
{
    const int i = get_global_id(0);
    float4 v1 = 0;
    for (int k = 0; k < 5; ++k) v1 += table[k] * pixel(in, i + k - 2, in_size);
    out[i] = convert_uchar4_sat(v1 + 0.5f);
}
