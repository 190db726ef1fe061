/* UsdCollectionAPI: which prims a collection holds. A collection is named by its path,
 * </Prim.collection:name>. */
#ifndef SC_COLLECTION_H
#define SC_COLLECTION_H

#include "schema/read.h"

/* The collections that have been read. Start it zeroed. */
typedef struct sc_collections {
    sc_map rules; /* by (collection, member); (collection, 0) says whether it exists */
} sc_collections;

/* Reads the collection unless that is done. False if the path names none. */
bool sc_collection_load(sc_collections *collections, const sc_reader *reader, sc_path collection);

bool sc_collection_includes(const scrim_context *context, const sc_collections *collections,
                            sc_path collection, sc_path prim);

void sc_collections_release(scrim_context *context, sc_collections *collections);

#endif
