/* UsdGeomImageable: what one prim says about being drawn. Prims of other types say nothing. */
#ifndef SC_IMAGEABLE_H
#define SC_IMAGEABLE_H

#include "schema/read.h"
#include "scrim/extract.h"

enum { SC_PURPOSE_OTHER = 128 }; /* one that USD does not define, which never draws */

typedef struct sc_imageable {
    bool invisible;  /* and so are all its descendants */
    uint8_t purpose; /* a scrim_purpose, SC_PURPOSE_OTHER, or 0 to take the parent's */
} sc_imageable;

sc_imageable sc_imageable_read(const sc_reader *reader, sc_prim_at at);

#endif
