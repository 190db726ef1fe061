/* A folder that stands in for a region: each asset in a file named by its UUID, and a manifest of the
 * objects, which a grid would send over UDP. docs/grid.md gives the format. */
#ifndef SC_GRID_FOLDER_H
#define SC_GRID_FOLDER_H

#include "base/arena.h"
#include "base/json.h"
#include "grid/grid.h"

#define SC_GRID_MANIFEST_FILE "manifest.json"
#define SC_GRID_MANIFEST_CAPABILITY "ScrimManifest" /* scrim's own: GET gives that file */

enum {
    SC_GRID_MANIFEST_VERSION = 1,
    SC_GRID_FILE_NAME_SIZE = 48,
    SC_GRID_ASSET_KINDS = SCRIM_GRID_ASSET_MESH + 1
};

typedef struct sc_grid_asset_type {
    const char *name; /* with "_id", the key of a ViewerAsset query */
    const char *extension, *content_type;
} sc_grid_asset_type;

extern const sc_grid_asset_type sc_grid_asset_types[SC_GRID_ASSET_KINDS];

/* UUID.material, UUID.j2c or UUID.llmesh. Returns `name`. */
char *sc_grid_file_name(scrim_grid_asset_kind kind, scrim_uuid id, char name[SC_GRID_FILE_NAME_SIZE]);

typedef struct sc_grid_face {
    uint32_t index;
    scrim_uuid material;              /* zero for none */
    const scrim_grid_override *patch; /* or NULL */
} sc_grid_face;

/* In metres, with Z up. As on a grid, the position and rotation are relative to the parent's, and the scale
 * is the object's own: a child does not inherit it. */
typedef struct sc_grid_prim {
    const char *name; /* "" for none */
    scrim_uuid id;
    uint32_t local_id; /* unique, from 1 */
    uint32_t parent;   /* the local id of an earlier object, or 0 */
    double position[3], rotation[4] /* x, y, z, w */, scale[3];
    scrim_uuid mesh;               /* zero for none */
    const scrim_grid_probe *probe; /* or NULL */
    const sc_grid_face *faces;
    size_t face_count;
} sc_grid_prim;

typedef struct sc_grid_manifest {
    uint32_t region[2]; /* its corner on the grid, in metres */
    const sc_grid_prim *objects;
    size_t object_count;
} sc_grid_manifest;

/* All of it goes into `arena`. */
scrim_status sc_grid_manifest_read(sc_arena *arena, scrim_bytes text, sc_grid_manifest *manifest,
                                   scrim_error *error);
scrim_status sc_grid_manifest_write(scrim_context *context, const sc_grid_manifest *manifest,
                                    scrim_writer writer, scrim_error *error);

void sc_grid_json_probe(sc_json *json, const scrim_grid_probe *probe);

/* What a grid would send about one object. */
void sc_grid_prim_extra(const sc_grid_prim *object, scrim_grid_extra *extra);
void sc_grid_prim_overrides(const sc_grid_manifest *manifest, const sc_grid_prim *object,
                            scrim_grid_overrides *overrides);

#endif
