/* Joints. ODE's own hold the ways that are locked. Limits, drives and whatever ODE has no joint for are rows
 * of one direction each, made afresh for every substep.
 *
 * The second body is always ODE's first, so that a row's velocity is that of the joint's position. */
#include "engines/ode/ode.h"

enum { ABOUT_X = 3, WAYS = 6, ALONG_ALL = 7, ALL_WAYS = 63 };

#define CORRECTION 0.2 /* the share of an error that one substep takes away */
#define MOST_PULL 1e5  /* the greatest speed that a row aims at */

/* A joint as it is now. */
typedef struct stance {
    sc_ode *ode;
    size_t index;
    const scrim_physics_joint *joint;
    const dBodyID *bodies;
    sc_rigid frames[2]; /* in the world */
} stance;

/* One direction in which the second body is pushed, and the first the other way. */
typedef struct line {
    sc_vec3 direction;
    bool turns;
} line;

/* The world's stand-in is at the joint. From the origin, a long arm would multiply the joint's give. */
static sc_rigid end_of(const sc_ode *ode, const scrim_physics_joint *joint, size_t end)
{
    sc_rigid frame = sc_ode_frame(ode, joint->bodies[end], &joint->frames[end]);
    return joint->bodies[end] ? frame : (sc_rigid){{0, 0, 0}, frame.q};
}

static stance stance_of(sc_ode *ode, size_t index)
{
    stance s = {
        ode, index, ode->mechanism->physics->joints[index], ode->joints[index].bodies, {SC_RIGID_IDENTITY}};
    for (size_t k = 0; k < 2; k++)
        s.frames[k] = sc_rigid_within(sc_ode_pose(s.bodies[k]), end_of(ode, s.joint, k));
    return s;
}

static line line_of(const stance *s, size_t way)
{
    return (line){sc_quat_turn(s->frames[way == ABOUT_X].q, sc_vec3_axis(way % 3)), way >= ABOUT_X};
}

/* Turns are a twist about X, which counts on from where it was, and then a swing about the other two. */
static double position_of(const stance *s, size_t way)
{
    sc_rigid offset = sc_rigid_within(sc_rigid_back(s->frames[0]), s->frames[1]);
    if (way < ABOUT_X)
        return sc_vec3_at(offset.p, way);
    double half = atan2(offset.q.x, offset.q.w);
    if (way > ABOUT_X)
        return sc_vec3_at(sc_quat_vector(sc_quat_after(offset.q, (sc_quat){-sin(half), 0, 0, cos(half)})),
                          way % 3);
    double before =
        s->joint->kind == SCRIM_PHYSICS_JOINT_REVOLUTE ? s->ode->mechanism->joints[s->index].position : 0;
    return before + remainder(2 * half - before, 2 * SC_PI);
}

static double velocity_of(const stance *s, line l)
{
    sc_vec3 v[2];
    for (size_t k = 0; k < 2; k++)
        v[k] = l.turns ? sc_vec3_of(dBodyGetAngularVel(s->bodies[k]))
                       : sc_ode_velocity_at(s->bodies[k], s->frames[1].p);
    return sc_vec3_dot(sc_vec3_sub(v[1], v[0]), l.direction);
}

/* The acceleration along the line that a unit of force gives, if nothing else holds the bodies. */
static double mobility_of(const stance *s, line l)
{
    double sum = 0;
    for (size_t k = 0; k < 2; k++) {
        dMass mass;
        dMatrix3 inverse;
        dBodyGetMass(s->bodies[k], &mass);
        if (dBodyIsKinematic(s->bodies[k]) || !dInvertPDMatrix(mass.I, inverse, 3))
            continue;
        sc_vec3 axis = sc_quat_turn(sc_quat_back(sc_ode_pose(s->bodies[k]).q), l.direction);
        for (size_t row = 0; l.turns && row < 3; row++)
            sum += sc_vec3_at(axis, row) * sc_vec3_dot(sc_vec3_of(inverse + 4 * row), axis);
        sum += l.turns ? 0 : 1 / mass.mass;
    }
    return sum;
}

static void attach(const stance *s, dJointID row, line l)
{
    bool is_main = l.turns == (s->joint->kind == SCRIM_PHYSICS_JOINT_REVOLUTE);
    dJointAttach(row, s->bodies[1], s->bodies[0]);
    if (is_main)
        sc_ode_watch(s->ode, row,
                     (sc_ode_row){.direction = line_of(s, l.turns ? ABOUT_X : 0).direction,
                                  .joint = s->index,
                                  .turns = l.turns});
}

