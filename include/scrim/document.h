/**
 * Documents: USD files that are edited while their stages stay live. docs/documents.md is the manual.
 *
 * A registry and all its documents belong to one thread at a time. A call that fails changes nothing.
 * Callbacks may read documents; a change asked for from within one is refused.
 */
#ifndef SCRIM_DOCUMENT_H
#define SCRIM_DOCUMENT_H

#include "scrim/op.h"
#include "scrim/stage.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct scrim_registry scrim_registry;
typedef struct scrim_document scrim_document;
typedef struct scrim_journal scrim_journal; /**< See scrim/journal.h. */

/* ---- The registry ---- */

typedef struct scrim_registry_options {
    uint32_t struct_size;
    const scrim_asset_options *assets; /**< For every document. Copied, but for the bytes of files. */
    const char *library;               /**< The folder that holds the `assets/` of `lunco://`. */
    const char *library_cache;         /**< The last folder that `lunco://` tries. */
    scrim_journal *journal; /**< Keeps unsaved edits through a crash. It must outlive the registry. */
    uint32_t undo_steps;    /**< Batches that each document can undo. The default is 1000. */
    bool no_runtime_write;  /**< Never write the runtime layer to its Twin's `.lunco/runtime/`. */
    bool restore_runtime;   /**< Read it from there on opening. */
    /** How every document composes, less `assets`. It is not copied, so it must outlive the registry. */
    const scrim_stage_options *stage;
} scrim_registry_options;

#define SCRIM_REGISTRY_OPTIONS(...) SCRIM_SIZED_(scrim_registry_options, __VA_ARGS__)

SCRIM_API SCRIM_NODISCARD scrim_status scrim_registry_create(scrim_context *context,
                                                             const scrim_registry_options *options,
                                                             scrim_registry **registry, scrim_error *error);

/** Closes every document. Unsaved edits stay in the journal. Accepts NULL. */
SCRIM_API void scrim_registry_release(scrim_registry *registry);

/** The open documents, oldest first; NULL past the last. */
SCRIM_API scrim_document *scrim_registry_document(const scrim_registry *registry, size_t index);

/** NULL if no open document has that id. Ids start at 1, and are never used again. */
SCRIM_API scrim_document *scrim_registry_find(const scrim_registry *registry, uint64_t id);

/** Asks for a file to be opened by a later scrim_registry_poll(). If its Twin closes first, it is not. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_registry_request(scrim_registry *registry, const char *address,
                                                              scrim_error *error);

/**
 * Opens the files requested, and looks at each document's file: one that another program changed is reloaded,
 * or marked `changed_on_disk` if the document is dirty. It does all it can, and returns the first failure.
 */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_registry_poll(scrim_registry *registry, scrim_error *error);

/** A project folder, whose files are named `twin://name/path`. It lasts until it is closed. Later versions
 * append fields. */
typedef struct scrim_twin {
    const char *name;
    const char *folder;
    const char *default_scene; /**< An address, or NULL. */
} scrim_twin;

/** Reads the folder's `twin.toml`; with none, the Twin is named after the folder. `twin` may be NULL. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_twin_open(scrim_registry *registry, const char *folder,
                                                       const scrim_twin **twin, scrim_error *error);

/** Drops the Twin's requests and closes its clean documents. Dirty ones pass to the application. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_twin_close(scrim_registry *registry, const char *name,
                                                        scrim_error *error);

/** The open Twins; NULL past the last. */
SCRIM_API const scrim_twin *scrim_registry_twin(const scrim_registry *registry, size_t index);

/* ---- Opening and saving ---- */

typedef enum scrim_document_flag {
    SCRIM_DOCUMENT_READ_ONLY = 1, /**< Opening: refuse every change. */
    SCRIM_DOCUMENT_OVERWRITE = 2, /**< Saving: replace a file that holds another program's work. */
    SCRIM_DOCUMENT_DISCARD = 4    /**< Closing and reloading: give up unsaved edits. */
} scrim_document_flag;

