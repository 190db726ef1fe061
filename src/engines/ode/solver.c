#include <pthread.h>

#include "engines/ode/ode.h"
#include "physics/physics.h"

/* Short enough that a second's fall is within half a percent of the closed form. */
#define LONGEST_SUBSTEP (1.0 / 240)
#define SHORTEST_SUBSTEP (LONGEST_SUBSTEP / 64)

/* Past these a body has blown up, and ODE would soon stop the process with a failed assertion. */
#define MOST_SPEED 1e7
#define MOST_DISTANCE 1e13

/* ODE reports a solver that fell short of exact on standard error, and then goes on. */
static void stay_quiet(int number, const char *message, va_list arguments) /* NOLINT(*-non-const-parameter) */
{
    (void)number, (void)message, (void)arguments;
}

/* ODE's own start is for the whole process, and is never undone since a host may use ODE too. */
static void start_ode(void)
{
    dInitODE2(0);
    if (!dGetMessageHandler())
        dSetMessageHandler(stay_quiet);
}

void sc_ode_watch(sc_ode *ode, dJointID joint, sc_ode_row row)
{
    sc_ode_row *kept = sc_arena_copy(&ode->scratch, &row, 1, sizeof row);
    if (kept && SC_PUSH(ode->context, &ode->rows, kept))
        dJointSetFeedback(joint, &kept->load);
}

/* Whether every principal moment is above `least`. */
static bool has_moments_above(const dMass *mass, double least)
{
    dMatrix3 less;
    memcpy(less, mass->I, sizeof less);
    for (size_t k = 0; k < 3; k++)
        less[5 * k] -= least;
    return dIsPositiveDefinite(less, 3);
}

/* Moments that are too unlike each other, or the mass, cannot be inverted; a little is then added to each. */
static void set_mass(sc_ode_body *body, const sc_body_state *state)
{
    const double(*i)[3] = state->inertia;
    dMass mass = {
        .mass = state->mass,
        .I = {i[0][0], i[0][1], i[0][2], 0, i[1][0], i[1][1], i[1][2], 0, i[2][0], i[2][1], i[2][2], 0}};
    body->mass = mass.mass = fmin(fmax(mass.mass, 1e-12), 1e30);
    double trace = i[0][0] + i[1][1] + i[2][2];
    double least = 1e-9 * fmax(trace, 1e-4 * mass.mass);
    if (!(trace < 1e50) || !has_moments_above(&mass, -least / 2)) {
        dMassSetSphereTotal(&mass, mass.mass, 0.1);
    } else if (!has_moments_above(&mass, least)) {
        for (size_t k = 0; k < 3; k++)
            mass.I[5 * k] += 2 * least;
    }
    dBodySetMass(body->id, &mass);
    dMatrix3 inverse = {0};
    dInvertPDMatrix(mass.I, inverse, 3);
    body->turn_ease = inverse[0] + inverse[5] + inverse[10];
}

double sc_ode_least_give(const dBodyID bodies[2], sc_vec3 point)
{
    double mobility = 0;
    for (size_t k = 0; k < 2; k++) {
        if (!bodies[k] || dBodyIsKinematic(bodies[k]))
            continue;
        const sc_ode_body *body = dBodyGetData(bodies[k]);
        sc_vec3 arm = sc_vec3_sub(point, sc_vec3_of(dBodyGetPosition(bodies[k])));
        mobility += 1 / body->mass + sc_vec3_dot(arm, arm) * body->turn_ease;
    }
    return 1e-12 * mobility;
}

static bool is_sane(const sc_body_state *state)
{
    return sc_vec3_length(state->velocity) + sc_vec3_length(state->spin) < MOST_SPEED &&
           sc_vec3_length(state->pose.p) < MOST_DISTANCE &&
           sc_vec3_length(sc_vec3_of(state->center)) < SC_PHYSICS_MOST_SIZE;
}

/* Gives whether its centre of mass moved. */
static bool push_body(sc_ode *ode, size_t index, bool is_new)
{
    sc_ode_body *body = &ode->bodies[index];
    sc_body_state *s = &ode->mechanism->bodies[index];
    if (!is_sane(s))
        *s = (sc_body_state){.pose = is_new ? SC_RIGID_IDENTITY : body->seen.pose, .mass = 1};
    bool recentred = memcmp(s->center, body->seen.center, sizeof s->center) != 0;
    if (is_new || s->mass != body->seen.mass ||
        memcmp(s->inertia, body->seen.inertia, sizeof s->inertia) != 0)
        set_mass(body, s);
    if (!s->valid || ode->mechanism->physics->bodies[index]->kinematic)
        dBodySetKinematic(body->id);
    if (is_new || recentred || memcmp(&s->pose, &body->seen.pose, sizeof s->pose) != 0)
        sc_ode_set_pose(body->id, (sc_rigid){sc_rigid_point(s->pose, sc_vec3_of(s->center)), s->pose.q});
    dBodySetLinearVel(body->id, s->velocity.x, s->velocity.y, s->velocity.z);
    dBodySetAngularVel(body->id, s->spin.x, s->spin.y, s->spin.z);
    body->seen = *s;
    return recentred;
}

