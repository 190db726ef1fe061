/* Metadata in text, and the values that only metadata holds: list ops, arcs, sublayers, variant selections
 * and relocates. */
#include "base/hash.h"
#include "format/usda/reader.h"
#include "format/usda/syntax.h"

/* The parentheses after an arc, if there are any. Only a reference has `custom_data`. */
static sc_time_map read_arc_options(sc_usda_reader *r, sc_value *custom_data)
{
    sc_time_map time = SC_TIME_IDENTITY;
    for (bool open = sc_usda_accept(r, '('); open && sc_usda_next_statement(r, ')'); sc_usda_accept(r, ',')) {
        bool data = custom_data && sc_usda_accept_word(r, "customData");
        bool scale = !data && sc_usda_choice(r, "offset scale ", "`offset` or `scale`");
        sc_usda_expect(r, '=');
        if (data)
            *custom_data = sc_usda_dictionary(r);
        else
            *(scale ? &time.scale : &time.offset) = sc_usda_double(r);
    }
    return time;
}

static bool names_a_prim(const scrim_context *context, sc_path path)
{
    const sc_path_node *node = sc_path_get(context, path);
    return node->kind == SC_PATH_PRIM && !node->flags;
}

static sc_reference read_reference(sc_usda_reader *r, sc_type type)
{
    sc_reference reference = {0};
    const char *where = r->at;
    if (sc_usda_peek(r) != '<' && !(reference.asset = sc_token_from(r->context, sc_usda_asset(r))))
        sc_usda_fail(r, where, "this asset path is empty; to reach a prim in this layer, leave it out");
    where = r->at;
    if (sc_usda_peek(r) == '<' && (reference.prim = sc_usda_path(r)) &&
        !names_a_prim(r->context, reference.prim))
        sc_usda_fail(r, where, "this must be the absolute path of a prim, with no variant selection");
    reference.time = read_arc_options(r, type == SC_TYPE_REFERENCE_LIST_OP ? &reference.custom_data : NULL);
    if (!reference.custom_data.count)
        reference.custom_data = (sc_value){0};
    return reference;
}

static sc_path read_target(sc_usda_reader *r, bool prims_only)
{
    const char *where = r->at;
    sc_path path = sc_usda_absolute_path(r);
    if (prims_only ? !names_a_prim(r->context, path) : !path)
        sc_usda_fail(r, where, "this must be the path of a prim%s", prims_only ? "" : " or a property");
    return path;
}

static void push_list_item(sc_usda_reader *r, sc_token field, sc_type type)
{
    sc_usda_any_element item = {0};
    if (type == SC_TYPE_REFERENCE_LIST_OP || type == SC_TYPE_PAYLOAD_LIST_OP) {
        uint32_t line = sc_usda_line(r);
        item.reference = read_reference(r, type);
        sc_usda_note_arc(r, line, item.reference.asset, item.reference.prim);
    } else if (field == SC_T_inheritPaths || field == SC_T_specializes) {
        uint32_t line = sc_usda_line(r);
        item.path = read_target(r, true);
        sc_usda_note_arc(r, line, 0, item.path);
    } else if (type == SC_TYPE_PATH_LIST_OP) {
        item.path = read_target(r, false);
    } else {
        sc_usda_element(r, type == SC_TYPE_INT64_LIST_OP ? SC_TYPE_INT64 : SC_TYPE_TOKEN, &item);
    }
    sc_usda_push(r, &item, sc_list_op_item_size(type));
}

/* `None`, a list in brackets, or one item without them. */
static sc_value read_list(sc_usda_reader *r, sc_token field, sc_type type)
{
    size_t base = r->stack.count;
    if (sc_usda_accept(r, '[')) {
        for (size_t i = 0; sc_usda_next_item(r, ']', i); i++)
            push_list_item(r, field, type);
    } else if (!sc_usda_accept_word(r, "None")) {
        push_list_item(r, field, type);
    }
    return sc_usda_pop(r, base, sc_list_op_item_size(type), type);
}

sc_value sc_usda_name_list(sc_usda_reader *r)
{
    sc_value names = read_list(r, 0, SC_TYPE_TOKEN_LIST_OP);
    names.type = SC_TYPE_TOKEN_VECTOR;
    return names;
}

static uint64_t item_key(sc_type type, const void *item)
{
    if (type != SC_TYPE_REFERENCE_LIST_OP && type != SC_TYPE_PAYLOAD_LIST_OP)
        return sc_hash_bytes(0, item, sc_list_op_item_size(type));
    /* Custom data counts by its address: comparing it could take quadratic time. */
    const sc_reference *reference = item;
    uint64_t names = sc_map_key(reference->asset, reference->prim);
    return sc_hash_bytes(sc_hash_mix(names, reference->custom_data.stored), &reference->time,
                         sizeof reference->time);
}

