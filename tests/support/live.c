#include "support/live.h"

#include "format/format.h"
#include "stage/resolve.h"

/* Facts of the prim itself. A change in the first needs a resync. */
enum { STRUCTURE = INT32_MAX, METADATA = 0 };

SC_PRINTF(2, 3) static const char *fault(scrim_context *context, const char *format, ...)
{
    sc_text text;
    sc_text_init(&text, context);
    va_list arguments;
    va_start(arguments, format);
    sc_text_vformat(&text, format, arguments);
    va_end(arguments);
    return sc_token_text(context, sc_text_finish_token(&text));
}

static void copy_options(sc_stage *fresh, const sc_stage *live)
{
    scrim_context *context = live->context;
    for (size_t i = 0; i < live->scope.mask.count; i++)
        assert_true(SC_PUSH(context, &fresh->scope.mask, live->scope.mask.data[i]));
    for (size_t i = 0; i < live->scope.rules.count; i++)
        assert_true(SC_PUSH(context, &fresh->scope.rules, live->scope.rules.data[i]));
    for (size_t i = 0; i < live->fallbacks.count; i++)
        assert_true(SC_PUSH(context, &fresh->fallbacks, live->fallbacks.data[i]));
    for (size_t i = 0; i < live->muted.capacity; i++)
        if (live->muted.entries[i].key)
            *sc_map_insert(context, &fresh->muted, live->muted.entries[i].key - 1) =
                live->muted.entries[i].value;
}

/* An ordinary stage over the very layers that a live one has. Release it with sc_stage_release().
 * Any instance may be a prototype's source, and arcs that lead from inside it back to that instance can tell
 * which, so the fresh stage makes the same choice. */
static sc_stage *compose_afresh(const sc_stage *live)
{
    sc_stage *fresh = sc_stage_create(live->context);
    fresh->layers.assets = fresh->assets = sc_assets_retain(live->assets);
    fresh->model = live;
    fresh->layers.supplier = live->layers.supplier;
    for (size_t i = 0; i < live->layers.all.count; i++) {
        const sc_layer_entry *entry = live->layers.all.data[i];
        if (entry->layer)
            sc_layer_set_adopt(&fresh->layers, entry->identifier, entry->layer)->unlisted = entry->unlisted;
    }
    if (live->choices.layer)
        sc_layer_set_adopt(&fresh->layers, live->choices.identifier, live->choices.layer)->unlisted = true;
    copy_options(fresh, live);
    fresh->root_layer = sc_layer_set_entry(&fresh->layers, live->root_layer->identifier);
    for (; fresh->session_count < live->session_count; fresh->session_count++)
        fresh->session_layers[fresh->session_count] =
            sc_layer_set_entry(&fresh->layers, live->session_layers[fresh->session_count]->identifier);
    /* Reading the schemas would take most of the time. The live stage keeps the definitions that this adds.
     */
    fresh->definitions = live->definitions;
    assert_int_equal(sc_stage_compose(fresh, SC_PATH_ROOT, NULL), SCRIM_OK);
    ((sc_stage *)live)->definitions = fresh->definitions;
    fresh->definitions = (sc_definitions){0};
    return fresh;
}

static uint64_t mix(uint64_t hash, uint64_t value)
{
    return sc_hash_mix(sc_hash_mix(1, hash), value);
}

static uint64_t hash_list(uint64_t hash, sc_list list)
{
    for (uint32_t i = 0; i < list.count; i++)
        hash = mix(hash, list.items[i].key);
    return mix(hash, list.count);
}

