/* A registry and its documents, as the files of this room share them.
 *
 * The layers are the truth. A batch changes one of them through a list of reversible steps, the stages follow
 * that list, and the journal records it; if any of these fails, the list is rolled back. Only then does the
 * batch enter the history and the sync log, and is anyone told. */
#ifndef SC_DOCUMENT_H
#define SC_DOCUMENT_H

#include "document/bytes.h"
#include "document/history.h"
#include "document/listener.h"
#include "document/log.h"
#include "document/units.h"
#include "stage/live.h"

typedef struct scrim_registry sc_registry;

enum {
    SC_EDIT_LAYERS = SCRIM_LAYER_VIEW + 1, /* arrays are indexed by scrim_edit_layer */
    SC_UNDO_STEPS = 1000,
    SC_SYNC_OPS = 256,
    SC_SYNC_OP_BYTES = 1 << 20 /* a larger op is not kept for sync, which then gives a snapshot */
};

typedef struct sc_request {
    sc_token file;
    const scrim_twin *owner;
} sc_request;

struct scrim_registry {
    scrim_context *context;
    scrim_registry_options options; /* its pointers lead into `arena` */
    scrim_asset_options assets;
    sc_arena arena;
    SC_VEC(sc_document *) documents;
    SC_VEC(scrim_twin *) twins;
    SC_VEC(sc_request) requests;
    uint64_t last_id;
    bool busy; /* a callback is running */
    /* If set, a Twin that does not lie in this folder has no runtime files. It outlives the registry. */
    const char *own_folder;

    sc_layer *scratch;            /* its arena lasts for one batch */
    SC_VEC(const scrim_op *) ops; /* of that batch, with attach and detach expanded */
    SC_VEC(scrim_op) widened;     /* room for copies of its ops, if they are shorter than this version's */
    sc_map parsed_paths;          /* by their text, as a token */
    sc_token translate, rotate, double3;
};

/* A file as it was when last read or written. */
typedef struct sc_watermark {
    uint64_t stamp;
    sc_digest digest;
    size_t size;
} sc_watermark;

typedef struct sc_subscriber {
    sc_listener listener;
    scrim_change_handler handler; /* or else it is a listener */
} sc_subscriber;

typedef struct sc_sync_entry {
    uint64_t generation; /* that the op led to */
    scrim_edit_layer layer;
    bool starts_batch;
    scrim_op *op; /* a block of `capacity` bytes, which the entry's next op uses again */
    size_t capacity;
} sc_sync_entry;

typedef struct sc_sync_log {
    sc_sync_entry *ring; /* of SC_SYNC_OPS */
    size_t next, count;
    uint64_t oldest_cursor;
} sc_sync_log;

struct scrim_document {
    sc_registry *registry;
    scrim_context *context;
    uint64_t id, generation;
    sc_token name;
    sc_token file; /* its absolute name with every link followed, or 0 */
    const scrim_twin *owner;
    bool is_member; /* of a package, so `file` cannot be written and has no journal */
    bool read_only, recovered, changed_on_disk, crate;
    sc_watermark watermark;
    sc_kept warning;
    scrim_document_info info;

    /* A revision names a state of a layer, and undo brings the earlier one back. */
    sc_layer *layers[SC_EDIT_LAYERS];
    uint64_t revisions[SC_EDIT_LAYERS], saved_revisions[SC_EDIT_LAYERS], last_revision;
    uint64_t written_runtime; /* the revision that the Twin's runtime file has */

    /* Text that did not parse, which the empty base layer stands for at `unparsed_revision`. */
    sc_kept unparsed, source_error;
    uint64_t unparsed_revision;

    sc_stage *stage;
    sc_units units; /* `meters` is 0 until they are read */
    sc_notice notice;
    sc_map stamps; /* of the other files that the stage has read, by identifier */
    SC_VEC(sc_subscriber) subscribers;

    sc_changes working; /* of the batch under way */
    sc_history history;
    sc_sync_log sync;
    SC_VEC(struct sc_proposal *) proposals;
    uint64_t last_proposal;

