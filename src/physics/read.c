/* Finds the stage's physics, and reads its scene and bodies. */
#include "base/error.h"
#include "physics/physics.h"
#include "schema/program.h"
#include "schema/timeline.h"
#include "schema/transform.h"

sc_matrix sc_stage_transform(const sc_reader *reader, sc_path path)
{
    sc_matrix whole = sc_matrix_identity();
    for (; path > SC_PATH_ROOT; path = sc_path_parent(reader->stage->context, path)) {
        sc_prim_at at = sc_stage_find(reader->stage, path);
        if (!at.prim || !sc_prim_is_a(at.prim, SC_T_Xformable))
            continue;
        sc_transform local = sc_transform_read(reader, at);
        whole = sc_matrix_multiply(&whole, &local.matrix);
        if (local.resets)
            break;
    }
    return whole;
}

sc_matrix sc_world_transform(const sc_reader *reader, sc_units units, sc_path path)
{
    sc_matrix to_world = sc_units_to_world(units), from_world = to_world,
              m = sc_stage_transform(reader, path);
    sc_matrix_invert(&to_world, &from_world);
    m = sc_matrix_multiply(&from_world, &m);
    return sc_matrix_multiply(&m, &to_world);
}

void *sc_physics_find(const sc_physics *physics, sc_feature_kind kind, sc_path path)
{
    const sc_map_value *known = sc_map_find(&physics->by_path, sc_map_key(kind, path));
    return known ? known->pointer : NULL;
}

void sc_physics_file(sc_physics *physics, sc_feature_kind kind, sc_path path, void *item)
{
    sc_map_value *slot = sc_map_insert(physics->context, &physics->by_path, sc_map_key(kind, path));
    if (slot)
        slot->pointer = item;
}

/* A disabled body inside another is a part of that one. */
const scrim_physics_body *sc_physics_body_of(const sc_physics *physics, const sc_stage *stage, sc_path path)
{
    for (; path; path = sc_path_parent(stage->context, path))
        if (sc_physics_find(physics, SC_FEATURE_BODY, path))
            return sc_physics_find(physics, SC_FEATURE_BODY, path);
    return NULL;
}

sc_matrix sc_physics_to_body(const sc_physics_reader *r, sc_path path, const scrim_physics_body *body)
{
    sc_matrix m = sc_stage_transform(&r->reader, path);
    sc_matrix back = sc_rigid_matrix(body ? sc_rigid_back(sc_rigid_of(&body->pose)) : SC_RIGID_IDENTITY);
    m = sc_matrix_multiply(&m, &r->to_world);
    return sc_matrix_multiply(&m, &back);
}

sc_token sc_first_animated(const sc_reader *reader, const sc_prim *prim, const char *prefix)
{
    sc_list names = prim && sc_may_vary(prim) ? sc_prim_properties(reader, prim) : (sc_list){0};
    for (uint32_t i = 0; i < names.count; i++) {
        sc_token name = (sc_token)names.items[i].key;
        if (sc_name_starts(reader, name, prefix) &&
            sc_attribute_source(reader, prim, name).kind > SC_SOURCE_DEFAULT)
            return name;
    }
    return 0;
}

static void warn_if_animated(const sc_reader *reader, sc_prim_at at)
{
    sc_token name = sc_first_animated(reader, at.prim, "physics:");
    name = name ? name : sc_first_animated(reader, at.prim, "limit:");
    if (name)
        sc_warn(reader->diagnostics, "bad-physics", sc_place_at(at.path),
                "%s is animated, but keeps the value that it starts with",
                sc_token_text(reader->stage->context, name));
    sc_arena_reset(reader->arena);
}

