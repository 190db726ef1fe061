/* What the files that work out a stage's physics share: read.c walks the stage and reads bodies, colliders.c
 * their shapes, masses.c what they weigh, joints.c what holds them, and filters.c what may touch. */
#ifndef SC_PHYSICS_PHYSICS_H
#define SC_PHYSICS_PHYSICS_H

#include "document/units.h"
#include "physics/rigid.h"
#include "schema/physics.h"

/* Metres. No shape is larger, and none of a body's parts lies farther from it: beside more, the search for a
 * contact has too few digits to end. */
#define SC_PHYSICS_MOST_SIZE 1e8

typedef SC_VEC(sc_prim_at) sc_found_prims;

typedef struct sc_physics {
    scrim_physics shown;
    scrim_context *context;
    sc_arena arena;
    sc_diagnostics diagnostics;
    SC_VEC(scrim_physics_body *) bodies;
    SC_VEC(scrim_physics_collider *) colliders;
    SC_VEC(scrim_physics_joint *) joints;
    sc_map by_path; /* (sc_feature_kind, path) to a body, collider or joint */
    sc_map reach;   /* the paths at or above all that was read */

    sc_map filtered;  /* pairs of paths, the lower id first */
    uint32_t *groups; /* for each collider, where its list starts in `memberships`, and then their count */
    SC_VEC(uint32_t) memberships;
    sc_map filtered_groups; /* pairs of groups */
    bool *inverted;         /* by group */
} sc_physics;

/* The state of one reading. */
typedef struct sc_physics_reader {
    sc_physics *physics;
    sc_reader reader;
    sc_units units;
    sc_matrix to_world;
    sc_collections materials;
    sc_found_prims found[SC_FEATURE_COUNT];
} sc_physics_reader;

/* From a prim's own space to the stage's. */
sc_matrix sc_stage_transform(const sc_reader *reader, sc_path path);

/* The same in the world's units at both ends, which is what the prim's entity has. */
sc_matrix sc_world_transform(const sc_reader *reader, sc_units units, sc_path path);

void *sc_physics_find(const sc_physics *physics, sc_feature_kind kind, sc_path path);
void sc_physics_file(sc_physics *physics, sc_feature_kind kind, sc_path path, void *item);

/* The enabled body that a prim moves with, or NULL. */
const scrim_physics_body *sc_physics_body_of(const sc_physics *physics, const sc_stage *stage, sc_path path);

/* From a prim's own space to a body's frame, or to the world for NULL. */
sc_matrix sc_physics_to_body(const sc_physics_reader *r, sc_path path, const scrim_physics_body *body);

/* The first of a prim's attributes with that prefix that changes over time, or 0. */
sc_token sc_first_animated(const sc_reader *reader, const sc_prim *prim, const char *prefix);

/* Reads a joint's drives again at the reader's time, unless they cannot vary. Gives whether it did. */
bool sc_physics_follow_drives(sc_physics *physics, size_t index, const sc_reader *reader, sc_units units);

void sc_read_collider(sc_physics_reader *r, size_t index); /* of those found */
void sc_read_masses(sc_physics_reader *r);
void sc_read_joints(sc_physics_reader *r);
void sc_read_filters(sc_physics_reader *r);
void sc_physics_filter(sc_physics *physics, sc_path a, sc_path b);

#endif
