/* The ports that need no declaration, all in SI units and the world's axes. */
#include "sim/sim.h"

typedef enum owner { BODY, COLLIDER, REVOLUTE, PRISMATIC, ACTUATOR, RAY, PROBE } owner;

typedef enum quantity {
    POSITION,
    VELOCITY,
    SPEED,
    ACCELERATION,
    HAS_STEPPED,
    VALID,
    QUAT_W,
    QUAT,
    EULER,
    SPIN,
    FORCE,
    TORQUE,
    LOCAL_FORCE,
    MASS,
    INERTIA,
    CENTER,
    CONTACT,
    CONTACT_FORCE,
    OWN_MASS,
    JOINT_POSITION,
    JOINT_VELOCITY,
    JOINT_FORCE,
    THRUST,
    TWIST,
    RAY_DISTANCE,
    RAY_HIT,
    RAY_POSITION,
    RAY_NORMAL,
    NOW,
    GRAVITY_SIZE,
    GRAVITY,
    SUN,
    EARTH
} quantity;

enum { READ = 1, WRITE = 2 };

typedef struct sc_builtin_kind {
    const char *names; /* one, or one for each axis, with spaces between */
    owner owner;
    quantity what;
    unsigned access;
} kind;

static const kind kinds[] = {
#define PORT(names, owner, what, access) {names, owner, what, access},
#include "schema/ports.def"
};

/* Empty past the last. */
static sc_str name_of(const kind *k, size_t axis)
{
    const char *name = k->names;
    for (; axis && *name; name++)
        axis -= *name == ' ';
    return (sc_str){name, strcspn(name, " ")};
}

static bool is_mounted(const sc_reader *reader, const sc_prim *prim, owner what)
{
    if (what == ACTUATOR)
        return sc_has_api(reader, prim, "LunCoForceActuatorAPI") ||
               sc_has_api(reader, prim, "LunCoTorqueActuatorAPI");
    return sc_has_api(reader, prim, what == RAY ? "LunCoRaycastAPI" : "LunCoEnvironmentProbeAPI");
}

bool sc_has_mounted_ports(const sc_reader *reader, const sc_prim *prim)
{
    return is_mounted(reader, prim, ACTUATOR) || is_mounted(reader, prim, RAY) ||
           is_mounted(reader, prim, PROBE);
}

/* Whether the prim has that port, and if so the index of what it belongs to. */
static bool owns(const sc_sim *sim, sc_prim_at at, const kind *k, bool is_input, size_t *index)
{
    const sc_physics *physics = sim->bodies->physics;
    if (!at.prim || !(k->access & (is_input ? WRITE : READ)))
        return false;
    if (k->owner == COLLIDER) {
        const scrim_physics_collider *collider = sc_physics_find(physics, SC_FEATURE_COLLIDER, at.path);
        *index = collider ? collider->index : SIZE_MAX;
        return collider;
    }
    if (k->owner == REVOLUTE || k->owner == PRISMATIC) {
        const scrim_physics_joint *joint = sc_physics_find(physics, SC_FEATURE_JOINT, at.path);
        *index = joint ? joint->index : SIZE_MAX;
        return joint && joint->kind == (k->owner == REVOLUTE ? SCRIM_PHYSICS_JOINT_REVOLUTE
                                                             : SCRIM_PHYSICS_JOINT_PRISMATIC);
    }
    const scrim_physics_body *body = sc_physics_body_of(physics, sim->reader.stage, at.path);
    *index = body ? body->index : SIZE_MAX;
    if (k->owner == BODY)
        return body && body->prim.id == at.path && (!is_input || k->what != POSITION || body->kinematic);
    return (body || k->owner != ACTUATOR) && is_mounted(&sim->reader, at.prim, k->owner);
}

static sc_vec3 read_vector(const sc_sim *sim, const sc_prim *prim, const char *name, sc_vec3 otherwise)
{
    sc_token token = sc_named(&sim->reader, name);
    sc_value value = token ? sc_read_value(&sim->reader, prim, token) : (sc_value){0};
    sc_floats v = sc_value_floats(&value, 3, sim->reader.arena);
    return v.count == 1 && isfinite(v.data[0] + v.data[1] + v.data[2])
               ? (sc_vec3){v.data[0], v.data[1], v.data[2]}
               : otherwise;
}

/* From a prim's own space to the world. */
static sc_matrix place_of(const sc_sim *sim, sc_path prim)
{
    sc_matrix m = sc_stage_transform(&sim->reader, prim), to_world = sc_units_to_world(sim->units);
    return sc_matrix_multiply(&m, &to_world);
}

/* Towards the first distant light, or the first prim named Earth; zero if there is none. */
static sc_vec3 sky_direction(const sc_sim *sim, quantity what)
{
    const sc_stage *stage = sim->reader.stage;
    sc_token wanted = sc_named(&sim->reader, what == SUN ? "DistantLight" : "Earth");
    sc_prim_at at = {stage->root, SC_PATH_ROOT};
    while (wanted &&
           (at = sc_stage_next(stage, at, sc_prim_is_shown(at.prim) || at.prim == stage->root)).prim)
        if (sc_prim_is_shown(at.prim) && (what == SUN ? at.prim->type : at.prim->name) == wanted) {
            sc_matrix place = place_of(sim, at.path);
            return sc_vec3_unit(sc_vec3_of(place.m[what == SUN ? 2 : 3]));
        }
    return (sc_vec3){0, 0, 0};
}

