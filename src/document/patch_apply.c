/* Applying a patch. Its subtrees are all taken out before any is put back, since their places assume that. */
#include "base/error.h"
#include "base/number.h"
#include "document/bytes.h"
#include "document/patch.h"
#include "layer/members.h"

typedef struct patching {
    sc_changes *changes;
    sc_layer *layer;
    sc_layer *excerpt;
    scrim_error *error;
} patching;

typedef struct entry {
    sc_str line, kind, argument;
    sc_path path;
} entry;

/* What comes before the first `separator`, which is dropped too. */
static sc_str take(sc_str *text, char separator)
{
    const char *found = memchr(text->data, separator, text->size);
    sc_str taken = {text->data, found ? (size_t)(found - text->data) : text->size};
    *text = sc_str_slice(*text, taken.size + (found != NULL), text->size);
    return taken;
}

static entry take_entry(scrim_context *context, sc_str *list)
{
    entry e = {.line = take(list, '\n')};
    sc_str rest = e.line;
    e.kind = take(&rest, ' ');
    e.argument = take(&rest, ' ');
    e.path = sc_str_starts(rest, SC_STR("/")) ? sc_path_parse(context, rest) : 0;
    return e;
}

static scrim_status misfit(const patching *p, const entry *e)
{
    return sc_fail(p->error, SCRIM_ERROR_FORMAT, "the patch's line `%.*s` does not fit this layer",
                   SC_STR_ARGS(e->line));
}

static sc_spec *graft(const patching *p, sc_spec *parent, const sc_spec *source)
{
    sc_spec *spec = sc_change_add(p->changes, p->layer, parent, (sc_spec_type)source->type, source->name);
    for (uint32_t i = 0; spec && i < source->field_count; i++)
        if (source->fields[i].value.type)
            sc_change_field(p->changes, p->layer, spec, source->fields[i].name, &source->fields[i].value);
    for (int kind = 0; spec && kind < SC_MEMBER_KINDS; kind++) {
        sc_spec_list members = sc_spec_members(source, (sc_member_kind)kind);
        for (uint32_t i = 0; i < members.count; i++)
            graft(p, spec, members.items[i]);
    }
    return spec;
}

static scrim_status restore_subtree(const patching *p, const entry *e)
{
    const sc_spec *source = sc_layer_find(p->excerpt, e->path);
    if (!source)
        return SCRIM_OK;
    sc_spec *parent = sc_layer_find(p->layer, sc_path_parent(p->layer->context, e->path));
    double place;
    if (!parent || sc_layer_find(p->layer, e->path) || !sc_parse_double(e->argument, &place) ||
        !(place >= 0 && place < UINT32_MAX))
        return misfit(p, e);
    sc_spec *spec = graft(p, parent, source);
    if (spec && spec->type == SC_SPEC_PRIM && (uint32_t)place != sc_member_position(spec))
        sc_change_move(p->changes, p->layer, spec, parent, spec->name, (uint32_t)place);
    return SCRIM_OK;
}

static scrim_status restore_sample(const patching *p, const entry *e, sc_spec *spec, const sc_spec *source)
{
    double time;
    if (spec->type != SC_SPEC_ATTRIBUTE || !sc_parse_double(e->argument, &time) || time != time)
        return misfit(p, e);
    const sc_value *field = sc_spec_typed_field(source, SC_T_timeSamples, SC_TYPE_TIME_SAMPLES);
    sc_samples samples = field ? *(const sc_samples *)field->data : (sc_samples){0};
    uint32_t up_to = field ? sc_times_up_to(samples.times, samples.count, time) : 0;
    bool present = up_to && samples.times[up_to - 1] == time;
    sc_change_sample(p->changes, p->layer, spec, time, present ? &samples.values[up_to - 1] : NULL);
    return SCRIM_OK;
}

static scrim_status restore_part(const patching *p, const entry *e)
{
    scrim_context *context = p->layer->context;
    sc_spec *spec = sc_layer_find(p->layer, e->path);
    const sc_spec *source = sc_layer_find(p->excerpt, e->path);
    if (!spec || !source || spec->type != source->type)
        return misfit(p, e);
    const sc_value *type = sc_spec_field(spec, SC_T_typeName);
    if (spec->type == SC_SPEC_ATTRIBUTE && type &&
        sc_value_token(context, type) != sc_value_token(context, sc_spec_field(source, SC_T_typeName)))
        return misfit(p, e);
    if (sc_str_equal(e->kind, SC_STR("sample")))
        return restore_sample(p, e, spec, source);
    sc_token field = sc_token_from(context, e->argument);
    if (!field || !sc_str_equal(e->kind, SC_STR("field")))
        return misfit(p, e);
    const sc_value *value = sc_spec_field(source, field);
    sc_change_field(p->changes, p->layer, spec, field, value && value->type ? value : NULL);
    return SCRIM_OK;
}

static scrim_status restore_all(const patching *p, sc_str list)
{
    scrim_context *context = p->layer->context;
    for (sc_str rest = list; rest.size;) {
        entry e = take_entry(context, &rest);
        if (!sc_str_equal(e.kind, SC_STR("spec")))
            continue;
        if (!sc_path_is(context, e.path, SC_PATH_PRIM) && !sc_path_is(context, e.path, SC_PATH_PROPERTY))
            return misfit(p, &e);
        sc_change_remove(p->changes, p->layer, sc_layer_find(p->layer, e.path));
    }
    while (list.size) {
        entry e = take_entry(context, &list);
        SC_TRY(sc_str_equal(e.kind, SC_STR("spec")) ? restore_subtree(p, &e) : restore_part(p, &e));
    }
    return SCRIM_OK;
}

scrim_status sc_patch_apply(sc_changes *changes, sc_layer *layer, sc_str text, scrim_error *error)
{
    scrim_context *context = layer->context;
    unsigned mark = sc_mark(context);
    if (!sc_str_starts(text, SC_STR(SC_PATCH_HEADER)))
        return sc_fail(error, SCRIM_ERROR_FORMAT, "the text is no patch, or one of a later version");
    (void)take(&text, '\n');
    sc_str list = text;
    while (text.size && text.data[0] != '#')
        (void)take(&text, '\n');
    list.size -= text.size;

    patching p = {changes, layer, NULL, error};
    SC_TRY(sc_layer_from_bytes(context, sc_token_from(context, SC_STR("patch")), text, &p.excerpt, error));
    scrim_status status = SCRIM_OK;
    if (sc_str_equal(list, SC_STR("layer\n"))) {
        sc_change_content(changes, layer, p.excerpt);
    } else {
        status = restore_all(&p, list);
        sc_layer_release(p.excerpt);
    }
    return sc_check(context, mark, status, error);
}
