#include "stage/origin.h"

#include "base/error.h"
#include "stage/samples.h"

sc_str sc_origin_asset_path(const sc_reader *reader, const sc_origin *origin, sc_str authored)
{
    if (!sc_is_expression(authored))
        return authored;
    const sc_index *index = origin->index;
    sc_str path;
    const char *fault = sc_expression_string(
        reader->arena, index->graph->nodes[origin->node].site.stack->variables, authored, &path);
    if (fault) {
        sc_path at = origin->property
                         ? sc_path_property(reader->stage->context, index->path, origin->property)
                         : index->path;
        sc_report(reader->diagnostics, "bad-expression", (sc_place){origin->layer->identifier, at},
                  "cannot evaluate %.*s: %s", SC_STR_ARGS(authored), fault);
    }
    return fault ? SC_STR("") : path;
}

static sc_str *own_texts(sc_value *value, sc_arena *arena)
{
    sc_str *texts = sc_arena_copy(arena, value->data, value->count, sizeof *texts);
    if (texts)
        value->data = texts;
    return texts;
}

static void rewrite_assets(const sc_reader *reader, const sc_origin *origin, sc_value *value)
{
    sc_str *paths = own_texts(value, reader->arena);
    for (uint32_t i = 0; paths && i < value->count; i++) {
        sc_str path = sc_origin_asset_path(reader, origin, paths[i]);
        sc_token changed = path.size ? origin->assets->rewrite(origin->assets->user, origin->layer, path) : 0;
        paths[i] = sc_token_str(reader->stage->context, changed);
    }
}

void sc_value_change_expressions(const sc_reader *reader, sc_value *value, sc_expression_change change)
{
    if (value->type != SC_TYPE_PATH_EXPRESSION || (value->flags & SC_VALUE_EDIT))
        return;
    sc_str *texts = own_texts(value, reader->arena);
    for (uint32_t i = 0; texts && i < value->count; i++) {
        if (!sc_path_expression_change(&texts[i], change, reader->arena)) {
            scrim_error cause;
            sc_fail(&cause, SCRIM_ERROR_LIMIT, "a path expression grows past 16 MiB as it is composed");
            sc_report_loss(reader->diagnostics, &cause);
        }
        change.weaker = change.weaker ? change.weaker + 1 : NULL;
    }
}

typedef struct mapping {
    scrim_context *context;
    sc_path_map map;
} mapping;

static sc_path to_stage(const void *user, sc_path path)
{
    const mapping *m = user;
    return sc_path_map_authored(m->context, m->map, path);
}

static void export_entries(const sc_reader *reader, const sc_origin *origin, sc_value *dictionary)
{
    const sc_field *entries = dictionary->data;
    sc_field *copy = NULL;
    for (uint32_t i = 0; i < dictionary->count; i++) {
        sc_value entry = entries[i].value;
        sc_origin_export(reader, origin, &entry);
        if (entry.stored == entries[i].value.stored)
            continue;
        if (!copy && !(copy = sc_arena_copy(reader->arena, entries, dictionary->count, sizeof *copy)))
            return;
        copy[i].value = entry;
        dictionary->data = copy;
    }
}

void sc_origin_export(const sc_reader *reader, const sc_origin *origin, sc_value *value)
{
    if (value->flags & SC_VALUE_EDIT) {
        sc_array_edit *edit = sc_arena_copy(reader->arena, value->data, 1, sizeof *edit);
        if (edit) {
            sc_origin_export(reader, origin, &edit->literals);
            value->data = edit;
        }
    } else if (value->type == SC_TYPE_TIMECODE) {
        sc_value_retime(value, origin->time, reader->arena);
    } else if (value->type == SC_TYPE_ASSET && origin->assets) {
        rewrite_assets(reader, origin, value);
    } else if (value->type == SC_TYPE_PATH_EXPRESSION && origin->node) {
        mapping m = {reader->arena->context, sc_index_map(reader->arena, origin->index, origin->node)};
        sc_value_change_expressions(reader, value, (sc_expression_change){to_stage, &m, NULL});
    } else if (value->type == SC_TYPE_DICTIONARY) {
        export_entries(reader, origin, value);
    }
}
