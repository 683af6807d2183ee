typedef struct __attribute__((aligned(16))) {
    short3 first;
    int second;
} pair_short3_int;

constant union { uchar table_bytes[24]; short3 table[3]; } table = {{1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0,
    0, 0, 0, 1, 0, 0, 0}};

kernel void triples(global pair_short3_int* out)
{
    const int i = get_global_id(0);
    out[i] = (pair_short3_int){convert_short3(table.table[i % 3]), 7};
}
