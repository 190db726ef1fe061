/* What has been looked for, so that a host which fetches files on demand can learn what to fetch. */
#ifndef SC_ASKED_H
#define SC_ASKED_H

#include "asset/assets.h"

/* `found` is what sc_assets_resolve() gave for `authored` at `anchor`. It must not use `assets`. */
typedef void sc_asked_visitor(void *user, sc_token anchor, sc_token authored, sc_token found);

/* Visits each path that has been resolved so far, in no fixed order. */
void sc_assets_list_asked(sc_assets *assets, sc_asked_visitor *visit, void *user);

#endif
