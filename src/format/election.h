/* The search for the root of a zip that does not say which it is. */
#ifndef SC_ELECTION_H
#define SC_ELECTION_H

#include "format/format.h"

/* The identifier of the likeliest root. Sets `*rival` if another layer could be the root as well. */
sc_token sc_elect_root(scrim_context *context, sc_assets *assets, sc_token package, sc_token *rival);

/* As sc_layer_open(), moving `*location` to the file that was opened in the end. At a zip whose root must be
 * elected it stops, and succeeds with no layer. */
SCRIM_NODISCARD scrim_status sc_layer_open_decided(scrim_context *context, sc_assets *assets,
                                                   sc_token *location, sc_layer **layer, scrim_error *error);

#endif