static uint64_t hash_value(scrim_context *context, uint64_t hash, const sc_value *value)
{
    size_t size = sc_list_op_item_size((sc_type)value->type);
    bool has_arcs = value->type == SC_TYPE_REFERENCE_LIST_OP || value->type == SC_TYPE_PAYLOAD_LIST_OP;
    hash = mix(hash, value->type);
    if (size && value->type != SC_TYPE_UNREGISTERED_LIST_OP) {
        const sc_list_op *op = value->data;
        for (size_t part = 0; part < SC_LIST_PART_COUNT; part++)
            for (size_t i = 0; i < op->counts[part]; i++)
                hash = sc_hash_bytes(mix(hash, part), (const char *)op->items[part] + i * size,
                                     has_arcs ? offsetof(sc_reference, custom_data) : size);
        return mix(hash, op->is_explicit);
    }
    size = sc_type_is_text((sc_type)value->type) || value->flags & SC_VALUE_EDIT
               ? 0
               : sc_type_describe((sc_type)value->type)->size;
    if (size)
        return value->count ? sc_hash_bytes(hash, sc_value_data(value), size * value->count) : hash;
    sc_text text;
    sc_text_init(&text, context);
    sc_usda_write_value(&text, value);
    hash = sc_hash_bytes(hash, sc_text_str(&text).data, text.size);
    sc_text_release(&text);
    return hash;
}

static uint64_t hash_metadata(const sc_reader *reader, const sc_prim *prim, sc_token property)
{
    static const sc_token fields[] = {SC_T_kind,   SC_T_displayName, SC_T_customData,   SC_T_typeName,
                                      SC_T_upAxis, SC_T_defaultPrim, SC_T_interpolation};
    uint64_t hash = 0;
    for (size_t i = 0; i < SC_COUNT(fields); i++) {
        sc_value value;
        if (sc_compose_metadata(reader, prim, property, fields[i], NULL, &value))
            hash = hash_value(reader->stage->context, mix(hash, i), &value);
    }
    return hash;
}

static uint64_t hash_property(sc_reader reader, sc_prim_at at, sc_token name)
{
    const double times[] = {SC_TIME_DEFAULT, 0, 1.5, 7};
    uint64_t hash = hash_list(hash_metadata(&reader, at.prim, name), sc_property_targets(&reader, at, name));
    for (size_t i = 0; i < SC_COUNT(times); i++) {
        sc_value value;
        reader.time = times[i];
        if (sc_attribute_get(&reader, at.prim, name, &value))
            hash = hash_value(reader.stage->context, mix(hash, i), &value);
    }
    return hash;
}

static uint64_t hash_structure(const sc_reader *reader, const sc_prim *prim)
{
    uint64_t hash = mix(mix(mix(prim->type, prim->specifier), prim->flags), prim->prototype != NULL);
    if (prim->definition)
        hash = hash_list(mix(hash, prim->definition->lineage[0]), prim->definition->applied);
    const sc_variant_set *sets;
    for (size_t i = sc_prim_variant_sets(reader, prim, &sets); i--;)
        hash = hash_list(mix(mix(hash, sets[i].name), sets[i].selection), sets[i].choices);
    return hash;
}

static void record(scrim_context *context, sc_map *map, uint64_t key, uint64_t value)
{
    sc_map_insert(context, map, key)->number = value;
}

void test_snapshot_take(test_snapshot *snapshot, const sc_stage *stage)
{
    scrim_context *context = stage->context;
    test_snapshot_release(context, snapshot);
    sc_arena arena = SC_ARENA(context);
    sc_reader reader = {stage, SC_TIME_DEFAULT, &arena, NULL};
    uint64_t order = 0;
    for (sc_prim_at at = sc_stage_find(stage, SC_PATH_ROOT); at.prim; at = sc_stage_next(stage, at, true)) {
        record(context, &snapshot->children, at.path, order++);
        record(context, &snapshot->facts, sc_map_key(at.path, STRUCTURE), hash_structure(&reader, at.prim));
        record(context, &snapshot->facts, sc_map_key(at.path, METADATA), hash_metadata(&reader, at.prim, 0));
        sc_list names = sc_prim_properties(&reader, at.prim);
        for (uint32_t i = 0; i < names.count; i++)
            record(context, &snapshot->facts, sc_map_key(at.path, (sc_token)names.items[i].key),
                   hash_property(reader, at, (sc_token)names.items[i].key));
        sc_arena_reset(&arena);
    }
    sc_arena_release(&arena);
}

void test_snapshot_release(scrim_context *context, test_snapshot *snapshot)
{
    sc_map_release(context, &snapshot->facts);
    sc_map_release(context, &snapshot->children);
}

static bool is_resynced(const scrim_context *context, const sc_notice *notice, sc_path path)
{
    for (size_t i = 0; i < notice->resynced.count; i++)
        if (sc_path_has_prefix(context, path, notice->resynced.data[i]))
            return true;
    return notice->everything;
}

