/**
 * Making and changing layers. docs/authoring.md shows how.
 *
 * Specs are named by their paths in the layer: "/Chair", "/Chair.size", "/Chair{wood=oak}" for a variant, and
 * "/Chair{wood=oak}Leg" for a prim inside it. Every call copies its inputs, refuses with SCRIM_ERROR_ARGUMENT
 * whatever could not be read back, and changes nothing if it fails. No other thread may use the layer
 * meanwhile.
 */
#ifndef SCRIM_AUTHOR_H
#define SCRIM_AUTHOR_H

#include "scrim/layer.h"
#include "scrim/prim.h"

/* The address of a temporary, which in C++ lasts only to the end of the statement. */
#ifdef __cplusplus
template <typename T> const T *scrim_address_(const T &temporary)
{
    return &temporary;
}
#define SCRIM_ADDRESS_(type, ...) scrim_address_<type>({__VA_ARGS__})
#else
#define SCRIM_ADDRESS_(type, ...) (&(type const){__VA_ARGS__})
#endif

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Values to give: SCRIM_ONE(DOUBLE, 3, xyz), SCRIM_MANY(FLOAT, 3, points, count), SCRIM_TEXT("Y") and
 * SCRIM_NUMBER(0.01). Numbers are converted to the type that takes them, if they fit it.
 */
#define SCRIM_ONE(type, width, element)                                                                     \
    SCRIM_ADDRESS_(scrim_value, .scalar = SCRIM_SCALAR_##type, .components = (uint32_t)(width), .count = 1, \
                   .data = (element))
#define SCRIM_MANY(type, width, elements, length)                                               \
    SCRIM_ADDRESS_(scrim_value, .scalar = SCRIM_SCALAR_##type, .components = (uint32_t)(width), \
                   .is_array = true, .count = (size_t)(length), .data = (elements))
#define SCRIM_TEXT(text) SCRIM_ONE(STRING, 1, SCRIM_ADDRESS_(const char *, text))
#define SCRIM_NUMBER(number) SCRIM_ONE(DOUBLE, 1, SCRIM_ADDRESS_(double, (double)(number)))

/**
 * Makes an empty layer. `file`, which may be NULL, is where it is meant to be saved: it names the layer in
 * messages, and a package gathers the layer's assets from there. On failure `*layer` is NULL.
 */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_layer_create(scrim_context *context, const char *file,
                                                          scrim_layer **layer, scrim_error *error);

typedef enum scrim_specifier {
    SCRIM_SPECIFIER_DEF,
    SCRIM_SPECIFIER_OVER,
    SCRIM_SPECIFIER_CLASS
} scrim_specifier;

/**
 * Makes a prim or a variant, or changes the prim that is there. A NULL `type` leaves the type as it is.
 * Variant sets and ancestors are made as needed: as `def` for a `def`, and otherwise as `over`.
 */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_layer_define(scrim_layer *layer, const char *path,
                                                          scrim_specifier specifier, const char *type,
                                                          scrim_error *error);

/**
 * Sets an attribute's time sample, or its default for SCRIM_TIME_DEFAULT. Its prim must exist. `type`
 * declares it as text does: "point3f[]", "uniform token", "custom double"; it may be NULL once the attribute
 * exists. A NULL `value` only declares it.
 */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_layer_set(scrim_layer *layer, const char *attribute,
                                                       const char *type, double time,
                                                       const scrim_value *value, scrim_error *error);

/** Sets a declared attribute's time sample or default to `None`, which hides weaker opinions. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_layer_block(scrim_layer *layer, const char *attribute,
                                                         double time, scrim_error *error);

/**
 * Sets a standard field of a prim, a property or, at "/", the layer; a NULL `value` clears it. Lists such as
 * "apiSchemas" are written as `prepend`. A dictionary is set an entry at a time, as "customData:lod:levels",
 * with the entry's type in front if the value does not show it: "asset assetInfo:identifier".
 */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_layer_set_metadata(scrim_layer *layer, const char *path,
                                                                const char *field, const scrim_value *value,
                                                                scrim_error *error);

/**
 * Sets the connections of an attribute, or else the targets of a relationship, which is made if need be.
 * `paths` is one string or an array of them; a relative path starts at the property's prim.
 */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_layer_set_targets(scrim_layer *layer, const char *property,
                                                               const scrim_value *paths, scrim_error *error);

typedef enum scrim_arc_kind {
    SCRIM_ARC_REFERENCE,
    SCRIM_ARC_PAYLOAD,
    SCRIM_ARC_INHERIT,
    SCRIM_ARC_SPECIALIZE,
    SCRIM_ARC_SUBLAYER /**< Only at "/". */
} scrim_arc_kind;

typedef struct scrim_arc {
    uint32_t struct_size;
    scrim_arc_kind kind;
    const char *asset; /**< NULL for a prim in this layer stack. */
    const char *prim;  /**< NULL for the asset's default prim, and for a sublayer. */
    double offset;     /**< A time there, times `scale`, plus `offset`, is the time here. */
    double scale;      /**< 0 means 1. */
} scrim_arc;

#define SCRIM_ARC(...) SCRIM_SIZED_(scrim_arc, __VA_ARGS__)

/** Adds an arc that is weaker than those of its kind added before. One that is there already stays as it is.
 */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_layer_add_arc(scrim_layer *layer, const char *path,
                                                           const scrim_arc *arc, scrim_error *error);

/** Selects a variant on a prim, whose set may be in another layer. A NULL `choice` removes the selection. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_layer_select_variant(scrim_layer *layer, const char *prim,
                                                                  const char *set, const char *choice,
                                                                  scrim_error *error);

/** Removes a prim, property, variant or variant set ("/Chair{wood=}"), with all that is in it. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_layer_remove(scrim_layer *layer, const char *path,
                                                          scrim_error *error);

#ifdef __cplusplus
}
#endif

#endif
