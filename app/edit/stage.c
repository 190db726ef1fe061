/* Methods for a viewer: a stage at a glance, a prim's properties with their sources, and downloads. */
#include "base/base64.h"
#include "method.h"
#include "opinion.h"
#include "schema/record.h"
#include "scrim/flatten.h"
#include "scrim/gltf.h"

static void put_token(sc_json *json, const char *key, const sc_stage *stage, sc_token field,
                      const char *fallback)
{
    sc_str text = sc_value_str(stage->context, sc_stage_metadata(stage, field));
    edit_put_string(json, key, text.size ? text.data : fallback);
}

static double number_of(const sc_stage *stage, sc_token field, double fallback)
{
    return sc_value_number(sc_stage_metadata(stage, field), fallback);
}

static bool is_camera(const scrim_context *context, const sc_prim *prim)
{
    return sc_prim_has_feature(context, prim, SC_FEATURE_CAMERA);
}

static bool has_variants(const scrim_context *context, const sc_prim *prim)
{
    return sc_prim_has_feature(context, prim, SC_FEATURE_VARIANTS);
}

/* Lists the wanted prims of the usual walk, and gives how many the walk has. */
static uint64_t put_prims(edit_call *call, const char *key,
                          bool (*wanted)(const scrim_context *, const sc_prim *))
{
    scrim_context *context = call->service->context;
    const sc_stage *stage = scrim_document_stage(call->document);
    uint64_t count = 0;
    sc_json_begin_array(sc_json_key(&call->result, key));
    for (scrim_prim prim = scrim_prim_next(scrim_stage_prim(stage, "/"));
         scrim_prim_exists(prim) && ++count <= scrim_context_limit(context, SCRIM_LIMIT_PRIMS);
         prim = scrim_prim_next(prim))
        if (wanted(context, sc_stage_find(stage, prim.id).prim))
            app_json_path(&call->result, prim.id);
    sc_json_end_array(&call->result);
    return count;
}

static scrim_status describe(edit_call *call)
{
    sc_json *json = &call->result;
    const sc_stage *stage = scrim_document_stage(call->document);
    unsigned mark = sc_mark(stage->context);
    edit_put_generation(call);
    put_token(json, "default_prim", stage, SC_T_defaultPrim, NULL);
    put_token(json, "up_axis", stage, SC_T_upAxis, "Y");
    edit_put_number(json, "meters_per_unit", number_of(stage, SC_T_metersPerUnit, 0.01));
    edit_put_number(json, "start_time", number_of(stage, SC_T_startTimeCode, NAN));
    edit_put_number(json, "end_time", number_of(stage, SC_T_endTimeCode, NAN));
    edit_put_number(json, "time_codes_per_second",
                    number_of(stage, SC_T_timeCodesPerSecond, number_of(stage, SC_T_framesPerSecond, 24)));
    uint64_t count = put_prims(call, "cameras", is_camera);
    if (count > scrim_context_limit(stage->context, SCRIM_LIMIT_PRIMS))
        return sc_fail_limit(stage->context, &call->error, SCRIM_LIMIT_PRIMS,
                             "with those inside each instance, there are too many prims to look through");
    put_prims(call, "variant_prims", has_variants);
    put_prims(call, "domes", edit_is_dome);
    edit_put_count(json, "prim_count", count);
    return sc_check(stage->context, mark, SCRIM_OK, &call->error);
}

static void write_property(sc_json *json, const sc_reader *reader, sc_prim_at at, sc_token name)
{
    sc_json_begin_object(json);
    edit_put_string(json, "name", sc_token_text(reader->stage->context, name));
    app_json_property(json, reader, at, name);
    sc_json_end_object(json);
}

static int name_order(const void *a, const void *b, void *context)
{
    return sc_str_compare(sc_token_str(context, *(const sc_token *)a),
                          sc_token_str(context, *(const sc_token *)b));
}

static void write_fallbacks(sc_json *json, const sc_reader *reader, sc_prim_at at)
{
    const sc_map *known = &at.prim->definition->properties;
    sc_token *names = SC_ARRAY(reader->arena, sc_token, known->count);
    size_t count = 0;
    for (size_t i = 0; names && i < known->capacity; i++)
        if (known->entries[i].key && !sc_property_spec(at.prim, (sc_token)(known->entries[i].key - 1)))
            names[count++] = (sc_token)(known->entries[i].key - 1);
    sc_sort(names, count, sizeof *names, name_order, reader->stage->context);
    for (size_t i = 0; i < count; i++)
        write_property(json, reader, at, names[i]);
}