static void push_bodies(sc_ode *ode)
{
    const scrim_physics *physics = ode->mechanism->physics;
    bool recentred = false;
    for (size_t i = 0; i < physics->body_count; i++)
        recentred |= push_body(ode, i, false);
    for (size_t i = 0; recentred && i < physics->collider_count; i++)
        sc_ode_place_shape(ode, &ode->shapes[i]);
    for (size_t i = 0; recentred && i < physics->joint_count; i++)
        sc_ode_hold_joint(ode, i);
}

static void pull_body(sc_ode *ode, size_t index)
{
    sc_ode_body *body = &ode->bodies[index];
    sc_body_state *s = &ode->mechanism->bodies[index], next = *s;
    next.pose = sc_ode_pose(body->id);
    next.pose.p = sc_rigid_point(next.pose, sc_vec3_scale(sc_vec3_of(s->center), -1));
    next.velocity = sc_vec3_of(dBodyGetLinearVel(body->id));
    next.spin = sc_vec3_of(dBodyGetAngularVel(body->id));
    if (is_sane(&next)) {
        body->seen = *s = next;
        return;
    }
    s->valid = false;
    s->velocity = s->spin = (sc_vec3){0, 0, 0};
    push_body(ode, index, true);
}

static void load_body(sc_ode *ode, size_t index)
{
    const scrim_physics_body *body = ode->mechanism->physics->bodies[index];
    sc_body_state *s = &ode->mechanism->bodies[index];
    dBodyID id = ode->bodies[index].id;
    if (dBodyIsKinematic(id))
        return;
    double pull = (sc_vec3_length(s->force) + sc_vec3_length(s->torque)) / ode->bodies[index].mass +
                  sc_vec3_length(sc_vec3_of(ode->mechanism->physics->gravity));
    if (!(pull * ode->substep < MOST_SPEED)) {
        s->valid = false;
        s->velocity = s->spin = (sc_vec3){0, 0, 0};
        push_body(ode, index, true);
        return;
    }
    sc_vec3 velocity = sc_vec3_scale(s->velocity, exp(-body->linear_damping * ode->substep));
    sc_vec3 spin = sc_vec3_scale(s->spin, exp(-body->angular_damping * ode->substep));
    dBodySetLinearVel(id, velocity.x, velocity.y, velocity.z);
    dBodySetAngularVel(id, spin.x, spin.y, spin.z);
    dBodyAddForce(id, s->force.x, s->force.y, s->force.z);
    dBodyAddTorque(id, s->torque.x, s->torque.y, s->torque.z);
}

static void tally(sc_ode *ode, const sc_ode_row *row, double share)
{
    const sc_mechanism *m = ode->mechanism;
    double force = sc_vec3_dot(sc_vec3_of(row->turns ? row->load.t1 : row->load.f1), row->direction);
    if (row->joint != SIZE_MAX) {
        m->joints[row->joint].force += force * share;
        return;
    }
    sc_ode_touch *touch = &ode->touches.data[row->touch];
    touch->force += fabs(force) / touch->contacts;
    for (unsigned shift = 0; shift <= 32; shift += 32) {
        double *sum = &m->contact_forces[(uint32_t)(touch->pair >> shift)];
        *sum = fmax(*sum, 0) + fabs(force) * share;
    }
}

static void run_substep(sc_ode *ode, double share)
{
    const scrim_physics *physics = ode->mechanism->physics;
    for (size_t i = 0; i < physics->body_count; i++)
        load_body(ode, i);
    for (size_t i = 0; i < physics->joint_count; i++)
        sc_ode_add_joint_rows(ode, i);
    sc_ode_add_contacts(ode);
    if (!sc_ode_solve(ode))
        sc_refuse(ode->context);
    for (size_t i = 0; i < physics->body_count; i++)
        pull_body(ode, i);
    for (size_t i = 0; i < ode->rows.count; i++)
        tally(ode, ode->rows.data[i], share);
    for (size_t i = 0; i < physics->joint_count; i++) {
        sc_ode_measure_joint(ode, i);
        sc_ode_break_joint(ode, i);
    }
    dJointGroupEmpty(ode->passing);
    ode->rows.count = 0;
    sc_arena_reset(&ode->scratch);
}

