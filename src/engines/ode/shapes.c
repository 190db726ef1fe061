/* Colliders, and rays against them. */
#include "engines/ode/ode.h"

/* ODE wants a hull's origin inside it. */
static sc_vec3 middle_of(const scrim_physics_collider *hull)
{
    sc_vec3 sum = {0, 0, 0};
    for (size_t i = 0; i < hull->point_count; i++)
        sum = sc_vec3_add(sum, sc_vec3_of(hull->points + 3 * i));
    return sc_vec3_scale(sum, 1 / (double)hull->point_count);
}

static dGeomID make_convex(sc_ode *ode, sc_ode_shape *shape)
{
    const scrim_physics_collider *c = shape->collider;
    dReal *planes = SC_ARRAY(&ode->arena, dReal, 4 * c->triangle_count);
    dReal *points = SC_ARRAY(&ode->arena, dReal, 3 * c->point_count);
    unsigned *polygons = SC_ARRAY(&ode->arena, unsigned, 4 * c->triangle_count);
    if (!planes || !points || !polygons)
        return NULL;
    sc_vec3 middle = middle_of(c);
    for (size_t i = 0; i < c->point_count; i++)
        sc_vec3_put(sc_vec3_sub(sc_vec3_of(c->points + 3 * i), middle), points + 3 * i);
    for (size_t i = 0; i < c->triangle_count; i++) {
        const uint32_t *t = c->triangles + 3 * i;
        sc_vec3 a = sc_vec3_of(points + 3 * t[0]);
        sc_vec3 normal = sc_vec3_unit(sc_vec3_cross(sc_vec3_sub(sc_vec3_of(points + 3 * t[1]), a),
                                                    sc_vec3_sub(sc_vec3_of(points + 3 * t[2]), a)));
        sc_vec3_put(normal, planes + 4 * i);
        planes[4 * i + 3] = sc_vec3_dot(normal, a);
        memcpy(polygons + 4 * i, (const unsigned[]){3, t[0], t[1], t[2]}, sizeof(unsigned[4]));
    }
    shape->planes = planes;
    shape->corners = points;
    return dCreateConvex(ode->space, planes, (unsigned)c->triangle_count, points, (unsigned)c->point_count,
                         polygons);
}

static dGeomID make_mesh(sc_ode *ode, sc_ode_shape *shape)
{
    const scrim_physics_collider *c = shape->collider;
    const uint32_t *t = c->triangles;
    /* ODE builds no tree for one triangle, and then crashes on the lack of it. */
    if (c->triangle_count == 1 &&
        !(t = sc_arena_copy(&ode->arena, (const uint32_t[]){t[0], t[1], t[2], t[0], t[1], t[2]}, 6,
                            sizeof *t)))
        return NULL;
    shape->mesh = dGeomTriMeshDataCreate();
    dGeomTriMeshDataBuildDouble(shape->mesh, c->points, sizeof(double[3]), (int)c->point_count, t,
                                (int)(3 * SC_MAX(c->triangle_count, 2)), sizeof(uint32_t[3]));
    /* Hulls need these to collide with it. */
    if (!dGeomTriMeshDataPreprocess2(shape->mesh, 1U << dTRIDATAPREPROCESS_BUILD_FACE_ANGLES, NULL))
        return NULL;
    return dCreateTriMesh(ode->space, shape->mesh, NULL, NULL, NULL);
}

