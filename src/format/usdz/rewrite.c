#include "format/usdz/rewrite.h"

#include "base/map.h"
#include "layer/list_op.h"

typedef struct rewriter {
    scrim_context *context;
    unsigned mark;
    const sc_layer *layer;
    sc_layer *copy;
    sc_asset_mapper map;
    void *user;
    const sc_spec *spec;
    sc_token field;
    scrim_status status;
    scrim_error *error;
} rewriter;

static void rewrite_value(rewriter *r, sc_value *value);

/* Points a value at its own copy of `count` items. NULL on failure. */
static void *unshare(rewriter *r, sc_value *value, size_t count, size_t size)
{
    void *items = sc_arena_copy(&r->copy->arena, value->data, count, size);
    if (items)
        value->data = items;
    return items;
}

static sc_token map_path(rewriter *r, sc_asset_use use)
{
    use.spec = r->spec;
    use.field = r->field;
    return use.path.size ? r->map(r->user, &use) : 0;
}

static void rewrite_paths(rewriter *r, sc_value *value, sc_asset_use use)
{
    sc_str *paths = unshare(r, value, value->count, sizeof *paths);
    for (uint32_t i = 0; paths && i < value->count; i++) {
        use.path = paths[i];
        sc_token mapped = map_path(r, use);
        if (mapped)
            paths[i] = sc_token_str(r->context, mapped);
    }
}

/* Two spellings of a path may have become one, and no file may list an arc twice. Returns the new count. */
static uint32_t drop_repeats(scrim_context *context, sc_type type, sc_reference *arcs, uint32_t count)
{
    sc_map seen = {0};
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        sc_map_value *alike = sc_map_insert(context, &seen, sc_map_key(arcs[i].asset, arcs[i].prim) + 1);
        uint32_t same = alike && alike->number++ ? 0 : kept;
        while (same < kept && !sc_list_op_items_equal(type, &arcs[same], &arcs[i]))
            same++;
        if (same == kept)
            arcs[kept++] = arcs[i];
    }
    sc_map_release(context, &seen);
    return kept;
}

static void rewrite_arcs(rewriter *r, sc_value *value)
{
    sc_list_op *op = unshare(r, value, 1, sizeof *op);
    for (size_t part = 0; op && part < SC_LIST_PART_COUNT; part++) {
        sc_reference *arcs = sc_arena_copy(&r->copy->arena, op->items[part], op->counts[part], sizeof *arcs);
        if (!arcs)
            return;
        op->items[part] = arcs;
        bool changed = false;
        for (uint32_t i = 0; i < op->counts[part]; i++) {
            sc_token mapped = map_path(r, (sc_asset_use){.path = sc_token_str(r->context, arcs[i].asset),
                                                         .is_deleted = part == SC_LIST_DELETED,
                                                         .is_arc = true});
            if (mapped)
                arcs[i].asset = mapped;
            changed |= mapped != 0;
            rewrite_value(r, &arcs[i].custom_data);
        }
        if (changed && op->counts[part] > 1)
            op->counts[part] = drop_repeats(r->context, (sc_type)value->type, arcs, op->counts[part]);
    }
}

static void rewrite_dictionary(rewriter *r, sc_value *value)
{
    sc_field *entries = unshare(r, value, value->count, sizeof *entries);
    for (uint32_t i = 0; entries && i < value->count; i++) {
        sc_str name = sc_token_str(r->context, entries[i].name);
        if (r->field == SC_T_clips && sc_str_equal(name, SC_STR("templateAssetPath")) &&
            sc_value_is(&entries[i].value, SC_TYPE_STRING))
            rewrite_paths(r, &entries[i].value, (sc_asset_use){.clip_set = value});
        else if (r->field == SC_T_assetInfo && sc_str_equal(name, SC_STR("identifier")) &&
                 sc_value_is(&entries[i].value, SC_TYPE_ASSET))
            rewrite_paths(r, &entries[i].value, (sc_asset_use){.is_label = true});
        else
            rewrite_value(r, &entries[i].value);
    }
}

