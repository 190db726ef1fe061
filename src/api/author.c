/* Authoring a layer's structure: prims, variants and arcs. */
#include "scrim/author.h"

#include "api/given.h"
#include "base/error.h"
#include "format/usda/syntax.h"

scrim_status scrim_layer_create(scrim_context *context, const char *file, scrim_layer **layer,
                                scrim_error *error)
{
    if (layer)
        *layer = NULL;
    if (!context || !layer)
        return sc_fail(error, SCRIM_ERROR_ARGUMENT, "scrim_layer_create needs a context and a result");
    unsigned mark = sc_mark(context);
    sc_layer *made =
        sc_layer_create(context, sc_token_from(context, sc_str_from(file && *file ? file : "untitled.usd")));
    scrim_status status = sc_check(context, mark, SCRIM_OK, error);
    if (status == SCRIM_OK)
        *layer = made;
    else
        sc_layer_release(made);
    return status;
}

static sc_spec *make_variant(sc_edit *edit, sc_spec *prim, const sc_path_node *element)
{
    sc_spec *set = sc_spec_find(edit->layer, prim, SC_VARIANT_SETS, element->name);
    if (!set) {
        sc_edit_add_to_list(edit, prim, SC_T_variantSetNames, SC_TYPE_STRING_LIST_OP, &element->name);
        set = sc_edit_add(edit, prim, SC_SPEC_VARIANT_SET, element->name);
    }
    return sc_edit_add(edit, set, SC_SPEC_VARIANT, element->extra);
}

/* The spec at a path, made along with any ancestors that are missing. NULL on failure. */
static sc_spec *make_spec(sc_edit *edit, sc_path path, sc_specifier specifier)
{
    sc_spec *spec = sc_layer_find(edit->layer, path);
    if (spec)
        return spec;
    const sc_path_node *element = sc_path_get(edit->layer->context, path);
    sc_spec *parent =
        make_spec(edit, element->parent, specifier == SC_SPECIFIER_DEF ? specifier : SC_SPECIFIER_OVER);
    if (element->kind == SC_PATH_VARIANT)
        return make_variant(edit, parent, element);
    spec = sc_edit_add(edit, parent, SC_SPEC_PRIM, element->name);
    sc_edit_set(edit, spec, SC_T_specifier, sc_value_u32(SC_TYPE_SPECIFIER, specifier));
    return spec;
}

static scrim_status check_prim_path(const sc_request *r)
{
    scrim_context *context = r->edit.layer->context;
    if (!sc_path_is(context, r->path, SC_PATH_PRIM) && !sc_path_is(context, r->path, SC_PATH_VARIANT))
        return sc_given_refuse(&r->given, "this is not the path of a prim or a variant");
    for (sc_path at = r->path; at; at = sc_path_parent(context, at))
        if (sc_path_is(context, at, SC_PATH_VARIANT) && !sc_path_get(context, at)->extra)
            return sc_given_refuse(&r->given, "a variant has no name");
    if (sc_path_depth(context, r->path) >= context->limits[SCRIM_LIMIT_NESTING])
        return sc_fail_limit(context, r->given.error, SCRIM_LIMIT_NESTING,
                             "%.300s: this is nested too deeply", r->given.place);
    return SCRIM_OK;
}

static scrim_status define(sc_request *r, scrim_specifier specifier, const char *type)
{
    scrim_context *context = r->edit.layer->context;
    SC_TRY(check_prim_path(r));
    bool is_variant = sc_path_is(context, r->path, SC_PATH_VARIANT);
    if ((unsigned)specifier > SCRIM_SPECIFIER_CLASS)
        return sc_given_refuse(&r->given, "there is no such specifier");
    sc_str name = sc_str_from(type);
    SC_TRY(sc_given_text(&r->given, name.data, false));
    if (sc_usda_name_size(name, '.') != name.size)
        return sc_given_refuse(&r->given, "\"%s\" is not a valid type name", type);
    if (is_variant && name.size)
        return sc_given_refuse(&r->given, "a variant has no type of its own");
    sc_spec *spec = make_spec(&r->edit, r->path, (sc_specifier)specifier);
    if (r->spec && !is_variant)
        sc_edit_set(&r->edit, spec, SC_T_specifier, sc_value_u32(SC_TYPE_SPECIFIER, specifier));
    if (type)
        sc_edit_set(&r->edit, spec, SC_T_typeName,
                    name.size ? sc_value_u32(SC_TYPE_TOKEN, sc_token_from(context, name)) : (sc_value){0});
    return SCRIM_OK;
}

