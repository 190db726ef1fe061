/* Mistakes in UsdPhysics that a simulation would carry out without a word. */
#include "check/lint.h"
#include "physics/physics.h"
#include "schema/transform.h"

/* The sine of one degree: a strut that leans by so much should still leave its foot lowest. */
#define LEAST_CLEARANCE 0.01745

static bool has(const sc_linter *l, sc_prim_at at, sc_feature_kind kind)
{
    return at.prim && sc_prim_has_feature(l->checker->context, at.prim, kind);
}

static bool is_jointed(const sc_linter *l, sc_path body)
{
    return sc_map_find(&l->jointed, body);
}

static void lint_joint(sc_linter *l, sc_prim_at at)
{
    const sc_stage *stage = l->reader.stage;
    sc_physics_joint joint = sc_physics_joint_read(&l->reader, at);
    for (size_t end = 0; end < 2; end++) {
        sc_path target = joint.targets[end], body = sc_body_above(stage, target);
        if (body)
            (void)sc_map_insert(stage->context, &l->jointed, body);
        else if (target)
            sc_lint(l,
                    SC_ERROR("joint-target-not-a-body",
                             "Name a rigid body, or leave the end empty to mean the world."),
                    at, "body%zu is <%s>, which %s", end, sc_path_text(stage->context, target),
                    sc_stage_find(stage, target).prim ? "is neither a body nor under one" : "does not exist");
    }
}

static bool has_collider_below(const sc_linter *l, sc_prim_at top)
{
    const sc_stage *stage = l->reader.stage;
    for (sc_prim_at at = top; at.prim && sc_path_has_prefix(stage->context, at.path, top.path);
         at = sc_stage_next(stage, at, sc_prim_is_shown(at.prim)))
        if (sc_prim_is_shown(at.prim) && has(l, at, SC_FEATURE_COLLIDER) &&
            sc_prim_is_a(at.prim, SC_T_Gprim) && sc_collider_read(&l->reader, at).enabled)
            return true;
    return false;
}

static void lint_body(sc_linter *l, sc_prim_at at)
{
    scrim_context *context = l->checker->context;
    sc_rigid_body body = sc_rigid_body_read(&l->reader, at);
    if (!body.enabled)
        return;
    bool is_loose = !is_jointed(l, at.path) && !sc_has_api(&l->reader, at.prim, "PhysxVehicleWheelAPI");
    sc_path outer = sc_body_above(l->reader.stage, sc_path_parent(context, at.path));
    if (outer && is_loose)
        sc_lint(l, SC_ERROR("nested-body-no-joint", "Add a joint, or take PhysicsRigidBodyAPI off the part."),
                at, "it is a body inside <%s> that no joint holds, so it falls away",
                sc_path_text(context, outer));
    if (is_loose && !body.kinematic && !has_collider_below(l, at))
        sc_lint(
            l, SC_WARNING("dynamic-body-no-collider", "Apply PhysicsCollisionAPI to a shape at or under it."),
            at, "the body has no collider, so it falls through everything");
    sc_matrix m = sc_transform_read(&l->reader, at).matrix;
    double x = sc_vec3_length(sc_vec3_of(m.m[0])), y = sc_vec3_length(sc_vec3_of(m.m[1])),
           z = sc_vec3_length(sc_vec3_of(m.m[2]));
    if (fmax(fabs(x - y), fabs(x - z)) > 1e-4 * fmax(x, y))
        sc_lint(
            l,
            SC_WARNING("body-is-its-own-scaled-mesh", "Make the body an Xform, and scale a shape under it."),
            at, "the body is scaled unevenly, which also stretches its children and its joints' anchors");
}

