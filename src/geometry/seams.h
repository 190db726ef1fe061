/* The net of a face-varying primvar: the cage, cut along the edges where the primvar jumps. */
#ifndef SC_SEAMS_H
#define SC_SEAMS_H

#include "geometry/net.h"
#include "geometry/subdivide.h"

typedef struct sc_seam_finder {
    const sc_net *cage;
    const sc_joins *joins;   /* the cage's */
    const uint32_t *origins; /* the stream's item for each corner of the cage */
    sc_seams rule;
    sc_arena *results, *scratch;
} sc_seam_finder;

/* Of a stream whose indices have been checked. */
static inline const float *sc_stream_item(const sc_stream *stream, size_t width, size_t item)
{
    return stream->values + width * (stream->index_count ? (size_t)stream->indices[item] : item);
}

/* `net` starts as a copy of the cage. Its points become the stream's distinct values, which are copied into
 * `values`: that has room for one at each corner. False on failure. */
bool sc_split_at_seams(const sc_seam_finder *f, const sc_stream *stream, size_t width, sc_net *net,
                       float *values);

#endif
