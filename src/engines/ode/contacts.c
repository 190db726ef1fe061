/* Where colliders touch, and the friction there. */
#include "engines/ode/ode.h"

enum { MOST_CONTACTS = 8, MOST_FOUND = 64, LOOSE = 3 };

#define SLIDING_SPEED 1e-3 /* below it friction is static */
#define BOUNCING_SPEED 0.1 /* below it nothing bounces, so that all comes to rest */

static size_t corner_count(const scrim_physics_collider *c)
{
    return c->kind == SCRIM_PHYSICS_COLLIDER_CONVEX ? c->point_count
           : c->kind == SCRIM_PHYSICS_COLLIDER_BOX || c->kind == SCRIM_PHYSICS_COLLIDER_CYLINDER ? 8
                                                                                                 : 0;
}

/* From the shape's middle, in its own axes. A cylinder has four on each rim, one the farthest `down`. */
static sc_vec3 corner_of(const sc_ode_shape *shape, size_t i, sc_vec3 down)
{
    const scrim_physics_collider *c = shape->collider;
    double x = i & 1 ? 1 : -1, y = i & 2 ? 1 : -1, z = i & 4 ? 1 : -1;
    if (c->kind == SCRIM_PHYSICS_COLLIDER_CONVEX)
        return sc_vec3_of(shape->corners + 3 * i);
    if (c->kind == SCRIM_PHYSICS_COLLIDER_BOX)
        return (sc_vec3){x * c->size[0] / 2, y * c->size[1] / 2, z * c->size[2] / 2};
    double angle = atan2(down.y, down.x) + (double)(i & 3) * SC_PI / 2;
    return (sc_vec3){c->radius * cos(angle), c->radius * sin(angle), z * c->length / 2};
}

/* Adds the corners of `shape` that are inside `other`, found by rays from its middle. `out` is the way out of
 * `other`, or zero if that is not known. `sign` is -1 if `shape` is the second of its pair. */
static int add_corners(const sc_ode *ode, const sc_ode_shape *shape, const sc_ode_shape *other, sc_vec3 out,
                       double sign, dContactGeom *found, int count)
{
    sc_rigid pose = sc_ode_shape_pose(shape);
    sc_vec3 down = sc_quat_turn(sc_quat_back(pose.q), sc_vec3_scale(out, -1));
    for (size_t i = 0; i < corner_count(shape->collider) && count < MOST_FOUND; i++) {
        sc_vec3 arm = sc_quat_turn(pose.q, corner_of(shape, i, down)), corner = sc_vec3_add(pose.p, arm);
        sc_ray_hit hit = {.distance = sc_vec3_length(arm)};
        if (sc_vec3_dot(arm, out) > 0 || !(hit.distance > 0) ||
            !sc_ode_trace(ode, other, pose.p, sc_vec3_unit(arm), &hit) ||
            sc_vec3_dot(hit.normal, out) < 0.9 * sc_vec3_length(out))
            continue;
        dContactGeom *next = &found[count++];
        *next = (dContactGeom){.depth = sc_vec3_dot(sc_vec3_sub(hit.position, corner), hit.normal)};
        sc_vec3_put(corner, next->pos);
        sc_vec3_put(sc_vec3_scale(hit.normal, sign), next->normal);
    }
    return count;
}

/* ODE's contacts with hulls are rough. Rays along the normal, one at each shape, give the true depth there
 * and the face that is touched. Gives whether the shapes do overlap. */
static bool sharpen(const sc_ode *ode, const sc_ode_shape *a, const sc_ode_shape *b, dContactGeom *place)
{
    double reach = 2 * place->depth + 1e-3;
    sc_vec3 point = sc_vec3_of(place->pos), up = sc_vec3_of(place->normal), down = sc_vec3_scale(up, -1);
    sc_ray_hit top = {.distance = 2 * reach}, bottom = top;
    if (!sc_ode_trace(ode, b, sc_vec3_add(point, sc_vec3_scale(up, reach)), down, &top))
        return true;
    if (sc_vec3_dot(top.normal, up) > 0.999)
        sc_vec3_put(top.normal, place->normal);
    if (b->mesh && sc_ode_trace(ode, a, sc_vec3_add(point, sc_vec3_scale(down, reach)), up, &bottom))
        place->depth = sc_vec3_dot(sc_vec3_sub(top.position, bottom.position), up);
    return place->depth >= 0;
}

/* ODE may also push a hull on through a mesh. Its contacts count where the mesh pokes into the hull. */
static int touch_mesh(const sc_ode *ode, const sc_ode_shape *hull, const sc_ode_shape *mesh,
                      dContactGeom *found, int count)
{
    int kept = 0;
    sc_vec3 middle = sc_ode_shape_pose(hull).p;
    for (int i = 0; i < count; i++)
        if (sc_vec3_dot(sc_vec3_sub(middle, sc_vec3_of(found[i].pos)), sc_vec3_of(found[i].normal)) > 0 &&
            sharpen(ode, hull, mesh, &found[i]))
            found[kept++] = found[i];
    return add_corners(ode, hull, mesh, (sc_vec3){0, 0, 0}, 1, found, kept);
}

