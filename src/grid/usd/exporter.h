/* The state of one export. The scene's bulk data is kept as it is extracted, and then each thing that is
 * drawn becomes objects. A texture's UUID comes from its bytes and a material's from its textures', so
 * materials are planned first and written once all the images are made. */
#ifndef SC_GRID_EXPORTER_H
#define SC_GRID_EXPORTER_H

#include "extract/extract.h"
#include "extract/table.h"
#include "grid/folder.h"
#include "grid/usd/name.h"
#include "repack/repack.h"
#include "scrim/grid_mesh.h"
#include "scrim/grid_usd.h"

#define SC_GRID_UPLOAD "upload/"
#define SC_GRID_LOST "lost-on-grid"

struct scrim_grid_folder {
    sc_arena arena;
    SC_VEC(scrim_file) files;
    sc_diagnostics diagnostics;
};

/* An image to be made. A grid only repeats its textures, so one that is clamped or mirrored is laid out over
 * `span` widths and heights, from `origin`. It has no padding. */
typedef struct sc_grid_image_plan {
    sc_repack_recipe recipe;
    uint32_t is_color;
    uint32_t span[2];
    float origin[2]; /* from the top left */
    sc_wrap wrap[2];
} sc_grid_image_plan;

typedef struct sc_grid_image {
    sc_grid_image_plan plan;
    scrim_uuid id;
} sc_grid_image;

typedef struct sc_grid_look {
    scrim_grid_material material;      /* with its transforms */
    uint32_t images[SCRIM_GRID_SLOTS]; /* or SC_NONE */
    sc_token name;
    scrim_uuid id;
    const scrim_grid_override *patch;
} sc_grid_look;

/* One mesh asset: part of a geometry, fitted to the unit cube. */
typedef struct sc_grid_mesh_part {
    scrim_uuid id;
    double centre[3], size[3];
    bool flat[3];
    uint32_t face_count, ranges[SCRIM_GRID_MESH_FACES];
    struct sc_grid_mesh_part *next;
} sc_grid_mesh_part;

typedef struct sc_grid_instances {
    SC_VEC(float) matrices;
} sc_grid_instances;

/* A face whose material has no UUID yet. */
typedef struct sc_grid_bare_face {
    sc_grid_face *face;
    uint32_t look;
} sc_grid_bare_face;

typedef enum sc_grid_made_kind {
    SC_GRID_MADE_FILE,
    SC_GRID_MADE_IMAGE,
    SC_GRID_MADE_LOOK,
    SC_GRID_MADE_FACE,
    SC_GRID_MADE_SHAPE,
    SC_GRID_MADE_MESH
} sc_grid_made_kind;

typedef struct sc_grid_exporter {
    scrim_context *context;
    unsigned mark;
    const sc_stage *stage;
    scrim_grid_folder *folder;
    sc_diagnostics diagnostics;
    scrim_error *error;
    uint32_t texture_size;
    double time;

    sc_arena arena;
    sc_scene scene;
    SC_VEC(scrim_bytes) sources; /* the scene's images */
    SC_VEC(sc_triangles) geometries;
    SC_VEC(sc_grid_instances) sets;
    bool set_is_open;

    sc_table made;
    SC_VEC(sc_grid_image) images;
    SC_VEC(sc_grid_look) looks;
    SC_VEC(const sc_grid_mesh_part *) meshes;
    SC_VEC(sc_grid_bare_face) bare_faces;
    SC_VEC(sc_grid_prim) objects;
} sc_grid_exporter;

/* The index that is filed under a key, which is SC_NONE until it is set. NULL if memory runs out. */
static inline uint32_t *sc_grid_made(sc_grid_exporter *x, sc_grid_made_kind kind, const void *key,
                                     size_t size)
{
    return sc_table_slot(&x->made, &x->arena, kind, key, size);
}

/* export.c */

/* These copy, and do nothing if the folder has a file of that name. */
void sc_grid_add_file(sc_grid_exporter *x, const char *name, scrim_bytes bytes);
void sc_grid_add_asset(sc_grid_exporter *x, scrim_grid_asset_kind kind, scrim_uuid id, scrim_bytes bytes);

/* The same for a text, which is then released. */
scrim_uuid sc_grid_finish_asset(sc_grid_exporter *x, scrim_grid_asset_kind kind, sc_text *text);
void sc_grid_finish_file(sc_grid_exporter *x, const char *name, sc_text *text);

scrim_status sc_grid_keep_geometry(void *exporter, sc_triangles *triangles, scrim_error *error);

/* export_objects.c */
scrim_status sc_grid_add_objects(sc_grid_exporter *x);

/* export_mesh.c: the assets of a geometry that has gone through `bake`, which only turns, scales and shears.
 */
scrim_status sc_grid_split_mesh(sc_grid_exporter *x, uint32_t geometry, const sc_matrix *bake,
                                const sc_grid_mesh_part **first);

/* export_material.c. The look of one range of a geometry; SC_NONE if memory runs out. */
uint32_t sc_grid_look_of(sc_grid_exporter *x, const sc_model *model, uint32_t geometry, uint32_t range,
                         sc_path path);
scrim_status sc_grid_write_materials(sc_grid_exporter *x);

/* export_texture.c. Plans a map's image for UVs within `uvs`, which may change the transform. */
uint32_t sc_grid_image_of(sc_grid_exporter *x, const sc_repack_map *map, bool is_color, const sc_box *uvs,
                          scrim_grid_transform *transform, sc_path path);
void sc_grid_write_textures(sc_grid_exporter *x);

/* export_losses.c */
void sc_grid_report_stage_losses(sc_grid_exporter *x);
void sc_grid_write_report(sc_grid_exporter *x);

#endif