/**
 * Opens a file, or a `lunco://` or `twin://` address. A file that is open already gives the same document.
 * Edits that the journal holds for it are restored. Text that does not parse opens too: see `source_error`.
 */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_document_open(scrim_registry *registry, const char *address,
                                                           unsigned flags, scrim_document **document,
                                                           scrim_error *error);

/** A new document with no file, from a copy of a text or crate layer. No bytes give an empty one in metres.
 */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_document_create(scrim_registry *registry, const char *name,
                                                             scrim_bytes bytes, scrim_document **document,
                                                             scrim_error *error);

/** SCRIM_ERROR_CONFLICT if edits would be lost that no journal holds, unless they are to be discarded. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_document_close(scrim_document *document, unsigned flags,
                                                            scrim_error *error);

/**
 * Writes the base layer, whole or not at all, to `address`, which becomes the document's file, or to its own
 * file if that is NULL. SCRIM_ERROR_CONFLICT if that would overwrite what the document has not read.
 * In another folder, relative asset paths are restated so that they reach the same files.
 */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_document_save(scrim_document *document, const char *address,
                                                           unsigned flags, scrim_error *error);

/** Reads the base layer again, and forgets undo and redo. SCRIM_ERROR_CONFLICT if it has unsaved edits. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_document_reload(scrim_document *document, unsigned flags,
                                                             scrim_error *error);

/* ---- Reading ---- */

/** Later versions append fields. */
typedef struct scrim_document_info {
    uint64_t id;
    uint64_t generation;
    const char *name;         /**< For a title. */
    const char *file;         /**< Absolute; NULL if it has none. */
    const char *twin;         /**< The Twin that owns it; NULL for the application. */
    const char *source_error; /**< Why its text does not parse, or NULL. */
    const char *warning;      /**< What went wrong without failing a call, or NULL. */
    size_t undo_count, redo_count;
    const char *undo_label, *redo_label; /**< Of the next steps; NULL if there is none. */
    bool dirty;                          /**< It has edits that are not saved. */
    bool read_only;
    bool recovered; /**< It opened with edits from the journal. */
    bool changed_on_disk;
} scrim_document_info;

/** The result lasts until the next call that is given the document or its registry. */
SCRIM_API const scrim_document_info *scrim_document_describe(scrim_document *document);

SCRIM_API uint64_t scrim_document_generation(const scrim_document *document);

/** The live stage. It is the same one until the document closes, and is the document's to release. */
SCRIM_API const scrim_stage *scrim_document_stage(const scrim_document *document);

/** Writes a layer, or the composed stage, as USDA. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_document_text(const scrim_document *document,
                                                           scrim_edit_layer layer, scrim_writer writer,
                                                           scrim_error *error);

typedef enum scrim_edit_scope {
    SCRIM_SCOPE_MISSING,
    SCRIM_SCOPE_LOCAL,        /**< The layer's own prim, which it can move and remove. */
    SCRIM_SCOPE_OVERRIDE_ONLY /**< It comes from an arc, a variant or another layer. */
} scrim_edit_scope;

SCRIM_API SCRIM_NODISCARD scrim_status scrim_document_resolve(const scrim_document *document,
                                                              scrim_edit_layer layer, const char *path,
                                                              scrim_edit_scope *scope, scrim_error *error);

/** The names of the children that `layer` itself authors under a prim or "/"; NULL past the last. */
SCRIM_API const char *scrim_document_authored_child(const scrim_document *document, scrim_edit_layer layer,
                                                    const char *path, size_t index);

/* ---- Editing ---- */

/**
 * Once this returns, the stage is up to date and the journal holds the batch. SCRIM_ERROR_STALE for a wrong
 * `parent_generation`. The message of any other refusal names the op and the cause.
 */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_document_apply(scrim_document *document,
                                                            const scrim_batch *batch, scrim_error *error);

