/* What the kernels that make polygons from control points share. Each takes an sc_polygons that holds the
 * authored points and streams, and replaces its content. All input is untrusted: they fail with
 * SCRIM_ERROR_FORMAT, and a message that does not name the prim, or with SCRIM_ERROR_MEMORY. */
#ifndef SC_MAKING_H
#define SC_MAKING_H

#include "geometry/mesh.h"

/* What had to be changed or left out, as bits. */
typedef enum sc_making_note {
    SC_NOTE_FEWER_LEVELS = 1 << 0,
    SC_NOTE_THINNED = 1 << 1,
    SC_NOTE_NOT_TRIANGLES = 1 << 2,
    SC_NOTE_CREASES = 1 << 3,
    SC_NOTE_SHORT_CURVES = 1 << 4,
    SC_NOTE_KNOTS = 1 << 5,
    SC_NOTE_WEIGHTS = 1 << 6,
    SC_NOTE_WIDTHS = 1 << 7,
    SC_NOTE_TRIMS = 1 << 8
} sc_making_note;

/* Plain words for the lowest bit of a set of notes. */
const char *sc_making_note_text(uint32_t note);

typedef struct sc_making {
    sc_arena *arena;
    size_t most_faces;
    uint32_t varying;    /* a bit for each stream that is `varying` or `faceVarying`, and not `vertex` */
    bool wants_stencils; /* in the resulting polygons */
    bool wants_uvs;      /* so some are made if there are none */
    scrim_error *error;
    uint32_t notes, faults; /* added to: sc_making_note and sc_mesh_fault bits */
} sc_making;

/* Detail that nobody asked for stops here, well short of the limit. */
static inline size_t sc_modest_faces(const sc_making *making)
{
    return SC_MIN(making->most_faces, 60000);
}

typedef struct sc_int_list {
    const int32_t *data;
    size_t count;
} sc_int_list;

typedef struct sc_double_list {
    const double *data;
    size_t count; /* of numbers */
} sc_double_list;

/* How values are found for what was made, from primvars of each interpolation. */
typedef struct sc_sampling {
    const sc_stencils *uniform, *vertex, *varying;
} sc_sampling;

/* Leaves a stream without indices that is constant, or has a value for each row of a map: SC_PER_FACE for the
 * uniform one and else SC_PER_POINT. One that fits no map becomes absent, and `*fault` says why. False on
 * failure. */
bool sc_resample(const sc_sampling *sampling, sc_stream *stream, size_t width, bool varying, sc_arena *arena,
                 uint32_t *fault);

/* Does so for every stream of a mesh, and notes the faults. */
bool sc_resample_streams(sc_making *making, const sc_sampling *sampling, sc_polygons *mesh);

/* The map whose row i is source picks[i], or source i if `picks` is NULL. NULL on failure. */
const sc_stencils *sc_picking(const int32_t *picks, size_t count, size_t source_count, sc_arena *arena);

/* An array of one number; NULL on failure. */
int32_t *sc_repeated(int32_t number, size_t count, sc_arena *arena);

#endif
