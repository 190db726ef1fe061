/* Telling whether a file that a layer names, other than a layer, is what it should be. */
#ifndef SC_INSPECT_H
#define SC_INSPECT_H

#include "asset/assets.h"

bool sc_is_named_as_image(sc_str path);

/* Fails, giving the cause alone, for a damaged image, an image that is none, or a Git LFS pointer. */
SCRIM_NODISCARD scrim_status sc_inspect_file(const scrim_context *context, sc_assets *assets,
                                             sc_token identifier, sc_str path, scrim_error *cause);

#endif