/* ODE gives a hull, or a cylinder on another, one point of contact, on which it could not rest. */
static int spread(const sc_ode *ode, const sc_ode_shape *a, const sc_ode_shape *b, dContactGeom *found)
{
    if (b->planes)
        (void)sharpen(ode, a, b, found);
    sc_vec3 out = sc_vec3_of(found->normal);
    return add_corners(ode, b, a, sc_vec3_scale(out, -1), -1, found,
                       add_corners(ode, a, b, out, 1, found, 1));
}

/* A capsule that lies on a box or a mesh may likewise get one point, and rock. Its ends are tried as balls.
 */
static int add_ends(const sc_ode *ode, const sc_ode_shape *capsule, const sc_ode_shape *other,
                    dContactGeom *found, int count)
{
    const scrim_physics_collider *c = capsule->collider;
    sc_rigid pose = sc_rigid_within(ode->mechanism->bodies[c->body->index].pose, sc_rigid_of(&c->pose));
    for (int end = -1; c->kind == SCRIM_PHYSICS_COLLIDER_CAPSULE && end <= 1 && count < MOST_FOUND;
         end += 2) {
        sc_vec3 center = sc_rigid_point(pose, (sc_vec3){0, 0, end * c->length / 2});
        dGeomSphereSetRadius(ode->probe, c->radius);
        dGeomSetPosition(ode->probe, center.x, center.y, center.z);
        count += dCollide(ode->probe, other->id, 1, &found[count], sizeof *found);
    }
    return count;
}

/* Keeps the deepest, and then each time the one farthest from those kept, since solving costs their cube. */
static int thin_out(dContactGeom *found, int count)
{
    int kept = 0;
    for (; kept < SC_MIN(count, MOST_CONTACTS); kept++) {
        int best = -1;
        double best_score = kept ? 1e-4 : -1;
        for (int i = kept; i < count; i++) {
            double score = kept ? (double)INFINITY : found[i].depth;
            for (int k = 0; k < kept; k++)
                score = fmin(score,
                             sc_vec3_length(sc_vec3_sub(sc_vec3_of(found[i].pos), sc_vec3_of(found[k].pos))));
            if (score > best_score && fabs(sc_vec3_length(sc_vec3_of(found[i].normal)) - 1) < 0.01) {
                best = i;
                best_score = score;
            }
        }
        if (best < 0)
            break;
        dContactGeom chosen = found[best];
        found[best] = found[kept];
        found[kept] = chosen;
    }
    return kept;
}

static sc_vec3 along_surface(sc_vec3 v, sc_vec3 normal)
{
    return sc_vec3_sub(v, sc_vec3_scale(normal, sc_vec3_dot(v, normal)));
}

static sc_vec3 slip_at(const sc_ode_shape *a, const sc_ode_shape *b, const dContactGeom *place)
{
    sc_vec3 point = sc_vec3_of(place->pos);
    return along_surface(sc_vec3_sub(sc_ode_velocity_at(dGeomGetBody(a->id), point),
                                     sc_ode_velocity_at(dGeomGetBody(b->id), point)),
                         sc_vec3_of(place->normal));
}

/* The acceleration that its weight and its ports give a shape's body. */
static sc_vec3 pull_on(const sc_ode *ode, const sc_ode_shape *shape)
{
    const sc_body_state *state = &ode->mechanism->bodies[shape->collider->body->index];
    return sc_vec3_add(sc_vec3_of(ode->mechanism->physics->gravity),
                       sc_vec3_scale(state->force, 1 / state->mass));
}

/* A body that settles on a slope slips a little. It has come loose only if it gains speed under static
 * friction, or has more than a few substeps' fall would give it. */
static int count_gains(const sc_ode_touch *before, double slip, double fall)
{
    if (slip <= SLIDING_SPEED)
        return 0;
    if (before->gains == LOOSE || slip > SLIDING_SPEED + 4 * fall)
        return LOOSE;
    return before->force > 0 && slip > before->slip ? before->gains + 1 : 0;
}

/* A sliding contact is held back along its slip. Across that it resists only as much as turning the same
 * force would, so that a body's path can bend. One that holds has its full strength against the body's pull.
 */
