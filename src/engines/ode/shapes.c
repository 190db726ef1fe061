/* Colliders, the contacts between them, and rays. */
#include "engines/ode/ode.h"

enum { MOST_CONTACTS = 8, MOST_FOUND = 64 };

#define SLIDING_SPEED 1e-3 /* below it friction is static */
#define BOUNCING_SPEED 0.1 /* below it nothing bounces, so that all comes to rest */

/* ODE wants a hull's origin inside it. */
static sc_v3 middle_of(const scrim_collider *hull)
{
    sc_v3 sum = {0, 0, 0};
    for (size_t i = 0; i < hull->point_count; i++)
        sum = sc_v3_add(sum, sc_v3_of(hull->points + 3 * i));
    return sc_v3_times(sum, 1 / (double)hull->point_count);
}

static dGeomID make_convex(sc_ode *ode, const scrim_collider *c)
{
    dReal *planes = SC_ARRAY(&ode->arena, dReal, 4 * c->triangle_count);
    dReal *points = SC_ARRAY(&ode->arena, dReal, 3 * c->point_count);
    unsigned *polygons = SC_ARRAY(&ode->arena, unsigned, 4 * c->triangle_count);
    if (!planes || !points || !polygons)
        return NULL;
    sc_v3 middle = middle_of(c);
    for (size_t i = 0; i < c->point_count; i++)
        sc_v3_store(sc_v3_sub(sc_v3_of(c->points + 3 * i), middle), points + 3 * i);
    for (size_t i = 0; i < c->triangle_count; i++) {
        const uint32_t *t = c->triangles + 3 * i;
        sc_v3 a = sc_v3_of(points + 3 * t[0]);
        sc_v3 normal = sc_v3_unit(sc_v3_cross(sc_v3_sub(sc_v3_of(points + 3 * t[1]), a),
                                              sc_v3_sub(sc_v3_of(points + 3 * t[2]), a)));
        sc_v3_store(normal, planes + 4 * i);
        planes[4 * i + 3] = sc_v3_dot(normal, a);
        memcpy(polygons + 4 * i, (const unsigned[]){3, t[0], t[1], t[2]}, sizeof(unsigned[4]));
    }
    return dCreateConvex(ode->space, planes, (unsigned)c->triangle_count, points, (unsigned)c->point_count,
                         polygons);
}

static dGeomID make_mesh(sc_ode *ode, sc_ode_shape *shape)
{
    const scrim_collider *c = shape->collider;
    shape->mesh = dGeomTriMeshDataCreate();
    dGeomTriMeshDataBuildDouble(shape->mesh, c->points, sizeof(double[3]), (int)c->point_count, c->triangles,
                                (int)(3 * c->triangle_count), sizeof(uint32_t[3]));
    /* Hulls need these to collide with it. */
    if (!dGeomTriMeshDataPreprocess2(shape->mesh, 1U << dTRIDATAPREPROCESS_BUILD_FACE_ANGLES, NULL))
        return NULL;
    return dCreateTriMesh(ode->space, shape->mesh, NULL, NULL, NULL);
}

static dGeomID make_geom(sc_ode *ode, sc_ode_shape *shape)
{
    const scrim_collider *c = shape->collider;
    sc_rigid pose = sc_rigid_of(&c->pose);
    sc_v3 up = sc_quat_turn(pose.q, sc_v3_axis(2));
    switch (c->kind) {
    case SCRIM_COLLIDER_BOX:
        return dCreateBox(ode->space, c->size[0], c->size[1], c->size[2]);
    case SCRIM_COLLIDER_SPHERE:
        return dCreateSphere(ode->space, c->radius);
    case SCRIM_COLLIDER_CYLINDER:
        return dCreateCylinder(ode->space, c->radius, c->length);
    case SCRIM_COLLIDER_CAPSULE:
        return dCreateCapsule(ode->space, c->radius, c->length);
    case SCRIM_COLLIDER_PLANE:
        return dCreatePlane(ode->space, up.x, up.y, up.z, sc_v3_dot(up, pose.p));
    case SCRIM_COLLIDER_CONVEX:
        return make_convex(ode, c);
    default:
        return make_mesh(ode, shape);
    }
}