static dJointID add_motor(const stance *s, line l)
{
    dJointID row = dJointCreateAMotor(s->ode->world, s->ode->passing);
    attach(s, row, l);
    dJointSetAMotorNumAxes(row, 1);
    dJointSetAMotorAxis(row, 0, 0, l.direction.x, l.direction.y, l.direction.z);
    return row;
}

/* A contact is the one constraint of ODE's that acts at a point along a chosen direction. */
static void add_push(const stance *s, line l, dSurfaceParameters surface, sc_vec3 normal)
{
    double least = sc_ode_least_give(s->bodies, s->frames[1].p);
    surface.mode |= dContactSoftCFM;
    surface.soft_cfm = fmax(SC_ODE_GIVE, least);
    surface.slip1 = fmax(surface.slip1, least);
    dContact contact = {.surface = surface};
    sc_vec3_put(s->frames[1].p, contact.geom.pos);
    sc_vec3_put(normal, contact.geom.normal);
    sc_vec3_put(l.direction, contact.fdir1);
    attach(s, dJointCreateContact(s->ode->world, s->ode->passing, &contact), l);
}

/* Pulls the velocity towards `speed` with (speed - velocity) / give, up to `most` either way. */
static void add_pull(const stance *s, line l, double speed, double give, double most)
{
    const double never = -1e6; /* an approach that the contact's own row would have to exceed to matter */
    speed = fmax(fmin(speed, MOST_PULL), -MOST_PULL);
    if (l.turns) {
        dJointID row = add_motor(s, l);
        dJointSetAMotorParam(row, dParamVel, speed);
        dJointSetAMotorParam(row, dParamCFM, give);
        dJointSetAMotorParam(row, dParamFMax, most);
    } else {
        int mode = dContactMu2 | dContactFDir1 | dContactMotion1 | dContactSlip1 | dContactMotionN;
        dSurfaceParameters surface = {
            .mode = mode, .mu = most, .motion1 = speed, .slip1 = give, .motionN = never};
        add_push(s, l, surface, sc_vec3_perpendicular(l.direction));
    }
}

/* Keeps a gap, which grows along the line, from going below zero. */
static void add_stop(const stance *s, line l, double gap)
{
    double h = s->ode->substep, least = gap > 0 ? -gap / h : fmin(-gap * CORRECTION / h, MOST_PULL);
    if (!isfinite(gap) || gap > 0.01 + 2 * h * fabs(velocity_of(s, l)))
        return;
    if (l.turns) {
        /* At an angle one short of its stop, ODE asks for the stop's ERP over the substep as the least speed.
         */
        dJointID row = add_motor(s, l);
        dJointSetAMotorAngle(row, 0, -1);
        dJointSetAMotorParam(row, dParamLoStop, 0);
        dJointSetAMotorParam(row, dParamStopERP, least * h);
    } else {
        add_push(s, l, (dSurfaceParameters){.mode = dContactMotionN, .motionN = least}, l.direction);
    }
}

static line reversed(line l)
{
    return (line){sc_vec3_scale(l.direction, -1), l.turns};
}

/* The spring and the damper are one pull. Looking a substep ahead keeps a stiff spring stable but damps it,
 * so a softer one looks less far. */
static void add_drive(const stance *s, size_t way, double position)
{
    const scrim_physics_freedom *f = s->joint->freedoms[way];
    line l = line_of(s, way);
    bool is_main =
        s->joint->kind == SCRIM_PHYSICS_JOINT_REVOLUTE || s->joint->kind == SCRIM_PHYSICS_JOINT_PRISMATIC;
    double target = is_main ? s->ode->mechanism->joints[s->index].target : f->target;
    double h = s->ode->substep, mobility = mobility_of(s, l);
    double pace = f->stiffness * (f->by_acceleration ? 1 : mobility) * h * h;
    double ahead = fmin(h, fmax(h * fmax(10 * pace, 0.01), fabs(target - position) / MOST_PULL));
    double gain = ahead * f->stiffness + f->damping;
    double speed = (f->stiffness * (target - position) + f->damping * f->target_velocity) / gain;
    if (gain > 0 && f->max_force > 0)
        add_pull(s, l, speed, (f->by_acceleration ? mobility : 1) / gain, f->max_force);
}

static void add_way(const stance *s, size_t way)
{
    const scrim_physics_freedom *f = s->joint->freedoms[way];
    double position = position_of(s, way);
    line l = line_of(s, way);
    if (f->low == f->high) {
        add_pull(s, l, (f->low - position) * CORRECTION / s->ode->substep, SC_ODE_GIVE, dInfinity);
        return;
    }
    add_stop(s, l, position - f->low);
    add_stop(s, reversed(l), f->high - position);
    if (f->driven)
        add_drive(s, way, position);
}

