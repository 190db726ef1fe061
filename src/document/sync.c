/* The latest ops on the base and runtime layers, for replicas that are not far behind. */
#include "base/error.h"
#include "document/document.h"
#include "document/op_forms.h"

enum { LEAST_BLOCK = 256 }; /* most ops fit, so a full ring allocates nothing */

typedef struct sync_result {
    scrim_sync sync;
    sc_arena arena;
} sync_result;

void sc_sync_break(sc_document *document)
{
    document->sync.count = 0;
    document->sync.oldest_cursor = document->generation;
}

static bool make_room(scrim_context *context, sc_sync_entry *entry, size_t size)
{
    size = SC_MAX(size, LEAST_BLOCK);
    if (size == entry->capacity)
        return true;
    sc_free(context, entry->op, entry->capacity);
    entry->op = size <= SC_SYNC_OP_BYTES ? sc_alloc(context, size) : NULL;
    entry->capacity = entry->op ? size : 0;
    return entry->op != NULL;
}

void sc_sync_add(sc_document *document, scrim_edit_layer layer, const scrim_op *op, uint64_t generation,
                 bool starts_batch)
{
    sc_sync_log *log = &document->sync;
    if (layer == SCRIM_LAYER_VIEW)
        return;
    if (!log->ring)
        log->ring = sc_alloc_zeroed(document->context, SC_SYNC_OPS * sizeof *log->ring);
    sc_sync_entry *entry = log->ring ? &log->ring[log->next] : NULL;
    if (!entry || !make_room(document->context, entry, sc_op_copy_size(op))) {
        sc_sync_break(document);
        return;
    }
    if (log->count == SC_SYNC_OPS)
        log->oldest_cursor = entry->generation;
    else
        log->count++;
    log->next = (log->next + 1) % SC_SYNC_OPS;
    entry->generation = generation;
    entry->layer = layer;
    entry->starts_batch = starts_batch;
    sc_op_copy(op, entry->op);
}

void sc_sync_log_release(sc_document *document)
{
    sc_sync_entry *ring = document->sync.ring;
    for (size_t i = 0; ring && i < SC_SYNC_OPS; i++)
        sc_free(document->context, ring[i].op, ring[i].capacity);
    sc_free(document->context, ring, SC_SYNC_OPS * sizeof *ring);
}

/* The list is of pointers, so that a batch can grow. */
static scrim_status publish(sync_result *result, const scrim_batch *batches, size_t count)
{
    const scrim_batch **list = SC_ARRAY(&result->arena, const scrim_batch *, count);
    if (count && !list)
        return SCRIM_ERROR_MEMORY;
    for (size_t i = 0; i < count; i++)
        list[i] = &batches[i];
    result->sync.batches = list;
    result->sync.batch_count = count;
    return SCRIM_OK;
}

static scrim_status make_delta(const sc_sync_log *log, uint64_t cursor, sync_result *result)
{
    scrim_batch *batches = SC_ARRAY(&result->arena, scrim_batch, log->count);
    scrim_op *ops = SC_ARRAY(&result->arena, scrim_op, log->count);
    size_t count = 0;
    for (size_t back = log->count; back; back--) {
        const sc_sync_entry *entry = &log->ring[(log->next + SC_SYNC_OPS - back) % SC_SYNC_OPS];
        if (entry->generation <= cursor)
            continue;
        void *block = sc_arena_alloc(&result->arena, sc_op_copy_size(entry->op));
        if (!block || !batches || !ops)
            return SCRIM_ERROR_MEMORY;
        if (entry->starts_batch || !count)
            batches[count++] = SCRIM_BATCH(.layer = entry->layer, .ops = ops);
        *ops++ = *sc_op_copy(entry->op, block);
        batches[count - 1].op_count++;
    }
    return publish(result, batches, count);
}

static scrim_status make_snapshot(const sc_document *document, sync_result *result, scrim_error *error)
{
    scrim_batch *batches = SC_ARRAY(&result->arena, scrim_batch, 2);
    scrim_op *ops = SC_ARRAY(&result->arena, scrim_op, 2);
    scrim_status status = batches && ops ? SCRIM_OK : SCRIM_ERROR_MEMORY;
    for (size_t i = 0; i < 2 && status == SCRIM_OK; i++) {
        scrim_edit_layer layer = i ? SCRIM_LAYER_RUNTIME : SCRIM_LAYER_ROOT;
        sc_text text;
        sc_text_init(&text, document->context);
        status = scrim_document_text(document, layer, sc_text_writer(&text), error);
        ops[i] = SCRIM_OP(.kind = SCRIM_OP_REPLACE_SOURCE,
                          .text = sc_arena_str(&result->arena, sc_text_str(&text)).data);
        batches[i] = SCRIM_BATCH(.layer = layer, .ops = &ops[i], .op_count = 1);
        sc_text_release(&text);
    }
    result->sync.snapshot = true;
    return status == SCRIM_OK ? publish(result, batches, 2) : status;
}

scrim_status scrim_document_sync(const scrim_document *document, uint64_t cursor, scrim_sync **sync,
                                 scrim_error *error)
{
    if (sync)
        *sync = NULL;
    if (!document || !sync)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "scrim_document_sync needs a document and a result");
    if (cursor > document->generation && cursor != SCRIM_SYNC_START)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT,
                       "the cursor %llu is beyond the document's generation, %llu",
                       (unsigned long long)cursor, (unsigned long long)document->generation);
    scrim_context *context = document->context;
    unsigned mark = sc_mark(context);
    sync_result *result = sc_alloc(context, sizeof *result);
    if (!result)
        return sc_check(context, mark, SCRIM_ERROR_MEMORY, error);
    *result = (sync_result){{.generation = document->generation}, SC_ARENA(context)};
    bool covered = cursor != SCRIM_SYNC_START && cursor >= document->sync.oldest_cursor;
    scrim_status status =
        covered ? make_delta(&document->sync, cursor, result) : make_snapshot(document, result, error);
    if ((status = sc_check(context, mark, status, error)) == SCRIM_OK)
        *sync = &result->sync;
    else
        scrim_sync_release(&result->sync);
    return status;
}

void scrim_sync_release(scrim_sync *sync)
{
    sync_result *result = (sync_result *)sync;
    if (!result)
        return;
    scrim_context *context = result->arena.context;
    sc_arena_release(&result->arena);
    sc_free(context, result, sizeof *result);
}