static void find_prims(sc_physics_reader *r)
{
    const sc_stage *stage = r->reader.stage;
    scrim_context *context = stage->context;
    sc_prim_at at = {stage->root, SC_PATH_ROOT};
    for (bool descend = true; (at = sc_stage_next(stage, at, descend)).prim;) {
        uint32_t features = sc_prim_is_shown(at.prim) ? sc_prim_features(context, at.prim) : 0;
        descend = sc_prim_is_shown(at.prim) && at.prim->type != SC_T_PointInstancer;
        for (unsigned kind = SC_FEATURE_PHYSICS_SCENE; kind < SC_FEATURE_COUNT; kind++)
            if (features >> kind & 1)
                (void)SC_PUSH(context, &r->found[kind], at);
        if (features >> SC_FEATURE_PHYSICS_SCENE)
            warn_if_animated(&r->reader, at);
        for (sc_path up = at.path; up && features >> SC_FEATURE_PHYSICS_SCENE;
             up = sc_path_parent(context, up))
            (void)sc_map_insert(context, &r->physics->reach, up);
    }
}

static sc_vec3 finite_or_zero(sc_vec3 v)
{
    return isfinite(sc_vec3_length(v)) ? v : (sc_vec3){0, 0, 0};
}

static void read_gravity(sc_physics_reader *r)
{
    const double moon = 1.62, earth = 9.81;
    const sc_found_prims *scenes = &r->found[SC_FEATURE_PHYSICS_SCENE];
    sc_vec3 down = {0, -1, 0};
    double strength = moon;
    if (scenes->count) {
        sc_physics_scene scene = sc_physics_scene_read(&r->reader, scenes->data[0]);
        sc_vec3 authored = sc_vec3_unit(sc_vec3_along(&r->to_world, sc_vec3_of(scene.gravity_direction)));
        down = sc_vec3_length(authored) > 0 ? authored : down;
        strength = scene.gravity_magnitude >= 0 ? scene.gravity_magnitude * r->units.meters : earth;
    }
    sc_vec3_put(finite_or_zero(sc_vec3_scale(down, strength)), r->physics->shown.gravity);
    for (size_t i = 1; i < scenes->count; i++)
        sc_warn(r->reader.diagnostics, "bad-physics", sc_place_at(scenes->data[i].path),
                "all bodies are in the first scene, so this one is ignored");
}

/* PhysX's vehicles cast rays from wheels that no joint holds. As bodies, those would drop off. */
static bool is_ray_wheel(const sc_physics_reader *r, sc_prim_at at)
{
    const sc_found_prims *joints = &r->found[SC_FEATURE_JOINT];
    if (!sc_has_api(&r->reader, at.prim, "PhysxVehicleWheelAPI"))
        return false;
    for (size_t i = 0; i < joints->count; i++) {
        sc_physics_joint joint = sc_physics_joint_read(&r->reader, joints->data[i]);
        if (joint.enabled && (sc_body_above(r->reader.stage, joint.targets[0]) == at.path ||
                              sc_body_above(r->reader.stage, joint.targets[1]) == at.path))
            return false;
    }
    sc_warn(r->reader.diagnostics, "bad-physics", sc_place_at(at.path),
            "PhysX vehicles are not simulated, so the wheel is fixed to its body and does not drive");
    return true;
}

static void read_body(sc_physics_reader *r, sc_prim_at at)
{
    sc_physics *physics = r->physics;
    sc_rigid_body authored = sc_rigid_body_read(&r->reader, at);
    scrim_physics_body *body =
        authored.enabled && !is_ray_wheel(r, at) ? SC_NEW(&physics->arena, scrim_physics_body) : NULL;
    if (!body || !SC_PUSH(physics->context, &physics->bodies, body))
        return;
    sc_matrix world = sc_world_transform(&r->reader, r->units, at.path);
    *body = (scrim_physics_body){.prim = {r->reader.stage, at.path},
                                 .index = physics->bodies.count - 1,
                                 .kinematic = authored.kinematic,
                                 .weightless = authored.weightless,
                                 .pose = sc_rigid_public(sc_rigid_from_matrix(&world)),
                                 .linear_damping = fmax(authored.linear_damping, 0),
                                 .angular_damping = fmax(authored.angular_damping, 0)};
    /* Velocities are in the space that the prim's transform is in. */
    sc_matrix parent = sc_physics_to_body(r, sc_path_parent(physics->context, at.path), NULL);
    sc_quat turn = sc_rigid_from_matrix(&parent).q;
    sc_vec3 velocity = sc_vec3_scale(sc_quat_turn(turn, sc_vec3_of(authored.velocity)), r->units.meters);
    sc_vec3 spin = sc_vec3_scale(sc_quat_turn(turn, sc_vec3_of(authored.angular_velocity)), SC_PI / 180);
    if (!body->kinematic) {
        sc_vec3_put(finite_or_zero(velocity), body->velocity);
        sc_vec3_put(finite_or_zero(spin), body->angular_velocity);
    }
    sc_physics_file(physics, SC_FEATURE_BODY, at.path, body);
}