/* The cone is elliptical: its limit in the direction of the swing. */
static void add_cone(const stance *s)
{
    double about_y = position_of(s, ABOUT_X + 1), about_z = position_of(s, ABOUT_X + 2),
           swing = hypot(about_y, about_z);
    double to_y = fmax(s->joint->cone[0], 1e-6), to_z = fmax(s->joint->cone[1], 1e-6);
    double share = hypot(about_z / to_y, about_y / to_z);
    sc_vec3 inward = sc_vec3_unit((sc_vec3){0, -about_y / (to_z * to_z), -about_z / (to_y * to_y)});
    if (share > 0 && sc_vec3_length(inward) > 0)
        add_stop(s, (line){sc_quat_turn(s->frames[0].q, inward), true}, swing / share - swing);
}

static void add_distance(const stance *s)
{
    sc_vec3 span = sc_vec3_sub(s->frames[1].p, s->frames[0].p);
    double length = sc_vec3_length(span);
    line l = {length > 1e-9 ? sc_vec3_unit(span) : line_of(s, 0).direction, false};
    if (s->joint->distance[0] > 0)
        add_stop(s, l, length - s->joint->distance[0]);
    add_stop(s, reversed(l), s->joint->distance[1] - length);
}

static bool is_working(const sc_ode *ode, const scrim_physics_joint *joint)
{
    return joint && ode->joints[joint->index].bodies[0] && !ode->mechanism->joints[joint->index].broken;
}

/* No joint of ODE's spans two hinges, so a gear is the torque that would bring the free bodies back into
 * mesh. */
static void drive_gear(sc_ode *ode, const scrim_physics_joint *gear)
{
    if (!is_working(ode, gear->hinges[0]) || !is_working(ode, gear->hinges[1]))
        return;
    const double ratios[] = {gear->gear_ratio, 1};
    stance s[] = {stance_of(ode, gear->hinges[0]->index), stance_of(ode, gear->hinges[1]->index)};
    double slip = 0, mobility = 0;
    for (size_t k = 0; k < 2; k++) {
        line l = line_of(&s[k], ABOUT_X);
        slip += ratios[k] * (velocity_of(&s[k], l) + position_of(&s[k], ABOUT_X) * CORRECTION / ode->substep);
        mobility += ratios[k] * ratios[k] * mobility_of(&s[k], l);
    }
    for (size_t k = 0; mobility > 0 && k < 2; k++) {
        sc_vec3 torque = sc_vec3_scale(line_of(&s[k], ABOUT_X).direction,
                                       -ratios[k] * slip / (2 * mobility * ode->substep));
        dBodyAddTorque(s[k].bodies[1], torque.x, torque.y, torque.z);
        dBodyAddTorque(s[k].bodies[0], -torque.x, -torque.y, -torque.z);
    }
}

void sc_ode_add_joint_rows(sc_ode *ode, size_t index)
{
    const scrim_physics_joint *joint = ode->mechanism->physics->joints[index];
    if (joint->kind == SCRIM_PHYSICS_JOINT_GEAR)
        drive_gear(ode, joint);
    if (!is_working(ode, joint))
        return;
    stance s = stance_of(ode, index);
    for (size_t way = 0; way < WAYS; way++)
        if (!(ode->joints[index].locks >> way & 1))
            add_way(&s, way);
    if (joint->kind == SCRIM_PHYSICS_JOINT_SPHERICAL)
        add_cone(&s);
    add_distance(&s);
}

void sc_ode_measure_joint(sc_ode *ode, size_t index)
{
    if (!ode->joints[index].bodies[0])
        return;
    stance s = stance_of(ode, index);
    size_t way = s.joint->kind == SCRIM_PHYSICS_JOINT_REVOLUTE ? ABOUT_X : 0;
    ode->mechanism->joints[index].position = position_of(&s, way);
    ode->mechanism->joints[index].velocity = velocity_of(&s, line_of(&s, way));
}

void sc_ode_break_joint(sc_ode *ode, size_t index)
{
    sc_ode_joint *j = &ode->joints[index];
    if (!j->held)
        return;
    stance s = stance_of(ode, index);
    sc_vec3 force = sc_vec3_of(j->load.f1), arm = sc_vec3_sub(s.frames[1].p, sc_ode_pose(j->bodies[1]).p);
    sc_vec3 torque = sc_vec3_sub(sc_vec3_of(j->load.t1), sc_vec3_cross(arm, force));
    /* It also lets go when both its bodies have blown up and been frozen. */
    if (sc_vec3_length(force) > s.joint->break_force || sc_vec3_length(torque) > s.joint->break_torque ||
        (dBodyIsKinematic(j->bodies[0]) && dBodyIsKinematic(j->bodies[1]))) {
        ode->mechanism->joints[index].broken = true;
        sc_ode_hold_joint(ode, index);
    }
}

