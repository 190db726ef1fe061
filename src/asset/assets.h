/* Addresses to bytes: files, trees in memory, package members and URL schemes.
 *
 * An identifier is a token that names one existing file in a normal form, so equal files have equal
 * identifiers: "dir/a.usda", or "a.usdz[b.usdz[c.png]]" inside packages. On disk it is absolute, unless the
 * root was named relative to the working directory and the file lies under that too. Every function here may
 * be called from many threads at once. */
#ifndef SC_ASSETS_H
#define SC_ASSETS_H

#include "base/diagnostics.h"
#include "scrim/assets.h"

typedef struct sc_assets sc_assets;

/* The bytes of one file. It is counted, and may outlive the sc_assets that opened it. */
typedef struct sc_blob sc_blob;

/* `root` is the file that the user asked for; the name fallback looks around it, and never picks it. Gives
 * its identifier, or fails if there is no such file or `options`, which may be NULL, is wrong. With a NULL
 * `identifier`, the file need not exist. */
SCRIM_NODISCARD scrim_status sc_assets_create(scrim_context *context, const scrim_asset_options *options,
                                              const char *root, sc_assets **assets, sc_token *identifier,
                                              scrim_error *error);
sc_assets *sc_assets_retain(sc_assets *assets);
void sc_assets_release(sc_assets *assets); /* accepts NULL */

/* The identifier of another file that the user named, such as a session layer. */
SCRIM_NODISCARD scrim_status sc_assets_identify(sc_assets *assets, const char *file, sc_token *identifier,
                                                scrim_error *error);

/* The identifier of the file that `authored` means in a layer whose location is `anchor`, or 0 if there is
 * none. A file found only by repairing the path is reported to `diagnostics`, which may be NULL; a missing
 * one is the caller's to report. */
sc_token sc_assets_resolve(sc_assets *assets, sc_token anchor, sc_str authored, sc_diagnostics *diagnostics);

/* Why that found nothing: a diagnostic's code, and the words that follow "@path@ ". */
typedef struct sc_absence {
    const char *code, *words;
    bool refused;
} sc_absence;

sc_absence sc_assets_absence(sc_assets *assets, sc_token anchor, sc_str authored);

/* The normal form of `authored` at `anchor`, whether or not the file exists: what OpenUSD compares when it
 * list-edits references. It touches no file. */
sc_token sc_assets_anchor(sc_assets *assets, sc_token anchor, sc_str authored);

/* Calls `visit` with the name of each entry in the folder where `authored` would be, while it returns true.
 * It must not use `assets`. */
void sc_assets_list_beside(sc_assets *assets, sc_token anchor, sc_str authored,
                           bool (*visit)(void *user, sc_token name), void *user);

/* An identifier that does not depend on the working directory. In a tree in memory it is unchanged. */
sc_token sc_assets_absolute(const sc_assets *assets, sc_token identifier);

/* Whether an identifier names the file with that absolute identifier, or a member of it. */
bool sc_assets_lies_in(const sc_assets *assets, sc_token identifier, sc_token file);

/* Says that such a file has changed, come or gone. Paths are then resolved afresh. */
void sc_assets_forget(sc_assets *assets, sc_token file);

/* A path that means, in the file with the absolute identifier `home`, what `path` means at `anchor`. It is
 * relative if the two share a folder other than `/`. With no `home` it is absolute. */
sc_token sc_assets_restate(sc_assets *assets, sc_token anchor, sc_str path, sc_token home,
                           sc_diagnostics *diagnostics);

SCRIM_NODISCARD scrim_status sc_assets_open(sc_assets *assets, sc_token identifier, sc_blob **blob,
                                            scrim_error *error);

/* As sc_assets_open(), but a package stands for its root layer, through any nesting. `location` is the
 * identifier of the file that was opened in the end. If that is a zip whose root must be elected, `*blob` is
 * NULL. */
SCRIM_NODISCARD scrim_status sc_assets_open_layer(sc_assets *assets, sc_token identifier, sc_blob **blob,
                                                  sc_token *location, scrim_error *error);

enum { SC_MAX_ROOT_CANDIDATES = 64 };

/* A zip made by an ordinary tool does not say which layer is its root. This is one that may be. */
typedef struct sc_candidate {
    sc_token identifier;
    bool leads;    /* it is stored first, so OpenUSD would open it */
    bool namesake; /* it is named after the package or its own folder */
} sc_candidate;

/* For a package that sc_assets_open_layer() has stopped at. The candidates last as long as `assets`. */
const sc_candidate *sc_assets_root_candidates(sc_assets *assets, sc_token package, size_t *count);
void sc_assets_set_root(sc_assets *assets, sc_token member);

scrim_bytes sc_blob_bytes(const sc_blob *blob);
void sc_blob_release(sc_blob *blob); /* accepts NULL */

/* Lets the pages of `part` leave memory, if it lies in a mapped file. They stay readable. */
void sc_blob_evict(const sc_blob *blob, scrim_bytes part);

#endif
