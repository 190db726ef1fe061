/* The public face of extraction: the extractor with the protocol's packer as its sink. */
#include "extract/extract.h"
#include "api/extraction.h"
#include "base/error.h"
#include "base/os.h"
#include "base/parallel.h"
#include "protocol/describe.h"

static void keep_diagnostic(scrim_extraction *extraction, scrim_diagnostic item)
{
    item.file = sc_arena_str(&extraction->arena, sc_str_from(item.file)).data;
    item.path = sc_arena_str(&extraction->arena, sc_str_from(item.path)).data;
    item.message = sc_arena_str(&extraction->arena, sc_str_from(item.message)).data;
    (void)SC_PUSH(extraction->context, &extraction->diagnostics, item);
}

static void keep_notes(scrim_extraction *extraction, const scrim_stage *stage, sc_extract_notes *notes)
{
    scrim_context *context = extraction->context;
    const scrim_diagnostic *item;
    for (size_t i = 0; (item = scrim_stage_diagnostic(stage, i)); i++)
        keep_diagnostic(extraction, *item);
    sc_stage_locate(stage, notes->diagnostics);
    for (size_t i = 0; i < notes->diagnostics->items.count; i++)
        keep_diagnostic(extraction, notes->diagnostics->items.data[i]);

    const char *layer;
    for (size_t i = 0; (layer = scrim_stage_missing_layer(stage, i)); i++)
        (void)SC_PUSH(context, &notes->missing_assets, sc_token_from(context, sc_str_from(layer)));
    sc_token *names = notes->missing_assets.data;
    size_t count =
        sc_sort_distinct(names, notes->missing_assets.count, sizeof *names, sc_token_byte_order, context);
    for (size_t i = 0; i < count; i++)
        (void)SC_PUSH(context, &extraction->missing_assets, names[i]);

    extraction->statistics.open_ms = stage->open_ms;
    extraction->statistics.read_ms = notes->read_ms;
    extraction->statistics.preparation_ms = notes->preparation_ms;
}

typedef struct packing {
    scrim_extraction *extraction;
    sc_packer *packer;
    const sc_scene *scene;
    sc_diagnostics *diagnostics;
    scrim_error *error;
    scrim_status status;
    sc_box bounds;
} packing;

static void pack_or_measure(void *data, size_t task)
{
    packing *p = data;
    if (task == 0)
        p->status = sc_packer_finish(p->packer, p->scene, &p->extraction->commands,
                                     &p->extraction->statistics, p->diagnostics, p->error);
    else
        p->bounds = sc_scene_bounds(p->scene);
}

static scrim_status pack(packing *p)
{
    enum { NODES_WORTH_A_THREAD = 8192 };
    scrim_extract_statistics *statistics = &p->extraction->statistics;
    double start = sc_os_milliseconds();
    if (p->scene->nodes.count >= NODES_WORTH_A_THREAD) {
        sc_parallel_for(p->scene->context, 2, pack_or_measure, p);
    } else {
        pack_or_measure(p, 0);
        pack_or_measure(p, 1);
    }
    if (!sc_box_is_empty(&p->bounds)) {
        memcpy(statistics->bounds_min, p->bounds.min, sizeof p->bounds.min);
        memcpy(statistics->bounds_max, p->bounds.max, sizeof p->bounds.max);
    }
    statistics->packing_ms = sc_os_milliseconds() - start;
    return p->status;
}

static scrim_status fill(scrim_extraction *extraction, const scrim_stage *stage,
                         const scrim_extract_options *options, scrim_error *error)
{
    scrim_context *context = stage->context;
    *extraction = (scrim_extraction){.context = context, .arena = SC_ARENA(context)};
    sc_text_init(&extraction->commands, context);
    sc_text_init(&extraction->description, context);
    sc_text_init_stream(&extraction->data, context, options->data_writer);

    sc_diagnostics diagnostics = SC_DIAGNOSTICS(context);
    sc_extract_notes notes = {.diagnostics = &diagnostics};
    sc_scene scene = SC_SCENE(context);
    sc_packer packer = SC_PACKER(&extraction->data);
    scrim_status status = sc_extract(stage, options, sc_packer_sink(&packer), &scene, &notes, error);
    if (status == SCRIM_OK) {
        sc_packer_describe(&packer, &scene, stage->assets, options->node_paths, &extraction->description);
        status = pack(&(packing){extraction, &packer, &scene, &diagnostics, .error = error});
    }
    if (status == SCRIM_OK)
        keep_notes(extraction, stage, &notes);
    sc_packer_release(&packer);
    sc_scene_release(&scene);
    SC_VEC_FREE(context, &notes.missing_assets);
    sc_diagnostics_release(&diagnostics);
    return status;
}

scrim_status scrim_extract(const scrim_stage *stage, const scrim_extract_options *options,
                           scrim_extraction **extraction, scrim_error *error)
{
    if (extraction)
        *extraction = NULL;
    if (!stage || !extraction)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "scrim_extract needs a stage and a place for its result");
    scrim_extract_options settings;
    SC_TRY(SC_COPY_SIZED(scrim_extract_options, &settings, options, error));

    unsigned mark = sc_mark(stage->context);
    scrim_extraction *made = sc_alloc(stage->context, sizeof *made);
    scrim_status status = made ? fill(made, stage, &settings, error) : SCRIM_ERROR_MEMORY;
    status = sc_check(stage->context, mark, status, error);
    if (status == SCRIM_OK)
        *extraction = made;
    else
        scrim_extraction_release(made);
    return status;
}

void scrim_extraction_release(scrim_extraction *extraction)
{
    if (!extraction)
        return;
    sc_text_release(&extraction->commands);
    sc_text_release(&extraction->data);
    sc_text_release(&extraction->description);
    SC_VEC_FREE(extraction->context, &extraction->diagnostics);
    SC_VEC_FREE(extraction->context, &extraction->missing_assets);
    sc_arena_release(&extraction->arena);
    sc_free(extraction->context, extraction, sizeof *extraction);
}

scrim_bytes scrim_extraction_commands(const scrim_extraction *extraction)
{
    return (scrim_bytes){extraction->commands.data, extraction->commands.size};
}

scrim_bytes scrim_extraction_data(const scrim_extraction *extraction)
{
    return (scrim_bytes){extraction->data.data, extraction->data.size};
}

scrim_bytes scrim_extraction_description(const scrim_extraction *extraction)
{
    return (scrim_bytes){extraction->description.data, extraction->description.size};
}

const scrim_extract_statistics *scrim_extraction_statistics(const scrim_extraction *extraction)
{
    return &extraction->statistics;
}

const scrim_diagnostic *scrim_extraction_diagnostic(const scrim_extraction *extraction, size_t index)
{
    return index < extraction->diagnostics.count ? &extraction->diagnostics.data[index] : NULL;
}

const char *scrim_extraction_missing_asset(const scrim_extraction *extraction, size_t index)
{
    if (index >= extraction->missing_assets.count)
        return NULL;
    return sc_token_text(extraction->context, extraction->missing_assets.data[index]);
}
