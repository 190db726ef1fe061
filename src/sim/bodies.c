#include "sim/sim.h"

#define NOT_HELD ((sc_vec3){NAN, NAN, NAN})

static void free_bodies(sc_sim *sim, sc_bodies *b)
{
    if (b && b->solver)
        sim->solver->release(b->solver);
    if (b) /* it lies in the physics' arena */
        scrim_physics_release(&b->physics->shown);
}

static sc_entity *entity_of(const sc_sim *sim, const scrim_physics_body *body)
{
    const sc_projection *mount = sc_sim_mount(sim);
    return mount ? sc_entity_at(mount, body->prim.id) : NULL;
}

static void let_entities_go(const sc_sim *sim)
{
    const scrim_physics *physics = sim->bodies ? sim->bodies->mechanism.physics : NULL;
    for (size_t i = 0; physics && i < physics->body_count; i++) {
        sc_entity *entity = entity_of(sim, physics->bodies[i]);
        if (entity) {
            entity->driven = false;
            sc_projection_queue(entity->shown.projection, entity->shown.prim.id, SC_JOB_TRANSFORM);
        }
    }
}

void sc_bodies_release(sc_sim *sim)
{
    let_entities_go(sim);
    free_bodies(sim, sim->bodies);
    sim->bodies = NULL;
}

static bool is_listed(const sc_path *paths, size_t count, sc_path path)
{
    return sc_targets_hold((sc_targets){paths, (uint32_t)count}, path);
}

static void start_body(const sc_sim *sim, sc_bodies *b, const scrim_physics_body *body)
{
    sc_body_state *s = &b->mechanism.bodies[body->index];
    sc_matrix world = sc_world_transform(&sim->reader, sim->units, body->prim.id);
    *s = (sc_body_state){.pose = sc_rigid_from_matrix(&world),
                         .velocity = sc_vec3_of(body->velocity),
                         .spin = sc_vec3_of(body->angular_velocity),
                         .mass = body->mass,
                         .valid = true};
    memcpy(s->center, body->center, sizeof s->center);
    memcpy(s->inertia, body->inertia, sizeof s->inertia);
    sc_matrix back = sc_rigid_matrix(sc_rigid_back(s->pose));
    sc_rigid placed = sc_rigid_of(&body->pose);
    b->extras[body->index] =
        (sc_body_extra){.stretch = sc_matrix_multiply(&world, &back), .placed = placed, .held = NOT_HELD};

    const scrim_physics_body *earlier =
        sim->bodies ? sc_physics_find(sim->bodies->physics, SC_FEATURE_BODY, body->prim.id) : NULL;
    if (!earlier)
        return;
    if (memcmp(&placed, &sim->bodies->extras[earlier->index].placed, sizeof placed) != 0) {
        s->velocity = s->spin = (sc_vec3){0, 0, 0};
        return;
    }
    const sc_body_state *was = &sim->bodies->mechanism.bodies[earlier->index];
    s->pose = was->pose;
    if (!is_listed(sim->pushed.data, sim->pushed.count, body->prim.id)) {
        s->velocity = was->velocity;
        s->spin = was->spin;
    }
}

static double authored_target(const scrim_physics_joint *joint)
{
    return joint->freedoms[joint->kind == SCRIM_PHYSICS_JOINT_REVOLUTE ? 3 : 0]->target;
}

static void start_joint(const sc_sim *sim, sc_bodies *b, const scrim_physics_joint *joint)
{
    const scrim_physics_joint *earlier =
        sim->bodies ? sc_physics_find(sim->bodies->physics, SC_FEATURE_JOINT, joint->prim.id) : NULL;
    sc_joint_state *s = &b->mechanism.joints[joint->index];
    *s = earlier ? sim->bodies->mechanism.joints[earlier->index] : (sc_joint_state){0};
    s->target = authored_target(joint);
}

static sc_bodies *make_bodies(sc_sim *sim, sc_physics *physics)
{
    const scrim_physics *shown = &physics->shown;
    sc_arena *arena = &physics->arena;
    sc_bodies made = {.mechanism = {shown, SC_ARRAY(arena, sc_body_state, shown->body_count),
                                    SC_ARRAY(arena, sc_joint_state, shown->joint_count),
                                    SC_ARRAY(arena, double, shown->collider_count)},
                      .physics = physics,
                      .extras = SC_ARRAY(arena, sc_body_extra, shown->body_count)};
    sc_bodies *b = sc_arena_copy(arena, &made, 1, sizeof made);
    if (!b || !b->mechanism.bodies || !b->mechanism.joints || !b->mechanism.contact_forces || !b->extras)
        return NULL;
    for (size_t i = 0; i < shown->body_count; i++)
        start_body(sim, b, shown->bodies[i]);
    for (size_t i = 0; i < shown->joint_count; i++)
        start_joint(sim, b, shown->joints[i]);
    for (size_t i = 0; i < shown->collider_count; i++)
        b->mechanism.contact_forces[i] = -1;
    for (size_t i = 0; !sim->solver && i < shown->body_count; i++)
        SC_SIM_FAULT(sim, "missing-engine", shown->bodies[i]->prim.id,
                     "there is no rigid-body engine, so it does not move");
    return !sim->solver || (b->solver = sim->solver->create(sim->context, &b->mechanism)) ? b : NULL;
}

