/* What a scrim_extraction holds. */
#ifndef SC_API_EXTRACTION_H
#define SC_API_EXTRACTION_H

#include "base/arena.h"
#include "base/text.h"
#include "base/vec.h"
#include "scrim/extract.h"

struct scrim_extraction {
    scrim_context *context;
    sc_text commands, data, description;
    scrim_extract_statistics statistics;
    sc_arena arena; /* for the diagnostics' strings */
    SC_VEC(scrim_diagnostic) diagnostics;
    SC_VEC(sc_token) missing_assets;
};

#endif
