/* Checks a polygon mesh in a few straight passes, so that later steps need no checks of their own. Each pass
 * only asks whether anything is wrong; finding out what is left to slower code. */
#include <inttypes.h>

#include "base/error.h"
#include "geometry/build.h"
#include "geometry/lanes.h"

/* Three indices a corner must fit in 32 bits. */
enum { MOST_ITEMS = 1 << 30 };

/* The position of the first item that is negative or at least `limit`; `count` if there is none. */
static size_t find_outside(const int32_t *items, size_t count, size_t limit)
{
    uint32_t bound = (uint32_t)SC_MIN(limit, (size_t)INT32_MAX);
    size_t i = 0;
    for (; i + 32 <= count; i += 32) {
        sc_i32x4 outside = {0};
        for (size_t k = 0; k < 32; k += 4)
            outside |= sc_u32x4_load(items + i + k) >= bound;
        if (sc_i32x4_any(outside))
            break;
    }
    while (i < count && (uint32_t)items[i] < bound)
        i++;
    return i;
}

static bool all_finite(const float *values, size_t count)
{
    sc_i32x4 bad = {0};
    size_t i = 0;
    for (; i + 4 <= count; i += 4)
        bad |= (sc_u32x4_load(values + i) & 0x7F800000U) == 0x7F800000U;
    for (; i < count; i++)
        bad[0] |= !isfinite(values[i]);
    return !sc_i32x4_any(bad);
}

/* To within 0.0005, which passes what was normalised and then printed with four digits. */
static bool all_unit(const float *normals, size_t count)
{
    const float least = 0.999F, most = 1.001F;
    sc_i32x4 good = {-1, -1, -1, -1};
    size_t i = 0;
    for (; i + 2 <= count; i += 2) {
        /* Three overlapping loads line up one normal in the first lane and the next in the last. */
        const float *pair = normals + 3 * i;
        sc_f32x4 x = sc_f32x4_load(pair), y = sc_f32x4_load(pair + 1), z = sc_f32x4_load(pair + 2);
        sc_f32x4 squared = x * x + y * y + z * z;
        good &= (squared > least) & (squared < most);
    }
    if (i < count) {
        const float *last = normals + 3 * i;
        float squared = last[0] * last[0] + last[1] * last[1] + last[2] * last[2];
        good[0] &= squared > least && squared < most;
    }
    return good[0] && good[3];
}

static bool all_have_direction(const float *normals, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!sc_vec3_has_direction(sc_point_at(normals, i)))
            return false;
    return true;
}

static scrim_status check_sizes(const sc_polygons *mesh, sc_survey *survey, scrim_error *error)
{
    uint64_t total = 0;
    int32_t least = 3, most = 0;
    for (size_t face = 0; face < mesh->face_count; face++) {
        int32_t size = mesh->face_sizes[face];
        total += (uint32_t)size;
        least = SC_MIN(least, size);
        most = SC_MAX(most, size);
    }
    if (least < 0) {
        size_t face = 0;
        while (mesh->face_sizes[face] >= 0)
            face++;
        return sc_fail(error, SCRIM_ERROR_FORMAT, "faceVertexCounts gives face %zu a negative size, %" PRId32,
                       face, mesh->face_sizes[face]);
    }
    if (total != mesh->corner_count)
        return sc_fail(error, SCRIM_ERROR_FORMAT,
                       "faceVertexCounts adds up to %" PRIu64 ", but faceVertexIndices has %zu entries",
                       total, mesh->corner_count);
    survey->largest_face = (uint32_t)most;
    survey->faults |= least < 3 ? SC_FAULT_SHORT_FACE : 0;
    return SCRIM_OK;
}

static scrim_status check_corners(const sc_polygons *mesh, scrim_error *error)
{
    size_t corner = find_outside(mesh->corners, mesh->corner_count, mesh->point_count);
    if (corner == mesh->corner_count)
        return SCRIM_OK;
    size_t face = 0;
    for (size_t end = (size_t)mesh->face_sizes[0]; end <= corner; end += (size_t)mesh->face_sizes[face])
        face++;
    return sc_fail(error, SCRIM_ERROR_FORMAT,
                   "faceVertexIndices[%zu], in face %zu, is %" PRId32 ", but there are %zu points", corner,
                   face, mesh->corners[corner], mesh->point_count);
}