    sc_log *log;
    bool log_is_behind;    /* it lacks something, so it needs a checkpoint before its next record */
    uint64_t log_headroom; /* bytes that it may grow by before its next checkpoint */
};

/* A revision that no layer ever has. */
#define SC_NEVER_SAVED UINT64_MAX

static inline bool sc_document_has_unsaved(const sc_document *document, scrim_edit_layer layer)
{
    return document->revisions[layer] != document->saved_revisions[layer];
}

static inline bool sc_document_is_unparsed(const sc_document *document)
{
    return document->source_error.data &&
           document->revisions[SCRIM_LAYER_ROOT] == document->unparsed_revision;
}

static inline bool sc_layer_is_empty(const sc_layer *layer)
{
    return !layer->root.field_count && !sc_spec_members(&layer->root, SC_CHILDREN).count;
}

static inline bool sc_digests_equal(sc_digest a, sc_digest b)
{
    return a.low == b.low && a.high == b.high;
}

static inline bool sc_registry_on_disk(const sc_registry *registry)
{
    return !registry->assets.file_count;
}

/* registry.c */

/* Fails for a NULL registry, and from within a callback. */
SCRIM_NODISCARD scrim_status sc_registry_enter(const sc_registry *registry, scrim_error *error);

/* Assets with the library's and the open Twins' roots, which have learnt nothing yet. */
SCRIM_NODISCARD scrim_status sc_registry_assets(const sc_registry *registry, sc_token root,
                                                sc_assets **assets, scrim_error *error);

/* Where an address leads. `identifier` keeps a last link, which its relative paths start from. It may be a
 * package's member only if it `must_exist`, since none can be written. */
typedef struct sc_whereabouts {
    sc_token identifier, file;
} sc_whereabouts;

SCRIM_NODISCARD scrim_status sc_registry_locate(const sc_registry *registry, const char *address,
                                                bool must_exist, sc_whereabouts *found, scrim_error *error);

sc_document *sc_registry_document_at(const sc_registry *registry, sc_token file);

/* twin.c */

/* The innermost open Twin that holds the file, or NULL. */
const scrim_twin *sc_twin_holding(const sc_registry *registry, sc_token file);

/* Opens the nearest Twin above a file that no open one holds, if there is one. */
void sc_twin_discover(sc_registry *registry, sc_token file);

/* The file that holds the document's runtime layer, or 0. */
sc_token sc_twin_runtime_file(const sc_document *document);

/* open.c */

/* As sc_registry_enter(), for a document that may be NULL. */
SCRIM_NODISCARD scrim_status sc_document_enter(const sc_document *document, scrim_error *error);

/* The last part of an identifier, with any package that holds it: "a.usdz[b/c.usda]". */
sc_str sc_document_title(sc_str identifier);
void sc_document_warn(sc_document *document, const scrim_error *cause);

/* Leaves unsaved edits in the journal, unless they are discarded. */
void sc_document_destroy(sc_document *document, bool discard);

/* source.c */

typedef struct sc_source_file {
    sc_layer *layer;
    sc_watermark watermark;
    bool crate;
    sc_kept unparsed; /* what failed to parse, if that is the failure and it is text */
} sc_source_file;

SCRIM_NODISCARD scrim_status sc_source_file_read(const sc_registry *registry, sc_token identifier,
                                                 sc_source_file *source, scrim_error *error);

/* The file on disk that an identifier names, or names a member of. */
sc_token sc_outer_file(scrim_context *context, sc_token identifier);

/* That of the outer file. All zero if there is none. */
SCRIM_NODISCARD scrim_status sc_watermark_read(scrim_context *context, sc_token file, sc_watermark *watermark,
                                               scrim_error *error);
sc_watermark sc_watermark_of(sc_str bytes, uint64_t stamp);

/* save.c */

/* Does nothing unless the layer has changed and has such a file. */
SCRIM_NODISCARD scrim_status sc_document_write_runtime(sc_document *document, scrim_error *error);

