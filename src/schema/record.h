/* Schemas that are a plain list of attributes. One table says how each lies in a struct, so that reading it
 * and writing it out cannot disagree. */
#ifndef SC_RECORD_H
#define SC_RECORD_H

#include <stddef.h>

#include "schema/read.h"

typedef struct sc_targets {
    const sc_path *items;
    uint32_t count;
} sc_targets;

/* An asset path, which is resolved at `anchor`. */
typedef struct sc_asset_value {
    sc_token authored, anchor;
} sc_asset_value;

/* The first four are numbered by how many doubles they hold. */
typedef enum sc_record_kind {
    SC_MEMBER_NUMBER = 1,
    SC_MEMBER_PAIR,
    SC_MEMBER_VECTOR,
    SC_MEMBER_QUAT,    /* sc_quat */
    SC_MEMBER_FLAG,    /* bool */
    SC_MEMBER_TOKEN,   /* sc_token */
    SC_MEMBER_ASSET,   /* sc_asset_value */
    SC_MEMBER_TARGET,  /* sc_path: the first, or 0 */
    SC_MEMBER_TARGETS, /* sc_targets */
} sc_record_kind;

typedef struct sc_record_member {
    const char *name; /* the property's; NULL ends a table */
    uint16_t offset;
    uint8_t kind;
    uint8_t space; /* how much of the name is a namespace that says nothing more */
} sc_record_member;

#define SC_MEMBER(kind, space, name, type, field)                              \
    {                                                                          \
        space name, offsetof(type, field), SC_MEMBER_##kind, sizeof(space) - 1 \
    }

/* Sets the members that have a value of their kind, other than NaN, and leaves the rest as they are. Gives a
 * bit for each that the prim has at all. `prefix` goes before each name; `inputs:` follow connections. */
uint32_t sc_record_read(const sc_reader *reader, sc_prim_at at, sc_str prefix,
                        const sc_record_member *members, void *record);

/* What a prim may be besides something to draw. */
typedef enum sc_feature_kind {
    SC_FEATURE_CAMERA,
    SC_FEATURE_LIGHT,
    SC_FEATURE_VARIANTS,
    SC_FEATURE_PHYSICS_SCENE,
    SC_FEATURE_BODY,
    SC_FEATURE_MASS,
    SC_FEATURE_COLLIDER,
    SC_FEATURE_PHYSICS_MATERIAL,
    SC_FEATURE_JOINT,
    SC_FEATURE_COLLISION_GROUP,
    SC_FEATURE_FILTERED_PAIRS,
    SC_FEATURE_ARTICULATION,
    SC_FEATURE_COUNT
} sc_feature_kind;

/* A bit for each kind. Prims that are alike have the same. */
uint32_t sc_prim_features(const scrim_context *context, const sc_prim *prim);

static inline bool sc_prim_has_feature(const scrim_context *context, const sc_prim *prim,
                                       sc_feature_kind kind)
{
    return sc_prim_features(context, prim) >> kind & 1;
}

#endif