/* Exporters often leave the interpolation out or name the wrong one, and the length gives it away. */
static uint32_t fit_length(const sc_polygons *mesh, sc_stream *stream)
{
    const size_t wanted[] = {1, mesh->face_count, mesh->point_count, mesh->corner_count};
    size_t length = stream->index_count ? stream->index_count : stream->count;
    if (stream->interpolation == SC_PER_MESH || length == wanted[stream->interpolation])
        return 0;
    for (size_t other = SC_COUNT(wanted); other-- > 0;)
        if (length == wanted[other]) {
            stream->interpolation = (sc_interpolation)other;
            return SC_FAULT_REFITTED;
        }
    bool covers = stream->interpolation == SC_PER_POINT &&
                  find_outside(mesh->corners, mesh->corner_count, length) == mesh->corner_count;
    return covers ? SC_FAULT_REFITTED : SC_FAULT_LENGTH;
}

static uint32_t check_stream(const sc_polygons *mesh, size_t kind, sc_survey *survey)
{
    sc_stream stream = mesh->streams[kind];
    if (!stream.count)
        return 0;
    uint32_t faults = fit_length(mesh, &stream);
    if (faults == SC_FAULT_LENGTH)
        return faults;
    if (find_outside(stream.indices, stream.index_count, stream.count) != stream.index_count)
        return SC_FAULT_INDEX;
    survey->streams[kind] = stream;

    if (kind != SC_STREAM_NORMAL)
        return faults |
               (all_finite(stream.values, stream.count * sc_channel_width(kind)) ? 0 : SC_FAULT_VALUE);
    survey->unit_normals = all_unit(stream.values, stream.count);
    return faults |
           (survey->unit_normals || all_have_direction(stream.values, stream.count) ? 0 : SC_FAULT_VALUE);
}

scrim_status sc_mesh_survey(const sc_polygons *mesh, sc_survey *survey, scrim_error *error)
{
    *survey = (sc_survey){0};
    if (mesh->point_count > MOST_ITEMS || mesh->face_count > MOST_ITEMS || mesh->corner_count > MOST_ITEMS)
        return sc_fail(error, SCRIM_ERROR_FORMAT, "there are more than %d points, faces or corners",
                       MOST_ITEMS);
    SC_TRY(check_sizes(mesh, survey, error));
    SC_TRY(check_corners(mesh, error));
    if (!all_finite(mesh->points, 3 * mesh->point_count))
        survey->faults |= SC_FAULT_POINT;
    if (find_outside(mesh->holes, mesh->hole_count, mesh->face_count) != mesh->hole_count)
        survey->faults |= SC_FAULT_HOLE;
    for (size_t kind = 0; kind < SC_STREAM_COUNT; kind++)
        survey->faults |= SC_STREAM_FAULT(kind, check_stream(mesh, kind, survey));
    return SCRIM_OK;
}

scrim_status sc_mesh_validate(const sc_polygons *mesh, uint32_t *faults, scrim_error *error)
{
    sc_survey survey;
    SC_TRY(sc_mesh_survey(mesh, &survey, error));
    *faults = survey.faults;
    return SCRIM_OK;
}

#define STREAM_TEXTS(plural, unusable)                                                               \
    "the number of " plural " does not match their interpolation, so they are ignored",              \
        "the number of " plural " does not match their interpolation, so they are read as they fit", \
        "an index into the " plural " is out of range, so they are ignored",                         \
        "some " plural " are " unusable ", and are replaced"

const char *sc_mesh_fault_text(uint32_t fault)
{
    static const char *const texts[] = {
        STREAM_TEXTS("normals", "zero or not finite"),
        STREAM_TEXTS("texture coordinates", "not finite"),
        STREAM_TEXTS("colours", "not finite"),
        STREAM_TEXTS("opacities", "not finite"),
        STREAM_TEXTS("second texture coordinates", "not finite"),
        "faces with fewer than three corners are skipped",
        "some points are not finite, so their faces are skipped",
        "holeIndices names faces that do not exist",
        "the faces are wound against their normals, so the orientation is reversed"};
    for (size_t bit = 0; bit < SC_COUNT(texts); bit++)
        if (fault >> bit & 1)
            return texts[bit];
    return "";
}
