/* A layer: a tree of specs, each a set of fields.
 *
 * Specs never move, so composition holds plain pointers to them. The order of children and properties is the
 * order of a spec's member lists; the fields that state it in crate files are not kept. Nothing is cached on
 * reading, so many threads may read a layer that none is changing. */
#ifndef SC_LAYER_H
#define SC_LAYER_H

#include "base/map.h"
#include "base/vec.h"
#include "layer/value.h"

typedef struct scrim_layer sc_layer;
typedef struct sc_spec sc_spec;

/* Numbered as crate files number them. */
typedef enum sc_spec_type {
    SC_SPEC_ATTRIBUTE = 1,
    SC_SPEC_PRIM = 6,
    SC_SPEC_ROOT = 7,
    SC_SPEC_RELATIONSHIP = 8,
    SC_SPEC_VARIANT = 10,
    SC_SPEC_VARIANT_SET = 11
} sc_spec_type;

typedef enum sc_member_kind {
    SC_CHILDREN, /* of the root, a prim or a variant: prims. Of a variant set: variants */
    SC_PROPERTIES,
    SC_VARIANT_SETS,
    SC_MEMBER_KINDS
} sc_member_kind;

typedef struct sc_spec_list {
    sc_spec **items;
    uint32_t count, capacity;
} sc_spec_list;

typedef struct sc_members {
    sc_spec_list lists[SC_MEMBER_KINDS];
    uint64_t property_bits; /* bit (name % 64) of each property, to rule most names out at once */
} sc_members;

struct sc_spec {
    sc_spec *parent;
    const sc_field *fields; /* distinct names; several specs may share the array */
    sc_members *members;    /* NULL while it has none */
    sc_token name;
    uint32_t field_count;
    uint32_t present;   /* SC_FIELD_BIT of each field that has one */
    uint8_t type;       /* sc_spec_type */
    unsigned line : 24; /* where text first names it, from 1; 0 if that is unknown or past SC_MAX_LINE */
};

enum { SC_MAX_LINE = (1 << 24) - 1 };

/* Where text states a sublayer, reference, payload, inherit or specialize. */
typedef struct sc_arc_line {
    uint32_t owner_line, line;
    sc_token asset;
    sc_path prim;
} sc_arc_line;

#define SC_FIELD_BIT(name) ((name) < 32 ? UINT32_C(1) << ((name)&31) : 0)

/* The file that a layer's stored values are still in. */
typedef struct sc_layer_store {
    /* Decodes sc_value.stored. Callable from many threads. */
    scrim_status (*load)(const struct sc_layer_store *store, uint64_t stored, sc_arena *arena,
                         sc_value *value, scrim_error *error);
} sc_layer_store;

struct scrim_layer {
    scrim_context *context;
    atomic_uint references;
    sc_token identifier; /* as OpenUSD names it: "dir/a.usda", "a.usdz" or "a.usdz[b.usda]" */
    sc_token location;   /* what its asset paths are relative to: for "a.usdz", its root member */
    sc_token rival;      /* another member that could have been its zip's root, or 0 */
    sc_spec root;
    size_t spec_count; /* added and not yet freed */
    sc_arena arena;
    sc_map long_lists;          /* (spec, kind, name) to member, for lists too long to scan */
    sc_map capacities;          /* of the arrays that edits made, by address */
    sc_map blocks;              /* the size of each heap block that changes made, by address: see blocks.h */
    struct sc_content *content; /* NULL until its first change */
    SC_VEC(sc_arc_line) arc_lines;
    const sc_layer_store *store; /* NULL if no value is stored */

    /* Keeps the bytes that the layer borrows alive; called as the layer is freed. */
    void (*release_source)(void *source);
    /* Tells the source that `part` will not be read again soon. May be NULL. */
    void (*evict_source)(void *source, scrim_bytes part);
    void *source;

    /* Where the files that it names are found. Only a layer that a caller opened or flattened has them. */
    struct sc_assets *assets;
    void (*release_assets)(struct sc_assets *assets);
};

/* An empty layer with one reference, or NULL. */
sc_layer *sc_layer_create(scrim_context *context, sc_token identifier);
sc_layer *sc_layer_retain(sc_layer *layer);
void sc_layer_release(sc_layer *layer); /* accepts NULL */

/* Appends a member with no fields; the caller has checked that the name is new. NULL on failure. */
sc_spec *sc_spec_add(sc_layer *layer, sc_spec *parent, sc_spec_type type, sc_token name);

/* Takes a spec out of its parent. Its memory stays until the layer is freed. */
void sc_spec_remove(sc_layer *layer, sc_spec *spec);

/* Makes room for `count` members of one kind, for a reader that knows the count. False on failure. */
bool sc_spec_reserve(sc_layer *layer, sc_spec *spec, sc_member_kind kind, uint32_t count);

/* Replaces all fields with an array that lives as long as the layer. */
void sc_spec_set_fields(sc_spec *spec, const sc_field *fields, uint32_t count);

/* Adds or replaces one field, whose value lives as long as the layer. False on failure. */
bool sc_spec_set_field(sc_layer *layer, sc_spec *spec, sc_token name, sc_value value);

/* NULL if absent. Only `default` and the values of time samples can be stored; all else is loaded. */
static inline const sc_value *sc_spec_field(const sc_spec *spec, sc_token name)
{
    if (name < 32 && !(spec->present & SC_FIELD_BIT(name)))
        return NULL;
    for (uint32_t i = 0; i < spec->field_count; i++)
        if (spec->fields[i].name == name)
            return &spec->fields[i].value;
    return NULL;
}

/* NULL unless the field is a single value of that type. */
static inline const sc_value *sc_spec_typed_field(const sc_spec *spec, sc_token name, sc_type type)
{
    const sc_value *value = sc_spec_field(spec, name);
    return sc_value_is(value, type) ? value : NULL;
}

static inline sc_spec_list sc_spec_members(const sc_spec *spec, sc_member_kind kind)
{
    return spec->members ? spec->members->lists[kind] : (sc_spec_list){0};
}

/* Whether the spec has a selection for a variant set, which may be the empty one. */
bool sc_spec_selection(const scrim_context *context, const sc_spec *spec, sc_token set, sc_token *choice);

/* The spec's selections, with `*choice` for `set` or with none for it if `choice` is NULL. No value if that
 * leaves none, and on failure. */
sc_value sc_spec_selections_with(sc_layer *layer, const sc_spec *spec, sc_token set, const sc_token *choice);

/* The member with that name, or NULL. Accepts a NULL spec. */
sc_spec *sc_spec_find(const sc_layer *layer, const sc_spec *spec, sc_member_kind kind, sc_token name);

/* The spec at an absolute path, or NULL. */
sc_spec *sc_layer_find(const sc_layer *layer, sc_path path);

sc_path sc_spec_path(scrim_context *context, const sc_spec *spec);

/* Makes a stored value readable in place; does nothing to any other. The result borrows from the file where
 * it can, and from `arena` where it must be decoded. */
SCRIM_NODISCARD scrim_status sc_layer_load(const sc_layer *layer, sc_value *value, sc_arena *arena,
                                           scrim_error *error);

/* Says that a loaded array will not be read again soon, so its pages may leave memory if it lies in the file.
 */
void sc_layer_evict(const sc_layer *layer, const sc_value *value);

#endif
