/* Vectors and rigid poses by value, for code that reads better as formulas. */
#ifndef SC_RIGID_H
#define SC_RIGID_H

#include <math.h>

#include "base/math.h"
#include "scrim/physics.h"

typedef struct sc_v3 {
    double x, y, z;
} sc_v3;

typedef struct sc_rigid {
    sc_v3 p;
    sc_quat q;
} sc_rigid;

#define SC_RIGID_IDENTITY ((sc_rigid){{0, 0, 0}, {0, 0, 0, 1}})

static inline sc_v3 sc_v3_of(const double v[3])
{
    return (sc_v3){v[0], v[1], v[2]};
}

static inline void sc_v3_store(sc_v3 v, double out[3])
{
    out[0] = v.x;
    out[1] = v.y;
    out[2] = v.z;
}

static inline sc_v3 sc_v3_axis(size_t axis)
{
    return (sc_v3){axis == 0, axis == 1, axis == 2};
}

static inline double sc_v3_at(sc_v3 v, size_t axis)
{
    return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

static inline sc_v3 sc_v3_add(sc_v3 a, sc_v3 b)
{
    return (sc_v3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline sc_v3 sc_v3_sub(sc_v3 a, sc_v3 b)
{
    return (sc_v3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline sc_v3 sc_v3_times(sc_v3 v, double factor)
{
    return (sc_v3){v.x * factor, v.y * factor, v.z * factor};
}

static inline double sc_v3_dot(sc_v3 a, sc_v3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline sc_v3 sc_v3_cross(sc_v3 a, sc_v3 b)
{
    return (sc_v3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double sc_v3_length(sc_v3 v)
{
    return sqrt(sc_v3_dot(v, v));
}

/* Zero if it has no direction. */
static inline sc_v3 sc_v3_unit(sc_v3 v)
{
    double length = sc_v3_length(v);
    return length > 1e-150 && isfinite(length) ? sc_v3_times(v, 1 / length) : (sc_v3){0, 0, 0};
}

/* Some unit vector at right angles to a unit vector. */
static inline sc_v3 sc_v3_across(sc_v3 v)
{
    return sc_v3_unit(sc_v3_cross(v, sc_v3_axis(fabs(v.x) < 0.5 ? 0 : 1)));
}

static inline sc_v3 sc_v3_through(const sc_matrix *matrix, sc_v3 point)
{
    double out[3];
    sc_matrix_transform_point(matrix, (const double[]){point.x, point.y, point.z}, out);
    return sc_v3_of(out);
}

/* The same without the translation. */
static inline sc_v3 sc_v3_along(const sc_matrix *matrix, sc_v3 v)
{
    sc_v3 partial =
        sc_v3_add(sc_v3_times(sc_v3_of(matrix->m[0]), v.x), sc_v3_times(sc_v3_of(matrix->m[1]), v.y));
    return sc_v3_add(partial, sc_v3_times(sc_v3_of(matrix->m[2]), v.z));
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

static inline sc_v3 sc_quat_turn(sc_quat q, sc_v3 v)
{
    sc_v3 axis = {q.x, q.y, q.z}, twice = sc_v3_times(sc_v3_cross(axis, v), 2);
    return sc_v3_add(sc_v3_add(v, sc_v3_times(twice, q.w)), sc_v3_cross(axis, twice));
}

/* The axis times the angle of the shorter turn. */
static inline sc_v3 sc_quat_vector(sc_quat q)
{
    sc_v3 axis = sc_v3_times((sc_v3){q.x, q.y, q.z}, q.w < 0 ? -1 : 1);
    return sc_v3_times(sc_v3_unit(axis), 2 * atan2(sc_v3_length(axis), fabs(q.w)));
}

static inline sc_v3 sc_rigid_point(sc_rigid pose, sc_v3 point)
{
    return sc_v3_add(pose.p, sc_quat_turn(pose.q, point));
}

/* A pose that is given in the frame of `outer`, in the frame that `outer` is in. */
static inline sc_rigid sc_rigid_within(sc_rigid outer, sc_rigid inner)
{
    return (sc_rigid){sc_rigid_point(outer, inner.p), sc_quat_after(outer.q, inner.q)};
}

static inline sc_rigid sc_rigid_back(sc_rigid pose)
{
    sc_quat back = sc_quat_back(pose.q);
    return (sc_rigid){sc_quat_turn(back, sc_v3_times(pose.p, -1)), back};
}

static inline sc_rigid sc_rigid_of(const scrim_physics_pose *pose)
{
    const double *q = pose->rotation;
    return (sc_rigid){sc_v3_of(pose->position), {q[0], q[1], q[2], q[3]}};
}

static inline scrim_physics_pose sc_rigid_public(sc_rigid pose)
{
    return (scrim_physics_pose){{pose.p.x, pose.p.y, pose.p.z}, {pose.q.x, pose.q.y, pose.q.z, pose.q.w}};
}

sc_matrix sc_rigid_matrix(sc_rigid pose);

/* The right-handed frame nearest to a transform: its X exactly, and its Y as nearly as can be. */
sc_rigid sc_rigid_from_matrix(const sc_matrix *matrix);

#endif