void sc_ode_place_shape(const sc_ode *ode, const sc_ode_shape *shape)
{
    const scrim_collider *c = shape->collider;
    sc_rigid at = sc_ode_frame(ode, c->body, &c->pose);
    if (c->kind == SCRIM_COLLIDER_CONVEX)
        at.p = sc_rigid_point(at, middle_of(c));
    const dQuaternion turn = {at.q.w, at.q.x, at.q.y, at.q.z};
    if (c->body) {
        dGeomSetOffsetPosition(shape->id, at.p.x, at.p.y, at.p.z);
        dGeomSetOffsetQuaternion(shape->id, turn);
    } else if (c->kind != SCRIM_COLLIDER_PLANE) {
        dGeomSetPosition(shape->id, at.p.x, at.p.y, at.p.z);
        dGeomSetQuaternion(shape->id, turn);
    }
}

bool sc_ode_add_shape(sc_ode *ode, sc_ode_shape *shape)
{
    enum { FIXED = 1, MOVING = 2 };
    const scrim_body *body = shape->collider->body;
    if (!(shape->id = make_geom(ode, shape)))
        return false;
    dGeomSetData(shape->id, shape);
    dGeomSetCategoryBits(shape->id, body ? MOVING : FIXED);
    dGeomSetCollideBits(shape->id, body ? FIXED | MOVING : MOVING);
    if (body)
        dGeomSetBody(shape->id, ode->bodies[body->index].id);
    sc_ode_place_shape(ode, shape);
    return true;
}

/* ODE gives a hull one point of contact, on which it could not rest. The corners that touch are added, each
 * found as a small ball just inside the hull. */
static int add_corners(const sc_ode *ode, const sc_ode_shape *hull, const sc_ode_shape *other, double sign,
                       dContactGeom *found, int count)
{
    const double radius = 0.005;
    const scrim_collider *c = hull->collider;
    if (c->kind != SCRIM_COLLIDER_CONVEX || !c->body || other->collider->kind == SCRIM_COLLIDER_PLANE)
        return count;
    sc_rigid pose = sc_rigid_within(ode->mechanism->bodies[c->body->index].pose, sc_rigid_of(&c->pose));
    sc_v3 out = sc_v3_times(sc_v3_of(found->normal), sign);
    double level = sc_v3_dot(out, sc_v3_of(found->pos)) + found->depth + radius;
    dGeomSphereSetRadius(ode->probe, radius);
    for (size_t i = 0; i < c->point_count && count < MOST_FOUND; i++) {
        sc_v3 corner = sc_rigid_point(pose, sc_v3_of(c->points + 3 * i)),
              center = sc_v3_add(corner, sc_v3_times(out, radius));
        if (sc_v3_dot(out, corner) > level)
            continue;
        dContactGeom *next = &found[count];
        dGeomSetPosition(ode->probe, center.x, center.y, center.z);
        if (!dCollide(ode->probe, other->id, 1, next, sizeof *next) ||
            sc_v3_dot(sc_v3_of(next->normal), out) < 0.9)
            continue;
        sc_v3_store(corner, next->pos);
        memcpy(next->normal, found->normal, sizeof next->normal);
        count++;
    }
    return count;
}

/* A capsule that lies on a box or a mesh may likewise get one point, and rock. Its ends are tried as balls.
 */
