/* Reading ahead the layers that new arcs will need, so that the update which adds them reads no file.
 *
 * It goes in rounds, since only a layer that has been read tells which others it needs:
 *
 *     sc_preload_add(&preload, author, asset);
 *     while (sc_preload_next(&preload))
 *         SC_TRY(sc_preload_read(&preload, error));
 *
 * It follows sublayers, references and payloads, and the variants that a prim itself selects. Whatever else
 * composition turns out to need is read by the update. */
#ifndef SC_PRELOAD_H
#define SC_PRELOAD_H

#include "stage/stage.h"

/* Start with sc_preload_begin(). */
typedef struct sc_preload {
    sc_stage *stage;
    sc_layer_set layers; /* its `queue` is what the next round reads */
    size_t adopted;
} sc_preload;

sc_preload sc_preload_begin(sc_stage *stage);

/* Asks for an asset path as `author` would hold it. What is missing or unreadable is left for composition to
 * report. */
void sc_preload_add(sc_preload *preload, const sc_layer *author, sc_token asset);

/* Gives the stage what has been read. Returns how many layers are still wanted. */
size_t sc_preload_next(sc_preload *preload);

/* Reads the wanted layers on all cores. Unlike the others it does not touch the stage, so any thread may call
 * it while the stage is in use. */
SCRIM_NODISCARD scrim_status sc_preload_read(sc_preload *preload, scrim_error *error);

/* May be called after the stage is released. */
void sc_preload_release(sc_preload *preload);

#endif
