/* Writes the strict zip files that USDZ asks for: stored, 32-bit, each member's data aligned to 64 bytes. */
#ifndef SC_ZIP_WRITER_H
#define SC_ZIP_WRITER_H

#include "base/text.h"

typedef struct sc_zip_writer {
    sc_text out, directory;
    uint32_t count;
} sc_zip_writer;

void sc_zip_writer_init(sc_zip_writer *zip, scrim_context *context, scrim_writer writer);
void sc_zip_writer_release(sc_zip_writer *zip);

SCRIM_NODISCARD scrim_status sc_zip_writer_add(sc_zip_writer *zip, sc_str name, scrim_bytes data,
                                               scrim_error *error);
SCRIM_NODISCARD scrim_status sc_zip_writer_finish(sc_zip_writer *zip, scrim_error *error);

#endif
