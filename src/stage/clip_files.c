/* The files of value clips, each read once and only when needed. */
#include "format/format.h"
#include "stage/clips.h"

sc_clip_file *sc_clip_file_add(const sc_clip_composer *c, sc_token identifier)
{
    scrim_context *context = c->composer->context;
    const sc_map_value *muted = sc_map_find(c->composer->rules.muted, identifier);
    if (muted && muted->number)
        return NULL;
    sc_map_value *known = sc_map_insert(context, &c->files->by_identifier, identifier);
    if (!known || known->pointer)
        return known ? known->pointer : NULL;
    sc_clip_file *file = sc_alloc_zeroed(context, sizeof *file);
    if (!file || !SC_PUSH(context, &c->files->all, file)) {
        sc_free(context, file, sizeof *file);
        return NULL;
    }
    file->identifier = identifier;
    const sc_map_value *composed = sc_map_find(&c->composer->layers->entries, identifier);
    const sc_layer_entry *entry = composed ? composed->pointer : NULL;
    file->layer = entry && entry->layer ? sc_layer_retain(entry->layer)
                                        : sc_layer_set_supplied(c->composer->layers, identifier);
    if (file->layer) {
        sc_map_insert(context, &c->files->shared, (uintptr_t)file->layer);
        atomic_store(&file->read, true);
    }
    return known->pointer = file;
}

/* Running out of memory and being cancelled say nothing about the file, so a later reader tries again. */
static void read_file(sc_clip_file *file, sc_assets *assets, scrim_context *context)
{
    unsigned mark = sc_mark(context);
    scrim_error error;
    if (sc_layer_open(context, assets, file->identifier, &file->layer, &error) != SCRIM_OK) {
        if (sc_stopped(context, mark) || !(file->error = sc_alloc(context, sizeof error)))
            return;
        *file->error = error;
    }
    atomic_store_explicit(&file->read, true, memory_order_release);
}

static bool is_read(sc_clip_file *file)
{
    return atomic_load_explicit(&file->read, memory_order_acquire);
}

const sc_layer *sc_clip_file_layer(sc_clip_file *file, sc_assets *assets, scrim_context *context,
                                   sc_diagnostics *diagnostics)
{
    if (file && !is_read(file)) {
        sc_lock_acquire(&file->lock);
        if (!is_read(file))
            read_file(file, assets, context);
        sc_lock_release(&file->lock);
    }
    if (!file || !is_read(file))
        return NULL;
    if (file->error && file->error->status == SCRIM_ERROR_LIMIT)
        sc_report_loss(diagnostics, file->error);
    else if (file->error)
        sc_report(diagnostics, "bad-layer", (sc_place){0}, "a clip cannot be read: %s", file->error->message);
    return file->layer;
}

void sc_clip_files_release(scrim_context *context, sc_clip_files *files)
{
    for (size_t i = 0; i < files->all.count; i++) {
        sc_layer_release(files->all.data[i]->layer);
        sc_free(context, files->all.data[i]->error, sizeof(scrim_error));
        sc_free(context, files->all.data[i], sizeof(sc_clip_file));
    }
    SC_VEC_FREE(context, &files->all);
    sc_map_release(context, &files->by_identifier);
    sc_map_release(context, &files->shared);
}
