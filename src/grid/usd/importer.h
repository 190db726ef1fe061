/* An importer keeps what it is told of each object. From that and the assets it works out a view: what the
 * USD should hold. Writing is saying how that differs from the view that a document has, or for a layer from
 * none. */
#ifndef SC_GRID_IMPORTER_H
#define SC_GRID_IMPORTER_H

#include "extract/table.h"
#include "grid/folder.h"
#include "grid/usd/author.h"
#include "scrim/grid_mesh.h"
#include "scrim/grid_usd.h"

/* Something that was asked for. With a zero id, the box that stands in for a prim without a mesh. */
typedef struct sc_grid_asset {
    scrim_uuid id;
    bool ready;
    uint64_t tried; /* in this round */
    scrim_grid_mesh *mesh;
    scrim_grid_mesh_block level; /* the finest */
    double size[3];              /* of a mesh before it was fitted to the cube, which is how USD gets it */
    bool flat[3];
    bool stored;      /* a mesh's own layer is */
    uint64_t defined; /* a mesh is in the layer of this round */
} sc_grid_asset;

/* Zeroed, the object does not show. */
typedef struct sc_grid_view {
    sc_path path;
    struct sc_grid_entry *parent;
    uint32_t depth;
    sc_token real_name; /* as the grid has it; 0 for none */
    double position[3], rotation[4], scale[3];
    sc_grid_asset *mesh;
    uint64_t looks[SCRIM_GRID_MESH_FACES]; /* each names a material by its content; 0 for none */
    bool double_sided, has_probe;
    scrim_grid_probe probe;
} sc_grid_view;

typedef struct sc_grid_entry {
    uint32_t local_id, parent;
    sc_token name; /* of its prim; 0 until it has had an update, and once it is removed */
    scrim_uuid mesh;
    scrim_grid_object *faces;
    bool removed;
    bool has_news; /* since `wanted` was worked out */
    sc_grid_view wanted, shown;
} sc_grid_entry;

struct scrim_grid_importer {
    scrim_context *context;
    scrim_grid_importer_options options;
    sc_arena arena;
    const char *root; /* its path */
    scrim_grid_library *library;
    SC_VEC(sc_grid_entry *) entries; /* in the order of their first news */
    sc_map by_id;
    sc_table asset_table;
    SC_VEC(sc_grid_asset *) assets;
    uint64_t round; /* counts the writings */
    bool rescued;   /* an asset that once failed is ready, and other objects may want it */

    uint64_t document; /* the id of the one that has `shown`, or 0 */
    sc_map shown_looks;
};

static inline sc_grid_entry *sc_grid_find_entry(const scrim_grid_importer *importer, uint32_t local_id)
{
    const sc_map_value *known = sc_map_find(&importer->by_id, local_id);
    return known ? known->pointer : NULL;
}

void sc_grid_entry_release(scrim_context *context, sc_grid_entry *entry);

/* import_assets.c */

/* Fetches an asset unless it is ready, or has failed in this round. A material goes into the library, and a
 * texture to the store. */
scrim_status sc_grid_need(scrim_grid_importer *importer, scrim_grid_asset_kind kind, scrim_uuid id,
                          const sc_grid_entry *user, sc_grid_asset **asset, scrim_error *error);

/* The asset, if it is ready. */
const sc_grid_asset *sc_grid_have(scrim_grid_importer *importer, scrim_grid_asset_kind kind, scrim_uuid id);

SC_PRINTF(4, 5)
void sc_grid_import_warn(const scrim_grid_importer *importer, const char *code, const sc_grid_entry *entry,
                         const char *format, ...);

/* import_view.c */

/* Begins a round, and brings every `wanted` up to date. */
scrim_status sc_grid_update_views(scrim_grid_importer *importer, scrim_error *error);

/* A face's merged material, less the textures that could not be had. False if it has none. */
bool sc_grid_face_material(scrim_grid_importer *importer, const sc_grid_entry *entry, uint32_t face,
                           scrim_grid_material *material);

enum { SC_GRID_DEEPEST = 16 }; /* a chain of parents; a grid's have two or three */

/* import_material.c */
void sc_grid_author_material(sc_grid_author *author, const char *prim, const scrim_grid_material *material,
                             const char *store_path);

/* import_mesh.c */
bool sc_grid_make_box(sc_arena *arena, scrim_grid_mesh_block *box);
void sc_grid_author_mesh(sc_grid_author *author, const char *prim, const sc_grid_asset *mesh);

/* Sets `size` and `flat`. */
void sc_grid_measure_mesh(sc_grid_asset *mesh);

/* What takes the authored mesh to an object's size. */
void sc_grid_mesh_scale(const sc_grid_asset *mesh, const double size[3], double scale[3]);

#define SC_GRID_FACE_NAME "Face%u"

#endif
