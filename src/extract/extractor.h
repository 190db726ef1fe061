/* The state that the steps of an extraction share. In order, they are:
 *
 *   walk.c      prims to nodes, and gprims to subjects, through facts.c and look.c; reads no bulk data
 *   describe.c  reads the cameras, lights, variant sets and physics that the walk noted
 *   nesting.c   ends cycles of point instancers, and refuses too many instances
 *   tints.c     copies prototypes for the instances that their instancer's primvars colour
 *   images.c    checks the looks' image files and sends them to the sink
 *   subjects.c  subjects to materials (material.c) and to recipes for geometry
 *   geometry.c  builds the recipes, through polygons.c and surfaces.c, and sends them to the sink
 *   subjects.c  subjects to models
 *   batches.c   point instancers to batches, whose matrices go to the sink
 *
 * motion.h tells how they deal with what moves.
 *
 * Each step files what it makes in the table, so the next one works once for each distinct thing. A function
 * that gives an index gives SC_NONE, or a harmless default, when memory runs out; the step then ends at its
 * next check.
 */
#ifndef SC_EXTRACTOR_H
#define SC_EXTRACTOR_H

#include "extract/extract.h"
#include "extract/table.h"
#include "schema/binding.h"
#include "schema/imageable.h"
#include "schema/instancer.h"
#include "schema/primvar.h"

typedef enum sc_role {
    SC_ROLE_NONE,
    SC_ROLE_TRANSFORM, /* this and all that follow have a node */
    SC_ROLE_MESH,      /* and every other gprim that is drawn from its points */
    SC_ROLE_SHAPE,
    SC_ROLE_UNSUPPORTED, /* any other gprim */
    SC_ROLE_INSTANCER
} sc_role;

/* What is true of a prim wherever it is, and so of all prims that are alike. */
typedef struct sc_facts {
    const sc_prim *prim; /* the first such */
    uint32_t id;
    sc_role role;
    uint32_t transform; /* in the scene */
    sc_token display_name;
    uint32_t look;     /* of a surface shader without connections, once it is read; else SC_NONE */
    uint32_t features; /* see sc_prim_features() */
    sc_imageable imageable;
    bool resets, has_primvars, is_material_subset;
    sc_binding_rels bindings;
    const struct sc_prim_motion *motion; /* NULL if nothing about it moves */
} sc_facts;

/* Takes (s, t) to s * m[0] + t * m[1] + m[2]. */
typedef struct sc_uv_map {
    float m[3][2];
} sc_uv_map;

#define SC_UV_IDENTITY ((sc_uv_map){{{1, 0}, {0, 1}, {0, 0}}})

enum { SC_SRGB_AUTO = 2 }; /* a third value of sc_texture.srgb, in a look */

typedef struct sc_look_input {
    float value[3];   /* unless the primvar or the texture gives one */
    sc_token primvar; /* the texture's UVs, or without one the value; may be 0 */
    sc_texture
        texture; /* its image is an image request, or SC_NONE; its scale and bias serve a primvar too */
    sc_channel channel;
} sc_look_input;

/* A material as its shaders state it, before its images and any gprim's primvars are looked at. */
typedef struct sc_look {
    sc_look_input inputs[SC_SLOT_COUNT];
    float cutoff;
    uint32_t tiled_slots; /* a bit for each whose image is a UDIM set */
    sc_token uv_primvar;  /* the UVs that the other `uv_` fields are about; may be 0 */
    uint32_t uv_implied;  /* 1 if no shader names it, so its absence is no fault */
    float uv_fallback[2];
    sc_uv_map uv_bake; /* what the textures' own transforms cannot state */
    sc_token name;     /* not part of its identity */
} sc_look;

enum { SC_DISPLAY_LOOK = 0 }; /* for gprims without a usable material: displayColor and displayOpacity */

typedef struct sc_image_request {
    sc_token identifier, authored;
    sc_path shader;        /* the first to name it */
    uint32_t image;        /* in the scene; SC_NONE if it cannot be used */
    const uint32_t *tiles; /* of a UDIM set, which has no file itself: each tile's request, or SC_NONE */
    bool is_color;         /* a colour slot reads it */
    bool srgb;             /* how its texels are encoded, unless a shader says so and it is not `is_float` */
    bool is_float;         /* its values, which are linear, are texel * scale + bias */
    float scale, bias;
} sc_image_request;

/* The faces that share a look. A subject's first region has no subset: it is all that the others leave.
 * Nor have those of UDIM tiles, which come last and take their faces from another region. */