static unsigned locks_of(const scrim_physics_joint *joint)
{
    unsigned locks = 0;
    for (size_t way = 0; way < WAYS; way++)
        locks |= (unsigned)(joint->freedoms[way]->low == 0 && joint->freedoms[way]->high == 0) << way;
    bool has_own = locks == ALL_WAYS || locks == ALL_WAYS - 1 || locks == ALL_WAYS - (1 << ABOUT_X);
    return has_own ? locks : (locks & ALONG_ALL) == ALONG_ALL ? ALONG_ALL : 0;
}

static dJointID make_held(dWorldID world, const sc_ode_joint *j, sc_rigid frame)
{
    bool slides = j->locks == ALL_WAYS - 1;
    sc_vec3 p = frame.p, x = sc_quat_turn(frame.q, sc_vec3_axis(0));
    dJointID id = j->locks == ALL_WAYS    ? dJointCreateFixed(world, NULL)
                  : j->locks == ALONG_ALL ? dJointCreateBall(world, NULL)
                  : slides                ? dJointCreateSlider(world, NULL)
                                          : dJointCreateHinge(world, NULL);
    dJointAttach(id, j->bodies[1], j->bodies[0]);
    if (j->locks == ALL_WAYS) {
        dJointSetFixed(id);
    } else if (j->locks == ALONG_ALL) {
        dJointSetBallAnchor(id, p.x, p.y, p.z);
    } else if (slides) {
        dJointSetSliderAxis(id, x.x, x.y, x.z);
    } else {
        dJointSetHingeAnchor(id, p.x, p.y, p.z);
        dJointSetHingeAxis(id, x.x, x.y, x.z);
    }
    return id;
}

/* ODE takes a joint's frames from where the bodies are, so the second is put where the frames meet meanwhile.
 */
void sc_ode_hold_joint(sc_ode *ode, size_t index)
{
    sc_ode_joint *j = &ode->joints[index];
    const scrim_physics_joint *joint = ode->mechanism->physics->joints[index];
    if (j->held)
        dJointDestroy(j->held);
    j->held = NULL;
    if (!is_working(ode, joint) || !(j->locks = locks_of(joint)))
        return;
    sc_rigid frame = stance_of(ode, index).frames[0], actual = sc_ode_pose(j->bodies[1]);
    sc_ode_set_pose(j->bodies[1], sc_rigid_within(frame, sc_rigid_back(end_of(ode, joint, 1))));
    j->held = make_held(ode->world, j, frame);
    dJointSetFeedback(j->held, &j->load);
    sc_ode_set_pose(j->bodies[1], actual);
}

/* Beside so long an arm, a body's own size and inertia are lost to rounding. */
static bool is_overstretched(const stance *s)
{
    const double longest = 1e6;
    bool found = false;
    for (size_t k = 0; k < 4; k++)
        found |=
            !dBodyIsKinematic(s->bodies[k % 2]) &&
            !(sc_vec3_length(sc_vec3_sub(s->frames[k / 2].p, sc_ode_pose(s->bodies[k % 2]).p)) < longest);
    return found;
}

void sc_ode_add_joint(sc_ode *ode, size_t index)
{
    const scrim_physics_joint *joint = ode->mechanism->physics->joints[index];
    const scrim_physics_body *const *bodies = joint->bodies;
    bool moves = (bodies[0] && !bodies[0]->kinematic) || (bodies[1] && !bodies[1]->kinematic);
    if (!moves || bodies[0] == bodies[1] || joint->kind == SCRIM_PHYSICS_JOINT_GEAR)
        return;
    for (size_t k = 0; k < 2; k++) {
        ode->joints[index].bodies[k] = bodies[k] ? ode->bodies[bodies[k]->index].id : dBodyCreate(ode->world);
        if (bodies[k])
            continue;
        dBodySetKinematic(ode->joints[index].bodies[k]);
        sc_ode_set_pose(ode->joints[index].bodies[k],
                        (sc_rigid){sc_vec3_of(joint->frames[k].position), {0, 0, 0, 1}});
    }
    stance s = stance_of(ode, index);
    ode->mechanism->joints[index].broken |=
        is_overstretched(&s) || (dBodyIsKinematic(s.bodies[0]) && dBodyIsKinematic(s.bodies[1]));
    sc_ode_hold_joint(ode, index);
    sc_ode_measure_joint(ode, index);
}
