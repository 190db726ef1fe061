/* Writing a patch: the touched parts are gathered into a small layer that borrows them, which is written. */
#include "base/number.h"
#include "document/bytes.h"
#include "document/patch.h"
#include "format/format.h"
#include "layer/members.h"

typedef struct touch {
    sc_step_kind kind;
    sc_path path;
    sc_token field;
    double number; /* a sample's time, or a prim's place */
} touch;

typedef struct gathering {
    scrim_context *context;
    const sc_layer *layer;
    sc_layer *excerpt;
    sc_map wholes; /* (path, 0) of each subtree and (path, name) of each field that is touched */
    SC_VEC(touch) touches;
} gathering;

static bool is_in_subtree(const gathering *g, sc_path path)
{
    for (; path; path = sc_path_parent(g->context, path))
        if (sc_map_find(&g->wholes, sc_map_key(path, 0)))
            return true;
    return false;
}

static void touch_subtree(gathering *g, sc_path path)
{
    if (!path || is_in_subtree(g, sc_path_parent(g->context, path)))
        return;
    const sc_spec *spec = sc_layer_find(g->layer, path);
    uint32_t place = spec && spec->type == SC_SPEC_PRIM ? sc_member_position(spec) : 0;
    (void)SC_PUSH(g->context, &g->touches, (touch){SC_STEP_MEMBER, path, 0, place});
}

/* Subtrees go by their places, so that putting each back in turn restores the order of siblings. */
static int touch_order(const void *first, const void *second, void *context)
{
    const touch *a = first, *b = second;
    int by_number = (a->number > b->number) - (a->number < b->number);
    if (a->kind != b->kind)
        return a->kind > b->kind ? -1 : 1;
    if (a->kind == SC_STEP_MEMBER && by_number)
        return by_number;
    if (a->path != b->path)
        return sc_path_compare(context, a->path, b->path);
    return by_number ? by_number : sc_token_byte_order(&a->field, &b->field, context);
}

/* Lists each thing once, and nothing that lies in another. */
static void list_touches(gathering *g, const sc_changes *changes)
{
    const sc_step *steps = changes->steps.data;
    for (size_t i = 0; i < changes->steps.count; i++) {
        if (steps[i].kind == SC_STEP_FIELD)
            (void)sc_map_insert(g->context, &g->wholes, sc_map_key(steps[i].path, steps[i].name));
        if (steps[i].kind == SC_STEP_MEMBER) {
            (void)sc_map_insert(g->context, &g->wholes, sc_map_key(steps[i].path, 0));
            (void)sc_map_insert(g->context, &g->wholes, sc_map_key(steps[i].to, 0));
        }
    }
    for (size_t i = 0; i < changes->steps.count; i++) {
        const sc_step *step = &steps[i];
        if (step->kind == SC_STEP_MEMBER) {
            touch_subtree(g, step->path);
            touch_subtree(g, step->to);
        } else if (is_in_subtree(g, step->path)) {
            continue;
        } else if (step->kind == SC_STEP_FIELD) {
            (void)SC_PUSH(g->context, &g->touches, (touch){SC_STEP_FIELD, step->path, step->name, 0});
        } else if (!sc_map_find(&g->wholes, sc_map_key(step->path, SC_T_timeSamples))) {
            (void)SC_PUSH(g->context, &g->touches, (touch){SC_STEP_SAMPLE, step->path, 0, step->time});
        }
    }
    if (g->touches.count)
        g->touches.count =
            sc_sort_distinct(g->touches.data, g->touches.count, sizeof(touch), touch_order, g->context);
}

static void borrow_field(gathering *g, const sc_spec *spec, sc_spec *copy, sc_token name)
{
    const sc_value *value = sc_spec_field(spec, name);
    if (value && copy)
        sc_spec_set_field(g->excerpt, copy, name, *value);
}

/* The spec's place in the excerpt, with only what text needs to declare it. NULL on failure. */
static sc_spec *outline(gathering *g, const sc_spec *spec)
{
    if (!spec->parent)
        return &g->excerpt->root;
    sc_spec *parent = outline(g, spec->parent);
    sc_spec *copy = sc_spec_find(g->excerpt, parent, sc_member_kind_of(spec->type), spec->name);
    if (copy || !parent)
        return copy;
    copy = sc_spec_add(g->excerpt, parent, (sc_spec_type)spec->type, spec->name);
    if (sc_member_kind_of(spec->type) == SC_PROPERTIES) {
        borrow_field(g, spec, copy, SC_T_typeName);
        borrow_field(g, spec, copy, SC_T_variability);
    }
    return copy;
}

