/* The ops that add and remove prims, and set their metadata. */
#include "base/error.h"
#include "document/editor.h"
#include "format/usda/syntax.h"

static bool is_name(const char *text, char joiner)
{
    return *text && sc_usda_name_size(sc_str_from(text), joiner) == strlen(text);
}

static sc_token token_of(const sc_editor *e, const char *text)
{
    return sc_token_from(e->context, sc_str_from(text));
}

scrim_status sc_editor_child(const sc_editor *e, const scrim_op *op, sc_path parent, sc_path *child)
{
    if (!is_name(op->name, 0))
        return sc_editor_refuse(
            e, "\"%s\" is not a valid prim name: use letters, digits and `_`, and no digit first", op->name);
    *child = sc_path_child(e->context, parent, token_of(e, op->name));
    return sc_editor_check_depth(e, *child, 0);
}

bool sc_arc_from_text(scrim_context *context, const char *text, sc_reference *arc)
{
    sc_str asset = sc_str_from(text), prim = SC_STR("");
    const char *opening = sc_str_ends(asset, SC_STR(">")) ? strrchr(text, '<') : NULL;
    if (opening && (opening == text || text[0] == '@')) {
        prim = sc_str_slice(asset, (size_t)(opening - text) + 1, asset.size - 1);
        asset.size = (size_t)(opening - text);
    }
    if (asset.size > 1 && text[0] == '@' && sc_str_ends(asset, SC_STR("@")))
        asset = sc_str_slice(asset, 1, asset.size - 1);
    *arc = (sc_reference){sc_token_from(context, asset), sc_path_parse(context, prim), SC_TIME_IDENTITY, {0}};
    bool valid = prim.size
                     ? sc_path_is(context, arc->prim, SC_PATH_PRIM) && !sc_path_get(context, arc->prim)->flags
                     : asset.size > 0;
    for (size_t i = 0; i < asset.size; i++)
        valid &= (unsigned char)asset.data[i] >= ' ' && asset.data[i] != 0x7F &&
                 !(asset.data[i] == '\xC2' && i + 1 < asset.size && (unsigned char)asset.data[i + 1] < 0xA0);
    return valid;
}

static scrim_status parse_arc(const sc_editor *e, const char *text, sc_reference *arc)
{
    return sc_arc_from_text(e->context, text, arc)
               ? SCRIM_OK
               : sc_editor_refuse(e, "\"%s\" is neither an asset path nor of the form @asset@</Prim>", text);
}

static sc_list_op list_of(const sc_spec *spec, sc_token field, sc_type type)
{
    const sc_value *value = spec ? sc_spec_typed_field(spec, field, type) : NULL;
    return value ? *(const sc_list_op *)value->data : (sc_list_op){0};
}

static void prepend_reference(sc_editor *e, sc_spec *spec, sc_reference reference)
{
    sc_list_op list = list_of(spec, SC_T_references, SC_TYPE_REFERENCE_LIST_OP);
    sc_list_part part = list.is_explicit ? SC_LIST_EXPLICIT : SC_LIST_PREPENDED;
    sc_reference *items = SC_ARRAY(e->scratch, sc_reference, (size_t)list.counts[part] + 1);
    if (!items)
        return;
    items[0] = reference;
    if (list.counts[part])
        memcpy(items + 1, list.items[part], list.counts[part] * sizeof *items);
    list.items[part] = items;
    list.counts[part]++;
    sc_editor_set_list(e, spec, SC_T_references, SC_TYPE_REFERENCE_LIST_OP, list);
}

scrim_status sc_op_add_prim(sc_editor *e, const scrim_op *op, sc_path path)
{
    bool typed = op->type_name && *op->type_name, referring = op->text && *op->text;
    sc_path child = 0;
    sc_reference reference = {0};
    SC_TRY(sc_editor_require(e, path));
    SC_TRY(sc_editor_child(e, op, path, &child));
    if (typed && !is_name(op->type_name, 0))
        return sc_editor_refuse(e, "\"%s\" is not a valid name for a prim's type", op->type_name);
    if (referring)
        SC_TRY(parse_arc(e, op->text, &reference));

    sc_spec *spec = sc_layer_find(e->layer, child);
    if (!spec)
        spec = sc_change_add(e->changes, e->layer, sc_change_over(e->changes, e->layer, path), SC_SPEC_PRIM,
                             sc_path_name(e->context, child));
    sc_editor_set(e, spec, SC_T_specifier, sc_value_u32(SC_TYPE_SPECIFIER, SC_SPECIFIER_DEF));
    if (typed)
        sc_editor_set(e, spec, SC_T_typeName, sc_value_u32(SC_TYPE_TOKEN, token_of(e, op->type_name)));
    if (referring)
        prepend_reference(e, spec, reference);
    return SCRIM_OK;
}