static void rewrite_samples(rewriter *r, sc_value *value)
{
    if (!sc_str_starts(sc_value_str(r->context, sc_spec_field(r->spec, SC_T_typeName)), SC_STR("asset")))
        return;
    sc_samples *samples = unshare(r, value, 1, sizeof *samples);
    sc_value *values = samples ? SC_ARRAY(&r->copy->arena, sc_value, samples->count) : NULL;
    if (!values)
        return;
    for (uint32_t i = 0; i < samples->count && r->status == SCRIM_OK; i++) {
        values[i] = sc_samples_value(samples, i);
        r->status = sc_layer_load(r->layer, &values[i], &r->copy->arena, r->error);
        if (r->status == SCRIM_OK)
            rewrite_value(r, &values[i]);
    }
    samples->values = values;
    samples->stored = NULL;
}

static void rewrite_value(rewriter *r, sc_value *value)
{
    if (value->type == SC_TYPE_ASSET && value->flags & SC_VALUE_EDIT) {
        sc_array_edit *edit = unshare(r, value, 1, sizeof *edit);
        if (edit)
            rewrite_value(r, &edit->literals);
    } else if (value->type == SC_TYPE_ASSET) {
        rewrite_paths(r, value, (sc_asset_use){.is_arc = false});
    } else if (value->type == SC_TYPE_STRING_VECTOR && r->field == SC_T_subLayers) {
        rewrite_paths(r, value, (sc_asset_use){.is_arc = true});
    } else if (value->type == SC_TYPE_REFERENCE_LIST_OP || value->type == SC_TYPE_PAYLOAD_LIST_OP) {
        rewrite_arcs(r, value);
    } else if (value->type == SC_TYPE_DICTIONARY) {
        rewrite_dictionary(r, value);
    } else if (value->type == SC_TYPE_TIME_SAMPLES) {
        rewrite_samples(r, value);
    }
}

static void copy_spec(rewriter *r, const sc_spec *from, sc_spec *to)
{
    sc_field *fields = sc_arena_copy(&r->copy->arena, from->fields, from->field_count, sizeof *fields);
    if (!to || !fields || r->status != SCRIM_OK || sc_stopped(r->context, r->mark))
        return;
    r->spec = from;
    for (uint32_t i = 0; i < from->field_count; i++) {
        r->field = fields[i].name;
        rewrite_value(r, &fields[i].value);
    }
    sc_spec_set_fields(to, fields, from->field_count);
    for (unsigned kind = 0; kind < SC_MEMBER_KINDS; kind++) {
        sc_spec_list members = sc_spec_members(from, (sc_member_kind)kind);
        for (uint32_t i = 0; i < members.count; i++) {
            const sc_spec *member = members.items[i];
            copy_spec(r, member, sc_spec_add(r->copy, to, (sc_spec_type)member->type, member->name));
        }
    }
}

scrim_status sc_layer_rewrite(const sc_layer *layer, sc_asset_mapper map, void *user, sc_layer **copy,
                              scrim_error *error)
{
    scrim_context *context = layer->context;
    rewriter r = {.context = context,
                  .mark = sc_mark(context),
                  .layer = layer,
                  .map = map,
                  .user = user,
                  .error = error};
    r.copy = sc_layer_create(context, layer->identifier);
    if (r.copy) {
        r.copy->location = layer->location;
        r.copy->store = layer->store;
        r.copy->source = layer->source;
        r.copy->evict_source = layer->evict_source;
        copy_spec(&r, &layer->root, &r.copy->root);
    }
    scrim_status status = sc_check(context, r.mark, r.status, error);
    *copy = status == SCRIM_OK ? r.copy : NULL;
    if (status != SCRIM_OK)
        sc_layer_release(r.copy);
    return status;
}
