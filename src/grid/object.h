/* An object keeps what it was told, only for the faces that have any, and merges when it is asked. So the
 * order of arrival cannot matter. */
#ifndef SC_GRID_OBJECT_H
#define SC_GRID_OBJECT_H

#include "grid/grid.h"

/* An item for each bit of `faces`, in order. */
typedef struct sc_face_list {
    uint64_t faces;
    char *items;
    size_t size; /* in bytes */
} sc_face_list;

struct scrim_grid_object {
    scrim_grid_library *library;
    sc_face_list assets;    /* of scrim_uuid */
    sc_face_list overrides; /* of scrim_grid_override */
};

#endif
