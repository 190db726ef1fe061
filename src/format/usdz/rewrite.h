/* A copy of a layer with other asset paths. */
#ifndef SC_REWRITE_H
#define SC_REWRITE_H

#include "layer/layer.h"

typedef struct sc_asset_use {
    sc_str path; /* never empty */
    const sc_spec *spec;
    sc_token field;
    bool is_deleted;          /* an arc that a list op takes away */
    bool is_arc;              /* a sublayer, reference or payload */
    bool is_label;            /* the identifier in assetInfo, which names a file but does not need it */
    const sc_value *clip_set; /* the dictionary that `path` is the template of, or NULL */
} sc_asset_use;

/* Gives the path to use instead, or 0 to keep it. */
typedef sc_token (*sc_asset_mapper)(void *user, const sc_asset_use *use);

/* The copy borrows from `layer`, which must outlive it. On failure `*copy` is NULL. */
SCRIM_NODISCARD scrim_status sc_layer_rewrite(const sc_layer *layer, sc_asset_mapper map, void *user,
                                              sc_layer **copy, scrim_error *error);

#endif
