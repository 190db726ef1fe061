/* UsdCollectionAPI: which prims a collection holds. A collection is named by its path,
 * </Prim.collection:name>. */
#ifndef SC_COLLECTION_H
#define SC_COLLECTION_H

#include "schema/membership.h"

/* A link in a list of numbers. Links are named by their index plus one, so that 0 ends a list. */
typedef struct sc_link {
    uint32_t number, next;
} sc_link;

/* The collections that have been read. Start with SC_COLLECTIONS(). */
typedef struct sc_collections {
    sc_map rules; /* by (collection, member); (collection, 0) says whether it exists */
    sc_map lists; /* by (collection, 0), paths that its members lie under; by (group, path), see below */
    SC_VEC(sc_link) links;
    sc_map expressions; /* by collection, for those that have one in place of rules */
    sc_arena terms;
} sc_collections;

#define SC_COLLECTIONS(context) ((sc_collections){.terms = SC_ARENA(context)})

/* Reads the collection unless that is done. False if the path names none. */
bool sc_collection_load(sc_collections *collections, const sc_reader *reader, sc_path collection);

bool sc_collection_includes(const sc_reader *reader, const sc_collections *collections, sc_path collection,
                            sc_path prim);

/* An index, for finding which of a group of collections may hold a prim without asking each. Filing puts
 * `number` first in the list of each path that the collection includes by name. A group is named by a prim.
 */
void sc_collection_file(scrim_context *context, sc_collections *collections, sc_path group,
                        sc_path collection, uint32_t number);
const sc_link *sc_collections_filed(const sc_collections *collections, sc_path group, sc_path path);

static inline const sc_link *sc_collections_link(const sc_collections *collections, uint32_t link)
{
    assert(link <= collections->links.count && (!link || collections->links.data));
    return link ? &collections->links.data[link - 1] : NULL;
}

void sc_collections_release(scrim_context *context, sc_collections *collections);

#endif
