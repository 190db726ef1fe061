#include "schema/physics.h"

#include "schema/binding.h"
#include "schema/shape.h"

#define MEMBER(kind, name, type, field) SC_MEMBER(kind, "physics:", name, type, field)
#define UNLIMITED ((double)INFINITY)

const sc_record_member sc_physics_scene_members[] = {
    MEMBER(VECTOR, "gravityDirection", sc_physics_scene, gravity_direction),
    MEMBER(NUMBER, "gravityMagnitude", sc_physics_scene, gravity_magnitude),
    {0},
};

sc_physics_scene sc_physics_scene_read(const sc_reader *reader, sc_prim_at at)
{
    sc_physics_scene scene = {.gravity_magnitude = -UNLIMITED};
    sc_record_read(reader, at, SC_STR(""), sc_physics_scene_members, &scene);
    return scene;
}

const sc_record_member sc_rigid_body_members[] = {
    MEMBER(FLAG, "rigidBodyEnabled", sc_rigid_body, enabled),
    MEMBER(FLAG, "kinematicEnabled", sc_rigid_body, kinematic),
    MEMBER(FLAG, "startsAsleep", sc_rigid_body, starts_asleep),
    MEMBER(VECTOR, "velocity", sc_rigid_body, velocity),
    MEMBER(VECTOR, "angularVelocity", sc_rigid_body, angular_velocity),
    MEMBER(TARGET, "simulationOwner", sc_rigid_body, simulation_owner),
    SC_MEMBER(NUMBER, "physxRigidBody:", "linearDamping", sc_rigid_body, linear_damping),
    SC_MEMBER(NUMBER, "physxRigidBody:", "angularDamping", sc_rigid_body, angular_damping),
    SC_MEMBER(FLAG, "physxRigidBody:", "disableGravity", sc_rigid_body, weightless),
    {0},
};

sc_rigid_body sc_rigid_body_read(const sc_reader *reader, sc_prim_at at)
{
    sc_rigid_body body = {.enabled = true};
    body.present = sc_record_read(reader, at, SC_STR(""), sc_rigid_body_members, &body);
    return body;
}

const sc_record_member sc_mass_members[] = {
    MEMBER(NUMBER, "mass", sc_mass, mass),
    MEMBER(NUMBER, "density", sc_mass, density),
    MEMBER(VECTOR, "centerOfMass", sc_mass, center),
    MEMBER(VECTOR, "diagonalInertia", sc_mass, inertia),
    MEMBER(QUAT, "principalAxes", sc_mass, principal_axes),
    {0},
};

sc_mass sc_mass_read(const sc_reader *reader, sc_prim_at at)
{
    sc_mass mass = {.center = {-UNLIMITED, -UNLIMITED, -UNLIMITED}};
    sc_record_read(reader, at, SC_STR(""), sc_mass_members, &mass);
    return mass;
}

const sc_record_member sc_collider_members[] = {
    MEMBER(FLAG, "collisionEnabled", sc_collider, enabled),
    MEMBER(TOKEN, "approximation", sc_collider, approximation),
    MEMBER(TARGET, "simulationOwner", sc_collider, simulation_owner),
    {0},
};

sc_collider sc_collider_read(const sc_reader *reader, sc_prim_at at)
{
    sc_collider collider = {.enabled = true};
    collider.present = sc_record_read(reader, at, SC_STR(""), sc_collider_members, &collider);
    sc_reader quiet = *reader; /* a bad shape's warning is about drawing it */
    quiet.diagnostics = NULL;
    collider.is_shape = sc_is_shape(at.prim) && sc_shape_read(&quiet, at, &collider.shape);
    return collider;
}

const sc_record_member sc_physics_material_members[] = {
    MEMBER(NUMBER, "staticFriction", sc_physics_material, static_friction),
    MEMBER(NUMBER, "dynamicFriction", sc_physics_material, dynamic_friction),
    MEMBER(NUMBER, "restitution", sc_physics_material, restitution),
    MEMBER(NUMBER, "density", sc_physics_material, density),
    {0},
};

sc_physics_material sc_physics_material_read(const sc_reader *reader, sc_prim_at at)
{
    sc_physics_material material = {0};
    sc_record_read(reader, at, SC_STR(""), sc_physics_material_members, &material);
    return material;
}

const sc_record_member sc_joint_limit_members[] = {
    SC_MEMBER(NUMBER, ":physics:", "low", sc_joint_limit, low),
    SC_MEMBER(NUMBER, ":physics:", "high", sc_joint_limit, high),
    {0},
};

