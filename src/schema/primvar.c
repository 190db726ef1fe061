#include "schema/primvar.h"

/* These act as primvars, but have no indices and are per point unless they say otherwise. */
static bool is_plain_attribute(sc_token name)
{
    return name == SC_T_normals || name == SC_T_widths;
}

static sc_interpolation interpolation_of(const sc_reader *reader, const sc_prim *prim, sc_token name)
{
    switch (sc_value_token(reader->stage->context, sc_property_metadata(prim, name, SC_T_interpolation))) {
    case SC_T_constant:
        return SC_PER_MESH;
    case SC_T_uniform:
        return SC_PER_FACE;
    case SC_T_vertex:
    case SC_T_varying:
        return SC_PER_POINT;
    case SC_T_faceVarying:
        return SC_PER_CORNER;
    default:
        return is_plain_attribute(name) ? SC_PER_POINT : SC_PER_MESH;
    }
}

static sc_primvar own_primvar(const sc_reader *reader, const sc_prim *prim, sc_token name)
{
    if (!sc_has_authored_value(reader, prim, name))
        return (sc_primvar){0};
    return (sc_primvar){prim, name, interpolation_of(reader, prim, name)};
}

sc_primvar sc_primvar_find(const sc_reader *reader, const sc_prim *prim, const sc_primvar_scope *scope,
                           sc_token name)
{
    sc_primvar found = own_primvar(reader, prim, name);
    if (found.prim)
        return found;
    for (; scope && !found.prim; scope = scope->outer)
        found = own_primvar(reader, scope->prim, name);
    return found.interpolation == SC_PER_MESH ? found : (sc_primvar){0};
}

static sc_primvar primvar_or_plain(const sc_reader *reader, const sc_prim *prim,
                                   const sc_primvar_scope *scope, sc_token name, sc_token plain_name)
{
    sc_primvar found = sc_primvar_find(reader, prim, scope, name);
    sc_primvar plain = own_primvar(reader, prim, plain_name);
    return found.prim && (!plain.prim || sc_read_value(reader, found.prim, found.name).count) ? found : plain;
}

sc_primvar sc_primvar_normals(const sc_reader *reader, const sc_prim *prim, const sc_primvar_scope *scope)
{
    return primvar_or_plain(reader, prim, scope, SC_T_primvars_normals, SC_T_normals);
}

sc_primvar sc_primvar_widths(const sc_reader *reader, const sc_prim *prim, const sc_primvar_scope *scope)
{
    return primvar_or_plain(reader, prim, scope, SC_T_primvars_widths, SC_T_widths);
}

bool sc_primvar_is_varying(const sc_reader *reader, sc_primvar primvar)
{
    return primvar.interpolation == SC_PER_CORNER ||
           (primvar.prim &&
            sc_value_token(reader->stage->context, sc_property_metadata(primvar.prim, primvar.name,
                                                                        SC_T_interpolation)) == SC_T_varying);
}

static bool holds_uvs(scrim_context *context, const sc_prim *prim, sc_token name)
{
    if (!sc_str_starts(sc_token_str(context, name), SC_STR("primvars:")))
        return false;
    sc_str type = sc_value_str(context, sc_property_metadata(prim, name, SC_T_typeName));
    return sc_str_starts(type, SC_STR("texCoord2")) || sc_str_equal(type, SC_STR("float2[]"));
}

sc_primvar sc_primvar_any_uv(const sc_reader *reader, const sc_prim *prim, const sc_primvar_scope *scope)
{
    static const sc_token usual[] = {SC_T_primvars_st, SC_T_primvars_uv, SC_T_primvars_UVMap};
    scrim_context *context = reader->stage->context;
    sc_primvar found = {0};
    for (size_t i = 0; i < SC_COUNT(usual) && !found.prim; i++)
        found = sc_primvar_find(reader, prim, scope, usual[i]);
    if (found.prim || !sc_has_property_in(context, prim, SC_STR("primvars:")))
        return found;
    sc_list names = sc_prim_properties(reader, prim);
    for (uint32_t i = 0; i < names.count && !found.prim; i++)
        if (holds_uvs(context, prim, (sc_token)names.items[i].key))
            found = own_primvar(reader, prim, (sc_token)names.items[i].key);
    return found;
}

sc_source sc_primvar_values(const sc_reader *reader, sc_primvar primvar)
{
    return primvar.prim ? sc_attribute_source(reader, primvar.prim, primvar.name) : (sc_source){0};
}

sc_source sc_primvar_indices(const sc_reader *reader, sc_primvar primvar)
{
    if (!primvar.prim || is_plain_attribute(primvar.name))
        return (sc_source){0};
    scrim_context *context = reader->stage->context;
    sc_token name = sc_token_join(context, sc_token_str(context, primvar.name), SC_STR(":indices"));
    return sc_attribute_source(reader, primvar.prim, name);
}

/* Which of its values a constant primvar stands for. */
static int32_t constant_index(const sc_reader *reader, sc_primvar primvar)
{
    sc_source source = sc_primvar_indices(reader, primvar);
    sc_value value;
    if (!sc_source_value(reader, &source, &value))
        return 0;
    sc_ints indices = sc_value_ints(&value, reader->arena);
    return indices.count ? indices.data[0] : 0;
}

sc_primvar_spread sc_primvar_single_value(const sc_reader *reader, sc_primvar primvar, size_t width,
                                          float *value)
{
    sc_value loaded = sc_read_value(reader, primvar.prim, primvar.name);
    sc_floats values = sc_value_floats(&loaded, width, reader->arena);
    size_t size = width * sizeof(float);
    size_t index = primvar.interpolation == SC_PER_MESH ? (size_t)constant_index(reader, primvar) : 0;
    if (index >= values.count)
        return SC_PRIMVAR_EMPTY;
    /* An array equals itself shifted by one element only if all its elements are equal. */
    if (primvar.interpolation != SC_PER_MESH &&
        memcmp(values.data, values.data + width, (values.count - 1) * size) != 0)
        return SC_PRIMVAR_VARIED;
    for (size_t k = 0; k < width; k++)
        if (!isfinite(values.data[index * width + k]))
            return SC_PRIMVAR_EMPTY;
    memcpy(value, values.data + index * width, size);
    return SC_PRIMVAR_SAME;
}
