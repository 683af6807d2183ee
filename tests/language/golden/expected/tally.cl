kernel void tally(global const uchar* bytes, int bytes_size, global int* counts, int n)
{
    local int tile[256];
    const int item = get_local_id(0);
    const int items = get_local_size(0);
    const int i = get_global_id(0);
    for (int k = item; k < 256; k += items) tile[k] = 0;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    for (int k = i; k < bytes_size; k += n) atomic_add(&tile[bytes[k]], 1);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    for (int k = item; k < 256; k += items) atomic_add(&counts[k], tile[k]);
}
