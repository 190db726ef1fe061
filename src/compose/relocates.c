#include "compose/relocates.h"

/* A fact's value is an index into the items, plus one. */
typedef enum fact { IS_SOURCE, IS_TARGET, IS_SHARED_TARGET, IS_NAME, IS_ABOVE } fact;

static const sc_relocation *recall(const sc_relocates *relocates, fact kind, uint32_t id)
{
    const sc_map_value *value = sc_map_find(&relocates->facts, sc_map_key(kind, id));
    return value ? &relocates->items.data[value->number - 1] : NULL;
}

/* False if it was known already. */
static bool note(scrim_context *context, sc_relocates *relocates, fact kind, uint32_t id, size_t index)
{
    sc_map_value *value = id ? sc_map_insert(context, &relocates->facts, sc_map_key(kind, id)) : NULL;
    if (!value || value->number)
        return false;
    value->number = index + 1;
    return true;
}

const sc_relocation *sc_relocation_from(const sc_relocates *relocates, sc_path source)
{
    return recall(relocates, IS_SOURCE, source);
}

const sc_relocation *sc_relocation_to(const sc_relocates *relocates, sc_path target)
{
    return recall(relocates, IS_TARGET, target);
}

bool sc_relocates_use_name(const sc_relocates *relocates, sc_token name)
{
    return recall(relocates, IS_NAME, name);
}

bool sc_relocates_reach(const sc_relocates *relocates, sc_path path)
{
    return recall(relocates, IS_ABOVE, path);
}

static void refuse(sc_diagnostics *diagnostics, const sc_relocation *item, const char *cause)
{
    sc_report(diagnostics, "bad-relocate", (sc_place){item->file, item->source},
              "the relocation to <%s> is ignored: %s", sc_path_text(diagnostics->arena.context, item->target),
              cause);
}

static bool is_plain_prim(const scrim_context *context, sc_path path)
{
    return sc_path_is(context, path, SC_PATH_PRIM) && !sc_path_get(context, path)->flags;
}

static const char *own_fault(const scrim_context *context, const sc_relocation *item)
{
    if (!is_plain_prim(context, item->source) || (item->target && !is_plain_prim(context, item->target)))
        return "both ends must be prim paths without variant selections";
    if (sc_path_depth(context, item->source) == 1)
        return "a root prim cannot be moved";
    if (sc_path_has_prefix(context, item->source, item->target) ||
        sc_path_has_prefix(context, item->target, item->source))
        return "the target is the source, or lies above or below it";
    return NULL;
}

void sc_relocates_add(sc_relocates *relocates, const sc_layer *layer, sc_diagnostics *diagnostics)
{
    scrim_context *context = layer->context;
    const sc_value *field = sc_spec_typed_field(&layer->root, SC_T_layerRelocates, SC_TYPE_RELOCATES);
    for (uint32_t i = 0; field && i < field->count; i++) {
        sc_relocate authored = ((const sc_relocate *)field->data)[i];
        sc_relocation item = {sc_path_absolute(context, authored.source, SC_PATH_ROOT),
                              sc_path_absolute(context, authored.target, SC_PATH_ROOT), 0, layer->identifier};
        size_t index = relocates->items.count;
        const char *fault = own_fault(context, &item);
        if (fault) {
            refuse(diagnostics, &item, fault);
        } else if (!sc_relocation_from(relocates, item.source) && SC_PUSH(context, &relocates->items, item)) {
            note(context, relocates, IS_SOURCE, item.source, index);
            if (!note(context, relocates, IS_TARGET, item.target, index))
                note(context, relocates, IS_SHARED_TARGET, item.target, index);
        }
    }
}

/* The relocation of that kind at `path` or its nearest ancestor. */
static const sc_relocation *nearest(const scrim_context *context, const sc_relocates *relocates, fact kind,
                                    sc_path path)
{
    const sc_relocation *found = NULL;
    for (; path && !found; path = sc_path_parent(context, path))
        found = recall(relocates, kind, path);
    return found;
}

