/* From a scene to a glTF document. The sink keeps the bulk data, and the rest is built once the scene is
 * whole:
 *
 *   nodes.c      the hierarchy, and what is drawn where
 *   split.c      matrices as the translations, rotations and scales that glTF allows
 *   meshes.c     geometry, as the sink hears of it, and then models
 *   materials.c  materials and their images
 *   instances.c  batches
 *   animation.c  tracks
 *   skins.c      skeletons
 *   fixtures.c   cameras and lights
 *
 * When memory runs out, a function that gives an index may give any that is safe to go on with. */
#ifndef SC_GLTF_BUILDER_H
#define SC_GLTF_BUILDER_H

#include "base/diagnostics.h"
#include "base/path.h"
#include "extract/table.h"
#include "gltf/document.h"
#include "repack/repack.h"
#include "scene/sink.h"

/* Indices are SC_NONE where there is nothing. */
typedef struct sc_gltf_node {
    uint32_t parent, first_child, last_child, next_sibling;
    sc_str name;
    sc_path path;
    sc_trs trs;
    uint32_t mesh, skin, camera, light;
    uint32_t instances; /* the first of three accessors: translations, rotations and scales */
} sc_gltf_node;

/* A node that stands for the scene. It is not written, so in the file each index is one less. */
enum { SC_GLTF_TOP = 0 };

enum { SC_GLTF_MOST_ATTRIBUTES = 10 };

typedef struct sc_gltf_geometry {
    sc_triangles
        triangles;       /* in glTF's conventions, in the document's arena; without `points` or `indices` */
    const char *indices; /* 16 bits each, if that is enough */
    /* Each is made when it is first needed, and stored plus one. */
    uint32_t attributes[SC_GLTF_MOST_ATTRIBUTES], first_range, first_target;
} sc_gltf_geometry;

/* The instances that are plain, and those that mirror. */
typedef struct sc_gltf_set {
    SC_VEC(float) matrices; /* once it is sorted, only those that need nodes of their own */
    bool sorted;
    uint32_t accessors[2];
} sc_gltf_set;

/* Where an item's tracks start, plus one. */
typedef struct sc_gltf_tracks {
    uint32_t motion, visibility;
} sc_gltf_tracks;

typedef struct sc_gltf_builder {
    scrim_context *context;
    unsigned mark;
    sc_gltf_document *document;
    const sc_scene *scene;
    sc_diagnostics *diagnostics;
    bool node_paths, instancing;
    sc_arena arena; /* lasts for the building */

    SC_VEC(scrim_bytes) files; /* of the scene's images */
    SC_VEC(sc_gltf_geometry) geometries;
    SC_VEC(sc_gltf_set) sets;
    bool set_is_open;

    SC_VEC(sc_gltf_node) nodes;
    bool too_many_nodes;
    uint32_t *placed;                 /* for each of the scene's nodes, the one with its transform */
    uint32_t *switches;               /* and the nearest at or above it with a visibility track, or SC_NONE */
    sc_gltf_tracks *tracks[3];        /* by sc_target */
    uint64_t animation_bytes;         /* of keys that the scene does not have */
    SC_VEC(sc_repack_recipe) recipes; /* one for each of the document's images */
    sc_table made;                    /* see sc_gltf_made() */
} sc_gltf_builder;

#define SC_GLTF_BUILDER(into, from, list)                                           \
    ((sc_gltf_builder){(into)->context, sc_mark((into)->context), into, from, list, \
                       .arena = SC_ARENA((into)->context)})

sc_sink sc_gltf_sink(sc_gltf_builder *b);
SCRIM_NODISCARD scrim_status sc_gltf_build(sc_gltf_builder *b, scrim_error *error);
void sc_gltf_builder_release(sc_gltf_builder *b);

/* What follows is for this room alone. */

typedef enum sc_gltf_made_kind {
    SC_MADE_MESH,
    SC_MADE_SHAPE,
    SC_MADE_MATERIAL,
    SC_MADE_IMAGE,
    SC_MADE_SAMPLER,
    SC_MADE_TEXTURE,
    SC_MADE_TIMES,
    SC_MADE_TRACK,
    SC_MADE_WEIGHTS,
    SC_MADE_SWITCH,
    SC_MADE_BINDS,
    SC_MADE_SKIN
} sc_gltf_made_kind;

/* The index that is filed under a key, which is SC_NONE until it is set. The place lasts for the building.
 * NULL on failure. */
static inline uint32_t *sc_gltf_made(sc_gltf_builder *b, sc_gltf_made_kind kind, const void *key, size_t size)
{
    return sc_table_slot(&b->made, &b->arena, kind, key, size);
}

static inline sc_str sc_gltf_text(const sc_gltf_builder *b, sc_token token)
{
    return sc_token_str(b->context, token);
}

/* A matrix as two nodes: `turn` comes first, and is the identity unless the matrix shears. */
typedef struct sc_gltf_split {
    sc_quat turn;
    sc_trs trs;
} sc_gltf_split;

#define SC_GLTF_UNMOVED ((sc_trs){.rotation.w = 1, .scale = {1, 1, 1}})

/* Of the many answers, gives one whose turn is close to `near`. Only the X scale is ever negative. */
sc_gltf_split sc_gltf_split_matrix(const sc_matrix *matrix, sc_quat near);
sc_matrix sc_gltf_widen(const float matrix[16]);

/* A last child of `parent`, which does not move it. */
uint32_t sc_gltf_add_node(sc_gltf_builder *b, uint32_t parent, sc_str name);

/* One with that transform, and that moves by the tracks from `motion - 1` on unless that is 0. If it shears,
 * another lies between it and the parent. */
uint32_t sc_gltf_add_placed(sc_gltf_builder *b, uint32_t parent, sc_str name, const sc_matrix *matrix,
                            uint32_t motion);

/* Has a node that draws nothing yet draw a model. */
void sc_gltf_draw(sc_gltf_builder *b, uint32_t node, uint32_t model);

SCRIM_NODISCARD scrim_status sc_gltf_keep_geometry(void *builder, sc_triangles *mesh, scrim_error *error);
SCRIM_NODISCARD scrim_status sc_gltf_keep_instances(void *builder, sc_instance_chunk *chunk,
                                                    scrim_error *error);

uint32_t sc_gltf_mesh(sc_gltf_builder *b, uint32_t model);
uint32_t sc_gltf_material(sc_gltf_builder *b, uint32_t material, bool double_sided);
void sc_gltf_add_images(sc_gltf_builder *b);
void sc_gltf_add_batch(sc_gltf_builder *b, uint32_t parent, const sc_batch *batch);
void sc_gltf_add_fixtures(sc_gltf_builder *b);

/* The skin of a placement, with joints of its own unless an earlier one can share them. */
uint32_t sc_gltf_skin(sc_gltf_builder *b, const sc_placement *placement);

/* Fills `tracks` and `switches`. False on failure. */
bool sc_gltf_index_tracks(sc_gltf_builder *b);

/* Plays a translation, rotation and scale on `node`. For a matrix track, `node` takes the turn and its parent
 * the rest. */
void sc_gltf_animate(sc_gltf_builder *b, uint32_t node, uint32_t track);
void sc_gltf_animate_weights(sc_gltf_builder *b, uint32_t node, uint32_t model);

/* Where to put what is shown when the scene's node `shown` is: `parent`, or a new child of it whose scale is
 * zero at other times. */
uint32_t sc_gltf_gate(sc_gltf_builder *b, uint32_t parent, uint32_t shown);

#endif