typedef struct sc_region {
    const sc_prim *subset;
    uint32_t look;
    uint32_t material; /* in the scene */
    uint32_t tile;     /* that other region's index * SC_TILE_COUNT + the tile's */
} sc_region;

/* A gprim with all that it inherits. Many prims may show one subject. */
typedef struct sc_subject {
    sc_prim_at at;
    const sc_primvar_scope *primvars;
    sc_region *regions;
    uint32_t region_count;
    uint32_t recipe;        /* SC_NONE for an analytic shape, or if there is nothing to draw */
    const sc_shape *shape;  /* NULL unless it is a valid shape */
    uint32_t model;         /* in the scene, or SC_NONE */
    uint32_t deformer, rig; /* in the animator, or SC_NONE */
    double shape_time;      /* at which to read its dimensions */
} sc_subject;

/* Where one region's values for one vertex stream come from. */
typedef struct sc_feed {
    sc_primvar primvar;
    sc_uv_map bake;
    bool optional; /* the region's material does not read them, so any will do */
} sc_feed;

typedef struct sc_feeds {
    sc_feed streams[SC_STREAM_COUNT];
} sc_feeds;

/* How to build one geometry. */
typedef struct sc_recipe {
    uint32_t subject;      /* the first to need it */
    uint32_t options;      /* of sc_mesh_build() */
    const sc_feeds *feeds; /* for each region */
    bool left_handed;
    uint32_t levels;   /* of subdivision */
    uint32_t geometry; /* in the scene, or SC_NONE */
    const struct sc_morph_plan *morphs;
} sc_recipe;

/* A gprim or a point instancer within a prototype. */
typedef struct sc_part {
    uint32_t subject, instancer; /* one is SC_NONE */
    uint32_t transform;          /* to the space of an instance */
    sc_token name;
    sc_path path;
} sc_part;

typedef struct sc_prototype {
    sc_prim_at at;
    uint32_t first_part, part_count;
} sc_prototype;

typedef struct sc_instancer {
    sc_path path;
    uint32_t node;        /* SC_NONE within a prototype */
    uint32_t instances;   /* instancers that are alike share them */
    uint32_t *prototypes; /* SC_NONE for one that is not drawn */
    uint32_t prototype_count;
    uint32_t
        *tinted; /* NULL, or the prototype at each place in the instances' `order`, in place of that one */
} sc_instancer;

/* The kinds of key in the table. */
typedef enum sc_key_kind {
    SC_KEY_BOUND_MATERIAL,
    SC_KEY_LOOK,
    SC_KEY_ASSET_PATH,
    SC_KEY_IMAGE_FILE,
    SC_KEY_IMAGE,
    SC_KEY_TEXTURE,
    SC_KEY_MATERIAL,
    SC_KEY_SUBJECT,
    SC_KEY_UNSUPPORTED_TYPE,
    SC_KEY_RECIPE,
    SC_KEY_GEOMETRY,
    SC_KEY_MODEL,
    SC_KEY_SHAPE,
    SC_KEY_RIG,
    SC_KEY_DEFORMER,
    SC_KEY_MORPHS,
    SC_KEY_CROWD,
    SC_KEY_INSTANCES,
    SC_KEY_PROTOTYPE,
    SC_KEY_LEVEL,
    SC_KEY_INSTANCE_SET
} sc_key_kind;

typedef struct sc_extractor {
    scrim_context *context;
    unsigned mark;
    uint32_t purposes, subdivide;
    sc_prim_run only; /* its `items` are NULL for the whole stage; see sc_extract_prims() */
    sc_sink sink;
    sc_scene *scene;
    sc_extract_notes *notes;
    scrim_error *error;

    sc_reader reader; /* into `scratch` */
    sc_arena scratch; /* reset after each prim or subject */
    sc_arena arena;   /* lasts for the extraction */
    sc_table table;
    sc_map facts; /* by likeness */
    sc_collections collections;
    struct sc_animator *animator;

    SC_VEC(sc_look) looks;
    SC_VEC(sc_image_request) image_requests;
    SC_VEC(sc_subject) subjects;
    SC_VEC(sc_recipe) recipes;
    SC_VEC(sc_instances) instances;
    SC_VEC(sc_instancer) instancers;
    SC_VEC(sc_prototype) prototypes;
    SC_VEC(sc_part) parts;
} sc_extractor;

static inline uint32_t *sc_filed(sc_extractor *x, sc_key_kind kind, const void *key, size_t size)
{
    return sc_table_slot(&x->table, &x->arena, kind, key, size);
}

