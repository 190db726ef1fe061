#include "geometry/seams.h"

#include <math.h>

#include "base/hash.h"
#include "base/map.h"

/* How many boundary edges each point has; NULL on failure. */
static uint32_t *count_boundaries(const sc_net *net, const sc_joins *joins, sc_arena *arena)
{
    uint32_t *counts = sc_arena_zeroed(arena, net->point_count, sizeof *counts);
    for (const sc_edge *edge = joins->edges; counts && edge < joins->edges + joins->edge_count; edge++)
        for (size_t end = 0; end < 2; end++)
            counts[edge->ends[end]] += edge->face_count == 1;
    return counts;
}

/* What the values at one point of the cage have in common. */
typedef struct meeting {
    uint32_t value_count, crease_count;
    float sharpness; /* that one of them asks of the others */
} meeting;

static float steps_lasted(float sharpness)
{
    return sharpness < SC_FOR_EVER ? ceilf(sharpness) : INFINITY;
}

/* Keeps the mean of the creases that last longest. */
static void add_crease(meeting *at, float sharpness)
{
    if (steps_lasted(sharpness) > steps_lasted(at->sharpness))
        *at = (meeting){0, 1, sharpness};
    else if (steps_lasted(sharpness) == steps_lasted(at->sharpness))
        at->sharpness += (sharpness - at->sharpness) / (float)++at->crease_count;
}

/* Keeps still the values that faceVaryingLinearInterpolation names. `points` has each one's place in the
 * cage. */
static bool sharpen_seams(const sc_seam_finder *f, sc_net *net, const uint32_t *points)
{
    sc_seams seams = f->rule;
    sc_joins joins;
    if (!sc_net_join(net, f->scratch, &joins))
        return false;
    const uint32_t *open = count_boundaries(net, &joins, f->scratch);
    const uint32_t *cage_open = count_boundaries(f->cage, f->joins, f->scratch);
    meeting *meetings = sc_arena_zeroed(f->scratch, f->cage->point_count, sizeof *meetings);
    bool *creased = sc_arena_zeroed(f->scratch, net->point_count, sizeof *creased);
    if (!open || !cage_open || !meetings || !creased)
        return false;
    for (const sc_edge *edge = joins.edges; edge < joins.edges + joins.edge_count; edge++)
        for (size_t end = 0; end < 2 && edge->face_count > 1; end++) {
            add_crease(&meetings[points[edge->ends[end]]], edge->sharpness);
            creased[edge->ends[end]] |= edge->sharpness > 0;
        }
    for (uint32_t value = 0; value < net->point_count; value++) {
        meeting *at = &meetings[points[value]];
        if (++at->value_count > 2 || open[value] > 2 ||
            (seams >= SC_SEAMS_CORNERS_PLUS_2 && sc_fan_size(&joins, value) == 1))
            at->sharpness = SC_FOR_EVER;
    }
    for (uint32_t value = 0; value < net->point_count; value++) {
        const meeting *at = &meetings[points[value]];
        bool dart = at->value_count == 1 && open[value] && !cage_open[points[value]];
        bool still = cage_open[points[value]] > 2 ||
                     (seams >= SC_SEAMS_CORNERS_ONLY && sc_fan_size(&joins, value) == 1) ||
                     (seams >= SC_SEAMS_CORNERS_PLUS_2 && dart) ||
                     (seams >= SC_SEAMS_BOUNDARIES && open[value]);
        float own = f->cage->point_sharpness[points[value]];
        bool follows = at->value_count > 1 && ((!creased[value] && own == 0) || at->sharpness >= SC_FOR_EVER);
        float shared = seams >= SC_SEAMS_CORNERS_PLUS_1 && follows ? at->sharpness : 0;
        net->point_sharpness[value] = still ? SC_FOR_EVER : SC_MAX(own, shared);
    }
    return true;
}

/* Corners at one point share a value if they have one index or, without indices, equal numbers. */
static uint64_t corner_key(const sc_stream *stream, size_t width, uint32_t point, uint32_t corner)
{
    if (stream->index_count)
        return sc_map_key(point, (uint32_t)stream->indices[corner]);
    uint64_t hash = sc_hash_mix(0, point);
    for (size_t k = 0; k < width; k++) {
        float number = stream->values[width * corner + k] + 0.0F;
        uint32_t bits;
        memcpy(&bits, &number, sizeof bits);
        hash = sc_hash_mix(hash, bits);
    }
    return hash >> 1;
}

bool sc_split_at_seams(const sc_seam_finder *f, const sc_stream *stream, size_t width, sc_net *net,
                       float *values)
{
    uint32_t *points = SC_ARRAY(f->scratch, uint32_t, net->corner_count);
    net->corners = SC_ARRAY(f->results, uint32_t, net->corner_count);
    net->point_sharpness = SC_ARRAY(f->results, float, net->corner_count);
    net->point_count = 0;
    net->linear |= f->rule == SC_SEAMS_ALL;
    sc_map known = {0};
    uint32_t corner = 0;
    for (; points && net->corners && net->point_sharpness && corner < net->corner_count; corner++) {
        uint32_t point = f->cage->corners[corner], origin = f->origins[corner];
        sc_map_value *slot =
            sc_map_insert(f->results->context, &known, corner_key(stream, width, point, origin));
        if (!slot)
            break;
        if (!slot->number) {
            memcpy(values + width * net->point_count, sc_stream_item(stream, width, origin),
                   width * sizeof *values);
            points[net->point_count] = point;
            slot->number = ++net->point_count;
        }
        net->corners[corner] = (uint32_t)slot->number - 1;
    }
    sc_map_release(f->results->context, &known);
    return corner == net->corner_count && sharpen_seams(f, net, points);
}