/* Always as at the start, or an animated body would have left behind the parts that are joined to it. */
scrim_status sc_bodies_build(sc_sim *sim, scrim_error *error)
{
    scrim_physics *physics;
    SC_TRY(scrim_physics_read(sim->reader.stage, sim->start_time, &physics, error));
    for (size_t i = 0; i < physics->diagnostic_count; i++)
        sc_diagnostics_add(&sim->diagnostics, *physics->diagnostics[i]);
    sc_bodies *made = make_bodies(sim, (sc_physics *)physics);
    if (!made) {
        scrim_physics_release(physics);
        return SCRIM_ERROR_MEMORY;
    }
    sc_bodies_release(sim);
    sim->bodies = made;
    sim->pushed.count = 0;
    return SCRIM_OK;
}

static sc_rigid authored_pose(const sc_sim *sim, const scrim_physics_body *body, double time)
{
    sc_reader reader = sim->reader;
    reader.time = time;
    sc_matrix world = sc_world_transform(&reader, sim->units, body->prim.id);
    return sc_rigid_from_matrix(&world);
}

/* A body whose transform, or an ancestor's, is edited goes where that puts it, at rest. It keeps its size. */
void sc_bodies_take_moves(sc_sim *sim)
{
    const sc_mechanism *m = &sim->bodies->mechanism;
    for (size_t k = 0; k < sim->moved.count; k++)
        for (size_t i = 0; i < m->physics->body_count; i++) {
            if (!sc_path_has_prefix(sim->context, m->physics->bodies[i]->prim.id, sim->moved.data[k]))
                continue;
            m->bodies[i].pose = authored_pose(sim, m->physics->bodies[i], sim->reader.time);
            sim->bodies->extras[i].placed = authored_pose(sim, m->physics->bodies[i], sim->start_time);
            m->bodies[i].velocity = m->bodies[i].spin = (sc_vec3){0, 0, 0};
            sim->stamp++;
        }
    sim->moved.count = 0;
}

void sc_bodies_follow_drives(sc_sim *sim)
{
    const sc_mechanism *m = &sim->bodies->mechanism;
    sc_reader midway = sim->reader;
    midway.time += sc_stage_time_codes_per_second(midway.stage) / sim->options.tick_rate / 2;
    for (size_t i = 0; i < m->physics->joint_count; i++)
        if (sc_physics_follow_drives(sim->bodies->physics, i, &midway, sim->units))
            m->joints[i].target = authored_target(m->physics->joints[i]);
}

/* Gives it the velocities that take it to its place in one tick, so that it carries what it touches. */
static sc_rigid steer(const sc_sim *sim, size_t index)
{
    sc_body_state *s = &sim->bodies->mechanism.bodies[index];
    const scrim_physics_body *body = sim->bodies->mechanism.physics->bodies[index];
    bool is_gone = !sc_stage_find(sim->reader.stage, body->prim.id).prim; /* by a script, in this tick */
    sc_rigid goal = is_gone ? s->pose : authored_pose(sim, body, sim->reader.time);
    sc_vec3 held = sim->bodies->extras[index].held, center = sc_vec3_of(s->center);
    goal.p = (sc_vec3){isnan(held.x) ? goal.p.x : held.x, isnan(held.y) ? goal.p.y : held.y,
                       isnan(held.z) ? goal.p.z : held.z};
    s->velocity = sc_vec3_scale(sc_vec3_sub(sc_rigid_point(goal, center), sc_rigid_point(s->pose, center)),
                                sim->options.tick_rate);
    s->spin =
        sc_vec3_scale(sc_quat_vector(sc_quat_after(goal.q, sc_quat_back(s->pose.q))), sim->options.tick_rate);
    return goal;
}

void sc_bodies_step(sc_sim *sim)
{
    const sc_mechanism *m = &sim->bodies->mechanism;
    size_t count = m->physics->body_count;
    sc_body_state *before =
        sim->bodies->solver && count ? sc_arena_copy(&sim->scratch, m->bodies, count, sizeof *before) : NULL;
    if (!before)
        return;
    for (size_t i = 0; i < count; i++)
        if (m->physics->bodies[i]->kinematic)
            before[i].pose = steer(sim, i);
    sim->solver->step(sim->bodies->solver, 1 / sim->options.tick_rate);
    for (size_t i = 0; i < count; i++) {
        sc_body_state *s = &m->bodies[i];
        sim->bodies->extras[i].acceleration =
            sc_vec3_scale(sc_vec3_sub(s->velocity, before[i].velocity), sim->options.tick_rate);
        s->force = s->torque = (sc_vec3){0, 0, 0};
        if (m->physics->bodies[i]->kinematic && s->valid)
            s->pose = before[i].pose;
        if (!s->valid)
            SC_SIM_FAULT(sim, "unstable-body", m->physics->bodies[i]->prim.id,
                         "its motion ran away, so it is held still");
    }
    for (size_t i = 0; i < m->physics->joint_count; i++)
        if (m->joints[i].broken && isinf(m->physics->joints[i]->break_force) &&
            isinf(m->physics->joints[i]->break_torque))
            SC_SIM_FAULT(sim, "unstable-body", m->physics->joints[i]->prim.id,
                         "the joint cannot hold its bodies, so it lets go");
}

void sc_bodies_show(sc_sim *sim)
{
    const sc_mechanism *m = &sim->bodies->mechanism;
    for (size_t i = 0; i < m->physics->body_count; i++) {
        sc_entity *entity = entity_of(sim, m->physics->bodies[i]);
        if (!entity)
            continue;
        sc_matrix pose = sc_rigid_matrix(m->bodies[i].pose);
        pose = sc_matrix_multiply(&sim->bodies->extras[i].stretch, &pose);
        entity->driven = true;
        sc_entity_set_transform(entity, &pose, true);
        sc_entity_publish(entity);
    }
}
