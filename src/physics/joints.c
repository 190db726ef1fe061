/* Joints, each restated as two frames and the six ways in which one can move in the other. */
#include "physics/physics.h"
#include "schema/timeline.h"

#define FREE ((double)INFINITY)

enum { ALONG_X = 0, ABOUT_X = 3, WAYS = 6 };

typedef struct stored_joint {
    scrim_physics_joint joint;
    scrim_physics_freedom freedoms[WAYS];
    sc_path hinges[2];
    bool varies; /* its drives may have time samples */
} stored_joint;

/* Metres or radians in one authored unit. */
static double unit_of(const sc_physics_reader *r, size_t way)
{
    return way < ABOUT_X ? r->units.meters : SC_PI / 180;
}

static void set_limit(const sc_physics_reader *r, stored_joint *j, size_t way, double low, double high)
{
    j->freedoms[way].low = low > high || low == FREE ? 0 : low * unit_of(r, way);
    j->freedoms[way].high = low > high || high == -FREE ? 0 : high * unit_of(r, way);
}

/* WAYS if the name means nothing for that kind of joint. */
static size_t way_named(const sc_physics_reader *r, scrim_physics_joint_kind kind, sc_token name)
{
    static const char *const names[] = {"transX", "transY", "transZ", "rotX", "rotY", "rotZ"};
    const char *text = sc_token_text(r->physics->context, name);
    if (kind == SCRIM_PHYSICS_JOINT_REVOLUTE || kind == SCRIM_PHYSICS_JOINT_PRISMATIC)
        return strcmp(text, kind == SCRIM_PHYSICS_JOINT_REVOLUTE ? "angular" : "linear") != 0 ? WAYS
               : kind == SCRIM_PHYSICS_JOINT_REVOLUTE                                         ? ABOUT_X
                                                                                              : ALONG_X;
    size_t way = 0;
    while (way < WAYS && strcmp(text, names[way]) != 0)
        way++;
    return way;
}

static double finite_or_zero(double value)
{
    return isfinite(value) ? value : 0;
}

static void set_drive(const sc_physics_reader *r, scrim_physics_freedom *f, size_t way,
                      const sc_joint_drive *drive)
{
    double unit = unit_of(r, way),
           force = r->units.kilograms * r->units.meters * (way < ABOUT_X ? 1 : r->units.meters);
    f->driven = true;
    f->by_acceleration = strcmp(sc_token_text(r->physics->context, drive->type), "acceleration") == 0;
    double gain = f->by_acceleration ? 1 : force / unit;
    f->stiffness = fmin(fmax(drive->stiffness, 0), (double)FLT_MAX) * gain;
    f->damping = fmin(fmax(drive->damping, 0), (double)FLT_MAX) * gain;
    f->max_force = fmax(drive->max_force, 0) * force;
    f->target = finite_or_zero(drive->target_position) * unit;
    f->target_velocity = finite_or_zero(drive->target_velocity) * unit;
}

static void ignore(const sc_physics_reader *r, const stored_joint *j, const char *what, sc_token axis)
{
    sc_warn(r->reader.diagnostics, "bad-physics", sc_place_at(j->joint.prim.id),
            "this kind of joint has no axis \"%s\", so its %s is ignored",
            sc_token_text(r->physics->context, axis), what);
}

static void read_freedoms(const sc_physics_reader *r, const sc_physics_joint *authored, stored_joint *j)
{
    scrim_physics_joint_kind kind = j->joint.kind;
    for (size_t way = 0; way < WAYS; way++) {
        j->joint.freedoms[way] = &j->freedoms[way];
        if (kind > SCRIM_PHYSICS_JOINT_SPHERICAL || (kind == SCRIM_PHYSICS_JOINT_SPHERICAL && way >= ABOUT_X))
            set_limit(r, j, way, -FREE, FREE);
    }
    if (kind == SCRIM_PHYSICS_JOINT_REVOLUTE || kind == SCRIM_PHYSICS_JOINT_PRISMATIC)
        set_limit(r, j, kind == SCRIM_PHYSICS_JOINT_REVOLUTE ? ABOUT_X : ALONG_X, authored->lower,
                  authored->upper);
    for (const sc_joint_limit *l = authored->limits; l && l < authored->limits + authored->limit_count; l++) {
        if (way_named(r, kind, l->axis) < WAYS) {
            set_limit(r, j, way_named(r, kind, l->axis), l->low, l->high);
        } else if (strcmp(sc_token_text(r->physics->context, l->axis), "distance") == 0) {
            j->joint.distance[0] = fmax(l->low, 0) * r->units.meters;
            j->joint.distance[1] = fmax(l->high, 0) * r->units.meters;
        } else {
            ignore(r, j, "limit", l->axis);
        }
    }
    for (const sc_joint_drive *d = authored->drives; d && d < authored->drives + authored->drive_count; d++) {
        size_t way = way_named(r, kind, d->axis);
        if (way < WAYS)
            set_drive(r, &j->freedoms[way], way, d);
        else
            ignore(r, j, "drive", d->axis);
    }
}

