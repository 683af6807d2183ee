int shuffle_up_int(int x, int lane)
{
    int y;
    asm volatile("shfl.sync.up.b32 %0, %1, %2, 0, %3;" : "=r"(y) : "r"(x), "r"(lane), "r"(0xffffffff));
    return y;
}

__attribute__((reqd_work_group_size(256, 1, 1)))
kernel void sum(global const int* in, global int* totals, int n)
{
    local int totals_2[8];
    const int item = get_local_id(0);
    const int lane = item % 32U;
    const int subgroup = item / 32U;
    const int group = get_group_id(0);
    const size_t i = get_global_id(0);
    int v1 = i < n ? in[i] : 0;
    #pragma unroll
    for (int power = 0; power < 5; ++power) {
        const int t1 = 1 << power;
        const int t2 = shuffle_up_int(v1, t1);
        if (lane >= t1) v1 = t2 + v1;
    }
    const int t3 = v1;
    if (lane == 31) totals_2[subgroup] = t3;
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (subgroup == 0) {
        const bool t4 = lane < 8;
        int v2 = totals_2[t4 ? lane : 0];
        #pragma unroll
        for (int power = 0; power < 5; ++power) {
            const int t5 = 1 << power;
            const int t6 = shuffle_up_int(v2, t5);
            if (lane >= t5 && lane < 8) v2 = t6 + v2;
        }
        const int t7 = v2;
        if (t4 && lane > 0) totals_2[lane] = t7;
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    const int t8 = totals_2[7];
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (item == 0) totals[group] = t8;
}
