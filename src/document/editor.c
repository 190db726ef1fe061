/* What all ops share, and the way from an op to its function. */
#include "document/editor.h"

#include "base/error.h"
#include "document/op_forms.h"
#include "document/patch.h"

scrim_status sc_editor_refuse(const sc_editor *e, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    scrim_status status = sc_vfail(e->error, SCRIM_ERROR_ARGUMENT, format, arguments);
    va_end(arguments);
    return status;
}

scrim_status sc_parse_prim_path(scrim_context *context, const char *text, bool root_too, sc_path *path,
                                scrim_error *error)
{
    *path = sc_path_parse(context, sc_str_from(text));
    if ((root_too && *path == SC_PATH_ROOT) ||
        (sc_path_is(context, *path, SC_PATH_PRIM) && !sc_path_get(context, *path)->flags))
        return SCRIM_OK;
    return sc_fail(error, SCRIM_ERROR_ARGUMENT, "\"%s\" is not a prim path such as /World/Chair",
                   sc_str_from(text).data);
}

scrim_status sc_editor_find(sc_editor *e, sc_path path, const sc_prim **prim)
{
    sc_document *document = e->document;
    size_t first = e->seen;
    e->seen = e->changes->steps.count;
    if (first < e->seen || document->stage->composed.emptied)
        SC_TRY(sc_stage_update(document->stage, e->changes, first, &document->notice, e->error));
    *prim = sc_stage_find(document->stage, path).prim;
    return SCRIM_OK;
}

bool sc_document_authors(const sc_document *document, sc_path path)
{
    for (int layer = SCRIM_LAYER_ROOT; layer < SC_EDIT_LAYERS; layer++)
        if (sc_layer_find(document->layers[layer], path))
            return true;
    return false;
}

scrim_status sc_editor_exists(sc_editor *e, sc_path path, bool *exists)
{
    const sc_prim *prim;
    if ((*exists = sc_document_authors(e->document, path)))
        return SCRIM_OK;
    SC_TRY(sc_editor_find(e, path, &prim));
    *exists = prim != NULL;
    return SCRIM_OK;
}

scrim_status sc_editor_require(sc_editor *e, sc_path path)
{
    const sc_prim *prim;
    if (sc_document_authors(e->document, path))
        return SCRIM_OK;
    SC_TRY(sc_editor_find(e, path, &prim));
    if (!prim)
        return sc_fail(e->error, SCRIM_ERROR_NOT_FOUND, "there is no prim at %s",
                       sc_path_text(e->context, path));
    for (; prim; prim = prim->parent)
        if (prim->flags & SC_PRIM_PROTOTYPE)
            return sc_editor_refuse(e, "%s lies inside an instance, where opinions have no effect",
                                    sc_path_text(e->context, path));
    return SCRIM_OK;
}

scrim_status sc_editor_check_depth(const sc_editor *e, sc_path path, uint32_t height)
{
    /* The braces of time samples make one more level in the saved text. */
    if (path && sc_path_depth(e->context, path) + height < e->context->limits[SCRIM_LIMIT_NESTING])
        return SCRIM_OK;
    return sc_fail_limit(e->context, e->error, SCRIM_LIMIT_NESTING, "the prim would be nested too deeply");
}

scrim_status sc_editor_units(sc_editor *e, sc_units *units)
{
    if (e->document->units.meters == 0) {
        SC_TRY(sc_stage_units(e->document->stage, units, e->error));
        e->document->units = *units;
    }
    *units = e->document->units;
    return SCRIM_OK;
}

void sc_editor_set(sc_editor *e, sc_spec *spec, sc_token field, sc_value value)
{
    sc_change_field(e->changes, e->layer, spec, field, &value);
}

typedef struct wanted_item {
    sc_type type;
    const void *item;
} wanted_item;

static bool is_item(sc_map_value known, const void *wanted)
{
    const wanted_item *w = wanted;
    return sc_list_op_items_equal(w->type, known.pointer, w->item);
}

void sc_editor_set_list(sc_editor *e, sc_spec *spec, sc_token field, sc_type type, sc_list_op list)
{
    size_t size = sc_list_op_item_size(type);
    for (int part = 0; part < SC_LIST_PART_COUNT; part++) {
        uint32_t count = list.counts[part], kept = 0;
        char *items = count > 1 ? sc_arena_copy(e->scratch, list.items[part], count, size) : NULL;
        if (!items)
            continue;
        sc_map seen = {0};
        for (uint32_t i = 0; i < count; i++) {
            char *item = memmove(items + kept * size, items + i * size, size);
            /* Every item starts with a token or a path. */
            sc_map_value *known = sc_map_insert_hashed(e->context, &seen, sc_hash_bytes(0, item, 4), is_item,
                                                       &(wanted_item){type, item});
            if (known && !known->pointer) {
                known->pointer = item;
                kept++;
            }
        }
        sc_map_release(e->context, &seen);
        list.items[part] = items;
        list.counts[part] = kept;
    }
    sc_editor_set(e, spec, field, sc_value_pointing(type, &list, 1));
}

static scrim_status replace_source(sc_editor *e, const scrim_op *op, sc_path path)
{
    (void)path;
    sc_layer *source;
    SC_TRY(sc_layer_from_bytes(e->context, sc_token_from(e->context, SC_STR("text")), sc_str_from(op->text),
                               &source, e->error));
    sc_change_content(e->changes, e->layer, source);
    return SCRIM_OK;
}

