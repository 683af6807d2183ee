typedef struct {
    float4 pos;
    float4 vel;
    float mass;
    uchar alive;
} particle;

kernel void advance(global particle* ps, float dt)
{
    const size_t i = get_global_id(0);
    if (!ps[i].alive) return;
    ps[i].vel.y -= 9.81f * dt;
    ps[i].pos += ps[i].vel * dt;
    if (ps[i].pos.y < 0.0f) ps[i].alive = false;
}