static scrim_status list_properties(edit_call *call)
{
    scrim_prim prim;
    SC_TRY(edit_find_prim(call, &prim));
    const sc_stage *stage = prim.stage;
    unsigned mark = sc_mark(stage->context);
    double time = edit_number(call, "time", number_of(stage, SC_T_startTimeCode, SC_TIME_EARLIEST));
    sc_reader reader = {.stage = stage, .time = time, .arena = &call->arena};
    sc_prim_at at = sc_stage_find(stage, prim.id);
    sc_list authored = sc_prim_properties(&reader, at.prim);
    sc_json_begin_array(sc_json_key(&call->result, "properties"));
    for (uint32_t i = 0; i < authored.count; i++)
        write_property(&call->result, &reader, at, (sc_token)authored.items[i].key);
    if (edit_bool(call, "fallbacks") && at.prim->definition)
        write_fallbacks(&call->result, &reader, at);
    sc_json_end_array(&call->result);
    return sc_check(stage->context, mark, SCRIM_OK, &call->error);
}

static void report(void *json, const scrim_diagnostic *diagnostic)
{
    edit_write_diagnostic(json, diagnostic);
}

static scrim_status write_usdz(edit_call *call, scrim_writer writer)
{
    scrim_layer *flat;
    SC_TRY(scrim_stage_flatten(scrim_document_stage(call->document),
                               &SCRIM_FLATTEN_OPTIONS(.report = report, .user = &call->result), &flat,
                               &call->error));
    scrim_status status = scrim_layer_write_package(
        flat, &SCRIM_PACKAGE_OPTIONS(.report = report, .user = &call->result), writer, &call->error);
    scrim_layer_release(flat);
    return status;
}

static scrim_status write_glb(edit_call *call, scrim_writer writer)
{
    scrim_gltf *gltf;
    SC_TRY(scrim_gltf_convert(scrim_document_stage(call->document),
                              &SCRIM_GLTF_OPTIONS(.extract = &call->service->options->extract), &gltf,
                              &call->error));
    for (size_t i = 0; scrim_gltf_diagnostic(gltf, i); i++)
        report(&call->result, scrim_gltf_diagnostic(gltf, i));
    scrim_status status = scrim_gltf_write_binary(gltf, writer, &call->error);
    scrim_gltf_release(gltf);
    return status;
}

static scrim_status export_file(edit_call *call)
{
    sc_json *json = &call->result;
    unsigned mark = sc_mark(call->service->context);
    sc_text file;
    sc_text_init(&file, call->service->context);
    sc_json_begin_array(sc_json_key(json, "diagnostics"));
    scrim_status status = (edit_choice(call, "format") ? write_glb : write_usdz)(call, sc_text_writer(&file));
    sc_json_end_array(json);
    if (status == SCRIM_OK) {
        sc_json_raw(sc_json_key(json, "data"), SC_STR("\""));
        sc_text_add_base64(json->out, sc_text_str(&file));
        sc_text_add_char(json->out, '"');
    }
    sc_text_release(&file);
    edit_put_generation(call);
    return sc_check(call->service->context, mark, status, &call->error);
}

static const char *const formats[] = {"usdz", "glb", NULL};

/* clang-format off */
const edit_method edit_stage_methods[] = {
    {"stage.describe", describe, EDIT_READS, "Gives a stage's metadata, and finds its cameras, domes and variant sets.",
     "generation, default_prim, up_axis, meters_per_unit, start_time, end_time, time_codes_per_second, "
     "cameras, variant_prims, domes, prim_count.", {EDIT_DOC}},
    {"prim.properties", list_properties, EDIT_READS, "Gives each property's value, and where that comes from.",
     "generation; properties, each with its name and what `scrim explain --json` gives.",
     {EDIT_DOC, EDIT_NEEDS("path", STRING, "A prim's path."),
      EDIT_TAKES("time", NUMBER, "A time code. The default is startTimeCode."),
      EDIT_TAKES("fallbacks", BOOL, "Also those that only its schemas have.")}},
    {"document.export", export_file, EDIT_READS, "Gives the composed stage as one file, with its images.",
     "data, in base 64; diagnostics; generation.",
     {EDIT_DOC, {"format", EDIT_CHOICE, true, "A flattened package, or binary glTF.", formats}}},
    {0}};
/* clang-format on */
