/* Which entities draw from prims other than their own and their ancestors: bound materials and the networks
 * behind them, collections, prototypes and skeletons.
 *
 * A watch stands for one target and all that it leads to, so a material's network is traced once however many
 * meshes use it. It lasts while it has users. */
#ifndef SC_WATCHES_H
#define SC_WATCHES_H

#include "schema/read.h"

typedef struct sc_watch sc_watch;

/* A member of a doubly linked list that knows nothing of its head. */
typedef struct sc_tie {
    struct sc_tie *next, **back;
    sc_watch *watch;
    uint32_t user;
} sc_tie;

/* One user's ties to its watches. Start it zeroed. */
typedef struct sc_ties {
    sc_tie *items;
    uint32_t count;
} sc_ties;

typedef struct sc_watch_slot sc_watch_slot;

/* Start it zeroed, but for `context`. */
typedef struct sc_watches {
    scrim_context *context;
    SC_VEC(sc_watch_slot *) slots; /* by path */
} sc_watches;

/* Ties `user` to what the prim's drawing reads elsewhere, in place of its earlier ties. */
void sc_watches_tie(sc_watches *watches, const sc_reader *reader, sc_prim_at at, uint32_t user,
                    sc_ties *ties);
void sc_watches_untie(sc_watches *watches, sc_ties *ties);

/* Calls `hit` for each user that a change may reach: a change of one property, or of the prim and all below
 * it if that is 0. `hit` may be NULL, and must not tie or untie. A watch that has fired stays quiet until a
 * user ties to it again.
 */
void sc_watches_fire(sc_watches *watches, sc_path prim, sc_token property,
                     void (*hit)(void *data, uint32_t user), void *data);

/* Whether a property's value reaches the prims below its own. */
bool sc_is_inherited(const scrim_context *context, sc_token property);

/* Every user must have been untied. */
void sc_watches_release(sc_watches *watches);

#endif
