#include "support/documents.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "document/document.h"
#include "document/op_json.h"
#include "document/op_read.h"
#include "stage/resolve.h"

void test_editor_start(test_editor *t, scrim_context *context, const scrim_registry_options *options,
                       bool journaled)
{
    *t = (test_editor){.context = context};
    if (journaled)
        assert_ok(t, scrim_journal_create(context, NULL, &t->journal, &t->error));
    scrim_registry_options settings = options ? *options : SCRIM_REGISTRY_OPTIONS(.assets = NULL);
    settings.journal = t->journal;
    assert_ok(t, scrim_registry_create(context, &settings, &t->registry, &t->error));
}

void test_editor_stop(test_editor *t)
{
    scrim_registry_release(t->registry);
    scrim_journal_release(t->journal);
    for (size_t i = 0; i < SC_COUNT(t->answers); i++)
        free(t->answers[i]);
    *t = (test_editor){0};
}

scrim_document *test_editor_open(test_editor *t, const char *file, const char *text)
{
    if (text)
        test_save(file, text);
    assert_ok(t, scrim_document_open(t->registry, file, 0, &t->document, &t->error));
    return t->document;
}

static scrim_batch batch_from_json(sc_arena *arena, scrim_edit_layer layer, const char *text)
{
    const sc_json_value *array;
    scrim_batch batch = SCRIM_BATCH(.layer = layer);
    scrim_error error;
    if (sc_json_read(arena, sc_str_from(text), &array, &error) != SCRIM_OK ||
        sc_ops_from_json(array, arena, &batch, &error) != SCRIM_OK)
        fail_msg("%s: %s", error.message, text);
    return batch;
}

scrim_batch test_batch(sc_arena *arena, scrim_edit_layer layer, const char *ops)
{
    sc_text text;
    sc_text_init(&text, arena->context);
    sc_text_add_char(&text, '[');
    for (const char *at = ops; *at; at++)
        sc_text_add(&text, *at == '\''   ? SC_STR("\"")
                           : *at == '`'  ? SC_STR("\\\"")
                           : *at == '\n' ? SC_STR("\\n")
                                         : (sc_str){at, 1});
    sc_text_add_char(&text, ']');
    scrim_batch batch = batch_from_json(arena, layer, sc_text_str(&text).data);
    sc_text_release(&text);
    return batch;
}

scrim_status test_try(test_editor *t, scrim_edit_layer layer, const char *ops)
{
    sc_arena arena = SC_ARENA(t->context);
    scrim_batch batch = test_batch(&arena, layer, ops);
    scrim_status status = scrim_document_apply(t->document, &batch, &t->error);
    sc_arena_release(&arena);
    return status;
}

void test_apply(test_editor *t, scrim_edit_layer layer, const char *ops)
{
    assert_ok(t, test_try(t, layer, ops));
}

char *test_document_text(const scrim_document *document, scrim_edit_layer layer)
{
    scrim_bytes text = {0};
    assert_int_equal(scrim_document_text(document, layer, (scrim_writer){test_append, &text}, NULL),
                     SCRIM_OK);
    test_append(&text, "", 1);
    return (char *)text.data;
}

static const char *answer(test_editor *t, char *text)
{
    char **slot = &t->answers[t->answer_count++ % SC_COUNT(t->answers)];
    free(*slot);
    return *slot = text;
}

const char *test_text(test_editor *t, scrim_edit_layer layer)
{
    return answer(t, test_document_text(t->document, layer));
}

void test_refused(test_editor *t, scrim_edit_layer layer, const char *ops, const char *part)
{
    uint64_t generation = scrim_document_generation(t->document);
    const char *own = test_text(t, layer), *composed = test_text(t, SCRIM_LAYER_COMPOSED);
    if (test_try(t, layer, ops) == SCRIM_OK)
        fail_msg("accepted: %s", ops);
    assert_contains(t->error.message, part);
    assert_int_equal(scrim_document_generation(t->document), generation);
    assert_string_equal(test_text(t, layer), own);
    assert_string_equal(test_text(t, SCRIM_LAYER_COMPOSED), composed);
}

const char *test_file_text(test_editor *t, const char *file)
{
    scrim_bytes text = {0};
    FILE *stream = fopen(file, "rb");
    assert_non_null(stream);
    char part[4096];
    for (size_t size; (size = fread(part, 1, sizeof part, stream));)
        test_append(&text, part, size);
    fclose(stream);
    test_append(&text, "", 1);
    return answer(t, (char *)text.data);
}

const char *test_value(test_editor *t, const char *prim, const char *attribute)
{
    sc_arena arena = SC_ARENA(t->context);
    sc_reader reader = {.stage = scrim_document_stage(t->document), .time = SC_TIME_DEFAULT, .arena = &arena};
    const sc_prim *found = sc_stage_find(reader.stage, sc_path_parse(t->context, sc_str_from(prim))).prim;
    sc_text text;
    sc_text_init(&text, t->context);
    sc_value value;
    if (found && sc_attribute_get(&reader, found, sc_token_from(t->context, sc_str_from(attribute)), &value))
        sc_usda_write_value(&text, &value);
    const char *result = answer(t, strdup(text.size ? sc_text_str(&text).data : "none"));
    sc_text_release(&text);
    sc_arena_release(&arena);
    return result;
}

bool test_has_prim(const test_editor *t, const char *path)
{
    return scrim_prim_exists(scrim_stage_prim(scrim_document_stage(t->document), path));
}

bool test_feed_replica(const scrim_document *source, scrim_document *replica, uint64_t *cursor)
{
    scrim_sync *sync;
    scrim_error error;
    assert_int_equal(scrim_document_sync(source, *cursor, &sync, NULL), SCRIM_OK);
    for (size_t i = 0; i < sync->batch_count; i++) {
        sc_arena arena = SC_ARENA(replica->context);
        sc_text text;
        sc_text_init(&text, replica->context);
        sc_ops_write_json(&SC_JSON(&text), sync->batches[i]);
        scrim_batch batch = batch_from_json(&arena, sync->batches[i]->layer, sc_text_str(&text).data);
        if (scrim_document_apply(replica, &batch, &error) != SCRIM_OK)
            fail_msg("the replica refused %s: %s", text.data, error.message);
        sc_text_release(&text);
        sc_arena_release(&arena);
    }
    bool snapshot = sync->snapshot;
    *cursor = sync->generation;
    scrim_sync_release(sync);
    return snapshot;
}

void test_limit_file_size(size_t size)
{
    struct rlimit limit;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &limit), 0);
    limit.rlim_cur = size ? size : limit.rlim_max;
    signal(SIGXFSZ, SIG_IGN);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &limit), 0);
}

size_t test_count(const char *variable, size_t otherwise)
{
    const char *text = getenv(variable);
    return text ? strtoul(text, NULL, 10) : otherwise;
}