static void lint_pairs(sc_linter *l, sc_prim_at at)
{
    const sc_stage *stage = l->reader.stage;
    sc_targets others = sc_filtered_pairs_read(&l->reader, at);
    sc_path own = sc_body_above(stage, at.path);
    if (!others.count)
        sc_lint(l, SC_WARNING("filtered-pair-empty", "Name the other prim in physics:filteredPairs."), at,
                "it filters nothing");
    for (uint32_t i = 0; i < others.count; i++) {
        const char *other = sc_path_text(stage->context, others.items[i]);
        if (!sc_stage_find(stage, others.items[i]).prim)
            sc_lint(l, SC_ERROR("filtered-pair-target-missing", "Correct the path."), at,
                    "<%s> does not exist, so it is not filtered", other);
        else if (own && own == sc_body_above(stage, others.items[i]))
            sc_lint(l, SC_WARNING("filtered-pair-same-body", "Remove the pair."), at,
                    "<%s> is on the same body, so they never collide anyway", other);
    }
}

static void lint_group(sc_linter *l, sc_prim_at at)
{
    const sc_stage *stage = l->reader.stage;
    sc_collision_group group = sc_collision_group_read(&l->reader, at);
    sc_list members = sc_property_targets(
        &l->reader, at, sc_token_from(stage->context, SC_STR("collection:colliders:includes")));
    if (!members.count &&
        sc_read_named_number(&l->reader, at.prim, "collection:colliders:includeRoot", 0) == 0 &&
        !sc_has_authored_value(
            &l->reader, at.prim,
            sc_token_from(stage->context, SC_STR("collection:colliders:membershipExpression"))))
        sc_lint(l,
                SC_WARNING("collision-group-empty", "List its colliders in collection:colliders:includes."),
                at, "the group has no members");
    for (uint32_t i = 0; i < members.count; i++)
        if (!sc_stage_find(stage, sc_path_prim(stage->context, (sc_path)members.items[i].key)).prim)
            sc_lint(l, SC_ERROR("collision-group-include-missing", "Correct the path."), at,
                    "the member <%s> does not exist",
                    sc_path_text(stage->context, (sc_path)members.items[i].key));
    for (uint32_t i = 0; i < group.filtered_groups.count; i++)
        if (!has(l, sc_stage_find(stage, group.filtered_groups.items[i]), SC_FEATURE_COLLISION_GROUP))
            sc_lint(l, SC_ERROR("collision-group-filter-not-a-group", "Name a PhysicsCollisionGroup."), at,
                    "<%s> is not a collision group, so it is not filtered",
                    sc_path_text(stage->context, group.filtered_groups.items[i]));
}

/* How far a collider reaches from its own origin along a direction in its own frame. */
static double reach_of(const scrim_physics_collider *c, sc_vec3 d)
{
    double reach = -INFINITY;
    if (c->kind == SCRIM_PHYSICS_COLLIDER_BOX)
        return (fabs(d.x) * c->size[0] + fabs(d.y) * c->size[1] + fabs(d.z) * c->size[2]) / 2;
    if (c->kind == SCRIM_PHYSICS_COLLIDER_CYLINDER)
        return hypot(d.x, d.y) * c->radius + fabs(d.z) * c->length / 2;
    if (c->kind < SCRIM_PHYSICS_COLLIDER_PLANE)
        return c->radius + (c->kind == SCRIM_PHYSICS_COLLIDER_CAPSULE ? fabs(d.z) * c->length / 2 : 0);
    for (size_t i = 0; i < c->point_count; i++)
        reach = fmax(reach, sc_vec3_dot(d, sc_vec3_of(c->points + 3 * i)));
    return reach;
}

/* The same for all of a body's, in the world; minus infinity if it has none. */
static double body_reach(const scrim_physics *physics, const scrim_physics_body *body, sc_vec3 direction)
{
    double reach = -INFINITY;
    for (size_t i = 0; i < physics->collider_count; i++) {
        const scrim_physics_collider *c = physics->colliders[i];
        sc_rigid pose = sc_rigid_within(sc_rigid_of(&body->pose), sc_rigid_of(&c->pose));
        if (c->body == body)
            reach = fmax(reach, sc_vec3_dot(direction, pose.p) +
                                    reach_of(c, sc_quat_turn(sc_quat_back(pose.q), direction)));
    }
    return reach;
}