/* Takes the touched samples of one attribute, from `first` on, in one go. */
static void borrow_samples(gathering *g, const sc_spec *attribute, sc_spec *copy, const touch *first)
{
    const sc_value *field = sc_spec_typed_field(attribute, SC_T_timeSamples, SC_TYPE_TIME_SAMPLES);
    if (!field || sc_spec_field(copy, SC_T_timeSamples))
        return;
    const touch *end = first;
    while (end < g->touches.data + g->touches.count && end->kind == first->kind && end->path == first->path)
        end++;
    const sc_samples *all = field->data;
    sc_samples *some = SC_NEW(&g->excerpt->arena, sc_samples);
    double *times = SC_ARRAY(&g->excerpt->arena, double, (size_t)(end - first));
    sc_value *values = SC_ARRAY(&g->excerpt->arena, sc_value, (size_t)(end - first));
    if (!some || !times || !values)
        return;
    *some = (sc_samples){.has_edits = all->has_edits, .times = times, .values = values};
    for (const touch *t = first; t < end; t++) {
        uint32_t up_to = sc_times_up_to(all->times, all->count, t->number);
        if (up_to && all->times[up_to - 1] == t->number) {
            times[some->count] = all->times[up_to - 1];
            values[some->count++] = sc_samples_value(all, up_to - 1);
        }
    }
    sc_spec_set_field(g->excerpt, copy, SC_T_timeSamples, sc_value_pointing(SC_TYPE_TIME_SAMPLES, some, 1));
}

static void gather(gathering *g, const touch *t, sc_text *out)
{
    sc_text_add(out, t->kind == SC_STEP_MEMBER  ? SC_STR("spec ")
                     : t->kind == SC_STEP_FIELD ? SC_STR("field ")
                                                : SC_STR("sample "));
    if (t->kind == SC_STEP_FIELD)
        sc_text_add(out, sc_token_str(g->context, t->field));
    else
        sc_text_add_double(out, t->number);
    sc_text_add_char(out, ' ');
    sc_path_write(out, t->path);
    sc_text_add_char(out, '\n');

    const sc_spec *spec = sc_layer_find(g->layer, t->path);
    sc_spec *copy = spec ? outline(g, spec) : NULL;
    if (copy && t->kind == SC_STEP_MEMBER) {
        sc_spec_set_fields(copy, spec->fields, spec->field_count);
        copy->members = spec->members;
    } else if (copy && t->kind == SC_STEP_FIELD) {
        borrow_field(g, spec, copy, t->field);
    } else if (copy) {
        borrow_samples(g, spec, copy, t);
    }
}

static scrim_status write_patch(gathering *g, const sc_changes *changes, sc_text *out, scrim_error *error)
{
    sc_text_add(out, SC_STR(SC_PATCH_HEADER));
    for (size_t i = 0; i < changes->steps.count; i++) {
        if (changes->steps.data[i].kind == SC_STEP_CONTENT) {
            sc_text_add(out, SC_STR("layer\n"));
            return sc_usda_write(g->layer, sc_text_writer(out), error);
        }
    }
    unsigned mark = sc_mark(g->context);
    list_touches(g, changes);
    if (sc_stopped(g->context, mark) || !(g->excerpt = sc_layer_create(g->context, g->layer->identifier)))
        return SCRIM_ERROR_MEMORY;
    g->excerpt->store = g->layer->store;
    for (size_t i = 0; i < g->touches.count; i++)
        gather(g, &g->touches.data[i], out);
    return sc_usda_write(g->excerpt, sc_text_writer(out), error);
}

scrim_status sc_patch_write(const sc_changes *changes, const sc_layer *layer, sc_text *out,
                            scrim_error *error)
{
    gathering g = {.context = layer->context, .layer = layer};
    unsigned mark = sc_mark(g.context);
    scrim_status status = write_patch(&g, changes, out, error);
    sc_layer_release(g.excerpt);
    sc_map_release(g.context, &g.wholes);
    SC_VEC_FREE(g.context, &g.touches);
    return sc_check(g.context, mark, status, error);
}