/** SCRIM_ERROR_NOT_FOUND if there is no step to take. `parent_generation` may be NULL. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_document_undo(scrim_document *document,
                                                           const uint64_t *parent_generation,
                                                           scrim_error *error);
SCRIM_API SCRIM_NODISCARD scrim_status scrim_document_redo(scrim_document *document,
                                                           const uint64_t *parent_generation,
                                                           scrim_error *error);

/** What a batch, an undo, a reload or an edit of another document did to a stage. It lasts for the call.
 * Later versions append fields. */
typedef struct scrim_change {
    uint64_t generation;
    bool closed;                 /**< The document is closing, and this is the last call. */
    const char *const *resynced; /**< Prims to read again with all below them; "/" for the whole stage. */
    size_t resynced_count;
    const char *const *changed; /**< Prims and properties of which only values changed. */
    size_t changed_count;
} scrim_change;

typedef void (*scrim_change_handler)(void *user, scrim_document *document, const scrim_change *change);

SCRIM_API SCRIM_NODISCARD scrim_status scrim_document_subscribe(scrim_document *document,
                                                                scrim_change_handler handler, void *user,
                                                                scrim_error *error);
SCRIM_API void scrim_document_unsubscribe(scrim_document *document, scrim_change_handler handler, void *user);

/* ---- Sync ---- */

/** The cursor of a replica that has nothing yet. It always gets a snapshot. */
#define SCRIM_SYNC_START UINT64_MAX

/** Applying the batches in order makes a replica's base and runtime layers equal the document's. Later
 * versions append fields. */
typedef struct scrim_sync {
    uint64_t generation; /**< The next cursor. */
    bool snapshot;       /**< The batches are a ReplaceSource of the base layer, then of the runtime layer. */
    const scrim_batch *const *batches;
    size_t batch_count;
} scrim_sync;

/** What happened after generation `cursor`, which must not lie in the future. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_document_sync(const scrim_document *document, uint64_t cursor,
                                                           scrim_sync **sync, scrim_error *error);

/** Accepts NULL. */
SCRIM_API void scrim_sync_release(scrim_sync *sync);

/* ---- Proposals ---- */

typedef enum scrim_proposal_scope {
    SCRIM_PROPOSAL_SOURCE_ASSET = 1, /**< The base layer of the asset's own file. */
    SCRIM_PROPOSAL_ASSEMBLY,         /**< The document's own prims, and none inside what it references. */
    SCRIM_PROPOSAL_INSTANCE_OVERRIDE /**< Opinions over one referenced instance. */
} scrim_proposal_scope;

/** A batch that awaits review. It lasts until it is committed or rejected. Later versions append fields. */
typedef struct scrim_proposal {
    uint64_t id;
    scrim_proposal_scope scope;
    const scrim_batch *batch;
    bool muted;
    const char *conflict; /**< Why committing it failed, after which it never can be; or NULL. */
} scrim_proposal;

typedef enum scrim_review {
    SCRIM_REVIEW_MUTE = 1,
    SCRIM_REVIEW_UNMUTE,
    SCRIM_REVIEW_REJECT,
    SCRIM_REVIEW_COMMIT /**< SCRIM_ERROR_CONFLICT if the document or its file has changed since. */
} scrim_review;

/** Checks a batch, which must have a `parent_generation`, and lists a copy of it for review. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_document_propose(scrim_document *document,
                                                              scrim_proposal_scope scope,
                                                              const scrim_batch *batch, uint64_t *id,
                                                              scrim_error *error);

/** The proposals under review, oldest first; NULL past the last. */
SCRIM_API const scrim_proposal *scrim_document_proposal(const scrim_document *document, size_t index);

SCRIM_API SCRIM_NODISCARD scrim_status scrim_document_review(scrim_document *document, uint64_t id,
                                                             scrim_review review, scrim_error *error);

#ifdef __cplusplus
}
#endif

#endif