static bool has_repeats(scrim_context *context, sc_value list)
{
    sc_type type = (sc_type)list.type;
    sc_map seen = {0};
    bool repeated = false;
    for (uint32_t i = 0; list.count > 1 && i < list.count && !repeated; i++) {
        const char *item = (const char *)list.data + i * sc_list_op_item_size(type);
        sc_map_value *earlier = sc_map_insert(context, &seen, item_key(type, item) >> 1);
        if (!earlier)
            break;
        repeated = earlier->pointer && sc_list_op_items_equal(type, earlier->pointer, item);
        earlier->pointer = (void *)item;
    }
    sc_map_release(context, &seen);
    return repeated;
}

/* An explicit list replaces edits, and an edit replaces an explicit list. */
static void set_part(sc_usda_reader *r, sc_value *field, sc_type type, sc_list_part part, sc_value list)
{
    sc_list_op fresh = {.is_explicit = part == SC_LIST_EXPLICIT};
    if (field->type != type || ((const sc_list_op *)field->data)->is_explicit != fresh.is_explicit)
        *field = sc_usda_keep(r, type, &fresh, sizeof fresh);
    sc_list_op *op = (sc_list_op *)field->data;
    if (op) {
        op->items[part] = list.data;
        op->counts[part] = list.count;
    }
}

void sc_usda_list_op(sc_usda_reader *r, sc_spec *spec, sc_token field, sc_type type, sc_list_part part)
{
    const char *where = r->at;
    sc_value list = read_list(r, field, type);
    if (part != SC_LIST_ADDED && part != SC_LIST_ORDERED && has_repeats(r->context, list))
        sc_usda_fail(r, where, "this list holds the same item twice");
    sc_value *value = sc_usda_field(r, spec, field);
    if (value)
        set_part(r, value, type, part, list);
}

/* As in OpenUSD, the whole list becomes one item: its text without the brackets. */
static void read_unregistered_edit(sc_usda_reader *r, sc_spec *spec, sc_token field, sc_list_part part)
{
    sc_value item = sc_usda_source_text(r), *value = sc_usda_field(r, spec, field);
    if (!value || !item.type)
        return;
    sc_str *text = (sc_str *)item.data;
    if (sc_str_starts(*text, SC_STR("[")) && sc_str_ends(*text, SC_STR("]")))
        *text = sc_arena_str(&r->layer->arena, sc_str_slice(*text, 1, text->size - 1));
    bool empty = !text->size || sc_str_equal(*text, SC_STR("None"));
    if (!value->type)
        *value = sc_usda_keep(r, SC_TYPE_UNREGISTERED, &(sc_value){0}, sizeof(sc_value));
    if (value->type)
        set_part(r, (sc_value *)value->data, SC_TYPE_UNREGISTERED_LIST_OP, part,
                 empty ? (sc_value){0} : sc_usda_keep(r, SC_TYPE_STRING, &item, sizeof item));
}

sc_list_part sc_usda_list_part(sc_usda_reader *r)
{
    return (sc_list_part)(SC_LIST_ADDED + sc_usda_accept_choice(r, SC_USDA_LIST_EDITS));
}

static sc_value read_sublayers(sc_usda_reader *r)
{
    size_t base = r->stack.count;
    SC_VEC(sc_time_map) offsets = {0};
    sc_usda_expect(r, '[');
    for (size_t i = 0; sc_usda_next_item(r, ']', i); i++) {
        uint32_t line = sc_usda_line(r);
        sc_str asset;
        sc_usda_element(r, SC_TYPE_ASSET, &asset);
        sc_usda_note_arc(r, line, sc_token_from(r->context, asset), 0);
        sc_usda_push(r, &asset, sizeof asset);
        (void)SC_PUSH(r->context, &offsets, read_arc_options(r, NULL));
    }
    const void *kept = sc_arena_copy(&r->layer->arena, offsets.data, offsets.count, sizeof(sc_time_map));
    sc_usda_set(r, &r->layer->root, SC_T_subLayerOffsets,
                sc_value_pointing(SC_TYPE_LAYER_OFFSET_VECTOR, kept, (uint32_t)offsets.count));
    SC_VEC_FREE(r->context, &offsets);
    return sc_usda_pop(r, base, sizeof(sc_str), SC_TYPE_STRING_VECTOR);
}