static bool is_noticed(const scrim_context *context, const sc_notice *notice, sc_path path, sc_token property)
{
    for (size_t i = 0; i < notice->info.count; i++)
        if (notice->info.data[i].prim == path && notice->info.data[i].property == property)
            return true;
    return is_resynced(context, notice, path);
}

static const char *unnoticed_fact(scrim_context *context, const sc_notice *notice, const sc_map *a,
                                  const sc_map *b)
{
    for (size_t i = 0; i < a->capacity; i++) {
        uint64_t key = a->entries[i].key - 1;
        const sc_map_value *other = a->entries[i].key ? sc_map_find(b, key) : &a->entries[i].value;
        sc_path path = (sc_path)(key >> 32);
        sc_token property = (sc_token)key;
        if ((!other || other->number != a->entries[i].value.number) &&
            !is_noticed(context, notice, path, property))
            return fault(context, "%s differs in %s", sc_path_text(context, path),
                         property == STRUCTURE ? "structure"
                         : property            ? sc_token_text(context, property)
                                               : "metadata");
    }
    return NULL;
}

/* Siblings that were not resynced must keep their order, unless their parent is in the notice. */
static const char *unnoticed_order(scrim_context *context, const sc_notice *notice, const sc_map *before,
                                   const sc_map *after)
{
    sc_path *paths = test_calloc(before->count + 1, sizeof *paths);
    for (size_t i = 0; i < before->capacity; i++)
        if (before->entries[i].key)
            paths[before->entries[i].value.number] = (sc_path)(before->entries[i].key - 1);
    sc_map latest = {0};
    const char *found = NULL;
    for (size_t i = 1; i < before->count && !found; i++) {
        sc_path parent = sc_path_parent(context, paths[i]);
        const sc_map_value *now = sc_map_find(after, paths[i]);
        if (!now || is_resynced(context, notice, paths[i]) || is_noticed(context, notice, parent, 0))
            continue;
        sc_map_value *sibling = sc_map_insert(context, &latest, parent);
        if (now->number < sibling->number)
            found = fault(context, "%s is in another place", sc_path_text(context, paths[i]));
        sibling->number = now->number;
    }
    sc_map_release(context, &latest);
    test_free(paths);
    return found;
}

const char *test_notice_misses(scrim_context *context, const sc_notice *notice, const test_snapshot *before,
                               const test_snapshot *after)
{
    const char *found = unnoticed_fact(context, notice, &before->facts, &after->facts);
    found = found ? found : unnoticed_fact(context, notice, &after->facts, &before->facts);
    return found ? found : unnoticed_order(context, notice, &before->children, &after->children);
}

static uint64_t hash_opinions(const sc_index *index)
{
    uint64_t hash = 0;
    for (const sc_opinion *opinion = index->opinions; opinion < index->opinions + index->count; opinion++) {
        sc_time_map time = sc_opinion_time(index, opinion);
        hash = mix(mix(hash, (uintptr_t)opinion->spec), index->graph->nodes[opinion->node].site.arc);
        hash = sc_hash_bytes(mix(hash, (uintptr_t)sc_opinion_layer(index, opinion)), &time, sizeof time);
    }
    return hash;
}

static const char *trees_differ(const sc_stage *live, const sc_stage *fresh)
{
    scrim_context *context = live->context;
    sc_prim_at a = sc_stage_find(live, SC_PATH_ROOT), b = sc_stage_find(fresh, SC_PATH_ROOT);
    for (; a.prim || b.prim; a = sc_stage_next(live, a, true), b = sc_stage_next(fresh, b, true)) {
        if (a.path != b.path)
            return fault(context, "<%s> stands where <%s> should", sc_path_text(context, a.path),
                         sc_path_text(context, b.path));
        if (sc_stage_find(live, a.path).prim != a.prim)
            return fault(context, "%s is not found by its path", sc_path_text(context, a.path));
        if (hash_opinions(&a.prim->index) != hash_opinions(&b.prim->index))
            return fault(context, "%s has other opinions (composed at %s and %s)",
                         sc_path_text(context, a.path), sc_path_text(context, a.prim->index.path),
                         sc_path_text(context, b.prim->index.path));
    }
    if (live->composed.prim_count != fresh->composed.prim_count)
        return "the counts of prims differ";
    return live->composed.prototypes.count != fresh->composed.prototypes.count
               ? "the counts of prototypes differ"
               : NULL;
}

