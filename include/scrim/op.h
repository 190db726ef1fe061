/**
 * Typed ops: the only way that a document changes. docs/documents.md gives the rules of each.
 *
 * Lengths and directions are in metres with Y up, whatever the units of the document.
 */
#ifndef SCRIM_OP_H
#define SCRIM_OP_H

#include "scrim/context.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Each comment names the fields that the op reads; `?` marks one that may be NULL. */
typedef enum scrim_op_kind {
    SCRIM_OP_REPLACE_SOURCE = 1,    /**< text: the whole layer, as USDA */
    SCRIM_OP_ADD_PRIM,              /**< path: the parent; name; type_name?; text?: a reference */
    SCRIM_OP_REMOVE_PRIM,           /**< path */
    SCRIM_OP_MOVE_PRIM,             /**< path; text: the new path */
    SCRIM_OP_SET_TRANSLATE,         /**< path; vector: metres */
    SCRIM_OP_SET_ROTATE,            /**< path; vector: degrees about X, then Y, then Z */
    SCRIM_OP_SET_ATTRIBUTE,         /**< path; name; type_name; text: a USDA literal, or a `string` itself */
    SCRIM_OP_SET_TIME_SAMPLE,       /**< path; name; type_name; time; text: a USDA literal */
    SCRIM_OP_REMOVE_TIME_SAMPLE,    /**< path; name; time */
    SCRIM_OP_SET_RELATIONSHIP,      /**< path; name; items: targets */
    SCRIM_OP_SET_CONNECTION,        /**< path; name; type_name; items: sources */
    SCRIM_OP_SET_API_SCHEMAS,       /**< path; items: schemas */
    SCRIM_OP_SET_VARIANT_SELECTION, /**< path; name: the set; text: the variant */
    SCRIM_OP_SET_PAYLOAD,           /**< path; items: asset paths */
    SCRIM_OP_SET_ACTIVE,            /**< path; active */
    /** path: the host; name; text: the asset; vector: the placement; rotation; joint; axis */
    SCRIM_OP_ATTACH_COMPONENT,
    SCRIM_OP_DETACH_COMPONENT, /**< path: the host; name */
    /** text: changed specs, exactly. Sync gives these for what no other op can say, such as an undo. */
    SCRIM_OP_RESTORE
} scrim_op_kind;

typedef enum scrim_attach_joint {
    SCRIM_ATTACH_FIXED,
    SCRIM_ATTACH_REVOLUTE,
    SCRIM_ATTACH_PRISMATIC
} scrim_attach_joint;
typedef enum scrim_axis { SCRIM_AXIS_X, SCRIM_AXIS_Y, SCRIM_AXIS_Z } scrim_axis;

/** Fill it through SCRIM_OP(). An array of ops is stepped through by the `struct_size` of its first. */
typedef struct scrim_op {
    uint32_t struct_size;
    scrim_op_kind kind;
    const char *path;
    const char *name;
    const char *type_name;
    const char *text;
    const char *const *items;
    size_t item_count;
    double vector[3];
    double rotation[3];
    double time;
    scrim_attach_joint joint;
    scrim_axis axis;
    bool active;
    bool stage_units; /**< The literal of SET_ATTRIBUTE or SET_TIME_SAMPLE is written as given. */
} scrim_op;

#define SCRIM_OP(...) SCRIM_SIZED_(scrim_op, __VA_ARGS__)

/** A document's layers, weakest first. 0 is none, so that no write falls back on a default. */
typedef enum scrim_edit_layer {
    SCRIM_LAYER_ROOT = 1, /**< "@root@": the base, which is saved to the document's file. */
    SCRIM_LAYER_RUNTIME,  /**< "@runtime@": durable, but kept out of the document's file. */
    SCRIM_LAYER_VIEW,     /**< "@view@": never saved, journaled or synced. */
    SCRIM_LAYER_COMPOSED  /**< "@composed@": the flattened stage, which can only be read. */
} scrim_edit_layer;

/** Ops that apply together or not at all, and are undone in one step. Nothing need outlive the call. */
typedef struct scrim_batch {
    uint32_t struct_size;
    scrim_edit_layer layer;
    const scrim_op *ops;
    size_t op_count;
    const char *label;                 /**< For an undo menu. May be NULL. */
    const uint64_t *parent_generation; /**< If given, the batch is refused at any other generation. */
} scrim_batch;

#define SCRIM_BATCH(...) SCRIM_SIZED_(scrim_batch, __VA_ARGS__)

/** NULL past the last. Read the ops of a sync or a proposal this way, as they may be longer than yours. */
SCRIM_API const scrim_op *scrim_batch_op(const scrim_batch *batch, size_t index);

/** Such as "SetTranslate" and "@root@"; NULL for a value that is none. */
SCRIM_API const char *scrim_op_name(scrim_op_kind kind);
SCRIM_API const char *scrim_edit_layer_name(scrim_edit_layer layer);

#ifdef __cplusplus
}
#endif

#endif
