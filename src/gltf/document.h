/* A glTF file in the making: a run of JSON for each of its lists, and the pieces of its one buffer. Items are
 * appended as they are first needed, so nothing unused is written. */
#ifndef SC_GLTF_DOCUMENT_H
#define SC_GLTF_DOCUMENT_H

#include "base/arena.h"
#include "base/json.h"
#include "base/vec.h"

typedef enum sc_gltf_list {
    SC_GLTF_SCENES,
    SC_GLTF_NODES,
    SC_GLTF_MESHES,
    SC_GLTF_SKINS,
    SC_GLTF_CAMERAS,
    SC_GLTF_MATERIALS,
    SC_GLTF_TEXTURES,
    SC_GLTF_SAMPLERS,
    SC_GLTF_IMAGES,
    SC_GLTF_ACCESSORS,
    SC_GLTF_VIEWS,
    /* These lie deeper. */
    SC_GLTF_LIGHTS,
    SC_GLTF_CHANNELS,
    SC_GLTF_KEYS, /* the animation's samplers */
    SC_GLTF_LIST_COUNT
} sc_gltf_list;

/* The first two are required of a reader, as nothing stands in for them. */
typedef enum sc_gltf_extension {
    SC_GLTF_INSTANCING,
    SC_GLTF_WEBP,
    SC_GLTF_PUNCTUAL,
    SC_GLTF_TRANSFORM,
    SC_GLTF_STRENGTH,
    SC_GLTF_EXTENSION_COUNT
} sc_gltf_extension;

/* It points into itself, so it must not be copied. */
typedef struct sc_gltf_document {
    scrim_context *context;
    sc_arena arena; /* for the pieces */
    sc_str stamp;
    struct {
        sc_text text;
        sc_json json;
        uint32_t count;
    } lists[SC_GLTF_LIST_COUNT];
    SC_VEC(scrim_bytes) pieces; /* one for each view, and each padded to 4 */
    uint64_t buffer_size;
    uint32_t extensions; /* a bit for each that is used */
} sc_gltf_document;

void sc_gltf_document_init(sc_gltf_document *document, scrim_context *context, const char *stamp);
void sc_gltf_document_release(sc_gltf_document *document);

/* Opens an object at the end of a list. Other lists may grow while it is open. */
sc_json *sc_gltf_begin(sc_gltf_document *document, sc_gltf_list list);

/* Closes it and gives its index. */
uint32_t sc_gltf_end(sc_gltf_document *document, sc_gltf_list list);

/* Opens an extension's object, within an open "extensions". */
void sc_gltf_begin_extension(sc_gltf_document *document, sc_json *json, sc_gltf_extension extension);

/* These add a member, unless the index is SC_NONE or the name is empty. */
void sc_gltf_index(sc_json *json, const char *key, uint32_t index);
void sc_gltf_name(sc_json *json, sc_str name);
void sc_gltf_floats(sc_json *json, const char *key, const float *values, size_t count);

typedef enum sc_gltf_component {
    SC_GLTF_U16 = 5123,
    SC_GLTF_U32 = 5125,
    SC_GLTF_FLOAT = 5126
} sc_gltf_component;

typedef enum sc_gltf_use { SC_GLTF_OTHER, SC_GLTF_VERTICES = 34962, SC_GLTF_INDICES = 34963 } sc_gltf_use;

typedef struct sc_gltf_array {
    const void *data; /* in the document's arena; NULL for zeros */
    size_t count;
    unsigned width; /* 1 to 4, or 16 */
    sc_gltf_component component;
    sc_gltf_use use;
    bool bounded; /* it states its least and greatest floats; at most 3 wide */
    bool sparse;  /* floats that may leave out their zeros */
} sc_gltf_array;

/* `bytes` lie in the document's arena. */
uint32_t sc_gltf_add_view(sc_gltf_document *document, scrim_bytes bytes, sc_gltf_use use);
uint32_t sc_gltf_add_accessor(sc_gltf_document *document, sc_gltf_array array);

SCRIM_NODISCARD scrim_status sc_gltf_write_binary(const sc_gltf_document *document, scrim_writer glb,
                                                  scrim_error *error);
SCRIM_NODISCARD scrim_status sc_gltf_write_text(const sc_gltf_document *document, scrim_writer text,
                                                const char *buffer_name, scrim_writer buffer,
                                                scrim_error *error);

const char *sc_gltf_extension_name(sc_gltf_extension extension);

#endif
