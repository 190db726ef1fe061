/* A mechanism in ODE. solver.c keeps the bodies and steps them, shapes.c makes colliders, contacts.c
 * finds where they touch, joints.c holds bodies together, and islands.c chooses how they are solved.
 *
 * An ODE body's origin is its centre of mass, so every frame is shifted by that on the way in. */
#ifndef SC_ODE_H
#define SC_ODE_H

#include <ode/ode.h>

#include "base/arena.h"
#include "base/vec.h"
#include "sim/engine.h"

#define SC_ODE_GIVE 1e-9 /* of a row that is meant to have none */

typedef struct sc_ode_body {
    dBodyID id;
    double mass;        /* as ODE was given it */
    double turn_ease;   /* the sum of the inverses of its moments */
    sc_body_state seen; /* as the last step left it, to tell what the simulation has changed since */
} sc_ode_body;

typedef struct sc_ode_shape {
    const scrim_physics_collider *collider;
    dGeomID id;
    dTriMeshDataID mesh;
    const dReal *planes, *corners; /* of a hull, about its middle */
} sc_ode_shape;

/* Two colliders that touch. It is kept until the next substep. */
typedef struct sc_ode_touch {
    uint64_t pair; /* their indices, the lower in the high half */
    double slip;   /* the mean speed of its contacts */
    int gains;     /* substeps in a row in which that grew, until it has come loose */
    int contacts;
    double force; /* the mean of those */
} sc_ode_touch;

typedef struct sc_ode_joint {
    dBodyID bodies[2]; /* NULL if it holds nothing. The world is a kinematic body of the joint's own. */
    dJointID held;     /* ODE's joint for the ways that are locked, if it has one of that kind */
    unsigned locks;    /* a bit for each way that `held` sees to */
    dJointFeedback load;
} sc_ode_joint;

/* A constraint that lasts for one substep, and who wants to know its force. */
typedef struct sc_ode_row {
    dJointFeedback load;
    sc_vec3 direction;
    size_t touch; /* of a contact */
    size_t joint; /* SIZE_MAX for a contact */
    bool turns;
} sc_ode_row;

typedef struct sc_ode {
    scrim_context *context;
    const sc_mechanism *mechanism;
    sc_arena arena, scratch;
    dWorldID world;
    dThreadingImplementationID threading;
    dSpaceID space;
    dJointGroupID passing;
    dGeomID ray, probe;
    dGeomID beam; /* a ray for the broad phase, which must not change while that runs */
    sc_ode_body *bodies;
    sc_ode_shape *shapes;
    sc_ode_joint *joints;
    SC_VEC(sc_ode_row *) rows;
    SC_VEC(uint64_t) pairs;
    SC_VEC(sc_ode_touch) touches; /* by pair */
    double substep;
} sc_ode;

static inline sc_rigid sc_ode_pose(dBodyID body)
{
    const dReal *q = dBodyGetQuaternion(body);
    return (sc_rigid){sc_vec3_of(dBodyGetPosition(body)), {q[1], q[2], q[3], q[0]}};
}

static inline void sc_ode_set_pose(dBodyID body, sc_rigid pose)
{
    dBodySetPosition(body, pose.p.x, pose.p.y, pose.p.z);
    dBodySetQuaternion(body, (const dQuaternion){pose.q.w, pose.q.x, pose.q.y, pose.q.z});
}

/* Not for a plane. */
static inline sc_rigid sc_ode_shape_pose(const sc_ode_shape *shape)
{
    dQuaternion q;
    dGeomGetQuaternion(shape->id, q);
    return (sc_rigid){sc_vec3_of(dGeomGetPosition(shape->id)), {q[1], q[2], q[3], q[0]}};
}

static inline bool sc_ode_is_dynamic(const sc_ode_shape *shape)
{
    return shape->collider->body && !dBodyIsKinematic(dGeomGetBody(shape->id));
}

/* A frame that is given in a body's, in that of its ODE body. */
static inline sc_rigid sc_ode_frame(const sc_ode *ode, const scrim_physics_body *body,
                                    const scrim_physics_pose *frame)
{
    sc_rigid local = sc_rigid_of(frame);
    if (body)
        local.p = sc_vec3_sub(local.p, sc_vec3_of(ode->mechanism->bodies[body->index].center));
    return local;
}

static inline sc_vec3 sc_ode_velocity_at(dBodyID body, sc_vec3 point)
{
    dVector3 velocity = {0};
    if (body)
        dBodyGetPointVel(body, point.x, point.y, point.z, velocity);
    return sc_vec3_of(velocity);
}

/* The least softness of a row at a point. With less, rounding leaves ODE a matrix that it aborts on. */
double sc_ode_least_give(const dBodyID bodies[2], sc_vec3 point);

/* Keeps a row, and has ODE report its force there. */
void sc_ode_watch(sc_ode *ode, dJointID joint, sc_ode_row row);

/* Runs one substep of ODE's, with the rows that have been made. False if memory runs out. */
bool sc_ode_solve(sc_ode *ode);

bool sc_ode_add_shape(sc_ode *ode, sc_ode_shape *shape);
void sc_ode_place_shape(const sc_ode *ode, const sc_ode_shape *shape);
void sc_ode_add_contacts(sc_ode *ode);
/* `hit->distance` is at first the farthest to look. */
bool sc_ode_trace(const sc_ode *ode, const sc_ode_shape *shape, sc_vec3 from, sc_vec3 direction,
                  sc_ray_hit *hit);
/* At most `longest`, and short enough that no shape passes through what it strikes within `seconds`. */
double sc_ode_safe_substep(const sc_ode *ode, double seconds, double longest);
bool sc_ode_cast(void *solver, sc_vec3 from, sc_vec3 direction, const scrim_physics_body *ignored,
                 sc_ray_hit *hit);

void sc_ode_add_joint(sc_ode *ode, size_t index);
void sc_ode_hold_joint(sc_ode *ode, size_t index); /* makes `held` afresh */
void sc_ode_add_joint_rows(sc_ode *ode, size_t index);
void sc_ode_measure_joint(sc_ode *ode, size_t index);
void sc_ode_break_joint(sc_ode *ode, size_t index);

#endif