static dGeomID make_geom(sc_ode *ode, sc_ode_shape *shape)
{
    const scrim_physics_collider *c = shape->collider;
    sc_rigid pose = sc_rigid_of(&c->pose);
    sc_vec3 up = sc_quat_turn(pose.q, sc_vec3_axis(2));
    switch (c->kind) {
    case SCRIM_PHYSICS_COLLIDER_BOX:
        return dCreateBox(ode->space, c->size[0], c->size[1], c->size[2]);
    case SCRIM_PHYSICS_COLLIDER_SPHERE:
        return dCreateSphere(ode->space, c->radius);
    case SCRIM_PHYSICS_COLLIDER_CYLINDER:
        return dCreateCylinder(ode->space, c->radius, c->length);
    case SCRIM_PHYSICS_COLLIDER_CAPSULE:
        return dCreateCapsule(ode->space, c->radius, c->length);
    case SCRIM_PHYSICS_COLLIDER_PLANE:
        return dCreatePlane(ode->space, up.x, up.y, up.z, sc_vec3_dot(up, pose.p));
    case SCRIM_PHYSICS_COLLIDER_CONVEX:
        return make_convex(ode, shape);
    default:
        return make_mesh(ode, shape);
    }
}

void sc_ode_place_shape(const sc_ode *ode, const sc_ode_shape *shape)
{
    const scrim_physics_collider *c = shape->collider;
    sc_rigid at = sc_ode_frame(ode, c->body, &c->pose);
    if (c->kind == SCRIM_PHYSICS_COLLIDER_CONVEX)
        at.p = sc_rigid_point(at, middle_of(c));
    const dQuaternion turn = {at.q.w, at.q.x, at.q.y, at.q.z};
    if (c->body) {
        dGeomSetOffsetPosition(shape->id, at.p.x, at.p.y, at.p.z);
        dGeomSetOffsetQuaternion(shape->id, turn);
    } else if (c->kind != SCRIM_PHYSICS_COLLIDER_PLANE) {
        dGeomSetPosition(shape->id, at.p.x, at.p.y, at.p.z);
        dGeomSetQuaternion(shape->id, turn);
    }
}

