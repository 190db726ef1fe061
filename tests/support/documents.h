/* Documents for tests: ops are written as JSON, with ' for ", and answers come back as strings. */
#ifndef TEST_DOCUMENTS_H
#define TEST_DOCUMENTS_H

#include "scrim/journal.h"
#include "scrim/scrim.h"
#include "support/files.h"

#define METRES "#usda 1.0\n(\nmetersPerUnit = 1\n)\n"

typedef struct test_editor {
    scrim_context *context;
    scrim_journal *journal;
    scrim_registry *registry;
    scrim_document *document; /* the one that the functions below work on */
    scrim_error error;
    char *answers[4]; /* the latest, so that a few can be compared */
    size_t answer_count;
} test_editor;

/* `options` may be NULL. */
void test_editor_start(test_editor *t, scrim_context *context, const scrim_registry_options *options,
                       bool journaled);
void test_editor_stop(test_editor *t);

/* Opens a file, after writing it if there is `text`, and makes it the current document. */
scrim_document *test_editor_open(test_editor *t, const char *file, const char *text);

/* `ops` are objects with commas between them. A ` stands for a quote within a string. */
scrim_batch test_batch(sc_arena *arena, scrim_edit_layer layer, const char *ops);
scrim_status test_try(test_editor *t, scrim_edit_layer layer, const char *ops);
void test_apply(test_editor *t, scrim_edit_layer layer, const char *ops);

/* The batch must fail with a message that holds `part`, and leave the layers and the generation alone. */
void test_refused(test_editor *t, scrim_edit_layer layer, const char *ops, const char *part);

/* A block from malloc(). */
char *test_document_text(const scrim_document *document, scrim_edit_layer layer);

/* These last for the next three answers. */
const char *test_text(test_editor *t, scrim_edit_layer layer);
const char *test_file_text(test_editor *t, const char *file);

/* An attribute's composed default as USDA, or "none". */
const char *test_value(test_editor *t, const char *prim, const char *attribute);

bool test_has_prim(const test_editor *t, const char *path);

/* Brings a replica up to date from `*cursor`, by way of JSON. True if that took a snapshot. */
bool test_feed_replica(const scrim_document *source, scrim_document *replica, uint64_t *cursor);

/* Makes writes past that offset fail, as on a full disk. 0 lifts the limit. */
void test_limit_file_size(size_t size);

/* The number in an environment variable, for long runs. */
size_t test_count(const char *variable, size_t otherwise);

#define assert_ok(t, call)                      \
    do {                                        \
        if ((call) != SCRIM_OK)                 \
            fail_msg("%s", (t)->error.message); \
    } while (0)

#endif
