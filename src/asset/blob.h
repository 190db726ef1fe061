/* Making blobs. Each function gives one reference, or NULL on failure. */
#ifndef SC_BLOB_H
#define SC_BLOB_H

#include "asset/assets.h"
#include "base/os.h"

/* Takes over `file`, even on failure. One that is not mapped is a block from sc_alloc(). */
sc_blob *sc_blob_own(scrim_context *context, sc_os_file file);

/* Bytes that lie in `owner`, which is kept alive, or in the caller's memory if that is NULL. */
sc_blob *sc_blob_borrow(scrim_context *context, sc_blob *owner, scrim_bytes bytes);

#endif