/* The frame's axes are cycled, so that the joint's own is X. */
static bool read_end(const sc_physics_reader *r, const sc_physics_joint *authored, size_t end,
                     scrim_physics_joint *joint)
{
    sc_path target = authored->targets[end];
    if (target && !sc_stage_find(r->reader.stage, target).prim) {
        sc_warn(r->reader.diagnostics, "bad-physics", sc_place_at(joint->prim.id),
                "<%s> does not exist, so the joint is left out", sc_path_text(r->physics->context, target));
        return false;
    }
    joint->bodies[end] = sc_physics_body_of(r->physics, r->reader.stage, target);
    sc_matrix place = sc_physics_to_body(r, target, joint->bodies[end]);
    sc_matrix turn = sc_matrix_from_quat(authored->rotations[end]), cycled = turn;
    bool has_axis =
        joint->kind >= SCRIM_PHYSICS_JOINT_REVOLUTE && joint->kind <= SCRIM_PHYSICS_JOINT_SPHERICAL;
    size_t axis = !has_axis || authored->axis == SC_T_X ? 0 : authored->axis == SC_T_Y ? 1 : 2;
    for (size_t k = 0; k < 3; k++)
        memcpy(cycled.m[k], turn.m[(axis + k) % 3], sizeof turn.m[k]);
    sc_rigid frame = {sc_vec3_through(&place, sc_vec3_of(authored->positions[end])),
                      sc_quat_after(sc_rigid_from_matrix(&place).q, sc_rigid_from_matrix(&cycled).q)};
    joint->frames[end] = sc_rigid_public(frame);
    bool fits = sc_vec3_length(frame.p) < (joint->bodies[end] ? SC_PHYSICS_MOST_SIZE : FREE);
    if (!fits)
        sc_warn(r->reader.diagnostics, "bad-physics", sc_place_at(joint->prim.id),
                "physics:localPos%zu is too far from its body, so the joint is left out", end);
    return fits;
}

static bool is_authored(const sc_physics_reader *r, sc_prim_at at, const char *stem)
{
    scrim_context *context = r->physics->context;
    return sc_has_authored_value(&r->reader, at.prim,
                                 sc_token_join(context, sc_str_from(stem), SC_STR("0"))) ||
           sc_has_authored_value(&r->reader, at.prim, sc_token_join(context, sc_str_from(stem), SC_STR("1")));
}

static bool is_apart(const scrim_physics_joint *joint, size_t first_way, sc_vec3 offset, double tolerance)
{
    bool apart = false;
    for (size_t k = 0; k < 3; k++) {
        const scrim_physics_freedom *f = joint->freedoms[first_way + k];
        apart |= f->low == f->high && fabs(sc_vec3_at(offset, k) - f->low) > tolerance;
    }
    return apart;
}

/* Frames that do not meet are pulled together with a jolt. Nobody means that of two bodies whose frames are
 * left out altogether, as LunCoSim's are, so those are held as they are placed. */
static void make_frames_meet(const sc_physics_reader *r, sc_prim_at at, scrim_physics_joint *joint)
{
    const double metres = 0.01, radians = 0.02;
    sc_rigid poses[2], frames[2];
    for (size_t k = 0; k < 2; k++) {
        poses[k] = joint->bodies[k] ? sc_rigid_of(&joint->bodies[k]->pose) : SC_RIGID_IDENTITY;
        frames[k] = sc_rigid_within(poses[k], sc_rigid_of(&joint->frames[k]));
    }
    sc_rigid offset = sc_rigid_within(sc_rigid_back(frames[0]), frames[1]);
    bool shifted = is_apart(joint, ALONG_X, offset.p, metres),
         turned = is_apart(joint, ABOUT_X, sc_quat_vector(offset.q), radians);
    bool joins_two = joint->bodies[0] && joint->bodies[1];
    if ((shifted && (!joins_two || is_authored(r, at, "physics:localPos"))) ||
        (turned && (!joins_two || is_authored(r, at, "physics:localRot")))) {
        sc_warn(r->reader.diagnostics, "bad-physics", sc_place_at(at.path),
                "its frames do not meet, so it jolts its bodies into place");
        return;
    }
    if (shifted)
        joint->frames[0] =
            sc_rigid_public(sc_rigid_within(sc_rigid_back(poses[0]), (sc_rigid){frames[1].p, frames[0].q}));
    if (turned)
        joint->frames[1] =
            sc_rigid_public(sc_rigid_within(sc_rigid_back(poses[1]), (sc_rigid){frames[1].p, frames[0].q}));
}

