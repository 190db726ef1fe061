/* A scene as the two buffers of protocol 5. Bulk data goes into the data buffer as the sink hears of it, and
 * the commands that refer to it are written once the scene is whole. All that the two Babylon clients need
 * beyond the neutral scene is settled here. */
#ifndef SC_PACKER_H
#define SC_PACKER_H

#include "base/diagnostics.h"
#include "base/text.h"
#include "protocol/records.h"
#include "scene/sink.h"
#include "scrim/extract.h"

/* Clients cull a mirrored thin instance, so a set's mirrored matrices are packed apart, un-mirrored in X, and
 * drawn under a node that mirrors them back. */
enum { SC_PLAIN, SC_MIRRORED, SC_HANDS };

typedef struct sc_packed_set {
    uint32_t at[SC_HANDS], count[SC_HANDS];
} sc_packed_set;

/* Start with SC_PACKER(). */
typedef struct sc_packer {
    scrim_context *context;
    sc_text *data;
    bool overflowed; /* the data passed SCRIM_LIMIT_OUTPUT_BYTES */
    SC_VEC(sc_span) images;
    SC_VEC(sc_geometry_record) geometries; /* each morph target's positions and normals follow its indices */
    SC_VEC(sc_packed_set) sets;
    uint32_t plain_count;   /* of the set that is arriving */
    SC_VEC(float) mirrored; /* its matrices that wait for its end */
} sc_packer;

#define SC_PACKER(text) ((sc_packer){.context = (text)->context, .data = (text)})

void sc_packer_release(sc_packer *packer);

sc_sink sc_packer_sink(sc_packer *packer);

/* Appends to the data buffer, padded to a multiple of 4, and gives the offset. A failure is remembered. */
uint32_t sc_packer_put(sc_packer *packer, const void *data, size_t size);

SCRIM_NODISCARD scrim_status sc_packer_status(const sc_packer *packer, scrim_error *error);

/* Writes the commands and the rest of the data, and sets the counts and sizes in `statistics`. */
SCRIM_NODISCARD scrim_status sc_packer_finish(sc_packer *packer, const sc_scene *scene, sc_text *commands,
                                              scrim_extract_statistics *statistics,
                                              sc_diagnostics *diagnostics, scrim_error *error);

#endif
