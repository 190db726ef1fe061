/* From a polygon mesh as USD holds it to indexed triangles as a GPU wants them. All input is untrusted. */
#ifndef SC_MESH_H
#define SC_MESH_H

#include "base/arena.h"
#include "base/math.h"
#include "geometry/stencils.h"

/* What a stream has one value for. */
typedef enum sc_interpolation {
    SC_PER_MESH,  /* constant */
    SC_PER_FACE,  /* uniform */
    SC_PER_POINT, /* vertex, varying */
    SC_PER_CORNER /* faceVarying */
} sc_interpolation;

typedef enum sc_stream_kind {
    SC_STREAM_NORMAL,    /* 3 floats a value */
    SC_STREAM_UV,        /* 2 */
    SC_STREAM_COLOR,     /* 3 */
    SC_STREAM_OPACITY,   /* 1 */
    SC_STREAM_SECOND_UV, /* 2 */
    SC_STREAM_COUNT
} sc_stream_kind;

/* A primvar. It is absent when `count` is 0, and not indexed when `index_count` is. */
typedef struct sc_stream {
    const float *values;
    size_t count; /* of values, not of floats */
    const int32_t *indices;
    size_t index_count;
    sc_interpolation interpolation;
} sc_stream;

/* Borrowed arrays, each aligned to 4. Start it zeroed. */
typedef struct sc_polygons {
    const float *points; /* 3 floats each */
    size_t point_count;
    const int32_t *face_sizes; /* faceVertexCounts */
    size_t face_count;
    const int32_t *corners; /* faceVertexIndices */
    size_t corner_count;
    const int32_t *holes; /* faces that are not drawn */
    size_t hole_count;
    const uint32_t *face_subsets; /* NULL, or each face's subset; from `subset_count` up it is not drawn */
    uint32_t subset_count;
    sc_stream streams[SC_STREAM_COUNT];
    bool left_handed;
    const sc_stencils *stencils; /* NULL, or how the points follow those that they were made from */
} sc_polygons;

/* Options of sc_mesh_build(). */
enum {
    SC_MESH_TANGENTS = 1,     /* made only if there are UVs */
    SC_MESH_FLAT_NORMALS = 2, /* normals that have to be made are a face's own, instead of smooth */
    SC_MESH_KEEP_POINTS = 4   /* points in one place stay apart: skins and morphs may move them differently */
};

/* What was wrong with a mesh that could still be drawn, as bits. The first four are a stream's, and are
 * shifted by SC_STREAM_FAULT(). */
typedef enum sc_mesh_fault {
    SC_FAULT_LENGTH = 1 << 0,      /* too few or too many values, so it is dropped */
    SC_FAULT_REFITTED = 1 << 1,    /* likewise, but they fit another interpolation or the points in use */
    SC_FAULT_INDEX = 1 << 2,       /* an index is out of range, so it is dropped */
    SC_FAULT_VALUE = 1 << 3,       /* non-finite values and zero normals, which are replaced */
    SC_FAULT_SHORT_FACE = 1 << 20, /* faces of under three corners, which are skipped */
    SC_FAULT_POINT = 1 << 21,      /* non-finite points, whose faces are skipped */
    SC_FAULT_HOLE = 1 << 22,       /* hole indices out of range, which are ignored */
    SC_FAULT_WINDING = 1 << 23     /* the winding opposes the normals, so `left_handed` is toggled */
} sc_mesh_fault;

#define SC_STREAM_FAULT(kind, fault) ((uint32_t)(fault) << 4 * (kind))

/* Plain words for one bit of a set of faults, and what was done about it. */
const char *sc_mesh_fault_text(uint32_t fault);

typedef struct sc_index_range {
    uint32_t subset;
    uint32_t first, count; /* of indices */
} sc_index_range;

/* What a morph target adds to each vertex at a weight of 1, in 3 floats each. */
typedef struct sc_morph_target {
    float *positions, *normals;
} sc_morph_target;

/* Every float is finite and none is -0. A mesh with nothing to draw has no vertices, indices or ranges. */
typedef struct sc_triangles {
    uint32_t vertex_count; /* equal corners share one; they come in the order in which faces first use them */
    float *positions;      /* 3 floats each */
    float *normals;        /* 3, of unit length */
    float *tangents;       /* 4, or NULL: a unit vector along +s, and w such that w (N x T) is along +t */
    float *uvs;            /* 2, or NULL: USD's own st */
    float *second_uvs;     /* 2, or NULL */
    float *colors;         /* 4, or NULL: colour and opacity, with 1 for whichever is absent */
    uint32_t *points;      /* the point that each vertex came from */
    uint32_t *indices;     /* wound as the faces were */
    uint32_t index_count;
    sc_index_range *ranges; /* one for each subset that has triangles, by ascending subset */
    uint32_t range_count;
    sc_box bounds;
    bool left_handed; /* front faces are clockwise */
    uint32_t faults;  /* sc_mesh_fault bits */

    /* sc_mesh_build() leaves these empty. */
    uint32_t influences; /* the most joints that move one vertex: 0 to 8 */
    uint16_t *joints[2]; /* 4 each, strongest first; the second set is NULL up to 4 influences */
    float *weights[2];   /* likewise; a vertex's sum to 1, and where one is 0 so is its joint */
    sc_morph_target *morphs;
    uint32_t morph_count;
} sc_triangles;

/* SCRIM_ERROR_FORMAT if the face sizes and corners do not describe faces over these points, with a message
 * that names the face or index but not the mesh. Otherwise `*faults` is set, less SC_FAULT_WINDING. */
SCRIM_NODISCARD scrim_status sc_mesh_validate(const sc_polygons *mesh, uint32_t *faults, scrim_error *error);

/* Validates, triangulates and welds. The result lies in `results` and borrows nothing; `scratch` can be reset
 * straight away. Fails as sc_mesh_validate() does, or with SCRIM_ERROR_MEMORY. */
SCRIM_NODISCARD scrim_status sc_mesh_build(const sc_polygons *mesh, uint32_t options, sc_arena *results,
                                           sc_arena *scratch, sc_triangles *out, scrim_error *error);

#endif