/* LunCoSim's gears have a drive, which PhysX's lack. Its stiffness engages them, and the first angle is then
 * the ratio times the second. */
static void take_gear_drive(sc_physics_joint *gear)
{
    if (gear->kind != SC_JOINT_GEAR || !gear->drive_count)
        return;
    gear->enabled &= gear->drives->stiffness > 0;
    gear->gear_ratio = -1 / gear->gear_ratio;
    gear->drive_count = 0;
}

static void read_joint(sc_physics_reader *r, sc_prim_at at)
{
    sc_physics *physics = r->physics;
    sc_physics_joint authored = sc_physics_joint_read(&r->reader, at);
    take_gear_drive(&authored);
    if (authored.enabled && authored.kind == SC_JOINT_UNKNOWN)
        sc_warn(r->reader.diagnostics, "bad-physics", sc_place_at(at.path), "%s joints are left out",
                sc_token_text(physics->context, at.prim->type));
    stored_joint *j =
        authored.enabled && authored.kind != SC_JOINT_UNKNOWN ? SC_NEW(&physics->arena, stored_joint) : NULL;
    if (!j)
        return;
    const double m = r->units.meters, force = r->units.kilograms * m, *cone = authored.cone_angles;
    j->joint = (scrim_physics_joint){
        .prim = {r->reader.stage, at.path},
        .index = physics->joints.count,
        .kind = (scrim_physics_joint_kind)authored.kind,
        .cone = {cone[0] < 0 ? FREE : cone[0] * SC_PI / 180, cone[1] < 0 ? FREE : cone[1] * SC_PI / 180},
        .distance = {fmax(authored.min_distance, 0) * m,
                     authored.max_distance < 0 ? FREE : authored.max_distance * m},
        .break_force = authored.break_force * force,
        .break_torque = authored.break_torque * force * m,
        .gear_ratio = finite_or_zero(authored.gear_ratio)};
    memcpy(j->hinges, authored.hinges, sizeof j->hinges);
    j->varies = authored.drive_count && sc_may_vary(at.prim);
    read_freedoms(r, &authored, j);
    if (!read_end(r, &authored, 0, &j->joint) || !read_end(r, &authored, 1, &j->joint) ||
        !SC_PUSH(physics->context, &physics->joints, &j->joint))
        return;
    sc_physics_file(physics, SC_FEATURE_JOINT, at.path, j);
    make_frames_meet(r, at, &j->joint);
    if (!authored.collides) {
        const scrim_physics_body *const *bodies = j->joint.bodies;
        sc_physics_filter(physics, bodies[0] ? bodies[0]->prim.id : authored.targets[0],
                          bodies[1] ? bodies[1]->prim.id : authored.targets[1]);
    }
}

static void find_hinges(const sc_physics_reader *r, stored_joint *gear)
{
    for (size_t k = 0; k < 2; k++) {
        const scrim_physics_joint *hinge = sc_physics_find(r->physics, SC_FEATURE_JOINT, gear->hinges[k]);
        gear->joint.hinges[k] = hinge && hinge->kind == SCRIM_PHYSICS_JOINT_REVOLUTE ? hinge : NULL;
        if (!gear->joint.hinges[k])
            sc_warn(r->reader.diagnostics, "bad-physics", sc_place_at(gear->joint.prim.id),
                    "hinge%zu is not a revolute joint, so the gear does nothing", k);
    }
}

void sc_read_joints(sc_physics_reader *r)
{
    for (size_t i = 0; i < r->found[SC_FEATURE_JOINT].count; i++)
        read_joint(r, r->found[SC_FEATURE_JOINT].data[i]);
    for (size_t i = 0; i < r->physics->joints.count; i++)
        if (r->physics->joints.data[i]->kind == SCRIM_PHYSICS_JOINT_GEAR)
            find_hinges(r, (stored_joint *)r->physics->joints.data[i]);
}

bool sc_physics_follow_drives(sc_physics *physics, size_t index, const sc_reader *reader, sc_units units)
{
    stored_joint *j = (stored_joint *)physics->joints.data[index];
    sc_prim_at at = j->varies ? sc_stage_find(reader->stage, j->joint.prim.id) : (sc_prim_at){0};
    if (!at.prim)
        return false;
    sc_physics_reader r = {.physics = physics, .reader = *reader, .units = units};
    sc_physics_joint authored = sc_physics_joint_read(reader, at);
    for (const sc_joint_drive *d = authored.drives; d && d < authored.drives + authored.drive_count; d++) {
        size_t way = way_named(&r, j->joint.kind, d->axis);
        if (way < WAYS)
            set_drive(&r, &j->freedoms[way], way, d);
    }
    return true;
}
