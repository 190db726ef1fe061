/* UsdPhysics as it is authored: stage units, degrees, and the schemas' own signs for "not given". Each read
 * is of one prim, which sc_prim_features() says is of that kind. Lists lie in the reader's arena. */
#ifndef SC_PHYSICS_H
#define SC_PHYSICS_H

#include "geometry/shapes.h"
#include "schema/collection.h"
#include "schema/record.h"

typedef struct sc_physics_scene {
    double gravity_direction[3]; /* zero for down the up axis */
    double gravity_magnitude;    /* negative for the Earth's */
} sc_physics_scene;

typedef struct sc_rigid_body {
    uint32_t present; /* a bit for each of sc_rigid_body_members */
    bool enabled, kinematic, starts_asleep, weightless;
    double velocity[3], angular_velocity[3];
    double linear_damping, angular_damping; /* PhysX's; zero unless authored */
    sc_path simulation_owner;
} sc_rigid_body;

/* Zero, or for the centre -infinity, leaves a value to be worked out from the colliders. */
typedef struct sc_mass {
    double mass, density, center[3], inertia[3];
    sc_quat principal_axes;
} sc_mass;

typedef struct sc_collider {
    uint32_t present; /* a bit for each of sc_collider_members */
    bool enabled;
    bool is_shape; /* otherwise its geometry is the prim's own, such as a mesh */
    sc_shape shape;
    sc_token approximation; /* 0 without a PhysicsMeshCollisionAPI */
    sc_path simulation_owner;
} sc_collider;

typedef struct sc_physics_material {
    double static_friction, dynamic_friction, restitution, density;
} sc_physics_material;

/* `axis` is the instance's name: transX to rotZ, distance, linear or angular. Low above high locks it. */
typedef struct sc_joint_limit {
    sc_token axis;
    double low, high;
} sc_joint_limit;

typedef struct sc_joint_drive {
    sc_token axis, type; /* force or acceleration */
    double max_force, target_position, target_velocity, stiffness, damping;
} sc_joint_drive;

typedef enum sc_joint_kind {
    SC_JOINT_FIXED,
    SC_JOINT_REVOLUTE,  /* axis, lower, upper */
    SC_JOINT_PRISMATIC, /* axis, lower, upper */
    SC_JOINT_SPHERICAL, /* axis, cone_angles */
    SC_JOINT_DISTANCE,  /* min_distance, max_distance */
    SC_JOINT_GEAR,      /* PhysX's: hinges, gear_ratio */
    SC_JOINT_GENERIC,   /* free but for its limits */
    SC_JOINT_UNKNOWN
} sc_joint_kind;

typedef struct sc_physics_joint {
    sc_joint_kind kind;
    uint32_t present;   /* a bit for each of sc_physics_joint_members */
    sc_path targets[2]; /* as authored, and the spaces of the frames; 0 for the world. See sc_body_above(). */
    double positions[2][3];
    sc_quat rotations[2];
    bool enabled, collides, outside_articulation;
    double break_force, break_torque;
    sc_token axis; /* SC_T_X, SC_T_Y or SC_T_Z */
    double lower, upper;
    double cone_angles[2], min_distance, max_distance; /* negative for no limit */
    sc_path hinges[2];
    double gear_ratio;
    const sc_joint_limit *limits;
    const sc_joint_drive *drives;
    uint32_t limit_count, drive_count;
} sc_physics_joint;

typedef struct sc_collision_group {
    sc_path collection; /* of its colliders: see sc_collection_load() */
    sc_targets filtered_groups;
    sc_token merge_group;
    bool inverted;
} sc_collision_group;

extern const sc_record_member sc_physics_scene_members[], sc_rigid_body_members[], sc_mass_members[],
    sc_collider_members[], sc_physics_material_members[], sc_joint_limit_members[], sc_joint_drive_members[],
    sc_physics_joint_members[], sc_collision_group_members[], sc_filtered_pairs_members[];

sc_physics_scene sc_physics_scene_read(const sc_reader *reader, sc_prim_at at);
sc_rigid_body sc_rigid_body_read(const sc_reader *reader, sc_prim_at at);
sc_mass sc_mass_read(const sc_reader *reader, sc_prim_at at);
sc_collider sc_collider_read(const sc_reader *reader, sc_prim_at at);
sc_physics_material sc_physics_material_read(const sc_reader *reader, sc_prim_at at);
sc_physics_joint sc_physics_joint_read(const sc_reader *reader, sc_prim_at at);
sc_collision_group sc_collision_group_read(const sc_reader *reader, sc_prim_at at);
sc_targets sc_filtered_pairs_read(const sc_reader *reader, sc_prim_at at);

/* The body that a collider belongs to, or that a joint's end means: the nearest at or above `path`, enabled
 * or not. 0 if there is none, or no such prim. */
sc_path sc_body_above(const sc_stage *stage, sc_path path);

/* The material bound for the purpose `physics`, or else for all; 0 unless it has a PhysicsMaterialAPI.
 * `collections` must not also serve bindings of another purpose. */
sc_path sc_physics_material_of(const sc_reader *reader, sc_collections *collections, sc_path prim);

#endif