scrim_status sc_editor_own_prim(sc_editor *e, sc_path path, sc_spec **spec)
{
    if ((*spec = sc_layer_find(e->layer, path)))
        return SCRIM_OK;
    SC_TRY(sc_editor_require(e, path));
    return sc_editor_refuse(e,
                            "%s does not author %s outside a variant, so it can only override it; SetActive "
                            "can switch it off",
                            scrim_edit_layer_name(e->target), sc_path_text(e->context, path));
}

scrim_status sc_op_remove_prim(sc_editor *e, const scrim_op *op, sc_path path)
{
    (void)op;
    sc_spec *spec;
    SC_TRY(sc_editor_own_prim(e, path, &spec));
    sc_change_remove(e->changes, e->layer, spec);
    return SCRIM_OK;
}

scrim_status sc_op_set_api_schemas(sc_editor *e, const scrim_op *op, sc_path path)
{
    SC_TRY(sc_editor_require(e, path));
    sc_token *schemas = SC_ARRAY(e->scratch, sc_token, op->item_count);
    if (!schemas)
        return SCRIM_ERROR_MEMORY;
    for (size_t i = 0; i < op->item_count; i++) {
        if (!is_name(op->items[i], ':'))
            return sc_editor_refuse(e, "\"%s\" is not a valid name for a schema", op->items[i]);
        schemas[i] = token_of(e, op->items[i]);
    }
    sc_spec *spec = sc_change_over(e->changes, e->layer, path);
    sc_list_op list = list_of(spec, SC_T_apiSchemas, SC_TYPE_TOKEN_LIST_OP);
    if (list.is_explicit)
        list = (sc_list_op){0};
    list.items[SC_LIST_PREPENDED] = schemas;
    list.counts[SC_LIST_PREPENDED] = (uint32_t)op->item_count;
    bool says_something = false;
    for (int part = 0; part < SC_LIST_PART_COUNT; part++)
        says_something |= list.counts[part] > 0;
    if (says_something)
        sc_editor_set_list(e, spec, SC_T_apiSchemas, SC_TYPE_TOKEN_LIST_OP, list);
    else
        sc_change_field(e->changes, e->layer, spec, SC_T_apiSchemas, NULL);
    return SCRIM_OK;
}

scrim_status sc_op_set_variant_selection(sc_editor *e, const scrim_op *op, sc_path path)
{
    SC_TRY(sc_editor_require(e, path));
    const char *wrong = !sc_usda_is_variant_name(sc_str_from(op->name))                ? op->name
                        : *op->text && !sc_usda_is_variant_name(sc_str_from(op->text)) ? op->text
                                                                                       : NULL;
    if (wrong)
        return sc_editor_refuse(
            e, "\"%s\" is not a valid variant name: use letters, digits, `_`, `-` and `|`", wrong);
    sc_token choice = token_of(e, op->text);
    sc_spec *spec = sc_change_over(e->changes, e->layer, path);
    sc_value selections = {0};
    if (spec)
        selections =
            sc_spec_selections_with(e->document->registry->scratch, spec, token_of(e, op->name), &choice);
    if (selections.type)
        sc_editor_set(e, spec, SC_T_variantSelection, selections);
    return SCRIM_OK;
}

scrim_status sc_op_set_payload(sc_editor *e, const scrim_op *op, sc_path path)
{
    SC_TRY(sc_editor_require(e, path));
    sc_reference *payloads = SC_ARRAY(e->scratch, sc_reference, op->item_count);
    if (!payloads)
        return SCRIM_ERROR_MEMORY;
    for (size_t i = 0; i < op->item_count; i++)
        SC_TRY(parse_arc(e, op->items[i], &payloads[i]));
    sc_editor_set_list(e, sc_change_over(e->changes, e->layer, path), SC_T_payload, SC_TYPE_PAYLOAD_LIST_OP,
                       sc_explicit_list(payloads, op->item_count));
    return SCRIM_OK;
}

scrim_status sc_op_set_active(sc_editor *e, const scrim_op *op, sc_path path)
{
    SC_TRY(sc_editor_require(e, path));
    sc_editor_set(e, sc_change_over(e->changes, e->layer, path), SC_T_active,
                  sc_value_u32(SC_TYPE_BOOL, op->active));
    return SCRIM_OK;
}
