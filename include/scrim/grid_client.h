/**
 * A client of one region's HTTP capabilities. Link `scrim::grid_client`, which needs libcurl. Logging in,
 * which yields the seed URL, and the UDP circuit are the host's job.
 *
 * Calls block, and scrim_context_cancel() ends them within about a second. One thread may poll while another
 * fetches. No capability URL, nor any part of one, appears in an error, a warning or a cached file.
 */
#ifndef SCRIM_GRID_CLIENT_H
#define SCRIM_GRID_CLIENT_H

#include "scrim/grid.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct scrim_grid_client scrim_grid_client;

typedef struct scrim_grid_client_options {
    uint32_t struct_size;
    uint32_t attempts;   /**< Before a failing server is given up. The default is 6, and 11 for a poll. */
    uint32_t timeout_ms; /**< The longest silence; thrice that for a poll. The default is 30,000. */
    size_t cache_bytes;  /**< Assets kept in memory. The default is 64 MiB. */
    const char *cache_folder;        /**< Whole assets are also kept here. It is made if its parent exists. */
    const char *const *capabilities; /**< To ask for, besides ViewerAsset and EventQueueGet. */
    size_t capability_count;
    /** Stands in for the sleep between attempts. Returning false cancels the call. */
    bool (*wait)(void *user, uint32_t milliseconds);
    /** Hears of failures that do not fail the call, on the calling thread. */
    void (*report)(void *user, const scrim_diagnostic *diagnostic);
    void *user;
} scrim_grid_client_options;

#define SCRIM_GRID_CLIENT_OPTIONS(...) SCRIM_SIZED_(scrim_grid_client_options, __VA_ARGS__)

/** Asks the seed capability for the others. On failure `*client` is NULL. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_grid_client_open(scrim_context *context, const char *seed_url,
                                                              const scrim_grid_client_options *options,
                                                              scrim_grid_client **client, scrim_error *error);

/** Accepts NULL. */
SCRIM_API void scrim_grid_client_release(scrim_grid_client *client);

/** The URL of a granted capability, which is a secret, or NULL. */
SCRIM_API const char *scrim_grid_client_capability(const scrim_grid_client *client, const char *name);

/**
 * Fetches `size` bytes of an asset from `offset`, or with a `size` of 0 all the rest. Fewer bytes mean that
 * the asset ends there. Only what the cache lacks is asked for. `*bytes` lasts until the next fetch or fill.
 *
 * SCRIM_ERROR_NOT_FOUND is a missing asset, SCRIM_ERROR_FORMAT a reply that is no asset of that kind,
 * whatever its content type says, and SCRIM_ERROR_IO a server that refuses or keeps failing.
 */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_grid_client_fetch(scrim_grid_client *client,
                                                               scrim_grid_asset_kind kind, scrim_uuid id,
                                                               size_t offset, size_t size, scrim_bytes *bytes,
                                                               scrim_error *error);

/**
 * Fetches the materials that an object's faces wait for, into its library. One that cannot be had costs a
 * warning, and its faces go on waiting.
 */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_grid_client_fill(scrim_grid_client *client,
                                                              scrim_grid_object *object, scrim_error *error);

/**
 * One long poll of the event queue; call it again at once. `*events` is an array of maps with `message` and
 * `body`, which is empty if nothing happened and lasts until the next poll. `done` tells the server that this
 * is the last, and is tried once. SCRIM_ERROR_NOT_FOUND means that the queue has ended.
 */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_grid_client_poll(scrim_grid_client *client, bool done,
                                                              const scrim_llsd **events, scrim_error *error);

#ifdef __cplusplus
}
#endif

#endif