static void step(void *solver, double seconds)
{
    sc_ode *ode = solver;
    const sc_mechanism *m = ode->mechanism;
    dAllocateODEDataForThread((unsigned)dAllocateMaskAll);
    push_bodies(ode);
    double longest = fmax(sc_ode_safe_substep(ode, seconds, LONGEST_SUBSTEP), SHORTEST_SUBSTEP);
    unsigned count = (unsigned)ceil(seconds / longest - 1e-9);
    ode->substep = seconds / count;
    for (size_t i = 0; i < m->physics->collider_count; i++)
        m->contact_forces[i] = -1;
    for (size_t i = 0; i < m->physics->joint_count; i++)
        m->joints[i].force = 0;
    for (unsigned i = 0; i < count; i++)
        run_substep(ode, 1.0 / count);
}

static void release(void *solver)
{
    sc_ode *ode = solver;
    dJointGroupDestroy(ode->passing);
    dSpaceDestroy(ode->space);
    dGeomDestroy(ode->ray);
    dGeomDestroy(ode->beam);
    dGeomDestroy(ode->probe);
    dWorldSetStepThreadingImplementation(ode->world, NULL, NULL);
    dWorldDestroy(ode->world);
    if (ode->threading)
        dThreadingFreeImplementation(ode->threading);
    for (size_t i = 0; ode->shapes && i < ode->mechanism->physics->collider_count; i++)
        if (ode->shapes[i].mesh)
            dGeomTriMeshDataDestroy(ode->shapes[i].mesh);
    SC_VEC_FREE(ode->context, &ode->rows);
    SC_VEC_FREE(ode->context, &ode->pairs);
    SC_VEC_FREE(ode->context, &ode->touches);
    sc_arena_release(&ode->arena);
    sc_arena_release(&ode->scratch);
    sc_free(ode->context, ode, sizeof *ode);
}

static bool fill(sc_ode *ode)
{
    const scrim_physics *physics = ode->mechanism->physics;
    ode->bodies = sc_arena_zeroed(&ode->arena, physics->body_count, sizeof *ode->bodies);
    ode->shapes = sc_arena_zeroed(&ode->arena, physics->collider_count, sizeof *ode->shapes);
    ode->joints = sc_arena_zeroed(&ode->arena, physics->joint_count, sizeof *ode->joints);
    if (!ode->bodies || !ode->shapes || !ode->joints || !ode->threading)
        return false;
    /* Its own, since ODE's default one is shared by every world in the process. */
    dWorldSetStepThreadingImplementation(ode->world, dThreadingImplementationGetFunctions(ode->threading),
                                         ode->threading);
    dWorldSetGravity(ode->world, physics->gravity[0], physics->gravity[1], physics->gravity[2]);
    dWorldSetCFM(ode->world, SC_ODE_GIVE);
    dWorldSetContactMaxCorrectingVel(ode->world, 1);
    dWorldSetContactSurfaceLayer(ode->world, 1e-4);
    for (size_t i = 0; i < physics->body_count; i++) {
        ode->bodies[i].id = dBodyCreate(ode->world);
        dBodySetData(ode->bodies[i].id, &ode->bodies[i]);
        dBodySetFiniteRotationMode(ode->bodies[i].id, 1);
        dBodySetGravityMode(ode->bodies[i].id, !physics->bodies[i]->weightless);
        push_body(ode, i, true);
    }
    for (size_t i = 0; i < physics->joint_count; i++)
        sc_ode_add_joint(ode, i);
    for (size_t i = 0; i < physics->collider_count; i++) {
        ode->shapes[i].collider = physics->colliders[i];
        if (!sc_ode_add_shape(ode, &ode->shapes[i]))
            return false;
    }
    return true;
}

static void *create(scrim_context *context, const sc_mechanism *mechanism)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_ode);
    dAllocateODEDataForThread((unsigned)dAllocateMaskAll);
    sc_ode *ode = sc_alloc(context, sizeof *ode);
    if (!ode)
        return NULL;
    *ode = (sc_ode){.context = context,
                    .mechanism = mechanism,
                    .arena = SC_ARENA(context),
                    .scratch = SC_ARENA(context),
                    .world = dWorldCreate(),
                    .threading = dThreadingAllocateSelfThreadedImplementation(),
                    .space = dSweepAndPruneSpaceCreate(NULL, dSAP_AXES_XZY),
                    .passing = dJointGroupCreate(0),
                    .ray = dCreateRay(NULL, 1),
                    .beam = dCreateRay(NULL, 1),
                    .probe = dCreateSphere(NULL, 1)};
    if (fill(ode))
        return ode;
    release(ode);
    sc_refuse(context);
    return NULL;
}

const scrim_engine *scrim_engine_ode(void)
{
    static const sc_solver solver = {create, step, sc_ode_cast, release};
    static const scrim_engine engine = {"ODE", &solver, NULL};
    return &engine;
}