static sc_value read_relocates(sc_usda_reader *r)
{
    size_t base = r->stack.count;
    sc_usda_expect(r, '{');
    for (size_t i = 0; sc_usda_next_item(r, '}', i); i++) {
        sc_relocate relocate = {read_target(r, true), 0};
        sc_usda_expect(r, ':');
        if (r->end - r->at >= 2 && memcmp(r->at, "<>", 2) == 0)
            sc_usda_advance(r, r->at + 2);
        else
            relocate.target = read_target(r, true);
        sc_usda_push(r, &relocate, sizeof relocate);
    }
    return sc_usda_pop(r, base, sizeof(sc_relocate), SC_TYPE_RELOCATES);
}

static sc_value read_variant_selections(sc_usda_reader *r)
{
    size_t base = r->stack.count;
    sc_usda_expect(r, '{');
    while (sc_usda_next_statement(r, '}')) {
        sc_usda_choice(r, "string token ", "`string`");
        sc_variant_selection selection = {sc_usda_key_token(r), 0};
        sc_usda_expect(r, '=');
        selection.choice = sc_usda_token(r);
        sc_usda_push(r, &selection, sizeof selection);
    }
    sc_usda_sort(r, base, sizeof(sc_variant_selection), sc_token_byte_order, true);
    return sc_usda_pop(r, base, sizeof(sc_variant_selection), SC_TYPE_VARIANT_SELECTIONS);
}

static sc_value read_substitutions(sc_usda_reader *r)
{
    size_t base = r->stack.count;
    sc_usda_expect(r, '{');
    for (size_t i = 0; sc_usda_next_item(r, '}', i); i++) {
        sc_field entry = {.name = sc_usda_token(r)};
        sc_usda_expect(r, ':');
        entry.value = sc_usda_value(r, SC_TYPE_STRING, false);
        sc_usda_push(r, &entry, sizeof entry);
    }
    sc_usda_sort(r, base, sizeof(sc_field), sc_token_byte_order, true);
    return sc_usda_pop(r, base, sizeof(sc_field), SC_TYPE_DICTIONARY);
}

/* It may be left out. */
static sc_value read_bare_token(sc_usda_reader *r)
{
    bool given = !sc_usda_on_new_line(r) && sc_usda_is_letter(sc_usda_peek(r));
    return sc_value_u32(SC_TYPE_TOKEN, given ? sc_token_from(r->context, sc_usda_name(r, 0, "a name")) : 0);
}

static sc_value read_field_value(sc_usda_reader *r, sc_usda_key key)
{
    switch (key.type) {
    case SC_TYPE_UNREGISTERED:
        return sc_usda_unregistered(r);
    case SC_TYPE_DICTIONARY:
        return key.form == SC_USDA_SUBSTITUTIONS ? read_substitutions(r) : sc_usda_dictionary(r);
    case SC_TYPE_STRING_VECTOR:
        return read_sublayers(r);
    case SC_TYPE_RELOCATES:
        return read_relocates(r);
    case SC_TYPE_VARIANT_SELECTIONS:
        return read_variant_selections(r);
    case SC_TYPE_PERMISSION:
        return sc_value_u32(key.type,
                            (uint32_t)sc_usda_choice(r, SC_USDA_PERMISSIONS, "`public` or `private`"));
    default:
        return key.form == SC_USDA_BARE ? read_bare_token(r)
                                        : sc_usda_value(r, key.type, key.form == SC_USDA_ARRAY);
    }
}

static void read_entry(sc_usda_reader *r, sc_spec *spec)
{
    const char *where = r->at;
    sc_list_part part = sc_usda_list_part(r);
    sc_str keyword = sc_usda_name(r, ':', "the name of a metadata field, or `)`");
    sc_token field = sc_usda_field_for_keyword(r->context, keyword, (sc_spec_type)spec->type);
    sc_usda_key key = sc_usda_describe_field(sc_token_str(r->context, field), (sc_spec_type)spec->type);
    sc_usda_expect(r, '=');
    if (key.form == SC_USDA_RESERVED)
        sc_usda_fail(r, where, "`%.*s` cannot be set as metadata", SC_STR_ARGS(keyword));
    else if (sc_list_op_item_size(key.type))
        sc_usda_list_op(r, spec, field, key.type, part);
    else if (part == SC_LIST_EXPLICIT)
        sc_usda_set(r, spec, field, read_field_value(r, key));
    else if (key.type == SC_TYPE_UNREGISTERED)
        read_unregistered_edit(r, spec, field, part);
    else
        sc_usda_fail(r, where, "`%.*s` is not a list that can be edited", SC_STR_ARGS(keyword));
}

void sc_usda_metadata(sc_usda_reader *r, sc_spec *spec)
{
    for (bool open = sc_usda_accept(r, '('); open && sc_usda_next_statement(r, ')');) {
        if (sc_usda_at_string(r))
            sc_usda_set(r, spec, SC_T_comment, sc_usda_value(r, SC_TYPE_STRING, false));
        else
            read_entry(r, spec);
    }
}
