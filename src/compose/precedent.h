/* Most prims that have arcs are placements: they refer to an asset, select its variants, and nothing above
 * them has any arc. Those that do so alike have one graph but for their own path, so it is composed once and
 * copied. */
#ifndef SC_PRECEDENT_H
#define SC_PRECEDENT_H

#include "compose/index.h"

/* One prim on its way to being composed. */
typedef struct sc_case {
    bool is_placement;
    sc_digest key;
    const sc_opinion *own; /* in scratch memory */
    uint32_t own_count;
    uint64_t work, reports; /* the composer's counts beforehand */
} sc_case;

sc_case sc_case_open(sc_composer *composer, const sc_index *parent, sc_path path);

/* False, having changed nothing, if the prim must be composed. */
bool sc_case_follow(sc_composer *composer, const sc_case *c, sc_index *index, sc_payload_state *payload);

/* Offers a prim that was composed as the precedent for its like. */
void sc_case_close(sc_composer *composer, const sc_case *c, const sc_index *index, sc_payload_state payload);

#endif
