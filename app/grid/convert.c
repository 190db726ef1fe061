/* scrim grid convert: re-encodes LLSD, materials, meshes and overrides. */
#include "grid/gltf.h"
#include "grid_commands.h"
#include "output.h"
#include "scrim/grid_mesh.h"

static scrim_status to_llsd(app_run *run, scrim_bytes bytes, scrim_llsd_encoding encoding, sc_text *out)
{
    scrim_llsd *value;
    size_t consumed;
    SC_TRY(scrim_llsd_read(run->context, bytes, SCRIM_LLSD_AS_DETECTED, &value, &consumed, &run->error));
    grid_warn_of_rest(run, bytes, consumed);
    /* XML needs no header, and with one it would no longer be XML. */
    scrim_status status = scrim_llsd_write(run->context, value, encoding, encoding != SCRIM_LLSD_AS_XML,
                                           sc_text_writer(out), &run->error);
    scrim_llsd_release(value);
    if (encoding != SCRIM_LLSD_AS_BINARY)
        sc_text_add_char(out, '\n');
    return status;
}

static scrim_status to_binary(app_run *run, scrim_bytes bytes, void *out)
{
    return to_llsd(run, bytes, SCRIM_LLSD_AS_BINARY, out);
}

static scrim_status to_xml(app_run *run, scrim_bytes bytes, void *out)
{
    return to_llsd(run, bytes, SCRIM_LLSD_AS_XML, out);
}

static scrim_status to_notation(app_run *run, scrim_bytes bytes, void *out)
{
    return to_llsd(run, bytes, SCRIM_LLSD_AS_NOTATION, out);
}

static void warn_of_loss(void *user, const char *member, const char *loss)
{
    app_run *run = user;
    app_warn(run, run->options.file, "%s: %s", member, loss);
}

/* An asset, or bare glTF, which can look like notation. */
static scrim_status read_material(app_run *run, scrim_bytes bytes, scrim_grid_material *material)
{
    scrim_llsd *root;
    bool is_asset = scrim_llsd_detect(bytes) != SCRIM_LLSD_AS_NOTATION ||
                    sc_str_ends(sc_str_from(run->options.file), SC_STR(".notation"));
    if (!is_asset &&
        scrim_llsd_read(run->context, bytes, SCRIM_LLSD_AS_NOTATION, &root, NULL, NULL) == SCRIM_OK) {
        is_asset = !scrim_llsd_find(root, "asset");
        scrim_llsd_release(root);
    }
    if (is_asset)
        return scrim_grid_material_read(run->context, bytes, material, &run->error);
    scrim_grid_override contents;
    SC_TRY(sc_grid_gltf_read(run->context, bytes, &contents, &run->error));
    *material = contents.values;
    sc_grid_gltf_losses(bytes, warn_of_loss, run);
    return SCRIM_OK;
}

static scrim_status to_gltf(app_run *run, scrim_bytes bytes, void *out)
{
    scrim_grid_material material;
    SC_TRY(read_material(run, bytes, &material));
    return sc_grid_gltf_write(out, &material, 0, &run->error);
}

static scrim_status to_material(app_run *run, scrim_bytes bytes, void *out)
{
    scrim_grid_material material;
    SC_TRY(read_material(run, bytes, &material));
    return scrim_grid_material_write(run->context, &material, sc_text_writer(out), &run->error);
}

static scrim_status warn_of_other_members(app_run *run, scrim_bytes mesh)
{
    scrim_llsd *header;
    SC_TRY(scrim_llsd_read(run->context, mesh, SCRIM_LLSD_AS_BINARY, &header, NULL, &run->error));
    for (uint32_t i = 0; i < header->count; i++) {
        const char *key = header->members[i].key;
        bool kept = strcmp(key, "version") == 0;
        for (scrim_grid_block block = 0; block < SCRIM_GRID_BLOCKS; block++)
            kept |= strcmp(key, scrim_grid_block_name(block)) == 0;
        if (!kept)
            warn_of_loss(run, key, "it is left out");
    }
    scrim_llsd_release(header);
    return SCRIM_OK;
}

static scrim_status to_mesh(app_run *run, scrim_bytes bytes, void *out)
{
    scrim_grid_mesh *mesh;
    SC_TRY(scrim_grid_mesh_read(run->context, bytes, &mesh, &run->error));
    scrim_status status = scrim_grid_mesh_write(run->context, mesh, sc_text_writer(out), &run->error);
    scrim_grid_mesh_release(mesh);
    return status == SCRIM_OK ? warn_of_other_members(run, bytes) : status;
}

/* A line for each object. */
static scrim_status to_compact(app_run *run, scrim_bytes bytes, void *out)
{
    grid_messages messages = {0};
    scrim_status status = grid_read_messages(run, bytes, &messages, &(bool){false});
    for (size_t i = 0; i < messages.count && status == SCRIM_OK; i++) {
        status = scrim_grid_overrides_write_compact(run->context, &messages.data[i], sc_text_writer(out),
                                                    &run->error);
        sc_text_add_char(out, '\n');
    }
    SC_VEC_FREE(run->context, &messages);
    return status;
}

static scrim_status to_event(app_run *run, scrim_bytes bytes, void *out)
{
    grid_messages messages = {0};
    scrim_status status = grid_read_messages(run, bytes, &messages, &(bool){false});
    if (status == SCRIM_OK)
        status = scrim_grid_overrides_write_event(run->context, messages.data, messages.count, 1,
                                                  sc_text_writer(out), &run->error);
    SC_VEC_FREE(run->context, &messages);
    return status;
}

static const struct form {
    const char *name, *extension;
    scrim_status (*write)(app_run *run, scrim_bytes bytes, void *out);
} forms[] = {
    {"binary", ".bin", to_binary},          {"xml", ".xml", to_xml},
    {"notation", ".notation", to_notation}, {"gltf", ".gltf", to_gltf},
    {"material", ".material", to_material}, {"mesh", ".llmesh", to_mesh},
    {"compact", NULL, to_compact},          {"event", NULL, to_event},
};

static const struct form *choose_form(const app_options *options)
{
    for (const struct form *form = forms; form < forms + SC_COUNT(forms); form++)
        if (options->to
                ? strcmp(options->to, form->name) == 0
                : form->extension && sc_str_ends(sc_str_from(options->output), sc_str_from(form->extension)))
            return form;
    return NULL;
}

scrim_status grid_convert(app_run *run)
{
    const struct form *form = choose_form(&run->options);
    if (!form)
        return sc_fail(&run->error, SCRIM_ERROR_ARGUMENT,
                       "it needs --to binary, xml, notation, gltf, material, mesh, compact or event, "
                       "or an output that ends in .bin, .xml, .notation, .gltf, .material or .llmesh");
    sc_text text;
    sc_text_init(&text, run->context);
    scrim_status status = grid_with_file(run, run->options.file, form->write, &text);
    if (status == SCRIM_OK)
        status = app_check_strict(run);
    if (status != SCRIM_OK || !run->options.output)
        return sc_grid_deliver(&text, status, sc_text_writer(&run->out), &run->error);
    app_output output = {0};
    status = app_output_open(&output, NULL, run->options.output, &run->error);
    status = sc_grid_deliver(&text, status, app_output_writer(&output), &run->error);
    return app_outputs_finish(&output, 1, status, &run->error);
}