scrim_status scrim_layer_define(scrim_layer *layer, const char *path, scrim_specifier specifier,
                                const char *type, scrim_error *error)
{
    sc_request r;
    scrim_status status = sc_request_begin(&r, layer, path, error);
    return sc_request_end(&r, status == SCRIM_OK ? define(&r, specifier, type) : status);
}

static scrim_status read_arc(const sc_request *r, const scrim_arc *arc, sc_reference *out)
{
    scrim_context *context = r->edit.layer->context;
    *out = (sc_reference){.time = {arc->offset + 0.0, arc->scale == 0 ? 1 : arc->scale}};
    if (!isfinite(out->time.offset) || !isfinite(out->time.scale) || out->time.scale < 0)
        return sc_given_refuse(&r->given, "an arc needs a finite offset and a scale above zero");
    if (arc->asset)
        SC_TRY(sc_given_text(&r->given, arc->asset, true));
    out->asset = sc_token_from(context, sc_str_from(arc->asset));
    if (arc->prim && *arc->prim)
        SC_TRY(sc_given_path(&r->given, arc->prim, 0, &out->prim));
    if (out->prim &&
        (!sc_path_is(context, out->prim, SC_PATH_PRIM) || sc_path_has_variant(context, out->prim)))
        return sc_given_refuse(&r->given, "an arc must name a prim, with no variant selection");
    return out->asset || out->prim ? SCRIM_OK : sc_given_refuse(&r->given, "an arc needs an asset or a prim");
}

static scrim_status add_sublayer(sc_request *r, const sc_reference *arc)
{
    if (r->path != SC_PATH_ROOT || arc->prim)
        return sc_given_refuse(&r->given, "a sublayer is added at \"/\", and names no prim");
    sc_str asset = sc_token_str(r->edit.layer->context, arc->asset);
    const sc_value *names = sc_spec_typed_field(r->spec, SC_T_subLayers, SC_TYPE_STRING_VECTOR);
    const sc_value *times = sc_spec_typed_field(r->spec, SC_T_subLayerOffsets, SC_TYPE_LAYER_OFFSET_VECTOR);
    uint32_t count = names ? names->count : 0, timed = times ? times->count : 0;
    for (uint32_t i = 0; i < count; i++)
        if (sc_str_equal(((const sc_str *)names->data)[i], asset))
            return SCRIM_OK;
    if (timed > count) /* a file may hold more or fewer offsets than sublayers */
        sc_edit_set(
            &r->edit, r->spec, SC_T_subLayerOffsets,
            sc_value_pointing(SC_TYPE_LAYER_OFFSET_VECTOR,
                              sc_arena_copy(&r->edit.layer->arena, times->data, count, sizeof(sc_time_map)),
                              count));
    for (; timed < count; timed++)
        sc_edit_append(&r->edit, r->spec, SC_T_subLayerOffsets, SC_TYPE_LAYER_OFFSET_VECTOR,
                       &SC_TIME_IDENTITY);
    SC_TRY(sc_check(r->edit.layer->context, r->edit.mark, SCRIM_OK, NULL));
    sc_edit_append(&r->edit, r->spec, SC_T_subLayerOffsets, SC_TYPE_LAYER_OFFSET_VECTOR, &arc->time);
    sc_edit_append(&r->edit, r->spec, SC_T_subLayers, SC_TYPE_STRING_VECTOR, &asset);
    return SCRIM_OK;
}