const sc_record_member sc_joint_drive_members[] = {
    SC_MEMBER(TOKEN, ":physics:", "type", sc_joint_drive, type),
    SC_MEMBER(NUMBER, ":physics:", "maxForce", sc_joint_drive, max_force),
    SC_MEMBER(NUMBER, ":physics:", "targetPosition", sc_joint_drive, target_position),
    SC_MEMBER(NUMBER, ":physics:", "targetVelocity", sc_joint_drive, target_velocity),
    SC_MEMBER(NUMBER, ":physics:", "stiffness", sc_joint_drive, stiffness),
    SC_MEMBER(NUMBER, ":physics:", "damping", sc_joint_drive, damping),
    {0},
};

const sc_record_member sc_physics_joint_members[] = {
    MEMBER(TARGET, "body0", sc_physics_joint, targets[0]),
    MEMBER(TARGET, "body1", sc_physics_joint, targets[1]),
    MEMBER(VECTOR, "localPos0", sc_physics_joint, positions[0]),
    MEMBER(VECTOR, "localPos1", sc_physics_joint, positions[1]),
    MEMBER(QUAT, "localRot0", sc_physics_joint, rotations[0]),
    MEMBER(QUAT, "localRot1", sc_physics_joint, rotations[1]),
    MEMBER(FLAG, "jointEnabled", sc_physics_joint, enabled),
    MEMBER(FLAG, "collisionEnabled", sc_physics_joint, collides),
    MEMBER(FLAG, "excludeFromArticulation", sc_physics_joint, outside_articulation),
    MEMBER(NUMBER, "breakForce", sc_physics_joint, break_force),
    MEMBER(NUMBER, "breakTorque", sc_physics_joint, break_torque),
    MEMBER(TOKEN, "axis", sc_physics_joint, axis),
    MEMBER(NUMBER, "lowerLimit", sc_physics_joint, lower),
    MEMBER(NUMBER, "upperLimit", sc_physics_joint, upper),
    MEMBER(NUMBER, "coneAngle0Limit", sc_physics_joint, cone_angles[0]),
    MEMBER(NUMBER, "coneAngle1Limit", sc_physics_joint, cone_angles[1]),
    MEMBER(NUMBER, "minDistance", sc_physics_joint, min_distance),
    MEMBER(NUMBER, "maxDistance", sc_physics_joint, max_distance),
    SC_MEMBER(TARGET, "physxGearJoint:", "hinge0", sc_physics_joint, hinges[0]),
    SC_MEMBER(TARGET, "physxGearJoint:", "hinge1", sc_physics_joint, hinges[1]),
    SC_MEMBER(NUMBER, "physxGearJoint:", "gearRatio", sc_physics_joint, gear_ratio),
    {0},
};

/* If `schema` is an instance of `api`, reads the properties under `space` and gives the instance's name. */
static sc_token read_instance(const sc_reader *reader, sc_prim_at at, sc_str schema, sc_str api, sc_str space,
                              const sc_record_member *members, void *record)
{
    scrim_context *context = reader->stage->context;
    if (!sc_str_starts(schema, api))
        return 0;
    sc_str name = sc_str_slice(schema, api.size, schema.size);
    sc_record_read(reader, at, sc_token_str(context, sc_token_join(context, space, name)), members, record);
    return sc_token_from(context, name);
}

static void read_limits_and_drives(const sc_reader *reader, sc_prim_at at, sc_physics_joint *joint)
{
    sc_list applied = at.prim->definition ? at.prim->definition->applied : (sc_list){0};
    sc_joint_limit *limits = SC_ARRAY(reader->arena, sc_joint_limit, applied.count);
    sc_joint_drive *drives = SC_ARRAY(reader->arena, sc_joint_drive, applied.count);
    for (uint32_t i = 0; limits && drives && i < applied.count; i++) {
        sc_str schema = sc_token_str(reader->stage->context, (sc_token)applied.items[i].key);
        sc_joint_limit limit = {0, -UNLIMITED, UNLIMITED};
        sc_joint_drive drive = {.max_force = UNLIMITED};
        limit.axis = read_instance(reader, at, schema, SC_STR("PhysicsLimitAPI:"), SC_STR("limit:"),
                                   sc_joint_limit_members, &limit);
        drive.axis = read_instance(reader, at, schema, SC_STR("PhysicsDriveAPI:"), SC_STR("drive:"),
                                   sc_joint_drive_members, &drive);
        if (limit.axis)
            limits[joint->limit_count++] = limit;
        if (drive.axis)
            drives[joint->drive_count++] = drive;
    }
    joint->limits = limits;
    joint->drives = drives;
}