/* stages.c */

/* The stamp of a layer's outer file; 0 for files in memory. */
uint64_t sc_document_stamp(const sc_document *document, sc_token identifier);

SCRIM_NODISCARD scrim_status sc_document_open_stage(sc_document *document, scrim_error *error);

/* Brings every stage up to date with changes that were just made, rolled back or reapplied. The document's
 * own has seen those before step `seen`. */
SCRIM_NODISCARD scrim_status sc_stages_update(sc_document *document, const sc_changes *changes, size_t seen,
                                              scrim_error *error);

/* Makes the stages that compose a file ask for it again, now that a document has taken it up or left it. */
void sc_stages_refresh(sc_registry *registry, sc_token identifier);

/* Makes the stages that missed a layer look again. */
void sc_stages_retry(sc_registry *registry);

/* Forgets what the stage has learnt of files, and with `compose` composes it again. A failure is a warning.
 */
void sc_document_look_afresh(sc_document *document, bool compose);

/* Gives the base layer another identifier, and anchors the stage there. */
void sc_document_rename(sc_document *document, sc_token identifier);

/* Reads again the other layers whose files have changed. */
void sc_document_follow_files(sc_document *document);

/* notify.c */

/* Hands out the notices that the stages have gathered. Subscribers of `edited`, which may be NULL, hear even
 * of an empty one. After a batch that was `rolled_back`, only listeners hear. */
void sc_registry_notify(sc_registry *registry, const sc_document *edited, bool rolled_back);
void sc_document_notify_closed(sc_document *document);

/* batch.c */

/* Checks a caller's batch, and copies its head. */
SCRIM_NODISCARD scrim_status sc_batch_check(const sc_document *document, const scrim_batch *given,
                                            scrim_batch *batch, scrim_error *error);

/* Runs a checked batch within a scope, if that is not 0. A `trial` is rolled back even if it succeeds. */
SCRIM_NODISCARD scrim_status sc_batch_run(sc_document *document, const scrim_batch *batch,
                                          scrim_proposal_scope scope, bool trial, scrim_error *error);

/* sync.c */

/* Adds an op, or else breaks the stream. */
void sc_sync_add(sc_document *document, scrim_edit_layer layer, const scrim_op *op, uint64_t generation,
                 bool starts_batch);

/* Makes every cursor before the document's generation get a snapshot. */
void sc_sync_break(sc_document *document);
void sc_sync_log_release(sc_document *document);

/* proposal.c */
void sc_proposals_release(sc_document *document);

/* journaling.c. Each does nothing for a document that has no journal. */

/* Takes the file's log, and brings it level with the document. Call it before changing a durable layer. */
SCRIM_NODISCARD scrim_status sc_journal_begin(sc_document *document, scrim_error *error);

/* Records a batch whose changes have been made, and gives its step the patches. */
SCRIM_NODISCARD scrim_status sc_journal_batch(sc_document *document, const scrim_batch *batch,
                                              sc_history_step *step, scrim_error *error);

/* Records an undo or a redo, once the document shows it in full. */
SCRIM_NODISCARD scrim_status sc_journal_turn(sc_document *document, const sc_history_step *step, bool undone,
                                             scrim_error *error);

/* For records that no edit depends on: one that fails only leaves the log behind. */
void sc_journal_note(sc_document *document, sc_record record);

/* Starts the log afresh from the document as it is, if it is behind or has grown long. */
void sc_journal_tidy(sc_document *document);

/* Fails if the file has a log that another holds or, unless `discard` deletes it, that has records. */
SCRIM_NODISCARD scrim_status sc_journal_vacate(sc_registry *registry, sc_token file, bool discard,
                                               scrim_error *error);

void sc_journal_end(sc_document *document, bool keep);

/* recovery.c: replays the file's log on the layers of a document that has no stage yet. A log that cannot be
 * used is a warning. */
SCRIM_NODISCARD scrim_status sc_journal_recover(sc_document *document, scrim_error *error);

#endif
