// Adds one array to another. The host defines Real.
kernel void accumulate(const int n, global const Real* from, global Real* into)
{
    const int i = get_global_id(0);
    if (i < n) into[i] += from[i];
}
