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
    const int t2 = min(256 - t1, 16);
    if (t2 > 1) {
        int v1 = totals_2[t1];
        for (int k = 1; k < t2; ++k) {
            v1 += totals_2[t1 + k];
            totals_2[t1 + k] = v1;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (item == 0) {
        int v2 = totals_2[15];
        for (int k = 1; k < 16; ++k) {
            v2 += totals_2[k * 16 + 15];
            totals_2[k * 16 + 15] = v2;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    const int t3 = item % 16;
    if (item >= 16 && t3 != 15) totals_2[item] = totals_2[item - t3 - 1] + totals_2[item];
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    const int t4 = totals_2[255];
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (item == 0) totals[group] = t4;
}