static void lint_foot(sc_linter *l, const scrim_physics *physics, const scrim_physics_body *strut,
                      const scrim_physics_body *foot)
{
    const sc_vec3 down = {0, -1, 0};
    double clearance = body_reach(physics, foot, down) - body_reach(physics, strut, down), longest = 0;
    for (size_t k = 0; k < 3; k++) {
        sc_vec3 axis = sc_vec3_axis(k);
        longest = fmax(longest, body_reach(physics, strut, axis) +
                                    body_reach(physics, strut, sc_vec3_scale(axis, -1)));
    }
    sc_prim_at at = sc_stage_find(l->reader.stage, foot->prim.id);
    const char *name = sc_path_text(l->checker->context, strut->prim.id),
               *mend = "Lower the foot, or shorten the strut's collider.";
    if (isfinite(clearance) && clearance <= 0)
        sc_lint(l, SC_ERROR("sprung-foot-not-lowest", mend), at,
                "it is not below its strut <%s>, which lands first", name);
    else if (isfinite(clearance) && clearance < LEAST_CLEARANCE * longest)
        sc_lint(l, SC_ERROR("sprung-foot-thin-clearance", mend), at,
                "it is so little below its strut <%s> that a lean of one degree grounds the strut", name);
}

/* A strut is the second body of a driven prismatic joint, and its foot the second body of a joint from it,
 * other than a further slide. */
static void lint_struts(sc_linter *l)
{
    scrim_physics *physics;
    if (scrim_physics_read(l->reader.stage, l->reader.time, &physics, NULL) != SCRIM_OK)
        return;
    for (size_t i = 0; i < physics->joint_count; i++) {
        const scrim_physics_joint *spring = physics->joints[i];
        bool is_strut =
            spring->kind == SCRIM_PHYSICS_JOINT_PRISMATIC && spring->freedoms[0]->driven && spring->bodies[1];
        for (size_t k = 0; is_strut && k < physics->joint_count; k++) {
            const scrim_physics_joint *ankle = physics->joints[k];
            if (ankle->bodies[0] == spring->bodies[1] && ankle->bodies[1] &&
                ankle->bodies[1] != spring->bodies[0] && ankle->kind != SCRIM_PHYSICS_JOINT_PRISMATIC)
                lint_foot(l, physics, spring->bodies[1], ankle->bodies[1]);
        }
    }
    scrim_physics_release(physics);
}

void sc_lint_mechanics(sc_linter *l)
{
    bool has_slides = false;
    for (size_t i = 0; i < l->mechanical.count; i++) {
        sc_prim_at at = l->mechanical.data[i];
        if (has(l, at, SC_FEATURE_JOINT))
            lint_joint(l, at);
        has_slides |= at.prim->type == sc_named(&l->reader, "PhysicsPrismaticJoint");
    }
    for (size_t i = 0; i < l->mechanical.count; i++) {
        sc_prim_at at = l->mechanical.data[i];
        if (has(l, at, SC_FEATURE_BODY))
            lint_body(l, at);
        if (has(l, at, SC_FEATURE_MASS) && !sc_body_above(l->reader.stage, at.path))
            sc_lint(
                l,
                SC_WARNING("mass-outside-any-body", "Put it under a rigid body, or remove PhysicsMassAPI."),
                at, "it is on no body, so its mass counts for nothing");
        if (has(l, at, SC_FEATURE_FILTERED_PAIRS))
            lint_pairs(l, at);
        if (has(l, at, SC_FEATURE_COLLISION_GROUP))
            lint_group(l, at);
        sc_arena_reset(l->reader.arena);
    }
    if (has_slides)
        lint_struts(l);
}