/* The first of the diagnostics of `a` that `b` lacks. */
static const char *lone_diagnostic(const sc_stage *a, const sc_stage *b, const char *kind)
{
    for (size_t i = 0; i < a->diagnostics.items.count; i++) {
        const scrim_diagnostic *x = &a->diagnostics.items.data[i];
        bool shared = false;
        for (size_t k = 0; k < b->diagnostics.items.count && !shared; k++) {
            const scrim_diagnostic *y = &b->diagnostics.items.data[k];
            shared = strcmp(x->message, y->message) == 0 && strcmp(x->path, y->path) == 0 &&
                     strcmp(x->file, y->file) == 0;
        }
        if (!shared)
            return fault(a->context, "a %s diagnostic: %s: %s: %s", kind, x->file, x->path, x->message);
    }
    return NULL;
}

static uint64_t hash_needs(const sc_layer_needs *needs)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < needs->used.count; i++)
        hash += mix(1, (uintptr_t)needs->used.data[i]);
    for (size_t i = 0; i < needs->missing.count; i++)
        hash += mix(2, needs->missing.data[i]);
    return hash;
}

static const char *stages_differ(const sc_stage *live, const sc_stage *fresh)
{
    const char *found = trees_differ(live, fresh);
    found = found ? found : lone_diagnostic(live, fresh, "stale");
    found = found ? found : lone_diagnostic(fresh, live, "lost");
    if (!found && hash_needs(&live->layers.needs) != hash_needs(&fresh->layers.needs))
        found = "the layers that are used or missing differ";
    test_snapshot a = {0}, b = {0};
    test_snapshot_take(&a, live);
    test_snapshot_take(&b, fresh);
    found = found ? found : test_notice_misses(live->context, &(sc_notice){0}, &a, &b);
    test_snapshot_release(live->context, &a);
    test_snapshot_release(live->context, &b);
    return found;
}

const char *test_differs_from_fresh(const sc_stage *live)
{
    sc_stage *fresh = compose_afresh(live);
    const char *found = stages_differ(live, fresh);
    sc_stage_release(fresh);
    return found;
}

static uint64_t hash_stored(const sc_layer *layer, sc_arena *arena, uint64_t hash, sc_value value)
{
    assert_int_equal(sc_layer_load(layer, &value, arena, NULL), SCRIM_OK);
    if (value.type != SC_TYPE_TIME_SAMPLES)
        return hash_value(layer->context, hash, &value);
    const sc_samples *samples = value.data;
    for (uint32_t i = 0; i < samples->count; i++)
        hash = hash_stored(layer, arena, sc_hash_bytes(hash, &samples->times[i], sizeof(double)),
                           sc_samples_value(samples, i));
    return mix(hash, samples->has_edits);
}

static uint64_t hash_spec(const sc_layer *layer, sc_arena *arena, const sc_spec *spec)
{
    uint64_t hash = mix(mix(spec->type, spec->name), spec->present);
    for (uint32_t i = 0; i < spec->field_count; i++)
        hash = hash_stored(layer, arena, mix(hash, spec->fields[i].name), spec->fields[i].value);
    for (int kind = 0; kind < SC_MEMBER_KINDS; kind++) {
        sc_spec_list members = sc_spec_members(spec, (sc_member_kind)kind);
        for (uint32_t i = 0; i < members.count; i++) {
            assert_ptr_equal(members.items[i]->parent, spec);
            assert_ptr_equal(sc_spec_find(layer, spec, (sc_member_kind)kind, members.items[i]->name),
                             members.items[i]);
            hash = mix(hash, hash_spec(layer, arena, members.items[i]));
        }
    }
    return hash;
}

uint64_t test_layer_hash(const sc_layer *layer)
{
    sc_arena arena = SC_ARENA(layer->context);
    uint64_t hash = hash_spec(layer, &arena, &layer->root);
    sc_arena_release(&arena);
    return hash;
}
