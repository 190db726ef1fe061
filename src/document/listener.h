/* Following a document's live stage from inside the library. The stage keeps its address until the document
 * closes. Listeners are called in the order that they were added, and before public subscribers. */
#ifndef SC_DOCUMENT_LISTENER_H
#define SC_DOCUMENT_LISTENER_H

#include "scrim/document.h"
#include "stage/stage.h"

typedef struct scrim_document sc_document;
struct sc_notice;

typedef struct sc_listener {
    /* Called once for each finished batch, undo, redo or reload, of this document or of one whose file it
     * composes. A NULL notice means that the whole stage was replaced, units and all. A batch that was rolled
     * back can also give a notice, since the prims that it touched were composed again. */
    void (*changed)(void *user, const struct sc_notice *notice);
    /* The last call. The stage is still there, and the listener is removed afterwards. */
    void (*closed)(void *user);
    void *user;
} sc_listener;

/* False on failure. */
bool sc_document_listen(sc_document *document, sc_listener listener);

/* Removes the listeners with that `user`. It may be called from within one. */
void sc_document_unlisten(sc_document *document, const void *user);

#endif