static int add_ends(const sc_ode *ode, const sc_ode_shape *capsule, const sc_ode_shape *other,
                    dContactGeom *found, int count)
{
    const scrim_collider *c = capsule->collider;
    sc_rigid pose = sc_rigid_within(ode->mechanism->bodies[c->body->index].pose, sc_rigid_of(&c->pose));
    for (int end = -1; c->kind == SCRIM_COLLIDER_CAPSULE && end <= 1 && count < MOST_FOUND; end += 2) {
        sc_v3 center = sc_rigid_point(pose, (sc_v3){0, 0, end * c->length / 2});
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
                score = fmin(score, sc_v3_length(sc_v3_sub(sc_v3_of(found[i].pos), sc_v3_of(found[k].pos))));
            if (score > best_score && fabs(sc_v3_length(sc_v3_of(found[i].normal)) - 1) < 0.01) {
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

/* The first direction of friction follows the slip, so that sliding is the same whichever way it goes. */
static void add_contact(sc_ode *ode, const sc_ode_shape *a, const sc_ode_shape *b, const dContactGeom *place)
{
    const scrim_collider *x = a->collider, *y = b->collider;
    dBodyID bodies[] = {dGeomGetBody(a->id), dGeomGetBody(b->id)};
    sc_v3 point = sc_v3_of(place->pos), normal = sc_v3_of(place->normal);
    sc_v3 velocity = sc_v3_sub(sc_ode_velocity_at(bodies[0], point), sc_ode_velocity_at(bodies[1], point));
    sc_v3 slip = sc_v3_sub(velocity, sc_v3_times(normal, sc_v3_dot(velocity, normal)));
    bool slides = sc_v3_length(slip) > SLIDING_SPEED;
    dContact contact = {.geom = *place};
    contact.surface = (dSurfaceParameters){
        .mode = dContactApprox1 | dContactBounce | dContactFDir1 | dContactSoftCFM,
        .mu = slides ? (x->dynamic_friction + y->dynamic_friction) / 2
                     : (x->static_friction + y->static_friction) / 2,
        .bounce = (x->restitution + y->restitution) / 2,
        .bounce_vel = BOUNCING_SPEED,
        /* A little give, in proportion, shares a load between contacts that say the same thing. */
        .soft_cfm = 1e-6 / ode->mechanism->bodies[x->body->index].mass};
    sc_v3_store(slides ? sc_v3_unit(slip) : sc_v3_across(normal), contact.fdir1);
    dJointID joint = dJointCreateContact(ode->world, ode->passing, &contact);
    dJointAttach(joint, bodies[0], bodies[1]);
    sc_ode_watch(ode, joint,
                 (sc_ode_row){.direction = normal, .colliders = {x->index, y->index}, .joint = SIZE_MAX});
}

static bool is_dynamic(const sc_ode_shape *shape)
{
    return shape->collider->body && !dBodyIsKinematic(dGeomGetBody(shape->id));
}

static void touch(sc_ode *ode, const sc_ode_shape *a, const sc_ode_shape *b)
{
    dContactGeom found[MOST_FOUND];
    int count = dCollide(a->id, b->id, MOST_FOUND / 2, found, sizeof *found);
    if (!count)
        return;
    count = add_corners(ode, b, a, -1, found, add_corners(ode, a, b, 1, found, count));
    count = thin_out(found, add_ends(ode, a, b, found, count));
    for (int i = 0; i < count; i++)
        add_contact(ode, a, b, &found[i]);
}

static void note_pair(void *solver, dGeomID a, dGeomID b)
{
    sc_ode *ode = solver;
    const scrim_collider *x = ((const sc_ode_shape *)dGeomGetData(a))->collider;
    const scrim_collider *y = ((const sc_ode_shape *)dGeomGetData(b))->collider;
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
    ode->pairs.count = 0;
    dSpaceCollide(ode->space, ode, note_pair);
    sc_sort(ode->pairs.data, ode->pairs.count, sizeof(uint64_t), pair_order, NULL);
    for (size_t i = 0; i < ode->pairs.count; i++) {
        const sc_ode_shape *a = &ode->shapes[ode->pairs.data[i] >> 32],
                           *b = &ode->shapes[(uint32_t)ode->pairs.data[i]];
        if (is_dynamic(a))
            touch(ode, a, b);
        else if (is_dynamic(b))
            touch(ode, b, a);
    }
}

typedef struct search {
    const sc_ode *ode;
    const scrim_body *ignored;
    sc_ray_hit *hit;
    bool found;
} search;

static void try_shape(void *data, dGeomID a, dGeomID b)
{
    search *s = data;
    const sc_ode_shape *shape = dGeomGetData(a == s->ode->ray ? b : a);
    dContactGeom place;
    if ((s->ignored && shape->collider->body == s->ignored) ||
        !dCollide(s->ode->ray, shape->id, 1, &place, sizeof place) || place.depth > s->hit->distance)
        return;
    *s->hit = (sc_ray_hit){place.depth, sc_v3_of(place.pos), sc_v3_of(place.normal)};
    s->found = true;
}

bool sc_ode_cast(void *solver, sc_v3 from, sc_v3 direction, const scrim_body *ignored, sc_ray_hit *hit)
{
    search s = {solver, ignored, hit, false};
    dAllocateODEDataForThread((unsigned)dAllocateMaskAll);
    dGeomRaySetClosestHit(s.ode->ray, 1);
    dGeomRaySetLength(s.ode->ray, hit->distance);
    dGeomRaySet(s.ode->ray, from.x, from.y, from.z, direction.x, direction.y, direction.z);
    dSpaceCollide2(s.ode->ray, (dGeomID)s.ode->space, &s, try_shape);
    if (s.found && sc_v3_dot(hit->normal, direction) > 0)
        hit->normal = sc_v3_times(hit->normal, -1);
    return s.found;
}