static void mount(const sc_sim *sim, sc_prim_at at, sc_builtin *b)
{
    const sc_reader *reader = &sim->reader;
    sc_matrix place = place_of(sim, at.path), own = sc_world_transform(reader, sim->units, at.path),
              body = sc_matrix_identity();
    if (b->index != SIZE_MAX)
        body =
            sc_world_transform(reader, sim->units, sim->bodies->mechanism.physics->bodies[b->index]->prim.id);
    sc_rigid back = sc_rigid_back(sc_rigid_from_matrix(&body));
    b->mount = sc_rigid_within(back, sc_rigid_from_matrix(&own));
    sc_vec3 local = read_vector(sim, at.prim, "lunco:forceActuator:direction", sc_vec3_axis(1));
    b->most = sc_read_named_number(reader, at.prim, "lunco:forceActuator:maxForce", INFINITY);
    if (b->kind->what == TWIST) {
        local = read_vector(sim, at.prim, "lunco:torqueActuator:axis", local);
        b->most = sc_read_named_number(reader, at.prim, "lunco:torqueActuator:maxTorque", b->most);
    } else if (b->kind->owner == RAY) {
        sc_str axis = sc_read_named_text(reader, at.prim, "lunco:raycast:axis");
        size_t letter = axis.size ? (size_t)((axis.data[axis.size - 1] | 32) - 'x') : 1;
        local =
            sc_vec3_scale(sc_vec3_axis(letter < 3 ? letter : 1), !axis.size || *axis.data == '-' ? -1 : 1);
        b->most =
            sc_read_named_number(reader, at.prim, "lunco:raycast:maxDistance", 100 / sim->units.meters) *
            sim->units.meters;
        b->most = fmin(fmax(b->most, 0), 1e12);
        b->mount.p = sc_rigid_point(
            back,
            sc_vec3_through(&place, read_vector(sim, at.prim, "lunco:raycast:offset", (sc_vec3){0, 0, 0})));
    }
    b->direction = sc_quat_turn(back.q, sc_vec3_unit(sc_quat_turn(sc_rigid_from_matrix(&place).q, local)));
    if (b->kind->what == SUN || b->kind->what == EARTH)
        b->direction = sky_direction(sim, b->kind->what);
}

sc_builtin sc_builtin_find(sc_sim *sim, sc_path port, bool is_input)
{
    sc_str name = sc_port_name(sim->context, port);
    sc_prim_at at = sc_stage_find(sim->reader.stage, sc_path_parent(sim->context, port));
    for (const kind *k = kinds; k < kinds + SC_COUNT(kinds); k++)
        for (sc_builtin b = {.kind = k}; name_of(k, b.axis).size; b.axis++) {
            if (!sc_str_equal(name_of(k, b.axis), name) || !owns(sim, at, k, is_input, &b.index))
                continue;
            if (k->owner >= ACTUATOR)
                mount(sim, at, &b);
            return b;
        }
    return (sc_builtin){0};
}

void sc_builtins_list(sc_sim *sim, sc_path prim)
{
    sc_prim_at at = sc_stage_find(sim->reader.stage, prim);
    size_t index;
    for (const kind *k = kinds; k < kinds + SC_COUNT(kinds); k++)
        for (int is_input = 0; is_input < 2; is_input++)
            for (size_t axis = 0; name_of(k, axis).size && owns(sim, at, k, is_input, &index); axis++)
                (void)SC_PUSH(sim->context, &sim->wiring.listed,
                              sc_port_path(sim->context, prim, is_input, name_of(k, axis)));
}

/* Yaw about Y, then pitch about the turned X, then roll about the turned Z. */
static sc_vec3 euler_angles(sc_quat q)
{
    sc_vec3 x = sc_quat_turn(q, sc_vec3_axis(0)), y = sc_quat_turn(q, sc_vec3_axis(1)),
            z = sc_quat_turn(q, sc_vec3_axis(2));
    return (sc_vec3){atan2(-z.y, hypot(z.x, z.z)), atan2(z.x, z.z), atan2(x.y, y.y)};
}

static double read_body(const sc_sim *sim, const sc_builtin *b)
{
    const sc_body_state *s = &sim->bodies->mechanism.bodies[b->index];
    const sc_vec3 values[] = {[POSITION] = s->pose.p,
                              [VELOCITY] = s->velocity,
                              [SPEED] = {.x = sc_vec3_length(s->velocity)},
                              [ACCELERATION] = sim->bodies->extras[b->index].acceleration,
                              [HAS_STEPPED] = {.x = sim->tick > 0 && s->valid},
                              [VALID] = {.x = s->valid},
                              [QUAT_W] = {.x = s->pose.q.w},
                              [QUAT] = {s->pose.q.x, s->pose.q.y, s->pose.q.z},
                              [SPIN] = s->spin,
                              [MASS] = {.x = s->mass},
                              [INERTIA] = {s->inertia[0][0], s->inertia[1][1], s->inertia[2][2]},
                              [CENTER] = sc_vec3_of(s->center)};
    return sc_vec3_at(b->kind->what == EULER ? euler_angles(s->pose.q) : values[b->kind->what], b->axis);
}

