/* Assets in memory for an importer, whose files go to the working folder. */
#ifndef TEST_GRID_REGION_H
#define TEST_GRID_REGION_H

#include "base/arena.h"
#include "grid/folder.h"
#include "scrim/grid_usd.h"
#include "scrim/prim.h"
#include "support.h"

/* Numbers for test_uuid(). */
enum { REGION_MESH = 1, REGION_TEXTURE, REGION_RED, REGION_TILED, REGION_ABSENT };

typedef struct test_region {
    sc_arena arena;
    scrim_bytes assets[REGION_ABSENT + 1];
    size_t fetches, warning_count;
    char warning[1024]; /* the last */
} test_region;

/* A mesh of three faces, of which the second is empty; a 4 by 4 texture; a red material; and one with that
 * texture in every slot. */
void test_region_start(test_region *region, scrim_context *context);
scrim_grid_importer_options test_region_options(test_region *region);

scrim_stage *test_stage_of(scrim_context *context, const scrim_layer *layer);

/* A component of an attribute's default; NaN if it has none. */
double test_number(scrim_prim prim, const char *attribute, size_t component);

/* The first target or source; "" if it has none. */
const char *test_target(scrim_prim prim, const char *property);

/* A shader of the material that a prim is bound to. */
scrim_prim test_shader(const scrim_stage *stage, const char *prim, const char *name);

scrim_bytes test_folder_file(const scrim_grid_folder *folder, const char *name);
void test_read_manifest(sc_arena *arena, const scrim_grid_folder *folder, sc_grid_manifest *manifest);

#define assert_close(a, b) assert_true(fabs((double)(a) - (double)(b)) < 1e-4)

#endif
