/* Turns and rigid poses by value, for code that reads better as formulas. */
#ifndef SC_RIGID_H
#define SC_RIGID_H

#include <math.h>

#include "base/math.h"
#include "base/vec3.h"
#include "scrim/physics.h"

typedef struct sc_rigid {
    sc_vec3 p;
    sc_quat q;
} sc_rigid;

#define SC_RIGID_IDENTITY ((sc_rigid){{0, 0, 0}, {0, 0, 0, 1}})

static inline sc_vec3 sc_vec3_through(const sc_matrix *matrix, sc_vec3 point)
{
    double out[3];
    sc_matrix_transform_point(matrix, (const double[]){point.x, point.y, point.z}, out);
    return sc_vec3_of(out);
}

/* The same without the translation. */
static inline sc_vec3 sc_vec3_along(const sc_matrix *matrix, sc_vec3 v)
{
    sc_vec3 partial = sc_vec3_add(sc_vec3_scale(sc_vec3_of(matrix->m[0]), v.x),
                                  sc_vec3_scale(sc_vec3_of(matrix->m[1]), v.y));
    return sc_vec3_add(partial, sc_vec3_scale(sc_vec3_of(matrix->m[2]), v.z));
}

/* `b`, and then `a`. */
static inline sc_quat sc_quat_after(sc_quat a, sc_quat b)
{
    return (sc_quat){
        a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y, a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
        a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w, a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z};
}

static inline sc_quat sc_quat_back(sc_quat q)
{
    return (sc_quat){-q.x, -q.y, -q.z, q.w};
}

static inline sc_vec3 sc_quat_turn(sc_quat q, sc_vec3 v)
{
    sc_vec3 axis = {q.x, q.y, q.z}, twice = sc_vec3_scale(sc_vec3_cross(axis, v), 2);
    return sc_vec3_add(sc_vec3_add(v, sc_vec3_scale(twice, q.w)), sc_vec3_cross(axis, twice));
}

/* The axis times the angle of the shorter turn. */
static inline sc_vec3 sc_quat_vector(sc_quat q)
{
    sc_vec3 axis = sc_vec3_scale((sc_vec3){q.x, q.y, q.z}, q.w < 0 ? -1 : 1);
    return sc_vec3_scale(sc_vec3_unit(axis), 2 * atan2(sc_vec3_length(axis), fabs(q.w)));
}

static inline sc_vec3 sc_rigid_point(sc_rigid pose, sc_vec3 point)
{
    return sc_vec3_add(pose.p, sc_quat_turn(pose.q, point));
}

/* A pose that is given in the frame of `outer`, in the frame that `outer` is in. */
static inline sc_rigid sc_rigid_within(sc_rigid outer, sc_rigid inner)
{
    return (sc_rigid){sc_rigid_point(outer, inner.p), sc_quat_after(outer.q, inner.q)};
}

static inline sc_rigid sc_rigid_back(sc_rigid pose)
{
    sc_quat back = sc_quat_back(pose.q);
    return (sc_rigid){sc_quat_turn(back, sc_vec3_scale(pose.p, -1)), back};
}

static inline sc_rigid sc_rigid_of(const scrim_physics_pose *pose)
{
    const double *q = pose->rotation;
    return (sc_rigid){sc_vec3_of(pose->position), {q[0], q[1], q[2], q[3]}};
}

static inline scrim_physics_pose sc_rigid_public(sc_rigid pose)
{
    return (scrim_physics_pose){{pose.p.x, pose.p.y, pose.p.z}, {pose.q.x, pose.q.y, pose.q.z, pose.q.w}};
}

sc_matrix sc_rigid_matrix(sc_rigid pose);

/* The right-handed frame nearest to a transform: its X exactly, and its Y as nearly as can be. */
sc_rigid sc_rigid_from_matrix(const sc_matrix *matrix);

#endif
