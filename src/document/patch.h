/* Patches: the present state of the specs, fields and samples that a list of changes touches, as text.
 *
 * Taken after a batch, a patch makes it again; taken before, it is its inverse. The journal keeps both, and
 * sync sends one for an undo. It lists what it covers, then gives a layer that holds just that. What is
 * listed and not in the layer is removed.
 *
 *     restore 1
 *     spec 3 /World/Rover                a whole subtree, and its place among its siblings
 *     field default /World/Box.size
 *     sample 2.5 /World/Box.size
 *     layer                              all of it
 *     #usda 1.0
 *     ...
 */
#ifndef SC_PATCH_H
#define SC_PATCH_H

#include "layer/change.h"

#define SC_PATCH_HEADER "restore 1\n"

/* Appends the patch. All the changes are to `layer`, and may be applied or rolled back. */
SCRIM_NODISCARD scrim_status sc_patch_write(const sc_changes *changes, const sc_layer *layer, sc_text *out,
                                            scrim_error *error);

/* The text is not trusted. After a failure, roll the changes back. */
SCRIM_NODISCARD scrim_status sc_patch_apply(sc_changes *changes, sc_layer *layer, sc_str text,
                                            scrim_error *error);

#endif