static void add_contact(sc_ode *ode, const sc_ode_shape *a, const sc_ode_shape *b, const dContactGeom *place,
                        double last_force)
{
    const scrim_physics_collider *x = a->collider, *y = b->collider;
    const dBodyID bodies[] = {dGeomGetBody(a->id), dGeomGetBody(b->id)};
    size_t touch = ode->touches.count - 1;
    sc_vec3 normal = sc_vec3_of(place->normal), slip = slip_at(a, b, place);
    bool slides = ode->touches.data[touch].gains == LOOSE && sc_vec3_length(slip) > SLIDING_SPEED;
    double friction = slides ? (x->dynamic_friction + y->dynamic_friction) / 2
                             : (x->static_friction + y->static_friction) / 2;
    double grip = friction * last_force;
    /* A little give, in proportion, shares a load between contacts that say the same thing. */
    double least = sc_ode_least_give(bodies, sc_vec3_of(place->pos));
    double give = fmax(1e-6 / ode->bodies[x->body->index].mass, least);
    dContact contact = {.geom = *place};
    contact.surface = (dSurfaceParameters){
        .mode = dContactApprox1 | dContactBounce | dContactFDir1 | dContactSoftCFM | dContactSlip1 |
                dContactSlip2,
        .mu = friction,
        .bounce = (x->restitution + y->restitution) / 2,
        .bounce_vel = BOUNCING_SPEED,
        .soft_cfm = give,
        .slip1 = fmax(SC_ODE_GIVE, least),
        .slip2 = slides && grip > 1e-12 ? fmax(sc_vec3_length(slip) / grip, least) : give};
    sc_vec3 first = slides ? slip : along_surface(pull_on(ode, a), normal);
    sc_vec3_put(sc_vec3_length(first) > 1e-6 ? sc_vec3_unit(first) : sc_vec3_perpendicular(normal),
                contact.fdir1);
    dJointID joint = dJointCreateContact(ode->world, ode->passing, &contact);
    dJointAttach(joint, bodies[0], bodies[1]);
    sc_ode_watch(ode, joint, (sc_ode_row){.direction = normal, .touch = touch, .joint = SIZE_MAX});
}

static void touch(sc_ode *ode, const sc_ode_shape *a, const sc_ode_shape *b, const sc_ode_touch *before)
{
    dContactGeom found[MOST_FOUND];
    int count = dCollide(a->id, b->id, MOST_FOUND / 2, found, sizeof *found);
    if (!count)
        return;
    if (a->planes && b->mesh)
        count = touch_mesh(ode, a, b, found, count);
    else if (count == 1 && b->collider->kind != SCRIM_PHYSICS_COLLIDER_PLANE)
        count = spread(ode, a, b, found);
    count = thin_out(found, add_ends(ode, a, b, found, count));
    sc_ode_touch now = {.pair = before->pair, .contacts = count};
    for (int i = 0; i < count; i++)
        now.slip += sc_vec3_length(slip_at(a, b, &found[i])) / count;
    now.gains = count_gains(before, now.slip, sc_vec3_length(pull_on(ode, a)) * ode->substep);
    if (!count || !SC_PUSH(ode->context, &ode->touches, now))
        return;
    for (int i = 0; i < count; i++)
        add_contact(ode, a, b, &found[i], before->force);
}

static void note_pair(void *solver, dGeomID a, dGeomID b)
{
    sc_ode *ode = solver;
    const scrim_physics_collider *x = ((const sc_ode_shape *)dGeomGetData(a))->collider;
    const scrim_physics_collider *y = ((const sc_ode_shape *)dGeomGetData(b))->collider;
    if (scrim_physics_collides(ode->mechanism->physics, x, y))
        (void)SC_PUSH(ode->context, &ode->pairs,
                      (uint64_t)SC_MIN(x->index, y->index) << 32 | SC_MAX(x->index, y->index));
}

static int pair_order(const void *a, const void *b, void *unused)
{
    (void)unused;
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* Pairs are taken in stage order, so that the result does not depend on how the broad phase finds them. */
void sc_ode_add_contacts(sc_ode *ode)
{
    size_t left = ode->touches.count;
    const sc_ode_touch *earlier = sc_arena_copy(&ode->scratch, ode->touches.data, left, sizeof *earlier);
    ode->pairs.count = ode->touches.count = 0;
    dSpaceCollide(ode->space, ode, note_pair);
    sc_sort(ode->pairs.data, ode->pairs.count, sizeof(uint64_t), pair_order, NULL);
    for (size_t i = 0; i < ode->pairs.count; i++) {
        uint64_t pair = ode->pairs.data[i];
        for (; earlier && left && earlier->pair < pair; left--)
            earlier++;
        sc_ode_touch before =
            earlier && left && earlier->pair == pair ? *earlier : (sc_ode_touch){.pair = pair};
        const sc_ode_shape *a = &ode->shapes[pair >> 32], *b = &ode->shapes[(uint32_t)pair];
        if (sc_ode_is_dynamic(a))
            touch(ode, a, b, &before);
        else if (sc_ode_is_dynamic(b))
            touch(ode, b, a, &before);
    }
}