static sc_joint_kind joint_kind(const char *type)
{
    static const char *const names[] = {
        "PhysicsFixedJoint",    "PhysicsRevoluteJoint",  "PhysicsPrismaticJoint", "PhysicsSphericalJoint",
        "PhysicsDistanceJoint", "PhysxPhysicsGearJoint", "PhysicsJoint"};
    size_t kind = 0;
    while (kind < SC_JOINT_UNKNOWN && strcmp(type, names[kind]) != 0)
        kind++;
    return (sc_joint_kind)kind;
}

sc_physics_joint sc_physics_joint_read(const sc_reader *reader, sc_prim_at at)
{
    sc_physics_joint joint = {.kind = joint_kind(sc_token_text(reader->stage->context, at.prim->type)),
                              .rotations = {{.w = 1}, {.w = 1}},
                              .enabled = true,
                              .break_force = UNLIMITED,
                              .break_torque = UNLIMITED,
                              .lower = -UNLIMITED,
                              .upper = UNLIMITED,
                              .cone_angles = {-1, -1},
                              .min_distance = -1,
                              .max_distance = -1,
                              .gear_ratio = 1};
    joint.present = sc_record_read(reader, at, SC_STR(""), sc_physics_joint_members, &joint);
    if (joint.axis != SC_T_Y && joint.axis != SC_T_Z)
        joint.axis = SC_T_X;
    read_limits_and_drives(reader, at, &joint);
    return joint;
}

const sc_record_member sc_collision_group_members[] = {
    MEMBER(TARGETS, "filteredGroups", sc_collision_group, filtered_groups),
    MEMBER(FLAG, "invertFilteredGroups", sc_collision_group, inverted),
    MEMBER(TOKEN, "mergeGroup", sc_collision_group, merge_group),
    {0},
};

sc_collision_group sc_collision_group_read(const sc_reader *reader, sc_prim_at at)
{
    scrim_context *context = reader->stage->context;
    sc_collision_group group = {
        .collection =
            sc_path_property(context, at.path, sc_token_from(context, SC_STR("collection:colliders")))};
    sc_record_read(reader, at, SC_STR(""), sc_collision_group_members, &group);
    return group;
}

const sc_record_member sc_filtered_pairs_members[] = {MEMBER(TARGETS, "filteredPairs", sc_targets, items),
                                                      {0}};

sc_targets sc_filtered_pairs_read(const sc_reader *reader, sc_prim_at at)
{
    sc_targets pairs = {0};
    sc_record_read(reader, at, SC_STR(""), sc_filtered_pairs_members, &pairs);
    return pairs;
}

static const sc_prim *prim_at(const sc_stage *stage, sc_path path)
{
    return path && sc_path_is(stage->context, path, SC_PATH_PRIM) ? sc_stage_find(stage, path).prim : NULL;
}

sc_path sc_body_above(const sc_stage *stage, sc_path path)
{
    for (const sc_prim *prim; (prim = prim_at(stage, path)); path = sc_path_parent(stage->context, path))
        if (sc_prim_has_feature(stage->context, prim, SC_FEATURE_BODY))
            return path;
    return 0;
}

sc_path sc_physics_material_of(const sc_reader *reader, sc_collections *collections, sc_path prim)
{
    scrim_context *context = reader->stage->context;
    sc_token name = sc_token_from(context, SC_STR("material:binding:physics"));
    const sc_binding_scope *scope = NULL;
    for (uint32_t depth = 1; depth <= sc_path_depth(context, prim); depth++) {
        sc_prim_at at = sc_stage_find(reader->stage, sc_path_ancestor(context, prim, depth));
        if (!at.prim)
            return 0;
        sc_binding_rels rels = sc_binding_rels_for(reader, at.prim, name, reader->arena);
        scope = sc_binding_scope_enter(reader, collections, scope, at, rels, reader->arena);
    }
    sc_path path = sc_bound_material(reader, collections, scope, prim);
    const sc_prim *material = prim_at(reader->stage, path);
    return material && sc_prim_has_feature(context, material, SC_FEATURE_PHYSICS_MATERIAL) ? path : 0;
}
