/* Bytes to layers and back. */
#ifndef SC_FORMAT_H
#define SC_FORMAT_H

#include "asset/assets.h"
#include "layer/layer.h"

/* Reads a layer in whichever format its content shows. On failure `*layer` is NULL, and the message names the
 * file and the place. Many threads may each open a layer at once. */
SCRIM_NODISCARD scrim_status sc_layer_open(scrim_context *context, sc_assets *assets, sc_token identifier,
                                           sc_layer **layer, scrim_error *error);

/* Makes the layer remember where its files are, so that packaging it reads no more than opening it could. */
static inline void sc_layer_keep_assets(sc_layer *layer, sc_assets *assets)
{
    layer->assets = sc_assets_retain(assets);
    layer->release_assets = sc_assets_release;
}

/* Warns if the layer is the root of its zip only by a guess. */
void sc_layer_warn_of_rival(const sc_layer *layer, sc_diagnostics *diagnostics);

/* Whether the bytes start as a text layer does, in UTF-8 or UTF-16. */
bool sc_usda_sniff(scrim_bytes bytes);

/* Whether the bytes are XML whose first element is <materialx>. */
bool sc_mtlx_sniff(scrim_context *context, scrim_bytes bytes);

/* Each reader fills an empty layer, and names `layer->location` in errors. After a failure the layer is fit
 * only to be released. */

/* The layer keeps nothing of `text`. */
SCRIM_NODISCARD scrim_status sc_usda_read(sc_layer *layer, sc_str text, scrim_error *error);

/* Likewise. `assets` finds the documents that this one includes, and may be NULL. */
SCRIM_NODISCARD scrim_status sc_mtlx_read(sc_layer *layer, sc_assets *assets, scrim_bytes bytes,
                                          scrim_error *error);

/* The layer borrows `bytes`. */
SCRIM_NODISCARD scrim_status sc_usdc_read(sc_layer *layer, scrim_bytes bytes, scrim_error *error);

SCRIM_NODISCARD scrim_status sc_usda_write(const sc_layer *layer, scrim_writer writer, scrim_error *error);

/* In the lowest version from 0.8.0 that holds the layer. Built only with SCRIM_USDC_WRITER. */
SCRIM_NODISCARD scrim_status sc_usdc_write(const sc_layer *layer, scrim_writer writer, scrim_error *error);

/* Where a package's files come from. */
typedef struct sc_package_sources {
    sc_assets *assets;
    sc_diagnostics *diagnostics; /* hears what is missing; may be NULL */
    /* The value of an asset path in backticks that `layer` holds, or 0 if it has none. */
    sc_token (*evaluate)(const sc_layer *root, const sc_layer *layer, sc_str expression);
} sc_package_sources;

/* Packages the layer with every file that it needs. */
SCRIM_NODISCARD scrim_status sc_usdz_write(const sc_layer *layer, sc_package_sources sources,
                                           scrim_writer writer, scrim_error *error);

/* Appends a loaded value as text would state it. */
void sc_usda_write_value(sc_text *out, const sc_value *value);

#endif
