/* A feed turns what a world's sink hears into patches for one reader. It notes only which entities changed,
 * and reads them when a patch is asked for, so changes merge for as long as the reader is busy. */
#ifndef SC_FEED_H
#define SC_FEED_H

#include "base/map.h"
#include "base/text.h"
#include "base/vec.h"
#include "scrim/world.h"

/* Start with SC_FEED(). */
typedef struct sc_feed {
    scrim_context *context;
    const scrim_world *world;
    uint64_t preview;  /* the projection's id, or 0 for whichever is the mount */
    uint32_t sequence; /* of the next patch */
    bool current;      /* otherwise a snapshot is due, and nothing need be noted */
    bool continues;    /* the last patch said that more follow */

    SC_VEC(uint64_t) queue; /* ids of entities, parents before their children */
    size_t queue_head;
    sc_map queued;                /* by id: the scrim_component bits to send */
    SC_VEC(const char *) removed; /* paths, which last as long as the context */
    SC_VEC(uint64_t) released;
    sc_map sent; /* the ids of the meshes, materials and images that the reader holds */
} sc_feed;

#define SC_FEED(owner, of, id) ((sc_feed){.context = (owner), .world = (of), .preview = (id)})

/* Frees what it holds. If it is used again, it starts with a snapshot. */
void sc_feed_reset(sc_feed *feed);

/* Call these from the sink's functions. Other projections' entities are ignored. */
void sc_feed_spawn(sc_feed *feed, const scrim_entity *entity);
void sc_feed_change(sc_feed *feed, const scrim_entity *entity, uint32_t components);
void sc_feed_despawn(sc_feed *feed, const scrim_entity *entity);
void sc_feed_release(sc_feed *feed, uint64_t id);

bool sc_feed_has_news(const sc_feed *feed);

/* Appends the next patch, which takes no further entity once it has `most_bytes`. Call it between updates of
 * the world. If it fails, drop the text: the patch after it is a snapshot. */
SCRIM_NODISCARD scrim_status sc_feed_write(sc_feed *feed, size_t most_bytes, sc_text *out);

#endif