static double read_sensor(const sc_sim *sim, const sc_builtin *b)
{
    const sc_mechanism *m = &sim->bodies->mechanism;
    const scrim_physics_body *body = b->index == SIZE_MAX ? NULL : m->physics->bodies[b->index];
    sc_rigid pose = body ? m->bodies[b->index].pose : SC_RIGID_IDENTITY, at = sc_rigid_within(pose, b->mount);
    quantity what = b->kind->what;
    sc_vec3 gravity = sc_vec3_of(m->physics->gravity);
    if (what == NOW || what == GRAVITY_SIZE)
        return what == NOW ? scrim_sim_time(sim) : sc_vec3_length(gravity);
    if (b->kind->owner == PROBE)
        return sc_vec3_at(sc_quat_turn(sc_quat_back(at.q), what == GRAVITY ? gravity : b->direction),
                          b->axis);
    sc_ray_hit hit = {.distance = b->most};
    bool found = sim->bodies->solver && b->most > 0 &&
                 sim->solver->cast(sim->bodies->solver, at.p, sc_quat_turn(pose.q, b->direction), body, &hit);
    if (what == RAY_DISTANCE || what == RAY_HIT)
        return what == RAY_HIT ? found : hit.distance;
    return sc_vec3_at(what == RAY_POSITION ? hit.position : hit.normal, b->axis);
}

double sc_builtin_read(const sc_sim *sim, const sc_builtin *builtin)
{
    const sc_mechanism *m = &sim->bodies->mechanism;
    switch (builtin->kind->what) {
    case CONTACT:
        return m->contact_forces[builtin->index] >= 0;
    case CONTACT_FORCE:
        return fmax(m->contact_forces[builtin->index], 0);
    case OWN_MASS:
        return m->physics->colliders[builtin->index]->mass;
    case JOINT_POSITION:
        return m->joints[builtin->index].position;
    case JOINT_VELOCITY:
        return m->joints[builtin->index].velocity;
    case JOINT_FORCE:
        return m->joints[builtin->index].force;
    default:
        return builtin->kind->owner == BODY ? read_body(sim, builtin) : read_sensor(sim, builtin);
    }
}

static void push(sc_body_state *s, const sc_builtin *b, double amount)
{
    quantity what = b->kind->what;
    bool is_actuator = b->kind->owner == ACTUATOR;
    sc_vec3 direction = is_actuator ? b->direction : sc_vec3_axis(b->axis);
    if (is_actuator)
        amount = fmax(fmin(amount, b->most), what == THRUST ? 0 : -b->most);
    sc_vec3 load = sc_vec3_scale(
        is_actuator || what == LOCAL_FORCE ? sc_quat_turn(s->pose.q, direction) : direction, amount);
    if (what == TORQUE || what == TWIST)
        s->torque = sc_vec3_add(s->torque, load);
    else
        s->force = sc_vec3_add(s->force, load);
    if (what == THRUST)
        s->torque = sc_vec3_add(
            s->torque,
            sc_vec3_cross(sc_quat_turn(s->pose.q, sc_vec3_sub(b->mount.p, sc_vec3_of(s->center))), load));
}

static void aim(sc_sim *sim, const sc_builtin *b, double target)
{
    const scrim_physics_joint *joint = sim->bodies->mechanism.physics->joints[b->index];
    const scrim_physics_freedom *drive = joint->freedoms[b->kind->owner == REVOLUTE ? 3 : 0];
    sim->bodies->mechanism.joints[b->index].target = isnan(target) ? drive->target : target;
    if (!drive->driven && !isnan(target))
        SC_SIM_WARN(sim, "bad-wire", joint->prim.id, "the joint has no drive, so its target does nothing");
}

void sc_builtin_write(sc_sim *sim, const sc_builtin *builtin, double value)
{
    const sc_mechanism *m = &sim->bodies->mechanism;
    size_t i = builtin->index, k = builtin->axis;
    sc_vec3 *held;
    switch (builtin->kind->what) {
    case JOINT_POSITION:
        aim(sim, builtin, value);
        break;
    case POSITION:
        held = &sim->bodies->extras[i].held;
        *(k == 0 ? &held->x : k == 1 ? &held->y : &held->z) = value;
        break;
    case MASS:
        m->bodies[i].mass = value > 0 ? value : m->physics->bodies[i]->mass;
        break;
    case INERTIA:
        m->bodies[i].inertia[k][k] = value > 0 ? value : m->physics->bodies[i]->inertia[k][k];
        break;
    case CENTER:
        m->bodies[i].center[k] = isnan(value) ? m->physics->bodies[i]->center[k] : value;
        break;
    default:
        push(&m->bodies[i], builtin, isnan(value) ? 0 : value);
    }
}