static const char *conflict(const scrim_context *context, const sc_relocates *relocates,
                            const sc_relocation *item)
{
    if (recall(relocates, IS_SHARED_TARGET, item->target))
        return "another prim is moved to the same place";
    if (sc_relocation_to(relocates, item->source))
        return "its source is the target of another; move the prim in one step";
    if (nearest(context, relocates, IS_SOURCE, item->target) ||
        nearest(context, relocates, IS_SOURCE, sc_path_parent(context, item->source)))
        return "it uses a path that another relocation moves away; use the new path";
    return NULL;
}

/* Empty where relocations chase each other, so that the prim came from nowhere. */
static sc_path find_origin(scrim_context *context, const sc_relocates *relocates, sc_path path)
{
    for (size_t step = 0; step < SC_MIN(relocates->items.count, context->limits[SCRIM_LIMIT_NESTING]);
         step++) {
        const sc_relocation *above = nearest(context, relocates, IS_TARGET, path);
        if (!above)
            return path;
        path = sc_path_replace_prefix(context, path, above->target, above->source);
    }
    return 0;
}

static void note_end(scrim_context *context, sc_relocates *relocates, sc_path path, size_t index)
{
    note(context, relocates, IS_NAME, sc_path_name(context, path), index);
    while (note(context, relocates, IS_ABOVE, path, index))
        path = sc_path_parent(context, path);
}

void sc_relocates_finish(scrim_context *context, sc_relocates *relocates, sc_diagnostics *diagnostics)
{
    sc_relocation *items = relocates->items.data;
    for (size_t i = 0; i < relocates->items.count; i++) {
        const char *fault = conflict(context, relocates, &items[i]);
        if (fault)
            refuse(diagnostics, &items[i], fault);
        items[i].origin = fault ? 0 : items[i].source;
    }
    sc_map_clear(context, &relocates->facts);
    size_t kept = 0;
    for (size_t i = 0; i < relocates->items.count; i++) {
        if (!items[i].origin)
            continue;
        note(context, relocates, IS_SOURCE, items[i].source, kept);
        note(context, relocates, IS_TARGET, items[i].target, kept);
        items[kept++] = items[i];
    }
    relocates->items.count = kept;
    for (size_t i = 0; i < kept; i++) {
        items[i].origin = find_origin(context, relocates, items[i].source);
        if (!items[i].origin)
            sc_report(diagnostics, "bad-relocate", (sc_place){items[i].file, items[i].source},
                      "the relocation to <%s> finds nothing: its source comes from a loop of relocations",
                      sc_path_text(context, items[i].target));
        note_end(context, relocates, items[i].source, i);
        note_end(context, relocates, items[i].target, i);
        note_end(context, relocates, items[i].origin, i);
    }
}

void sc_relocates_release(scrim_context *context, sc_relocates *relocates)
{
    SC_VEC_FREE(context, &relocates->items);
    sc_map_release(context, &relocates->facts);
}

sc_path_map sc_relocates_map(const sc_relocates *relocates, sc_path path, sc_arena *arena)
{
    sc_path_pair *pairs = sc_relocates_reach(relocates, path)
                              ? SC_ARRAY(arena, sc_path_pair, relocates->items.count + 1)
                              : NULL;
    if (!pairs)
        return sc_path_map_identity();
    size_t count = 0;
    pairs[count++] = (sc_path_pair){SC_PATH_ROOT, SC_PATH_ROOT};
    for (size_t i = 0; i < relocates->items.count; i++) {
        const sc_relocation *item = &relocates->items.data[i];
        if (!item->target)
            continue;
        if (sc_path_has_prefix(arena->context, item->origin, path))
            pairs[count++] = (sc_path_pair){item->origin, item->target};
        else if (sc_path_has_prefix(arena->context, item->source, path))
            pairs[count++] = (sc_path_pair){item->source, item->target};
    }
    return sc_path_map_from(arena, pairs, count);
}
