/* What the steps of sc_mesh_build() share. They run in the order in which they are declared, and those that
 * return a bool give false when memory runs out. Each may trust what the survey checked. */
#ifndef SC_BUILD_H
#define SC_BUILD_H

#include "base/vec3.h"
#include "geometry/mesh.h"

/* The primvars, then the w of the tangents, which splits vertices just as they do. */
enum { SC_CHANNEL_HANDEDNESS = SC_STREAM_COUNT, SC_CHANNEL_COUNT };

static inline size_t sc_channel_width(size_t kind)
{
    return kind == SC_STREAM_NORMAL || kind == SC_STREAM_COLOR   ? 3
           : kind == SC_STREAM_UV || kind == SC_STREAM_SECOND_UV ? 2
                                                                 : 1;
}

/* A value for every corner, whatever the interpolation that it came from. */
typedef struct sc_channel {
    const float *values; /* NULL when absent */
    const uint32_t *map; /* which value each corner has; NULL if they are in the corners' order */
} sc_channel;

static inline const float *sc_channel_at(sc_channel channel, size_t width, size_t corner)
{
    return channel.values + width * (channel.map ? channel.map[corner] : corner);
}

typedef struct sc_survey {
    uint32_t faults;
    uint32_t largest_face;
    bool unit_normals;
    sc_stream streams[SC_STREAM_COUNT]; /* refitted, or absent if they cannot be used */
} sc_survey;

typedef struct sc_build {
    const sc_polygons *mesh;
    uint32_t options;
    sc_arena *results, *scratch;
    sc_triangles *out;
    sc_survey survey;
    const uint32_t *sizes, *corners; /* the mesh's own, now known not to be negative */
    const uint32_t *subsets;         /* of each face, or SC_NONE if it is not drawn; NULL if all are 0 */
    const uint32_t *corner_faces;    /* made on first use */
    sc_channel channels[SC_CHANNEL_COUNT];
    float *face_tangents;      /* 3 floats each */
    uint32_t *corner_vertices; /* set for drawn faces only */
    uint32_t *vertex_corners;  /* the first corner that uses each vertex */
} sc_build;

static inline bool sc_face_is_drawn(const sc_build *build, size_t face)
{
    return !build->subsets || build->subsets[face] != SC_NONE;
}

static inline sc_vec3 sc_point_at(const float *points, size_t point)
{
    return sc_vec3_load(points + 3 * point);
}

/* Twice the area of a face of three corners or more, along its right-handed normal. */
static inline sc_vec3 sc_face_area(const float *points, const uint32_t *corners, size_t size)
{
    sc_vec3 origin = sc_point_at(points, corners[0]), sum = {0, 0, 0};
    sc_vec3 previous = sc_vec3_sub(sc_point_at(points, corners[1]), origin);
    for (size_t i = 2; i < size; i++) {
        sc_vec3 next = sc_vec3_sub(sc_point_at(points, corners[i]), origin);
        sum = sc_vec3_add(sum, sc_vec3_cross(previous, next));
        previous = next;
    }
    return sum;
}

SCRIM_NODISCARD scrim_status sc_mesh_survey(const sc_polygons *mesh, sc_survey *survey, scrim_error *error);

/* Makes a channel of each stream that passed the survey. All but the normals are then finite. */
bool sc_build_channels(sc_build *build);

/* The face of each corner, as a channel's map; NULL on failure. */
const uint32_t *sc_corner_faces(sc_build *build);

/* Settles the orientation, and leaves a unit normal at every corner. */
bool sc_build_normals(sc_build *build);

/* Finds each face's tangent, and the handedness channel. */
bool sc_build_face_tangents(sc_build *build);

/* Numbers the vertices. */
bool sc_build_weld(sc_build *build);

/* Fills the indices and ranges. */
bool sc_build_indices(sc_build *build);

/* Fills the tangents, once the other vertex streams are done. */
bool sc_build_vertex_tangents(sc_build *build);

#endif
