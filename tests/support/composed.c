#include "support/composed.h"

#include <stdio.h>
#include <stdlib.h>

#include "stage/stage.h"

scrim_status test_stage_try(test_stage *t, scrim_context *context, const char *const *layers,
                            const scrim_stage_options *options)
{
    *t = (test_stage){0};
    size_t count = 0;
    for (; layers[2 * count]; count++) {
        char *text;
        int size = asprintf(&text, "#usda 1.0\n%s", layers[2 * count + 1]);
        assert_true(size > 0 && count < SC_COUNT(t->files));
        t->files[count] = (scrim_file){layers[2 * count], {text, (size_t)size}};
    }
    scrim_asset_options assets = SCRIM_ASSET_OPTIONS(.files = t->files, .file_count = count);
    scrim_stage_options settings = options ? *options : SCRIM_STAGE_OPTIONS(.assets = NULL);
    settings.assets = &assets;
    return scrim_stage_open(context, layers[0], &settings, &t->stage, &t->error);
}

void test_stage_open(test_stage *t, scrim_context *context, const char *const *layers)
{
    if (test_stage_try(t, context, layers, NULL) != SCRIM_OK)
        fail_msg("%s", t->error.message);
}

void test_stage_close(test_stage *t)
{
    scrim_stage_release(t->stage);
    for (size_t i = 0; i < SC_COUNT(t->files); i++)
        free((void *)t->files[i].bytes.data);
}

static void add_word(test_stage *t, const char *start, const char *end)
{
    size_t used = strlen(t->text);
    snprintf(t->text + used, sizeof t->text - used, "%s%s%s", used ? " " : "", start, end);
}

const char *test_opinions(test_stage *t, const char *path)
{
    scrim_context *context = t->stage->context;
    const sc_prim *prim = sc_stage_find(t->stage, scrim_stage_prim(t->stage, path).id).prim;
    if (!prim)
        return "no prim";
    t->text[0] = '\0';
    for (uint32_t i = 0; i < prim->index.count; i++) {
        const sc_opinion *opinion = &prim->index.opinions[i];
        add_word(t, sc_token_text(context, sc_opinion_layer(&prim->index, opinion)->identifier),
                 sc_path_text(context, sc_spec_path(context, opinion->spec)));
    }
    return t->text;
}

const char *test_children(test_stage *t, const char *path)
{
    t->text[0] = '\0';
    scrim_prim child = scrim_prim_first_child(scrim_stage_prim(t->stage, path));
    for (; scrim_prim_exists(child); child = scrim_prim_next_sibling(child))
        add_word(t, scrim_prim_name(child), "");
    return t->text;
}

const char *test_codes(test_stage *t)
{
    t->text[0] = '\0';
    for (size_t i = 0; scrim_stage_diagnostic(t->stage, i); i++)
        add_word(t, scrim_stage_diagnostic(t->stage, i)->code, "");
    return t->text;
}

const char *test_strings(test_stage *t, scrim_value *value)
{
    assert_int_equal(value->scalar, SCRIM_SCALAR_STRING);
    t->text[0] = '\0';
    for (size_t i = 0; i < value->count * value->components; i++)
        add_word(t, ((const char *const *)value->data)[i], "");
    scrim_value_release(value);
    return t->text;
}

const char *test_targets(test_stage *t, const char *path, const char *property)
{
    scrim_value *value;
    assert_int_equal(scrim_prim_targets(scrim_stage_prim(t->stage, path), property, &value, NULL), SCRIM_OK);
    return test_strings(t, value);
}

double test_double(test_stage *t, const char *path, const char *attribute, double time)
{
    scrim_value *value;
    if (scrim_prim_get(scrim_stage_prim(t->stage, path), attribute, time, &value, NULL) != SCRIM_OK)
        return NAN;
    assert_int_equal(value->scalar, SCRIM_SCALAR_DOUBLE);
    double number = *(const double *)value->data;
    scrim_value_release(value);
    return number;
}
