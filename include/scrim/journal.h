/** The journal, which keeps unsaved edits in SQLite so that they outlive a crash. Link `scrim::journal`. */
#ifndef SCRIM_JOURNAL_H
#define SCRIM_JOURNAL_H

#include "scrim/document.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct scrim_journal_options {
    uint32_t struct_size;
    /** Holds the journals of all files. By default each is in `.lunco/journal/` beside its file. */
    const char *folder;
    /** Wait for the disk at each edit, so that a power cut loses none either. */
    bool flush_each_edit;
} scrim_journal_options;

#define SCRIM_JOURNAL_OPTIONS(...) SCRIM_SIZED_(scrim_journal_options, __VA_ARGS__)

/** Give the result to one registry. Nothing is written until a document is edited. */
SCRIM_API SCRIM_NODISCARD scrim_status scrim_journal_create(scrim_context *context,
                                                            const scrim_journal_options *options,
                                                            scrim_journal **journal, scrim_error *error);

/** Accepts NULL. */
SCRIM_API void scrim_journal_release(scrim_journal *journal);

#ifdef __cplusplus
}
#endif

#endif