static scrim_status add_arc(sc_request *r, const scrim_arc *given)
{
    scrim_arc arc;
    SC_TRY(SC_COPY_SIZED(scrim_arc, &arc, given, r->given.error));
    sc_reference item;
    SC_TRY(read_arc(r, &arc, &item));
    if (arc.kind == SCRIM_ARC_SUBLAYER)
        return add_sublayer(r, &item);
    SC_TRY(check_prim_path(r));
    SC_TRY(sc_request_find(r));
    if (arc.kind == SCRIM_ARC_REFERENCE)
        sc_edit_add_to_list(&r->edit, r->spec, SC_T_references, SC_TYPE_REFERENCE_LIST_OP, &item);
    else if (arc.kind == SCRIM_ARC_PAYLOAD)
        sc_edit_add_to_list(&r->edit, r->spec, SC_T_payload, SC_TYPE_PAYLOAD_LIST_OP, &item);
    else if (arc.kind != SCRIM_ARC_INHERIT && arc.kind != SCRIM_ARC_SPECIALIZE)
        return sc_given_refuse(&r->given, "there is no such kind of arc");
    else if (item.asset || item.time.offset != 0 || item.time.scale != 1)
        return sc_given_refuse(&r->given, "an inherit or a specialize takes only a prim");
    else
        sc_edit_add_to_list(&r->edit, r->spec,
                            arc.kind == SCRIM_ARC_INHERIT ? SC_T_inheritPaths : SC_T_specializes,
                            SC_TYPE_PATH_LIST_OP, &item.prim);
    return SCRIM_OK;
}

scrim_status scrim_layer_add_arc(scrim_layer *layer, const char *path, const scrim_arc *arc,
                                 scrim_error *error)
{
    sc_request r;
    scrim_status status = sc_request_begin(&r, layer, path, error);
    return sc_request_end(&r, status == SCRIM_OK ? add_arc(&r, arc) : status);
}

static scrim_status select_variant(sc_request *r, const char *set, const char *choice)
{
    sc_layer *layer = r->edit.layer;
    SC_TRY(check_prim_path(r));
    SC_TRY(sc_request_find(r));
    SC_TRY(sc_given_text(&r->given, set, false));
    SC_TRY(sc_given_text(&r->given, choice ? choice : "", false));
    if (!sc_is_identifier(sc_str_from(set)) ||
        (choice && *choice && !sc_usda_is_variant_name(sc_str_from(choice))))
        return sc_given_refuse(&r->given, "{%s=%s} is not a valid selection", set, choice ? choice : "");
    sc_token name = sc_token_from(layer->context, sc_str_from(set));
    sc_token chosen = sc_token_from(layer->context, sc_str_from(choice));
    sc_edit_set(&r->edit, r->spec, SC_T_variantSelection,
                sc_spec_selections_with(layer, r->spec, name, choice ? &chosen : NULL));
    return SCRIM_OK;
}

scrim_status scrim_layer_select_variant(scrim_layer *layer, const char *prim, const char *set,
                                        const char *choice, scrim_error *error)
{
    sc_request r;
    scrim_status status = sc_request_begin(&r, layer, prim, error);
    return sc_request_end(&r, status == SCRIM_OK ? select_variant(&r, set, choice) : status);
}

scrim_status scrim_layer_remove(scrim_layer *layer, const char *path, scrim_error *error)
{
    sc_request r;
    scrim_status status = sc_request_begin(&r, layer, path, error);
    if (status == SCRIM_OK)
        status = r.path == SC_PATH_ROOT ? sc_given_refuse(&r.given, "the root cannot be removed")
                                        : sc_request_find(&r);
    if ((status = sc_request_end(&r, status)) == SCRIM_OK)
        sc_spec_remove(layer, r.spec);
    return status;
}
