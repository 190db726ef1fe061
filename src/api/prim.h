/* From a public handle to the prim behind it. */
#ifndef SC_API_PRIM_H
#define SC_API_PRIM_H

#include "scrim/prim.h"
#include "stage/resolve.h"

static inline sc_prim_at sc_prim_of(scrim_prim prim)
{
    return prim.stage ? sc_stage_find(prim.stage, prim.id) : (sc_prim_at){0};
}

#endif
