/* Chooses a solver for each set of bodies that touch or are joined. The direct one is exact for mechanisms,
 * but among the many contacts of a heap it is slow, and gives up with an answer that throws the heap apart.
 */
#include "engines/ode/ode.h"

enum { ITERATIONS = 50, MOST_CONTACTS = 96, MOST_MUTUAL = 8, MOST_MUTUAL_WITH_JOINTS = 32 };

typedef struct island {
    size_t leader;
    int contacts, mutual; /* the second are those between two dynamic bodies */
    bool has_joints;
    double easiest, hardest; /* how readily its dynamic bodies move and turn */
} island;

static island *island_of(island *all, size_t body)
{
    while (all[body].leader != body)
        body = all[body].leader = all[all[body].leader].leader;
    return &all[body];
}

/* At least one of the two is a body. */
static island *join(island *all, const scrim_physics_body *a, const scrim_physics_body *b)
{
    island *kept = island_of(all, (a ? a : b)->index), *other = island_of(all, (b ? b : a)->index);
    if (other != kept) {
        other->leader = kept->leader;
        kept->contacts += other->contacts;
        kept->mutual += other->mutual;
        kept->has_joints |= other->has_joints;
        kept->easiest = fmax(kept->easiest, other->easiest);
        kept->hardest = fmin(kept->hardest, other->hardest);
    }
    return kept;
}

/* Bodies that differ too much for a matrix of them to be factored count as one too. */
static bool is_heap(const island *i)
{
    return i->easiest > 1e12 * i->hardest || i->contacts > MOST_CONTACTS ||
           i->mutual > (i->has_joints ? MOST_MUTUAL_WITH_JOINTS : MOST_MUTUAL);
}

/* Gives whether any is a heap. */
static bool find_islands(const sc_ode *ode, island *all)
{
    const scrim_physics *physics = ode->mechanism->physics;
    for (size_t i = 0; i < physics->body_count; i++) {
        const sc_ode_body *body = &ode->bodies[i];
        all[i] = (island){.leader = i, .hardest = INFINITY};
        if (!dBodyIsKinematic(body->id)) {
            all[i].easiest = fmax(1 / body->mass, body->turn_ease);
            all[i].hardest = 1 / body->mass;
        }
    }
    for (size_t i = 0; i < physics->joint_count; i++)
        if (ode->joints[i].bodies[0] && !ode->mechanism->joints[i].broken)
            join(all, physics->joints[i]->bodies[0], physics->joints[i]->bodies[1])->has_joints = true;
    for (size_t i = 0; i < ode->touches.count; i++) {
        const sc_ode_touch *touch = &ode->touches.data[i];
        const sc_ode_shape *a = &ode->shapes[touch->pair >> 32], *b = &ode->shapes[(uint32_t)touch->pair];
        island *both = join(all, a->collider->body, b->collider->body);
        both->contacts += touch->contacts;
        both->mutual += sc_ode_is_dynamic(a) && sc_ode_is_dynamic(b) ? touch->contacts : 0;
    }
    for (size_t i = 0; i < physics->body_count; i++)
        if (all[i].leader == i && is_heap(&all[i]))
            return true;
    return false;
}

/* ODE steps the bodies that are enabled, and all that is joined to them. */
static void enable(const sc_ode *ode, island *all, bool heaps, bool others)
{
    const scrim_physics *physics = ode->mechanism->physics;
    for (size_t i = 0; i < physics->body_count; i++)
        ((is_heap(island_of(all, i)) ? heaps : others) ? dBodyEnable : dBodyDisable)(ode->bodies[i].id);
    for (size_t i = 0; i < 2 * physics->joint_count; i++)
        if (ode->joints[i / 2].bodies[i % 2] && !physics->joints[i / 2]->bodies[i % 2])
            dBodyDisable(ode->joints[i / 2].bodies[i % 2]);
}

bool sc_ode_solve(sc_ode *ode)
{
    island *all = SC_ARRAY(&ode->scratch, island, ode->mechanism->physics->body_count);
    if (!all || !find_islands(ode, all))
        return dWorldStep(ode->world, ode->substep);
    enable(ode, all, false, true);
    bool solved = dWorldStep(ode->world, ode->substep);
    enable(ode, all, true, false);
    dRandSetSeed(0); /* it shuffles the contacts, and every run must be the same */
    dWorldSetQuickStepNumIterations(ode->world, ITERATIONS);
    solved &= dWorldQuickStep(ode->world, ode->substep) != 0;
    enable(ode, all, true, true);
    return solved;
}