static void publish(sc_physics *physics)
{
    size_t count = physics->diagnostics.items.count;
    const scrim_diagnostic **diagnostics = SC_ARRAY(&physics->arena, const scrim_diagnostic *, count);
    for (size_t i = 0; diagnostics && i < count; i++)
        diagnostics[i] = &physics->diagnostics.items.data[i];
    scrim_physics *shown = &physics->shown;
    shown->bodies = (const scrim_physics_body *const *)physics->bodies.data;
    shown->colliders = (const scrim_physics_collider *const *)physics->colliders.data;
    shown->joints = (const scrim_physics_joint *const *)physics->joints.data;
    shown->body_count = physics->bodies.count;
    shown->collider_count = physics->colliders.count;
    shown->joint_count = physics->joints.count;
    shown->diagnostics = diagnostics;
    shown->diagnostic_count = count;
}

static void read_all(sc_physics *physics, const sc_stage *stage, double time, sc_units units)
{
    sc_arena scratch = SC_ARENA(stage->context);
    sc_physics_reader r = {.physics = physics,
                           .reader = {stage, time, &scratch, &physics->diagnostics},
                           .units = units,
                           .to_world = sc_units_to_world(units),
                           .materials = SC_COLLECTIONS(stage->context)};
    find_prims(&r);
    read_gravity(&r);
    for (size_t i = 0; i < r.found[SC_FEATURE_BODY].count; i++)
        read_body(&r, r.found[SC_FEATURE_BODY].data[i]);
    for (size_t i = 0; i < r.found[SC_FEATURE_COLLIDER].count; i++) {
        sc_read_collider(&r, i);
        sc_arena_reset(&scratch);
    }
    sc_read_masses(&r);
    sc_read_joints(&r);
    sc_read_filters(&r);
    sc_stage_locate(stage, &physics->diagnostics);
    publish(physics);
    for (size_t kind = 0; kind < SC_FEATURE_COUNT; kind++)
        SC_VEC_FREE(stage->context, &r.found[kind]);
    sc_collections_release(stage->context, &r.materials);
    sc_arena_release(&scratch);
}

scrim_status scrim_physics_read(const scrim_stage *stage, double time, scrim_physics **physics,
                                scrim_error *error)
{
    if (physics)
        *physics = NULL;
    if (!stage || !physics)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT,
                       "scrim_physics_read needs a stage and a place for its result");
    scrim_context *context = stage->context;
    unsigned mark = sc_mark(context);
    sc_units units;
    SC_TRY(sc_stage_units(stage, &units, error));
    sc_physics *made = sc_alloc(context, sizeof *made);
    if (made) {
        *made = (sc_physics){
            .context = context, .arena = SC_ARENA(context), .diagnostics = SC_DIAGNOSTICS(context)};
        read_all(made, stage, time, units);
    }
    scrim_status status = sc_check(context, mark, SCRIM_OK, error);
    if (status == SCRIM_OK)
        *physics = (scrim_physics *)made;
    else
        scrim_physics_release((scrim_physics *)made);
    return status;
}

void scrim_physics_release(scrim_physics *physics)
{
    sc_physics *p = (sc_physics *)physics;
    if (!p)
        return;
    SC_VEC_FREE(p->context, &p->bodies);
    SC_VEC_FREE(p->context, &p->colliders);
    SC_VEC_FREE(p->context, &p->joints);
    SC_VEC_FREE(p->context, &p->memberships);
    sc_map_release(p->context, &p->by_path);
    sc_map_release(p->context, &p->reach);
    sc_map_release(p->context, &p->filtered);
    sc_map_release(p->context, &p->filtered_groups);
    sc_diagnostics_release(&p->diagnostics);
    sc_arena_release(&p->arena);
    sc_free(p->context, p, sizeof *p);
}
