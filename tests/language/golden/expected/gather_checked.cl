void report_fault(global long* faults, uchar* failed, int site, long value, long first, long count)
{
    if (*failed) return;
    *failed = 1;
    if (atomic_cmpxchg((volatile global int*)faults, 0, 1) != 0) return;
    faults[1] = site;
    faults[2] = value;
    faults[3] = first;
    faults[4] = count;
    for (int d = 0; d < 3; ++d) faults[5 + d] = get_global_id(d);
}

kernel void gather(global const int* indices, int indices_size, global const float* in, int in_size, global float* out,
                   int out_size, int n, global long* faults)
{
    uchar failed[1] = {0};
    const int i = get_global_id(0);
    if (i >= n) return;
    const bool t1 = (ulong)i < indices_size;
    if (!t1) report_fault(faults, failed, 0, i, 0, indices_size);
    if (!(indices[t1 ? (ulong)i : 0UL] % 2 == 0)) report_fault(faults, failed, 1, 0, 0, 0);
    const bool t2 = (ulong)i < out_size;
    if (!t2) report_fault(faults, failed, 2, i, 0, out_size);
    const bool t3 = (ulong)i < indices_size;
    if (!t3) report_fault(faults, failed, 3, i, 0, indices_size);
    const int t4 = indices[t3 ? (ulong)i : 0UL];
    const ulong t5 = (ulong)t4;
    const bool t6 = t5 < in_size;
    if (!t6) report_fault(faults, failed, 4, t4, 0, in_size);
    const ulong t7 = t2 ? (ulong)i : 0UL;
    const float t8 = in[t6 ? t5 : 0UL];
    if (!failed[0]) out[t7] = t8;
    if (!(0UL < in_size)) report_fault(faults, failed, 5, 0, 0, in_size);
    printf("%d: %.2f\n", i, in[0]);
}
