kernel void hash(global uint* words, global short* levels)
{
    const size_t i = get_global_id(0);
    uint v1 = words[i];
    v1 ^= v1 >> 16;
    v1 *= 0x7feb352dU;
    v1 = ((v1 << 5) | (v1 >> 27)) + (levels[i] & 255);
    levels[i] += v1 % 3 == 0;
    const uint t1 = words[i];
    words[i] = v1;
    v1 = t1;
}