/* Appends an item to a vector and gives its index, or SC_NONE. */
#define SC_APPEND(x, vec, ...) \
    (SC_PUSH((x)->context, vec, __VA_ARGS__) ? (uint32_t)((vec)->count - 1) : SC_NONE)

/* Whether memory has run out or the work is cancelled, as a status. */
static inline scrim_status sc_extractor_check(const sc_extractor *x)
{
    return sc_stopped(x->context, x->mark) ? sc_check(x->context, x->mark, SCRIM_OK, x->error) : SCRIM_OK;
}

/* Prototypes often lie under an `over` or a `class`, so only the prim's own specifier counts. */
static inline bool sc_is_present(const sc_prim *prim)
{
    return prim->flags & SC_PRIM_ACTIVE && prim->specifier == SC_SPECIFIER_DEF;
}

/* The prim, if any, that a target of `prototypes` names. */
static inline sc_prim_at sc_find_prototype(const sc_extractor *x, sc_path path)
{
    return sc_path_is(x->context, path, SC_PATH_PRIM) ? sc_stage_find(x->reader.stage, path)
                                                      : (sc_prim_at){0};
}

/* NULL on failure. */
sc_facts *sc_facts_of(sc_extractor *x, sc_prim_at at);

/* Adds SC_DISPLAY_LOOK and SC_DEFAULT_MATERIAL. */
void sc_add_default_look(sc_extractor *x);
void sc_add_default_material(sc_extractor *x);

/* The index of a look that is equal, or else of a new copy. */
uint32_t sc_add_look(sc_extractor *x, const sc_look *look);

/* The look of the prim at `material`, which may be 0. */
uint32_t sc_look_of(sc_extractor *x, sc_path material);

/* The image request for an asset path that `source` gave; SC_NONE, with a warning, if there is no such file.
 */
uint32_t sc_request_image(sc_extractor *x, const sc_source *source, sc_str authored, sc_path shader);

/* Says that a colour slot reads the request's images. Accepts SC_NONE. */
void sc_use_image_as_color(sc_extractor *x, uint32_t request);

/* Gives the subject a region for each UDIM tile of its looks, and later moves triangles into those regions.
 * The second is false if memory runs out, and many threads may call it. */
void sc_add_tile_regions(sc_extractor *x, sc_subject *subject);
bool sc_cut_subject_tiles(const sc_subject *subject, sc_arena *results, sc_arena *scratch,
                          sc_triangles *triangles);

/* The material that a look gives on a subject. Sets the feeds, other than the normals', that it needs. */
uint32_t sc_material_of(sc_extractor *x, const sc_subject *subject, uint32_t look_index, sc_feeds *feeds);

/* The polygons of a recipe, in the reader's arena or in `loans`. SCRIM_ERROR_FORMAT if they are malformed.
 * Many threads may call it. */
SCRIM_NODISCARD scrim_status sc_recipe_polygons(const sc_reader *reader, const sc_subject *subject,
                                                const sc_recipe *recipe, sc_polygons *mesh,
                                                const sc_loans **loans, scrim_error *error);

/* Warns of each of a set of sc_mesh_fault bits. */
void sc_report_mesh_faults(sc_diagnostics *diagnostics, sc_path mesh, uint32_t faults);

/* Notes a prim with features. `node` is its own, or else the nearest above it. */
void sc_note_features(sc_extractor *x, sc_prim_at at, const sc_facts *facts, uint32_t node);

/* The steps. Until sc_make_models(), a placement's `model` is a subject. */
SCRIM_NODISCARD scrim_status sc_begin_description(sc_extractor *x);
SCRIM_NODISCARD scrim_status sc_walk_stage(sc_extractor *x);
SCRIM_NODISCARD scrim_status sc_describe(sc_extractor *x);
SCRIM_NODISCARD scrim_status sc_limit_instancers(sc_extractor *x);
SCRIM_NODISCARD scrim_status sc_tint_instances(sc_extractor *x);
SCRIM_NODISCARD scrim_status sc_load_images(sc_extractor *x);
SCRIM_NODISCARD scrim_status sc_plan_subjects(sc_extractor *x);
SCRIM_NODISCARD scrim_status sc_build_geometry(sc_extractor *x);
SCRIM_NODISCARD scrim_status sc_make_models(sc_extractor *x);
SCRIM_NODISCARD scrim_status sc_make_batches(sc_extractor *x);

#endif
