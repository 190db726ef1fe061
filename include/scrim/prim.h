/** Reading a stage: its prims, their values, and where those come from. */
#ifndef SCRIM_PRIM_H
#define SCRIM_PRIM_H

#include <math.h>

#include "scrim/stage.h"

#ifdef __cplusplus
extern "C" {
#endif

/**
 * A place on a stage, passed by value. It stands for a path, so it stays good when the stage is composed
 * again, for as long as a prim is there. Every function accepts one that does not exist, and then finds
 * nothing.
 */
typedef struct scrim_prim {
    const scrim_stage *stage;
    uint32_t id;
} scrim_prim;

typedef enum scrim_prim_flag {
    SCRIM_PRIM_ACTIVE = 1,   /**< An inactive prim has no children. */
    SCRIM_PRIM_DEFINED = 2,  /**< Neither it nor an ancestor is a mere `over`. */
    SCRIM_PRIM_ABSTRACT = 4, /**< It or an ancestor is a `class`. */
    SCRIM_PRIM_UNLOADED = 8, /**< It has a payload that is not loaded. */
    SCRIM_PRIM_HAS_PAYLOAD = 16,
    SCRIM_PRIM_INSTANCE = 32,   /**< Its descendants are shared with other instances. */
    SCRIM_PRIM_IN_INSTANCE = 64 /**< It is one of those descendants. */
} scrim_prim_flag;

/** The prim at a path such as "/World/Chair". "/" is the root, which holds the stage's metadata. */
SCRIM_API scrim_prim scrim_stage_prim(const scrim_stage *stage, const char *path);

SCRIM_API bool scrim_prim_exists(scrim_prim prim);

/** These strings live as long as the context, and are "" where there is none. */
SCRIM_API const char *scrim_prim_path(scrim_prim prim);
SCRIM_API const char *scrim_prim_name(scrim_prim prim);
SCRIM_API const char *scrim_prim_type(scrim_prim prim);

/** The scrim_prim_flag bits. */
SCRIM_API uint32_t scrim_prim_flags(scrim_prim prim);

/** Whether its type is `schema` or derives from it ("Gprim"), or it has that API schema
 * ("MaterialBindingAPI"). */
SCRIM_API bool scrim_prim_is_a(scrim_prim prim, const char *schema);

/** The tree has every prim, whatever its flags, and goes into instances. A step inside an instance may
 * allocate, and finds nothing if memory runs out. */
SCRIM_API scrim_prim scrim_prim_parent(scrim_prim prim);
SCRIM_API scrim_prim scrim_prim_first_child(scrim_prim prim);
SCRIM_API scrim_prim scrim_prim_next_sibling(scrim_prim prim);

/** The next active, defined, non-abstract prim in depth-first order: the usual walk of a scene, from the
 * root. */
SCRIM_API scrim_prim scrim_prim_next(scrim_prim prim);

typedef enum scrim_scalar {
    SCRIM_SCALAR_BOOL, /**< One byte, 0 or 1. */
    SCRIM_SCALAR_UINT8,
    SCRIM_SCALAR_INT32,
    SCRIM_SCALAR_UINT32,
    SCRIM_SCALAR_INT64,
    SCRIM_SCALAR_UINT64,
    SCRIM_SCALAR_FLOAT, /**< Halves are widened to this. */
    SCRIM_SCALAR_DOUBLE,
    SCRIM_SCALAR_STRING /**< `const char *`: strings, tokens, asset paths and scene paths. */
} scrim_scalar;

/**
 * A result, to be released before its stage. Matrices are in rows, and quaternions are x, y, z, w. A value
 * with no such form, such as a dictionary, is one string of its USDA text. Later versions may append fields
 * to results; of a value that the caller gives, the library reads only those up to `data`.
 */
typedef struct scrim_value {
    scrim_scalar scalar;
    uint32_t components; /**< Scalars in one element: 3 for a point, 16 for a matrix4d. */
    bool is_array;
    size_t count; /**< Elements. */
    const void *data;
    const char *const *resolved; /**< For asset paths, the file each leads to, or "". Else NULL. */
} scrim_value;

#define SCRIM_TIME_DEFAULT ((double)NAN)        /**< Ignore time samples. */
#define SCRIM_TIME_EARLIEST (-(double)INFINITY) /**< Each attribute's first sample, or else its default. */

/* Each of these sets `*value`, to NULL unless it returns SCRIM_OK. SCRIM_ERROR_NOT_FOUND means there is none.
 */

/** An attribute's value at a time code, authored or else the schema's fallback. */
SCRIM_API scrim_status scrim_prim_get(scrim_prim prim, const char *attribute, double time,
                                      scrim_value **value, scrim_error *error);

/** The time codes at which an attribute has samples, its own or from value clips. A spline has none. */
SCRIM_API scrim_status scrim_prim_times(scrim_prim prim, const char *attribute, scrim_value **value,
                                        scrim_error *error);

/** The paths that a relationship targets or an attribute is connected to. */
SCRIM_API scrim_status scrim_prim_targets(scrim_prim prim, const char *property, scrim_value **value,
                                          scrim_error *error);

/**
 * A field such as "kind" of the prim or, unless `property` is NULL, such as "interpolation" of a property.
 * Dictionaries are merged across opinions, and "customData:a:b" names an entry. A list op gives its composed
 * items.
 */
SCRIM_API scrim_status scrim_prim_metadata(scrim_prim prim, const char *property, const char *field,
                                           scrim_value **value, scrim_error *error);

/** The names of the authored properties. */
SCRIM_API scrim_status scrim_prim_properties(scrim_prim prim, scrim_value **value, scrim_error *error);

/** The variant sets, two strings to an element: the set's name, and its selection or "". */
SCRIM_API scrim_status scrim_prim_variant_sets(scrim_prim prim, scrim_value **value, scrim_error *error);

/** The names of the variants in one set. */
SCRIM_API scrim_status scrim_prim_variants(scrim_prim prim, const char *set, scrim_value **value,
                                           scrim_error *error);

/** Accepts NULL. */
SCRIM_API void scrim_value_release(scrim_value *value);

#ifdef __cplusplus
}
#endif

#endif