bool sc_ode_add_shape(sc_ode *ode, sc_ode_shape *shape)
{
    enum { FIXED = 1, MOVING = 2 };
    const scrim_physics_body *body = shape->collider->body;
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

/* ODE's own rays take no account of where a hull is. */
static bool trace_hull(const sc_ode_shape *hull, sc_vec3 from, sc_vec3 direction, sc_ray_hit *hit)
{
    sc_rigid pose = sc_ode_shape_pose(hull), back = sc_rigid_back(pose);
    sc_vec3 start = sc_rigid_point(back, from), along = sc_quat_turn(back.q, direction);
    double enters = 0, leaves = hit->distance;
    const dReal *face = NULL;
    for (size_t i = 0; i < hull->collider->triangle_count; i++) {
        const dReal *plane = hull->planes + 4 * i;
        double height = sc_vec3_dot(sc_vec3_of(plane), start) - plane[3],
               rate = sc_vec3_dot(sc_vec3_of(plane), along);
        if (height > 0 && rate >= 0)
            return false;
        if (rate > 0) {
            leaves = fmin(leaves, -height / rate);
        } else if (rate < 0 && -height / rate > enters) {
            enters = -height / rate;
            face = plane;
        }
    }
    if (!face || enters > leaves)
        return false;
    *hit = (sc_ray_hit){enters, sc_vec3_add(from, sc_vec3_scale(direction, enters)),
                        sc_quat_turn(pose.q, sc_vec3_of(face))};
    return true;
}

static void aim(dGeomID ray, sc_vec3 from, sc_vec3 direction, double length)
{
    dGeomRaySetClosestHit(ray, 1);
    dGeomRaySetLength(ray, length);
    dGeomRaySet(ray, from.x, from.y, from.z, direction.x, direction.y, direction.z);
}

bool sc_ode_trace(const sc_ode *ode, const sc_ode_shape *shape, sc_vec3 from, sc_vec3 direction,
                  sc_ray_hit *hit)
{
    if (shape->planes)
        return trace_hull(shape, from, direction, hit);
    dContactGeom place;
    aim(ode->ray, from, direction, hit->distance);
    if (!dCollide(ode->ray, shape->id, 1, &place, sizeof place) || place.depth > hit->distance)
        return false;
    sc_vec3 normal = sc_vec3_of(place.normal);
    *hit = (sc_ray_hit){place.depth, sc_vec3_of(place.pos),
                        sc_vec3_scale(normal, sc_vec3_dot(normal, direction) > 0 ? -1 : 1)};
    return true;
}

typedef struct search {
    const sc_ode *ode;
    const scrim_physics_body *ignored;
    sc_vec3 from, direction;
    sc_ray_hit *hit;
    bool found;
} search;

static void try_shape(void *data, dGeomID a, dGeomID b)
{
    search *s = data;
    const sc_ode_shape *shape = dGeomGetData(a == s->ode->beam ? b : a);
    if (!s->ignored || shape->collider->body != s->ignored)
        s->found |= sc_ode_trace(s->ode, shape, s->from, s->direction, s->hit);
}

bool sc_ode_cast(void *solver, sc_vec3 from, sc_vec3 direction, const scrim_physics_body *ignored,
                 sc_ray_hit *hit)
{
    search s = {solver, ignored, from, direction, hit, false};
    dAllocateODEDataForThread((unsigned)dAllocateMaskAll);
    aim(s.ode->beam, from, direction, hit->distance);
    dSpaceCollide2(s.ode->beam, (dGeomID)s.ode->space, &s, try_shape);
    return s.found;
}

/* How far a shape's middle is from its surface, at the least. */
static double thinnest_half(const sc_ode_shape *shape)
{
    const scrim_physics_collider *c = shape->collider;
    double least = c->kind == SCRIM_PHYSICS_COLLIDER_BOX ? fmin(c->size[0], fmin(c->size[1], c->size[2])) / 2
                   : c->kind == SCRIM_PHYSICS_COLLIDER_CYLINDER ? fmin(c->radius, c->length / 2)
                   : shape->planes                              ? (double)INFINITY
                                                                : c->radius;
    for (size_t i = 0; shape->planes && i < c->triangle_count; i++)
        least = fmin(least, shape->planes[4 * i + 3]);
    return least;
}

typedef struct approach {
    const sc_ode *ode;
    const sc_ode_shape *mover;
    double seconds, speed; /* the greatest at which it is about to strike something */
} approach;

static void try_obstacle(void *data, dGeomID a, dGeomID b)
{
    approach *s = data;
    const sc_ode_shape *other = dGeomGetData(a == s->ode->probe ? b : a);
    if (other == s->mover ||
        !scrim_physics_collides(s->ode->mechanism->physics, s->mover->collider, other->collider))
        return;
    sc_vec3 from = sc_ode_shape_pose(s->mover).p;
    sc_vec3 velocity = sc_vec3_sub(sc_ode_velocity_at(dGeomGetBody(s->mover->id), from),
                                   sc_ode_velocity_at(dGeomGetBody(other->id), from));
    double speed = sc_vec3_length(velocity);
    sc_ray_hit hit = {.distance = 2 * speed * s->seconds};
    if (speed > s->speed && sc_ode_trace(s->ode, other, from, sc_vec3_unit(velocity), &hit))
        s->speed = speed;
}

double sc_ode_safe_substep(const sc_ode *ode, double seconds, double longest)
{
    double safe = longest;
    for (size_t i = 0; i < ode->mechanism->physics->collider_count; i++) {
        const sc_ode_shape *shape = &ode->shapes[i];
        if (!sc_ode_is_dynamic(shape))
            continue;
        sc_vec3 middle = sc_ode_shape_pose(shape).p;
        double stride = thinnest_half(shape) / 2,
               speed = sc_vec3_length(sc_ode_velocity_at(dGeomGetBody(shape->id), middle));
        if (!(stride > 0 && speed * safe > stride))
            continue;
        approach s = {ode, shape, seconds, 0};
        dGeomSphereSetRadius(ode->probe, 2 * speed * seconds);
        dGeomSetPosition(ode->probe, middle.x, middle.y, middle.z);
        dSpaceCollide2(ode->probe, (dGeomID)ode->space, &s, try_obstacle);
        if (s.speed * safe > stride)
            safe = stride / s.speed;
    }
    return safe;
}
