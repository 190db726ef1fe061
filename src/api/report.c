/* An extraction's timings, statistics and problems as JSON. */
#include <math.h>

#include "api/extraction.h"
#include "base/error.h"
#include "base/json.h"

static void write_time(sc_json *json, const char *key, double milliseconds)
{
    sc_json_double(sc_json_key(json, key), floor(milliseconds * 1000) / 1000);
}

static void write_timings(sc_json *json, const scrim_extract_statistics *s)
{
    sc_json_begin_object(json);
    write_time(json, "totalMs", s->open_ms + s->read_ms + s->preparation_ms + s->packing_ms);
    write_time(json, "stageOpenMs", s->open_ms);
    write_time(json, "stageReadMs", s->read_ms);
    write_time(json, "preparationMs", s->preparation_ms);
    write_time(json, "packingMs", s->packing_ms);
    write_time(json, "heapCopyMs", 0); /* for a host that copies the buffers to fill in */
    sc_json_end_object(json);
}

static void write_point(sc_json *json, const double point[3])
{
    sc_json_begin_array(json);
    for (int k = 0; k < 3; k++)
        sc_json_float(json, (float)point[k]);
    sc_json_end_array(json);
}

static void write_statistics(sc_json *json, const scrim_extract_statistics *s)
{
    sc_json_begin_object(json);
    sc_json_uint(sc_json_key(json, "nodes"), s->nodes);
    sc_json_uint(sc_json_key(json, "meshes"), s->meshes);
    sc_json_uint(sc_json_key(json, "analyticPrimitives"), s->analytic_primitives);
    sc_json_uint(sc_json_key(json, "instances"), s->instances);
    sc_json_uint(sc_json_key(json, "materials"), s->materials);
    sc_json_uint(sc_json_key(json, "textures"), s->textures);
    sc_json_uint(sc_json_key(json, "vertices"), s->vertices);
    sc_json_uint(sc_json_key(json, "triangles"), s->triangles);
    sc_json_uint(sc_json_key(json, "commandBytes"), s->command_bytes);
    sc_json_uint(sc_json_key(json, "dataBytes"), s->data_bytes);
    write_point(sc_json_key(json, "boundsMin"), s->bounds_min);
    write_point(sc_json_key(json, "boundsMax"), s->bounds_max);
    sc_json_end_object(json);
}

static void write_diagnostic(sc_json *json, const scrim_diagnostic *item)
{
    sc_json_begin_object(json);
    sc_json_string(sc_json_key(json, "severity"),
                   item->severity == SCRIM_SEVERITY_ERROR ? "error" : "warning");
    sc_json_string(sc_json_key(json, "code"), item->code);
    sc_json_string(sc_json_key(json, "file"), item->file);
    sc_json_uint(sc_json_key(json, "line"), item->line);
    sc_json_string(sc_json_key(json, "path"), item->path);
    sc_json_string(sc_json_key(json, "message"), item->message);
    sc_json_string(sc_json_key(json, "mend"), item->mend);
    sc_json_end_object(json);
}

static void write_report(sc_json *json, const scrim_extraction *extraction)
{
    sc_json_begin_object(json);
    sc_json_int(sc_json_key(json, "version"), 1);
    write_timings(sc_json_key(json, "timings"), &extraction->statistics);
    write_statistics(sc_json_key(json, "statistics"), &extraction->statistics);
    sc_json_begin_array(sc_json_key(json, "missingAssets"));
    for (size_t i = 0; i < extraction->missing_assets.count; i++)
        sc_json_string(json, scrim_extraction_missing_asset(extraction, i));
    sc_json_end_array(json);
    sc_json_begin_array(sc_json_key(json, "warnings"));
    for (size_t i = 0; i < extraction->diagnostics.count; i++)
        write_diagnostic(json, &extraction->diagnostics.data[i]);
    sc_json_end_array(json);
    sc_json_end_object(json);
}

scrim_status scrim_extraction_write_report(const scrim_extraction *extraction, scrim_writer writer,
                                           scrim_error *error)
{
    if (!extraction || !writer.write)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "a report needs an extraction and a writer");
    unsigned mark = sc_mark(extraction->context);
    sc_text text;
    sc_text_init_stream(&text, extraction->context, writer);
    write_report(&SC_JSON_INDENTED(&text), extraction);
    sc_text_add_char(&text, '\n');
    scrim_status status = sc_text_flush(&text);
    sc_text_release(&text);
    if (status == SCRIM_ERROR_IO)
        sc_fail(error, status, "the report could not be written");
    return sc_check(extraction->context, mark, status, error);
}
