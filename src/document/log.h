/* What a document asks of a journal: a list of records for its file, which outlives the process. What the
 * records mean is the business of journaling.c and recovery.c; sqlite/journal.c stores them. */
#ifndef SC_LOG_H
#define SC_LOG_H

#include "base/hash.h"
#include "scrim/document.h"

/* Raise it with any change to what is stored, sc_digest_add() included. */
enum { SC_LOG_VERSION = 1 };

/* The numbers are stored. A log starts with a checkpoint: BASE, RUNTIME, and the steps that led there. */
typedef enum sc_record_kind {
    SC_RECORD_BASE = 1,    /* `digest`: the file as last read or saved; `forward`: the layer, if it is kept */
    SC_RECORD_RUNTIME = 2, /* `forward`: the layer */
    SC_RECORD_DONE = 3,    /* a step that the checkpoint's layers have taken, oldest first */
    SC_RECORD_UNDONE = 4,  /* one that can be redone, the next first */
    SC_RECORD_APPLY = 5,   /* a new step */
    SC_RECORD_UNDO = 6,
    SC_RECORD_REDO = 7,
    SC_RECORD_SAVING = 8, /* `digest`: what the file is about to become */
    SC_RECORD_SAVED = 9,
    SC_RECORD_GENERATION = 10 /* the view layer changed, which leaves only a generation */
} sc_record_kind;

typedef struct sc_record {
    sc_record_kind kind;
    scrim_edit_layer layer;
    uint64_t generation; /* the document's, afterwards */
    uint64_t count;      /* a step's ops; for BASE and RUNTIME, 1 if the layer has unsaved edits */
    sc_digest digest;
    sc_str label;
    sc_str ops;              /* as JSON, for people and other tools */
    sc_str forward, inverse; /* a step's patches */
} sc_record;

typedef struct sc_log sc_log;

/* The record lasts for the call. */
typedef scrim_status (*sc_record_visitor)(void *user, const sc_record *record, scrim_error *error);

struct scrim_journal {
    /* Takes the file's log for this caller alone. Without `create`, `*log` is NULL if there is none. It gives
     * SCRIM_ERROR_CONFLICT if another holds it or its version is newer. One that is damaged is renamed, which
     * SCRIM_ERROR_FORMAT reports. */
    scrim_status (*open)(scrim_journal *journal, const char *file, bool create, sc_log **log,
                         scrim_error *error);

    scrim_status (*read)(sc_log *log, sc_record_visitor visit, void *user, scrim_error *error);

    /* Each is whole or has no effect, and outlives the process once it returns. SAVING also waits for the
     * disk. */
    scrim_status (*append)(sc_log *log, const sc_record *record, scrim_error *error);
    scrim_status (*replace)(sc_log *log, const sc_record *records, size_t count, scrim_error *error);

    /* Each ends the log's use: keeping it, deleting it, or renaming it and adding the new name to `error`. */
    void (*close)(sc_log *log);
    void (*remove)(sc_log *log);
    void (*set_aside)(sc_log *log, scrim_error *error);
};

#endif
