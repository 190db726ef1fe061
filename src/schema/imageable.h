/* UsdGeomImageable: what one prim says about being drawn. Prims of other types say nothing. */
#ifndef SC_IMAGEABLE_H
#define SC_IMAGEABLE_H

#include "schema/read.h"
#include "scrim/extract.h"

typedef struct sc_imageable {
    bool invisible;  /* and so are all its descendants */
    uint8_t purpose; /* a scrim_purpose, or 0 to take the parent's */
} sc_imageable;

sc_imageable sc_imageable_read(const sc_reader *reader, const sc_prim *prim);

#endif
