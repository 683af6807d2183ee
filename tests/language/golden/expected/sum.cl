__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void sum(global const int* in, global int* totals, int n)
{
    local int totals_2[256];
    const int item = get_local_id(0);
    const int group = get_group_id(0);
    const size_t i = get_global_id(0);
    totals_2[item] = i < n ? in[i] : 0;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    const int t1 = item * 16;
    const int t2 = min(t1 + 16, 256);
    for (int k = t1 + 1; k < t2; ++k) totals_2[k] = totals_2[k - 1] + totals_2[k];
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (item == 0) {
        for (int k = 1; k < 16; ++k) {
            const int t3 = k * 16;
            const int t4 = t3 + 15;
            totals_2[t4] = totals_2[t3 - 1] + totals_2[t4];
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    const int t5 = item % 16;
    if (item >= 16 && t5 != 15) totals_2[item] = totals_2[item - t5 - 1] + totals_2[item];
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    const int t6 = totals_2[255];
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (item == 0) totals[group] = t6;
}
