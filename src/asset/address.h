/* The text of asset paths and identifiers. Nothing here touches a file. */
#ifndef SC_ADDRESS_H
#define SC_ADDRESS_H

#include "base/text.h"
#include "base/token.h"

/* All before the last slash, and all after it. The folder of "/a" is "/". */
sc_str sc_address_folder(sc_str path);
sc_str sc_address_name(sc_str path);

/* A name without its last dot and what follows. */
sc_str sc_address_stem(sc_str name);

/* Whether it ends in .usd, .usda, .usdc or .usdz, in any case. */
bool sc_address_is_layer(sc_str path);

/* Whether its extension, in any case, is among those listed as in ".a .b ". */
bool sc_address_has_extension(sc_str path, const char *extensions);

/* Whether it starts with a slash or a drive letter. */
bool sc_address_is_absolute(sc_str path);

/* Whether a normal path starts with `..`. */
bool sc_address_climbs(sc_str path);

/* Whether a normal path is `folder` or lies under it. */
bool sc_address_is_under(sc_str path, sc_str folder);

/* The scheme of "name://rest" or "file:rest"; empty if it has none. */
sc_str sc_address_scheme(sc_str path);

/* Without the ":SDF_FORMAT_ARGS:" part, which names no other file. */
sc_str sc_address_strip_arguments(sc_str path);

/* Moves from the normal path in `out` along `path`, and leaves it normal: no `.`, no repeated or final slash,
 * and `..` only at the start of a relative path. An absolute `path` starts afresh. */
void sc_address_walk(sc_text *out, sc_str path);

/* `path` as seen from `folder`, in normal form. */
sc_token sc_address_join(scrim_context *context, sc_str folder, sc_str path);

/* With slashes for backslashes. */
sc_token sc_address_forward(scrim_context *context, sc_str path);

/* The path that a file: URI names. */
sc_token sc_address_from_uri(scrim_context *context, sc_str uri);

/* A file, or a member of a package that may itself be a member. */
typedef struct sc_address_parts {
    sc_token package; /* an identifier; 0 outside any package */
    sc_token path;
} sc_address_parts;

/* "a[b[c]]" is the member "c" of "a[b]". A backslash goes before each bracket in a member's own name. */
sc_address_parts sc_address_split(scrim_context *context, sc_token identifier);
sc_token sc_address_member(scrim_context *context, sc_token package, sc_str member);

/* Cuts "a[b[c]]" to "a" and returns "b[c]". Empty if it names no member. */
sc_str sc_address_take_inner(sc_str *path);

/* A member's name without the backslashes before its brackets. */
sc_token sc_address_unescape(scrim_context *context, sc_str member);

#endif
