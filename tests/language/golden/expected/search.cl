kernel void search(global const float* sorted, int sorted_size, global const float* keys, global int* found)
{
    const size_t i = get_global_id(0);
    int v1 = 0;
    int v2 = sorted_size;
    const float t1 = keys[i];
    while (v1 < v2) {
        const int t2 = v1 + (v2 - v1) / 2;
        if (sorted[t2] < t1) {
            v1 = t2 + 1;
        } else if (sorted[t2] > t1) {
            v2 = t2;
        } else {
            v1 = t2;
            break;
        }
    }
    found[i] = v1 < sorted_size && sorted[v1] == t1 ? v1 : -1;
}