static scrim_status restore(sc_editor *e, const scrim_op *op, sc_path path)
{
    (void)path;
    return sc_patch_apply(e->changes, e->layer, sc_str_from(op->text), e->error);
}

/* Whether the view layer's specs at or above a path could decide if a prim exists, or what it has. */
static bool view_bears_on(const sc_document *document, sc_path path)
{
    const sc_layer *view = document->layers[SCRIM_LAYER_VIEW];
    const sc_spec *spec = sc_layer_find(view, path);
    if (spec && (sc_spec_members(spec, SC_PROPERTIES).count ||
                 (!sc_layer_find(document->layers[SCRIM_LAYER_ROOT], path) &&
                  !sc_layer_find(document->layers[SCRIM_LAYER_RUNTIME], path))))
        return true;
    for (; path; path = sc_path_parent(document->context, path))
        if ((spec = sc_layer_find(view, path)) && spec->field_count > (path != SC_PATH_ROOT))
            return true;
    return false;
}

/* The view layer also reaches a prim through the classes and internal references of it and its ancestors. */
static scrim_status note_view(sc_editor *e, const scrim_op *op, sc_path path)
{
    const sc_document *document = e->document;
    if (e->leans_on_view || e->target == SCRIM_LAYER_VIEW ||
        sc_layer_is_empty(document->layers[SCRIM_LAYER_VIEW]))
        return SCRIM_OK;
    e->leans_on_view = op->kind == SCRIM_OP_MOVE_PRIM || view_bears_on(document, path);
    for (sc_path above = path; above && !e->leans_on_view; above = sc_path_parent(e->context, above)) {
        const sc_prim *prim;
        SC_TRY(sc_editor_find(e, above, &prim));
        const sc_graph *graph = prim ? prim->index.graph : NULL;
        for (uint32_t i = 1; graph && i < graph->count; i++) {
            if (graph->nodes[i].site.stack != graph->nodes[0].site.stack)
                continue;
            sc_path site =
                sc_path_strip_variants(e->context, sc_index_site_path(e->context, &prim->index, i));
            e->leans_on_view |=
                view_bears_on(document, sc_path_replace_prefix(e->context, path, above, site));
        }
    }
    return SCRIM_OK;
}

/* Edits come back to the same prims, and one look-up is far quicker than one for each name in the path. */
static scrim_status read_path(const sc_editor *e, const scrim_op *op, sc_path *path)
{
    sc_map *parsed = &e->document->registry->parsed_paths;
    sc_str text = sc_str_from(op->path);
    sc_map_value *known = sc_map_find(parsed, sc_token_find(e->context, text));
    if (known) {
        *path = (sc_path)known->number;
        return SCRIM_OK;
    }
    SC_TRY(sc_parse_prim_path(e->context, op->path, op->kind == SCRIM_OP_ADD_PRIM, path, e->error));
    sc_token key = *path == SC_PATH_ROOT ? 0 : sc_token_from(e->context, text);
    if (key && (known = sc_map_insert(e->context, parsed, key)))
        known->number = *path;
    return SCRIM_OK;
}

scrim_status sc_editor_run(sc_editor *e, const scrim_op *op)
{
    static sc_op_function *const functions[] = {[SCRIM_OP_REPLACE_SOURCE] = replace_source,
                                                [SCRIM_OP_ADD_PRIM] = sc_op_add_prim,
                                                [SCRIM_OP_REMOVE_PRIM] = sc_op_remove_prim,
                                                [SCRIM_OP_MOVE_PRIM] = sc_op_move_prim,
                                                [SCRIM_OP_SET_TRANSLATE] = sc_op_set_transform,
                                                [SCRIM_OP_SET_ROTATE] = sc_op_set_transform,
                                                [SCRIM_OP_SET_ATTRIBUTE] = sc_op_set_value,
                                                [SCRIM_OP_SET_TIME_SAMPLE] = sc_op_set_value,
                                                [SCRIM_OP_REMOVE_TIME_SAMPLE] = sc_op_remove_time_sample,
                                                [SCRIM_OP_SET_RELATIONSHIP] = sc_op_set_targets,
                                                [SCRIM_OP_SET_CONNECTION] = sc_op_set_targets,
                                                [SCRIM_OP_SET_API_SCHEMAS] = sc_op_set_api_schemas,
                                                [SCRIM_OP_SET_VARIANT_SELECTION] =
                                                    sc_op_set_variant_selection,
                                                [SCRIM_OP_SET_PAYLOAD] = sc_op_set_payload,
                                                [SCRIM_OP_SET_ACTIVE] = sc_op_set_active,
                                                [SCRIM_OP_ATTACH_COMPONENT] = sc_op_attach,
                                                [SCRIM_OP_DETACH_COMPONENT] = sc_op_detach,
                                                [SCRIM_OP_RESTORE] = restore};
    sc_document *document = e->document;
    SC_TRY(sc_op_check(op, e->error));
    sc_path path = 0;
    if (op->kind == SCRIM_OP_REPLACE_SOURCE || op->kind == SCRIM_OP_RESTORE)
        document->units.meters = 0;
    else
        SC_TRY(read_path(e, op, &path));
    if (e->scope)
        SC_TRY(sc_editor_check_scope(e, op, path));
    SC_TRY(note_view(e, op, path));
    if (op->kind != SCRIM_OP_ATTACH_COMPONENT && op->kind != SCRIM_OP_DETACH_COMPONENT &&
        !SC_PUSH(e->context, &document->registry->ops, op))
        return SCRIM_ERROR_MEMORY;
    return functions[op->kind](e, op, path);
}
