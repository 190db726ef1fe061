/* Where `scrim grid import` finds objects and assets: folders, loose files and a region's capabilities. */
#ifndef GRID_SOURCES_H
#define GRID_SOURCES_H

#include "grid/folder.h"
#include "grid_commands.h"
#include "scrim/grid_client.h"
#include "scrim/grid_usd.h"

typedef struct grid_loose_file {
    scrim_uuid id;
    const char *name;
} grid_loose_file;

/* Start it with `run` and an arena. */
typedef struct grid_sources {
    app_run *run;
    sc_arena arena;
    scrim_grid_importer *importer;
    SC_VEC(const char *) folders;
    SC_VEC(grid_loose_file) files;
    scrim_grid_client *client;
    bool has_manifest;
    bool server_failed; /* the last fetch was given up */
    sc_os_file fetched;

    /* The object that loose assets are being added to. */
    scrim_grid_update object;
    scrim_grid_extra extra;
    uint32_t next_face, loose_count;
} grid_sources;

bool grid_is_url(const char *argument);

/* Tells the importer of all that the command's arguments name. */
scrim_status grid_sources_read(grid_sources *sources);

scrim_status grid_sources_fetch(grid_sources *sources, scrim_grid_asset_kind kind, scrim_uuid id,
                                scrim_bytes *asset, scrim_error *error);

void grid_sources_release(grid_sources *sources);

#endif
