#include "support/values.h"

#include <stdio.h>

#include "base/text.h"

scrim_status test_try_stage(scrim_context *context, const scrim_file *files, scrim_stage **stage,
                            scrim_error *error)
{
    scrim_asset_options assets = SCRIM_ASSET_OPTIONS(.files = files);
    while (files[assets.file_count].name)
        assets.file_count++;
    return scrim_stage_open(context, files[0].name, &SCRIM_STAGE_OPTIONS(.assets = &assets), stage, error);
}

scrim_stage *test_values_stage(scrim_context *context, const scrim_file *files)
{
    scrim_stage *stage;
    scrim_error error;
    if (test_try_stage(context, files, &stage, &error) != SCRIM_OK)
        fail_msg("%s", error.message);
    return stage;
}

static double number_at(const scrim_value *value, size_t index)
{
    switch (value->scalar) {
    case SCRIM_SCALAR_DOUBLE:
        return ((const double *)value->data)[index];
    case SCRIM_SCALAR_FLOAT:
        return ((const float *)value->data)[index];
    case SCRIM_SCALAR_INT64:
        return (double)((const int64_t *)value->data)[index];
    default:
        assert_int_equal(value->scalar, SCRIM_SCALAR_INT32);
        return ((const int32_t *)value->data)[index];
    }
}

static test_answer describe(scrim_status status, scrim_value *value, const scrim_error *error)
{
    test_answer answer = {""};
    FILE *out = fmemopen(answer.text, sizeof answer.text - 1, "w");
    if (status != SCRIM_OK)
        fprintf(out, "%s", status == SCRIM_ERROR_NOT_FOUND ? "none" : error->message);
    for (size_t i = 0; value && i < value->count * value->components; i++) {
        fputs(i ? " " : "", out);
        if (value->scalar == SCRIM_SCALAR_STRING)
            fputs(((const char *const *)value->data)[i], out);
        else
            fprintf(out, "%g", number_at(value, i));
        if (value->resolved)
            fprintf(out, ">%s", value->resolved[i]);
    }
    fclose(out);
    scrim_value_release(value);
    return answer;
}

typedef struct asked {
    scrim_prim prim;
    const char *property; /* or NULL */
    scrim_value *value;
    scrim_error error;
} asked;

static asked locate(const scrim_stage *stage, const char *where)
{
    char path[256];
    size_t end = strcspn(where, ".");
    snprintf(path, sizeof path, "%.*s", (int)end, where);
    return (asked){.prim = scrim_stage_prim(stage, path), .property = where[end] ? where + end + 1 : NULL};
}

test_answer test_value_at(const scrim_stage *stage, const char *where, double time)
{
    asked a = locate(stage, where);
    scrim_status status = scrim_prim_get(a.prim, a.property, time, &a.value, &a.error);
    return describe(status, a.value, &a.error);
}

test_answer test_times_of(const scrim_stage *stage, const char *where)
{
    asked a = locate(stage, where);
    scrim_status status = scrim_prim_times(a.prim, a.property, &a.value, &a.error);
    return describe(status, a.value, &a.error);
}

test_answer test_metadata_of(const scrim_stage *stage, const char *where, const char *field)
{
    asked a = locate(stage, where);
    scrim_status status = scrim_prim_metadata(a.prim, a.property, field, &a.value, &a.error);
    return describe(status, a.value, &a.error);
}

static scrim_status read_attributes(scrim_prim prim)
{
    scrim_value *names;
    scrim_status status = scrim_prim_properties(prim, &names, NULL);
    for (size_t i = 0; status == SCRIM_OK && i < names->count; i++) {
        scrim_value *value;
        status = scrim_prim_get(prim, ((const char *const *)names->data)[i], 2.5, &value, NULL);
        status = status == SCRIM_ERROR_NOT_FOUND ? SCRIM_OK : status;
        scrim_value_release(value);
    }
    scrim_value_release(names);
    return status;
}

scrim_status test_read_everything(scrim_context *context, const void *files)
{
    scrim_stage *stage;
    scrim_layer *layer = NULL;
    scrim_status status = test_try_stage(context, files, &stage, NULL);
    if (status != SCRIM_OK)
        return status;
    for (scrim_prim prim = scrim_stage_prim(stage, "/"); status == SCRIM_OK && scrim_prim_exists(prim);
         prim = scrim_prim_next(prim))
        status = read_attributes(prim);
    status = sc_check(context, 0, status, NULL); /* a walk that runs out of memory just ends */
    if (status == SCRIM_OK)
        status = scrim_stage_flatten(stage, NULL, &layer, NULL);
    scrim_stage_release(stage);
    if (status == SCRIM_OK)
        status = scrim_layer_write(layer, SCRIM_FORMAT_USDA, sc_discarding_writer(), NULL);
    scrim_layer_release(layer);
    return status;
}
