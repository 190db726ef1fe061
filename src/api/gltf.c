/* The public face of conversion: the extractor with the glTF builder as its sink. */
#include "scrim/gltf.h"
#include "base/error.h"
#include "extract/extract.h"
#include "gltf/builder.h"

struct scrim_gltf {
    sc_gltf_document document;
    sc_diagnostics diagnostics;
};

static scrim_status convert(scrim_gltf *gltf, const scrim_stage *stage, const scrim_gltf_options *options,
                            scrim_error *error)
{
    scrim_context *context = stage->context;
    scrim_extract_options extract;
    SC_TRY(SC_COPY_SIZED(scrim_extract_options, &extract, options->extract, error));

    sc_diagnostics diagnostics = SC_DIAGNOSTICS(context);
    sc_extract_notes notes = {.diagnostics = &diagnostics};
    sc_scene scene = SC_SCENE(context);
    sc_gltf_builder builder = SC_GLTF_BUILDER(&gltf->document, &scene, &diagnostics);
    builder.node_paths = extract.node_paths;
    builder.instancing = !options->no_instancing;
    scrim_status status = sc_extract(stage, &extract, sc_gltf_sink(&builder), &scene, &notes, error);
    if (status == SCRIM_OK)
        status = sc_gltf_build(&builder, error);

    const scrim_diagnostic *item;
    for (size_t i = 0; (item = scrim_stage_diagnostic(stage, i)); i++)
        sc_diagnostics_add(&gltf->diagnostics, *item);
    sc_stage_locate(stage, &diagnostics);
    sc_diagnostics_take(&gltf->diagnostics, &diagnostics);

    sc_gltf_builder_release(&builder);
    sc_scene_release(&scene);
    SC_VEC_FREE(context, &notes.missing_assets);
    sc_diagnostics_release(&diagnostics);
    return status;
}

scrim_status scrim_gltf_convert(const scrim_stage *stage, const scrim_gltf_options *options,
                                scrim_gltf **gltf, scrim_error *error)
{
    if (gltf)
        *gltf = NULL;
    if (!stage || !gltf)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT,
                       "scrim_gltf_convert needs a stage and a place for its result");
    scrim_gltf_options settings;
    SC_TRY(SC_COPY_SIZED(scrim_gltf_options, &settings, options, error));

    unsigned mark = sc_mark(stage->context);
    scrim_gltf *made = sc_alloc(stage->context, sizeof *made);
    if (made) {
        made->diagnostics = SC_DIAGNOSTICS(stage->context);
        sc_gltf_document_init(&made->document, stage->context, settings.stamp);
    }
    scrim_status status = made ? convert(made, stage, &settings, error) : SCRIM_ERROR_MEMORY;
    status = sc_check(stage->context, mark, status, error);
    if (status == SCRIM_OK)
        *gltf = made;
    else
        scrim_gltf_release(made);
    return status;
}

void scrim_gltf_release(scrim_gltf *gltf)
{
    if (!gltf)
        return;
    sc_gltf_document_release(&gltf->document);
    sc_diagnostics_release(&gltf->diagnostics);
    sc_free(gltf->document.context, gltf, sizeof *gltf);
}

const scrim_diagnostic *scrim_gltf_diagnostic(const scrim_gltf *gltf, size_t index)
{
    return index < gltf->diagnostics.items.count ? &gltf->diagnostics.items.data[index] : NULL;
}

scrim_status scrim_gltf_write_binary(const scrim_gltf *gltf, scrim_writer glb, scrim_error *error)
{
    if (!gltf || !glb.write)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT,
                       "scrim_gltf_write_binary needs a conversion and a writer");
    return sc_gltf_write_binary(&gltf->document, glb, error);
}

scrim_status scrim_gltf_write_text(const scrim_gltf *gltf, scrim_writer text, const char *buffer_name,
                                   scrim_writer buffer, scrim_error *error)
{
    if (!gltf || !text.write || !buffer_name || !*buffer_name || !buffer.write)
        return sc_fail(
            error, SCRIM_ERROR_ARGUMENT,
            "scrim_gltf_write_text needs a conversion, two writers and the name of the buffer's file");
    return sc_gltf_write_text(&gltf->document, text, buffer_name, buffer, error);
}
