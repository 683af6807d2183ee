// shapes.cl.hpp is what release 0.1.0 wrote for `quoth bind -DBIAS=1 shapes.cl`. Never write it again.
typedef struct {
    int width, height;
} box;

kernel void scale(int k, global int* a) { a[get_global_id(0)] = k * a[get_global_id(0)] + BIAS; }

kernel void areas(global const box* boxes, global int* out) {
    const size_t i = get_global_id(0);
    out[i] = boxes[i].width * boxes[i].height;
}

kernel void swap_pairs(constant float2* in, global float2* out, local float2* pair) {
    pair[get_local_id(0)] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = pair[1 - get_local_id(0)];
}
