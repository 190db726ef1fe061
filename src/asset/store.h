/* What the parts of the asset room share. All that is learnt about files is kept, under one lock. */
#ifndef SC_STORE_H
#define SC_STORE_H

#include "asset/address.h"
#include "asset/roots.h"
#include "asset/zip.h"
#include "base/lock.h"

typedef struct sc_package {
    sc_zip zip;
    sc_token root; /* the name of its root layer; 0 if it has none, and until one is elected */
    SC_VEC(sc_candidate) candidates;
} sc_package;

typedef struct sc_scheme {
    uint64_t name; /* sc_fold_hash() */
    sc_token folder;
} sc_scheme;

struct sc_assets {
    scrim_context *context;
    atomic_uint references;

    /* Fixed at creation. */
    sc_token root;
    sc_token working_folder; /* 0 in memory */
    bool short_names;        /* identifiers leave the working folder out */
    bool name_fallback;
    bool confined;
    sc_token fence;                /* root_folder as an absolute path, with its links followed */
    SC_VEC(sc_token) search_paths; /* the root's folder, as in OpenUSD, and then the caller's */
    SC_VEC(sc_scheme) schemes;
    SC_VEC(sc_root) roots;
    SC_VEC(scrim_bytes) contents; /* of a tree in memory, in the order of `files`; empty on disk */

    sc_lock lock;
    sc_arena arena;
    sc_catalog files; /* the tree in memory, or the files on disk near the root once `surveyed` */
    bool surveyed;
    sc_map packages; /* identifier to sc_package */
    sc_map folders;  /* absolute path to its listing */
    sc_map answers;  /* (anchor, authored path) to how it resolved */
};

static inline bool sc_assets_on_disk(const sc_assets *assets)
{
#if defined(__wasm__)
    (void)assets;
    return false; /* which lets the linker drop the code for it */
#else
    return !assets->contents.count;
#endif
}

/* The identifier of `path` as seen from `folder`, outside any package. It need not exist. */
sc_token sc_assets_name(const sc_assets *assets, sc_str folder, sc_str path);

/* Whether root_folder lets a file or folder outside any package be read. */
bool sc_assets_permit(const sc_assets *assets, sc_token identifier);

/* Whether it lies in a folder whose links have been followed. Any lies in the folder 0. */
bool sc_assets_is_within(const sc_assets *assets, sc_token folder, sc_token identifier);

/* The rest need the lock. */

/* Opens and indexes a package, once. */
SCRIM_NODISCARD scrim_status sc_assets_package(sc_assets *assets, sc_token identifier, sc_package **package,
                                               scrim_error *error);

/* The identifier that differs from this one only in case and normal form, or 0. */
sc_token sc_disk_find_loosely(sc_assets *assets, sc_token identifier);

/* The names in the folder that would hold `identifier`; NULL on failure. */
const sc_catalog *sc_disk_list_beside(sc_assets *assets, sc_token identifier);

/* Fills `files` with those under the search paths, as far as a bounded walk reaches. */
void sc_disk_survey(sc_assets *assets);

void sc_disk_release(sc_assets *assets);

#endif
